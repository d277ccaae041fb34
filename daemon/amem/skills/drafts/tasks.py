"""Tasks against the vault as it is now, with the drafts brought up to date after each answer."""

from amem.errors import Unavailable
from amem.skills.drafts.sync import TURN, refresh_skills
from amem.skills.write.task_kinds import SKILL_TASKS
from amem.tasks.answering import Tasks
from amem.tasks.configured_model import answer_with_model
from amem.vault.generated import Outcome
from amem.vault.reconcile import reconcile
from amem.vault.vault import Vault


def current_tasks(vault: Vault, subject: str | None = None) -> Tasks:
    """A stale index may still hold a note that has turned private, so no task is shown or answered from it."""
    if vault.stale:
        raise Unavailable("The index is not up to date: another amem is indexing, or the vault is away.", "Try again.")
    with vault.home.turn(TURN):
        refresh_skills(vault)
    return Tasks(vault, SKILL_TASKS, subject)


def submit(vault: Vault, task_id: str, answer: object) -> tuple[str, Outcome]:
    with vault.home.turn(TURN):
        message = current_tasks(vault).answer(task_id, answer)
        return message, refresh_skills(vault)


def run_model(vault: Vault, *, unattended: bool, slug: str | None = None) -> Outcome:
    """Have the configured model, if there is one, answer the open tasks, or those of one job."""

    def current() -> Tasks:
        reconcile(vault)
        return current_tasks(vault, slug)

    def hand_over(task_id: str, answer: object) -> Outcome:
        # Notes may have been saved, or made private, while the model was at work.
        reconcile(vault)
        return submit(vault, task_id, answer)[1]

    return answer_with_model(vault, current, hand_over, unattended=unattended)
