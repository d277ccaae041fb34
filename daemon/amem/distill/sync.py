"""research.md as a product. With nothing changed, an update only compares the signatures of files."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import NamedTuple

from amem.distill.attribute import read_verdicts
from amem.distill.cache import (
    LastResult,
    all_results,
    changed_sources,
    drop_results,
    keep_result,
    last_result,
    purge_changed_sources,
    source_caches,
)
from amem.distill.projects import TURN, Target, content_projects, project_targets
from amem.distill.renames import follow_renames, renamed_runs
from amem.distill.report import DraftCheck, NothingToDistill, Report
from amem.distill.research import Research
from amem.distill.state import OUTPUT_NAME, PastRun, Project, forget_run, keep_run, past_runs, stored_path
from amem.distill.wiki_pages import sources_behind
from amem.errors import AmemError, Problem, Unavailable, explain
from amem.home.database import is_corruption
from amem.home.files import is_evicted
from amem.tasks.answers import purge_private_answers
from amem.vault.access import PrivateNotes, is_file_withheld
from amem.vault.generated import Outcome, Written, new_version_path, remove_generated
from amem.vault.products import Changes, Product
from amem.vault.vault import READER_WAIT_SECONDS, Vault


class TargetResult(NamedTuple):
    target: Target | None  # None if the project's drafts or research could not be found
    report: Report | None = None
    error: AmemError | None = None


def update(vault: Vault, changes: Changes) -> Outcome:
    outcome = Outcome()
    with vault.home.turn(TURN):
        if vault.generates:
            follow_renames(vault)
        projects, runs = _touched_projects(vault, changes), _past_runs(vault)
        current = {output for project in projects for output in _write_project(vault, project, outcome)}
        made = [run for run in _past_runs(vault) if run.output in current and run.is_configured]
        for run in (run for run in runs if run.output not in current):
            try:
                if _is_superseded(run, made):
                    _remove(vault, run, outcome)
                else:
                    _withdraw(vault, run, projects, changes, outcome)
            except Exception as error:
                outcome.problems.append(Problem(str(run.output), str(_explained(error))))
        # A report that was not brought up to date may hold text that has turned private.
        reported = {output for output, result in all_results(vault).items() if result.report} - current
        owners = {run.output: run.project for run in runs}
        untouched = [output for output in reported if output in owners and not _is_in(output, owners[output], projects)]
        drop_results(vault, reported if changes.files is None else reported.difference(untouched))
        if _reach_outside(vault, changes):
            purge_private_answers(vault)
            for name in source_caches(vault, outside_only=True):
                purge_changed_sources(vault, name)
    outcome.problems = list(dict.fromkeys(outcome.problems))
    return outcome


def forget(vault: Vault, notes: PrivateNotes) -> Outcome:
    """The `update` that follows rewrites each research.md and report that drew on the notes."""
    with vault.home.turn(TURN):
        purge_private_answers(vault)
        for name in source_caches(vault):
            purge_changed_sources(vault, name)
    return Outcome()


def is_affected(vault: Vault, changes: Changes) -> bool:
    projects = _touched_projects(vault, changes)
    outside = source_caches(vault, outside_only=True) if _reach_outside(vault, changes) else []
    return (
        bool(vault.generates and renamed_runs(vault))
        or not all(_is_project_current(vault, project) for project in projects)
        or any(_has_lost_drafts(run, projects) or _quotes_private(vault, run, changes) for run in _past_runs(vault))
        or any(changed_sources(vault, name) for name in outside)
    )


RESEARCH = Product("research.md", forget, update, is_affected)


def catch_up_research(vault: Vault) -> None:
    """For a command that only reads. It says `stale` rather than wait for another process."""
    try:
        with vault.home.turn(TURN, READER_WAIT_SECONDS):
            if not vault.stale:
                RESEARCH.catch_up(vault)
    except (Unavailable, OSError):
        vault.stale = True


def distill_project(vault: Vault, project: Project, *, write: bool, fresh: bool = True) -> Iterator[TargetResult]:
    """The report on each of its targets, made anew only if it is out of date. One failure stops no other target.

    Unless `fresh`, a change in a folder of the vault's notes does not make it out of date.
    """
    try:
        if not (targets := project_targets(vault, project)):
            return
        research = targets[0].open_research(vault)
    except Exception as error:
        yield TargetResult(None, error=_explained(error))
        return
    corpus = None
    for target in targets:
        try:
            result = _current_result(research, target, must_be_written=write, fresh=fresh)
            is_new = result is None
            if result is None:
                from amem.distill.run import open_corpus, target_result

                with nullcontext() if write else _keeping_failure(research, target):
                    corpus = corpus or open_corpus(research, target)
                    result = target_result(corpus, target, write=write)
                keep_result(vault, target.output, result)
            if result.error:
                raise AmemError(*result.error)
            if result.report is None:
                raise NothingToDistill(target.drafts[0])
            report = Report.from_data({**result.report, "changed": is_new and result.report["changed"]})
            yield TargetResult(target, report)
        except Exception as error:
            yield TargetResult(target, error=_explained(error))


@contextmanager
def _keeping_failure(research: Research, target: Target) -> Iterator[None]:
    """The review page asks every few seconds, and a long index.yaml is slow to parse even when it is broken."""
    inputs = _failed_inputs(research, target)
    try:
        yield
    except AmemError as error:
        if not isinstance(error, Unavailable):
            failure = LastResult(inputs, [], "", None, [], {}, {}, error=(error.cause, error.advice))
            keep_result(research.vault, target.output, failure)
        raise


def _failed_inputs(research: Research, target: Target) -> str:
    return target.drafts_hash(research.vault) + research.fingerprint(()) + target.output_hash()


def _write_project(vault: Vault, project: Project, outcome: Outcome) -> list[Path]:
    """Returns the outputs that are current now."""
    drafts = (draft for run in _past_runs(vault) if _is_in(run.output, run.project, [project]) for draft in run.drafts)
    if evicted := next((draft for draft in drafts if not draft.exists() and is_evicted(draft)), None):
        outcome.problems.append(Problem(str(evicted), "is only in iCloud, so its research.md waits for it"))
        return []
    outputs = []
    for target, report, error in distill_project(vault, project, write=True):
        if target and report:
            outputs.append(target.output)
            outcome.record(Written(report.path, report.changed, report.kept))
            outcome.problems += report.problems
        elif not isinstance(error, NothingToDistill):
            outcome.problems.append(Problem(str(project.folder), str(error)))
    return outputs


def _current_result(
    research: Research, target: Target, *, must_be_written: bool, fresh: bool = True
) -> LastResult | None:
    vault = research.vault
    last = last_result(vault, target.output)
    if last is None or (last.output != target.output_hash() and (last.output or must_be_written)):
        return None
    if last.error:
        return last if last.inputs == _failed_inputs(research, target) else None
    if not fresh and research.is_indexed and last.output and last.inputs.startswith(target.drafts_hash(vault)):
        return None if RESEARCH.must_forget(vault) else last
    inputs = target.drafts_hash(vault) + research.fingerprint(last.originals)
    verdicts = read_verdicts(vault, stored_path(vault, target.output))
    pages = sources_behind(vault, last.pages)
    return last if (inputs, verdicts, pages) == (last.inputs, last.verdicts, last.pages) else None


def _is_project_current(vault: Vault, project: Project) -> bool:
    """False also for a broken project, so that a pass reports it."""
    try:
        if not (targets := project_targets(vault, project)):
            return True
        research = targets[0].open_research(vault)
    except (AmemError, OSError):
        return False
    return all(_current_result(research, target, must_be_written=True) for target in targets)


def _past_runs(vault: Vault) -> list[PastRun]:
    return list(past_runs(vault).values()) if vault.generates else []


def _touched_projects(vault: Vault, changes: Changes) -> list[Project]:
    """Those with a change among their drafts, in their research, or in a note that a source was copied from."""
    runs = _past_runs(vault)

    def is_touched(project: Project) -> bool:
        if changes.touch(*(project.contents or [project.folder])):
            return True
        its_runs = [run for run in runs if _is_in(run.output, run.project, [project])]
        results = filter(None, (last_result(vault, run.output) for run in its_runs))
        files = [vault.root / path for last in results for path in last.originals]
        if changes.touch(*files, *(file for run in its_runs for file in (run.output, *run.quoted))):
            return True
        folders = {project.research or project.folder, *(run.research for run in its_runs)}
        return changes.touch(*folders) and not (its_runs and _only_edits_sources(vault, project, changes))

    return list(filter(is_touched, content_projects(vault))) if vault.generates else []


def _only_edits_sources(vault: Vault, project: Project, changes: Changes) -> bool:
    """True if each save in the research is of a note that was there before.

    Any source shifts every weight, so the whole draft would be matched again at each pause in typing. Such a save
    waits for the project's next update, the rescan or `amem sync`.
    """
    try:
        targets = project_targets(vault, project)
        research = targets[0].open_research(vault)
    except (AmemError, OSError, IndexError):
        return False
    saved = (
        stored_path(vault, file) for file in changes.files or () if Changes(frozenset([file])).touch(research.root)
    )
    if not research.is_indexed or not all(map(vault.index.by_path, saved)):
        return False
    listing, results = research.listing, (last_result(vault, target.output) for target in targets)
    return all(last and last.output and last.listing == listing for last in results)


def draft_checks(vault: Vault) -> list[DraftCheck]:
    """On each research.md that amem keeps current, as of its last update."""
    reports = (result.report for result in all_results(vault).values() if result.output and result.report)
    return [DraftCheck(Path(one["path"]), len(one["used"]), len(one["discrepancies"])) for one in reports]


def _reach_outside(vault: Vault, changes: Changes) -> bool:
    """The index does not see a file outside the vault turn private, so `forget` is not called for it."""
    return changes.files is None or any(not file.is_relative_to(vault.root) for file in changes.files)


def _is_in(output: Path, owner: Project | None, projects: list[Project]) -> bool:
    return owner in projects or (
        not owner and any(not one.contents and output.is_relative_to(one.folder) for one in projects)
    )


def _has_lost_drafts(run: PastRun, projects: list[Project]) -> bool:
    is_lost = not any(draft.exists() or is_evicted(draft) for draft in run.drafts)
    return is_lost and _is_in(run.output, run.project, projects) and run.output.parent.is_dir()


def _quotes_private(vault: Vault, run: PastRun, changes: Changes) -> bool:
    return _is_written(run) and any(changes.touch(file) and is_file_withheld(vault, file) for file in run.quoted)


def _is_written(run: PastRun) -> bool:
    return run.output.exists() or new_version_path(run.output).exists()


def _is_superseded(run: PastRun, made: list[PastRun]) -> bool:
    """True once `per_draft` has been switched on or off, and files of the other kind cover its drafts."""
    is_whole = run.output.name == OUTPUT_NAME
    others = (other for other in made if (other.output.name == OUTPUT_NAME) != is_whole)
    return run.is_configured and any(set(run.drafts) & set(other.drafts) for other in others)


def _withdraw(vault: Vault, run: PastRun, projects: list[Project], changes: Changes, outcome: Outcome) -> None:
    """A research.md that is not kept current still loses what turns private, and goes with a project's last draft."""
    if not run.output.parent.is_dir():  # Its disk may be unmounted.
        return
    if _is_written(run) and not _has_lost_drafts(run, projects):
        if not _quotes_private(vault, run, changes):
            return
        from amem.distill.run import distill_target, open_corpus

        target = Target(run.output, tuple(run.drafts), run.research, tuple(run.drafts), run.project, run.is_configured)
        # A file that cannot be rewritten, as with a broken index.yaml, is removed.
        with suppress(AmemError):
            report, *_ = distill_target(open_corpus(target.open_research(vault), target), target)
            outcome.record(Written(report.path, report.changed, report.kept))
            keep_run(vault, past_runs(vault)[run.output]._replace(stopped=run.stopped))
            return
    _remove(vault, run, outcome)


def _remove(vault: Vault, run: PastRun, outcome: Outcome) -> None:
    if remove_generated(vault, run.output):
        outcome.removed.append(run.output)
    # A live project outlasts its file, which comes back when the draft may be read again.
    if not (run.project and any(draft.exists() for draft in run.drafts)):
        forget_run(vault, run.output)


def _explained(error: Exception) -> AmemError:
    if is_corruption(error):
        raise error
    if known := explain(error):
        return known
    from loguru import logger

    logger.opt(exception=error).error("Distilling failed")
    return AmemError(f"Distilling failed with {type(error).__name__}.", "Run `amem distill` on it to see where.")
