"""News for the plugin and the review page, shared between processes through state.db."""

import json
import sqlite3
import time
from dataclasses import dataclass
from typing import Any

from amem.home.database import transaction

KEPT_EVENTS = 1000


@dataclass(frozen=True)
class Event:
    id: int
    at: float
    kind: str
    data: dict[str, Any]


def emit(state: sqlite3.Connection, kind: str, **data: Any) -> None:
    """Record an event. `data` holds names and paths, never the text of a note."""
    with transaction(state):
        row = (time.time(), kind, json.dumps(data, default=str))
        newest = state.execute("insert into events (at, kind, data) values (?, ?, ?)", row).lastrowid or 0
        state.execute("delete from events where id <= ?", (newest - KEPT_EVENTS,))


def events_after(state: sqlite3.Connection, after: int, limit: int = 200) -> list[Event]:
    rows = state.execute("select * from events where id > ? order by id limit ?", (after, limit)).fetchall()
    return [Event(row["id"], row["at"], row["kind"], json.loads(row["data"])) for row in rows]


def last_event_id(state: sqlite3.Connection) -> int:
    return state.execute("select coalesce(max(id), 0) from events").fetchone()[0]
