"""Note vectors as one matrix: stored in blocks, and kept in memory between searches."""

import sqlite3
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from amem.search.vector_store import Space, VectorStatus

Floats = NDArray[np.float32]
Keys = NDArray[np.int64]
BLOCK_KEYS = 128
# A unit vector's components are stored as 16-bit integers, which numpy converts far faster than 16-bit floats.
_SCALE = 32_000


@dataclass(frozen=True, slots=True)
class Matrix:
    """Unit vectors in key order. A note may have several, one for each of its parts."""

    keys: Keys
    vectors: Floats

    @classmethod
    def empty(cls, dimensions: int) -> Self:
        return cls(np.zeros(0, np.int64), np.zeros((0, dimensions), np.float32))

    @classmethod
    def joined(cls, parts: list[Self]) -> Self:
        keys = np.concatenate([part.keys for part in parts])
        order = np.argsort(keys, kind="stable")
        return cls(keys[order], np.concatenate([part.vectors for part in parts])[order])

    def between(self, first: int, last: int) -> Self:
        """The rows of the notes with keys from `first` to `last`."""
        rows = slice(*np.searchsorted(self.keys, [first, last + 1]))
        return type(self)(self.keys[rows], self.vectors[rows])


_loaded: dict[Space, tuple[VectorStatus, Matrix]] = {}


def unit(vectors: Floats) -> Floats:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)


def pack(vectors: Floats) -> bytes:
    return np.rint(vectors * _SCALE).astype("<i2").tobytes()


def unpack(data: bytes, dimensions: int) -> Floats:
    return np.frombuffer(data, "<i2").reshape(-1, dimensions) * np.float32(1 / _SCALE)


def load_matrix(db: sqlite3.Connection, space: Space, status: VectorStatus) -> Matrix:
    known = _loaded.get(space)
    if known is None or known[0] != status:
        rows = db.execute("select keys, vectors from blocks order by number").fetchall()
        keys = np.frombuffer(b"".join(row[0] for row in rows), "<i8")
        matrix = Matrix(keys, unpack(b"".join(row[1] for row in rows), status.dimensions))
        known = _loaded[space] = (status, matrix)
    return known[1]


def replace_vectors(db: sqlite3.Connection, outdated: Iterable[int], new: Matrix) -> None:
    """Drop the vectors of the `outdated` notes and store the new ones. Call it inside a transaction."""
    dropped = np.unique(np.concatenate([np.fromiter(outdated, np.int64), new.keys]))
    for number in np.unique(dropped // BLOCK_KEYS).tolist():
        first, last = number * BLOCK_KEYS, (number + 1) * BLOCK_KEYS - 1
        block = new.between(first, last)
        if row := db.execute("select keys, vectors from blocks where number = ?", (number,)).fetchone():
            keys = np.frombuffer(row[0], "<i8")
            kept = ~np.isin(keys, dropped[slice(*np.searchsorted(dropped, [first, last + 1]))])
            block = Matrix.joined([Matrix(keys[kept], unpack(row[1], new.vectors.shape[1])[kept]), block])
        db.execute("delete from blocks where number = ?", (number,))
        if len(block.keys):
            values = (number, block.keys.astype("<i8").tobytes(), pack(block.vectors))
            db.execute("insert into blocks values (?, ?, ?)", values)
