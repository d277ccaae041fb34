"""What the routes share: the home, the credentials and open vaults."""

import asyncio
import queue
from collections.abc import Callable
from typing import Annotated, Any, TypeVar

from fastapi import Depends, Query, Request

from amem.home.home import Home
from amem.vault.plain import plain_data
from amem.vault.vault import Vault, VaultSession
from amem.web.credentials import Credentials
from amem.web.replies import Reply

T = TypeVar("T")
_KEPT_SESSIONS = 2


class Context:
    def __init__(self, home: Home, token: str, port: int) -> None:
        self.home = home
        self.port = port
        self.url = f"http://127.0.0.1:{port}"
        self.credentials = Credentials(token)
        self.stopping = asyncio.Event()
        self._idle: queue.LifoQueue[VaultSession] = queue.LifoQueue(_KEPT_SESSIONS)

    def run(self, action: Callable[[Vault], T]) -> T:
        """Lends a session to one call at a time; the last one used is the warmest."""
        try:
            session = self._idle.get_nowait()
        except queue.Empty:
            session = VaultSession(self.home.path)

        def afresh(vault: Vault) -> T:
            vault.stale = False
            return action(vault)

        try:
            return session.run(afresh, catch_up=False)
        finally:
            try:
                self._idle.put_nowait(session)
            except queue.Full:
                session.close()

    def answer(self, action: Callable[[Vault], Any], *, catch_up: bool = True) -> Reply:
        """The result of `action` as the CLI's `--json` would print it."""

        def describe(vault: Vault) -> dict[str, Any]:
            # The watcher cannot be trusted while it is still building the index.
            if catch_up or not vault.index.meta("complete"):
                vault.catch_up()
            return {**plain_data(action(vault)), "stale": vault.stale}

        return Reply(self.run(describe))

    def close(self) -> None:
        while not self._idle.empty():
            self._idle.get_nowait().close()


async def _context(request: Request) -> Context:
    return request.app.state.context


Shared = Annotated[Context, Depends(_context)]
Fresh = Annotated[
    bool, Query(description="Compare the index with the disk first. `false` trusts the watcher, and is quicker.")
]
