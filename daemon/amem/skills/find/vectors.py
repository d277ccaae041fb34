"""A note as a vector of weighted terms: TF-IDF, in whole numbers, so that every pass gets the same answer."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain

from amem.skills.find.profile import COMMAND_MARK
from amem.text.words import terms

Vector = dict[str, int]  # heaviest first

LENGTH = 1000  # of every vector
SAME = LENGTH * LENGTH  # the likeness of a note and its copy
# Leads the term of a place in the vault: a note that it links to, one that links to it, or its folder.
PLACE_MARK = "#"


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
