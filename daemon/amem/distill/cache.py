"""The databases in cache/: one for the sources of each research folder, and one for the last result of each target.

This module is light, so that a pass can check and purge them without loading the code that fills them.
"""

import json
import os
import sqlite3
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from amem.home.database import transaction
from amem.vault.scan import path_signature
from amem.vault.vault import Vault

MAX_PASSAGES = 2**20
MAX_LAYERS = 256
# A row id is made of a source's number, a layer and a passage, so that the order of rows never depends on history.
LAYER_SPAN = MAX_PASSAGES
SOURCE_SPAN = LAYER_SPAN * MAX_LAYERS
# In `files`, the number for a wiki page, which belongs to no source.
NO_SOURCE = -1
OUTSIDE_PREFIX = "outside-"
_SOURCES_VERSION = 13
_SOURCES_SCHEMA = """
create table meta (name text primary key, value text not null) without rowid;
create table sources (number integer primary key, signature text not null, data text);
create table files (source integer not null, path blob not null, signature not null);
create index files_by_source on files (source);
create table layers (id integer primary key, passages text not null);
create table memos (key text primary key, value text not null) without rowid;
create virtual table chunks using fts5(terms, tokenize = "ascii tokenchars '.'");
create virtual table vocabulary using fts5vocab(chunks, row)
"""
# Raise it when the same drafts and sources would give another file.
_RESULTS_VERSION = 15
_RESULTS_SCHEMA = "create table results (output blob primary key, data text not null) without rowid"


class LastResult(NamedTuple):
    inputs: str  # a hash of the drafts, the decisions and the research
    originals: list[str]  # the notes in the vault that sources were copied from
    output: str  # a hash of the signature of research.md as amem left it; empty if it was only previewed
    report: dict[str, Any] | None  # None if no draft may be read
    questions: list[Any]  # the `attribute` questions, answered or not
    verdicts: dict[str, bool]  # the answers that went into the report
    pages: dict[str, list[str]]  # each page that a draft links to, with the sources that it lists
    listing: str = ""  # a hash of the names of the research's files
    error: tuple[str, str] | None = None  # the cause and the advice, if a preview failed
    doubts: Sequence[Any] = ()  # the `figures` questions, answered or not


def open_sources(vault: Vault, name: str) -> sqlite3.Connection:
    return vault.cache_db(name, _SOURCES_VERSION, _SOURCES_SCHEMA)


def source_caches(vault: Vault, *, outside_only: bool = False) -> list[str]:
    prefix = OUTSIDE_PREFIX if outside_only else "*"
    return sorted(path.stem for path in vault.home.cache.glob(f"{prefix}research-*-*.db"))


def changed_sources(vault: Vault, name: str) -> set[int]:
    """The sources with a file that has changed or gone since it was read."""
    changed = set()
    for source, path, signature in open_sources(vault, name).execute("select * from files").fetchall():
        # A note that was read from the index has its hash for a signature.
        if isinstance(signature, str):
            row = vault.index.db.execute("select hash from notes where path = ?", (path.decode(),)).fetchone()
            now = row[0] if row else None
        else:
            now = path_signature(path)
        if now != signature:
            changed.add(source)
    return changed


def remove_source(db: sqlite3.Connection, number: int) -> int:
    """Returns how many layers it had."""
    bounds = (number * SOURCE_SPAN, (number + 1) * SOURCE_SPAN - 1)
    db.execute("delete from chunks where rowid between ? and ?", bounds)
    db.execute("delete from sources where number = ?", (number,))
    db.execute("delete from files where source = ?", (number,))
    return db.execute("delete from layers where id between ? and ?", bounds).rowcount


def erase_deleted_text(db: sqlite3.Connection) -> None:
    """FTS5 keeps a deleted row's words until its segments merge, and the write-ahead log keeps old pages."""
    db.execute("insert into chunks (chunks) values ('optimize')")
    db.execute("pragma wal_checkpoint(truncate)").fetchall()


def purge_changed_sources(vault: Vault, name: str) -> None:
    """A file cannot turn private without changing. Sources that only changed are read again when next needed."""
    if changed := changed_sources(vault, name):
        with transaction(open_sources(vault, name)) as db:
            db.execute("delete from meta")
            db.execute("delete from memos")
            for number in changed:
                remove_source(db, number)
        erase_deleted_text(db)


def last_result(vault: Vault, output: Path) -> LastResult | None:
    row = _results(vault).execute("select data from results where output = ?", (bytes(output),)).fetchone()
    return LastResult(*json.loads(row[0])) if row else None


def keep_result(vault: Vault, output: Path, result: LastResult) -> None:
    _results(vault).execute("replace into results values (?, ?)", (bytes(output), json.dumps(result)))
    _empty_log(vault)


def drop_results(vault: Vault, outputs: Collection[Path]) -> None:
    if outputs:
        _results(vault).executemany("delete from results where output = ?", [(bytes(path),) for path in outputs])
        _empty_log(vault)


def all_results(vault: Vault) -> dict[Path, LastResult]:
    rows = _results(vault).execute("select output, data from results order by output").fetchall()
    return {Path(os.fsdecode(output)): LastResult(*json.loads(data)) for output, data in rows}


def _empty_log(vault: Vault) -> None:
    """An old report may quote a draft outside the vault that has just turned private."""
    _results(vault).execute("pragma wal_checkpoint(truncate)").fetchall()


def _results(vault: Vault) -> sqlite3.Connection:
    return vault.cache_db("research-reports", _RESULTS_VERSION, _RESULTS_SCHEMA)
