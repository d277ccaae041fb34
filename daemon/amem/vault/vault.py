"""The handle that every feature takes: one home, its vault, its index and its state."""

import sqlite3
from functools import cached_property
from pathlib import Path
from typing import Self

from amem.errors import NotFound
from amem.home.home import Home
from amem.home.paths import expanded, real_path
from amem.home.state import open_state
from amem.text.secrets import set_cleared
from amem.vault.cache import INDEX_NAME, open_cache_database, open_index
from amem.vault.index import Entry, Index
from amem.vault.other_homes import stands_back
from amem.vault.rules import Rules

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
        self._remember(self.home.false_alarms_file)
        set_cleared(self.home.false_alarms)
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

    @property
    def generates(self) -> bool:
        """Whether a pass writes into the vault, which it leaves to another home that is doing so."""
        return self.config.generate and not stands_back(self.home)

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

    def relative(self, path: Path) -> str | None:
        """The vault-relative form of a path on disk; None if it lies outside."""
        for candidate in (real_path(path), real_path(path.parent) / path.name, path.absolute()):
            if candidate.is_relative_to(self.root) and ".." not in candidate.parts:
                return "/".join(candidate.relative_to(self.root).parts)
        return None

    def find(self, reference: str) -> Entry:
        """As Index.find, and also by a path on disk."""
        try:
            return self.index.find(reference)
        except NotFound:
            try:
                path = self.relative(expanded(reference))
            except (OSError, ValueError):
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
