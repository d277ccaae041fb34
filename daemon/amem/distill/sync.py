"""Keeps each content project's research.md current. Where nothing has changed, it only looks at file times."""

import json
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from amem.distill.files import digest, is_withheld, signature
from amem.distill.memory import Memory, Run, past_runs
from amem.distill.projects import Job, Project, content_projects, project_jobs
from amem.distill.report import NothingToDistill, Report
from amem.distill.research import Research, discard_cache, open_research, outside_caches
from amem.errors import AmemError, Problem, explain
from amem.home.database import is_corruption
from amem.vault.access import PrivateNotes
from amem.vault.generated import Outcome, new_version_path, remove_generated
from amem.vault.plain import plain_data
from amem.vault.products import Changes, Product
from amem.vault.rules import is_note_name
from amem.vault.vault import Vault

if TYPE_CHECKING:
    from amem.distill.library import Library
    from amem.model import Model

MANY_NOTES = 500
_WAIT_SECONDS = 300
# Raise it when the same drafts and sources would give another file.
_REPORTS_VERSION = 2
_SCHEMA = "create table reports (output blob primary key, data text not null) without rowid"


class Refreshed(NamedTuple):
    project: Project
    job: Job | None
    report: Report | None = None
    error: AmemError | None = None


def refresh_research(vault: Vault, *, unattended: bool) -> Outcome:
    outcome = Outcome()
    projects, runs = content_projects(vault), past_runs(vault)
    if not vault.config.generate:
        projects, runs = [], {}
    if not (projects or runs or outside_caches(vault)):
        return outcome
    upkeep = Upkeep(vault, unattended=unattended, write=True)
    with vault.home.turn("distill"):
        for refreshed in (refreshed for project in projects for refreshed in upkeep.refresh(project)):
            report, job = refreshed.report, refreshed.job
            if report and job:
                runs.pop(job.output, None)
                outcome.written += [report.path] * report.changed
                outcome.problems += (problem for problem in report.problems if problem not in outcome.problems)
            elif refreshed.error and not isinstance(refreshed.error, NothingToDistill):
                problem = Problem(str(refreshed.project.folder), str(refreshed.error))
                outcome.problems += [problem] * (problem not in outcome.problems)
        for run in runs.values():
            try:
                upkeep.look_after(run, any(run.output.is_relative_to(one.folder) for one in projects), outcome)
            except Exception as error:
                outcome.problems.append(Problem(str(run.output), str(_explained(error))))
        upkeep.scrub_caches(runs.values())
    return outcome


def update(vault: Vault, changes: Changes) -> Outcome:
    return refresh_research(vault, unattended=changes.unattended)


def forget(vault: Vault, notes: PrivateNotes) -> Outcome:
    for path in vault.home.cache.glob("research-*.db"):
        discard_cache(vault, path.stem)
    return Outcome()


def is_affected(vault: Vault, changes: Changes) -> bool:
    quoted = (path for run in past_runs(vault).values() for path in run.quoted)
    return changes.touch(*vault.home.named_folders, *quoted)


RESEARCH = Product("research.md", forget, update, is_affected)


class Upkeep:
    """One pass. Without `write` it only reports, and asks no model."""

    def __init__(self, vault: Vault, *, unattended: bool, write: bool) -> None:
        self._vault = vault
        self._unattended = unattended
        self._write = write
        self._db = vault.cache_db("research-reports", _REPORTS_VERSION, _SCHEMA)
        self._research: dict[tuple[Path, tuple[Path, ...]], Research] = {}
        self._library: Library | None = None
        self._current: set[str] = set()  # the caches that this pass found up to date, or made so

    @cached_property
    def _model(self) -> "Model | None":
        from amem.model import open_model

        wanted = self._write and self._vault.config.distill.use_model
        return open_model(self._vault, unattended=self._unattended) if wanted else None

    def refresh(self, project: Project) -> Iterator[Refreshed]:
        try:
            jobs = project_jobs(self._vault, project)
        except Exception as error:
            yield Refreshed(project, None, error=_explained(error))
            return
        for job in jobs:
            try:
                report = self._report(job)
                self._current.add(self._open(job).cache_name)
                yield Refreshed(project, job, report)
            except Exception as error:
                yield Refreshed(project, job, error=_explained(error))

    def _open(self, job: Job) -> Research:
        key = (job.research, job.writing)
        if key not in self._research:
            self._research[key] = open_research(self._vault, *key)
        return self._research[key]

    def library(self, job: Job) -> "Library":
        from amem.distill.run import open_library

        if self._library is None or self._library.research is not self._open(job):
            self._library = open_library(job, self._open(job))
        return self._library

    def _report(self, job: Job) -> Report:
        research, known = self._open(job), self._load(job.output)
        memory = Memory(self._vault, job.output)
        inputs = digest([(draft, signature(draft)) for draft in job.drafts], memory.decisions())
        if self._is_current(job, research, known, inputs):
            if known["report"] is None:
                raise NothingToDistill(job.drafts[0])
            return Report.from_data({**known["report"], "changed": False})
        from amem.distill.run import run_job

        library = self.library(job)
        try:
            report = run_job(library, job, self._model, write=self._write)
        except NothingToDistill:
            report = None
        known = {
            "inputs": inputs,
            "research": library.fingerprint,
            "originals": library.originals,
            "output": _output_mark(job.output),
            "quoted": _quoted_mark(memory),
            "report": plain_data(report),
            "written": self._write,
            "asked": self._model is not None,
            "at": time.time(),
        }
        self._store(job.output, known)
        if report is None:
            raise NothingToDistill(job.drafts[0])
        return report

    def _is_current(self, job: Job, research: Research, known: dict[str, Any], inputs: str) -> bool:
        if known.get("inputs") != inputs or known["output"] != _output_mark(job.output):
            return False
        if self._write and not known["written"]:
            return False
        if known["research"] != research.fingerprint(known["originals"]):
            # With a whole vault as research every save is a change, and nearly none matters to the draft.
            may_wait = self._unattended and research.kind == "notes" and len(research.files) > MANY_NOTES
            is_recent = 0 <= time.time() - known["at"] < _WAIT_SECONDS
            return may_wait and is_recent and known["quoted"] == _quoted_mark(Memory(self._vault, job.output))
        return known["asked"] or not (known["report"] and known["report"]["borderline"] and self._model)

    def look_after(self, run: Run, in_project: bool, outcome: Outcome) -> None:
        """For a research.md that is not kept current: it must still lose what turns private."""
        vault, key = self._vault, run.output.with_suffix(".quoted")
        if not run.output.parent.is_dir():
            return
        drafts_gone = in_project and not any(draft.exists() for draft in run.contents)
        if not drafts_gone and (run.output.exists() or new_version_path(run.output).exists()):
            mark = digest([signature(path) for path in run.quoted], vault.rules.fingerprint)
            if self._load(key).get("mark") == mark:
                return
            if not any(is_withheld(vault, path) for path in run.quoted):
                self._store(key, {"mark": mark})
                return
            from amem.distill.run import run_job

            self._store(run.output, {})
            job = _job_of(run)
            try:
                outcome.written += [run_job(self.library(job), job, None).path]
                return
            except AmemError:
                pass  # The last good file may outlive a broken index.yaml, but not with private text in it.
        if remove_generated(vault, run.output):
            outcome.removed.append(run.output)
        Memory(vault, run.output).forget_run()
        self._store(run.output, {})

    def scrub_caches(self, runs: Iterable[Run]) -> None:
        """Research outside the vault that no project kept current: its cache follows the files, or goes."""
        for run in runs:
            with suppress(AmemError):
                self._open(_job_of(run))
        opened = {research.cache_name: research for research in self._research.values()}
        for name in sorted(outside_caches(self._vault)):
            if name not in opened or not (name in self._current or self._scrub(opened[name])):
                discard_cache(self._vault, name)
                self._store(Path(name), {})

    def _scrub(self, research: Research) -> bool:
        """False if the cache may still hold private text."""
        key, mark = Path(research.cache_name), research.fingerprint(())
        if self._load(key).get("mark") != mark:
            from amem.distill.library import Library

            try:
                Library(research)
            except AmemError:
                if any(is_withheld(self._vault, research.root / path) for path in research.files if is_note_name(path)):
                    return False
            self._store(key, {"mark": mark})
        return True

    def _load(self, output: Path) -> dict[str, Any]:
        rows = self._db.execute("select data from reports where output = ?", (bytes(output),)).fetchall()
        return json.loads(rows[0][0]) if rows else {}

    def _store(self, output: Path, data: dict[str, Any]) -> None:
        self._db.execute("insert or replace into reports values (?, ?)", (bytes(output), json.dumps(data)))
        # The log would keep the last report, which may quote a draft that has just turned private.
        self._db.execute("pragma wal_checkpoint(truncate)").fetchall()


def _job_of(run: Run) -> Job:
    return Job(run.output, tuple(run.contents), run.research, tuple(run.contents))


def _output_mark(output: Path) -> list[int]:
    return [signature(path, ours=True) for path in (output, new_version_path(output))]


def _quoted_mark(memory: Memory) -> str:
    return digest([signature(path, ours=True) for path in memory.quoted()])


def _explained(error: Exception) -> AmemError:
    if is_corruption(error):
        raise error
    if known := explain(error):
        return known
    from loguru import logger

    logger.opt(exception=error).error("Distilling failed")
    return AmemError(f"Distilling failed with {type(error).__name__}.", "Run `amem distill` on it to see where.")
