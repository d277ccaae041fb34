"""One file of a source as a row of passages: its sentences, headings, table rows and pieces of code."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

from amem.distill.cache import MAX_PASSAGES
from amem.text.document import Document
from amem.text.passages import Passage, passages
from amem.text.words import token_terms, word_count
from vault_schema.markdown import Block
from vault_schema.research_md import readable

# `quote`: the source's own words, as a source page gives them. `retold`: the rest of that page, which a model wrote.
Kind = Literal["prose", "quote", "retold", "heading", "row", "code", "metadata"]
URL = re.compile(
    r"(?:https?://|www\.)[^\s<>]+|(?<![\w./-])(?:[a-z0-9-]{1,63}+\.){1,5}(?:com|org|net|edu|gov|io)\b(?:/[^\s<>]*)?"
)
_MAX_SENTENCE_WORDS = 90
_MAX_PASSAGE_CHARS = 3000
_PIECE = re.compile(r"\S(?:[^\n]{0,300}(?=\n|$)|[^\n]{0,240}(?= )|[^\n]{0,240})")
_CODE_LINES = 6
_NOT_THE_SOURCE = frozenset({"connections", "metadata", "references", "bibliography", "sources", "related", "see also"})
_PAGE_FURNITURE = re.compile(r"Synthesis:|— \[|\[\[[^\n]{0,500}\|Raw source\]\]|Part of \[")
_PAGE_QUOTE = re.compile(r'["“](.+)["”]\s*(?:\n[—–-] .*)?', re.S)
_CALLOUT = re.compile(r"\[![\w-]+\][+-]?[^\n]*\n?")
_TRAILER = re.compile(r"(?: \((?:\[(?:View Highlight|Location[^\]]*)\]\([^()\s]*\))\)| \^[\w-]+)+$")
_HTML_BLOCK = "html block"
_TAG = re.compile(r"<[^<>]{0,500}>")
_LINK_DEFINITION = re.compile(r"^ {0,3}\[([^\[\]\n]{1,200}+)\]:", re.M)
_BRACKETS = re.compile(r"\[([^\[\]]{1,200}+)\]")
_LABELLED = re.compile(r"[*_]{0,2}\w[\w ()/-]{0,30}[*_]{0,2}[:：]")
_CREDIT_LINE = re.compile(r"[*_]{0,2}(?:authors?|by|source|url|date|published|tags|作者|来源)[*_]{0,2}[:：]", re.I)
_CHUNK_TERMS = 45


class SourcePassage(NamedTuple):
    raw: str  # as the file has it, line ends included
    text: str  # as it reads
    first_line: int
    last_line: int
    kind: Kind
    section: int
    block: int
    terms: str  # in order, with spaces between
    is_listed: bool  # it is in an item of a list

    @property
    def is_sentence(self) -> bool:
        return self.kind in ("prose", "quote", "retold")


def read_passages(document: Document, *, is_page: bool, lines: Sequence[Sequence[int]] = ()) -> list[SourcePassage]:
    """Without comments and secrets. With `lines`, only the blocks that start in one of those ranges."""
    blocks = document.redacted.blocks
    labels = {label.lower() for label in _LINK_DEFINITION.findall(document.text)}
    found: list[SourcePassage] = []
    section, is_skipped = 0, False
    for number, block in enumerate(blocks):
        if block.kind == "heading":
            section += 1
            is_skipped = readable(block.text).lower() in _NOT_THE_SOURCE
        if is_skipped or (lines and not any(first <= block.first_line <= last for first, last in lines)):
            continue
        is_attributed = any(one.quoted and one.text.startswith("— ") for one in blocks[number + 1 : number + 2])
        for kind, passage in _block_passages(block, is_page, is_attributed):
            raw, plain = passage.written, _as_read(passage, labels)
            if "$(vault get " not in raw and (terms := token_terms(URL.sub(" ", plain))):
                place = passage.first_line, passage.last_line
                text, is_listed = plain.strip(), block.kind == "item"
                found.append(SourcePassage(raw, text, *place, kind, section, number, " ".join(terms), is_listed))
            elif is_page and found and found[-1].block == number and raw.startswith("[["):
                # A source page puts its citation after the full stop.
                found[-1] = found[-1]._replace(raw=f"{found[-1].raw} {raw}")
    return found[:MAX_PASSAGES]


def _is_metadata(block: Block) -> bool:
    """Lines such as `**Author:** Ann Lee`, which say where a text is from."""
    lines = block.text.split("\n")
    return bool(_CREDIT_LINE.match(lines[0])) or sum(bool(_LABELLED.match(line)) for line in lines) > max(
        1, len(lines) / 2
    )


def _as_read(passage: Passage, link_labels: set[str]) -> str:
    if passage.kind == "code":
        return _TAG.sub(" ", passage.written) if passage.block.language == _HTML_BLOCK else passage.written
    plain = readable(passage.written)
    return _BRACKETS.sub(lambda link: link[1] if link[1].lower() in link_labels else link[0], plain)


def _block_passages(block: Block, is_page: bool, is_attributed: bool) -> Iterator[tuple[Kind, Passage]]:
    kind: Kind = "retold" if is_page else "prose"
    if block.kind == "html":
        block = replace(block, kind="code", language=_HTML_BLOCK)
    elif block.kind in ("paragraph", "item") and _is_metadata(block):
        kind = "metadata"
    elif block.kind in ("paragraph", "item"):
        if block.quoted and _PAGE_FURNITURE.match(block.text):
            return
        if quote := _page_quote(block.text, is_attributed) if is_page and block.quoted else None:
            kind = "quote"
        start, end = quote or _without_callout_and_trailer(block)
        first_line = block.first_line + block.text.count("\n", 0, start)
        block = replace(block, text=block.text[start:end], first_line=first_line)
    for passage in short_passages(block):
        if passage.kind == "code":
            yield from (("code", part) for part in passage.parts(_code_spans(passage.written)))
        else:
            yield kind if passage.kind == "sentence" else passage.kind, passage


def _page_quote(text: str, is_attributed: bool) -> tuple[int, int] | None:
    """Where the source's own words start and end in a block quote of its source page."""
    if is_attributed and not text.startswith(('"', "“")):
        return 0, len(text)
    quote = _PAGE_QUOTE.fullmatch(text[:5000])
    return quote.span(1) if quote else None


def _without_callout_and_trailer(block: Block) -> tuple[int, int]:
    callout = _CALLOUT.match(block.text) if block.quoted else None
    trailer = _TRAILER.search(block.text, max(0, len(block.text) - 400))
    return callout.end() if callout else 0, trailer.start() if trailer else len(block.text)


def _code_spans(code: str) -> Iterator[tuple[int, int]]:
    rows = list(_PIECE.finditer(code))
    for first in range(0, len(rows), _CODE_LINES):
        yield rows[first].start(), rows[first : first + _CODE_LINES][-1].end()


def short_passages(block: Block) -> Iterator[Passage]:
    """Its passages. One that goes on and on, as in a transcript, is cut into lines; code stays whole."""
    for passage in passages([block]):
        text = passage.written
        is_long = passage.kind != "code" and len(text) >= _MAX_PASSAGE_CHARS
        if is_long or (passage.kind == "sentence" and word_count(readable(text)) > _MAX_SENTENCE_WORDS):
            yield from passage.parts(piece.span() for piece in _PIECE.finditer(text))
        else:
            yield passage


def chunks(rows: Sequence[SourcePassage]) -> Iterator[tuple[int, str]]:
    """(first passage, terms) of each run of passages that is searched as one."""
    first, size = 0, 0
    for position, passage in enumerate(rows):
        size += passage.terms.count(" ") + 1
        following = rows[position + 1] if position + 1 < len(rows) else None
        at_break = following is not None and following.block != passage.block and size * 2 >= _CHUNK_TERMS
        if following is None or size >= _CHUNK_TERMS or at_break:
            yield first, " ".join(item.terms for item in rows[first : position + 1])
            first, size = position + 1, 0
