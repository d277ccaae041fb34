"""cache/clusters.db: the notes' profiles, the term weights, the links between similar notes and the clusters."""

import hashlib
import json
import sqlite3
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from amem.vault.vault import Vault

if TYPE_CHECKING:
    from amem.skills.find.lookups import Lookups
    from amem.skills.find.profile import Wording
    from amem.skills.find.vectors import Weights

# Raise it with any change to the tables, or to how notes are read, weighed or judged.
VERSION = 9
SCHEMA = """
create table meta (name text primary key, value) without rowid;

-- `node` comes from the note's id, so that ties fall the same way after a rename or a rebuild.
create table notes (
    node integer primary key,
    key integer not null unique,
    id text not null,
    name text not null,
    is_template integer not null,
    family text not null,
    lines blob not null
);
create table profiles (
    node integer primary key,
    dropped integer not null, -- a checksum of the boilerplate that it was read without
    facts text not null,
    wording blob not null
);
create table vectors (node integer primary key, is_practical integer not null, vector blob not null);
-- The names of other notes that a note's verdict depends on.
create table needs (name text not null, node integer not null, primary key (name, node)) without rowid;
create index needs_node on needs (node);

create table boilerplate (line integer primary key);
create table spreads (term text primary key, notes integer not null, titles integer not null) without rowid;
create table drifted (node integer primary key);
create table lookups (id text primary key, among_top integer not null, first integer not null) without rowid;

create table postings (
    term text not null, weight integer not null, node integer not null, primary key (term, weight, node)
) without rowid;
create table links (node integer primary key, links text not null);
create table places (node integer primary key, neighbourhood integer not null, cluster text, how_to real not null);
create index places_neighbourhood on places (neighbourhood);
create index places_how_to on places (how_to) where how_to > 0;

create table clusters (
    id text primary key,
    slug text not null unique,
    name text not null,
    neighbourhood integer not null,
    standing integer not null, -- 0 qualifies, 1 nearly does, 2 does not
    score real not null,
    record text not null
);
create index clusters_neighbourhood on clusters (neighbourhood);
create index clusters_rank on clusters (standing, score desc, slug)
"""
AMONG = "(select value from json_each(?))"


class Store:
    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db

    def meta(self, name: str) -> Any:
        row = self.db.execute("select value from meta where name = ?", (name,)).fetchone()
        return row[0] if row else None

    def set_meta(self, **values: Any) -> None:
        self.db.executemany("insert or replace into meta values (?, ?)", values.items())

    def rows(self, query: str, among: Iterable[Any] | None = None) -> list[sqlite3.Row]:
        """`among` fills the query's AMONG."""
        return self.db.execute(query, () if among is None else (json.dumps(list(among)),)).fetchall()

    def column(self, query: str, among: Iterable[Any] | None = None) -> list[Any]:
        return [row[0] for row in self.rows(query, among)]

    def count(self, table: str) -> int:
        return self.rows(f"select count(*) from {table}")[0][0]

    def has_drifted(self, share: float) -> bool:
        return self.count("drifted") > (self.meta("weighed") or 0) * share

    def clear(self, *tables: str) -> None:
        for table in tables:
            self.db.execute(f"delete from {table}")

    def delete(self, nodes: Iterable[int], *tables: str) -> None:
        nodes = list(nodes)
        for table in tables:
            self.rows(f"delete from {table} where node in {AMONG}", nodes)

    def boilerplate_among(self, lines: Iterable[int]) -> set[int]:
        return set(self.column(f"select line from boilerplate where line in {AMONG}", lines))

    def weights(self, wordings: "Iterable[Wording]") -> "Weights":
        """The stored weights, as far as these wordings need them."""
        from amem.skills.find.vectors import OTHER_SCRIPTS, Spread, Weights

        terms = {OTHER_SCRIPTS}.union(*(wording.counts for wording in wordings))
        rows = self.rows(f"select * from spreads where term in {AMONG}", terms)
        return Weights(self.meta("weighed") or 0, {term: Spread(notes, titles) for term, notes, titles in rows})

    def lookups(self, note_ids: Iterable[str] | None = None) -> "dict[str, Lookups]":
        from amem.skills.find.lookups import Lookups

        rows = self.rows("select * from lookups" + ("" if note_ids is None else f" where id in {AMONG}"), note_ids)
        return {note_id: Lookups(*counts) for note_id, *counts in rows}


def node_of(note_id: str) -> int:
    return int.from_bytes(hashlib.blake2b(note_id.encode(), digest_size=7).digest())


def open_store(vault: Vault) -> Store:
    return Store(vault.cache_db("clusters", VERSION, SCHEMA))
