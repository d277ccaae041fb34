"""Note ids that follow renames, also those made while amem was stopped."""

import re
import sqlite3
import time
import uuid
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple
from zlib import crc32

from amem.home.database import transaction
from vault_schema.links import name_key

_NAMESPACE = uuid.UUID("6f2d1c0e-5b7a-4c59-9a3e-8d41f0b7a6e2")
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_SKETCH_LINES = 16
_SIMILAR_SHARE = 0.6
_COMMON_LINE_NOTES = 50
_KEPT_GONE_NOTES = 20_000


class Sighting(NamedTuple):
    path: str
    hash: str
    sketch: bytes


def claimed_id(value: str) -> str | None:
    return value.lower() if _UUID.fullmatch(value.lower()) else None


def sketch_of(body: str) -> bytes:
    """A sample of line checksums, by which a note that was both renamed and edited is recognised."""
    checksums = {crc32(line) for line in body.encode("utf-8", "replace").split(b"\n") if len(line) > 8}
    return array("I", sorted(checksums)[:_SKETCH_LINES]).tobytes()


def live_paths(state: sqlite3.Connection) -> list[str]:
    return [row[0] for row in state.execute("select path from note_ids where gone is null").fetchall()]


def known_names(state: sqlite3.Connection) -> set[str]:
    return {name_key(row[0]) for row in state.execute("select path from note_ids").fetchall()}


def mark_gone(state: sqlite3.Connection, paths: Iterable[str]) -> None:
    now = time.time()
    with transaction(state):
        state.executemany("update note_ids set gone = ? where path = ? and gone is null", [(now, p) for p in paths])
        state.execute(
            "delete from note_ids where id in"
            " (select id from note_ids where gone is not null order by gone desc limit -1 offset ?)",
            (_KEPT_GONE_NOTES,),
        )


class IdRegistry:
    """Hands out ids during one reconcile, after the notes that have gone were marked."""

    def __init__(self, state: sqlite3.Connection) -> None:
        self._state = state
        self._gone: _GoneNotes | None = None

    def assign(self, sightings: list[Sighting]) -> dict[str, str]:
        ids: dict[str, str] = {}
        with transaction(self._state) as state:
            for seen in sightings:
                row = state.execute(
                    "select id, hash from note_ids where path = ? and gone is null", seen[:1]
                ).fetchone()
                if row:
                    ids[seen.path] = row["id"]
                    if row["hash"] != seen.hash:
                        self._record(row["id"], seen)
            if len(ids) == len(sightings):
                return ids
            gone = self._gone = self._gone or _GoneNotes(state)
            for find in (gone.take_identical, gone.take_by_path, gone.take_similar, self._unused_id):
                for seen in sightings:
                    if seen.path not in ids and (found := find(seen)):
                        ids[seen.path] = found
                        self._record(found, seen)
        return ids

    def _record(self, note_id: str, seen: Sighting) -> None:
        self._state.execute("insert or replace into note_ids values (?, ?, ?, ?, null)", (note_id, *seen))

    def _unused_id(self, seen: Sighting) -> str:
        # A note that was first seen at this path may have moved on with the path's id.
        name = seen.path
        while True:
            candidate = str(uuid.uuid5(_NAMESPACE, name))
            if not self._state.execute("select 1 from note_ids where id = ?", (candidate,)).fetchone():
                return candidate
            name += "\0"


class _GoneNotes:
    def __init__(self, state: sqlite3.Connection) -> None:
        rows = state.execute("select * from note_ids where gone is not null order by gone desc, path").fetchall()
        self._rows = {row["id"]: row for row in rows}
        self._by_hash: dict[str, list[str]] = defaultdict(list)
        self._by_path: dict[str, list[str]] = defaultdict(list)
        self._by_line: dict[int, list[str]] = defaultdict(list)
        for row in rows:
            self._by_hash[row["hash"]].append(row["id"])
            self._by_path[row["path"]].append(row["id"])
            for checksum in array("I", row["sketch"]):
                self._by_line[checksum].append(row["id"])

    def take_identical(self, seen: Sighting) -> str | None:
        def distance(note_id: str) -> tuple[bool, bool]:
            path = self._rows[note_id]["path"]
            return path != seen.path, path.rpartition("/")[2] != seen.path.rpartition("/")[2]

        return self._take(sorted(filter(self._rows.__contains__, self._by_hash.get(seen.hash, ())), key=distance))

    def take_by_path(self, seen: Sighting) -> str | None:
        return self._take(self._by_path.get(seen.path, ()))

    def take_similar(self, seen: Sighting) -> str | None:
        if not self._rows:
            return None
        lines = array("I", seen.sketch)
        holders = (self._by_line.get(checksum, ()) for checksum in lines)
        shared = Counter(note_id for ids in holders if len(ids) <= _COMMON_LINE_NOTES for note_id in ids)
        enough = max(2, _SIMILAR_SHARE * len(lines))
        return self._take(note_id for note_id, count in shared.most_common() if count >= enough)

    def _take(self, candidates: Iterable[str]) -> str | None:
        return next((note_id for note_id in candidates if self._rows.pop(note_id, None)), None)
