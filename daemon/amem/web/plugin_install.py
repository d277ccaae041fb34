"""Installs the Obsidian plugin in the vault, and a file outside the vault that tells the plugin where the home is."""

import hashlib
import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from amem.errors import AmemError, NotFound
from amem.home.files import bytes_if_present, read_text, write_atomic
from amem.home.home import Home

_BUILT = Path(__file__).with_name("obsidian_plugin")
# The manifest comes last: without it, Obsidian ignores a half-made install.
_FILES = ("main.js", "styles.css", "manifest.json")


@dataclass(frozen=True)
class PluginInstall:
    status: Literal["installed", "updated", "unchanged"]
    path: Path
    enabled: bool  # Obsidian has it switched on


def home_pointer(home: Home) -> Path:
    """The file that names the vault's home. plugin/src/locate.ts computes the same path."""
    # XDG_STATE_HOME is ignored, since a desktop program may not see it.
    return Path.home() / ".local/state/amem/homes" / hashlib.sha256(os.fsencode(home.vault)).hexdigest()


def install_plugin(home: Home) -> PluginInstall:
    if not home.vault.is_dir():
        raise NotFound(f"The vault {home.vault} does not exist.", "Run `amem init --vault DIR` first.")
    settings = home.vault / home.config.obsidian_folder
    folder = settings / "plugins" / "amem"
    present = _json_in(folder / "manifest.json")
    if isinstance(present, dict) and present.get("author") != "amem":
        raise AmemError(f"{folder} holds another plugin, which was kept.", "Remove it in Obsidian and try again.")
    home.create()
    with home.lock():
        _write_if_changed(home_pointer(home), os.fsencode(home.path) + b"\n")
        changed = [_write_if_changed(folder / name, (_BUILT / name).read_bytes()) for name in _FILES]
    switched_on = _json_in(settings / "community-plugins.json")
    enabled = isinstance(switched_on, list) and "amem" in switched_on
    if present is None:
        return PluginInstall("installed", folder, enabled)
    return PluginInstall("updated" if any(changed) else "unchanged", folder, enabled)


def _write_if_changed(path: Path, content: bytes) -> bool:
    if changed := bytes_if_present(path) != content:
        write_atomic(path, content)
    return changed


def _json_in(path: Path) -> object:
    try:
        return json.loads(read_text(path))
    except (AmemError, ValueError, RecursionError):
        return None
