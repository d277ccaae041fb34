"""Fitting the latent space, and folding changed notes into it."""

import os
from collections.abc import Iterator
from dataclasses import replace

from amem.home.progress import progress
from amem.search import latent
from amem.search.matrix import Matrix, replace_vectors
from amem.search.term_counts import note_texts
from amem.search.vector_store import VectorStatus, open_store, saving, write_status
from amem.vault.index import ChangedKeys
from amem.vault.vault import Vault

# A larger vault is fitted on an even sample, which bounds time and memory; the other notes are folded in.
MOST_FITTED_NOTES = 12_000
_FOLDED_AT_ONCE = 5000


def refit(vault: Vault, before: VectorStatus) -> None:
    """Searches use the old vectors until the new ones replace them, all at once."""
    index = vault.index
    cursor = index.cursor()
    keys = [row[0] for row in index.db.execute("select key from notes order by path").fetchall()]
    size = min(len(keys), MOST_FITTED_NOTES)
    sample = [keys[number * len(keys) // size] for number in range(size)]
    fitted = latent.fit(progress(note_texts(index, sample), size, "Learning the vocabulary"))
    parts = []
    if fitted:
        space, first = fitted
        rest = sorted(set(keys).difference(sample))
        parts = [first, *(latent.fold_in(note_texts(index, batch), lambda _: space) for batch in _batches(rest))]
    with saving(vault, "latent", before, cursor) as db:
        if db is None:
            return
        db.execute("delete from blocks")
        db.execute("delete from terms")
        if fitted:
            latent.store_space(db, space)
            replace_vectors(db, (), Matrix.joined(parts))
        dimensions = parts[0].vectors.shape[1] if parts else 0
        write_status(db, VectorStatus(os.urandom(8).hex(), cursor, dimensions, len(keys)))


def follow(vault: Vault, before: VectorStatus, changes: ChangedKeys) -> None:
    store = open_store(vault, "latent")
    parts = [
        latent.fold_in(note_texts(vault.index, batch), lambda terms: latent.load_space(store, before.dimensions, terms))
        for batch in list(_batches(changes.changed)) or [[]]
    ]
    with saving(vault, "latent", before, changes.cursor) as db:
        if db is not None:
            replace_vectors(db, changes.removed, Matrix.joined(parts))
            drift = before.drift + len(changes.changed) + len(changes.removed)
            write_status(db, replace(before, cursor=changes.cursor, drift=drift))


def _batches(keys: list[int]) -> Iterator[list[int]]:
    return (keys[start : start + _FOLDED_AT_ONCE] for start in range(0, len(keys), _FOLDED_AT_ONCE))
