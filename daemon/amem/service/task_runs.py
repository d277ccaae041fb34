"""The configured model at work on the open tasks, started by a person who wants to watch its progress."""

import threading
from dataclasses import dataclass, field, replace
from pathlib import Path

from amem.errors import AmemError, Conflict, explain
from amem.service.tasks import TaskCount, count_tasks, run_model
from amem.vault.hashing import digest
from amem.vault.session import with_vault
from amem.vault.vault import Vault


@dataclass(frozen=True)
class TaskRun:
    running: bool = False
    stopping: bool = False  # it ends when the model has answered the task in hand
    answered: int = 0
    problems: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class OpenTasks:
    tasks: TaskCount
    revision: str  # what a request to run them may name
    model: str | None  # None if none is configured
    daily_tokens: int
    run: TaskRun  # the present one, or the last


class TaskRunner:
    def __init__(self, home_path: Path) -> None:
        self._home_path = home_path
        self._lock = threading.Lock()
        self._run = TaskRun()

    def describe(self, vault: Vault) -> OpenTasks:
        settings = vault.config.model
        model = None if settings.provider == "none" or not vault.generates else settings.name
        tasks = count_tasks(vault)
        return OpenTasks(tasks, digest([tasks.kinds, tasks.tokens, model]), model, settings.daily_tokens, self._run)

    def start(self, vault: Vault, revision: str | None) -> OpenTasks:
        shown = self.describe(vault)
        if shown.model is None:
            raise AmemError("No model is configured for this home.", shown.tasks.how_to_run)
        with self._lock:
            if self._run.running:
                raise Conflict("The model is at work on the tasks already.", "Wait for it, or stop it.")
            if revision not in (None, shown.revision):
                raise Conflict("The open tasks have changed since they were shown.", "Look at their cost again.")
            self._run = TaskRun(running=True)
        threading.Thread(target=self._work, name="tasks", daemon=True).start()
        return replace(shown, run=self._run)

    def stop(self, vault: Vault) -> OpenTasks:
        with self._lock:
            self._run = replace(self._run, stopping=self._run.running)
        return self.describe(vault)

    def _work(self) -> None:
        def run(vault: Vault) -> list[str]:
            outcome = run_model(vault, unattended=False, goes_on=self._goes_on)
            return [f"{problem.path} {problem.message}" for problem in outcome.problems]

        try:
            problems = with_vault(run, home_path=self._home_path)
        except Exception as error:
            # An unexpected error's text may quote a note.
            problems = [str(explain(error) or f"amem met a bug ({type(error).__name__}).")]
        with self._lock:
            self._run = TaskRun(answered=self._run.answered, problems=problems)

    def _goes_on(self, answered: int) -> bool:
        with self._lock:
            self._run = replace(self._run, answered=answered)
            return not self._run.stopping
