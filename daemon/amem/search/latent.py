"""Latent semantic analysis of the vault itself: words that occur together come to point the same way."""

import json
import sqlite3
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from amem.search.matrix import Floats, Matrix, pack, unit, unpack
from amem.search.term_counts import TermCounter

DIMENSIONS = 128
MOST_TERMS = 40_000
_NOTES_PER_DIMENSION = 3
_SPARE_DIMENSIONS = 12
_POWER_ITERATIONS = 2


@dataclass(frozen=True, slots=True)
class TermSpace:
    numbers: dict[str, int]
    rarities: Floats
    vectors: Floats  # one row for each term


def fit(notes: Iterable[tuple[int, str]]) -> tuple[TermSpace, Matrix] | None:
    """The space of these notes, and their vectors in it. None if they share too few words."""
    from scipy.sparse import csr_array

    counter = TermCounter()
    counted = {key: counter.count(text) for key, text in notes}
    if not counter.numbers:
        return None
    found, counts = (np.concatenate(column) for column in zip(*counted.values(), strict=True))
    starts = np.cumsum([0, *(len(row) for row, _ in counted.values())], dtype=np.int32)
    keys = np.array(list(counted), np.int64)
    del counted
    holders = np.bincount(found, minlength=len(counter.numbers))
    # A word in one note ties it to no other.
    kept = np.sort(np.argsort(-holders, kind="stable")[: min(MOST_TERMS, int((holders > 1).sum()))])
    dimensions = min(DIMENSIONS, len(keys) // _NOTES_PER_DIMENSION, len(kept) // 2)
    if dimensions < 2:
        return None
    rarities = np.log((len(keys) + 1) / np.maximum(holders, 1)).astype(np.float32)
    weights = csr_array((counts * rarities[found], found, starts), shape=(len(keys), len(holders)))[:, kept]
    lengths = np.sqrt(weights.multiply(weights).sum(axis=1))
    weights.data /= np.repeat(np.maximum(lengths, 1e-9), np.diff(weights.indptr))
    vectors = _main_directions(weights, dimensions)
    names = list(counter.numbers)
    space = TermSpace({names[old]: new for new, old in enumerate(kept.tolist())}, rarities[kept], vectors)
    return space, Matrix(keys, unit(weights @ vectors))


def _main_directions(weights: Any, dimensions: int) -> Floats:
    """The leading right singular vectors, by the randomised method of Halko, Martinsson and Tropp."""
    width = min(dimensions + _SPARE_DIMENSIONS, *weights.shape)
    by_term = np.random.default_rng(0).standard_normal((weights.shape[1], width), np.float32)
    # A small vault can afford to converge.
    for _ in range(_POWER_ITERATIONS + 1 if weights.shape[0] > 3000 else 8):
        by_term = weights.T @ _orthonormal(weights @ by_term)
    return _orthonormal(by_term, dimensions)


def _orthonormal(columns: Floats, most: int | None = None) -> Floats:
    """Left singular vectors, strongest first, through the small Gram matrix: several times faster than QR."""
    precise = columns.astype(np.float64)
    squares, directions = np.linalg.eigh(precise.T @ precise)
    strongest = np.flatnonzero(squares > squares[-1] * 1e-9)[::-1][:most]
    return np.ascontiguousarray(columns @ (directions[:, strongest] / np.sqrt(squares[strongest])).astype(np.float32))


def store_space(db: sqlite3.Connection, space: TermSpace) -> None:
    packed, size = pack(space.vectors), 2 * space.vectors.shape[1]
    rarities = space.rarities.tolist()
    rows = ((term, rarities[row], packed[row * size : (row + 1) * size]) for term, row in space.numbers.items())
    db.executemany("insert into terms values (?, ?, ?)", rows)


def load_space(db: sqlite3.Connection, dimensions: int, terms: Iterable[str]) -> TermSpace:
    """The part of the stored space that holds these terms."""
    query = "select term, rarity, vector from terms where term in (select value from json_each(?))"
    rows = db.execute(query, (json.dumps(list(terms)),)).fetchall()
    return TermSpace(
        {row[0]: number for number, row in enumerate(rows)},
        np.array([row[1] for row in rows], np.float32),
        unpack(b"".join(row[2] for row in rows), dimensions),
    )


def fold_in(notes: Iterable[tuple[int, str]], space_of: Callable[[Iterable[str]], TermSpace]) -> Matrix:
    """Vectors for notes in a fitted space, at a cost that does not depend on the size of the vault."""
    counter = TermCounter()
    counted = {key: counter.count(text) for key, text in notes}
    space = space_of(counter.numbers)
    rows_of = np.array([space.numbers.get(term, -1) for term in counter.numbers], np.int32)
    vectors = np.zeros((len(counted), space.vectors.shape[1]), np.float32)
    for vector, (found, counts) in zip(vectors, counted.values(), strict=True):
        known = rows_of[found] >= 0
        rows = rows_of[found[known]]
        vector += (counts[known] * space.rarities[rows]) @ space.vectors[rows]
    return Matrix(np.array(list(counted), np.int64), unit(vectors))
