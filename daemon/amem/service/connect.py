"""`amem connect claude`: the MCP server, a skill that says when to use it, its commands, and the opt-in hook."""

import json
import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple

from amem.errors import AmemError
from amem.home.files import bytes_if_present, replace_if_unchanged
from amem.home.home import claude_environment, claude_path
from amem.service.agent_files import GUIDE, GUIDE_NAME, command_text, subagent_text, writing_commands
from amem.service.setup import AMEM_COMMAND
from amem.skills.install import hook
from amem.vault.generated import remove_generated, write_generated
from amem.vault.vault import Vault
from vault_schema.stamp import add_stamp, is_unedited, read_stamp
from vault_schema.text import decode

What = Literal["server", "skill", "command", "subagent", "hook"]
_GUIDE_STAMP = "guide"


@dataclass(frozen=True)
class ConnectionChange:
    what: What
    action: Literal["add", "update", "remove", "keep"]
    path: Path
    detail: str


class _File(NamedTuple):
    what: What
    path: Path
    text: str
    purpose: str


@dataclass
class ConnectionPlan:
    changes: list[ConnectionChange] = field(default_factory=list)
    steps: list[Callable[[], object]] = field(default_factory=list)

    def add(self, change: ConnectionChange, step: Callable[[], object]) -> None:
        self.changes.append(change)
        self.steps.append(step)

    def apply(self) -> None:
        for step in self.steps:
            step()


def servers_file() -> Path:
    """Where Claude Code keeps the servers of user scope."""
    return (claude_path() if os.environ.get("CLAUDE_CONFIG_DIR") else Path.home()) / ".claude.json"


def plan_connection(vault: Vault, *, connected: bool, with_hook: bool | None) -> ConnectionPlan:
    """The changes that connect Claude Code to this home, or disconnect it. `with_hook=None` leaves the hook alone."""
    plan = ConnectionPlan()
    server, others_remain = _plan_server(plan, vault, connected)
    skills, subagent = claude_path() / "skills", claude_path() / "agents" / f"{server}-tasks.md"
    files = [
        _File("command", skills / server / "SKILL.md", command_text(server), f"/{server} works through the open tasks"),
        _File("subagent", subagent, subagent_text(server), "answers a task, and has no other tool"),
    ]
    for name, (purpose, text) in writing_commands(server).items():
        files.append(_File("command", skills / name / "SKILL.md", text, f"/{name} {purpose}"))
    if connected or not others_remain:
        files.insert(
            0, _File("skill", skills / GUIDE_NAME / "SKILL.md", GUIDE, "tells Claude when to search your notes")
        )
    for file in files:
        _plan_file(plan, vault, file, connected)
    if with_hook is not None and with_hook != hook.has_hook(vault.home):
        change = ConnectionChange(
            "hook", "add" if with_hook else "remove", hook.settings_file(), "counts the uses of each skill"
        )
        plan.add(change, lambda: hook.set_hook(vault.home, wanted=with_hook))
    return plan


def _plan_server(plan: ConnectionPlan, vault: Vault, connected: bool) -> tuple[str, bool]:
    """Returns the server's name, and whether another home's server is registered."""
    path, home = servers_file().resolve(), str(vault.home.path)
    seen = bytes_if_present(path)
    settings = _parse(path, seen)
    servers = settings.setdefault("mcpServers", {})
    homes = {name: _home_of(server) for name, server in servers.items()}
    free_name = "amem" if "amem" not in servers else f"amem-{vault.home.label}"
    name = next((name for name, served in homes.items() if served == home), free_name)
    program, *arguments = (*AMEM_COMMAND, "mcp")
    environment = {"AMEM_HOME": home, **claude_environment()}
    wanted = {"type": "stdio", "command": program, "args": arguments, "env": environment} if connected else None
    if servers.get(name) != wanted:
        action: Literal["add", "update", "remove"] = "remove"
        if connected:
            action = "update" if name in servers else "add"
        settings["mcpServers"] = {key: value for key, value in {**servers, name: wanted}.items() if value is not None}
        text = json.dumps(settings, indent=2, ensure_ascii=False) + "\n"
        # The file may hold credentials, so it stays private. Claude Code writes it too, so check that it is unchanged.
        change = ConnectionChange("server", action, path, f"`{name}`, which runs {' '.join([program, *arguments])}")
        plan.add(change, lambda: replace_if_unchanged(path, text, seen, mode=0o600))
    return name, any(served not in (None, home) for served in homes.values())


def _parse(path: Path, data: bytes | None) -> dict[str, Any]:
    try:
        settings = json.loads(decode(data or b"").strip() or "{}")
    except (ValueError, RecursionError) as error:
        raise AmemError(f"{path} is not valid JSON: {error}.", "Correct it; nothing was changed.") from None
    if not isinstance(settings, dict) or not isinstance(settings.get("mcpServers", {}), dict):
        raise AmemError(
            f"{path} does not have the form that Claude Code documents.", "Correct it; nothing was changed."
        )
    return settings


def _home_of(server: Any) -> str | None:
    environment = server.get("env") if isinstance(server, dict) else None
    return environment.get("AMEM_HOME") if isinstance(environment, dict) else None


def _plan_file(plan: ConnectionPlan, vault: Vault, file: _File, connected: bool) -> None:
    what, path, wanted, purpose = file
    data = bytes_if_present(path)
    text = (data or b"").decode("utf-8", "replace")

    def remove() -> None:
        remove_generated(vault, path)
        with suppress(OSError):
            path.parent.rmdir()

    if data is not None and not is_unedited(text):
        plan.changes.append(ConnectionChange(what, "keep", path, "it was edited or is not amem's"))
    elif not connected:
        if data is not None:
            plan.add(ConnectionChange(what, "remove", path, purpose), remove)
    elif read_stamp(text) != read_stamp(add_stamp(wanted, _GUIDE_STAMP, 1)):
        change = ConnectionChange(what, "add" if data is None else "update", path, purpose)
        plan.add(change, lambda: write_generated(vault, path, wanted, _GUIDE_STAMP))
