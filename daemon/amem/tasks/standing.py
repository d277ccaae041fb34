"""Standing tasks against the vault as it is now, with the outputs brought up to date after each answer."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from amem.errors import Unavailable
from amem.tasks.answering import Tasks
from amem.tasks.configured_model import answer_with_model
from amem.tasks.task import StandingKind
from amem.vault.generated import Outcome
from amem.vault.reconcile import reconcile
from amem.vault.vault import Vault


@dataclass(frozen=True)
class StandingTasks:
    vault: Vault
    kinds: Sequence[StandingKind]
    catch_up: Callable[[Vault], Outcome]  # updates the products that the tasks follow from, and that answers change
    turn: str  # held from checking an answer until its outputs are written
    subject: str | None = None

    def current(self) -> Tasks:
        """A stale index may still hold a note that has turned private, so no task is shown or answered from it."""
        if self.vault.stale:
            cause = "The index is not up to date: another amem is indexing, or the vault is away."
            raise Unavailable(cause, "Try again.")
        self.catch_up(self.vault)
        return Tasks(self.vault, self.kinds, self.subject)

    def submit(self, task_id: str, answer: object) -> tuple[str, Outcome]:
        with self.vault.home.turn(self.turn):
            message = self.current().answer(task_id, answer)
            return message, self.catch_up(self.vault)

    def run_model(self, *, unattended: bool, goes_on: Callable[[int], bool] | None = None) -> Outcome:
        """Have the configured model, if there is one, answer the open tasks."""

        def current() -> Tasks:
            reconcile(self.vault)
            return self.current()

        def submit(task_id: str, answer: object) -> Outcome:
            # Notes may have been saved, or made private, while the model was at work.
            reconcile(self.vault)
            return self.submit(task_id, answer)[1]

        return answer_with_model(self.vault, current, submit, goes_on, unattended=unattended)
