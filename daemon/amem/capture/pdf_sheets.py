"""Each page of a PDF as PDFium gives it: its letters, and what it shows besides."""

import ctypes
import math
import re
import signal
import time
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import pypdfium2
from pypdfium2 import raw

from amem.capture.material import LossKind
from amem.capture.pdf_layout import captions
from amem.capture.pdf_lines import PdfLetter, PdfLine, build_lines
from amem.errors import AmemError
from amem.settings.config import CaptureSettings

_MONOSPACED = re.compile(r"courier|mono(?!type)|consol|menlo|monaco|code|typewriter|(?:cm|sf|ec|tx)s?l?i?tt|monl", re.I)
_MATH_FONT = re.compile(r"cmmi|cmex|math|mtmi|mtex|[tp]xmi|[tp]xex|symbol", re.I)
_HYPHENS = dict.fromkeys("\x02\xad\u2010", "-")
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", **_HYPHENS})
# Where TeX's font of symbols names no Unicode, PDFium gives the letter at that place.
_TEX_SYMBOLS = str.maketrans("hibcdefgjk0", "⟨⟩⌊⌋⌈⌉{}|‖′")
_TEX_EPSILON = 15  # the one Greek letter of its italic font that PDFium has no name for
_FIXED_PITCH = 1  # a font's flag
_SPACES = (9, 10, 13, 32, 160)
_LEAST_PICTURE = 40  # points
_DRAWING_SEGMENTS = 100
_RULES = 4  # around a listing


class Sheet(NamedTuple):
    lines: list[PdfLine]
    lost: list[LossKind]
    plain_text: str  # in PDFium's own order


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
    drawn = [part for part in page.get_objects() if part.type != raw.FPDF_PAGEOBJ_TEXT]
    letters = list(_letters(page.get_textpage()))
    plain_text = "".join(" " * letter.follows_space + letter.text for letter in letters)
    lines = build_lines(letters, [part.get_bounds() for part in drawn])
    # A diagram of boxes and straight lines is drawn as a table is, so only its caption gives it away.
    has_caption = any(not caption["table"] for caption in captions(lines))
    unread_fonts = {letter.font for letter in letters if letter.text == "\ufffd"}
    found: dict[LossKind, bool] = {
        "image": _has_picture(drawn) or (len(drawn) > _RULES and has_caption),
        "formula": "math" in unread_fonts or any(line.has_math for line in lines),
        "passage": bool(unread_fonts - {"math"}),
    }
    return Sheet(lines, [kind for kind, is_lost in found.items() if is_lost], plain_text)


def _has_picture(drawn: list[Any]) -> bool:
    """A photograph, or a drawing of more strokes than the rules of a table have."""
    strokes = 0
    for part in drawn:
        left, bottom, right, top = part.get_bounds()
        if part.type != raw.FPDF_PAGEOBJ_PATH:
            strokes += _DRAWING_SEGMENTS * (min(right - left, top - bottom) > _LEAST_PICTURE)
        elif min(right - left, top - bottom) > 2 and (count := raw.FPDFPath_CountSegments(part)) not in (2, 5):
            strokes += max(count, 10)
    return strokes >= _DRAWING_SEGMENTS


def _letters(text: Any) -> Iterator[PdfLetter]:
    """In the order of drawing, each turned as if it stood upright."""
    box, matrix, x, y = raw.FS_RECTF(), raw.FS_MATRIX(), ctypes.c_double(), ctypes.c_double()
    name, flags, page = ctypes.create_string_buffer(200), ctypes.c_int(), text.raw
    fonts: dict[bytes, str] = {}
    codes = [raw.FPDFText_GetUnicode(page, index) for index in range(text.count_chars())]
    for index, (before, code) in enumerate(pairwise([0, *codes])):
        if code in _SPACES:
            continue
        raw.FPDFText_GetLooseCharBox(page, index, box)
        raw.FPDFText_GetCharOrigin(page, index, x, y)
        raw.FPDFText_GetMatrix(page, index, matrix)
        raw.FPDFText_GetFontInfo(page, index, name, len(name), flags)
        if name.value not in fonts:
            font = name.value.decode("latin-1")
            fonts[name.value] = "code" if _MONOSPACED.search(font) else "math" if _MATH_FONT.search(font) else "text"
        turn = round(math.atan2(matrix.b, matrix.a) / (math.pi / 2)) % 4
        left, right, baseline = (
            (x.value, box.right, y.value),
            (y.value, box.top, -x.value),
            (-x.value, -box.left, -y.value),
            (-y.value, -box.bottom, x.value),
        )[turn]
        size = abs(raw.FPDFText_GetFontSize(page, index)) * math.hypot(matrix.c, matrix.d)
        shown = chr(code).translate(_LIGATURES) if code == 2 or 32 <= code < 0x110000 else "\ufffd"
        shown = "ϵ" if code == _TEX_EPSILON and b"CMMI" in name.value.upper() else shown
        shown = shown.translate(_TEX_SYMBOLS) if b"CMSY" in name.value.upper() else shown
        font = "code" if flags.value & _FIXED_PITCH and shown.isascii() else fonts[name.value]
        yield PdfLetter(shown, left, right, baseline, size if size > 1.5 else 10, font, turn, before in _SPACES)
