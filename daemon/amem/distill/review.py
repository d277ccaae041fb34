"""The content projects as the review page shows them, and a person's decisions on their sources."""

from collections.abc import Iterator
from typing import Literal

from amem.distill.projects import TURN, content_projects, project_id
from amem.distill.report import NothingToDistill, ProjectStatus
from amem.distill.run import decision_on, named_source, open_corpus
from amem.distill.state import OUTPUT_NAME, Project, keep_decisions
from amem.distill.sync import TargetResult, distill_project
from amem.errors import NotFound
from amem.vault.vault import Vault

_INCLUDED = {"include": True, "exclude": False, "forget": None}


def list_projects(vault: Vault, *, fresh: bool = True) -> list[ProjectStatus]:
    """One entry for each research.md, as the drafts stand now. It writes no research.md and asks no model."""
    with vault.home.turn(TURN):
        return [_status(project, result) for project, result in _previews(vault, fresh)]


def decide(vault: Vault, wanted: str, source: str, decision: Literal["include", "exclude", "forget"]) -> ProjectStatus:
    """Keep the decision on `source`, an id or a title, and rewrite the research.md with the id `wanted`."""
    with vault.home.turn(TURN):
        found = next((pair for pair in _previews(vault) if _status(*pair).id == wanted), None)
        if found is None:
            raise NotFound(f"No content project has the id `{wanted}`.", "List the projects again.")
        project, (target, _, error) = found
        if error or not target:
            raise error or NotFound(f"{project.folder} has no drafts.")
        corpus = open_corpus(target.open_research(vault), target)
        keep_decisions(vault, target.output, decision_on(corpus, named_source(corpus, source), _INCLUDED[decision]))
        results = distill_project(vault, project, write=vault.generates)
        return _status(project, next(result for result in results if result.target in (target, None)))


def _previews(vault: Vault, fresh: bool = True) -> Iterator[tuple[Project, TargetResult]]:
    for project in content_projects(vault):
        for result in distill_project(vault, project, write=False, fresh=fresh):
            if not isinstance(result.error, NothingToDistill):
                yield project, result


def _status(project: Project, result: TargetResult) -> ProjectStatus:
    folder, target = project.folder, result.target
    path = target.output if target else folder / OUTPUT_NAME
    name = f"{folder.name}/{target.drafts[0].name}" if target and project.per_draft else folder.name
    error = str(result.error) if result.error else None
    return ProjectStatus(project_id(path), name, folder, path, result.report, error)
