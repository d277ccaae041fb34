"""Content projects and their sources, syntheses, and captures."""

from dataclasses import dataclass
from typing import Annotated, Literal

from fastapi import APIRouter, Path, Query
from pydantic import Field

from amem.capture.capture import Captured, capture
from amem.distill.places import Place, matching_places
from amem.distill.report import ProjectStatus, Report, Standing, StoppedProject, UnusedSources
from amem.synthesis.pour.results import MAX_REFINEMENTS, Poured
from amem.vault.vault import Vault
from amem.web.context import Fresh, Shared
from amem.web.inputs import Body, Name, Words, content_path
from amem.web.replies import JsonReply, returns

router = APIRouter(tags=["research"])
Names = Annotated[list[Name], Field(max_length=200)]
ProjectId = Annotated[Name, Path()]
Typed = Annotated[str, Query(max_length=1000, description="Words that each match must have.")]
Limit = Annotated[int, Query(ge=1, le=100)]


class DistillRequest(Body):
    content: Annotated[Names, Field(min_length=1)]
    """Drafts or folders of drafts, in the vault or in a content folder."""
    research: Name | None = None
    """The research directory, where amem cannot tell."""
    include: Names = Field(default_factory=list)
    """Titles or ids of sources to count as used."""
    exclude: Names = Field(default_factory=list)


class ProjectRequest(Body):
    draft: Name
    """A draft, which gets a `<draft>.research.md`, or a folder of drafts."""
    research: Name
    """A research directory or any folder of notes; `.` is the whole vault."""


class Decision(Body):
    source: Name
    """The source's `id`."""
    decision: Literal["include", "exclude", "forget"]
    standing: Standing | None = None
    """The source's `standing` as it was shown. If it is another now, the answer is 409."""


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
    whole: bool = False
    """Keep all the text of a page, not only its article."""


@dataclass(frozen=True)
class Projects:
    projects: list[ProjectStatus]
    stopped: list[StoppedProject]


@dataclass(frozen=True)
class Resumed:
    projects: list[ProjectStatus]


@dataclass(frozen=True)
class Places:
    places: list[Place]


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
    from amem.distill.review import list_projects, stopped_projects

    def listed(vault: Vault) -> Projects:
        return Projects(list_projects(vault, fresh=fresh), stopped_projects(vault))

    return context.answer(listed, catch_up=fresh)


@router.get("/projects/places", responses=returns(Places))
def project_places(
    context: Shared, role: Literal["draft", "research"], q: Typed = "", limit: Limit = 10, fresh: Fresh = True
) -> JsonReply:
    """The notes and folders of the vault that could be a new project's draft, or its research."""
    return context.answer(lambda vault: Places(matching_places(vault, role, q, limit)), catch_up=fresh)


@router.post("/projects", responses=returns(ProjectStatus))
def start_project(context: Shared, body: ProjectRequest) -> JsonReply:
    """Write a draft's research.md and keep it current. It asks no model."""
    from amem.distill.review import start

    return context.answer(
        lambda vault: start(vault, content_path(vault, body.draft), content_path(vault, body.research))
    )


@router.post("/projects/{project}/stop", responses=returns(StoppedProject))
def stop_project(context: Shared, project: ProjectId) -> JsonReply:
    """Keep the project current no longer. Its files and the decisions on its sources stay."""
    from amem.distill.review import stop

    return context.answer(lambda vault: stop(vault, project))


@router.post("/projects/{project}/resume", responses=returns(Resumed))
def resume_project(context: Shared, project: ProjectId) -> JsonReply:
    """Keep a stopped project current again. It takes the id that the project has among the `stopped`."""
    from amem.distill.review import resume

    return context.answer(lambda vault: Resumed(resume(vault, project)))


@router.get("/projects/{project}/sources", responses=returns(UnusedSources))
def unused_sources(
    context: Shared, project: ProjectId, q: Typed = "", limit: Limit = 10, fresh: Fresh = True
) -> JsonReply:
    """The sources that the project's report does not list, found by title, file or author."""
    from amem.distill.review import unused_sources

    return context.answer(lambda vault: unused_sources(vault, project, q, limit, fresh=fresh), catch_up=fresh)


@router.post("/projects/{project}/sources", responses=returns(ProjectStatus))
def decide_on_source(context: Shared, project: ProjectId, body: Decision) -> JsonReply:
    """Include or exclude a source, or forget that choice. research.md is rewritten."""
    from amem.distill.review import decide

    return context.answer(lambda vault: decide(vault, project, body.source, body.decision, body.standing))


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
        lambda vault: capture(
            vault, body.url, typed_by_user=False, title=body.title or "", tags=body.tags, whole=body.whole
        )
    )
