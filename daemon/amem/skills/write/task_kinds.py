"""The kinds of task that finding and writing skills ask, in the order in which they are best answered."""

from amem.skills.find.cover import COVER_TASKS
from amem.skills.find.judge import JUDGE_TASKS
from amem.skills.write.review_task import REVIEW_TASKS
from amem.skills.write.write_task import WRITE_TASKS
from amem.vault.vault import Vault

SKILL_TASKS = (JUDGE_TASKS, COVER_TASKS, REVIEW_TASKS, WRITE_TASKS)


def open_kinds(vault: Vault) -> list[str]:
    return [kind.name for kind in SKILL_TASKS if next(kind.open_tasks(vault), None)]
