"""The databases of note vectors in cache/, and how far each has followed the index. Imports no numpy."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from typing import Literal

from amem.home.database import transaction
from amem.vault.vault import Vault

Space = Literal["latent", "neural"]
_VERSION = 3
_SCHEMA = """
create table status (only integer primary key check (only = 1), value text not null);
-- The vectors of notes with neighbouring keys share a row: a search reads few rows, and a save rewrites one.
create table blocks (number integer primary key, keys blob not null, vectors blob not null);
-- The space outlasts the notes that it was fitted on, so it holds a hash of each term: one may be a private note's.
create table terms (term integer not null unique, rarity real not null, vector blob not null);
-- The notes that wait for the neural model.
create table pending (key integer not null unique)
"""


@dataclass(frozen=True, slots=True)
class VectorStatus:
    model: str  # what made the vectors; those of two models cannot be compared
    cursor: str  # the index as it was when they were made
    dimensions: int = 0
    fitted_notes: int = 0
    drift: int = 0  # notes added, changed or removed since the fit; it also tells one state of a store from the next


def open_store(vault: Vault, space: Space) -> sqlite3.Connection:
    return vault.cache_db(f"vectors-{space}", _VERSION, _SCHEMA)


@dataclass(frozen=True, slots=True)
class VectorStore:
    """A store as one search sees it."""

    db: sqlite3.Connection
    status: VectorStatus
    outdated: list[int]  # notes that have changed or gone since their vectors were made

    @contextmanager
    def snapshot(self) -> Iterator[VectorStatus]:
        """Terms and vectors from one fit, also if another process replaces them meanwhile."""
        self.db.execute("begin")
        try:
            yield read_status(self.db) or self.status
        finally:
            self.db.rollback()


def current_store(vault: Vault, space: Space) -> VectorStore | None:
    """None unless it has vectors for this index. Makes no store, since that would wait for the write lock."""
    if not (vault.home.cache / f"vectors-{space}.db").exists():
        return None
    db = open_store(vault, space)
    status = read_status(db)
    if status is None or not status.dimensions or not same_epoch(status.cursor, vault.index.cursor()):
        return None
    changes = vault.index.changes_since(status.cursor)
    return VectorStore(db, status, [*changes.changed, *changes.removed])


@contextmanager
def saving(vault: Vault, space: Space, before: VectorStatus | None, cursor: str) -> Iterator[sqlite3.Connection | None]:
    """One transaction under the write lock, for work that began at `before` and read the index at `cursor`.

    Gives None if the store or the index was replaced meanwhile: that work must not be kept.
    """
    with vault.home.lock(), transaction(open_store(vault, space)) as db:
        yield db if read_status(db) == before and same_epoch(cursor, vault.index.cursor()) else None


def read_status(db: sqlite3.Connection) -> VectorStatus | None:
    row = db.execute("select value from status").fetchone()
    return VectorStatus(**json.loads(row[0])) if row else None


def write_status(db: sqlite3.Connection, status: VectorStatus) -> None:
    db.execute("insert or replace into status values (1, ?)", (json.dumps(asdict(status)),))


def same_epoch(cursor: str, other: str) -> bool:
    """False once the index was rebuilt, after which nothing derived from it may be kept."""
    return cursor.partition(":")[0] == other.partition(":")[0]
