"""The opt-in Claude Code hook that counts uses: its entry in settings.json, and what it records."""

import json
import os
import shlex
import sys
import time
from contextlib import closing
from pathlib import Path
from typing import Any

from amem.errors import AmemError
from amem.home.files import bytes_if_present, write_atomic
from amem.home.home import Home, claude_path
from amem.home.state import open_state
from vault_schema.text import decode

# The model's calls and a typed /name fire different hooks.
_MATCHERS = {"PreToolUse": {"matcher": "Skill"}, "UserPromptExpansion": {}}
_ARGUMENTS = "-m amem skills record-use"
_MAX_NAME_CHARS = 200


def settings_file() -> Path:
    return claude_path() / "settings.json"


def hook_settings(home: Home) -> dict[str, Any]:
    # Whatever goes wrong, also after amem is uninstalled, must neither block Claude Code nor reach its context.
    command = f"{_home_prefix(home)}{shlex.quote(sys.executable)} -P {_ARGUMENTS} >/dev/null 2>&1 || true"
    hook = {"type": "command", "command": command, "timeout": 10}
    return {"hooks": {event: [{**matcher, "hooks": [hook]}] for event, matcher in _MATCHERS.items()}}


def has_hook(home: Home) -> bool:
    try:
        hooks = _read_settings().get("hooks", {})
    except (AmemError, OSError):
        return False
    return any(_is_ours(home, hook) for event in _MATCHERS for group in hooks.get(event, []) for hook in group["hooks"])


def set_hook(home: Home, *, wanted: bool) -> bool:
    """Add this home's hook to settings.json or take it out, leaving all else. True if the file changed."""
    settings = _read_settings()
    before = json.dumps(settings)
    hooks = settings.setdefault("hooks", {})
    for event, ours in hook_settings(home)["hooks"].items():
        groups = [
            {**group, "hooks": others}
            for group in hooks.get(event, [])
            if (others := [hook for hook in group["hooks"] if not _is_ours(home, hook)]) or not group["hooks"]
        ]
        hooks[event] = groups + ours if wanted else groups
        if not hooks[event]:
            del hooks[event]
    if not hooks:
        del settings["hooks"]
    if json.dumps(settings) == before:
        return False
    path = settings_file().resolve()
    mode = path.stat().st_mode & 0o777 if path.exists() else 0o600
    write_atomic(path, json.dumps(settings, indent=2, ensure_ascii=False) + "\n", mode=mode)
    return True


def _read_settings() -> dict[str, Any]:
    path = settings_file()
    advice = "Correct it, or add by hand what `amem skills hook` prints."
    try:
        settings = json.loads(decode(bytes_if_present(path) or b"").strip() or "{}")
    except (ValueError, RecursionError) as error:
        raise AmemError(f"{path} is not valid JSON: {error}.", advice) from None
    hooks = settings.get("hooks", {}) if isinstance(settings, dict) else None
    if not isinstance(hooks, dict) or not all(_are_groups(hooks.get(event, [])) for event in _MATCHERS):
        raise AmemError(f"{path} does not have the form that Claude Code documents.", advice)
    return settings


def _are_groups(groups: Any) -> bool:
    return isinstance(groups, list) and all(isinstance(g, dict) and isinstance(g.get("hooks"), list) for g in groups)


def _home_prefix(home: Home) -> str:
    return f"AMEM_HOME={shlex.quote(str(home.path))} "


def _is_ours(home: Home, hook: Any) -> bool:
    command = str(hook.get("command")) if isinstance(hook, dict) else ""
    return command.startswith(_home_prefix(home)) and _ARGUMENTS in command


def record_use(home: Home, event: dict[str, Any]) -> None:
    """Count one call from either hook. Its arguments and the prompt are not kept."""
    if event.get("tool_name") == "Skill":
        name, key = event["tool_input"].get("skill"), event.get("tool_use_id")
    else:
        name, key = event.get("command_name"), event.get("prompt_id")
    if (row := use_row(name, key or os.urandom(8).hex(), time.time())) and home.state_file.exists():
        with closing(open_state(home)) as state:
            state.execute("insert or ignore into skill_uses values (?, ?, ?)", row)


def use_row(name: object, key: object, at: float) -> tuple[str, str, float] | None:
    if not isinstance(name, str) or not isinstance(key, str) or not name.isprintable() or len(name) > _MAX_NAME_CHARS:
        return None
    name = name.strip().removeprefix("/")
    return f"{ascii(key)[1:-1][:_MAX_NAME_CHARS]} {name}", name, at
