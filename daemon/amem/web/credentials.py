"""The token, and one-time tickets that stand in for it in a URL, which others may see."""

import secrets
import time
from hmac import compare_digest

TICKET_SECONDS = 600
_MOST_TICKETS = 100


class Credentials:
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
