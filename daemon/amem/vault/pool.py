"""Open vaults for a server, whose calls arrive on many threads."""

import queue
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from amem.vault.vault import Vault, VaultSession

T = TypeVar("T")
_KEPT_SESSIONS = 2


class VaultPool:
    def __init__(self, home_path: Path | None = None) -> None:
        self._home_path = home_path
        self._idle: queue.LifoQueue[VaultSession] = queue.LifoQueue(_KEPT_SESSIONS)

    def run(self, action: Callable[[Vault], T], *, catch_up: bool = True) -> T:
        """Lends a session to one call at a time; the last one used is the warmest."""
        try:
            session = self._idle.get_nowait()
        except queue.Empty:
            session = VaultSession(self._home_path)
        try:
            return session.run(action, catch_up=catch_up)
        finally:
            try:
                self._idle.put_nowait(session)
            except queue.Full:
                session.close()

    def close(self) -> None:
        while not self._idle.empty():
            self._idle.get_nowait().close()
