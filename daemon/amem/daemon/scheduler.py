"""When things run: a save is indexed at once, and a pass follows when the typing pauses, if it can change an output."""

import os
import re
import threading
import time
import traceback
from collections.abc import Callable, Iterable
from contextlib import suppress
from copy import deepcopy
from datetime import UTC
from itertools import chain, islice
from pathlib import Path
from typing import Any, TypeVar

from apscheduler.executors.pool import ThreadPoolExecutor
from apscheduler.schedulers.background import BackgroundScheduler
from loguru import logger

from amem.daemon import jobs
from amem.daemon.debounce import Debouncer
from amem.daemon.watcher import EVERYTHING, LIMIT_NOTICE, Hint, Watcher
from amem.distill.projects import watched_folders
from amem.errors import Problem, Unavailable, explain
from amem.home.events import emit
from amem.home.files import file_signature
from amem.home.home import Home
from amem.home.worker import stop_workers, worker
from amem.search.log import log_marker
from amem.service.daemon_record import DaemonRecord, backlog_file, write_record
from amem.service.sync import is_pass_due
from amem.vault.live_graph import LiveGraph
from amem.vault.products import Changes
from amem.vault.reconcile import reconcile, require_vault
from amem.vault.rules import DRAFTS_FOLDER
from amem.vault.session import VaultSession, with_vault
from amem.vault.vault import Vault

T = TypeVar("T")

_MOST_FILES_IN_PROCESS = 100
_LONGEST_INDEX_WAIT = 1.0
_LONGEST_PASS_WAIT = 120.0
# A model costs money, so it is asked only once the typing has paused.
_MODEL_QUIET_SECONDS = 5.0
_LONGEST_MODEL_WAIT = 600.0
_LONGEST_RETRY_SECONDS = 300
_LOGGED_PROBLEMS = 20
_DRAFT_NAME = re.compile(rf"(/{DRAFTS_FOLDER}/).*")


class Scheduler:
    """Indexing, deriving and asking the model each have a thread, so that slow work never delays quicker work."""

    def __init__(self, home: Home) -> None:
        self.graph = LiveGraph()
        self._home = home
        self._record = DaemonRecord(os.getpid(), time.time(), as_service="AMEM_SERVICE" in os.environ)
        self._saved_record: DaemonRecord | None = None
        self._record_lock = threading.RLock()
        self._backlog_lock = threading.Lock()
        self._session = VaultSession(home.path)
        self._scheduler = BackgroundScheduler(
            executors={name: ThreadPoolExecutor(1) for name in ("index", "derive", "model")},
            # By default a job that is a second late, as after a suspend, is dropped.
            job_defaults={"misfire_grace_time": None, "coalesce": True},
            timezone=UTC,
        )
        quiet = home.config.watch.quiet_seconds
        self._hints: Debouncer[Hint] = Debouncer(self._scheduler, "index", self._index, quiet, _LONGEST_INDEX_WAIT)
        pause = home.config.watch.pause_seconds
        # Saved files; None asks for a thorough pass.
        self._saves: Debouncer[Path | None] = Debouncer(
            self._scheduler, "derive", self._derive, pause, _LONGEST_PASS_WAIT
        )
        self._questions: Debouncer[None] = Debouncer(
            self._scheduler, "model", self._ask_model, _MODEL_QUIET_SECONDS, _LONGEST_MODEL_WAIT
        )
        self._watcher = Watcher(home.config, home.path, self._hear)
        self._own_writes: set[tuple[Path, object]] = set()  # of the last pass
        self._linked_folders: list[str] = []
        self._last_seen: dict[str, object] = {}
        self._logged_problems: dict[str, set[Problem]] = {}
        self._failures = 0
        self._retry_at: float | None = None
        self._stopping = False

    def start(self) -> None:
        self._save_record()
        self._scheduler.start()
        self.restart_schedule()

    def restart_schedule(self) -> None:
        """Also after the clock has jumped, since the scheduler's times are wall-clock times."""
        self._schedule_periodic_jobs()
        self._scheduler.add_job(self._look_around, executor="index")
        self._hear(EVERYTHING)
        self._hints.look_in(0)
        self._saves.look_in(0)
        self._questions.look_in(0)

    def is_alive(self) -> bool:
        return self._scheduler.running

    def stop(self) -> None:
        self._stopping = True
        self._scheduler.shutdown(wait=False)
        stop_workers()
        self._watcher.stop()

    def notice(self, subject: str, message: str | None) -> None:
        """Say once what is wrong, in the log and in `amem status`; None withdraws it."""
        with self._record_lock:
            notices = self._record.notices
            if message and notices.get(subject) != message:
                logger.warning("{}", message)
                notices[subject] = message
            elif not message and subject in notices:
                del notices[subject]
                logger.info("The trouble with the {} is over.", subject)
            self._save_record()

    def _save_record(self) -> None:
        with self._record_lock:
            if self._record != self._saved_record and not self._stopping:
                try:
                    write_record(self._home, self._record)
                except OSError:
                    return  # A full disk; the next look around tries again.
                self._saved_record = deepcopy(self._record)

    def _schedule_periodic_jobs(self) -> None:
        watch = self._home.config.watch
        every: dict[str, Any] = {"trigger": "interval", "executor": "index", "replace_existing": True}
        self._scheduler.add_job(self._look_around, id="look", seconds=watch.poll_seconds, **every)
        self._scheduler.add_job(self._hints.add, id="rescan", args=[EVERYTHING], minutes=watch.rescan_minutes, **every)

    def _attempt(self, subject: str, action: Callable[[], object]) -> bool:
        """No failure ends the daemon: it is reported, and everything is tried again after a growing pause."""
        try:
            action()
        except Exception as error:
            if self._stopping:
                return False
            self.notice(subject, str(explain(error) or f"Unexpected failure: {traceback.format_exc()}"))
            if self._retry_at is None:
                pause = self._home.config.watch.poll_seconds * 2 ** min(self._failures, 20)
                self._retry_at = time.monotonic() + min(pause, _LONGEST_RETRY_SECONDS)
                self._failures += 1
            return False
        self.notice(subject, None)
        return True

    def _changed(self, name: str, value: object) -> bool:
        previous, self._last_seen[name] = self._last_seen.get(name, value), value
        return previous != value

    def _look_around(self) -> None:
        """Notice what sends no file event: a vault that left or came back, a new config, a deleted cache, a search."""
        if not self._stopping:
            self._attempt("set-up", lambda: self._session.run(self._check, catch_up=False))
        if self._retry_at is not None and time.monotonic() >= self._retry_at:
            self._retry_at = None
            self._hear(EVERYTHING)

    def _check(self, vault: Vault) -> None:
        if vault.config != self._home.config:
            logger.info("config.yaml has changed.")
            self._home = vault.home
            self._hints.quiet = vault.config.watch.quiet_seconds
            self._saves.quiet = vault.config.watch.pause_seconds
            self._watcher.stop()
            self._watcher = Watcher(vault.config, vault.home.path, self._hear)
            self._schedule_periodic_jobs()
        was_paused = self._record.vault_readable is False
        if not self._can_read(vault):
            return
        if self._watch(vault) or was_paused or not vault.index.meta("complete"):
            self._hear(EVERYTHING)
        if self._changed("searches", log_marker(vault)):
            self._saves.add(vault.home.state_file)

    def _can_read(self, vault: Vault) -> bool:
        try:
            require_vault(vault)
        except Unavailable as error:
            self._record.vault_readable = False
            self.notice("vault", str(error))
            return False
        self._record.vault_readable = True
        self.notice("vault", None)
        return True

    def _watch(self, vault: Vault) -> bool:
        root = self._home.vault
        folders: dict[Path, Hint] = {folder: folder for folder in watched_folders(vault)}
        folders |= {root: EVERYTHING} | {(root / path).resolve(): path for path in self._linked_folders}
        if not self._watcher.ensure(folders):
            return False
        self._record.watching = sorted(map(str, self._watcher.watching))
        self._record.mode = "poll" if self._watcher.polls else "events"
        self.notice("watch limit", LIMIT_NOTICE if self._watcher.hit_limit else None)
        logger.info("Watching {} ({}).", ", ".join(self._record.watching), self._record.mode)
        return True

    def _in_worker(self, job: Callable[..., Iterable[T]], *arguments: object) -> T:
        if self._stopping:
            raise Unavailable("amem is stopping.")
        with worker(job, self._home.path, *arguments) as results:
            return next(results)

    def _hear(self, hint: Hint) -> None:
        """The backlog file tells the MCP server not to trust the index for now."""
        with self._backlog_lock, suppress(OSError):
            self._hints.add(hint)
            backlog_file(self._home).touch()

    def _index(self, hints: set[Hint]) -> None:
        self._attempt("index", lambda: self._session.run(lambda vault: self._reconcile(vault, hints), catch_up=False))
        with self._backlog_lock, suppress(OSError):
            if self._hints.is_empty():
                backlog_file(self._home).unlink()

    def _reconcile(self, vault: Vault, hints: set[Hint]) -> None:
        if self._stopping or not self._can_read(vault):
            return
        paths = sorted(hint for hint in hints if isinstance(hint, str))
        everything = EVERYTHING in paths or not vault.index.meta("complete")
        if everything:
            found = self._in_worker(jobs.index, None)
            self._log_problems("scan", found.scan_problems)
            self._linked_folders = found.linked_folders
        elif paths:
            found = self._in_worker(jobs.index, paths) if _are_many(vault.root, paths) else reconcile(vault, paths)
            self._linked_folders = sorted({*self._linked_folders, *found.linked_folders})
        for hint in [None] if everything else hints:
            self._saves.add(None if hint is None else vault.root / hint)
        # Text that has turned private does not wait for the typing to pause.
        if self._changed("privacy", vault.index.meta("privacy_revision")) or everything:
            self._saves.hurry()
        self._log_problems("notes", vault.index.problems())
        # A command may have been first to index the change.
        if self._changed("index", vault.index.cursor()):
            emit(vault.state, "indexed")

    def _derive(self, saves: set[Path | None]) -> None:
        thorough = None in saves
        files = frozenset(path for path in saves if path and (path, file_signature(path)) not in self._own_writes)
        changes = Changes(None if thorough else files, thorough, unattended=True)

        def run(vault: Vault) -> None:
            if is_pass_due(vault, changes):
                self._run_pass(changes)
            # Not where notes are indexed: a large vault's first graph takes seconds, and no save may wait for it.
            self.graph.catch_up(vault.index)

        home_path = self._home.path
        if self._record.vault_readable and self._attempt(
            "output", lambda: with_vault(run, catch_up=False, home_path=home_path)
        ):
            if not self._record.caught_up:
                logger.info("Caught up.")
            self._failures, self._record.caught_up = 0, True
            self._save_record()

    def _run_pass(self, changes: Changes) -> None:
        report, has_tasks = self._in_worker(jobs.derive, changes)
        self._own_writes = {(path, file_signature(path)) for path in (*report.written, *report.removed)}
        for verb, paths in (("Wrote", report.written), ("Withdrew", report.removed)):
            # A draft's name comes from its notes, which may turn private later.
            for place in dict.fromkeys(_DRAFT_NAME.sub(r"\1", str(path)) for path in paths):
                logger.info("{} {}", verb, place)
        self._log_problems("output", report.problems)
        if report.interrupted:
            raise Unavailable(report.interrupted)
        if has_tasks:
            self._questions.add(None)

    def _ask_model(self, _: set[None]) -> None:
        self._attempt("model", lambda: self._log_problems("tasks", self._in_worker(jobs.ask_model)))

    def _log_problems(self, source: str, problems: list[Problem]) -> None:
        known, self._logged_problems[source] = self._logged_problems.get(source, set()), set(problems)
        new = [problem for problem in problems if problem not in known]
        for problem in new[:_LOGGED_PROBLEMS]:
            logger.warning("{}", str(problem))
        if len(new) > _LOGGED_PROBLEMS:
            logger.warning("{} more problems; `amem sync --json` lists them.", len(new) - _LOGGED_PROBLEMS)


def _are_many(root: Path, paths: list[str]) -> bool:
    inside = chain.from_iterable((root / path).rglob("*") for path in paths)
    return next(islice(chain(paths, inside), _MOST_FILES_IN_PROCESS, None), None) is not None
