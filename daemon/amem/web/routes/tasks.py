"""The open tasks, and having the configured model answer them."""

from fastapi import APIRouter

from amem.service.task_runs import OpenTasks
from amem.web.context import Fresh, Shared
from amem.web.replies import JsonReply, returns
from amem.web.routes.skills import UNSEEN, Seen

router = APIRouter(tags=["tasks"])


@router.get("/tasks", responses=returns(OpenTasks))
def open_tasks(context: Shared, fresh: Fresh = True) -> JsonReply:
    """How many tasks are open as of the last sync, what they cost, and how far a run has come."""
    return context.answer(context.tasks.describe, catch_up=fresh)


@router.post("/tasks/run", responses=returns(OpenTasks))
def run_tasks(context: Shared, body: Seen = UNSEEN) -> JsonReply:
    """Have the configured model answer them, and those that follow from its answers. It returns at once."""
    return context.answer(lambda vault: context.tasks.start(vault, body.revision))


@router.post("/tasks/stop", responses=returns(OpenTasks))
def stop_tasks(context: Shared) -> JsonReply:
    """End the run after the task in hand."""
    return context.answer(context.tasks.stop, catch_up=False)
