"""Telling that two texts are one: by the runs of words that they share."""

import re
from collections.abc import Iterable, Set
from itertools import filterfalse

from amem.text.words import words

_RUN_WORDS = 4
_COPIED_SHARE = 0.6
_FEWEST_RUNS = 100
_MOST_ORIGINALS = 30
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


def first_copies(texts: Iterable[str]) -> list[int | None]:
    """For each text, the position of an earlier one that is mostly the same text. A short one is nobody's copy."""
    originals: dict[int, set[int]] = {}
    found = []
    for at, runs in enumerate(map(word_runs, texts)):
        alike = (other for other, theirs in originals.items() if contained_share(runs, theirs) > _COPIED_SHARE)
        found.append(next(alike, None) if len(runs) > _FEWEST_RUNS else None)
        if found[-1] is None and len(runs) > _FEWEST_RUNS and len(originals) < _MOST_ORIGINALS:
            originals[at] = runs
    return found
