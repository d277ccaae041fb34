"""`conduct`: research every outstanding pair with a pool of workers. The workers answer; only this thread writes."""

import queue
import threading
from collections.abc import Callable
from pathlib import Path

from amem.errors import AmemError, Conflict
from amem.home.files import bytes_if_present
from amem.tasks.configured_model import configured_model
from amem.text.secrets import redact
from amem.topics.folder import CLOSED, Topic, quarantine
from amem.topics.knobs import Knob, resolve_knob
from amem.topics.ledger import Ledger, Started
from amem.topics.plan import ResearchJob, ResearchPlan, make_plan, record_progress, written_files
from amem.topics.research import Answer, ResearchTask, SearchServices, perform, prepare, save
from amem.topics.sources.service import SourceFailure
from amem.topics.summary import Conducted, Failure, Halt, RefusedFile, replaced_run_text
from amem.topics.sync import withdraw_private_quotes
from amem.vault.vault import Vault
from vault_schema.topic_outline import Outline

Announce = Callable[[str], None]


def require_conductable(topic: Topic) -> tuple[str, Outline]:
    status = topic.require("conduct", "outlined", "researching", *CLOSED)
    outline = topic.outline()
    if not outline.areas:
        raise Conflict(
            f"`conduct` needs an outline with at least one focus area, and {topic.root / 'outline.md'} has none.",
            f"Add `- [ ] question — profiles: {topic.brief.profiles[0]}` under a `## Round N` heading,"
            f" or run `amem topic outline {topic.slug}`.",
        )
    return status, outline


def conduct(
    vault: Vault, slug: str, *, depth: Knob = None, concurrency: Knob = None, announce: Announce = lambda line: None
) -> Conducted:
    """Never fails because a source is unavailable. `announce` gets early warnings and progress, a line at a time."""
    topic = Topic(vault, slug)
    status, outline = require_conductable(topic)
    warnings: list[str] = []
    knobs = resolve_knob(vault, "depth", depth, warnings), resolve_knob(vault, "concurrency", concurrency, warnings)
    warnings += map(str, withdraw_private_quotes(vault).problems)
    warnings += make_plan(topic, knobs[0], outline).warnings
    if knobs[0] > 1 and vault.config.model.provider == "none":
        warnings.append(
            "with no model, no follow-up questions are raised; only those that a level note lists are researched"
        )
    with vault.home.lock():
        ledger = Ledger(topic, outline, warnings)
    result = Conducted(topic.slug, topic.root, ledger.run, *knobs, replaced_run=ledger.replaced, warnings=warnings)
    result.reopened_from = status if status in CLOSED else None
    for warning in warnings:
        announce(f"Warning: {warning}")
    if ledger.replaced:
        announce(replaced_run_text(ledger.replaced, topic.slug))
        with vault.home.lock():
            _quarantine_all(ledger.replaced.quarantine)
    _WorkerPool(topic, outline, ledger, result, announce).go()
    with vault.home.lock():
        ledger.end()
        _conclude(topic, record_progress(topic, result.depth), result)
    return result


def _quarantine_all(paths: list[Path]) -> None:
    stuck = []
    for path in filter(Path.exists, paths):
        try:
            quarantine(path)
        except OSError as error:
            stuck.append((path, error.strerror))
    if stuck:
        raise AmemError(
            "Not quarantined: " + "; ".join(f"{path}: {reason}" for path, reason in stuck) + ".",
            "Rename " + ", ".join(f"{path} to .{path.name}.invalid" for path, _ in stuck) + ", then re-run `conduct`.",
        )


def _conclude(topic: Topic, plan: ResearchPlan, result: Conducted) -> None:
    result.round_count, result.finding_count = topic.counts().values()
    result.unanswered, result.skipped, result.shallow = plan.unanswered, plan.skipped, plan.shallow
    for halt in result.halts:
        halt.unfinished = [pair for pair in plan.unanswered if pair.profile == halt.profile and pair.stage != "compose"]
    result.failures.sort(key=lambda failure: failure.spawn)
    result.warnings = list(dict.fromkeys(result.warnings))
    again, onward = f"`amem topic conduct {topic.slug}`", f"`amem topic synthesise {topic.slug}`"
    if not result.finding_count:
        result.next_step = f"take the steps above, then run {again}"
    elif plan.unanswered:
        result.next_step = f"run {again} for what is missing, or {onward} with what there is"
    else:
        result.next_step = f"run {onward}" + (" to refresh the dossier" if result.reopened_from else "")


class _WorkerPool:
    """A free worker is given the next job at once, so a batch is whatever is started together."""

    def __init__(self, topic: Topic, outline: Outline, ledger: Ledger, result: Conducted, announce: Announce) -> None:
        self._topic = topic
        # The outline is not read again: a question added meanwhile could take the number of one under way.
        self._outline = outline
        self._ledger = ledger
        self._result = result
        self._announce = announce
        self._services = SearchServices(topic.vault.home)
        self._model = configured_model(topic.vault)
        self._offered: set[tuple[str, str, str]] = set()
        self._running: list[ResearchJob] = []
        self._finished: queue.SimpleQueue[tuple[ResearchJob, Answer | Exception]] = queue.SimpleQueue()
        self._expected = self._fingerprints()

    def _fingerprints(self) -> dict[str, int]:
        return {spawn: hash(bytes_if_present(path)) for spawn, path in written_files(self._topic).items()}

    def go(self) -> None:
        batches = 0
        while (batch := self._next_batch()) or self._running:
            if batch:
                self._start(batch)
                batches += 1
                started = ", ".join(map(_describe, batch))
                self._announce(f"batch {batches}: {started}; {len(self._result.failures)} failed so far")
            self._take(*self._finished.get())
            while not self._finished.empty():
                self._take(*self._finished.get())
        self._result.unexpected = [
            spawn for spawn, mark in self._fingerprints().items() if self._expected.get(spawn) != mark
        ]
        self._result.warnings += self._services.warnings

    def _next_batch(self) -> list[ResearchJob]:
        plan = make_plan(self._topic, self._result.depth, self._outline)
        self._result.trims += [trim for trim in plan.trims if trim not in self._result.trims]
        withheld = {halt.profile for halt in self._result.halts}
        ready = [
            job
            for job in plan.jobs
            if _identity(job) not in self._offered and (job.stage == "compose" or job.profile not in withheld)
        ]
        # arXiv answers one request at a time: one worker keeps it busy, and more would only hold up other work.
        paced = [job for job in ready if _asks_arxiv(job)]
        first = [] if any(map(_asks_arxiv, self._running)) else paced[:1]
        ordered = [*first, *(job for job in ready if not _asks_arxiv(job)), *paced[len(first) :]]
        return ordered[: self._result.concurrency - len(self._running)]

    def _start(self, batch: list[ResearchJob]) -> None:
        with self._topic.vault.home.lock():
            self._ledger.record(batch)
            _quarantine_all([job.path for job in batch if job.rejected])
        for job in batch:
            self._offered.add(_identity(job))
            self._running.append(job)
            # Daemon threads let an interrupted command exit at once. Workers write no document, so nothing is lost.
            threading.Thread(target=self._work, args=(prepare(self._topic, job),), daemon=True).start()

    def _work(self, task: ResearchTask) -> None:
        try:
            self._finished.put((task.job, perform(task, self._services, self._model)))
        except Exception as error:
            self._finished.put((task.job, error))

    def _take(self, job: ResearchJob, outcome: Answer | Exception) -> None:
        self._running.remove(job)
        if isinstance(outcome, Exception):
            self._fail(job, outcome)
            return
        with self._topic.vault.home.lock():
            self._ledger.require_current()
            try:
                path = save(self._topic, job, self._result.depth, outcome)
            except AmemError as error:
                self._fail(job, error)
                return
            self._expected[job.spawn] = hash(bytes_if_present(path))
        self._result.written.append(path)
        self._result.warnings += outcome.warnings
        if not outcome.passages and not job.lineage:
            self._result.empty.append(job.stem)
        if job.rejected:
            self._result.refused.append(RefusedFile(job.spawn, job.rejected))

    def _fail(self, job: ResearchJob, error: Exception) -> None:
        if isinstance(error, SourceFailure):
            code, reason, step = error.code, error.reason, error.next_step
        elif isinstance(error, AmemError):
            code, reason, step = "not_written", error.cause.rstrip("."), error.advice.rstrip(".")
        else:
            code, reason = "internal_error", redact(f"amem failed on it: {error!r}")[:300]
            step = "re-run `conduct`; if it fails again, report this as a bug"
        if isinstance(error, SourceFailure) and error.halts:
            halts = self._result.halts
            if all(halt.profile != job.profile for halt in halts):
                halts.append(Halt(job.profile, code, reason, step))
            halt = next(halt for halt in halts if halt.profile == job.profile)
            halt.reported_by.append(Started(job.spawn, job.question, job.profile))
            return
        if job.level > 1:
            step += f"; or run it with `--depth {job.level - 1}` to compose from the notes already on disk"
        self._result.failures.append(Failure(job.spawn, job.stage, job.question, job.profile, code, reason, step))


def _asks_arxiv(job: ResearchJob) -> bool:
    return job.profile == "arxiv" and job.stage != "compose"


def _identity(job: ResearchJob) -> tuple[str, str, str]:
    return job.pair_question, job.profile, job.lineage


def _describe(job: ResearchJob) -> str:
    role = (
        "composer" if job.stage == "compose" else f"level {job.level}, {job.lineage}" if job.lineage else "researcher"
    )
    return f"{job.stem} ({role})"
