"""A PDF's text as Markdown, page by page."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby, pairwise
from statistics import median

from amem.capture.material import Loss, LossKind, NoContent, Page
from amem.capture.pdf_lines import PdfLine
from amem.capture.pdf_sheets import Sheet, read_sheets
from amem.capture.pdf_tables import find_tables
from amem.home.worker import WorkerFailed, worker
from amem.settings.config import CaptureSettings
from amem.text.escaping import code_block, escaped, visible
from vault_schema.dates import find_date
from vault_schema.text import squeeze

_BULLET = re.compile(r"^[•◦▪‣●■\uf0b7] *")
_ITEM = re.compile(r"(?:-|\d{1,3}[.)]) ")
_NO_TITLE = re.compile(
    r"[\W\d]*|doi:.*|untitled|unknown|about:blank|microsoft word - .*|.*\.(?:docx?|pdf|tex|dvi|indd|html?)", re.I
)
_TITLE_CHARS = 120
_HEADING_SIZE = 1.15
_PAGE_LABEL = re.compile(r"(?:page |- )?\d{1,4}(?: -| ?(?:/|of) ?\d{1,4})?|\S+://\S+ \d+/\d+", re.I)
_WORD = re.compile(r"\w+(?:-\w+)*")
_BROKEN_ADDRESS = re.compile(r"\W?(?:https?:|www\.)\S*(?<=[/._=?:]) (?!https?:)[a-z\d/~]\S*?[/=._]\w\S*")
_STATEMENT = re.compile(r"^(?://|\}$)|(?:\w\(.*\);|^[\w.*<> ]+ = .*;|\) ?\{)(?: //.*)?$")
_MARGIN_PAGES = 3
_NARROWEST_COLUMN = 12  # ems


def read_pdf(data: bytes, name: str, settings: CaptureSettings | None = None) -> Page:
    """Each page is a `## Page N` section, numbered as a PDF viewer numbers it. `name` is for messages."""
    stated, sheets = _read(data, name, settings or CaptureSettings())
    pages = [sheet.lines for sheet in sheets]
    lines = [line for page in pages for line in page]
    if not lines:
        raise NoContent(f"{name} has no text; it may be a scan.", "Run it through OCR, such as ocrmypdf, first.")
    sizes: Counter[float] = Counter()
    for line in lines:
        sizes[line.size] += 0 if line.is_code else len(line.text)
    # A document set wholly in a typewriter font is not all code.
    writer = _Writer(lines, _HEADING_SIZE * sizes.most_common(1)[0][0], mark_code=sizes.total() > 0)
    sections, lost = [], []
    for number, page in enumerate(_without_margins(pages, writer.heading_size), 1):
        text, has_columns = writer.page(page)
        if text:
            sections.append(f"## Page {number}\n\n{text}")
        kinds: list[LossKind] = [*sheets[number - 1].lost, "table"] if has_columns else sheets[number - 1].lost
        lost += [Loss(kind, f"page {number}") for kind in kinds]
    title = stated.get("Title", "")
    created = find_date(stated.get("CreationDate", ""))
    return Page(
        title=title if title and not _NO_TITLE.fullmatch(title) else _largest_text(next(filter(None, pages))),
        markdown="\n\n".join(sections),
        authors=tuple(filter(None, map(str.strip, stated.get("Author", "").split(";")))),
        published=created.isoformat() if created else "",
        description=stated.get("Subject", ""),
        lost=tuple(lost),
    )


def _read(data: bytes, name: str, settings: CaptureSettings) -> tuple[dict[str, str], list[Sheet]]:
    """PDFium is native code that allows one thread, so a damaged file must not meet it in this process."""
    try:
        with worker(read_sheets, data, name, settings) as items:
            stated, *sheets = items
    except WorkerFailed as error:
        cause = error.cause if name in error.cause else f"{name} cannot be read as a PDF. {error.cause}"
        raise NoContent(cause, error.advice or "Download or export it again.") from None
    return {key: squeeze(visible(value)) for key, value in stated.items()}, sheets


def _largest_text(lines: list[PdfLine]) -> str:
    worded = [line for line in lines if line.is_upright and _WORD.search(line.text)] or lines
    size = max(line.size for line in worded)
    largest = next(list(run) for is_largest, run in groupby(worded, lambda line: line.size == size) if is_largest)
    title = squeeze(" ".join(line.text for line in largest))
    is_set_apart = len(largest) < len(worded) and len(title) <= 2 * _TITLE_CHARS
    return title if is_set_apart else largest[0].text[:_TITLE_CHARS]


def _without_margins(pages: list[list[PdfLine]], heading_size: float) -> list[list[PdfLine]]:
    """Without page numbers and running heads: a top or bottom line that differs between pages only in their number."""
    edges = []
    for number, lines in enumerate(pages, 1):
        heights = [line.baseline for line in lines]
        ends = (min(heights), max(heights)) if len(lines) > 1 else ()
        outer = (line for line in lines if line.baseline in ends and line.size < heading_size and not line.is_code)
        edges.append({line: _shapes(line, number) for line in outer})
    counts = Counter(shape for edge in edges for shape in set().union(*edge.values()))
    most = max(2, len(pages) // 2 + 1)
    # Each chapter has its own running head, which the rising number gives away.
    margins = {shape for shape, count in counts.items() if count >= (min(most, _MARGIN_PAGES) if shape[2] else most)}
    return [
        [line for line in lines if margins.isdisjoint(edge.get(line, ()))]
        for lines, edge in zip(pages, edges, strict=True)
    ]


def _shapes(line: PdfLine, page: int) -> set[tuple[str, int, str]]:
    """What a running head keeps from page to page: its words, its height, and its number less the page's."""
    text, height = squeeze(line.text), round(line.baseline / 4)
    if _PAGE_LABEL.fullmatch(text):
        return {("", height, "label")}
    shapes = {(text, height, "")} if len(text.split()) > 2 else set()
    for number in re.finditer(r"^[0-9]{1,4}\b|\b[0-9]{1,4}$", text):
        if len(line.cells) > 1 or int(number[0]) == page:
            shapes.add((text[: number.start()] + text[number.end() :], height, str(int(number[0]) - page)))
    return shapes


class _Writer:
    def __init__(self, lines: list[PdfLine], heading_size: float, *, mark_code: bool) -> None:
        self.heading_size, self._mark_code = heading_size, mark_code
        self._words: Counter[str] = Counter()
        for before, line in pairwise(["", *(line.text.lower() for line in lines)]):
            # The halves of a broken word are no evidence of how it is spelled.
            self._words.update(_WORD.findall(line)[before.endswith("-") : -1 if line.endswith("-") else None])

    def page(self, lines: list[PdfLine]) -> tuple[str, bool]:
        """The Markdown, and whether it has lines in columns that made no sound table."""
        blocks, has_columns = [], False
        for run, rows in find_tables(lines):
            if rows and (listing := _numbered_listing(run)):
                blocks.append(code_block(_laid_out(listing)))
            elif rows:
                cells = [[escaped(self._joined(cell)).replace("|", "\\|") for cell in row] for row in rows]
                cells.insert(1, ["---"] * len(rows[0]))
                blocks.append("\n".join(f"| {' | '.join(row)} |" for row in cells))
                # Many empty cells are the sign of spanning ones, which may now stand in the wrong row.
                has_columns |= 4 * sum(not cell for row in rows for cell in row) > len(rows) * len(rows[0])
            else:
                blocks += self._blocks(run)
                has_columns |= sum(len(line.cells) > 2 and not (line.is_code or line.has_math) for line in run) > 1
        return "\n\n".join(blocks), has_columns

    def _blocks(self, lines: list[PdfLine]) -> Iterator[str]:
        def style(line: PdfLine) -> tuple[bool, float]:
            is_code = line.is_code and self._mark_code
            return is_code, line.size if line.size >= self.heading_size and not is_code else 0

        for (is_code, is_large), group in groupby(_with_statements(lines), style):
            run = list(group)
            heading = self._joined([line.text for line in run])
            if is_code:
                yield code_block(_laid_out(run))
            # Bold rather than a heading, so that a search result shows `Page N` as its heading.
            elif is_large and len(heading) <= _TITLE_CHARS and not heading.endswith((".", ",", ":", "。")):
                yield f"**{escaped(heading)}**"
            else:
                yield from (escaped(self._joined(paragraph)) for paragraph in _paragraphs(run))

    def _joined(self, lines: list[str]) -> str:
        parts = lines[:1]
        for line in lines[1:]:
            last = parts[-1].rpartition(" ")[2]
            if _BROKEN_ADDRESS.fullmatch(f"{last} {line.partition(' ')[0]}"):
                parts.append(line)
                continue
            if not re.search(r"[^\s-]-$", last) or line.startswith(("and ", "or ", "und ", "oder ")):
                parts.append(f" {line}")
                continue
            if self._is_one_word(last[:-1], line):
                parts[-1] = parts[-1][:-1]
            parts.append(line)
        return squeeze("".join(parts))

    def _is_one_word(self, before: str, after: str) -> bool:
        """The rest of the document tells whether a hyphen at a line's end is the typesetter's."""
        first = before.lstrip("([“‘\"'").lower()
        second = next(iter(_WORD.findall(after)), "").lower()
        plain, hyphenated = self._words[first + second], self._words[f"{first}-{second}"]
        if plain or hyphenated:
            return plain > hyphenated
        # Typesetters break no flag, path, number or word that has a hyphen already.
        is_breakable = first.isalpha() and second.isalpha() and after[:1].islower() and min(len(first), len(second)) > 1
        return is_breakable and not (len(first) > 2 and self._words[first] and self._words[second])


def _with_statements(lines: list[PdfLine]) -> list[PdfLine]:
    """Code in the text's own font shows by how two lines in a row end."""
    ends = [False, *(_STATEMENT.search(line.text) is not None for line in lines), False]
    return [
        line._replace(is_code=True) if sum(ends[index : index + 3]) > 1 else line for index, line in enumerate(lines)
    ]


def _numbered_listing(lines: list[PdfLine]) -> list[PdfLine]:
    """Pseudocode without its line numbers. Unlike a table's second column, it is indented. Empty for a table."""
    if not all(line.cells[0].text.rstrip(":").isdigit() and len(line.cells) < 4 for line in lines):
        return []
    listing = [
        line._replace(text=line.text.partition(" ")[2], left=line.cells[1].left) for line in lines if line.cells[1:]
    ]
    if 2 * sum(len(line.cells) > 2 for line in lines) > len(lines):
        return []
    is_indented = max(line.left for line in listing) - min(line.left for line in listing) > listing[0].size / 2
    return listing if is_indented and all(any(map(str.isalpha, line.text)) for line in listing[:2]) else []


def _laid_out(lines: list[PdfLine]) -> str:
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
        written.append(" " * round(max(line.left - left, 0) / pitch) + line.text)
    return "\n".join(written)


def _is_below(line: PdfLine, before: PdfLine) -> bool:
    return before.baseline - line.baseline > line.size / 2


def _paragraphs(lines: list[PdfLine]) -> list[list[str]]:
    """A paragraph ends at a gap, or at a line that had room for the next word."""
    steps = sorted(one.baseline - other.baseline for one, other in pairwise(lines) if _is_below(other, one))
    paragraphs: list[list[str]] = []
    for index, (before, line) in enumerate(pairwise([lines[0], *lines])):
        text = _BULLET.sub("- ", squeeze(line.text))
        near = lines[max(index - 5, 0) : index + 4]
        edges = sorted(one.right for one in near if one.left <= before.right and one.right >= before.left)
        margin = max([before.right, *edges[len(edges) * 3 // 4 :][:1]])
        word = min(len(text.partition(" ")[0]), 20) * (line.right - line.left) / max(len(text), 1)
        has_room = margin - before.right > word + (6 if text[:1].islower() else 2) * line.size
        is_narrow = margin - before.left < _NARROWEST_COLUMN * line.size
        is_short = (has_room or is_narrow) and not before.text.endswith("-")
        is_apart = bool(steps) and before.baseline - line.baseline > 1.3 * steps[len(steps) // 2]
        if not paragraphs or _ITEM.match(text) or is_short or is_apart:
            paragraphs.append([])
        paragraphs[-1].append(text)
    return paragraphs
