"""A page's Markdown, compared with its letters in the order of drawing. It knows nothing of columns or tables."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate, pairwise
from typing import NamedTuple

from amem.capture.material import Loss, LossKind
from amem.capture.pdf_letters import PdfLetter, goes_on, is_wide
from amem.text.escaping import visible
from vault_schema.text import squeeze

BULLETS = "•◦▪‣●■"
# The writer adds or drops these, so they are counted but not followed.
_LOOSE_SIGNS = re.compile(rf"[_^()|{BULLETS}]")
_MARKUP = re.compile(r"^(`{3,})\n(?P<code>.*?)\n\1$|\\(?P<sign>[!-/:-@\[-`{-~])|&lt;|\*\*|^\| --- [^\n]*", re.M | re.S)
_DOTS = re.compile("[.·…]")
_MAYBE_SPACE, _LINE_END = "\t", "\n"
_SPELLED_OUT = re.compile(r"(?<!\S)(?:[a-z] ){5,}[a-z]\b")
_JOINT_CHARS = 20


class DrawnPassage(NamedTuple):
    """Letters that a reader takes in one after the other."""

    text: str
    kind: LossKind  # "passage" for prose, "order" across a line's end, "formula", or "image" for what may be a label
    is_sure: bool = True  # that its letters were read right


def passages(letters: list[PdfLetter]) -> Iterator[DrawnPassage]:
    """Each stretch without a wide gap, and the words on both sides of the place where prose or code goes on."""
    runs = [[letter] for letter in letters[:1]]
    for before, letter in pairwise(letters):
        em = max(one.size for one in (letter, *runs[-1][-12:]))
        is_near = abs(letter.baseline - before.baseline) < 0.8 * em and -3 < (letter.left - before.right) / em < 0.8
        if not is_near or letter.turn != before.turn:
            runs.append([])
        runs[-1].append(letter)
    # Text may be drawn twice in one place.
    runs = list({tuple(run): run for run in runs}.values())
    texts = [_text(run) for run in runs]
    for at, run in enumerate(runs):
        unsure = [letter for letter in run if not letter.is_sure]
        is_math = 5 * sum(letter.font == "math" for letter in unsure or run) > len(unsure or run)
        yield DrawnPassage(
            texts[at] + _LINE_END, "formula" if is_math else "passage" if is_wide(run) else "image", not unsure
        )
        if at and not is_math and goes_on(runs[at - 1], run):
            end, start = texts[at - 1][-_JOINT_CHARS:], texts[at][:_JOINT_CHARS]
            joint = "" if end.endswith("-") else " " if (end[-1] + start[0]).isalnum() else _MAYBE_SPACE
            yield DrawnPassage(end + _LINE_END + joint + start, "order")
        elif at and _is_next_line_of_code(runs[at - 1], run):
            yield DrawnPassage(texts[at - 1][-_JOINT_CHARS:] + _MAYBE_SPACE + texts[at][:_JOINT_CHARS], "order")


def _is_next_line_of_code(line: list[PdfLetter], following: list[PdfLetter]) -> bool:
    """Listings that stand side by side must not be mixed."""
    first, em = following[0], following[0].size
    is_below = 0.8 < (line[-1].baseline - first.baseline) / em < 2.7 and abs(first.left - line[0].left) < 6 * em
    return is_below and all(letter.font == "code" for letter in (*line, *following))


def _text(run: list[PdfLetter]) -> str:
    """With a space where PDFium and the distance agree on one, and with none where letters touch."""
    text, gap = run[0].text, 0.0
    for before, letter in pairwise(run):
        tracking, gap = gap if 0 < gap < 0.3 else 0, (letter.left - before.right) / letter.size
        is_plain = before.text.isalnum() and letter.text.isalnum() and abs(before.size - letter.size) < 0.3
        is_apart = gap - tracking > {"typed": 0.15, "guessed": 0.2, "": 0.45}[letter.space]
        is_joined = gap < 0.05 and not letter.space
        text += (" " if is_plain and is_apart else "" if is_joined else _MAYBE_SPACE) + letter.text
    return text


def differences(drawn: list[DrawnPassage], markdown: str) -> Iterator[Loss]:
    """Each passage must be there in one piece and with its words' bounds, and each sign as often as it was drawn."""
    shown = _MARKUP.sub(lambda found: found["code"] or found["sign"] or "<" * (found[0] == "&lt;"), markdown)
    # A table of contents has lost its rows of dots.
    if shown.count(" … ") > 2:
        shown, drawn = _DOTS.sub("", shown), [one._replace(text=_DOTS.sub("", one.text)) for one in drawn]
    letters, spaces = _spelled(shown)
    spare = _signs(shown)
    for passage in sorted(drawn, key=lambda passage: passage.kind != "passage"):
        # A hyphen at a line's end may be the typesetter's.
        ends = ("", f"-{_MAYBE_SPACE}")
        readings = [passage.text.replace(f"-{_LINE_END}", end).replace(_LINE_END, "") for end in ends]
        signs = Counter[str]() if passage.kind == "order" else _signs(readings[0])
        is_whole = passage.is_sure and signs <= spare and any(_is_found(one, letters, spaces) for one in readings)
        if is_whole:
            spare.subtract(signs)
        else:
            yield Loss(passage.kind, squeeze(_plain(readings[1])))
    if spelled_out := _SPELLED_OUT.search(shown):
        yield Loss("passage", spelled_out[0])


def _plain(text: str) -> str:
    # PDFium gives a letter beyond the first plane as two halves.
    halves = re.sub("(?<=[\ud800-\udbff])\\s", "", text).encode("utf-16", "surrogatepass")
    return visible(halves.decode("utf-16", "replace"))


def _signs(text: str) -> Counter[str]:
    return Counter(re.sub(f"[{BULLETS}]", "-", "".join(unicodedata.normalize("NFKD", _plain(text)).split())))


def _spelled(text: str) -> tuple[str, dict[int, str]]:
    """The text without its blanks, and each blank by the number of letters before it."""
    parts = re.split(r"(\s+)", _LOOSE_SIGNS.sub("", unicodedata.normalize("NFKD", _plain(text))))
    return "".join(parts[::2]), dict(zip(accumulate(map(len, parts[::2])), parts[1::2], strict=False))


def _is_found(text: str, letters: str, spaces: dict[int, str]) -> bool:
    own, blanks = _spelled(text)
    sure = [at for at in range(1, len(own)) if _MAYBE_SPACE not in blanks.get(at, "")]
    start = letters.find(own)
    while start >= 0 and any((at in blanks) != (start + at in spaces) for at in sure):
        start = letters.find(own, start + 1)
    return start >= 0
