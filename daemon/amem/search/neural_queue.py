"""Embedding notes with the neural model. It is slow, so the work is queued and survives being stopped."""

from dataclasses import replace

import numpy as np

from amem.home.progress import progress
from amem.search.embedder import Embedder, load_embedder
from amem.search.matrix import Matrix, replace_vectors
from amem.search.vector_store import VectorStatus, open_store, saving, write_status
from amem.vault.vault import Vault

_BATCH_NOTES = 16


def embed_notes(vault: Vault, before: VectorStatus | None, *, thorough: bool) -> None:
    """After a save, one batch, the latest changes first; in a `thorough` pass, all that wait."""
    embedder = load_embedder(vault.home, download=thorough)
    status = _queue_changes(vault, embedder, before)
    queue = open_store(vault, "neural").execute("select key from pending order by rowid desc").fetchall()
    waiting = [row[0] for row in (queue if thorough else queue[:_BATCH_NOTES])]
    batch: list[int] = []
    for key in progress(waiting, len(waiting), "Embedding"):
        batch.append(key)
        if status and (len(batch) == _BATCH_NOTES or key == waiting[-1]):
            status, batch = _embed(vault, embedder, status, batch), []


def _queue_changes(vault: Vault, embedder: Embedder, before: VectorStatus | None) -> VectorStatus | None:
    changes = vault.index.changes_since(before.cursor if before and before.model == embedder.identity else None)
    if before and not changes.reset and changes.cursor == before.cursor:
        return before
    status = VectorStatus(embedder.identity, changes.cursor, embedder.dimensions)
    with saving(vault, "neural", before, changes.cursor) as db:
        if db is None:
            return None
        if changes.reset:
            db.execute("delete from blocks")
            db.execute("delete from pending")
        else:
            replace_vectors(db, [*changes.removed, *changes.changed], Matrix.empty(embedder.dimensions))
        db.executemany("insert or replace into pending (key) values (?)", [(key,) for key in changes.changed])
        write_status(db, status)
    return status


def _embed(vault: Vault, embedder: Embedder, before: VectorStatus, keys: list[int]) -> VectorStatus | None:
    entries = vault.index.by_keys(keys)
    parts = [Matrix.empty(embedder.dimensions)]
    for key, body, _ in vault.index.bodies(entries):
        vectors = embedder.embed_note(entries[key].title, body)
        parts.append(Matrix(np.full(len(vectors), key, np.int64), vectors))
    status = replace(before, drift=before.drift + len(keys))
    with saving(vault, "neural", before, before.cursor) as db:
        if db is None:
            return None
        replace_vectors(db, (), Matrix.joined(parts))
        db.executemany("delete from pending where key = ?", [(key,) for key in keys])
        write_status(db, status)
    return status
