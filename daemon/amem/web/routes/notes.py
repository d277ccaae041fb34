"""Status, search, and single notes with their links."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Query

from amem.search.results import MAX_WORDINGS, Recalled
from amem.service.overview import Overview, overview
from amem.service.status import HomeStatus, status
from amem.vault import views
from amem.vault.live_graph import Neighbourhood
from amem.vault.plain import plain_data
from amem.vault.vault import Vault
from amem.web.context import Fresh, Shared
from amem.web.inputs import Name, Words, note_reference
from amem.web.replies import JsonReply, returns

router = APIRouter(tags=["notes"])
NoteName = Annotated[Name, Query(description="A path in the vault, a name, an alias or an id.")]
Line = Annotated[int, Query(ge=1)]
Names = Annotated[list[Name], Query(default_factory=list, max_length=50)]
Wordings = Annotated[
    list[Words], Query(default_factory=list, max_length=MAX_WORDINGS, description="The question in other words.")
]


@dataclass(frozen=True)
class NoteText:
    id: str
    path: str
    title: str
    kind: str
    tags: list[str]
    aliases: list[str]
    date: str | None
    url: str | None
    link: str
    lines: tuple[int, int]
    total_lines: int
    text: str


@dataclass(frozen=True)
class LinkedNote:
    path: str
    line: int


@dataclass(frozen=True)
class UnresolvedLink:
    target: str
    line: int


@dataclass(frozen=True)
class NoteLinks:
    id: str
    path: str
    out: list[LinkedNote]
    back: list[LinkedNote]
    unresolved: list[UnresolvedLink]


@router.get("/status", responses=returns(HomeStatus))
def read_status(context: Shared) -> JsonReply:
    """What `amem status --json` prints."""
    return JsonReply({**plain_data(context.run(status)), "url": context.url})


@router.get("/search", responses=returns(Recalled))
def search(
    context: Shared,
    q: Annotated[Words, Query(description="A question or some words.")],
    also: Wordings,
    tag: Names,
    folder: Names,
    type: Names,
    limit: Annotated[int, Query(ge=1, le=100)] = 10,
    project: Name | None = None,
    since: Name | None = None,
    until: Name | None = None,
    graph: Annotated[bool, Query(description="Add the notes that are linked with the hits.")] = False,
    log: Annotated[bool, Query(description="Let the query count as a sign that a job recurs.")] = True,
    fresh: Fresh = True,
) -> JsonReply:
    """What `amem recall` finds: the best passage of each of the best notes."""
    from amem.search.filters import Filters
    from amem.search.recall import recall

    def find(vault: Vault) -> Recalled:
        folders = tuple(note_reference(vault, name) for name in folder)
        filters = Filters(project or "", tuple(tag), tuple(type), folders, since or "", until or "")
        return recall(vault, q, also=also, limit=limit, filters=filters, graph=graph, log=log)

    return context.answer(find, catch_up=fresh)


@router.get("/note", responses=returns(NoteText))
def read_note(
    context: Shared, note: NoteName, first: Line = 1, last: Line | None = None, fresh: Fresh = True
) -> JsonReply:
    """A note, or some of its lines."""
    return context.answer(
        lambda vault: views.show_note(vault, note_reference(vault, note), first, last), catch_up=fresh
    )


@router.get("/note/links", responses=returns(NoteLinks))
def note_links(context: Shared, note: NoteName, fresh: Fresh = True) -> JsonReply:
    """A note's links, its backlinks, and its links that lead nowhere yet."""
    return context.answer(lambda vault: views.note_links(vault, note_reference(vault, note)), catch_up=fresh)


@router.get("/note/overview", responses=returns(Overview))
def note_overview(context: Shared, note: NoteName, fresh: Fresh = True) -> JsonReply:
    """For a draft of a live project, its problems and sources. For any other note, its jobs and related notes."""
    return context.answer(lambda vault: overview(vault, note_reference(vault, note), fresh=fresh), catch_up=fresh)


@router.get("/note/neighbourhood", responses=returns(Neighbourhood))
def note_neighbourhood(
    context: Shared,
    note: NoteName,
    hops: Annotated[int, Query(ge=0, le=4)] = 1,
    limit: Annotated[int, Query(ge=1, le=1000)] = 200,
    fresh: Fresh = True,
) -> JsonReply:
    """The notes within some links of a note, in either direction and nearest first, and the links between them."""

    def around(vault: Vault) -> Neighbourhood:
        return context.graph.neighbourhood(vault.index, [vault.find(note_reference(vault, note))], hops, limit)

    return context.answer(around, catch_up=fresh)
