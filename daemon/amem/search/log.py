"""The user's own queries, kept in state.db as evidence of which jobs recur."""

import json
import time
from collections.abc import Sequence
from dataclasses import dataclass

from amem.home.database import transaction
from amem.home.lock import file_lock
from amem.home.state import back_up_state, backup_file
from amem.text.escaping import visible
from amem.text.secrets import redact
from amem.vault.access import PrivateNotes
from amem.vault.vault import READER_WAIT_SECONDS, Vault
from vault_schema.text import squeeze

MOST_QUERIES = 10_000
MOST_NOTES = 5
_MOST_CHARS = 500


@dataclass(frozen=True, slots=True)
class LoggedQuery:
    id: int
    at: float  # seconds since the epoch
    query: str
    note_ids: tuple[str, ...]  # best first


def record_query(vault: Vault, query: str, note_ids: Sequence[str], at: float | None = None) -> None:
    """Raises Busy rather than keep an answer waiting for the write lock."""
    text = squeeze(redact(visible(query)))[:_MOST_CHARS]
    row = (time.time() if at is None else at, text, json.dumps(list(note_ids[:MOST_NOTES])))
    state = vault.state
    with file_lock(vault.home.lock_file("write"), READER_WAIT_SECONDS), transaction(state):
        added = state.execute("insert into recall_log (at, query, note_ids) values (?, ?, ?)", row)
        state.execute("delete from recall_log where id <= ? - ?", (added.lastrowid, MOST_QUERIES))


def logged_queries(vault: Vault, since: float = 0.0) -> list[LoggedQuery]:
    """Oldest first."""
    rows = vault.state.execute("select id, at, query, note_ids from recall_log where at >= ? order by id", (since,))
    return [LoggedQuery(number, at, query, tuple(json.loads(ids))) for number, at, query, ids in rows.fetchall()]


def log_marker(vault: Vault) -> str:
    """Changes whenever the log does."""
    last, count = vault.state.execute("select max(id), count(*) from recall_log").fetchone()
    return f"{last or 0}:{count}"


def clear_log(vault: Vault) -> int:
    return _erase(vault, [logged.id for logged in logged_queries(vault)])


def forget_private_queries(vault: Vault, notes: PrivateNotes) -> None:
    """Erase the queries whose best answer has turned private: their words are that note's words."""
    _erase(vault, [query.id for query in logged_queries(vault) if query.note_ids and query.note_ids[0] in notes])


def _erase(vault: Vault, numbers: list[int]) -> int:
    if numbers:
        with vault.home.lock():
            query = "delete from recall_log where id in (select value from json_each(?))"
            vault.state.execute(query, (json.dumps(numbers),))
            vault.state.execute("pragma wal_checkpoint(truncate)").fetchall()
            if backup_file(vault.home).exists():
                back_up_state(vault.home, vault.state, force=True)
    return len(numbers)
