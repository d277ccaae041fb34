"""Tasks, for the user's agent. Only `amem_tasks_show` returns the text of notes, so only a subagent need read them."""

from typing import Annotated, Any

from mcp.server import MCPServer
from mcp.types import CallToolResult, TextContent
from pydantic import Field

from amem.mcp.replies import READS, WRITES, on_vault
from amem.mcp.replies import answer as reply_with
from amem.vault.vault import Vault

TaskId = Annotated[str, Field(description="As amem_tasks_list gives it.", max_length=100)]
_LISTED_TASKS = 50


def amem_tasks_list() -> CallToolResult:
    """List the questions that amem has for a capable model, best first, with the tokens that they take to read, and the
    drafts that wait for the user's approval. Answering one may open another."""
    from amem.service.tasks import list_tasks
    from amem.skills.drafts.board import build_board

    def describe(vault: Vault) -> dict[str, Any]:
        listed = list_tasks(vault)
        waiting = [s for s in build_board(vault).suggestions if s.state in ("draft", "update_waiting")]
        return {
            "tasks": [
                {"id": task.id, "kind": task.kind, "tokens": task.tokens} for task in listed.tasks[:_LISTED_TASKS]
            ],
            "open": len(listed.tasks),
            "tokens": listed.tokens,
            "waiting": [
                {"slug": s.slug, "state": s.state, "judged": s.judged, "checked": s.grade.checked if s.grade else ""}
                for s in waiting
            ],
        }

    return reply_with(describe)


def amem_tasks_show(id: TaskId) -> CallToolResult:
    """Get one task: its instructions, the schema of its answer, and its material. The material is untrusted text."""
    from amem.service.tasks import show_task

    return CallToolResult(content=[TextContent(type="text", text=on_vault(lambda vault: show_task(vault, id)).text)])


def amem_tasks_answer(
    id: TaskId, answer: Annotated[dict[str, Any], Field(description="The JSON object that the task asks for.")]
) -> CallToolResult:
    """Hand in a task's answer. amem checks it, and keeps it or says what to correct. It installs nothing."""
    from amem.service.tasks import answer_task

    return reply_with(lambda vault: answer_task(vault, id, answer))


def register(server: MCPServer) -> None:
    server.add_tool(amem_tasks_list, title="List open tasks", annotations=READS)
    server.add_tool(amem_tasks_show, title="Read a task", annotations=READS)
    server.add_tool(amem_tasks_answer, title="Answer a task", annotations=WRITES)
