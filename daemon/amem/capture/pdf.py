"""A PDF's text as Markdown, page by page."""

import io
import logging
import math
import re
import time
from collections import Counter
from itertools import groupby, pairwise
from typing import Any, NamedTuple

from amem.capture.material import NoContent, Page
from amem.errors import AmemError
from amem.settings.config import CaptureSettings
from amem.text.escaping import code_block, escaped, visible
from vault_schema.dates import find_date
from vault_schema.text import squeeze

_MONOSPACED = re.compile(r"courier|mono(?!type)|consol|menlo|monaco|code|typewriter|cmtt|sftt", re.I)
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"})
_BULLET = re.compile(r"^[•◦▪‣●■\uf0b7] *")
_ITEM = re.compile(r"(?:-|\d{1,3}[.)]) ")
_NO_TITLE = re.compile(r"untitled|unknown|about:blank|microsoft word - .*|.*\.(?:docx?|pdf|tex|dvi|indd|html?)", re.I)
_TITLE_CHARS = 120
_HEADING_SIZE = 1.15
_PAGE_NUMBER = "{page}"
_PAGE_LABEL = re.compile(r"(?:page |- )?\d{1,4}(?: -| ?(?:/|of) ?\d{1,4})?|\S+://\S+ \d+/\d+", re.I)


class _Line(NamedTuple):
    text: str
    is_code: bool
    size: float = 0.0  # of its smallest letters


def read_pdf(data: bytes, name: str, settings: CaptureSettings | None = None) -> Page:
    """Each page is a `## Page N` section, numbered as a PDF viewer numbers it. `name` is for messages."""
    from pypdf import PdfReader

    settings = settings or CaptureSettings()
    logging.getLogger("pypdf").setLevel(logging.CRITICAL)
    try:
        reader = PdfReader(io.BytesIO(data))
        if reader.is_encrypted and not reader.decrypt(""):
            raise NoContent(f"{name} is locked with a password.", "Save a copy without it, and capture that.")
        pages = _read_pages(reader, name, settings)
        stated = {key: squeeze(visible(str(reader.metadata[key]))) for key in reader.metadata or ()}  # type: ignore[index]
    except AmemError:
        raise
    except Exception as error:  # pypdf raises all kinds on a damaged file
        reason = squeeze(visible(str(error)))[:120].rstrip(".") or type(error).__name__
        raise NoContent(f"{name} cannot be read as a PDF: {reason}.", "Download or export it again.") from None
    first_line = next((squeeze(line.text) for lines in pages for line in lines if line.text.strip()), "")
    if not first_line:
        raise NoContent(f"{name} has no text; it may be a scan.", "Run it through OCR, such as ocrmypdf, first.")
    # A document set wholly in a typewriter font is not all code.
    has_prose = any(line.text.strip() and not line.is_code for lines in pages for line in lines)
    heading_size = _HEADING_SIZE * _usual_size(pages)
    # Twice, since both the header and the footer may come last in a page's text.
    pages = _without_margins(_without_margins(pages, heading_size), heading_size)
    texts = (_markdown(lines, has_prose, heading_size) for lines in pages)
    sections = [f"## Page {number}\n\n{text}" for number, text in enumerate(texts, 1) if text]
    title, author = stated.get("/Title", ""), stated.get("/Author", "")
    created = find_date(stated.get("/CreationDate", ""))
    return Page(
        title=title if title and not _NO_TITLE.fullmatch(title) else first_line[:_TITLE_CHARS],
        markdown="\n\n".join(sections),
        authors=tuple(filter(None, map(str.strip, author.split(";")))),
        published=created.isoformat() if created else "",
        description=stated.get("/Subject", ""),
    )


def _read_pages(reader: Any, name: str, settings: CaptureSettings) -> list[list[_Line]]:
    if len(reader.pages) > settings.max_pdf_pages:
        cause = f"{name} has {len(reader.pages):,} pages, and the limit is {settings.max_pdf_pages:,}."
        raise AmemError(cause, "Split it, or raise `capture.max_pdf_pages` in config.yaml.")
    deadline = time.monotonic() + settings.max_seconds
    pieces: list[_Line] = []

    def keep_time(*_: Any) -> None:
        if time.monotonic() > deadline:
            cause = f"Reading {name} took longer than {settings.max_seconds:g} s."
            raise AmemError(cause, "Split it, or raise `capture.max_seconds` in config.yaml.")

    def take(text: str, matrix: Any, text_matrix: Any, font: Any, size: float) -> None:
        is_code = _MONOSPACED.search(str((font or {}).get("/BaseFont", ""))) is not None
        pieces.append(_Line(text, is_code, round(size * math.hypot(*matrix[2:4]) * math.hypot(*text_matrix[2:4]), 1)))

    pages = []
    for page in reader.pages:
        pieces.clear()
        text = page.extract_text(visitor_operand_before=keep_time, visitor_text=take)
        styled = {line.text.strip(): line for line in _styled_lines(pieces)}
        lines = filter(str.strip, text.translate(_LIGATURES).split("\n"))
        pages.append([styled.get(line.strip(), _Line("", False))._replace(text=visible(line)) for line in lines])
    return pages


def _styled_lines(pieces: list[_Line]) -> list[_Line]:
    """A line is code if it is set wholly in a monospaced font."""
    lines = [_Line("", True, math.inf)]
    for piece in pieces:
        for number, part in enumerate(piece.text.translate(_LIGATURES).split("\n")):
            text, is_code, size = _Line("", True, math.inf) if number else lines.pop()
            if part.strip():
                is_code, size = is_code and piece.is_code, min(size, piece.size)
            lines.append(_Line(text + part, is_code, size))
    return lines


def _usual_size(pages: list[list[_Line]]) -> float:
    letters: Counter[float] = Counter()
    for lines in pages:
        for line in lines:
            letters[line.size] += 0 if line.is_code else len(line.text)
    return letters.most_common(1)[0][0] or math.inf


def _without_margins(pages: list[list[_Line]], heading_size: float) -> list[list[_Line]]:
    """Without page numbers and running heads: a first or last line that most pages share."""
    edges = [
        {line: _shape(line.text, number) for line in (lines[0], lines[-1]) if line.size < heading_size}
        if len(lines) > 1
        else {}
        for number, lines in enumerate(pages, 1)
    ]
    shapes = Counter(shape for edge in edges for shape in set(edge.values()))
    common = {shape for shape, count in shapes.items() if count > max(1, len(pages) / 2) and len(shape.split()) > 2}
    margins = common | ({_PAGE_NUMBER} if shapes[_PAGE_NUMBER] > max(1, len(pages) / 2) else set())
    return [
        [line for line in lines if line.is_code or edge.get(line) not in margins]
        for lines, edge in zip(pages, edges, strict=True)
    ]


def _shape(text: str, page: int) -> str:
    """The line without its page number. Other numbers, such as a total, stay."""
    text = squeeze(text)
    return _PAGE_NUMBER if _PAGE_LABEL.fullmatch(text) else re.sub(rf"^{page}\b|\b{page}$", _PAGE_NUMBER, text)


def _markdown(lines: list[_Line], mark_code: bool, heading_size: float) -> str:
    blocks = []
    styles = groupby(lines, lambda line: (line.is_code and mark_code, line.size if line.size >= heading_size else 0))
    for (is_code, is_large), run in styles:
        texts = [line.text.rstrip() for line in run]
        heading = squeeze(" ".join(texts))
        if is_code:
            blocks.append(code_block("\n".join(texts)))
        # Bold rather than a heading, so that a search result shows `Page N` as its heading.
        elif is_large and len(heading) <= _TITLE_CHARS and not heading.endswith((".", ",", ":", "。")):
            blocks.append(f"**{escaped(heading)}**")
        else:
            blocks.append(_paragraphs(texts))
    return "\n\n".join(blocks)


def _paragraphs(lines: list[str]) -> str:
    """A line that reaches the margin goes on in the next; a shorter one ends its paragraph."""
    lines = [_BULLET.sub("- ", squeeze(line)) for line in lines]
    full = max(45, 0.75 * sorted(map(len, lines))[len(lines) * 9 // 10])
    text = [lines[0]]
    for before, line in pairwise(lines):
        if _ITEM.match(line) or len(before) < (0.7 * full if line[:1].islower() else full):
            text.append("\n\n")
        elif before.endswith("-") and before[-2:-1].isalpha() and line[:1].islower():
            text[-1] = text[-1][:-1]
        else:
            text.append(" ")
        text.append(line)
    return escaped("".join(text))
