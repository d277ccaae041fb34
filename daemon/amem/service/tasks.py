"""Tasks as every caller meets them: `amem tasks`, the MCP tools and the configured model."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from amem.distill.attribute import ATTRIBUTE_TASKS
from amem.distill.figure_tasks import FIGURE_TASKS
from amem.distill.sync import RESEARCH, catch_up_research
from amem.skills.drafts.sync import DRAFTS_LOCK, catch_up_drafts, refresh_skills
from amem.skills.write.task_kinds import SKILL_TASKS
from amem.tasks.answering import Tasks, task_text
from amem.tasks.standing import StandingTasks
from amem.tasks.task import HOW_TO_RUN, StandingKind
from amem.vault.generated import Outcome
from amem.vault.vault import Vault

# In the order in which they are best answered.
STANDING_KINDS = (*SKILL_TASKS, FIGURE_TASKS, ATTRIBUTE_TASKS)


@dataclass(frozen=True)
class ListedTask:
    id: str
    kind: str
    notes: list[str]
    tokens: int  # of what an answerer reads, about


@dataclass(frozen=True)
class TaskList:
    tasks: list[ListedTask]  # best first
    tokens: int


@dataclass(frozen=True)
class TaskCount:
    open: int
    tokens: int
    kinds: dict[str, int]
    how_to_run: str = HOW_TO_RUN


@dataclass(frozen=True)
class ShownTask:
    id: str
    kind: str
    text: str  # all that an answerer needs
    instructions: str
    material: str
    schema: dict[str, object]
    notes: list[str]  # a card's number is its place here, from 1


@dataclass(frozen=True)
class Answered:
    id: str
    message: str
    open: int  # how many tasks are left


def list_tasks(vault: Vault) -> TaskList:
    catch_up_drafts(vault)
    catch_up_research(vault)
    tasks = [
        ListedTask(t.id, t.kind, [note.path for note in t.notes], t.tokens) for t in Tasks(vault, STANDING_KINDS).open()
    ]
    return TaskList(tasks, sum(task.tokens for task in tasks))


def count_tasks(vault: Vault) -> TaskCount:
    """As of the last sync."""
    costs = [(task.kind, task.tokens) for task in Tasks(vault, STANDING_KINDS).open()]
    return TaskCount(len(costs), sum(tokens for _, tokens in costs), dict(Counter(kind for kind, _ in costs)))


def show_task(vault: Vault, task_id: str) -> ShownTask:
    with vault.home.turn(DRAFTS_LOCK):
        tasks = _standing(vault).current()
        task = tasks.find(task_id)
        kind, material = tasks.kinds[task.kind], tasks.material(task)
    text, notes = task_text(task, kind, material), [note.path for note in task.notes]
    return ShownTask(task.id, task.kind, text, kind.instructions, material, kind.schema, notes)


def answer_task(vault: Vault, task_id: str, answer: object) -> Answered:
    message, _ = _standing(vault).submit(task_id, answer)
    return Answered(task_id, message, count_tasks(vault).open)


def has_tasks_for_model(vault: Vault) -> bool:
    return next(Tasks(vault, _kinds_for_model(vault)).open(), None) is not None


def run_model(vault: Vault, *, unattended: bool, goes_on: Callable[[int], bool] | None = None) -> Outcome:
    return _standing(vault, _kinds_for_model(vault)).run_model(unattended=unattended, goes_on=goes_on)


def _kinds_for_model(vault: Vault) -> Sequence[StandingKind]:
    return STANDING_KINDS if vault.config.distill.use_model else SKILL_TASKS


def _standing(vault: Vault, kinds: Sequence[StandingKind] = STANDING_KINDS) -> StandingTasks:
    return StandingTasks(vault, kinds, _catch_up, DRAFTS_LOCK)


def _catch_up(vault: Vault) -> Outcome:
    outcome = refresh_skills(vault)
    # A project's problems are for a pass to report, once.
    outcome.written += RESEARCH.catch_up(vault).written
    return outcome
