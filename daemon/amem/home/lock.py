"""Locks that hold across processes and threads, and that the kernel frees when their holder dies."""

import fcntl
import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from amem.errors import Unavailable

_RETRY_SECONDS = 0.005
_held = threading.local()


class Busy(Unavailable):
    """Another process or thread holds the lock."""


@contextmanager
def file_lock(path: Path, timeout: float) -> Iterator[None]:
    """Hold the lock on `path`, or raise Busy after `timeout` seconds. A thread may take its own lock again."""
    mine: set[Path] = _held.__dict__.setdefault("paths", set())
    if path in mine:
        yield
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT | os.O_CLOEXEC, 0o600)
    try:
        deadline = time.monotonic() + timeout
        while not _try_lock(descriptor):
            if time.monotonic() >= deadline:
                raise Busy(f"Another amem process holds {path}.", "Try again when it has finished.")
            time.sleep(_RETRY_SECONDS)
        mine.add(path)
        yield
    finally:
        mine.discard(path)
        os.close(descriptor)


def is_locked(path: Path) -> bool:
    try:
        with file_lock(path, 0):
            return False
    except Busy:
        return True


def _try_lock(descriptor: int) -> bool:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
