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
from amem.capture.pdf_letters import PdfLetter, goes_on, is_level
from amem.capture.scripts import script
from amem.text.escaping import visible

_EQUATION = re.compile(
    r"[∑∏∫√]|[_^₀-₉].* [=≤≥≈] | [=≤≥≈] .*[_^₀-₉]\(|=.*\(\d{1,2}\)$"
    r"|\^(?:[^\W_]+|\([^()]*\))[_₀-₉]"  # one index over another may be a fraction
)
_PLAIN_NAMES = re.compile(r"[A-Za-z\d₀-₉ ,.:;-]*")
# Distances are in ems.
_WORD_GAP = 0.15
_CELL_GAP = 0.8
_WIDEST_TRACKING = 0.22
_TRACKED_WORD_GAP = 0.4
_LISTING_PITCH = 0.6
_TALLEST_CELL = 8  # lines
_MOST_ORDERED_LINES = 600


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
    number: tuple[PdfLetter, ...]  # a listing's, which is not in the text


def build_lines(letters: list[PdfLetter]) -> list[PdfLine]:
    turn = Counter(letter.turn for letter in letters).most_common(1)[0][0] if letters else 0
    rows: dict[PdfLine, list[PdfLetter]] = {}
    lines = []
    for part in _parts(letters, turn):
        inked = [row for row in _rows(part) if any(visible(one.text).strip() for one in row)]
        found = {_line(row, turn, is_tracked): row for row, is_tracked in zip(inked, _are_tracked(inked), strict=True)}
        lines += _in_reading_order(list(found))
        rows |= found
    return _with_whole_sentences(lines, rows, dict(pairwise(letters)))


def _with_whole_sentences(
    lines: list[PdfLine], rows: dict[PdfLine, list[PdfLetter]], drawn_next: dict[PdfLetter, PdfLetter]
) -> list[PdfLine]:
    """The order of drawing wins within a sentence, so a figure or a footer that stands in its way comes after it."""
    waiting, ordered = {rows[line][0]: line for line in lines}, []
    while waiting:
        line = waiting.pop(next(iter(waiting)))
        ordered.append(line)
        while (first := drawn_next.get(rows[line][-1])) in waiting and goes_on(rows[line], rows[waiting[first]]):
            ordered.append(line := waiting.pop(first))
    return ordered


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
        # Indices that stand over each other are level only with the letter that they belong to.
        is_index = runs and before.size < 0.9 * (base := max(runs[-1][-12:], key=lambda one: one.size)).size
        reach = 3 * base.size if is_index and letter.left < before.right else widest_gap * letter.size
        is_near = is_level(before, letter) or (is_index and is_level(base, letter))
        if not runs or not is_near or abs(letter.left - before.right) > reach:
            runs.append([])
        runs[-1].append(letter)
    return runs


def _rows(letters: list[PdfLetter]) -> list[list[PdfLetter]]:
    """A run of letters joins an earlier line at its height if it touches that line, or is the next cell of a table."""
    rows: list[list[PdfLetter]] = []
    for run in _runs(letters, 3):
        first = max(run[:8], key=lambda letter: letter.size)
        for age, row in enumerate(reversed(rows[-_MOST_ORDERED_LINES:])):
            if is_level(tallest := max(row[:8], key=lambda letter: letter.size), first):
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


def _from_the_left(row: list[PdfLetter], size: float) -> list[PdfLetter]:
    """Small and overlapping letters keep the order of drawing, so that the halves of a fraction do not mingle."""
    places = [row[0].left]
    for before, letter in pairwise(row):
        is_stacked = max(before.size, letter.size) < 0.9 * size and abs(letter.left - before.left) < 2 * size
        is_stacked |= -size / 2 < letter.left - before.left < 0 and not before.text.isalnum()
        places.append(places[-1] if is_stacked else letter.left)
    return [row[index] for index in sorted(range(len(row)), key=places.__getitem__)]


def _inner_gaps(letters: list[PdfLetter]) -> dict[int, float]:
    gaps = enumerate((other.left - one.right) / other.size for one, other in pairwise(letters))
    return {at: gap for at, gap in gaps if gap < _TRACKED_WORD_GAP and letters[at + 1].space != "typed"}


def _are_tracked(rows: list[list[PdfLetter]]) -> list[bool]:
    """Whether each row's letters stand apart. Evenly spread words show it, also for the rows of signs near them."""
    loose, even = [], []
    for row in rows:
        inner = _inner_gaps(row)
        spread = {at: gap for at, gap in inner.items() if (row[at].text + row[at + 1].text).isalpha()}
        steps = [abs(gap - spread[at + 1]) for at, gap in spread.items() if at + 1 in spread]
        is_text = all(letter.font == "text" for letter in row if letter.text.isalpha())
        widest = max(spread.values(), default=0)
        is_text &= max(steps, default=0) < 0.12 and widest < 1.5 * _WIDEST_TRACKING
        loose.append(is_text and median(map(abs, inner.values() or [0])) > 0.025)
        even.append(loose[-1] and 0.04 < widest < _WIDEST_TRACKING and median(steps or [1]) < 0.01)
    return [is_loose and any(even[max(at - 4, 0) : at + 5]) for at, is_loose in enumerate(loose)]


def _without_tracking(letters: list[PdfLetter]) -> list[PdfLetter]:
    """Only a wide gap ends a word here. A listing spreads each word over as many columns as it has letters."""
    inner = _inner_gaps(letters)
    text = "".join(letter.text for letter in letters)
    closed: list[PdfLetter] = []
    is_heading = (text.isupper() or text.istitle()) and not re.search("[=;{}(]", text)
    is_listing = not is_heading and all(letter.space != "typed" for letter in letters)
    for start, end in pairwise([0, *(at + 1 for at in range(len(letters) - 1) if at not in inner), len(letters)]):
        word = letters[start:end]
        pitch = _LISTING_PITCH * word[0].size if is_listing else (word[-1].right - word[0].left) / len(word)
        left = (word[0].left + word[-1].right - pitch * len(word)) / 2
        left = max(left, closed[-1].right + pitch) if closed and is_listing else left
        for at, letter in enumerate(word):
            font = "code" if is_listing else letter.font
            closed.append(letter._replace(left=left + at * pitch, right=left + (at + 1) * pitch, font=font))
    return closed


def _without_line_number(letters: list[PdfLetter]) -> list[PdfLetter]:
    """A listing's numbers are smaller than its code, and not raised as a footnote's are."""
    number = list(takewhile(lambda letter: letter.text.isdigit() and letter.size < 0.9 * letters[-1].size, letters))
    code = letters[len(number) :]
    is_raised = letters[0].baseline - letters[-1].baseline > letters[-1].size / 10
    return code if not is_raised and all(letter.font == "code" for letter in code) else letters


def _line(row: list[PdfLetter], turn: int, is_tracked: bool) -> PdfLine:
    sizes = Counter(round(letter.size, 1) for letter in row if letter.text.strip())
    size = max(sizes, key=lambda size: sizes[size] * size**3)
    row = _from_the_left(row, size)
    row = [letter for letter in row if letter.text.strip()]
    inked = _without_line_number(_without_tracking(row) if is_tracked else row)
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
        is_apart = gap > _WORD_GAP * size or (letter.space != "" and gap > _WORD_GAP * size / 3)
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
    symbols = sum(letter.font == "math" and letter.text not in ".,<>/•" for letter in inked)
    has_math = symbols > 1 and ((len(sizes) > 1 and not _PLAIN_NAMES.fullmatch(text)) or symbols > len(inked) / 5)
    has_math |= not is_code and _EQUATION.search(text) is not None
    left, right, is_upright = inked[0].left, inked[-1].right, inked[0].turn == turn
    ends_in_code = any(letter.font == "code" for letter in inked[-2:])
    number = tuple(row[: -len(inked)])
    return PdfLine(text, parts, left, right, baseline, size, pitch, is_code, has_math, is_upright, ends_in_code, number)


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
            is_over = one.baseline - other.baseline > one.size / 2 and one.left < other.right and other.left < one.right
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
