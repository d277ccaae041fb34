"""A PDF's lines in reading order, built from the place and font of each letter."""

import heapq
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from itertools import groupby, pairwise, takewhile
from statistics import median
from typing import NamedTuple

from amem.capture.pdf_columns import NARROWEST_COLUMN, Stretch, regions
from amem.capture.scripts import script
from amem.text.escaping import visible

# TeX's ≠ and ↦ are each two signs, which read as "6=" and "7→".
_EQUATION = re.compile(r"[∑∏∫√]| 6= | 7→ |[_^₀-₉].* [=≤≥≈] | [=≤≥≈] .*[_^₀-₉]\(|=.*\(\d{1,2}\)$")
_PLAIN_NAMES = re.compile(r"[A-Za-z\d₀-₉ ,.:;-]*")
_ACCENTS = dict(
    zip("`´ˆ˜¯˘˙¨˚˝ˇ¸˛", "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328", strict=True)
)
# Distances are in ems.
_WORD_GAP = 0.15
_CELL_GAP = 0.8
_TALLEST_CELL = 8  # lines
_ACCENT_REACH = 200  # letters
_MOST_ORDERED_LINES = 600
_MOST_UNDERSCORES = 200  # on a page


class PdfLetter(NamedTuple):
    text: str
    left: float
    right: float
    baseline: float
    size: float
    font: str  # "code", "math" or "text"
    turn: int  # in quarters
    follows_space: bool


class PdfCell(NamedTuple):
    text: str
    left: float
    right: float


class PdfLine(NamedTuple):
    text: str
    cells: tuple[PdfCell, ...]  # the parts between wide gaps
    left: float
    right: float
    baseline: float  # upwards
    size: float
    pitch: float  # the width of a space in code
    is_code: bool
    has_math: bool
    is_upright: bool
    ends_in_code: bool


def build_lines(letters: list[PdfLetter], boxes: list[tuple[float, float, float, float]]) -> list[PdfLine]:
    """`boxes` are the bounds of whatever else the page draws."""
    letters = _with_underscores(_with_accents(letters), boxes)
    turn = Counter(letter.turn for letter in letters).most_common(1)[0][0] if letters else 0
    # The tall brackets of a formula have no Unicode, and a line of their own.
    letters = [letter for letter in letters if letter.text != "\ufffd" or letter.font != "math"]
    lines = []
    for part in _parts(letters, turn):
        rows = (row for row in _rows(part) if any(visible(one.text).strip() for one in row))
        lines += _in_reading_order([_line(row, turn) for row in rows])
    return lines


def _parts(letters: list[PdfLetter], turn: int) -> Iterator[list[PdfLetter]]:
    """The letters of each column and of what spans the columns. Text that is turned comes last."""
    runs, stretches = _runs([letter for letter in letters if letter.turn == turn], _CELL_GAP), []
    for place, run in enumerate(runs):
        tallest, left, right = max(run, key=lambda letter: letter.size), run[0].left, run[-1].right
        is_prose = right - left > NARROWEST_COLUMN * tallest.size and any(one.font == "text" for one in run)
        stretches.append(Stretch(place, left, right, tallest.baseline, tallest.size, is_prose))
    for region in regions(stretches):
        yield [letter for stretch in sorted(region) for letter in runs[stretch.place]]
    yield [letter for letter in letters if letter.turn != turn]


def _runs(letters: list[PdfLetter], widest_gap: float) -> list[list[PdfLetter]]:
    runs: list[list[PdfLetter]] = []
    for before, letter in pairwise([*letters[:1], *letters]):
        if not runs or not _is_level(before, letter) or abs(letter.left - before.right) > widest_gap * letter.size:
            runs.append([])
        runs[-1].append(letter)
    return runs


def _rows(letters: list[PdfLetter]) -> list[list[PdfLetter]]:
    """A run of letters joins an earlier line at its height if it touches that line, or is the next cell of a table."""
    rows: list[list[PdfLetter]] = []
    for run in _runs(letters, 3):
        first = max(run[:8], key=lambda letter: letter.size)
        for age, row in enumerate(reversed(rows[-_MOST_ORDERED_LINES:])):
            if _is_level(tallest := max(row[:8], key=lambda letter: letter.size), first):
                left, right = min(one.left for one in row), max(one.right for one in row)
                gap = max(run[0].left - right, left - run[-1].right)
                is_free = not any(run[0].left < (one.left + one.right) / 2 < run[-1].right for one in row)
                is_prose = age > 0 and min(right - left, run[-1].right - run[0].left) > NARROWEST_COLUMN * first.size
                is_cell = age < _TALLEST_CELL and 0.5 < first.size / tallest.size < 2
                if is_free and not is_prose and (is_cell or gap < 0.6 * first.size):
                    row += run
                    break
        else:
            rows.append(run)
    return rows


def _is_level(one: PdfLetter, other: PdfLetter) -> bool:
    return one.turn == other.turn and abs(one.baseline - other.baseline) < 0.6 * max(one.size, other.size)


def _with_accents(letters: list[PdfLetter]) -> list[PdfLetter]:
    """TeX draws an accent as a letter of its own, over or under another."""
    joined = set()
    for place, accent in enumerate(letters):
        middle = (accent.left + accent.right) / 2
        near = range(max(place - _ACCENT_REACH, 0), min(place + _ACCENT_REACH, len(letters)))
        for index in near if accent.text in _ACCENTS else ():
            base = letters[index]
            is_letter = base.text.isalpha() and base.text not in _ACCENTS
            if is_letter and base.left < middle < base.right and _is_level(base, accent):
                text = unicodedata.normalize("NFC", base.text.replace("ı", "i") + _ACCENTS[accent.text])
                letters[index] = base._replace(text=text)
                joined.add(place)
                break
    return [letter for place, letter in enumerate(letters) if place not in joined]


def _with_underscores(letters: list[PdfLetter], boxes: list[tuple[float, float, float, float]]) -> list[PdfLetter]:
    """TeX draws an underscore as a short rule, just after a letter."""
    rules = [(left, right, top) for left, bottom, right, top in boxes if top - bottom < 1 and 2 < right - left < 7]
    found = []
    for letter in letters:
        found.append(letter)
        for left, right, top in rules[:_MOST_UNDERSCORES]:
            if abs(left - letter.right) < letter.size / 7 and abs(top - letter.baseline) < letter.size / 7:
                found.append(letter._replace(text="_", left=letter.right, right=right, follows_space=False))
    return found


def _from_the_left(row: list[PdfLetter], size: float) -> list[PdfLetter]:
    """Small letters keep the order of drawing, so that the halves of a fraction do not mingle."""
    places = [row[0].left]
    for before, letter in pairwise(row):
        is_stacked = max(before.size, letter.size) < 0.9 * size and abs(letter.left - before.left) < 2 * size
        places.append(places[-1] if is_stacked else letter.left)
    return [row[index] for index in sorted(range(len(row)), key=places.__getitem__)]


def _without_line_number(letters: list[PdfLetter]) -> list[PdfLetter]:
    """A listing's numbers are smaller than its code, and not raised as a footnote's are."""
    number = list(takewhile(lambda letter: letter.text.isdigit() and letter.size < 0.9 * letters[-1].size, letters))
    code = letters[len(number) :]
    is_raised = letters[0].baseline - letters[-1].baseline > letters[-1].size / 10
    return code if not is_raised and all(letter.font == "code" for letter in code) else letters


def _line(row: list[PdfLetter], turn: int) -> PdfLine:
    sizes = Counter(round(letter.size, 1) for letter in row if letter.text.strip())
    size = max(sizes, key=lambda size: sizes[size] * size**3)
    row = _from_the_left(row, size)
    inked = _without_line_number([letter for letter in row if letter.text.strip()])
    baseline = Counter(one.baseline for one in row if round(one.size, 1) == size).most_common(1)[0][0]
    advances = [other.left - one.left for one, other in pairwise(inked) if other.left - one.right < size / 4]
    pitch = max(median(advances or [inked[0].right - inked[0].left]), size / 4)
    # Some typesetters make the spaces in code narrower than its letters.
    gaps = (other.left - one.right for one, other in pairwise(inked))
    pitch = min([pitch, *(gap for gap in gaps if gap > pitch / 2)])
    cells: list[list[PdfLetter]] = [[inked[0]]]
    laid_out = inked[0].text
    for before, letter in pairwise(inked):
        gap = letter.left - before.right
        is_apart = gap > _WORD_GAP * size or (letter.follows_space and gap > _WORD_GAP * size / 3)
        is_spaced = gap > pitch / 2 or (is_apart and (letter.font != "code" or before.font == "text"))
        laid_out += " " * max(round(gap / pitch - 0.2), is_spaced) + letter.text
        if gap > _CELL_GAP * size:
            cells.append([])
        cells[-1].append(letter._replace(text=" " + letter.text) if is_apart and cells[-1] else letter)
    parts = tuple(PdfCell(_text(cell, size, baseline), cell[0].left, cell[-1].right) for cell in cells)
    is_code = _is_code(inked)
    text = visible(laid_out) if is_code else " ".join(part.text for part in parts)
    if _is_right_to_left(text):
        parts = tuple(part._replace(text=_read_backwards(part.text)) for part in parts)
        text = " ".join(part.text for part in reversed(parts))
    # A sentence that only names a variable or two loses nothing.
    symbols = sum(letter.font == "math" and letter.text not in ".,<>/" for letter in inked)
    has_math = symbols > 1 and ((len(sizes) > 1 and not _PLAIN_NAMES.fullmatch(text)) or symbols > len(inked) / 5)
    has_math |= not is_code and _EQUATION.search(text) is not None
    left, right, is_upright = inked[0].left, inked[-1].right, inked[0].turn == turn
    ends_in_code = any(letter.font == "code" for letter in inked[-2:])
    return PdfLine(text, parts, left, right, baseline, size, pitch, is_code, has_math, is_upright, ends_in_code)


def _is_code(letters: list[PdfLetter]) -> bool:
    """Signs and comments are often set in another font."""
    comment = re.search(r"#|//|/\*", "".join(letter.text[:1] for letter in letters[1:]))
    fonts = [letter.font for letter in letters[: comment.end() if comment else None] if letter.text.isalnum()]
    if not fonts:
        return any(letter.font == "code" for letter in letters)
    return fonts[0] == "code" and fonts.count("code") > 0.9 * len(fonts)


def _text(letters: list[PdfLetter], size: float, baseline: float) -> str:
    def mark(letter: PdfLetter) -> str:
        rise = (letter.baseline - baseline) / size
        return "" if letter.size > 0.9 * size or abs(rise) < 0.1 else "^" if rise > 0 else "_"

    runs = ((sign, "".join(letter.text for letter in run)) for sign, run in groupby(letters, mark))
    text = "".join(script(sign, run) if sign and any(map(str.isalnum, run)) else run for sign, run in runs)
    # PDFium gives a letter beyond the first plane as two halves.
    return visible(text.encode("utf-16", "surrogatepass").decode("utf-16", "replace"))


def _is_right_to_left(text: str) -> bool:
    kinds = Counter(() if text.isascii() else map(unicodedata.bidirectional, text))
    return kinds["R"] + kinds["AL"] > kinds["L"]


def _read_backwards(text: str) -> str:
    """Numbers and Latin words still run from the left."""
    return re.sub(r"[A-Za-z\d]+(?:[.,:/-][A-Za-z\d]+|(?<=[A-Za-z]) [A-Za-z]+)*", lambda run: run[0][::-1], text[::-1])


def _in_reading_order(lines: list[PdfLine]) -> list[PdfLine]:
    """A line comes after those that stand over it. Otherwise the order of drawing holds."""
    if len(lines) > _MOST_ORDERED_LINES:
        return lines
    under: list[list[int]] = [[] for _ in lines]
    waits = [0] * len(lines)
    for upper, one in enumerate(lines):
        for lower, other in enumerate(lines):
            is_over = one.baseline > other.baseline and one.left < other.right and other.left < one.right
            if is_over and one.is_upright and other.is_upright:
                under[upper].append(lower)
                waits[lower] += 1
    ready, ordered = [index for index, count in enumerate(waits) if not count], []
    while ready:
        ordered.append(lines[upper := heapq.heappop(ready)])
        for lower in under[upper]:
            waits[lower] -= 1
            if not waits[lower]:
                heapq.heappush(ready, lower)
    return ordered
