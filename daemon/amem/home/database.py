"""SQLite connections, set up the same way everywhere."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

BUSY_SECONDS = 60
_CORRUPT_CODES = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def connect(path: Path) -> sqlite3.Connection:
    """Autocommit, WAL, rows by name. Deleted text is overwritten, since a note may have turned private."""
    db = sqlite3.connect(path, timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False)
    try:
        db.row_factory = sqlite3.Row
        db.executescript(
            "pragma journal_mode=wal; pragma synchronous=normal; pragma foreign_keys=on;"
            "pragma secure_delete=on; pragma journal_size_limit=8000000"
        )
    except sqlite3.DatabaseError:
        db.close()
        raise
    return db


@contextmanager
def transaction(db: sqlite3.Connection) -> Iterator[sqlite3.Connection]:
    """All or nothing. Inside another transaction, it is part of that one."""
    if db.in_transaction:
        yield db
        return
    db.execute("begin immediate")
    try:
        yield db
        db.execute("commit")
    except BaseException:
        db.rollback()
        raise


@contextmanager
def bulk_writing(db: sqlite3.Connection) -> Iterator[None]:
    """More page cache and fewer checkpoints for a while, or a large table's indexes are written over and over."""
    db.executescript("pragma cache_size=-200000; pragma wal_autocheckpoint=50000")
    try:
        yield
    finally:
        db.executescript("pragma cache_size=-2000; pragma wal_autocheckpoint=1000; pragma shrink_memory")


def is_corruption(error: BaseException) -> bool:
    return isinstance(error, sqlite3.DatabaseError) and getattr(error, "sqlite_errorcode", 0) & 0xFF in _CORRUPT_CODES


def user_version(db: sqlite3.Connection) -> int:
    return db.execute("pragma user_version").fetchone()[0]


def database_files(path: Path) -> list[Path]:
    return [path.with_name(path.name + suffix) for suffix in ("-wal", "-shm", "")]
