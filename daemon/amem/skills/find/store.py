"""cache/clusters.db: each note's profile and vector, the links between similar notes, and the clusters."""

import json
import sqlite3
from collections.abc import Iterable
from typing import Any

from amem.vault.hashing import number_of
from amem.vault.vault import Vault

# Raise it with any change to the tables, or to how notes are read, weighed or grouped.
VERSION = 18
SCHEMA = """
create table meta (name text primary key, value) without rowid;
-- The notes that have a card. `node` comes from the note's id, so that ties fall the same way after a rebuild.
create table notes (
    node integer primary key,
    key integer not null unique,
    id text not null,
    path text not null,
    facts text not null,
    card text not null,
    shown text not null, -- a hash of the card
    has_steps integer not null,
    may_be_grouped integer not null,
    is_marked integer not null,
    how_to real not null, -- its merit as a skill on its own
    is_judged integer not null default 0,
    batch integer,
    position integer
);
create index notes_marked on notes (node) where is_marked;
create index notes_how_to on notes (how_to) where how_to > 0 and not is_judged;
create index notes_unjudged on notes (batch, has_steps) where not is_judged;
create table wordings (node integer primary key, terms text not null, amounts blob not null);
create table vectors (node integer primary key, vector blob not null);
create table nearest (node integer primary key, nearest blob not null);
-- The names of other notes that a note's verdict depends on.
create table needs (name text not null, node integer not null, primary key (name, node)) without rowid;
create index needs_node on needs (node);
-- How many notes have each term. It outlasts them, so it holds a hash: the term may be a private note's.
create table spreads (term integer primary key, notes integer not null);
create table drifted (node integer primary key);
create table lookups (id text primary key, among_top integer not null, first integer not null) without rowid;
create table postings (
    term text not null, weight integer not null, node integer not null, primary key (term, weight, node)
) without rowid;
create table links (node integer primary key, links text not null);
create table places (node integer primary key, neighbourhood integer not null);
create index places_neighbourhood on places (neighbourhood);
-- The groups that the rule finds among the notes that no judge has seen.
create table proposals (neighbourhood integer not null, nodes text not null);
create index proposals_neighbourhood on proposals (neighbourhood);
create table clusters (
    id text primary key,
    slug text not null unique,
    name text not null,
    tier integer not null,
    score real not null,
    made_from text not null,
    record text not null
);
create index clusters_rank on clusters (tier, score desc, slug);
create index clusters_made_from on clusters (made_from, id);
create table members (node integer primary key, cluster text not null references clusters on delete cascade);
create index members_cluster on members (cluster)
"""
AMONG = "(select value from json_each(?))"


class ClusterStore:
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


def node_of(note_id: str) -> int:
    return number_of(note_id)


def open_store(vault: Vault) -> ClusterStore:
    return ClusterStore(vault.cache_db("clusters", VERSION, SCHEMA))
