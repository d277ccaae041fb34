"""The handle that every feature takes: one home, its vault, its index and its state."""

import sqlite3
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Self, TypeVar

from amem.errors import NotFound, Unavailable
from amem.home.database import is_corruption
from amem.home.home import Home
from amem.home.state import open_state, restore_if_damaged
from amem.vault.cache import INDEX_NAME, discard_cache, open_cache_database, open_index
from amem.vault.index import Entry, Index
from amem.vault.rules import Rules

T = TypeVar("T")
READER_WAIT_SECONDS = 2


class Vault:
    """For one thread at a time. Callers get one from `with_vault` or a `VaultSession`."""

    def __init__(self, home: Home | None = None) -> None:
        self.home = home or Home()
        self.config = self.home.config
        self.root = self.home.vault
        self.stale = False  # the index could not be brought up to date; say so with any answer
        self._databases: dict[str, sqlite3.Connection] = {}
        self._opened_files: dict[Path, tuple[int, int]] = {}
        self.home.create()
        self._remember(self.home.config_file)
        self.rules = Rules(self.home)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        for db in self._databases.values():
            db.close()
        self._databases.clear()
        for name in ("index", "state"):
            self.__dict__.pop(name, None)

    @cached_property
    def index(self) -> Index:
        index = open_index(self.home)
        self._databases[INDEX_NAME] = index.db
        self._remember(self.home.cache / INDEX_NAME)
        return index

    @cached_property
    def state(self) -> sqlite3.Connection:
        db = self._databases["state"] = open_state(self.home)
        self._remember(self.home.state_file)
        return db

    def cache_db(self, name: str, version: int, schema: str) -> sqlite3.Connection:
        """A feature's own disposable database. If it holds a note's text, a product must `forget` that."""
        file_name = f"{name}.db"
        path = self.home.cache / file_name
        if file_name in self._databases and self._opened_files[path] != _identity(path):
            self._databases.pop(file_name).close()
        if file_name not in self._databases:
            self._databases[file_name] = open_cache_database(self.home, file_name, version, schema)
            self._remember(path)
        return self._databases[file_name]

    def is_outdated(self) -> bool:
        """True once the config has changed or a database was replaced under this handle."""
        return any(_identity(path) != identity for path, identity in self._opened_files.items())

    def _remember(self, path: Path) -> None:
        self._opened_files[path] = _identity(path)

    def catch_up(self) -> None:
        """Bring the index up to date for a reader. Sets `stale` if another process is at it or the vault is away."""
        from amem.vault.reconcile import reconcile

        try:
            reconcile(self, wait=READER_WAIT_SECONDS)
            self.stale = False
        except Unavailable:
            if not self.root.is_dir() and not self.index.count():
                raise
            self.stale = True

    def relative(self, path: Path) -> str | None:
        """The vault-relative form of a path on disk; None if it lies outside."""
        for candidate in (path.resolve(), path.parent.resolve() / path.name, path.absolute()):
            if candidate.is_relative_to(self.root) and ".." not in candidate.parts:
                return "/".join(candidate.relative_to(self.root).parts)
        return None

    def find(self, reference: str) -> Entry:
        """As Index.find, and also by a path on disk."""
        try:
            return self.index.find(reference)
        except NotFound:
            try:
                path = self.relative(Path(reference).expanduser())
            except (OSError, ValueError, RuntimeError):
                path = None
            if path and path.isprintable() and (entry := self.index.by_path(path)):
                return entry
            raise


def _identity(path: Path) -> tuple[int, int]:
    try:
        status = path.stat()
    except FileNotFoundError:
        return 0, 0
    return status.st_ino, 0 if path.suffix == ".db" else status.st_mtime_ns


class VaultSession:
    """Keeps a Vault open between calls, reopens it when its files change, and recovers from a corrupt database."""

    def __init__(self, home_path: Path | None = None) -> None:
        self._home_path = home_path
        self._vault: Vault | None = None

    def run(self, action: Callable[[Vault], T], *, catch_up: bool = True) -> T:
        try:
            return self._run(action, catch_up)
        except sqlite3.DatabaseError as error:
            if not is_corruption(error):
                raise
        self.close()
        home = Home(self._home_path)
        if not restore_if_damaged(home):
            discard_cache(home)
        return self._run(action, catch_up)

    def _run(self, action: Callable[[Vault], T], catch_up: bool) -> T:
        if self._vault is None or self._vault.is_outdated():
            self.close()
            self._vault = Vault(Home(self._home_path))
        self._vault.stale = False
        if catch_up:
            self._vault.catch_up()
        return action(self._vault)

    def close(self) -> None:
        if self._vault:
            self._vault.close()
        self._vault = None


def with_vault(action: Callable[[Vault], T], *, catch_up: bool = True, home_path: Path | None = None) -> T:
    """Run `action` on the vault as it is on disk now."""
    session = VaultSession(home_path)
    try:
        return session.run(action, catch_up=catch_up)
    finally:
        session.close()
