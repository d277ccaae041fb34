"""A PDF's text as Markdown, page by page."""

import io
import logging
import re
import time
from itertools import groupby, pairwise
from typing import Any, NamedTuple

from amem.capture.escaping import code_block, escaped
from amem.capture.page import NoContent, Page
from amem.errors import AmemError
from amem.evidence.inert import visible
from amem.settings.capture import CaptureSettings
from vault_schema.dates import find_date
from vault_schema.text import squeeze

_MONOSPACED = re.compile(r"courier|mono(?!type)|consol|menlo|monaco|code|typewriter|cmtt|sftt", re.I)
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"})
_BULLET = re.compile(r"^[•◦▪‣●■\uf0b7] *")
_ITEM = re.compile(r"(?:-|\d{1,3}[.)]) ")
_NO_TITLE = re.compile(r"untitled|unknown|about:blank|microsoft word - .*|.*\.(?:docx?|pdf|tex|dvi|indd|html?)", re.I)
_TITLE_CHARS = 120


class _Line(NamedTuple):
    text: str
    is_code: bool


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
    sections = [
        f"## Page {number}\n\n{text}" for number, lines in enumerate(pages, 1) if (text := _markdown(lines, has_prose))
    ]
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

    def take(text: str, _matrix: Any, _text_matrix: Any, font: Any, _size: Any) -> None:
        pieces.append(_Line(text, _MONOSPACED.search(str((font or {}).get("/BaseFont", ""))) is not None))

    pages = []
    for page in reader.pages:
        pieces.clear()
        text = page.extract_text(visitor_operand_before=keep_time, visitor_text=take)
        code = _code_lines(pieces)
        pages.append([_Line(visible(line), line.strip() in code) for line in text.translate(_LIGATURES).split("\n")])
    return pages


def _code_lines(pieces: list[_Line]) -> set[str]:
    """The lines that are set wholly in a monospaced font."""
    lines = [_Line("", True)]
    for piece in pieces:
        for number, part in enumerate(piece.text.translate(_LIGATURES).split("\n")):
            text, is_code = _Line("", True) if number else lines.pop()
            lines.append(_Line(text + part, is_code and (piece.is_code or not part.strip())))
    return {line.text.strip() for line in lines if line.is_code} - {""}


def _markdown(lines: list[_Line], mark_code: bool) -> str:
    runs = groupby((line for line in lines if line.text.strip()), lambda line: line.is_code and mark_code)
    texts = ((is_code, [line.text.rstrip() for line in run]) for is_code, run in runs)
    return "\n\n".join(code_block("\n".join(run)) if is_code else _paragraphs(run) for is_code, run in texts)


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
