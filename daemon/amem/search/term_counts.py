"""Notes as counts of numbered terms, fast enough for a whole vault."""

import json
import re
from array import array
from collections import defaultdict
from collections.abc import Iterator
from itertools import count

import numpy as np
from numpy.typing import NDArray

from amem.text.words import pieces, terms_of_piece
from amem.vault.index import Index

Counts = tuple[NDArray[np.int32], NDArray[np.float32]]  # term numbers, and the damped count of each
# A note's start says what it is about; the keyword index holds the rest.
MOST_CHARS = 20_000
TITLE_REPEATS = 2
_LONGEST_TERM = 30
_MOST_REMEMBERED = 200_000
_ADDRESS = re.compile(r"http(?:s?://[^\s)>]++)")


class TermCounter(dict[bytes, bytes]):
    """Numbers the terms of each distinct piece of text only once. The numbers are packed, so that they join quickly."""

    def __init__(self) -> None:
        self.numbers: dict[str, int] = defaultdict(count().__next__)

    def __missing__(self, piece: bytes) -> bytes:
        if len(self) > _MOST_REMEMBERED:
            self.clear()
        numbers = [self.numbers[term] for term in terms_of_piece(piece) if len(term) <= _LONGEST_TERM]
        packed = self[piece] = array("i", numbers).tobytes()
        return packed

    def count(self, text: str) -> Counts:
        numbers = np.frombuffer(b"".join(map(self.__getitem__, pieces(_ADDRESS.sub(" ", text)))), np.int32)
        distinct, counts = np.unique(numbers, return_counts=True)
        return distinct, 1 + np.log(counts, dtype=np.float32)


def note_texts(index: Index, keys: list[int]) -> Iterator[tuple[int, str]]:
    """(key, the text that stands for the note), in key order."""
    query = (
        "select key, title, aliases, tags, substr(body, 1, ?) from notes join texts using (key)"
        " where key in (select value from json_each(?)) order by key"
    )
    keys = sorted(keys)
    for start in range(0, len(keys), 500):
        rows = index.db.execute(query, (MOST_CHARS, json.dumps(keys[start : start + 500]))).fetchall()
        for key, title, aliases, tags, body in rows:
            yield key, "\n".join([*[title] * TITLE_REPEATS, aliases, tags, body])
