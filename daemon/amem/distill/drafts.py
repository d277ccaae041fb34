"""The writing, cut into spans: a paragraph, a list item, a heading, a piece of code or one reference."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Literal

from amem.distill.passages import short_passages
from amem.text.document import Citation, Document
from amem.text.passages import Passage
from vault_schema.markdown import Block
from vault_schema.properties import SplitText, split_document
from vault_schema.text import LineMap, squeeze
from vault_schema.yaml_text import as_list

SpanKind = Literal["prose", "quote", "heading", "code", "reference"]
_KINDS: dict[str, SpanKind] = {"heading": "heading", "code": "code"}
_MAX_SENTENCES = 6
_MAX_LINE_CHARS = 3000
_LINE = re.compile(rf"(\S.{{0,{_MAX_LINE_CHARS - 1}}}).*")
_DEFINITION = re.compile(r"[ \t>]{0,8}(?:[-*+] )?\\?\[(\^[^\]\s]{1,40}|\d{1,4}|[^\]\[]{1,60}(?=\]:))\\?\](?![(\[]):?\s")
_CREDIT = re.compile(r"[*_]{0,2}(?:[—–―]|--)")
_NUMBERED = re.compile(r"[ \t]{0,8}(\d{1,4})[.)]\s")
_MARKER = re.compile(r"\[(\^[^\]\s]{1,40}|\d[\d,;\s–-]{0,40})\\?\](?!\()|(?<=\])\[([^\[\]\n]{1,60})\]")
_REFERENCE_HEADING = re.compile(
    r"[\W\d]*(?:references?|sources?|bibliography|citations|works cited|further reading|reading list|footnotes|endnotes"
    r"|quellen|literatur|références|referencias|fuentes|źródła|bibliografia|参考(?:文献|资料)?|참고\s?문헌)\W*",
    re.I,
)
# Other properties with links, such as `categories` and `up`, file the draft and cite nothing.
_SOURCE_KEY = re.compile(r"(?<!re)source|\bref|\bcit|biblio|based|research|inspir|\bvia\b|quelle|来源|参考", re.I)


@dataclass(frozen=True)
class Span:
    file: str
    kind: SpanKind
    sentences: list[Passage]
    label: str = ""  # of a reference: `3` for `[3]`, `^a` for a footnote, or the property that lists it

    def place(self, first: int = 0, last: int | None = None) -> str:
        return str(Citation(self.file, self.sentences[first].first_line, self.sentences[last or first].last_line))

    def citations(self) -> Iterator[tuple[int, str]]:
        """(sentence, label) for each `[3]`, `[1, 4-6]`, `[^note]` and `[text][label]`."""
        for position, sentence in enumerate(self.sentences if self.kind in ("prose", "quote") else ()):
            for numbers, name in _markers(sentence.text):
                yield from ((position, label.lower()) for label in _labels(numbers or name))


def _markers(text: str) -> list[tuple[str, str]]:
    return _MARKER.findall(re.sub(r"`[^`]*`", "", text))


def _labels(marker: str) -> list[str]:
    if not marker[0].isdigit():
        return [marker]
    ranges = re.findall(r"(\d{1,4})(?:\s*[–-]\s*(\d{1,4}))?", marker)
    return [str(number) for first, last in ranges for number in range(int(first), int(last or first) + 1)[:30]]


def read_spans(draft: Document) -> list[Span]:
    """Without comments and secrets."""
    name, blocks = draft.path, draft.redacted.blocks
    lines = dict(enumerate(draft.redacted.body.visible_lines(), 1))
    spans = list(_property_spans(name, split_document(draft.redacted.text)))
    in_references = False
    cited_list = _cited_list(blocks, lines)
    for block in (part for one in blocks for part in (_quote_parts(one) if _is_quote(one) else [one])):
        if block.kind == "heading" or (len(block.text) < 30 and _REFERENCE_HEADING.fullmatch(block.text)):
            in_references = bool(_REFERENCE_HEADING.fullmatch(block.text[:100]))
        written = [lines.pop(number, "") for number in range(block.first_line, block.last_line + 1)]
        spans += _block_spans(name, block, written, in_references or block.first_line in cited_list)
    # The parser gives no block for a link definition.
    spans += (_reference(name, [(number, line)]) for number, line in lines.items() if _DEFINITION.match(line))
    return sorted((span for span in spans if span.sentences), key=lambda span: span.sentences[0].first_line)


def _cited_list(blocks: list[Block], lines: dict[int, str]) -> set[int]:
    """The first lines of a closing numbered list that `[2]` points into, whatever its heading says."""
    items = list(takewhile(lambda block: _NUMBERED.match(lines.get(block.first_line, "")), reversed(blocks)))
    if not items or any(_DEFINITION.match(line) for line in lines.values()):
        return set()
    prose = (block.text for block in blocks[: -len(items)] if block.kind != "code")
    cited = {label for text in prose for marker, _ in _markers(text) if marker for label in _labels(marker)}
    is_cited = any(label.isdecimal() and 1 <= int(label) <= len(items) for label in cited)
    return {block.first_line for block in items} if is_cited else set()


def _is_quote(block: Block) -> bool:
    return block.quoted and block.kind == "paragraph"


def _quote_parts(block: Block) -> Iterator[Block]:
    """A callout's title and the credit after a dash are no part of the quotation, and a `[!note]` quotes nobody."""
    lines, top = block.text.split("\n"), block.first_line
    start = 1 if lines[0].startswith("[!") else 0
    end = next((at for at, line in enumerate(lines) if at >= start and _CREDIT.match(line)), len(lines))
    is_quotation = not start or lines[0].lower().startswith(("[!quote", "[!cite"))
    for first, stop, quoted in ((0, start, False), (start, end, is_quotation), (end, len(lines), False)):
        if first < stop:
            text = "\n".join(lines[first:stop])
            yield replace(block, text=text, first_line=top + first, last_line=top + stop - 1, quoted=quoted)


def _block_spans(name: str, block: Block, written: list[str], in_references: bool) -> Iterator[Span]:
    numbered = list(enumerate(written, block.first_line))
    is_text = block.kind in ("paragraph", "item")
    listed = in_references and (block.kind == "item" or len(block.text) < 300 * len(written))
    if is_text and (listed or any(_DEFINITION.match(line) for line in written[:2])):
        starts = [at for at, line in enumerate(written) if not at or _DEFINITION.match(line)]
        for start, end in zip(starts, [*starts[1:], len(written)], strict=True):
            yield _reference(name, numbered[start:end])
        return
    # A URL in HTML or in a query still names its source, so those are read as code is.
    sentences = list(
        short_passages(replace(block, kind="code", language="") if block.kind in ("html", "code") else block)
    )
    if not is_text:
        sentences = [
            line for one in sentences for line in one.parts(row.span(1) for row in _LINE.finditer(one.written))
        ]
    kind = _KINDS.get(block.kind, "quote" if block.quoted else "prose")
    parts, start = -(-len(sentences) // _MAX_SENTENCES), 0
    for part in range(1, parts + 1):
        end = len(sentences) * part // parts
        text = "".join(sentence.written for sentence in sentences[start:end])
        is_in_quotation = text.count('"') % 2 or text.count("“") > text.count("”")
        if part == parts or not is_in_quotation or end - start > 2 * _MAX_SENTENCES:
            yield Span(name, kind, sentences[start:end])
            start = end


def _reference(name: str, lines: list[tuple[int, str]]) -> Span:
    text = " ".join(line for _, line in lines)
    label = _DEFINITION.match(text) or _NUMBERED.match(text)
    entry = squeeze(text[label.end() :] if label else text)
    return _reference_span(name, entry, lines[0][0], lines[-1][0], label[1].lower() if label else "")


def _reference_span(name: str, entry: str, first: int, last: int, label: str) -> Span:
    block = Block("item", entry[:_MAX_LINE_CHARS], first, last)
    return Span(name, "reference", [Passage("sentence", block.text, first, last, "", block)], label)


def _property_spans(name: str, document: SplitText) -> Iterator[Span]:
    lines = LineMap(document.block, 2)
    for key, value in document.properties.items():
        for text in as_list(value) if _SOURCE_KEY.search(key) else ():
            offset = max(document.block.find(text), 0)
            # An unquoted `[[link]]` loads as a list in a list.
            entry = f"[[{text}]]" if document.block.endswith("[[", 0, offset) else squeeze(text)
            yield _reference_span(name, entry, lines.line(offset), lines.line(offset), f"`{key[:40]}`")
