"""The disposable databases in cache/. One that is missing, corrupt or of another version is made again."""

import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

from amem.home.database import connect, database_files, is_corruption, user_version
from amem.home.home import Home
from amem.vault.index import Index
from amem.vault.schema import INDEX_VERSION, SCHEMA

INDEX_NAME = "index.db"


def open_cache_database(home: Home, name: str, version: int, schema: str) -> sqlite3.Connection:
    path = home.cache / name
    if db := _open_if_usable(path, version):
        return db
    with home.lock():
        if db := _open_if_usable(path, version):
            return db
        home.create()
        for file in database_files(path):
            file.unlink(missing_ok=True)
        db = connect(path)
        db.executescript(f"begin immediate;\n{schema};\npragma user_version = {version}; commit;")
        return db


def _open_if_usable(path: Path, version: int) -> sqlite3.Connection | None:
    try:
        if not path.stat().st_size:
            return None
        db = connect(path)
    except FileNotFoundError:
        return None
    except sqlite3.DatabaseError as error:
        if is_corruption(error):
            return None
        raise
    if user_version(db) == version:
        return db
    db.close()
    return None


def open_index(home: Home) -> Index:
    first_rows = f"insert into meta values ('epoch', '{new_epoch()}'), ('revision', 0), ('privacy_revision', 0)"
    db = open_cache_database(home, INDEX_NAME, INDEX_VERSION, SCHEMA + first_rows)
    # A purge rewrites the whole file, so the many pages that FTS merges free need no overwriting.
    db.execute("pragma secure_delete=fast")
    return Index(db)


def empty_write_logs(home: Home) -> bool:
    """Deleted rows stay in a database's write-ahead log until it is emptied. False if a reader held one up."""
    is_busy = False
    for log in home.cache.glob("*.db-wal"):
        with closing(connect(log.with_suffix(".db"))) as db:
            is_busy |= bool(db.execute("pragma wal_checkpoint(truncate)").fetchone()[0])
    return not is_busy


def new_epoch() -> str:
    return os.urandom(8).hex()


def discard_cache(home: Home, *, keep_index: bool = False) -> None:
    with home.lock():
        for path in home.cache.glob("*"):
            if keep_index and path.name.startswith(INDEX_NAME):
                continue
            if path.is_dir():
                shutil.rmtree(path, ignore_errors=True)
            else:
                path.unlink(missing_ok=True)
