"""The content projects as the review page shows them, and a person's decisions on their sources."""

from typing import Literal

from amem.distill import run
from amem.distill.projects import OUTPUT_NAME, content_projects, project_id
from amem.distill.report import NothingToDistill, ProjectStatus
from amem.distill.sync import Refreshed, Upkeep
from amem.errors import NotFound
from amem.vault.vault import Vault


def list_projects(vault: Vault) -> list[ProjectStatus]:
    """One entry for each research.md, as the drafts stand now. It writes no research.md and asks no model."""
    return [_status(refreshed) for refreshed in _current(vault)]


def decide(vault: Vault, project: str, source: str, decision: Literal["include", "exclude", "forget"]) -> ProjectStatus:
    """Remember the decision on `source`, an id or a title, and write the project's research.md again."""
    found = next((one for one in _current(vault) if _status(one).id == project), None)
    if found is None:
        raise NotFound(f"No content project has the id `{project}`.", "List the projects again.")
    if found.error or not found.job:
        raise found.error or NotFound(f"{found.project.folder} has no drafts.")
    upkeep = Upkeep(vault, unattended=True, write=vault.config.generate)
    include, exclude, forget = ([source] * (decision == name) for name in ("include", "exclude", "forget"))
    with vault.home.turn("distill"):
        run.decide(upkeep.library(found.job), found.job, include, exclude, forget)
        return next(_status(one) for one in upkeep.refresh(found.project) if one.job == found.job)


def _current(vault: Vault) -> list[Refreshed]:
    upkeep = Upkeep(vault, unattended=True, write=False)
    with vault.home.turn("distill"):
        found = [refreshed for project in content_projects(vault) for refreshed in upkeep.refresh(project)]
    return [refreshed for refreshed in found if not isinstance(refreshed.error, NothingToDistill)]


def _status(refreshed: Refreshed) -> ProjectStatus:
    folder, job = refreshed.project.folder, refreshed.job
    path = job.output if job else folder / OUTPUT_NAME
    name = f"{folder.name}/{job.drafts[0].name}" if job and refreshed.project.per_draft else folder.name
    error = str(refreshed.error) if refreshed.error else None
    return ProjectStatus(project_id(path), name, folder, path, refreshed.report, error)
