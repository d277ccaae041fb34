"""Drafts and sources on disk: finding them, telling that they changed, and keeping private ones out."""

import hashlib
import json
import os
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from amem.errors import AmemError, NotText
from amem.home.files import read_text
from amem.vault.vault import Vault
from vault_schema.note import is_private

_NEVER_ENTERED = frozenset({"node_modules", "__pycache__"})
_SECOND_NS = 1_000_000_000
_CLOCK_TICK_NS = 20_000_000


def digest(*values: Any) -> str:
    return hashlib.sha256(json.dumps(values, default=str).encode()).hexdigest()[:24]


def signature(path: Path | str, *, ours: bool = False) -> int:
    """Changes when the file does. Unless it is `ours`, one written this instant never gives the same value twice."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return 0
    now, changed = time.time_ns(), status.st_ctime_ns
    # A second write in the same tick of the file system's clock would leave the times as they are.
    if not ours and 0 <= now - changed < (_CLOCK_TICK_NS if changed % _SECOND_NS else 2 * _SECOND_NS):
        return now
    return hash((status.st_size, status.st_mtime_ns, changed, status.st_ino))


def walk(root: Path, skip: Callable[[Path], bool] = lambda _: False) -> Iterator[tuple[Path, list[str], list[str]]]:
    """(folder, its folders, its files), visible ones only and in name order. Links to folders are not followed."""
    for name, folders, files in os.walk(root):
        folder = Path(name)
        visible = sorted(child for child in folders if child[0] != "." and child not in _NEVER_ENTERED)
        folders[:] = [child for child in visible if not skip(folder / child)]
        yield folder, visible, sorted(file for file in files if file[0] != ".")


def is_excluded(vault: Vault, path: Path) -> bool:
    names = {vault.relative(path), path.relative_to(vault.root).as_posix() if path.is_relative_to(vault.root) else None}
    return any(name and vault.rules.is_excluded(name) for name in names)


def read_public(vault: Vault, path: Path) -> str | None:
    """None for a private or excluded file. Raises an AmemError for one that cannot be read."""
    if is_excluded(vault, path):
        return None
    text = read_text(path)
    return None if is_private(text) else text


def is_withheld(vault: Vault, path: Path) -> bool:
    try:
        return read_public(vault, path) is None
    except NotText:
        return True
    except AmemError:
        return False


def inside(root: Path, written: str) -> Path | None:
    """The file that an index names, unless the name or a symbolic link leads out of `root`."""
    try:
        path = (root / written.replace("\\", "/")).resolve()
    except (OSError, ValueError, RuntimeError):
        return None
    return path if path.is_relative_to(root) else None


def stored_path(vault: Vault, path: Path) -> str:
    """For state.db: from the vault where possible, so that decisions survive a move of the vault."""
    return os.fsencode(path.relative_to(vault.root) if path.is_relative_to(vault.root) else path).decode(
        errors="replace"
    )
