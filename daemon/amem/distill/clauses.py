"""Cuts a long sentence down to the part that matters, where a reader would cut it."""

import re
from collections.abc import Callable

from amem.text.words import word_count

_CUT = re.compile(r"(?P<firm>[;:](?=\s)|\s[—–-](?=\s)|[；：])|(?P<soft>,(?=\s)|\s(?=\()|[，、])|\s|(?<=[^\x00-\u2fff])")
_EDGES = " \n,;:—–-，；：、"
# What it costs to begin and to end at each kind of cut, in the unit of `worth`.
_COSTS: dict[str | None, tuple[int, int]] = {"edge": (0, 0), "firm": (3, 1), "soft": (7, 3), None: (12, 10)}
_INSIDE_BRACKETS = 12


def best_stretch(text: str, most: int, worth: Callable[[str], float]) -> tuple[int, int]:
    """The start and end of the most worthwhile stretch of at most `most` words."""
    if word_count(text) <= most:
        return 0, len(text)
    cuts = [(0, "edge"), *((cut.end(), cut.lastgroup) for cut in _CUT.finditer(text)), (len(text), "edge")]
    # Never inside code or bold text, and seldom inside brackets or quotation marks.
    cuts = [(at, kind) for at, kind in cuts if not (text.count("`", 0, at) % 2 or text.count("**", 0, at) % 2)]
    depths = {at: text.count("(", 0, at) > text.count(")", 0, at) or text.count('"', 0, at) % 2 for at, _ in cuts}
    best = (float("-inf"), 0, 0)
    for position, (start, start_kind) in enumerate(cuts):
        opening = _COSTS[start_kind][0] + _INSIDE_BRACKETS * (depths[start] or text[start:].lstrip().startswith("("))
        ends = [
            (end, kind) for end, kind in cuts[position + 1 : position + 4 * most] if word_count(text[start:end]) <= most
        ]
        for end, end_kind in (cut for cut in ends if cut[1] or cut is ends[-1]):
            cost = opening + _COSTS[end_kind][1] + _INSIDE_BRACKETS * depths[end]
            best = max(best, (worth(text[start:end]) + word_count(text[start:end]) / 8 - cost, -start, end))
    start, end = -best[1], best[2]
    piece = text[start:end]
    return end - len(piece.lstrip(_EDGES)), start + len(piece.rstrip(_EDGES))
