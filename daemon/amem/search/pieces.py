"""A note's body in pieces, and which of them make one passage. No query changes them."""

import re
from functools import lru_cache
from itertools import pairwise, takewhile
from typing import NamedTuple

from amem.text.passages import is_lead_in
from vault_schema.markdown import block_starts, plain_text
from vault_schema.text import squeeze

MAX_LINES = 14
MAX_CHARS = 900
# A passage may grow to this size to take in the code that it speaks of.
_MAX_LINES_WITH_CODE = 30
_MAX_CHARS_WITH_CODE = 2000
_PIECES_TO_CODE = 3
_ENOUGH_CHARS = 200
_BETWEEN_BLOCKS = " \t>-*_"
_MARKERS = re.compile(r"^[\s>*-]*+#++|\s#++\s*+$")
_PICTURE_OR_LINKS = re.compile(
    r"[\s>]*+(?:[-*+] |\d++[.)] )?(?:!\[[^\n]*+|\[\[[^\[\]]*+\]\]|\[[^\[\]]*+\]\([^()]*+\)|#[^\s#]++|\s)*+"
)


class Piece(NamedTuple):
    """A block, or a part of a long one."""

    first: int
    last: int
    kind: str
    heading: str
    size: int
    is_lead_in: bool


@lru_cache(maxsize=500)
def cut_into_pieces(text: str, first_line: int, is_canvas: bool) -> list[Piece]:
    """Remembered, since an agent's searches often meet the same notes."""
    lines = dict(enumerate(text.split("\n"), first_line))
    if is_canvas:
        return [Piece(number, number, "card", "", len(line), False) for number, line in lines.items() if line]
    pieces: list[Piece] = []
    heading = ""
    starts = block_starts(text, first_line)
    for first, following in pairwise([*starts, first_line + len(lines)]):
        kind: str = starts[first]
        end = following - 1
        while end > first and not lines[end].strip(_BETWEEN_BLOCKS):
            end -= 1
        if kind == "heading":
            heading = squeeze(plain_text(_MARKERS.sub("", lines[first][:MAX_CHARS])))
        elif kind != "code" and all(_PICTURE_OR_LINKS.fullmatch(lines[number]) for number in range(first, end + 1)):
            kind = "links"
        while first <= end:
            last, size = first, len(lines[first])
            while last < min(end, first + MAX_LINES - 1) and size + len(lines[last + 1]) < MAX_CHARS:
                last += 1
                size += len(lines[last]) + 1
            pieces.append(Piece(first, last, kind, heading, size, is_lead_in(lines[last].rstrip())))
            first = last + 1
    return pieces


def reach(pieces: list[Piece], start: int, most_lines: int = MAX_LINES, most_chars: int = MAX_CHARS) -> int:
    """The last piece that a passage which opens at `start` may hold."""
    opening = pieces[start]
    size = 0 if opening.kind == "heading" else opening.size
    for end in range(start + 1, len(pieces)):
        piece = pieces[end]
        size += piece.size
        if piece.kind in ("heading", "card") or piece.last - opening.first >= most_lines or size > most_chars:
            return end - 1
    return len(pieces) - 1


def widened(pieces: list[Piece], start: int, end: int) -> list[Piece]:
    """A heading says little without its text, a text without its code, and code without its lead-in."""
    if end == start and pieces[start].kind in ("heading", "links"):
        following = (at for at in range(start + 1, len(pieces)) if pieces[at].kind not in ("heading", "links"))
        end = next(following, end)
        if end > reach(pieces, start):
            start = end = start or end
    while end < reach(pieces, start) and sum(piece.size for piece in pieces[start : end + 1]) < _ENOUGH_CHARS:
        end += 1
    has_code = any(piece.kind == "code" for piece in pieces[start : end + 1])
    follows_code = start > 0 and pieces[start - 1].kind == "code"
    if not has_code and follows_code and not pieces[end].is_lead_in and _reach_with_code(pieces, start - 1) >= end:
        start -= 1
    if not has_code or pieces[end].is_lead_in or pieces[end].kind == "code":
        end = _end_of_code(pieces, start, end)
    if start and pieces[start].kind in ("code", "table") and _reach_with_code(pieces, start - 1) >= end:
        start -= 1
    return pieces[start : end + 1]


def _reach_with_code(pieces: list[Piece], start: int) -> int:
    return reach(pieces, start, _MAX_LINES_WITH_CODE, _MAX_CHARS_WITH_CODE)


def _end_of_code(pieces: list[Piece], start: int, end: int) -> int:
    """Of the code at `end` or soon after it, as far as it fits; else `end`."""
    ahead = range(end, _reach_with_code(pieces, start) + 1)
    first = next((at for at in ahead[: _PIECES_TO_CODE + 1] if pieces[at].kind == "code"), ahead.stop)
    return max(takewhile(lambda at: pieces[at].kind == "code", range(first, ahead.stop)), default=end)
