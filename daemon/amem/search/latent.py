"""Latent semantic analysis of the vault itself: words that occur together come to point the same way."""

import json
import sqlite3
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from amem.search.matrix import Floats, Matrix, pack, unit, unpack
from amem.search.term_counts import TermCounter
from amem.vault.hashing import number_of

DIMENSIONS = 128
MOST_TERMS = 40_000
_NOTES_PER_DIMENSION = 3
_SPARE_DIMENSIONS = 12
_POWER_ITERATIONS = 2
_CELLS_AT_ONCE = 1000  # small enough for the processor's cache


@dataclass(frozen=True, slots=True)
class TermSpace:
    numbers: dict[str, int]
    rarities: Floats
    vectors: Floats  # one row for each term


class _SparseMatrix:
    """Rows with the same number of cells are stacked, so that a product is a few thousand small dense ones."""

    def __init__(self, rows: NDArray[np.int32], columns: NDArray[np.int32], values: Floats, height: int) -> None:
        self.height = height
        sizes = np.bincount(rows, minlength=height)
        starts = np.cumsum(sizes) - sizes
        # numpy sorts 16-bit numbers several times as fast.
        by_row = np.argsort(rows.astype(np.min_scalar_type(height)), kind="stable")
        self._stacks = []
        for size in np.unique(sizes[sizes > 0]):
            alike = np.flatnonzero(sizes == size)
            step = max(1, _CELLS_AT_ONCE // size)
            for first in range(0, len(alike), step):
                stacked = alike[first : first + step]
                cells = by_row[starts[stacked, None] + np.arange(size)]
                self._stacks.append((stacked, columns[cells], values[cells][:, None, :]))

    def __matmul__(self, dense: Floats) -> Floats:
        product = np.zeros((self.height, dense.shape[1]), np.float32)
        for rows, columns, values in self._stacks:
            product[rows] = (values @ dense.take(columns, axis=0))[:, 0]
        return product


def fit(notes: Iterable[tuple[int, str]]) -> tuple[TermSpace, Matrix] | None:
    """The space of these notes, and their vectors in it. None if they share too few words."""
    counter = TermCounter()
    counted = {key: counter.count(text) for key, text in notes}
    if not counter.numbers:
        return None
    found, counts = (np.concatenate(column) for column in zip(*counted.values(), strict=True))
    rows = np.repeat(np.arange(len(counted), dtype=np.int32), [len(row) for row, _ in counted.values()])
    keys = np.array(list(counted), np.int64)
    del counted
    holders = np.bincount(found, minlength=len(counter.numbers))
    # A word in one note ties it to no other.
    kept = np.sort(np.argsort(-holders, kind="stable")[: min(MOST_TERMS, int((holders > 1).sum()))])
    dimensions = min(DIMENSIONS, len(keys) // _NOTES_PER_DIMENSION, len(kept) // 2)
    if dimensions < 2:
        return None
    rarities = np.log((len(keys) + 1) / holders[kept]).astype(np.float32)
    column_of = np.full(len(holders), -1, np.int32)
    column_of[kept] = np.arange(len(kept))
    is_kept = column_of[found] >= 0
    rows, columns = rows[is_kept], column_of[found[is_kept]]
    weights = counts[is_kept] * rarities[columns]
    weights /= np.sqrt(np.bincount(rows, weights**2))[rows]
    by_note = _SparseMatrix(rows, columns, weights, len(keys))
    by_term = _SparseMatrix(columns, rows, weights, len(kept))
    vectors = _main_directions(by_note, by_term, dimensions)
    names = list(counter.numbers)
    space = TermSpace({names[old]: new for new, old in enumerate(kept.tolist())}, rarities, vectors)
    return space, Matrix(keys, unit(by_note @ vectors))


def _main_directions(matrix: _SparseMatrix, transposed: _SparseMatrix, dimensions: int) -> Floats:
    """The leading right singular vectors, by the randomised method of Halko, Martinsson and Tropp."""
    width = min(dimensions + _SPARE_DIMENSIONS, matrix.height, transposed.height)
    directions = np.random.default_rng(0).standard_normal((transposed.height, width), np.float32)
    # A small vault can afford to converge.
    for _ in range(_POWER_ITERATIONS + 1 if matrix.height > 3000 else 8):
        directions = transposed @ _orthonormal(matrix @ directions)
    return _orthonormal(directions, dimensions)


def _orthonormal(columns: Floats, most: int | None = None) -> Floats:
    """Left singular vectors, strongest first, through the small Gram matrix: several times faster than QR."""
    precise = columns.astype(np.float64)
    squares, directions = np.linalg.eigh(precise.T @ precise)
    strongest = np.flatnonzero(squares > squares[-1] * 1e-9)[::-1][:most]
    return np.ascontiguousarray(columns @ (directions[:, strongest] / np.sqrt(squares[strongest])).astype(np.float32))


def store_space(db: sqlite3.Connection, space: TermSpace) -> None:
    packed, size = pack(space.vectors), 2 * space.vectors.shape[1]
    rarities = space.rarities.tolist()
    rows = (
        (number_of(term), rarities[row], packed[row * size : (row + 1) * size]) for term, row in space.numbers.items()
    )
    db.executemany("insert into terms values (?, ?, ?)", rows)


def load_space(db: sqlite3.Connection, dimensions: int, terms: Iterable[str]) -> TermSpace:
    """The part of the stored space that holds these terms."""
    query = "select term, rarity, vector from terms where term in (select value from json_each(?))"
    by_hash = {number_of(term): term for term in terms}
    rows = db.execute(query, (json.dumps(list(by_hash)),)).fetchall()
    return TermSpace(
        {by_hash[row[0]]: number for number, row in enumerate(rows)},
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
