"""Writes to the index. Each method is one transaction, after which the index is consistent."""

import json
import sqlite3
from collections.abc import Callable, Iterable, Mapping

from amem.home.database import transaction
from amem.vault import fulltext
from amem.vault.index import Index
from amem.vault.reading import Content, NoteReading
from amem.vault.resolve import resolve
from amem.vault.scan import UNSETTLED
from vault_schema.links import name_key

_WITHHELD = {"withheld": "note", "withheld pack": "pack"}
_FULLTEXT_VALUES = ", ".join("?" for _ in fulltext.COLUMNS.split(","))


class IndexWriter:
    def __init__(self, index: Index, was_known: Callable[[str], bool]) -> None:
        """`was_known` tells whether amem has ever read a note with a path's file name."""
        self._index = index
        self._was_known = was_known
        self._db: sqlite3.Connection = index.db
        self._namesakes: dict[str, dict[str, int]] = {}
        self._revision: int | None = None
        self._claims: set[str] = set()
        self._has_removed_text = False

    def update_files(self, new: Mapping[str, int], gone: Iterable[str]) -> None:
        """Add and drop files by name, and point every link to those names at the right file."""
        with transaction(self._db):
            names = set()
            for path in gone:
                self._remove_note(self._key(path))
                self._db.execute("delete from files where path = ?", (path,))
                names.add(name_key(path))
            rows = [(path, name_key(path), signature) for path, signature in new.items()]
            self._db.executemany("insert into files (path, name, signature) values (?, ?, ?)", rows)
            self._namesakes.clear()
            self._relink(names.union(name for _, name, _ in rows))
            self._finish()

    def update_notes(self, readings: list[NoteReading], signatures: Mapping[str, int], ids: Mapping[str, str]) -> None:
        with transaction(self._db):
            new: list[tuple[int, NoteReading, Content]] = []
            for reading in readings:
                key, signature = self._key(reading.path), signatures.get(reading.path, UNSETTLED)
                if reading.outcome == "unchanged":
                    self._db.execute("update files set signature = ? where key = ?", (signature, key))
                    continue
                if reading.outcome == "unreadable":
                    signature = UNSETTLED
                elif reading.content:
                    self._delete_rows(key)
                    new.append((key, reading, reading.content))
                else:
                    self._remove_note(key)
                    if reading.outcome in _WITHHELD:
                        self._withhold(key, reading.path)
                withheld = _WITHHELD.get(reading.outcome)
                if withheld or (reading.content and reading.content.columns[1] == "pack"):
                    self._index.set_meta("packs_due", 1)
                has_text = bool(reading.content and (reading.content.head or reading.content.body.strip()))
                self._db.execute(
                    "update files set signature = ?, hash = ?, problem = ?, problem_line = ?, withheld = ?,"
                    " had_text = had_text or ? where key = ?",
                    (signature, reading.hash, reading.problem, reading.problem_line, withheld, has_text, key),
                )
            self._insert_rows(new, ids)
            self._finish()

    def _withhold(self, key: int, path: str) -> None:
        # The removed text may be this note's under its old path, if it was moved to where it is excluded.
        if self._has_removed_text:
            self._index.set_meta("purge_due", 1)
        is_news = self._db.execute("select 1 from files where key = ? and withheld is null", (key,)).fetchone()
        if is_news and self._was_known(path):
            self._index.raise_privacy_revision()

    def _key(self, path: str) -> int:
        """The key of a file that is about to change."""
        key, withheld = self._db.execute("select key, withheld from files where path = ?", (path,)).fetchone()
        if withheld:
            self._index.set_meta("packs_due", 1)
        return key

    def _next_revision(self) -> int:
        if self._revision is None:
            self._revision = self._index.meta("revision") + 1
        return self._revision

    def _finish(self) -> None:
        for claim in self._claims:
            self._settle_claim(claim)
        if self._revision is not None:
            self._index.set_meta("revision", self._revision)
        self._revision, self._claims = None, set()

    def _settle_claim(self, claim: str) -> None:
        """An `id` property counts only while no other note has that id."""
        rows = self._db.execute("select key, id, path_id from notes where claimed_id = ?", (claim,)).fetchall()
        taken = self._db.execute("select 1 from notes where id = ? and path_id = id and claimed_id is not id", (claim,))
        is_free = len(rows) == 1 and not taken.fetchone()
        for key, current, path_id in rows:
            if current != (note_id := claim if is_free else path_id):
                query = "update notes set id = ?1, revision = ?2, links_revision = ?2 where key = ?3"
                self._db.execute(query, (note_id, self._next_revision(), key))

    def _note_claims(self, claimed_id: str | None, path_id: str) -> None:
        if claimed_id:
            self._claims.add(claimed_id)
        if self._db.execute("select 1 from notes where claimed_id = ?", (path_id,)).fetchone():
            self._claims.add(path_id)

    def _remove_note(self, key: int) -> None:
        if self._delete_rows(key):
            self._db.execute("insert or replace into removals values (?, ?)", (key, self._next_revision()))
            had_text = self._db.execute("select had_text from files where key = ?", (key,)).fetchone()[0]
            self._has_removed_text |= bool(had_text)

    def _delete_rows(self, key: int) -> bool:
        old = self._db.execute("select * from notes join texts using (key) where key = ?", (key,)).fetchone()
        if old is None:
            return False
        aliases, tags, properties = (json.loads(old[column]) for column in ("aliases", "tags", "properties"))
        values = fulltext.columns(old["path"], old["title"], aliases, tags, properties, old["body"])
        self._db.execute(
            f"insert into fulltext (fulltext, rowid, {fulltext.COLUMNS}) values ('delete', ?, {_FULLTEXT_VALUES})",
            (key, *values),
        )
        for table, column in (("notes", "key"), ("texts", "key"), ("tags", "key"), ("links", "source")):
            self._db.execute(f"delete from {table} where {column} = ?", (key,))
        self._note_claims(old["claimed_id"], old["path_id"])
        return True

    def _insert_rows(self, new: list[tuple[int, NoteReading, Content]], ids: Mapping[str, str]) -> None:
        """Table by table, which is quicker than note by note."""
        notes, texts, words, tags, links = [], [], [], [], []
        for key, reading, content in new:
            path, path_id, revision = reading.path, ids[reading.path], self._next_revision()
            identity = (reading.hash, path_id, content.claimed_id)
            notes.append((key, path_id, path, *content.columns, *identity, revision, revision))
            texts.append((key, content.head, content.body))
            words.append((key, *content.fulltext))
            tags += [(key, tag) for tag in content.tags]
            for position, (target, name, line, added) in enumerate(content.links):
                links.append((key, position, target, name, self._resolve(target, name, path), line, added))
            self._note_claims(content.claimed_id, path_id)
        self._db.executemany("insert into notes values (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", notes)
        self._db.executemany("insert into texts values (?, ?, ?)", texts)
        self._db.executemany("insert into tags values (?, ?)", tags)
        self._db.executemany("insert into links values (?, ?, ?, ?, ?, ?, ?)", links)
        self._db.executemany(f"insert into fulltext (rowid, {fulltext.COLUMNS}) values (?, {_FULLTEXT_VALUES})", words)

    def _resolve(self, target: str, name: str, source: str) -> int | None:
        if name not in self._namesakes:
            self._namesakes[name] = self._index.namesakes(name)
        return resolve(target, source, self._namesakes[name])

    def _relink(self, names: set[str]) -> None:
        rows = self._db.execute(
            "select source, position, target, name, destination, path from links join notes on key = source"
            " where name in (select value from json_each(?))",
            (json.dumps(list(names)),),
        ).fetchall()
        for source, position, target, name, destination, path in rows:
            if (now := self._resolve(target, name, path)) != destination:
                query = "update links set destination = ? where source = ? and position = ?"
                self._db.execute(query, (now, source, position))
                self._db.execute("update notes set links_revision = ? where key = ?", (self._next_revision(), source))
