"""How callers get a Vault: for one action, for a thread, or for a server's many threads."""

import queue
import sqlite3
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from amem.home.database import is_corruption
from amem.home.home import Home
from amem.home.state import restore_if_damaged
from amem.vault.cache import discard_cache
from amem.vault.reconcile import catch_up_index
from amem.vault.vault import Vault

T = TypeVar("T")
_KEPT_SESSIONS = 2


class VaultSession:
    """Keeps a Vault open between calls, reopens it when its files change, and recovers from a corrupt database."""

    def __init__(self, home_path: Path | None = None, is_watched: Callable[[Home], bool] = lambda _: False) -> None:
        """While `is_watched`, an open vault is not compared with the disk again."""
        self._home_path = home_path
        self._is_watched = is_watched
        self._vault: Vault | None = None

    def run(self, action: Callable[[Vault], T], *, catch_up: bool = True) -> T:
        try:
            return self._run(action, catch_up)
        except sqlite3.DatabaseError as error:
            if not is_corruption(error):
                raise
        self.close()
        home = Home(self._home_path)
        if not restore_if_damaged(home):
            discard_cache(home)
        return self._run(action, catch_up)

    def _run(self, action: Callable[[Vault], T], catch_up: bool) -> T:
        if self._vault is None or self._vault.is_outdated():
            self.close()
            self._vault = Vault(Home(self._home_path))
        elif catch_up and not self._vault.stale and self._is_watched(self._vault.home):
            catch_up = False
        self._vault.stale = False
        if catch_up:
            catch_up_index(self._vault)
        return action(self._vault)

    def close(self) -> None:
        if self._vault:
            self._vault.close()
        self._vault = None


def with_vault(action: Callable[[Vault], T], *, catch_up: bool = True, home_path: Path | None = None) -> T:
    """Run `action` on the vault as it is on disk now."""
    session = VaultSession(home_path)
    try:
        return session.run(action, catch_up=catch_up)
    finally:
        session.close()


class VaultPool:
    def __init__(self, new_session: Callable[[], VaultSession]) -> None:
        self._new_session = new_session
        self._idle: queue.LifoQueue[VaultSession] = queue.LifoQueue(_KEPT_SESSIONS)

    def run(self, action: Callable[[Vault], T], *, catch_up: bool = True) -> T:
        """Lends a session to one call at a time; the last one used is the warmest."""
        try:
            session = self._idle.get_nowait()
        except queue.Empty:
            session = self._new_session()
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
