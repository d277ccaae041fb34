"""A text as passages: its sentences, headings, table rows and code blocks, each with its lines."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Literal

from vault_schema.fences import is_widget
from vault_schema.markdown import Block
from vault_schema.text import LineMap, squeeze

# A code span, a link or the end of a sentence. The first character comes first, so the search can skip ahead to it.
_BOUNDARY = re.compile(
    r"[`\[.!?。！？](?:(?<=`)[^`\n]{1,300}+`|(?<=\[)(?:\[[^\[\]\n]{1,500}+\]\]|[^\[\]]{1,200}+\]\()"
    r"|(?P<end>(?<=[.!?])(?<![.!?]{2})[.!?]*+[\"'”’)*_\]]{0,3}+(?=\s)|(?<=[。！？])[”’）」]?))"
)
_ABBREVIATION = re.compile(r"\b(?:[A-Z]|e\.g|i\.e|etc|vs|cf|mr|mrs|ms|dr|prof|fig|approx|al|st|no)$", re.I)
_CONTINUES = re.compile(r"\s+[a-z][a-z]*+(?![A-Z0-9_-])")
_TABLE_RULE = re.compile(r"[\s|:-]*")

PassageKind = Literal["sentence", "heading", "row", "code"]


@dataclass(frozen=True, slots=True)
class Passage:
    kind: PassageKind
    written: str  # as its block has it, line ends included
    first_line: int
    last_line: int
    heading: str  # the nearest one above, or itself
    block: Block

    @property
    def text(self) -> str:
        """Inline Markdown as written, on one line."""
        return squeeze(self.written)

    def parts(self, spans: Iterable[tuple[int, int]]) -> Iterator["Passage"]:
        """A passage for each (start, end) in `written`."""
        lines = LineMap(self.written, self.first_line)
        for start, end in spans:
            first, last = lines.line(start), lines.line(end - 1)
            yield replace(self, written=self.written[start:end], first_line=first, last_line=last)


def sentence_spans(text: str) -> Iterator[tuple[int, int]]:
    start = 0
    for found in _BOUNDARY.finditer(text):
        if found.lastgroup is None:
            continue
        mark, (at, end) = found[0], found.span()
        if mark[0] == "." and _ABBREVIATION.search(text[max(start, at - 7) : at]):
            continue
        if mark != "." and mark.isascii() and _CONTINUES.match(text, end):
            continue
        yield end - len(text[start:end].lstrip()), end
        start = end
    if rest := text[start:].lstrip():
        yield len(text) - len(rest), len(text.rstrip())


def split_sentences(text: str) -> list[str]:
    return [squeeze(text[start:end]) for start, end in sentence_spans(text)]


def is_lead_in(text: str) -> bool:
    """It ends with a colon, so what it says goes on in the next block."""
    return text.endswith((":", "："))


def is_error_output(code: str) -> bool:
    """It shows a problem, and not the command that solves it."""
    return re.search(r"^\W{0,4}(?:\w{0,40}(?:error|exception)|fatal|traceback)\b", code, re.I | re.M) is not None


def passages(blocks: Iterable[Block]) -> Iterator[Passage]:
    """In order. HTML, queries and diagrams have none."""
    heading = ""
    for block in blocks:
        if block.kind == "heading":
            heading = squeeze(block.text)
        lines = LineMap(block.text, block.first_line + block.fenced)
        for kind, (start, end) in _pieces(block):
            yield Passage(kind, block.text[start:end], lines.line(start), lines.line(end - 1), heading, block)


def _pieces(block: Block) -> Iterator[tuple[PassageKind, tuple[int, int]]]:
    if block.kind in ("paragraph", "item"):
        yield from (("sentence", span) for span in sentence_spans(block.text))
    elif block.kind == "table":
        rows = re.finditer(r"[^\n]+", block.text)
        yield from (("row", row.span()) for row in rows if not _TABLE_RULE.fullmatch(row[0]))
    elif block.kind == "heading":
        yield "heading", (0, len(block.text))
    elif block.kind == "code" and not is_widget(block.language):
        yield "code", (0, len(block.text))


def sentences(blocks: Iterable[Block]) -> list[Passage]:
    return [passage for passage in passages(blocks) if passage.kind == "sentence"]
