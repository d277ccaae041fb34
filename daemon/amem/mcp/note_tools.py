"""Finding, reading and adding notes."""

import re
from dataclasses import replace
from itertools import accumulate
from typing import Annotated, Any

from mcp.server import MCPServer
from mcp.types import CallToolResult
from pydantic import Field

from amem.mcp.replies import READS, WRITES_AND_FETCHES, answer
from amem.search.results import MAX_WORDINGS, Hit
from amem.tasks.task import MATERIAL_BYTES, json_size
from amem.text.secrets import has_secret, redact
from amem.vault import views
from amem.vault.access import note_document
from amem.vault.plain import plain_data
from amem.vault.vault import Vault

NoteName = Annotated[str, Field(description="A vault path, a note's name or title, or the id in a citation.")]
Wording = Annotated[str, Field(max_length=2000)]
_ALSO = (
    "Two or three other wordings, searched in the same call: the terms, commands or title that a note on it would use,"
    " and English or any other language that the notes may be in."
)
MAX_LINES = 400
_LONGEST_PASSAGE = 2000
_EMBEDDED_DATA = re.compile(r"(?<=;base64,)[A-Za-z0-9+/=]{100,}+")
_HIT_KEYS = ("id", "path", "title", "score", "lines", "text", "link", "date", "coverage", "copies")
_GRAPH_KEYS = ("provenance", "depth", "parent_id")


def _lines_without_keys(vault: Vault, path: str, first: int, last: int) -> str:
    """`reply` redacts what it is given, but a few lines from the middle of a private key do not look like one."""
    source = note_document(vault, vault.index.by_path(path) or vault.find(path))
    return (source.redacted if "PRIVATE KEY" in source.text else source).excerpt(first, last)


def _safe_text(vault: Vault, hit: Hit) -> str:
    lines = _lines_without_keys(vault, hit.path, *hit.lines)
    if not hit.clipped:
        return lines
    # A cut may run through a secret, so a line that holds one is redacted before it is cut.
    return redact(lines)[:_LONGEST_PASSAGE] if has_secret(lines) else hit.text


def amem_recall(
    query: Annotated[str, Field(description="Words or a whole question, in any language.", max_length=2000)],
    also: Annotated[tuple[Wording, ...], Field(description=_ALSO, max_length=MAX_WORDINGS)] = (),
    limit: Annotated[int, Field(ge=1, le=30)] = 5,
    project: str = "",
    tags: Annotated[tuple[str, ...], Field(description="Only notes with all of these tags.")] = (),
    types: Annotated[tuple[str, ...], Field(description="Such as `curated` (own writing) or `feed` (clippings).")] = (),
    folders: tuple[str, ...] = (),
    since: Annotated[str, Field(description="2025, 2025-03 or a date.")] = "",
    until: str = "",
    graph: Annotated[bool, Field(description="Add the notes linked to each hit, at half its score.")] = False,
) -> CallToolResult:
    """Search the user's own notes and clippings. Use it before answering how they do something, what they decided or
    what they have read. It matches words, so always give other wordings in `also`. Each result has the best passage
    with its path and lines; cite those. If `confident` is false, nothing is close and the results are only the nearest
    notes. The query is logged on this machine, to spot recurring jobs."""
    from amem.search.filters import Filters
    from amem.search.recall import recall

    def search(vault: Vault) -> dict[str, Any]:
        filters = Filters(project=project, tags=tags, types=types, folders=folders, since=since, until=until)
        found = recall(vault, query, also=also, limit=limit, filters=filters, graph=graph)
        keys = _HIT_KEYS + _GRAPH_KEYS if graph else _HIT_KEYS
        hits = [{key: getattr(hit, key) for key in keys} | {"text": _safe_text(vault, hit)} for hit in found.results]
        return {**plain_data(replace(found, results=[])), "results": hits}

    return answer(search)


def amem_read(
    note: NoteName,
    first_line: Annotated[int, Field(ge=1)] = 1,
    last_line: Annotated[int | None, Field(ge=1, description=f"At most {MAX_LINES} lines come at once.")] = None,
) -> CallToolResult:
    """Read a note, or a range of its lines. If `lines` ends before `total_lines`, there is more."""

    def read(vault: Vault) -> dict[str, Any]:
        most = first_line + MAX_LINES - 1
        shown = views.show_note(vault, note, first_line, min(last_line or most, most))
        text = _lines_without_keys(vault, shown["path"], *shown["lines"])
        lines = _EMBEDDED_DATA.sub("[data left out]", text).split("\n")
        # A reply that is too long is cut, and `lines` would then claim more than it holds.
        count = max(sum(size <= MATERIAL_BYTES for size in accumulate(map(json_size, lines))), 1)
        return {**shown, "lines": [first_line, first_line + count - 1], "text": "\n".join(lines[:count])}

    return answer(read)


def amem_links(note: NoteName) -> CallToolResult:
    """List where a note links to, which notes link to it, and its links to notes that do not exist."""
    return answer(lambda vault: views.note_links(vault, note))


def amem_capture(
    target: Annotated[str, Field(description="A public URL, or a PDF, HTML or subtitle file inside the vault.")],
    title: str = "",
    tags: tuple[str, ...] = (),
    whole: Annotated[bool, Field(description="All of a page's text, not only its article.")] = False,
) -> CallToolResult:
    """Save a web page, a PDF or a video's transcript as one new note. A page that is already there is left as it is."""
    from amem.capture.capture import capture

    return answer(lambda vault: capture(vault, target, typed_by_user=False, title=title, tags=tags, whole=whole))


def register(server: MCPServer) -> None:
    server.add_tool(amem_recall, title="Search notes", annotations=READS)
    server.add_tool(amem_read, title="Read a note", annotations=READS)
    server.add_tool(amem_links, title="Show links", annotations=READS)
    server.add_tool(amem_capture, title="Capture a page", annotations=WRITES_AND_FETCHES)
