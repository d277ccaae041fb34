"""From wordings to vectors: a term weighs more the more a note says it, and the fewer other notes do."""

import math
import sys
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain, count

import numpy as np

from amem.skills.find.profile import COMMAND_MARK, Wording
from amem.skills.find.vectors import LENGTH, Vector

# A word in one note weighs no more than a word in three, so a new job is found on weights that predate it.
_RAREST = 3
_WORDS_KEPT = 48
_PLACES_KEPT = 6
_PLACE_WEIGHT = 2.0
# As if the vault had this many more notes on other things: in a vault of three, what they share still counts.
_UNSEEN_NOTES = 60


class Weighing:
    """The wordings of some notes, each with the note's places. Their terms are numbered, for numpy."""

    def __init__(self, notes: Iterable[tuple[Wording, Sequence[str]]]) -> None:
        numbers: dict[str, int] = defaultdict(count().__next__)
        self._notes = deque(
            (np.fromiter(map(numbers.__getitem__, [*wording.terms.splitlines(), *places]), np.int32), wording.amounts)
            for wording, places in notes
        )
        self.terms = list(map(sys.intern, numbers))

    def spreads(self) -> dict[str, int]:
        """How many of these notes have each term, but for the rarest."""
        holders = np.zeros(len(self.terms), np.int32)
        for numbers, _ in self._notes:
            holders[numbers] += 1
        return {term: spread for term, spread in zip(self.terms, holders.tolist(), strict=True) if spread > _RAREST}

    def vectors(self, notes: int, spreads: Mapping[str, int]) -> Iterator[Vector]:
        """In a vault of that many notes. It uses up the wordings, so that both are not in memory at once."""
        size, terms = notes + _UNSEEN_NOTES, np.array(self.terms, object)
        rarities = np.array([_rarity(term, spreads.get(term, _RAREST), size) for term in self.terms])
        while self._notes:
            numbers, amounts = self._notes.popleft()
            weights, words = rarities[numbers], len(amounts) // 8
            weights[:words] *= np.frombuffer(amounts)
            weights[words:] *= _PLACE_WEIGHT
            heaviest = (-weights).argsort(kind="stable")
            is_word = heaviest < words
            kept = heaviest[np.where(is_word, is_word.cumsum() <= _WORDS_KEPT, (~is_word).cumsum() <= _PLACES_KEPT)]
            scale = LENGTH / (math.hypot(*weights[kept].tolist()) or 1)
            yield dict(zip(terms[numbers[kept]].tolist(), (weights[kept] * scale).astype(int).tolist(), strict=True))


def likenesses(others: Mapping[int, list[int]], vector_of: Callable[[int], Vector]) -> Iterator[list[int]]:
    """For each note in turn, its `likeness` to each of its others."""
    rows = {node: row for row, node in enumerate({*others, *chain.from_iterable(others.values())})}
    numbers: dict[str, int] = defaultdict(count(1).__next__)
    terms, weights = np.zeros((2, len(rows), _WORDS_KEPT + _PLACES_KEPT), np.int32)
    for row, vector in enumerate(map(vector_of, rows)):
        terms[row, : len(vector)] = list(map(numbers.__getitem__, vector))
        weights[row, : len(vector)] = list(vector.values())
    own_weights = np.zeros(len(numbers) + 1, np.int32)
    for node, nodes in others.items():
        own, theirs = terms[rows[node]], np.array([rows[other] for other in nodes], int)
        own_weights[own] = weights[rows[node]]
        yield np.vecdot(own_weights.take(terms.take(theirs, 0)), weights.take(theirs, 0)).tolist()
        own_weights[own] = 0


def _rarity(term: str, spread: int, size: int) -> float:
    # Where one job is most of a vault, its commands are no less telling for that.
    return math.log(size / (_RAREST if 2 * spread > size and term[0] == COMMAND_MARK else spread))
