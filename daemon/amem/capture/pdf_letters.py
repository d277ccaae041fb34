"""The letters of a PDF's page: those that PDFium reports, and the signs that are drawn as shapes."""

import ctypes
import math
import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise
from typing import Any, NamedTuple

from pypdfium2 import raw

from amem.capture.pdf_columns import NARROWEST_COLUMN

Box = tuple[float, float, float, float]  # left, bottom, right, top
UNREAD = "\ufffd"
ACCENTS = dict(
    zip("`´ˆ˜¯˘˙¨˚˝ˇ¸˛", "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328", strict=True)
)
_MONOSPACED = re.compile(r"courier|mono(?!type)|consol|menlo|monaco|code|typewriter|(?:cm|sf|ec|tx)s?l?i?tt|monl", re.I)
_MATH_FONT = re.compile(r"cmmi|cmex|math|mtmi|mtex|[tp]xmi|[tp]xex|symbol", re.I)
_SIGN_FONT = re.compile(rf"{_MATH_FONT.pattern}|(?:cmb?|mt|[tp]x)sy|ms[ab]m|stmary|dingbat|wingding", re.I)
# Their signs are what they say. A publisher's own font may draw any sign under a letter's name.
_KNOWN_FONT = re.compile(
    rf"{_SIGN_FONT.pattern}|{_MONOSPACED.pattern}|(?:cm|sf|lm)[a-z]+\d|times|nimbus|helvet|arial|roma|serif|sans|ital|bold",
    re.I,
)
_PLAIN_SIGNS = {**dict.fromkeys("\x02\xad\u2010", "-"), "\uf0b7": "•"}
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", **_PLAIN_SIGNS})
_STROKE = "\u0338"  # drawn before the sign that it strikes out
# Where a font names no Unicode, PDFium gives the sign's place in the font. TeX's fonts have fixed places.
_TEX_SIGNS = {
    "CMSY": dict(zip("hibcdefgjk0!$)1289;>?^_6", "⟨⟩⌊⌋⌈⌉{}|‖′→↔⇒∞∈∀∃∅⊤⊥∧∨" + _STROKE, strict=True)),
    "CMEX": dict(zip("PXQYRZpqrs", "∑∑∏∏∫∫√√√√", strict=True)),
    "CMMI": {"\x0f": "ϵ"},
}
_BITMAP_LIGATURES = dict(
    zip("\x0b\x0c\r\x0e\x0f\x1b\x1c\x1d\x1e\x1f", ["ff", "fi", "fl", "ffi", "ffl"] * 2, strict=True)
)
_FIXED_PITCH = 1  # a font's flag
_SPACES = (9, 10, 13, 32, 160, 0xF020)
_ACCENT_REACH = 200  # letters
_WORD_LETTERS = 4
_MOST_SHAPES = 200  # on a page


class PdfLetter(NamedTuple):
    text: str
    left: float
    right: float
    baseline: float
    size: float
    font: str  # "code", "math" or "text"
    turn: int  # in quarters
    space: str  # before it: "typed", "guessed" by PDFium, or ""
    is_sure: bool


def is_level(one: PdfLetter, other: PdfLetter) -> bool:
    return one.turn == other.turn and abs(one.baseline - other.baseline) < 0.6 * max(one.size, other.size)


def is_wide(line: list[PdfLetter]) -> bool:
    return line[-1].right - line[0].left > NARROWEST_COLUMN * line[0].size


def goes_on(line: list[PdfLetter], following: list[PdfLetter]) -> bool:
    """Whether a sentence goes on in the line drawn next, just below or at the top of the next column."""
    last, first = line[-1], following[0]
    step, indent = (last.baseline - first.baseline) / first.size, (first.left - line[0].left) / first.size
    is_next = (0.8 < step < 2.2 and abs(indent) < 3) or (step < -3 and first.left > last.right and is_wide(following))
    is_open = first.text.islower() or (first.text.isalnum() and last.text not in ".:?!" and step > 0)
    return is_next and is_open and is_wide(line) and abs(first.size - last.size) < 0.3


def read_letters(text: Any, boxes: list[Box]) -> list[PdfLetter]:
    """In the order of drawing, each turned as if it stood upright. `boxes` bound whatever else the page draws."""
    letters = _with_underscores(_with_accents(list(_with_doubtful_signs(_reported(text)))), boxes)
    return list(_with_bullets(list(_with_drawn_signs(letters, boxes)), boxes))


def _with_doubtful_signs(letters: Iterable[tuple[PdfLetter, str | bytes]]) -> Iterator[PdfLetter]:
    """In an unknown font, `/` may read as `=`, or `μ` as `m`. Only a change of font for a letter or two shows it."""
    runs = [(font, [letter for letter, _ in group]) for font, group in groupby(letters, lambda pair: pair[1])]
    spelling = {font for font, run in runs if len(run) > _WORD_LETTERS and isinstance(font, str)}
    for font, run in runs:
        is_unknown = isinstance(font, bytes) or not (font in spelling or _KNOWN_FONT.search(font))
        is_sign = is_unknown and len(run) <= 2 and any(one.text <= "ÿ" and not one.text.isdigit() for one in run)
        for letter in run:
            # A formula's Greek letters have the places of a word's ligatures.
            text = UNREAD if isinstance(font, bytes) and letter.text in _BITMAP_LIGATURES.values() else letter.text
            yield letter._replace(text=text, is_sure=False) if is_sign else letter


def _reported(text: Any) -> Iterator[tuple[PdfLetter, str | bytes]]:
    """Each letter, with the name of its font, or the handle of one that has none."""
    box, matrix, x, y = raw.FS_RECTF(), raw.FS_MATRIX(), ctypes.c_double(), ctypes.c_double()
    name, flags, page, space = ctypes.create_string_buffer(200), ctypes.c_int(), text.raw, ""
    fonts: dict[str, str] = {}
    for index in range(text.count_chars()):
        code, is_unmapped = raw.FPDFText_GetUnicode(page, index), raw.FPDFText_HasUnicodeMapError(page, index) == 1
        if code == 32 or (code in _SPACES and not is_unmapped):
            space = (space or "guessed") if raw.FPDFText_IsGenerated(page, index) else "typed"
            continue
        raw.FPDFText_GetLooseCharBox(page, index, box)
        raw.FPDFText_GetCharOrigin(page, index, x, y)
        raw.FPDFText_GetMatrix(page, index, matrix)
        raw.FPDFText_GetFontInfo(page, index, name, len(name), flags)
        if (face := name.value.decode("latin-1")) not in fonts:
            fonts[face] = "code" if _MONOSPACED.search(face) else "math" if _MATH_FONT.search(face) else "text"
        turn = round(math.atan2(matrix.b, matrix.a) / (math.pi / 2)) % 4
        left, right, baseline = (
            (x.value, box.right, y.value),
            (y.value, box.top, -x.value),
            (-x.value, -box.left, -y.value),
            (-y.value, -box.bottom, x.value),
        )[turn]
        size = abs(raw.FPDFText_GetFontSize(page, index)) * math.hypot(matrix.c, matrix.d)
        shown = _sign(chr(code) if code < 0x110000 else UNREAD, face, is_unmapped)
        font = "code" if flags.value & _FIXED_PITCH and shown.isascii() else fonts[face]
        font = "math" if shown == UNREAD and _SIGN_FONT.search(face) else font
        # The tall brackets of a formula stand on lines of their own.
        shown = "" if shown == UNREAD and "CMEX" in face.upper() else shown
        # Fonts of bitmaps have no name and name no letter, but keep to ASCII.
        is_sure = shown != UNREAD and not (is_unmapped and face and not _SIGN_FONT.search(face))
        known_as = face or bytes(raw.FPDFTextObj_GetFont(raw.FPDFText_GetTextObject(page, index)))
        yield PdfLetter(shown, left, right, baseline, size if size > 1.5 else 10, font, turn, space, is_sure), known_as
        space = ""


def _sign(given: str, face: str, is_unmapped: bool) -> str:
    """A sign's place in its font is its ASCII code only in a font of letters. A wrong sign is worse than none."""
    if known := next((signs.get(given) for name, signs in _TEX_SIGNS.items() if name in face.upper()), None):
        return known
    if not face and given in _BITMAP_LIGATURES:
        return _BITMAP_LIGATURES[given]
    if is_unmapped:
        return given if " " < given <= "~" and not _SIGN_FONT.search(face) else UNREAD
    given = given.translate(_LIGATURES)
    # Fonts of signs call them `a1`, `a2` and so on, which PDFium takes for the names in Zapf Dingbats.
    is_misnamed = "\u2700" <= given <= "\u27bf" and re.search("lasy|line|circle", face, re.I)
    return UNREAD if is_misnamed or unicodedata.category(given[0]) in ("Cc", "Co") else given


def _with_accents(letters: list[PdfLetter]) -> list[PdfLetter]:
    """TeX draws an accent as a letter of its own, over or under another."""
    joined = set()
    for place, accent in enumerate(letters):
        if accent.text == _STROKE and place + 1 < len(letters):
            base = letters[place + 1]
            letters[place + 1] = base._replace(text=unicodedata.normalize("NFC", base.text + _STROKE))
            joined.add(place)
        middle = (accent.left + accent.right) / 2
        near = range(max(place - _ACCENT_REACH, 0), min(place + _ACCENT_REACH, len(letters)))
        for index in near if accent.text in ACCENTS else ():
            base = letters[index]
            is_letter = base.text.isalpha() and base.text not in ACCENTS
            if is_letter and base.left < middle < base.right and is_level(base, accent):
                text = unicodedata.normalize("NFC", base.text.replace("ı", "i") + ACCENTS[accent.text])
                letters[index] = base._replace(text=text)
                joined.add(place)
                break
    return [letter for place, letter in enumerate(letters) if place not in joined]


def _with_underscores(letters: list[PdfLetter], boxes: list[Box]) -> list[PdfLetter]:
    """TeX draws an underscore as a short rule on the baseline, next to a letter or to another such rule."""
    rules = [(left, right, top) for left, bottom, right, top in boxes if top - bottom < 1 and 2 < right - left < 7]
    rules, found = [rule for rule in sorted(rules[:_MOST_SHAPES]) if not _underlines(rule, letters)], []
    for letter, after in pairwise([*letters, *letters[-1:]]):
        word, reach = [letter], letter.size / 3
        level = [rule for rule in rules if abs(rule[2] - letter.baseline) < letter.size / 7]
        level = [rule for rule in level if not letter.left < after.left < rule[0]]
        for rule in (*level, *reversed(level)):
            is_after, is_before = abs(rule[0] - word[-1].right) < reach, abs(word[0].left - rule[1]) < reach
            if rule in rules and (is_after or is_before):
                rules.remove(rule)
                sign = letter._replace(text="_", left=rule[0], right=rule[1], space="")
                word = [*word, sign] if is_after else [sign, *word]
        found += word
    return found


def _underlines(rule: tuple[float, float, float], letters: list[PdfLetter]) -> bool:
    middle = (rule[0] + rule[1]) / 2
    return any(one.left < middle < one.right and abs(one.baseline - rule[2]) < one.size / 2 for one in letters)


def _with_drawn_signs(letters: list[PdfLetter], boxes: list[Box]) -> Iterator[PdfLetter]:
    """Some publishers set a formula's signs as small pictures or outlines, in a gap of the line."""
    small = [box for box in boxes if 2 < box[3] - box[1] < min(20, 3 * (box[2] - box[0]))][: 10 * _MOST_SHAPES]
    for letter, after in pairwise([*letters, *letters[-1:]]):
        yield letter
        if is_level(letter, after) and 0.6 < (after.left - letter.right) / letter.size < NARROWEST_COLUMN:
            level = [box for box in small if box[1] < letter.baseline + letter.size / 3 < box[3]]
            if inside := [box for box in level if letter.right < box[0] and box[2] < after.left]:
                left, right = min(box[0] for box in inside), max(box[2] for box in inside)
                yield letter._replace(text=UNREAD, left=left, right=right, space="guessed", is_sure=False)


def _with_bullets(letters: list[PdfLetter], boxes: list[Box]) -> Iterator[PdfLetter]:
    """A bullet opens a line and stands clear of its words. It is often a sign without a name, or a drawn dot."""
    dots = [box for box in boxes if 2 < box[2] - box[0] < 7 and abs(box[2] - box[0] - box[3] + box[1]) < 0.5]
    for at, (before, letter) in enumerate(pairwise([*letters[-1:], *letters])):
        opens = at == 0 or (not is_level(before, letter) and letter.left < before.right)
        word = letters[at + 1 : at + 3] if opens and letter.text == UNREAD else []
        is_item = word[1:] and all(one.font != "math" and one.is_sure and is_level(letter, one) for one in word)
        if is_item and word[0].left - letter.right > 0.4 * letter.size:
            letter = letter._replace(text="•", font="text", is_sure=True)
        for left, bottom, right, top in dots[:_MOST_SHAPES] if opens else ():
            if 0.3 < (letter.left - right) / letter.size < 1.5 and 0 < bottom - letter.baseline < top - bottom:
                yield letter._replace(text="•", left=left, right=right, font="text")
                break
        yield letter
