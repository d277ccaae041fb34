"""What the routes share: the home, the credentials and open vaults."""

import asyncio
import secrets
import time
from collections.abc import Callable
from hmac import compare_digest
from typing import Annotated, Any, TypeVar

from fastapi import Depends, Query, Request

from amem.home.home import Home
from amem.service.task_runs import TaskRunner
from amem.vault.live_graph import LiveGraph
from amem.vault.plain import plain_data
from amem.vault.reconcile import catch_up_index
from amem.vault.session import VaultPool, VaultSession
from amem.vault.vault import Vault
from amem.web.replies import JsonReply

T = TypeVar("T")
TICKET_SECONDS = 600
_MOST_TICKETS = 100


class Credentials:
    """The token, and one-time tickets. A URL carries a ticket instead of the token, since others may see it."""

    def __init__(self, token: str) -> None:
        self.token = token
        self._tickets: dict[bytes, float] = {}

    def is_token(self, offered: bytes) -> bool:
        return compare_digest(offered, self.token.encode())

    def issue_ticket(self) -> str:
        if len(self._tickets) >= _MOST_TICKETS:
            del self._tickets[next(iter(self._tickets))]
        ticket = secrets.token_urlsafe(18)
        self._tickets[ticket.encode()] = time.time() + TICKET_SECONDS
        return ticket

    def spend_ticket(self, offered: bytes) -> bool:
        return self._tickets.pop(offered, 0) > time.time()


class Context:
    def __init__(self, home: Home, token: str, port: int, graph: LiveGraph) -> None:
        self.graph = graph
        self.home = home
        self.port = port
        self.url = f"http://127.0.0.1:{port}"
        self.credentials = Credentials(token)
        self.tasks = TaskRunner(home.path)
        self.stopping = asyncio.Event()
        self._vaults = VaultPool(lambda: VaultSession(home.path))

    def run(self, action: Callable[[Vault], T]) -> T:
        """Run `action` on the index without first comparing it with the disk."""
        return self._vaults.run(action, catch_up=False)

    def answer(self, action: Callable[[Vault], Any], *, catch_up: bool = True) -> JsonReply:
        """The result of `action` as the CLI's `--json` would print it."""

        def describe(vault: Vault) -> dict[str, Any]:
            # The watcher cannot be trusted while it is still building the index.
            if catch_up or not vault.index.meta("complete"):
                catch_up_index(vault)
            return {**plain_data(action(vault)), "stale": vault.stale}

        return JsonReply(self.run(describe))

    def close(self) -> None:
        self._vaults.close()


async def _context(request: Request) -> Context:
    return request.app.state.context


Shared = Annotated[Context, Depends(_context)]
Fresh = Annotated[
    bool, Query(description="Compare the index with the disk first. `false` trusts the watcher, and is quicker.")
]
