"""What Claude Code's own files say of its plugins, and of the room that it has for skills."""

import json
import os
from pathlib import Path
from typing import Any

from amem.home.home import claude_path
from amem.skills.linked_files import text_if_present

# Measured with Claude Code 2.1.358: 1% of a window of a million tokens, and of one of 200,000.
LISTING_CHARS, SMALL_LISTING_CHARS = 30_000, 8000
BUNDLED_CHARS = 6500
_LISTING_FRACTION = 0.01
_BUDGET_VARIABLE = "SLASH_COMMAND_TOOL_CHAR_BUDGET"


def plugin_files() -> list[Path]:
    return [claude_path() / "plugins" / "installed_plugins.json", claude_path() / "settings.json"]


def plugin_skill_folders() -> list[Path]:
    """Of the plugins that are installed and turned on for the user."""
    installed, enabled = (
        _section(_read(file), key) for file, key in zip(plugin_files(), ("plugins", "enabledPlugins"), strict=True)
    )
    places = (
        place for name, found in installed.items() if enabled.get(name) and isinstance(found, list) for place in found
    )
    roots = (Path(str(p.get("installPath"))) for p in places if isinstance(p, dict) and p.get("scope") == "user")
    return sorted(folder for root in roots if root.is_absolute() for folder in root.glob("skills/*"))


def listing_chars() -> int:
    """For all skills' names and descriptions, the bundled ones too."""
    settings = _read(claude_path() / "settings.json")
    fixed = str(_section(settings, "env").get(_BUDGET_VARIABLE) or os.environ.get(_BUDGET_VARIABLE, ""))
    if fixed.isdecimal() and len(fixed) < 10:
        return int(fixed)
    fraction = settings.get("skillListingBudgetFraction")
    is_set = isinstance(fraction, float | int) and 0 < fraction <= 1
    return round(LISTING_CHARS * fraction / _LISTING_FRACTION) if is_set and fraction else LISTING_CHARS


def _read(file: Path) -> dict[str, Any]:
    """Claude Code reports its own broken files."""
    try:
        data = json.loads(text_if_present(file) or "{}")
    except (ValueError, RecursionError):
        return {}
    return data if isinstance(data, dict) else {}


def _section(data: dict[str, Any], key: str) -> dict[str, Any]:
    return found if isinstance(found := data.get(key), dict) else {}
