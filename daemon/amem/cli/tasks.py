"""tasks: list, show and answer."""

import sys

import click

from amem.cli import output
from amem.cli.output import on_vault, plural, reports
from amem.service.tasks import TaskList, answer_task, list_tasks, show_task
from amem.tasks.answering import MAX_ANSWER_BYTES, parse_answer
from amem.tasks.task import HOW_TO_RUN


@click.group()
def tasks() -> None:
    """The questions that amem has for a capable model. Any program may answer them; amem checks each answer."""


@tasks.command("list")
@reports
def list_open() -> None:
    """List the open tasks, best first, with what they cost."""
    listed = on_vault(list_tasks)
    output.show(listed, lambda: _list_text(listed))


@tasks.command()
@click.argument("task_id", metavar="ID")
@reports
def show(task_id: str) -> None:
    """Print a task: its instructions, the schema of its answer and its material."""
    shown = on_vault(lambda vault: show_task(vault, task_id))
    output.show(shown, shown.text)


@tasks.command()
@click.argument("task_id", metavar="ID")
@reports
def answer(task_id: str) -> None:
    """Read a task's answer as JSON from stdin. A wrong one is refused with the reason, and the task stays open."""
    given = parse_answer(sys.stdin.buffer.read(MAX_ANSWER_BYTES + 1))
    result = on_vault(lambda vault: answer_task(vault, task_id, given))
    output.show(result, f"{result.message} {plural(result.open, 'task is', 'tasks are')} open.")


def _list_text(listed: TaskList) -> str:
    if not listed.tasks:
        return "No task is open."
    rows = [f"{task.id:18} {plural(len(task.notes), 'note'):>9} {task.tokens:>7,} tokens" for task in listed.tasks]
    summary = f"{plural(len(listed.tasks), 'task')}, about {listed.tokens:,} tokens to read."
    return "\n".join(
        [*rows, "", f"{summary} {HOW_TO_RUN}", "Any program can use `amem tasks show ID` and `answer ID`."]
    )
