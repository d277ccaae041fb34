"""Tables in a PDF: runs of lines whose wide gaps lie under each other."""

from bisect import bisect_right
from collections.abc import Iterator

from amem.capture.pdf_lines import PdfLine

Rows = list[list[list[str]]]  # each cell as its lines
_LEAST_ROWS = 3
_WIDEST_ROW_GAP = 3  # ems
_MARKER_CHARS = 4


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
        len(full) < _LEAST_ROWS
        or all(line.is_code for line in full)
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
