"""A text's sentences, each with the lines it stands on."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from vault_schema.markdown import Block
from vault_schema.text import LineMap, squeeze

_BOUNDARY = re.compile(r"`[^`\n]{1,300}+`|(?P<end>(?<![.!?])[.!?]++[\"'”’)*_\]]{0,3}+(?=\s)|[。！？][”’）」]?)")
_ABBREVIATION = re.compile(r"(?:\b(?:e\.g|i\.e|etc|vs|cf|mr|mrs|ms|dr|prof|fig|approx|al|st|no)|\b[A-Z])$", re.I)
_CONTINUES = re.compile(r"\s+[a-z][a-z]*+(?![A-Z0-9_-])")


@dataclass(frozen=True, slots=True)
class Sentence:
    text: str  # inline Markdown as written, on one line
    first_line: int
    last_line: int
    heading: str  # the nearest heading above
    block: Block


def sentence_spans(text: str) -> Iterator[tuple[int, int]]:
    start = 0
    for found in _BOUNDARY.finditer(text):
        if not found["end"]:
            continue
        if found["end"][0] == "." and _ABBREVIATION.search(text[max(start, found.start() - 8) : found.start()]):
            continue
        if found["end"] != "." and found["end"].isascii() and _CONTINUES.match(text, found.end()):
            continue
        yield from _trimmed(text, start, found.end())
        start = found.end()
    yield from _trimmed(text, start, len(text))


def _trimmed(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    piece = text[start:end]
    if piece.strip():
        yield end - len(piece.lstrip()), start + len(piece.rstrip())


def split_sentences(text: str) -> list[str]:
    return [squeeze(text[start:end]) for start, end in sentence_spans(text)]


def is_lead_in(text: str) -> bool:
    """It ends with a colon, so what it says goes on in the next block."""
    return text.endswith((":", "："))


def sentences(blocks: Iterable[Block]) -> list[Sentence]:
    """The sentences of paragraphs and list items. Code, tables and HTML have none."""
    found: list[Sentence] = []
    heading = ""
    for block in blocks:
        if block.kind == "heading":
            heading = squeeze(block.text)
        elif block.kind in ("paragraph", "item"):
            lines = LineMap(block.text, block.first_line)
            found += (
                Sentence(squeeze(block.text[start:end]), lines.line(start), lines.line(end - 1), heading, block)
                for start, end in sentence_spans(block.text)
            )
    return found
