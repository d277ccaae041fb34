"""Content projects and their sources, syntheses, and captures."""

from dataclasses import dataclass
from typing import Annotated, Literal

from fastapi import APIRouter, Path
from pydantic import Field

from amem.capture.capture import Captured, capture
from amem.distill.report import ProjectStatus, Report
from amem.synthesis.pour.results import MAX_REFINEMENTS, Poured
from amem.vault.vault import Vault
from amem.web.context import Fresh, Shared
from amem.web.inputs import Body, Name, Words, content_path
from amem.web.replies import JsonReply, returns

router = APIRouter(tags=["research"])
Names = Annotated[list[Name], Field(max_length=200)]


class DistillRequest(Body):
    content: Annotated[Names, Field(min_length=1)]
    """Drafts or folders of drafts, in the vault or in a content folder."""
    research: Name | None = None
    """The research directory, where amem cannot tell."""
    include: Names = Field(default_factory=list)
    """Titles or ids of sources to count as used."""
    exclude: Names = Field(default_factory=list)


class Decision(Body):
    source: Name
    """The source's `id`."""
    decision: Literal["include", "exclude", "forget"]


class PourRequest(Body):
    topic: Words
    project: Name | None = None
    """Search only this project's notes."""
    graph: bool = False
    """Add the notes that are one link away from a match."""
    sources: bool = False
    """Append the table of cited entries."""
    refinements: Annotated[list[Words], Field(max_length=MAX_REFINEMENTS)] = Field(default_factory=list)
    """Sub-topics to go deeper on."""


class CaptureRequest(Body):
    url: Annotated[str, Field(pattern=r"^[Hh][Tt][Tt][Pp][Ss]?://[^\x00-\x20]+$", max_length=4000)]
    """A public web page, PDF or video."""
    title: Name | None = None
    tags: Names = Field(default_factory=list)


@dataclass(frozen=True)
class Projects:
    projects: list[ProjectStatus]


@router.post("/distill", responses=returns(Report))
def distill(context: Shared, body: DistillRequest) -> JsonReply:
    """Write research.md: the sources that a draft uses, and where it differs from them. It is then kept current."""
    from amem.distill.run import distill

    def write(vault: Vault) -> Report:
        contents = [content_path(vault, path) for path in body.content]
        research = content_path(vault, body.research) if body.research else None
        return distill(vault, contents, research, body.include, body.exclude)

    return context.answer(write)


@router.get("/projects", responses=returns(Projects))
def projects(context: Shared, fresh: Fresh = True) -> JsonReply:
    """Each content project with its used, borderline and excluded sources."""
    from amem.distill.review import list_projects

    return context.answer(lambda vault: Projects(list_projects(vault, fresh=fresh)), catch_up=fresh)


@router.post("/projects/{project}/sources", responses=returns(ProjectStatus))
def decide_on_source(context: Shared, project: Annotated[Name, Path()], body: Decision) -> JsonReply:
    """Include or exclude a source, or forget that choice. research.md is rewritten."""
    from amem.distill.review import decide

    return context.answer(lambda vault: decide(vault, project, body.source, body.decision))


@router.post("/pour", responses=returns(Poured))
def pour(context: Shared, body: PourRequest) -> JsonReply:
    """Sum up what the notes say on a topic, with citations. It writes no file."""
    from amem.synthesis.pour.run import pour

    def sum_up(vault: Vault) -> Poured:
        project, refinements = body.project or "", body.refinements
        return pour(vault, body.topic, project=project, graph=body.graph, sources=body.sources, refinements=refinements)

    return context.answer(sum_up)


@router.post("/capture", responses=returns(Captured))
def capture_url(context: Shared, body: CaptureRequest) -> JsonReply:
    """Save a web page, PDF or video as a note."""
    return context.answer(
        lambda vault: capture(vault, body.url, typed_by_user=False, title=body.title or "", tags=body.tags)
    )
