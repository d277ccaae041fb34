"""Telling that two texts are one: by the runs of words that they share."""

import re
from collections.abc import Set
from itertools import filterfalse

from amem.text.words import words

_RUN_WORDS = 4
_URL = re.compile(r"https?://\S++")


def word_runs(text: str, *, numbers: bool = True) -> set[int]:
    """A hash of each run of four words. Addresses are left out, since they differ between copies."""
    found = words(_URL.sub("", text))
    if not numbers:
        found = list(filterfalse(str.isdigit, found))
    return set(map(hash, zip(*(found[start:] for start in range(_RUN_WORDS)), strict=False)))


def contained_share(one: Set[object], other: Set[object]) -> float:
    """How much of the smaller is in the larger. It is high for an excerpt too."""
    return len(one & other) / (min(len(one), len(other)) or 1)


def common_share(one: Set[object], other: Set[object]) -> float:
    """How much of both is in each. It is high only if neither adds much."""
    return len(one & other) / (len(one | other) or 1)
