"""Each page of a PDF as PDFium gives it: its letters, and what it shows besides."""

import ctypes
import math
import signal
import time
from collections.abc import Iterator
from typing import Any, NamedTuple

import pypdfium2
from pypdfium2 import raw

from amem.capture.material import LossKind
from amem.capture.pdf_check import DrawnPassage, passages
from amem.capture.pdf_layout import captions
from amem.capture.pdf_letters import Box, PdfLetter, read_letters
from amem.capture.pdf_lines import PdfLine, build_lines
from amem.errors import AmemError
from amem.settings.config import CaptureSettings

_LEAST_PICTURE = 40  # points
_WIDEST_BULLET = 7
_THICKEST_RULE = 4
_LONGEST_FRACTION = 200  # points
_MOST_RULES = 100
_RULES = 4  # around a listing


class Sheet(NamedTuple):
    lines: list[PdfLine]
    lost: list[LossKind]
    drawn: list[DrawnPassage]
    links: list[str]


def read_sheets(data: bytes, name: str, settings: CaptureSettings) -> Iterator[Any]:
    """The metadata, then each page's Sheet. Runs in a worker."""
    deadline = time.monotonic() + settings.max_seconds
    # Ends the process if a single page never comes back.
    signal.alarm(math.ceil(min(settings.max_seconds, 1e6)) + 5)
    try:
        document = pypdfium2.PdfDocument(data)
        if len(document) > settings.max_pdf_pages:
            cause = f"{name} has {len(document):,} pages, and the limit is {settings.max_pdf_pages:,}."
            raise AmemError(cause, "Split it, or raise `capture.max_pdf_pages` in config.yaml.")
        yield document.get_metadata_dict()
        for page in document:
            yield _sheet(page)
            page.close()
            if time.monotonic() > deadline:
                cause = f"Reading {name} took longer than {settings.max_seconds:g} s."
                raise AmemError(cause, "Split it, or raise `capture.max_seconds` in config.yaml.")
    except pypdfium2.PdfiumError as error:
        if error.err_code == raw.FPDF_ERR_PASSWORD:
            raise AmemError(f"{name} is locked with a password.", "Save a copy without it, and capture that.") from None
        raise AmemError(f"{name} cannot be read as a PDF: it is damaged or cut short.") from None


def _sheet(page: Any) -> Sheet:
    objects = list(page.get_objects())
    drawn = [part for part in objects if part.type != raw.FPDF_PAGEOBJ_TEXT]
    boxes = [part.get_bounds() for part in drawn]
    reported = read_letters(page.get_textpage(), boxes)
    letters = [letter for letter in reported if letter.text]
    lines = build_lines(letters)
    numbers = {letter for line in lines for letter in line.number}
    # A diagram of boxes and straight lines is drawn as a table is, so only its caption gives it away.
    has_caption = any(not caption["table"] for caption in captions(lines))
    found: dict[LossKind, bool] = {
        "scan": _is_scan(objects),
        "image": _has_picture(drawn) or (len(drawn) > _RULES and has_caption),
        "formula": len(letters) < len(reported)
        or any(line.has_math for line in lines)
        or _has_barred_letters(letters, boxes),
        "passage": _has_annotations(page),
    }
    lost = [kind for kind, is_lost in found.items() if is_lost]
    return Sheet(
        lines, lost, list(passages([letter for letter in letters if letter not in numbers])), list(_links(page))
    )


def _has_barred_letters(letters: list[PdfLetter], boxes: list[Box]) -> bool:
    """A short rule as wide as the letters by it: a fraction's, a bar over them, or a stroke through them."""
    rules = [box for box in boxes if box[3] - box[1] < 1.5 and 3 < box[2] - box[0] < _LONGEST_FRACTION]
    for left, _, right, top in rules[:_MOST_RULES]:
        near = [one for one in letters if left - one.size < one.right and one.left < right + one.size]
        over = [one for one in near if 0.25 < (one.baseline - top) / one.size < 0.8]
        under = [one for one in near if 0.5 < (top - one.baseline) / one.size < 1.3]
        barred = [one for one in near if left < (one.left + one.right) / 2 < right]
        barred = [one for one in barred if 0.2 < (top - one.baseline) / one.size < 0.9]
        # The lines of a fraction do not go on beside it.
        for group in filter(None, (over + under if over and under else [], barred)):
            if abs(min(one.left for one in group) - left) < 2 and abs(max(one.right for one in group) - right) < 2:
                return True
    return False


def _is_scan(objects: list[Any]) -> bool:
    """OCR lays what it has read over the picture, in letters that are not shown."""
    modes = [raw.FPDFTextObj_GetTextRenderMode(part) for part in objects if part.type == raw.FPDF_PAGEOBJ_TEXT]
    return 2 * modes.count(raw.FPDF_TEXTRENDERMODE_INVISIBLE) > len(modes)


def _has_annotations(page: Any) -> bool:
    """Comments, marks and the fields of a form lie over the page, and are not among its letters."""
    kinds = set()
    for at in range(raw.FPDFPage_GetAnnotCount(page)):
        kinds.add(raw.FPDFAnnot_GetSubtype(annotation := raw.FPDFPage_GetAnnot(page, at)))
        raw.FPDFPage_CloseAnnot(annotation)
    return bool(kinds - {raw.FPDF_ANNOT_LINK})


def _links(page: Any) -> Iterator[str]:
    at, link, address = ctypes.c_int(), raw.FPDF_LINK(), ctypes.create_string_buffer(2000)
    while raw.FPDFLink_Enumerate(page, at, link):
        if 1 < raw.FPDFAction_GetURIPath(page.pdf, raw.FPDFLink_GetAction(link), address, len(address)) <= len(address):
            yield address.value.decode("utf-8", "replace")


def _has_picture(drawn: list[Any]) -> bool:
    """Anything but the rules, boxes and bullets that go with text."""
    for part in drawn:
        left, bottom, right, top = part.get_bounds()
        least, most = sorted((right - left, top - bottom))
        if part.type == raw.FPDF_PAGEOBJ_FORM:
            is_picture = least > _LEAST_PICTURE
        else:
            is_picture = least > _THICKEST_RULE and most > _WIDEST_BULLET and raw.FPDFPath_CountSegments(part) != 5
        if is_picture:
            return True
    return False
