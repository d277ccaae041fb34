"""Events, polled or streamed. Any amem process may write one, so they are read from state.db."""

import asyncio
import dataclasses
import json
import os
import time
from collections.abc import AsyncIterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Header, Query
from starlette.concurrency import run_in_threadpool
from starlette.responses import StreamingResponse

from amem.home.database import database_files
from amem.home.events import Event, events_after, last_event_id
from amem.vault.plain import plain_data
from amem.vault.vault import Vault
from amem.web.context import Context, Shared
from amem.web.replies import JsonReply, returns

router = APIRouter(tags=["events"])
# The pause between checks grows while nothing happens, so that a waiting client costs little.
_SHORTEST_PAUSE, _LONGEST_PAUSE = 0.05, 1.0
_HEARTBEAT_SECONDS = 30
_LARGEST_ID = 2**53
After = Annotated[
    int | None, Query(ge=0, le=_LARGEST_ID, description="The `last` of the previous answer. Without it: from now.")
]


@dataclass(frozen=True)
class News:
    events: list[Event]
    last: int


@router.get("/events", responses=returns(News))
async def poll_events(
    context: Shared,
    after: After = None,
    wait: Annotated[float, Query(ge=0, le=60, description="Seconds to wait if there is nothing yet.")] = 0,
) -> JsonReply:
    """The events after an id, oldest first, at most 200."""
    return JsonReply(plain_data(await _await_news(context, after, wait)))


class EventStream(StreamingResponse):
    media_type = "text/event-stream"


@router.get("/events/stream", response_class=EventStream)
async def stream_events(
    context: Shared, after: After = None, last_event_id: Annotated[int | None, Header(ge=0, le=_LARGEST_ID)] = None
) -> EventStream:
    """The same events as server-sent events, each named after its kind."""
    first = await _await_news(context, after if last_event_id is None else last_event_id, 0)

    async def frames(news: News) -> AsyncIterator[str]:
        while not context.stopping.is_set():
            yield "".join(map(_frame, news.events)) or ": waiting\n\n"
            news = await _await_news(context, news.last, _HEARTBEAT_SECONDS)

    return EventStream(frames(first))


def _frame(event: Event) -> str:
    return f"id: {event.id}\nevent: {event.kind}\ndata: {json.dumps(dataclasses.asdict(event))}\n\n"


async def _await_news(context: Context, after: int | None, seconds: float) -> News:
    deadline = time.monotonic() + seconds
    files = [str(file) for file in database_files(context.home.state_file) if not file.name.endswith("-shm")]
    seen: list[tuple[int, int]] = []
    settled = False
    while True:
        # A query needs a thread, so query only when the database's files have changed.
        # Query once more after that, since a commit becomes visible a moment after its write.
        now = [_signature(file) for file in files]
        if now != seen or not settled:
            settled, seen = now == seen, now
            news = await run_in_threadpool(_read_news, context, after)
            after, pause = news.last, _SHORTEST_PAUSE
        if news.events or context.stopping.is_set() or time.monotonic() >= deadline:
            return news
        with suppress(TimeoutError):
            async with asyncio.timeout(min(pause, deadline - time.monotonic())):
                await context.stopping.wait()
        pause = min(1.5 * pause, _LONGEST_PAUSE)


def _signature(file: str) -> tuple[int, int]:
    try:
        status = os.stat(file)
    except OSError:
        return 0, 0
    return status.st_mtime_ns, status.st_size


def _read_news(context: Context, after: int | None) -> News:
    def read(vault: Vault) -> News:
        newest = last_event_id(vault.state)
        # `after` can exceed the newest id if state.db was restored from its backup.
        start = newest if after is None else min(after, newest)
        events = events_after(vault.state, start)
        return News(events, events[-1].id if events else start)

    return context.run(read)
