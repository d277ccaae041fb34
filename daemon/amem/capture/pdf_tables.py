"""Tables in a PDF: runs of lines whose wide gaps lie under each other."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from itertools import chain, pairwise, starmap

from amem.capture.pdf_layout import are_counted
from amem.capture.pdf_lines import PdfLine

Rows = list[list[list[str]]]  # each cell as its lines
_LEAST_ROWS = 3
_WIDEST_ROW_GAP = 3  # ems
_WIDEST_LOOSE_CELL = 10  # ems
_MARKER_CHARS = 4
_MOST_VALUE_WORDS = 3


def find_tables(lines: list[PdfLine]) -> Iterator[tuple[list[PdfLine], Rows]]:
    """The lines in runs, each with its rows if it is a table."""
    done = start = 0
    while start < len(lines):
        end = start + 1
        if len(lines[start].cells) > 1:
            while end < len(lines) and _goes_on(lines[start:end], lines[end]):
                end += 1
        if rows := _as_rows(lines[start:end]):
            yield from ((lines[done:start], []), (lines[start:end], rows))
            done = start = end
        else:
            start += 1
    yield lines[done:], []


def is_sound(lines: list[PdfLine], rows: Rows) -> bool:
    """Many empty cells are the sign of spanning ones, and a column with no straight edge is indented text."""
    columns = _columns(lines)
    for place in range(1, len(columns) + 1):
        cells = [cell for line in lines[1:] for cell in line.cells if bisect_right(columns, cell.left) == place]
        edges = zip(*((cell.left, cell.right, (cell.left + cell.right) / 2) for cell in cells), strict=True)
        if min((max(edge) - min(edge) for edge in edges), default=0) > lines[0].size * 0.6:
            return False
    return 4 * sum(not cell for row in rows for cell in row) <= len(rows) * len(columns)


def is_terse(rows: Rows) -> bool:
    """Names beside their values, which no sentence may join. A list of terms has prose beside them."""
    names, values = ([line for row in rows for line in row[column]] for column in (0, -1))
    return 4 * len(values) >= 3 * len(names) and all(len(value.split()) <= _MOST_VALUE_WORDS for value in values)


def has_loose_header(lines: list[PdfLine], first: PdfLine) -> bool:
    """A header that spans columns is not taken into the table that starts with `first`."""
    above = lines[lines.index(first) - 1]
    return len(above.cells) > 1 and 0 < above.baseline - first.baseline < 2 * above.size


def has_guessed_rows(rows: Rows) -> bool:
    """Only a full grid of single lines is sure. Where a cell wraps or spans, nothing says where its row ends."""
    starts = ["".join(row[0])[:1] for row in rows[1:]]
    goes_on = any(one.isupper() and other.islower() for one, other in pairwise(starts))
    return goes_on or any(len(cell) != 1 for cell in [*chain(*rows)][1:])


def has_loose_cells(lines: list[PdfLine]) -> bool:
    """A table that was drawn column by column leaves short lines side by side."""
    short = (line for line in lines if line.right - line.left < _WIDEST_LOOSE_CELL * line.size and not line.has_math)
    return sum(count > 2 for count in Counter(round(line.baseline) for line in short).values()) >= _LEAST_ROWS


def _columns(lines: list[PdfLine]) -> list[float]:
    """Where each stretch starts that some cell covers."""
    starts, reach = [], -1e9
    for left, right in sorted((cell.left, cell.right) for line in lines for cell in line.cells):
        if left > reach:
            starts.append(left)
        reach = max(reach, right)
    return starts


def _goes_on(table: list[PdfLine], line: PdfLine) -> bool:
    step = table[-1].baseline - line.baseline
    columns = _columns([*table, line])
    # A line of one cell is the rest of a cell above it.
    widest = _WIDEST_ROW_GAP if len(line.cells) > 1 else 1.5
    return -_WIDEST_ROW_GAP * line.size < step < widest * line.size and len(columns) >= max(
        len(one.cells) for one in (*table, line)
    )


def _as_rows(lines: list[PdfLine]) -> Rows:
    full = [line for line in lines if len(line.cells) > 1]
    if (
        len(full) < _LEAST_ROWS - all(len(line.cells) > 2 for line in full)
        or all(line.is_code for line in full)
        or (any(line.is_code for line in lines) and all(line.cells[0].text.isdigit() for line in lines))
        or (
            lines[0].cells[0].text.isdigit() and all(starmap(are_counted, pairwise(lines))) and len(_columns(lines)) < 3
        )
        or 2 * sum(line.has_math for line in full) > len(full)
    ):
        return []
    columns = _columns(lines)
    is_list = all(len(line.cells[0].text) <= _MARKER_CHARS and not line.cells[0].text[-1:].isalnum() for line in full)
    if len(columns) == 2 and is_list:
        return []
    rows: Rows = []
    for line in sorted(lines, key=lambda line: -line.baseline):
        cells = [(bisect_right(columns, cell.left) - 1, cell.text) for cell in line.cells]
        is_wrapped = len(cells) == 1 or (cells[0][0] > 0 and all(text[:1].islower() for _, text in cells))
        if not rows or not is_wrapped or (cells[0][0] == 0 and not cells[0][1][:1].islower()):
            rows.append([[] for _ in columns])
        for column, text in cells:
            rows[-1][column].append(text)
    return rows
