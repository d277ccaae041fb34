"""What the places of a PDF's lines say: which are one paragraph, and which must stay as they stand."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import chain, pairwise
from statistics import median

from amem.capture.pdf_check import BULLETS
from amem.capture.pdf_columns import NARROWEST_COLUMN
from amem.capture.pdf_lines import PdfLine

BULLET = re.compile(f"^[{BULLETS}] *")
_CAPTION = re.compile(
    r"(?i:fig\w*|abb\w*|рис\w*|图|図|(?P<table>tab\w*))\.? ?\d[\d.-]*+(?:[:：]|(?<=\.) | ?[–—]| [A-Z])"
)
_ITEM = re.compile(r"(?:-|\d{1,3}[.)]) ")
_OWN_LINE = re.compile(r"#(?: \w\w|$)|\^\d{1,2} [A-Z]")  # a comment or a footnote
_COMMENT = re.compile(r"(?:^|\s)// ")  # it would swallow the next line
_LINE_NUMBER = re.compile(r"([0-9]{1,3})[:.]?")
_MARKER = re.compile(r"\W|\W?[\d.]+\W?|\(?\w[.)]")
_NEAR_LINES = 40
_COLUMN_LINES = 4
_MARGIN_LINES = 20
_STATEMENT = re.compile(r"(?:[)\]];|[{}=]|=.*;)$|:=|←|^(?:else )?(?:if|for|while) ?\(.*\)$")
_SENTENCE = re.compile(r"[A-Z][a-z]*\b.*[.:]")
_PROGRAM_SIGN = re.compile(r"[=←{}]|\w\(|^[\d:. ]*(?i:if|else|for|while|end|return)\b")


def captions(lines: list[PdfLine]) -> list[re.Match[str]]:
    return [found for line in lines if (found := _CAPTION.match(line.text))]


def has_columns(lines: list[PdfLine]) -> bool:
    gapped = [len(line.cells) > 2 and not (line.is_code or line.has_math) for line in lines]
    return any(sum(gapped[at : at + 4]) > 2 for at in range(len(lines)))


def is_order_in_doubt(lines: list[PdfLine]) -> bool:
    """Whether prose goes back to an earlier column with nothing across the page in between. Knows of no cuts."""
    prose = (line for line in lines if line.is_upright and not line.is_code)
    cells = [cell for line in prose for cell in line.cells if cell.right - cell.left > NARROWEST_COLUMN * line.size]
    edges = [edge for edge, count in Counter(round(cell.left) for cell in cells).items() if count >= _COLUMN_LINES]
    steps = ((one, cells[at : at + _COLUMN_LINES]) for at, one in enumerate(cells[:-_COLUMN_LINES], 1))
    return any(max(cell.right for cell in rest) < edge <= one.left + 1 for one, rest in steps for edge in edges)


def right_margins(lines: list[PdfLine]) -> dict[int, float]:
    """How far a document's prose runs from each left edge. A page of short lines does not show that."""
    ends = defaultdict(list)
    for line in lines:
        if not line.is_code and line.right - line.left > NARROWEST_COLUMN * line.size:
            ends[round(line.left)].append(line.right)
    return {left: sorted(found)[len(found) * 3 // 4] for left, found in ends.items() if len(found) > _MARGIN_LINES}


def is_wrapped(lines: list[PdfLine], at: int, margins: dict[int, float]) -> bool:
    """Whether the line before had no room for this one's first word. In doubt, lines stay as they are."""
    before, line, near = lines[at - 1], lines[at], lines[max(at - _NEAR_LINES, 0) : at + _NEAR_LINES]
    step, em = before.baseline - line.baseline, line.size
    # A dash, or a number that ends a sentence, may open a line too, but it has no fellows.
    markers = [one.text[0] == "-" for one in near if _ITEM.match(one.text)]
    is_item = _ITEM.match(line.text) and markers.count(line.text[0] == "-") > 1
    if is_item or BULLET.match(line.text) or abs(before.size - em) > em / 7 or before.is_code or line.is_code:
        return False
    if (
        _OWN_LINE.match(line.text)
        or are_counted(before, line)
        or before.text.endswith(" \\")
        or _COMMENT.search(before.text)
    ):
        return False
    wide = (one for one in near if one.right - one.left > NARROWEST_COLUMN * em)
    column = [one for one in wide if -NARROWEST_COLUMN * em < one.left - before.left < 4 * em]
    steps = sorted(one.baseline - other.baseline for one, other in pairwise(column) if _is_below(other, one))
    is_apart = step > 1.3 * max([em, *steps[len(steps) // 4 :][:1]])
    is_short = line.right - line.left < 0.8 * (before.right - before.left)
    has_ended = before.text.endswith(".") and (is_short or line.text[:1].islower())
    heads_column = step < -em and (has_ended or captions(lines[max(at - _COLUMN_LINES, 0) : at + 1]))
    if not column or is_apart or heads_column:
        return False
    ends = sorted(one.right for one in column)
    flush = [end for end, third in zip(ends, ends[2:], strict=False) if third - end < em / 10]
    margin = max([ends[len(ends) * 3 // 4], *flush])
    is_justified = before in column and any(abs(end - before.right) < em / 10 for end in flush)
    are_numbered = all(_LINE_NUMBER.fullmatch(one.cells[0].text) for one in (before, line))
    are_alike = before.text.split()[:1] == line.text.split()[:1] and 0 < before.text.count(" ") < 3
    if (_STATEMENT.search(before.text) or are_numbered or are_alike) and not (is_justified and _is_wordy(before)):
        return False
    word = min(len(line.text.partition(" ")[0]), 20) * (line.right - line.left) / len(line.text)
    is_full = is_justified or margin - before.right < word + (4 if line.text[:1].islower() else 1) * em
    # Text beside a figure is narrower than the document, but its lines end together.
    if not (is_justified and any(abs(one.right - before.right) < em / 20 for one in (line, *lines[at - 2 : at - 1]))):
        room = max((end - before.right for left, end in margins.items() if -1 < before.left - left < 3 * em), default=0)
        is_full &= room < word + 6 * em
    return is_full or (before in column and before.text.endswith("-"))


def are_counted(before: PdfLine, line: PdfLine) -> bool:
    """As the lines of a listing are."""
    one, other = (_LINE_NUMBER.fullmatch(part.text.partition(" ")[0]) for part in (before, line))
    return bool(one and other and int(other[1]) == int(one[1]) + 1)


def needs_layout(paragraphs: list[list[PdfLine]]) -> bool:
    """Only prose, and items under each other, read the same without their places on the page."""
    for one, other in pairwise(paragraphs):
        above, line = one[0], other[0]
        step, shift = (one[-1].baseline - line.baseline) / line.size, abs(line.left - above.left) / line.size
        items = sum(bool(BULLET.match(part.text) or _ITEM.match(part.text)) for part in (above, line))
        is_centred = abs(above.left + above.right - line.left - line.right) < line.size
        are_alike = items == 2 or (not items and len(one) == len(other) == 1)
        if are_alike and 0 < step < 2 and shift > 0.7 and not is_centred:
            return True
    return any(_has_gap(above) and _has_gap(line) for above, line in pairwise(chain(*paragraphs)))


def _has_gap(line: PdfLine) -> bool:
    """One that is wider than any space, and does not just follow a bullet or a number."""
    cells = line.cells[1 if _MARKER.fullmatch(line.cells[0].text) else 0 :]
    return any(other.left - one.right > 2 * line.size for one, other in pairwise(cells))


def with_inline_code(lines: list[PdfLine], margins: dict[int, float]) -> list[PdfLine]:
    """A line of a paragraph may happen to hold nothing but names in the font of code."""
    lines = lines.copy()
    for at, line in enumerate(lines[1:], 1):
        before = lines[at - 1]
        # The term of a definition list hangs out to the left of the lines around it.
        is_term = all(one.left - line.left > line.size for one in (before, *lines[at + 1 : at + 2]))
        follows = _is_wordy(before) and before.text[-1] not in ".:" and line.left < before.left + 1
        # So may the rest of a command that began amid prose, however it is indented.
        goes_on = before.ends_in_code and not before.is_code and before.text[-1] not in ".:"
        if line.is_code and (follows or goes_on) and not is_term:
            lines[at] = line._replace(is_code=False)
            lines[at] = lines[at] if is_wrapped(lines, at, margins) else line
    return lines


def _is_wordy(line: PdfLine) -> bool:
    return sum(word.isalpha() and len(word) > 1 for word in line.text.split()) > 4


def statements(lines: list[PdfLine]) -> list[PdfLine]:
    """The lines that read as a program's."""
    return [
        line
        for line in lines
        if _COMMENT.search(line.text) or (_STATEMENT.search(line.text) and not (line.has_math or _is_wordy(line)))
    ]


def listings(lines: list[PdfLine], wrapped: set[PdfLine], heading_size: float) -> Iterator[PdfLine]:
    """Lines that are no prose and that stand in steps or columns, such as pseudocode. Their layout says something."""
    prose = wrapped | {before for before, line in pairwise(lines) if line in wrapped}
    runs: list[list[PdfLine]] = [[]]
    for before, line in pairwise([*lines[:1], *lines]):
        is_prose = line in prose or line.size >= heading_size or BULLET.match(line.text)
        if is_prose or abs(before.baseline - line.baseline) > 2.6 * line.size:
            runs.append([])
        runs[-1] += [] if is_prose else [line]
    for run in runs:
        # A sign from another font does not end a listing.
        amid = zip(run, run[1:], run[2:], strict=False)
        yield from (line for before, line, after in amid if _are_one_listing(before, after) and not _is_wordy(line))
        inner = [at for at, line in enumerate(run) if line.is_code or not _SENTENCE.fullmatch(line.text)]
        listing = run[inner[0] : inner[-1] + 1] if inner else []
        if _is_stepped([line for line in listing if not line.is_code]) or has_columns(listing):
            yield from listing
        elif any(line.is_code and _LINE_NUMBER.fullmatch(line.cells[0].text) for line in listing):
            yield from (line for line in listing if _LINE_NUMBER.fullmatch(line.cells[0].text))


def _are_one_listing(before: PdfLine, after: PdfLine) -> bool:
    return before.is_code and after.is_code and 0 < before.baseline - after.baseline < 2.7 * before.size


def _is_stepped(lines: list[PdfLine]) -> bool:
    """One indentation is enough if the lines have a program's signs. Centred lines have none."""
    texts = [line.cells[-1] if _LINE_NUMBER.fullmatch(line.cells[0].text) else line for line in lines]
    edges = sorted(text.left for text in texts)
    steps = sum(other - one > lines[0].size / 3 for one, other in pairwise(edges))
    middles = {round((line.left + line.right) / 2 / line.size) for line in lines}
    is_program = 3 * sum(_PROGRAM_SIGN.search(line.text) is not None for line in lines) >= len(lines)
    return len(lines) > 2 and len(middles) > 1 and steps > (not is_program)


def laid_out(lines: list[PdfLine]) -> str:
    """Code with the indentation and blank lines that its places on the page stand for."""
    step = min((one.baseline - other.baseline for one, other in pairwise(lines) if _is_below(other, one)), default=0)
    pitch = median([line.pitch for line in lines if " " in line.text] or [lines[0].pitch])
    written, left = [], min(line.left for line in lines)
    for before, line in pairwise([lines[0], *lines]):
        if before.baseline - line.baseline > 1.6 * min(step, 1.3 * line.size):
            written.append("")
        # Code that goes on in the next column starts from that column's edge.
        if line.baseline > before.baseline + line.size:
            left = min(other.left for other in lines if other.left > before.right or other is line)
        row = ""
        for cell in [line] if line.is_code else line.cells:
            row = (row and f"{row}  ").ljust(round((cell.left - left) / pitch)) + cell.text
        written.append(row)
    return "\n".join(written)


def _is_below(line: PdfLine, before: PdfLine) -> bool:
    return before.baseline - line.baseline > line.size / 2
