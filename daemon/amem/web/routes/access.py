"""A browser trades a one-time ticket for the token, so that the token is never in a URL."""

from dataclasses import dataclass

from fastapi import APIRouter

from amem.web.context import TICKET_SECONDS, Shared

router = APIRouter(tags=["access"])


@dataclass(frozen=True)
class Ticket:
    url: str
    expires_in: int


@dataclass(frozen=True)
class Session:
    token: str


@router.post("/tickets")
async def issue_ticket(context: Shared) -> Ticket:
    """A link that opens the review page once."""
    return Ticket(f"{context.url}/#ticket={context.credentials.issue_ticket()}", TICKET_SECONDS)


@router.post("/session")
async def open_session(context: Shared) -> Session:
    """Send a ticket in place of the token, and get the token."""
    return Session(context.credentials.token)
