"""What goes back to the agent: JSON of bounded size, with secrets redacted, since it all reaches a model."""

import json
from collections.abc import Callable
from typing import Any, TypeVar

from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, TextContent, ToolAnnotations

from amem.errors import explain
from amem.service.daemon_record import is_watched
from amem.text.escaping import visible
from amem.text.secrets import redact
from amem.vault.plain import plain_data
from amem.vault.session import VaultPool, VaultSession
from amem.vault.vault import Vault

T = TypeVar("T")
# Claude Code delivers only a preview of a reply of about 50,000 characters or more.
MAX_REPLY_BYTES = 45_000
_vaults = VaultPool(lambda: VaultSession(is_watched=is_watched))

# They tell a client what a tool may do. No tool destroys what a person wrote.
READS = ToolAnnotations(read_only_hint=True, destructive_hint=False, open_world_hint=False)
READS_AND_FETCHES = ToolAnnotations(read_only_hint=True, destructive_hint=False, open_world_hint=True)
WRITES = ToolAnnotations(read_only_hint=False, destructive_hint=False, idempotent_hint=True, open_world_hint=False)
WRITES_AND_FETCHES = ToolAnnotations(read_only_hint=False, destructive_hint=False, open_world_hint=True)
# An approved update replaces the installed skill.
REPLACES = ToolAnnotations(read_only_hint=False, destructive_hint=True, idempotent_hint=True, open_world_hint=False)


def on_vault(action: Callable[[Vault], T]) -> T:
    try:
        return _vaults.run(action)
    except Exception as error:
        if (known := explain(error)) is None:
            raise
        raise ToolError(visible(redact(str(known)))[: MAX_REPLY_BYTES // 4]) from None


def answer(action: Callable[[Vault], Any]) -> CallToolResult:
    def run(vault: Vault) -> dict[str, Any]:
        notice = {"notice": str(vault.rules.blocker)} if vault.rules.blocker else {}
        return {**plain_data(action(vault)), "stale": vault.stale, **notice}

    return reply(on_vault(run))


def reply(data: dict[str, Any]) -> CallToolResult:
    whole = shown = _each_text(data, lambda text: visible(redact(text)))
    longest = MAX_REPLY_BYTES
    while len((text := json.dumps(shown, ensure_ascii=False)).encode()) > MAX_REPLY_BYTES:
        longest = longest * 2 // 3
        shown = {**_shortened(whole, longest), "truncated": True}
    return CallToolResult(content=[TextContent(type="text", text=text)], structured_content=shown)


def _each_text(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {key: _each_text(item, change) for key, item in value.items()}
    if isinstance(value, list):
        return [_each_text(item, change) for item in value]
    return change(value) if isinstance(value, str) else value


def _shortened(value: Any, longest: int) -> Any:
    most_items = max(2, longest // 50)
    if isinstance(value, dict):
        return {key: _shortened(item, longest) for key, item in list(value.items())[: max(30, most_items)]}
    if isinstance(value, list):
        return [_shortened(item, longest) for item in value[:most_items]]
    return f"{value[:longest]}…" if isinstance(value, str) and len(value) > longest else value
