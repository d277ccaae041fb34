"""Paths as people write them. Unlike pathlib's own methods, these accept any name and any symbolic link."""

import os
from pathlib import Path


def expanded(path: str | Path) -> Path:
    """With the home folder for a leading `~`. `~archive` is a name like any other, unless it is a user's."""
    return Path(os.path.expanduser(path))


def real_path(path: str | Path, start: Path = Path()) -> Path:
    """Expanded, absolute and with its links followed. A link that loops stays, to fail when it is opened."""
    return Path(os.path.realpath(start / expanded(path)))
