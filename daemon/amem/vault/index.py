"""Questions to the index. Only reconcile writes to it."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from amem.errors import AmemError, NotFound, Problem
from amem.vault.resolve import resolve
from amem.vault.rules import Kind
from vault_schema.links import fold_path, name_key, wikilink_target

SHORT_ID_CHARS = 8
_ENTRY_COLUMNS = "key, id, path, title, kind, tags, aliases, properties, date, url, origin, hash"


@dataclass(frozen=True, slots=True)
class Entry:
    """An indexed note, without its text."""

    key: int  # its row in this index; a rename or a rebuild changes it
    id: str  # its lasting UUID
    path: str
    title: str
    kind: Kind
    tags: list[str]
    aliases: list[str]
    properties: dict[str, Any]  # every scalar is a string
    date: str | None  # the effective date, as YYYY-MM-DD
    url: str  # the page it was clipped from, as written, or empty
    origin: str  # that URL in canonical form, or empty
    hash: str  # of its text


class LinkRow(NamedTuple):
    source: str
    target: str  # as written
    destination: str | None  # the path it leads to
    line: int
    added_by_amem: bool


class ChangedKeys(NamedTuple):
    cursor: str  # pass it to the next call
    changed: list[int]  # keys of new and changed notes
    removed: list[int]  # apply these first; they may name keys that you never saw
    reset: bool  # the cursor was empty or of another index: forget everything; `changed` is every note


def _entry(row: sqlite3.Row) -> Entry:
    key, note_id, path, title, kind, tags, aliases, properties, *rest = row
    return Entry(key, note_id, path, title, kind, *json.loads(f"[{tags},{aliases},{properties}]"), *rest)


class Index:
    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db

    @property
    def file(self) -> Path:
        return Path(self.db.execute("pragma database_list").fetchall()[0]["file"])

    def meta(self, name: str) -> Any:
        row = self.db.execute("select value from meta where name = ?", (name,)).fetchone()
        return row[0] if row else None

    def set_meta(self, name: str, value: Any) -> None:
        self.db.execute("insert or replace into meta values (?, ?)", (name, value))

    def raise_privacy_revision(self) -> None:
        """Tells every product that it has something to forget."""
        self.db.execute("update meta set value = value + 1 where name = 'privacy_revision'")

    def count(self) -> int:
        return self.db.execute("select count(*) from notes").fetchone()[0]

    def entries(self, where: str = "1", *values: Any) -> list[Entry]:
        """Notes in path order. `where` is SQL on the `notes` table, with `?` for each value."""
        query = f"select {_ENTRY_COLUMNS} from notes where {where} order by path"
        return [_entry(row) for row in self.db.execute(query, values).fetchall()]

    def by_keys(self, keys: Iterable[int]) -> dict[int, Entry]:
        found = self.entries("key in (select value from json_each(?))", json.dumps(list(keys)))
        return {entry.key: entry for entry in found}

    def by_path(self, path: str) -> Entry | None:
        return next(iter(self.entries("path = ?", path)), None)

    def by_id(self, note_id: str) -> Entry | None:
        return next(iter(self.entries("id = ?", note_id)), None)

    def in_folder(self, folder: str) -> list[Entry]:
        folder = folder.strip("/")
        return self.entries("path >= ? and path < ?", f"{folder}/", f"{folder}0") if folder else self.entries()

    def with_tag(self, tag: str) -> list[Entry]:
        """Notes with this tag or one nested under it."""
        tag = tag.lstrip("#").lower()
        where = "key in (select key from tags where tag = ? or (tag >= ? and tag < ?))"
        return self.entries(where, tag, f"{tag}/", f"{tag}0")

    def text(self, key: int) -> str:
        """The whole file as it was indexed; empty if the note has just gone."""
        row = self.db.execute("select head || body from texts where key = ?", (key,)).fetchone()
        return row[0] if row else ""

    def bodies(self, keys: Iterable[int]) -> Iterator[tuple[int, str, int]]:
        """(key, body, the line it starts on) for many notes, without parsing them."""
        for key in sorted(keys):
            for head, body in self.db.execute("select head, body from texts where key = ?", (key,)).fetchall():
                yield key, body, head.count("\n") + 1

    def namesakes(self, name: str) -> dict[str, int]:
        return dict(self.db.execute("select path, key from files where name = ?", (name,)).fetchall())

    def resolve(self, target: str, source: str = "") -> str | None:
        """The path that a link's target leads to from the note at `source`."""
        namesakes = self.namesakes(name_key(target))
        key = resolve(target, source, namesakes)
        return next((path for path, candidate in namesakes.items() if candidate == key), None)

    def find(self, reference: str) -> Entry:
        """The note that a person means by a path, name, wikilink, id, short id, title or alias."""
        reference = reference.encode("utf-8", "replace").decode().strip()
        name = wikilink_target(reference[2:-2]) if reference.startswith("[[") else reference
        path = self.resolve(name)
        if entry := self.by_path(reference) or (path and self.by_path(path)):
            return entry
        if path:
            raise NotFound(
                f"{path} is not among the notes that amem reads.",
                "It is private, excluded, unreadable, an attachment or amem's own output.",
            )
        prefix = name.lower().strip("[]").removeprefix("entry ").partition(",")[0]
        matches = self.entries("id >= ? and id < ?", prefix, f"{prefix}~") if len(prefix) >= SHORT_ID_CHARS else []
        matches = matches or self._titled(fold_path(name))
        if len(matches) > 1:
            paths = ", ".join(entry.path for entry in matches[:10])
            raise AmemError(f"`{reference}` could be any of {paths}.", "Give the path.")
        if not matches:
            raise NotFound(f"No note is called `{reference}`.", "Try `amem recall` to find its path.")
        return matches[0]

    def _titled(self, name: str) -> list[Entry]:
        rows = self.db.execute("select key, title, aliases from notes").fetchall()
        keys = [key for key, title, aliases in rows if name in map(fold_path, [title, *json.loads(aliases)])]
        return list(self.by_keys(keys).values())

    def short_id(self, note_id: str) -> str:
        """Eight characters, or more where eight are ambiguous."""
        prefix = note_id[:SHORT_ID_CHARS]
        query = "select id from notes where id >= ? and id < ? and id != ?"
        others = [row[0] for row in self.db.execute(query, (prefix, f"{prefix}~", note_id)).fetchall()]
        while any(other.startswith(prefix) for other in others):
            prefix = note_id[: len(prefix) + 1]
        return prefix

    def link_rows(self, where: str = "1", *values: Any) -> list[LinkRow]:
        rows = self.db.execute(
            "select notes.path, target, files.path, line, added_by_amem from links"
            " join notes on notes.key = source left join files on files.key = destination"
            f" where {where} order by source, position",
            values,
        ).fetchall()
        return [LinkRow(source, target, to, line, bool(added)) for source, target, to, line, added in rows]

    def links_from(self, entry: Entry) -> list[LinkRow]:
        return self.link_rows("source = ?", entry.key)

    def links_to(self, entry: Entry) -> list[LinkRow]:
        return sorted(self.link_rows("links.name = ? and destination = ?", name_key(entry.path), entry.key))

    def problems(self) -> list[Problem]:
        query = "select path, problem, problem_line from files where problem is not null"
        return sorted(Problem(*row) for row in self.db.execute(query).fetchall())

    def cursor(self) -> str:
        """Changes whenever a note or a link does."""
        return f"{self.meta('epoch')}:{self.meta('revision')}"

    def changes_since(self, cursor: str | None, *, links: bool = False) -> ChangedKeys:
        """What to redo for data derived at `cursor`. With `links`, also notes whose links now lead elsewhere."""
        now = self.cursor()
        epoch, _, revision = (cursor or "").partition(":")
        if epoch != now.partition(":")[0]:
            return ChangedKeys(now, self._keys("select key from notes order by key"), [], True)
        column = "links_revision" if links else "revision"
        changed = self._keys(f"select key from notes where {column} > ?", int(revision))
        removed = self._keys("select key from removals where revision > ?", int(revision))
        return ChangedKeys(now, sorted(changed), removed, False)

    def _keys(self, query: str, *values: Any) -> list[int]:
        return [row[0] for row in self.db.execute(query, values).fetchall()]
