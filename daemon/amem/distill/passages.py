"""One file of a source as a row of passages: its sentences, headings, table rows and pieces of code."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from amem.distill.cache import MAX_PASSAGES
from amem.distill.tokens import length, terms
from amem.text.passages import sentence_spans
from amem.text.secrets import redact
from vault_schema.fences import is_widget
from vault_schema.markdown import Block, parse_blocks
from vault_schema.properties import split_document
from vault_schema.research_md import readable
from vault_schema.text import LineMap

# `quote`: the source's own words, as a source page gives them. `retold`: the rest of that page, which a model wrote.
Kind = Literal["prose", "quote", "retold", "heading", "row", "code"]
URL = re.compile(
    r"(?:https?://|www\.)[^\s<>]+|(?<![\w./-])(?:[a-z0-9-]{1,63}+\.){1,5}(?:com|org|net|edu|gov|io)\b(?:/[^\s<>]*)?"
)
_MAX_SENTENCE_WORDS = 90
_PIECE = re.compile(r"\S(?:[^\n]{0,300}(?=\n|$)|[^\n]{0,240}(?= )|[^\n]{0,240})")
_CODE_LINES = 6
_NOT_THE_SOURCE = frozenset({"connections", "metadata", "references", "bibliography", "sources", "related", "see also"})
_PAGE_FURNITURE = re.compile(r"Synthesis:|— \[|\[\[[^\n]{0,500}\|Raw source\]\]|Part of \[")
_PAGE_QUOTE = re.compile(r'["“](.+)["”]\s*(?:\n[—–-] .*)?', re.S)
_CALLOUT = re.compile(r"\[![\w-]+\][+-]?[^\n]*\n?")
_TRAILER = re.compile(r"(?: \((?:\[(?:View Highlight|Location[^\]]*)\]\([^()\s]*\))\)| \^[\w-]+)+$")
_TABLE_RULE = re.compile(r"[\s|:-]*")
_TAG = re.compile(r"<[^<>]{0,500}>")
_LINK_DEFINITION = re.compile(r"^ {0,3}\[([^\[\]\n]{1,200}+)\]:", re.M)
_BRACKETS = re.compile(r"\[([^\[\]]{1,200}+)\]")
_LINK = re.compile(r"\[\[[^\[\]\n]{1,500}+\]\]|\[[^\[\]]{1,200}+\]\(")
_CHUNK_TERMS = 45
_TOML_HEADER = re.compile(r"\+\+\+\r?\n.*?\n\+\+\+(?=\r?\n|\Z)", re.S)
_MAX_HEADER_CHARS = 10_000


class SourcePassage(NamedTuple):
    raw: str  # as the file has it, line ends included
    text: str  # as it reads
    first_line: int
    last_line: int
    kind: Kind
    section: int
    block: int
    terms: str  # in order, with spaces between

    @property
    def is_sentence(self) -> bool:
        return self.kind in ("prose", "quote", "retold")


def without_toml_header(text: str) -> str:
    """The settings that Hugo and Zola keep between `+++` lines are no prose. The lines keep their numbers."""
    header = _TOML_HEADER.match(text[:_MAX_HEADER_CHARS])
    return "\n" * header[0].count("\n") + text[header.end() :] if header else text


def read_passages(text: str, *, is_page: bool = False, lines: Sequence[Sequence[int]] = ()) -> list[SourcePassage]:
    """Secrets are gone from the result. With `lines`, only the blocks that start in one of those ranges."""
    document = split_document(redact(without_toml_header(text)))
    found: list[SourcePassage] = []
    section, skipping = 0, False
    labels = {label.lower() for label in _LINK_DEFINITION.findall(document.body)}
    blocks = parse_blocks(document.body, document.body_line)
    for number, block in enumerate(blocks):
        if block.kind == "heading":
            section += 1
            skipping = readable(block.text).lower() in _NOT_THE_SOURCE
        if skipping or (lines and not any(first <= block.first_line <= last for first, last in lines)):
            continue
        line_map = LineMap(block.text, block.first_line + block.fenced)
        is_attributed = block.quoted and any(
            one.quoted and one.text[:2] == "— " for one in blocks[number + 1 : number + 2]
        )
        for kind, start, end in _pieces(block, is_page, is_attributed):
            raw = block.text[start:end]
            plain = _TAG.sub(" ", raw) if block.kind == "html" else raw if kind == "code" else readable(raw)
            if labels and "[" in plain and kind != "code":
                plain = _BRACKETS.sub(lambda link: link[1] if link[1].lower() in labels else link[0], plain)
            if "$(vault get " not in raw and (its_terms := terms(URL.sub(" ", plain))):
                place = line_map.line(start), line_map.line(end - 1)
                found.append(SourcePassage(raw, plain.strip(), *place, kind, section, number, " ".join(its_terms)))
            elif is_page and found and found[-1].block == number and raw.startswith("[["):
                # A source page cites after the full stop.
                found[-1] = found[-1]._replace(raw=f"{found[-1].raw} {raw}")
    return found[:MAX_PASSAGES]


def _pieces(block: Block, is_page: bool, is_attributed: bool) -> Iterator[tuple[Kind, int, int]]:
    text = block.text
    if block.kind == "heading":
        yield "heading", 0, len(text)
    elif block.kind == "table":
        rows = [row for row in re.finditer(r"[^\n]+", text) if not _TABLE_RULE.fullmatch(row[0])]
        yield from (("row", *row.span()) for row in rows)
    elif block.kind in ("code", "html"):
        rows = [] if is_widget(block.language) else list(_PIECE.finditer(text))
        for first in range(0, len(rows), _CODE_LINES):
            yield "code", rows[first].start(), rows[first : first + _CODE_LINES][-1].end()
    elif block.quoted and _PAGE_FURNITURE.match(text):
        return
    elif is_page and is_attributed and not text.startswith(('"', "“")):
        yield from (("quote", *span) for span in split_prose(text, 0, len(text)))
    elif is_page and block.quoted and (quote := _PAGE_QUOTE.fullmatch(text[:5000])):
        yield from (("quote", *span) for span in split_prose(text, *quote.span(1)))
    else:
        callout = _CALLOUT.match(text) if block.quoted else None
        trailer = _TRAILER.search(text, max(0, len(text) - 400))
        spans = split_prose(text, callout.end() if callout else 0, trailer.start() if trailer else len(text))
        yield from (("retold" if is_page else "prose", *span) for span in spans)


def split_prose(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """Sentences; one that never ends, as in a transcript, is cut into lines."""
    # A full stop inside a link ends no sentence.
    masked = _LINK.sub(lambda link: re.sub(r"[.!?](?= )", "_", link[0]), text[start:end])
    for first, last in sentence_spans(masked):
        first, last = first + start, last + start
        if last - first < 3000 and length(readable(text[first:last])) <= _MAX_SENTENCE_WORDS:
            yield first, last
        else:
            yield from (piece.span() for piece in _PIECE.finditer(text, first, last))


def chunks(passages: Sequence[SourcePassage]) -> Iterator[tuple[int, str]]:
    """(first passage, terms) of each run of passages that is searched as one."""
    first, size = 0, 0
    for position, passage in enumerate(passages):
        size += passage.terms.count(" ") + 1
        following = passages[position + 1] if position + 1 < len(passages) else None
        at_break = following is not None and following.block != passage.block and size * 2 >= _CHUNK_TERMS
        if following is None or size >= _CHUNK_TERMS or at_break:
            yield first, " ".join(item.terms for item in passages[first : position + 1])
            first, size = position + 1, 0
