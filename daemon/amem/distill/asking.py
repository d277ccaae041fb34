"""What the `attribute` and `figures` tasks share: where their questions are kept, and when one may still be shown."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

from amem.distill.cache import LastResult, all_results
from amem.errors import Conflict
from amem.tasks.task import Task
from amem.vault.access import is_file_withheld
from amem.vault.vault import Vault

Asked = TypeVar("Asked")


def live_results(vault: Vault) -> Iterator[LastResult]:
    """Those of the projects that a pass keeps current, as of their last update."""
    return (result for result in all_results(vault).values() if result.output)


def asked_by(vault: Vault, task: Task, candidates: Iterable[tuple[Task, Asked]]) -> Asked:
    """What the task asks about, unless that has changed or one of its files has turned private."""
    found = next((asked for candidate, asked in candidates if candidate.id == task.id), None)
    if found is None or any(is_file_withheld(vault, vault.root / note.path) for note in task.notes):
        raise Conflict(f"The material of {task.id} has changed.", "`amem tasks list` shows the open tasks.")
    return found
