"""A note as a vector of weighted terms: TF-IDF, in whole numbers, so that every pass gets the same answer."""

import math
import sys
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, repeat
from operator import mul

from amem.skills.find.profile import COMMAND_MARK, Wording
from amem.text.words import terms

Vector = dict[str, int]  # heaviest first

LENGTH = 1000  # of every vector
SAME = LENGTH * LENGTH  # the likeness of a note and its copy
# Leads the term of a place in the vault: a note that it links to, one that links to it, or its folder.
PLACE_MARK = "#"
# A word in one note weighs no more than a word in three, so a new job is found on weights that predate it.
RAREST = 3
_WORDS_KEPT = 48
_PLACES_KEPT = 6
_PLACE_WEIGHT = 2.0
# As if the vault had this many more notes on other things: in a vault of three, what they share still counts.
_UNSEEN_NOTES = 60


class Weights:
    """Turns wordings into vectors. `spreads` gives how many notes have each term, where more than RAREST do."""

    def __init__(self, notes: int, spreads: Mapping[str, int]) -> None:
        size = notes + _UNSEEN_NOTES
        self._rarest = math.log(size / RAREST)
        self._rarity = {term: math.log(size / spread) for term, spread in spreads.items()}
        # Where one job is most of a vault, its commands are no less telling for that.
        common = (term for term, spread in spreads.items() if term[0] == COMMAND_MARK and 2 * spread > size)
        self._rarity |= dict.fromkeys(common, self._rarest)

    def vector(self, wording: Wording, places: Iterable[str] = ()) -> Vector:
        rarity, rarest = self._rarity.get, self._rarest
        weights = dict(zip(wording, map(mul, wording.values(), map(rarity, wording, repeat(rarest))), strict=True))
        near = {place: _PLACE_WEIGHT * rarity(place, rarest) for place in places}
        kept = [*_heaviest(weights, _WORDS_KEPT), *_heaviest(near, _PLACES_KEPT)]
        weights |= near
        scale = LENGTH / (math.hypot(*map(weights.__getitem__, kept)) or 1)
        kept.sort(key=weights.__getitem__, reverse=True)
        return {sys.intern(term): int(weights[term] * scale) for term in kept}


def _heaviest(weights: dict[str, float], count: int) -> list[str]:
    return sorted(weights, key=weights.__getitem__, reverse=True)[:count]


def likeness(a: Vector, b: Vector) -> int:
    return sum([a[term] * b[term] for term in a.keys() & b.keys()])


def common_ground(group: Sequence[Vector]) -> int:
    """What three quarters of the notes share, besides the word that they share most.

    Notes on one tool have its name in common and little else.
    """
    holders = Counter(chain.from_iterable(group))
    parts = {
        term: sorted(vector.get(term, 0) for vector in group)[len(group) // 2] ** 2
        for term, count in holders.items()
        if count >= 0.75 * len(group) and term[0] != PLACE_MARK
    }
    most_shared = max((term for term in parts if term[0] != COMMAND_MARK), key=lambda t: (parts[t], t), default="")
    return sum(part for term, part in parts.items() if term != most_shared and not _only_runs(term, most_shared))


def _only_runs(term: str, word: str) -> bool:
    """Running the program of that name is the same evidence again."""
    return term[0] == COMMAND_MARK and terms(term) == [word]
