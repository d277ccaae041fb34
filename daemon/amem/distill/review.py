"""The content projects as the review page shows them, and what a person does with them there."""

from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from amem.distill import rows
from amem.distill.corpus import Corpus
from amem.distill.decisions import decision_on, named_source
from amem.distill.projects import (
    TURN,
    Target,
    content_projects,
    is_covered,
    paired_projects,
    project_id,
    requested_targets,
    stop_project,
)
from amem.distill.renames import follow_renames
from amem.distill.report import (
    NothingToDistill,
    ProjectStatus,
    Report,
    SeveralResearchFolders,
    Standing,
    StoppedProject,
    UnusedSources,
)
from amem.distill.run import distill, open_corpus
from amem.distill.state import OUTPUT_NAME, Project, keep_decisions, keep_run, past_runs
from amem.distill.sync import TargetResult, distill_project
from amem.errors import AmemError, Conflict, NotFound
from amem.text.words import counted
from amem.vault.access import is_file_withheld
from amem.vault.generated import new_version_path
from amem.vault.hashing import digest
from amem.vault.vault import Vault
from vault_schema.links import fold_path

_INCLUDED = {"include": True, "exclude": False, "forget": None}
_IN_CONFIG = "Change it there, under `content` or `distill.projects`."


class Found(NamedTuple):
    project: Project
    target: Target | None
    status: ProjectStatus


def list_projects(vault: Vault, *, fresh: bool = True) -> list[ProjectStatus]:
    """One entry for each research.md, as the drafts stand now. It writes no research.md and asks no model."""
    with vault.home.turn(TURN):
        # No watch sees a folder outside the vault being renamed.
        if vault.generates:
            follow_renames(vault)
        return [found.status for project in content_projects(vault) for found in _previews(vault, project, fresh)]


def stopped_projects(vault: Vault) -> list[StoppedProject]:
    return [_as_stopped(vault, project) for project in _stopped(vault).values() if project.folder.is_dir()]


def start(vault: Vault, content: Path, research: Path) -> ProjectStatus:
    """A single draft gets a file of its own, so that it does not take the place of its neighbour's."""
    with vault.home.turn(TURN):
        per_draft = content.is_file()
        target = requested_targets(vault, [content], research, per_draft)[0]
        pairings = [pairing for pairing in paired_projects(vault.home) if pairing.research != target.research]
        if target.project and is_covered(target.project, pairings):
            raise Conflict(f"config.yaml pairs {content.name} with other research.", _IN_CONFIG)
        report = distill(vault, [content], research, per_draft=per_draft, use_model=False)
        output = report.path.with_name(report.path.name.replace(".new.md", ".md"))
        return _find(vault, project_id(output)).status


def stop(vault: Vault, wanted: str) -> StoppedProject:
    """Its files stay as they are. Where each draft of a folder has its own, they all stop."""
    with vault.home.turn(TURN):
        project, _, status = _find(vault, wanted, fresh=False)
        if status.configured:
            raise AmemError(f"config.yaml names {status.name}.", _IN_CONFIG)
        stop_project(vault, project)
        return _as_stopped(vault, project)


def resume(vault: Vault, wanted: str) -> list[ProjectStatus]:
    with vault.home.turn(TURN):
        if (project := _stopped(vault).get(wanted)) is None:
            raise NotFound("That project is not stopped any more.", "List the projects again.")
        for run in (run for run in past_runs(vault).values() if run.stopped == project):
            keep_run(vault, run._replace(project=project, stopped=None))
        return _rewrite(vault, project)


def decide(
    vault: Vault,
    wanted: str,
    source: str,
    decision: Literal["include", "exclude", "forget"],
    shown: Standing | None = None,
) -> ProjectStatus:
    """Keep the decision on `source`, an id or a title, and rewrite the research.md with the id `wanted`."""
    with vault.home.turn(TURN):
        found = _find(vault, wanted)
        target, report, corpus = _opened(vault, found)
        if shown and not any(source in (one.id, one.record.title) for one in corpus.sources.values()):
            raise Conflict("That source has been renamed or removed since it was shown.", "Nothing was changed.")
        named = named_source(corpus, source)
        if shown and shown != (standing := _standings(report).get(named.id, "unused")):
            raise Conflict(f"“{named.record.title}” is {standing} now, not {shown}.", "Nothing was changed.")
        keep_decisions(vault, target.output, decision_on(corpus, named, _INCLUDED[decision]))
        statuses = _rewrite(vault, found.project)
        return next((status for status in statuses if status.id == wanted), statuses[0])


def unused_sources(vault: Vault, wanted: str, query: str, limit: int, *, fresh: bool = True) -> UnusedSources:
    """Those that the report does not list, and that have each of the words in their title, file or authors."""
    with vault.home.turn(TURN):
        _, report, corpus = _opened(vault, _find(vault, wanted, fresh))
    listed, words, matches = _standings(report), fold_path(query).split(), []
    for source in corpus.sources.values():
        row = rows.left_out(source, "", "unused")
        names = fold_path(" ".join([row.title, row.file, *source.record.texts("authors")]))
        if source.id not in listed and all(word in names for word in words):
            matches.append(row)
    return UnusedSources(sorted(matches, key=lambda row: fold_path(row.title))[:limit], len(matches))


def _standings(report: Report) -> dict[str, Standing]:
    left_out = {source.id: source.standing for source in (*report.borderline, *report.excluded)}
    return left_out | {source.id: source.standing for source in report.used}


def _find(vault: Vault, wanted: str, fresh: bool = True) -> Found:
    everything = (found for project in content_projects(vault) for found in _previews(vault, project, fresh))
    if found := next((found for found in everything if found.status.id == wanted), None):
        return found
    raise NotFound("That project has been moved or stopped, or never existed.", "List the projects again.")


def _opened(vault: Vault, found: Found) -> tuple[Target, Report, Corpus]:
    target, report = found.target, found.status.report
    if not target or not report:
        raise AmemError(found.status.error or "")
    return target, report, open_corpus(target.open_research(vault), target)


def _stopped(vault: Vault) -> dict[str, Project]:
    runs = past_runs(vault).values()
    live = {run.project for run in runs}
    return {_own_id(run.stopped): run.stopped for run in runs if run.stopped and run.stopped not in live}


def _own_id(project: Project) -> str:
    """For a project as a whole, where there is no one research.md to name it by."""
    return digest(project)[:12]


def _as_stopped(vault: Vault, project: Project) -> StoppedProject:
    folder, (first, *others) = project.folder, project.contents
    is_one_draft = not others and first.is_file() and not is_file_withheld(vault, first)
    return StoppedProject(_own_id(project), f"{folder.name}/{first.name}" if is_one_draft else folder.name, folder)


def _rewrite(vault: Vault, project: Project) -> list[ProjectStatus]:
    return [found.status for found in _previews(vault, project, write=vault.generates)]


def _previews(vault: Vault, project: Project, fresh: bool = True, *, write: bool = False) -> Iterator[Found]:
    results = list(distill_project(vault, project, write=write, fresh=fresh))
    shown = [result for result in results if not isinstance(result.error, NothingToDistill)]
    # Private drafts are counted on one card, which names none of them.
    unread = [one.target for one in results if one.target and isinstance(one.error, NothingToDistill)]
    if private := sum(is_file_withheld(vault, draft) for target in unread for draft in target.drafts):
        cause = f"{counted(private, 'draft')} here {'is' if private == 1 else 'are'} private or excluded."
        shown.append(TargetResult(None, error=AmemError(cause, "amem does not read or check such a draft.")))
    elif not shown and not project.folder.is_dir():
        advice = "If you have moved it, stop this project and start one in the new place."
        shown.append(TargetResult(None, error=NotFound(f"{project.folder} is no longer there.", advice)))
    elif not shown:
        shown.append(TargetResult(None, error=NotFound("There is no draft here.", "Save one in this folder.")))
    return (Found(project, result.target, _status(project, result)) for result in shown)


def _status(project: Project, result: TargetResult) -> ProjectStatus:
    folder, (target, report, error) = project.folder, result
    path = target.output if target else folder / OUTPUT_NAME
    choices = error.choices if isinstance(error, SeveralResearchFolders) else []
    return ProjectStatus(
        id=_own_id(project) if project.per_draft and not target else project_id(path),
        name=f"{folder.name}/{target.drafts[0].name}" if target and project.per_draft else folder.name,
        folder=folder,
        path=path,
        report=report,
        error=str(error) if error else None,
        files=[file for file in (path, new_version_path(path)) if target and file.exists()],
        configured=not project.contents,
        choices=choices,
    )
