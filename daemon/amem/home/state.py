"""state.db: what cannot be rebuilt. Versioned, backed up, and never silently reset.

Version N is made by the files `migrations/NNN_*.sql`, in name order. A released migration never changes.
"""

import sqlite3
import time
from contextlib import closing
from pathlib import Path

from amem.errors import AmemError
from amem.home.database import connect, database_files, is_corruption, user_version
from amem.home.files import write_atomic
from amem.home.home import Home

STATE_VERSION = 2
BACKUP_SECONDS = 3600
_MIGRATIONS = Path(__file__).with_name("migrations")


def backup_file(home: Home) -> Path:
    return home.path / "state.backup.db"


def damaged_files(home: Home) -> list[Path]:
    """Damaged copies that were set aside. `amem status` names them until the user deletes them."""
    return sorted(home.path.glob("state.damaged-*.db"))


def open_state(home: Home) -> sqlite3.Connection:
    try:
        return _open(home)
    except sqlite3.DatabaseError as error:
        if not is_corruption(error):
            raise
    restore_if_damaged(home)
    return _open(home)


def _open(home: Home) -> sqlite3.Connection:
    if not home.state_file.exists() or home.state_file.stat().st_size == 0:
        with home.lock():
            _create(home)
    db = connect(home.state_file)
    try:
        if user_version(db) != STATE_VERSION:
            with home.lock():
                _migrate(db, home.state_file)
    except BaseException:
        db.close()
        raise
    return db


def _create(home: Home) -> None:
    if home.state_file.exists():
        if home.state_file.stat().st_size:
            return
        # amem never leaves it empty, so something truncated it.
        _set_aside(home)
    for leftover in database_files(home.state_file):
        leftover.unlink(missing_ok=True)
    content = backup_file(home).read_bytes() if is_sound(backup_file(home)) else _empty_state(home)
    write_atomic(home.state_file, content, mode=0o600)
    # Switching to WAL ignores the busy timeout, so it happens here, under the lock.
    connect(home.state_file).close()


def _empty_state(home: Home) -> bytes:
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as db:
        _migrate(db, home.state_file)
        return db.serialize()


def _migrate(db: sqlite3.Connection, path: Path) -> None:
    version = user_version(db)
    if version > STATE_VERSION:
        raise AmemError(
            f"{path} has format {version}, and this amem reads up to {STATE_VERSION}.", "Upgrade amem to use this home."
        )
    for step in range(version + 1, STATE_VERSION + 1):
        script = "\n".join(file.read_text("utf-8") for file in sorted(_MIGRATIONS.glob(f"{step:03}_*.sql")))
        db.executescript(f"begin immediate;\n{script}\npragma user_version = {step}; commit;")


def is_sound(path: Path) -> bool:
    if not path.is_file() or not path.stat().st_size:
        return False
    try:
        with closing(sqlite3.connect(path)) as db:
            return db.execute("pragma quick_check(1)").fetchone()[0] == "ok"
    except sqlite3.DatabaseError as error:
        if is_corruption(error):
            return False
        raise


def restore_if_damaged(home: Home) -> bool:
    """Set a damaged state.db aside and put its last backup in its place."""
    with home.lock():
        if not home.state_file.exists() or is_sound(home.state_file):
            return False
        _set_aside(home)
        _create(home)
    return True


def _set_aside(home: Home) -> None:
    import sys

    aside = home.path / f"state.damaged-{time.strftime('%Y%m%d-%H%M%S')}-{time.time_ns() % 10**6:06}.db"
    for source, target in zip(database_files(home.state_file), database_files(aside), strict=True):
        if source.exists():
            source.replace(target)
    outcome = "restored from its last backup" if is_sound(backup_file(home)) else "started afresh, as it had no backup"
    print(f"amem: {home.state_file} was damaged and is {outcome}. The damaged file is {aside}.", file=sys.stderr)


def back_up_state(home: Home, db: sqlite3.Connection, *, force: bool = False) -> None:
    """Copy state.db if it has changed and the last copy is over an hour old."""
    backup = backup_file(home)
    if backup.exists() and not force:
        made = backup.stat().st_mtime
        written = [file for file in (database_files(home.state_file)[0], home.state_file) if file.exists()]
        changed = max(status.st_mtime for status in map(Path.stat, written) if status.st_size)
        if changed <= made or 0 <= time.time() - made < BACKUP_SECONDS:
            return
    with home.lock():
        temporary = backup.with_suffix(".tmp")
        temporary.unlink(missing_ok=True)
        try:
            db.execute("vacuum into ?", (str(temporary),))
            temporary.replace(backup)
        finally:
            temporary.unlink(missing_ok=True)


def scrub_state(home: Home, db: sqlite3.Connection) -> None:
    """Deleted rows linger in the write-ahead log and in the backup."""
    db.execute("pragma wal_checkpoint(truncate)").fetchall()
    back_up_state(home, db, force=True)
