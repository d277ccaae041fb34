"""The one step that makes the index equal to the disk. Start-up, events, rescans and commands all call it."""

import os
import time
from collections.abc import Collection, Iterable
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import cache

from amem.errors import Problem, Unavailable
from amem.home.database import bulk_writing, transaction
from amem.home.home import LONG_WORK_SECONDS
from amem.home.progress import progress
from amem.vault import identity
from amem.vault.cache import discard_cache, new_epoch
from amem.vault.index_writer import IndexWriter
from amem.vault.packs import packs_to_review
from amem.vault.reading import NoteReading, batched, read_notes
from amem.vault.rules import Rules, is_indexed_name
from amem.vault.scan import UNSETTLED, Scan, scan
from amem.vault.vault import READER_WAIT_SECONDS, Vault
from vault_schema.links import name_key

BATCH_NOTES = 1000
_BATCH_CHARS = 2_000_000
# A folder that held this many notes and now holds nothing at all is taken for an unmounted disk.
_SUDDENLY_EMPTY_NOTES = 3
_MOST_HINTS = 2000


@dataclass
class Reconciled:
    changed: bool = False
    scan_problems: list[Problem] = field(default_factory=list)  # those of single notes are in the index
    linked_folders: list[str] = field(default_factory=list)


def reconcile(vault: Vault, hints: Collection[str] | None = None, wait: float = LONG_WORK_SECONDS) -> Reconciled:
    """Compare the index with the disk: everywhere, or only at and under the vault-relative `hints`."""
    require_vault(vault)
    with vault.home.turn("index", wait):
        index = vault.index
        vault.rules = Rules(vault.home)
        before = index.cursor()
        # Ids come from state.db, so the index does not outlive it.
        fingerprint = f"{vault.rules.fingerprint} {_state_inode(vault)}"
        if index.meta("fingerprint") != fingerprint:
            _start_afresh(vault, fingerprint)
        complete = bool(index.meta("complete"))
        scopes = sorted(hints) if hints is not None and complete and len(hints) <= _MOST_HINTS else [""]
        found = scan(vault.root, scopes)
        require_vault(vault)
        _apply(vault, found, _known_signatures(vault, scopes), complete)
        if index.meta("packs_due"):
            _store_readings(vault, _writer(vault), packs_to_review(vault), {})
            index.set_meta("packs_due", 0)
        if index.meta("purge_due"):
            _purge(vault)
        return Reconciled(index.cursor() != before, [*vault.rules.problems, *found.problems], found.linked_folders)


def catch_up_index(vault: Vault) -> None:
    """For a reader. Sets `vault.stale` if another process is still indexing, or the vault is away."""
    try:
        reconcile(vault, wait=READER_WAIT_SECONDS)
        vault.stale = False
    except Unavailable:
        if not vault.root.is_dir() and not vault.index.count():
            raise
        vault.stale = True


def require_vault(vault: Vault) -> None:
    """Raise Unavailable if the vault has gone, so that nothing is taken for deleted."""
    root = vault.root
    try:
        with os.scandir(root) as listing:
            if next(listing, None) or len(identity.live_paths(vault.state)) < _SUDDENLY_EMPTY_NOTES:
                return
        cause, advice = "is suddenly empty", "Mount its disk; if you emptied it yourself, put any file in it."
    except (FileNotFoundError, NotADirectoryError):
        if root == vault.home.path / "wiki" and not identity.live_paths(vault.state):
            root.mkdir(exist_ok=True)
            return
        cause, advice = "is missing", f"Mount its disk, or correct `vault` in {vault.home.config_file}."
    except OSError as error:
        cause = f"cannot be read ({error.strerror})"
        advice = "Check its permissions; on macOS, grant access in System Settings > Privacy & Security."
    raise Unavailable(f"The vault {root} {cause}, so work is paused and nothing is withdrawn.", advice)


def _writer(vault: Vault) -> IndexWriter:
    known_names = cache(lambda: identity.known_names(vault.state))
    return IndexWriter(vault.index, lambda path: name_key(path) in known_names())


def _state_inode(vault: Vault) -> int:
    vault.state.execute("select 1 from note_ids limit 1").fetchall()
    return vault.home.state_file.stat().st_ino


def _start_afresh(vault: Vault, fingerprint: str) -> None:
    index = vault.index
    with vault.home.lock(), transaction(index.db) as db:
        if index.meta("fingerprint") is not None:
            for table in ("files", "notes", "texts", "tags", "links", "removals"):
                db.execute(f"delete from {table}")
            db.execute("insert into fulltext (fulltext) values ('delete-all')")
            # Some notes may be excluded now.
            index.set_meta("purge_due", 1)
            index.set_meta("epoch", new_epoch())
            index.raise_privacy_revision()
            discard_cache(vault.home, keep_index=True)
        index.set_meta("complete", 0)
        index.set_meta("fingerprint", fingerprint)


def _known_signatures(vault: Vault, scopes: list[str]) -> dict[str, int]:
    cursor = vault.index.db.cursor()
    cursor.row_factory = None
    if "" in scopes:
        return dict(cursor.execute("select path, signature from files").fetchall())
    query = "select path, signature from files where path = ?1 or (path >= ?1 || '/' and path < ?1 || '0')"
    printable = (scope.encode("utf-8", "replace").decode() for scope in scopes)
    return dict(row for scope in printable for row in cursor.execute(query, (scope,)).fetchall())


def _apply(vault: Vault, found: Scan, known: dict[str, int], complete: bool) -> None:
    signatures = found.signatures
    if complete and signatures == known and UNSETTLED not in known.values():
        return
    store = _writer(vault)
    gone = _gone(known, found)
    new = {path: UNSETTLED if is_indexed_name(path) else signatures[path] for path in sorted(signatures.keys() - known)}
    if gone or new or not complete:
        with vault.home.lock():
            if vanished := gone if complete else _gone(identity.live_paths(vault.state), found):
                identity.mark_gone(vault.state, vanished)
            store.update_files(new, gone)
    stale = sorted(path for path, now in signatures.items() if now == UNSETTLED or now != known.get(path))
    stale = list(filter(is_indexed_name, stale))
    _read_notes(vault, store, stale, signatures, known)
    if gone or new or stale or not complete:
        with vault.home.lock(), transaction(vault.index.db):
            vault.index.set_meta("complete", 1)
            vault.index.set_meta("updated_at", time.time())


def _gone(paths: Iterable[str], found: Scan) -> list[str]:
    unlisted = tuple(f"{path}/" if path else "" for path in found.unlisted)
    return [path for path in paths if path not in found.signatures and not f"{path}/".startswith(unlisted)]


def _read_notes(
    vault: Vault, store: IndexWriter, paths: list[str], signatures: dict[str, int], known: dict[str, int]
) -> None:
    def known_hash(path: str) -> str:
        query = "select hash from files where path = ?"
        return vault.index.db.execute(query, (path,)).fetchone()[0] if path in known else ""

    readings = read_notes(vault.root, vault.rules, {path: known_hash(path) for path in paths})
    with ExitStack() as stack:
        for db in (vault.index.db, vault.state) if len(paths) > BATCH_NOTES else ():
            stack.enter_context(bulk_writing(db))
        _store_readings(vault, store, progress(readings, len(paths), "Indexing"), signatures)


def _store_readings(
    vault: Vault, store: IndexWriter, readings: Iterable[NoteReading], signatures: dict[str, int]
) -> None:
    registry = identity.IdRegistry(vault.state)
    for batch in batched(
        readings, BATCH_NOTES, _BATCH_CHARS, lambda item: len(item.content.body) if item.content else 0
    ):
        sightings = [identity.Sighting(item.path, item.hash, item.content.sketch) for item in batch if item.content]
        with vault.home.lock():
            store.update_notes(batch, signatures, registry.assign(sightings) if sightings else {})


def _purge(vault: Vault) -> None:
    """Leave no trace in the index of text that has turned private: not in old FTS segments, free pages or the log."""
    index = vault.index
    with vault.home.lock():
        index.db.execute("insert into fulltext (fulltext) values ('optimize')")
        index.db.execute("vacuum")
        if not index.db.execute("pragma wal_checkpoint(truncate)").fetchone()[0]:
            index.set_meta("purge_due", 0)
