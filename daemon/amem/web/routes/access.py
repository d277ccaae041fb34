"""Keeps the token from strangers: a URL holds a one-time ticket instead, and a caller can test the server first."""

import hmac
from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Query

from amem.web.context import TICKET_SECONDS, Shared

router = APIRouter(tags=["access"])


@dataclass(frozen=True)
class Ticket:
    url: str
    expires_in: int


@dataclass(frozen=True)
class Session:
    token: str


@dataclass(frozen=True)
class Proof:
    proof: str


@router.get("/challenge", openapi_extra={"security": []})
async def answer_challenge(context: Shared, nonce: Annotated[str, Query(pattern=r"^[0-9A-Za-z_-]{16,128}$")]) -> Proof:
    """Shows that this server has the token, before you send it: the HMAC-SHA256 of `URL NONCE` under the token."""
    # With the server's own URL in it, a stranger on another port gains nothing by asking here.
    message = f"{context.url} {nonce}"
    return Proof(hmac.new(context.credentials.token.encode(), message.encode(), "sha256").hexdigest())


@router.post("/tickets")
async def issue_ticket(context: Shared) -> Ticket:
    """A link that opens the review page once."""
    return Ticket(f"{context.url}/#ticket={context.credentials.issue_ticket()}", TICKET_SECONDS)


@router.post("/session")
async def open_session(context: Shared) -> Session:
    """Send a ticket in place of the token, and get the token."""
    return Session(context.credentials.token)
