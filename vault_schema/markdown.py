"""A note's body as a flat list of blocks, each with its lines in the file."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal

from vault_schema.text import LineMap

BlockKind = Literal["heading", "paragraph", "item", "code", "table", "html"]
_LEAVES: dict[str, BlockKind] = {
    "Heading": "heading",
    "Paragraph": "paragraph",
    "CodeBlock": "code",
    "Table": "table",
    "HtmlBlock": "html",
}
_BLOCKS = frozenset({*_LEAVES, "List", "Item", "BlockQuote", "FootnoteDefinition", "Rule"})
_CONTINUATION = re.compile(r"\n[ \t>]*+")
_MARKUP = re.compile(r"[\[*_=~\0]")
_IMAGE = re.compile(r"!\[\[[^\[\]\n]*+\]\]|!\[[^\[\]\n]*+\]\([^()\n]*+\)")
WIKILINK = re.compile(r"\[\[(?:[^\[\]|\n]*+\|)?([^\[\]\n]*+)\]\]")
_LINK = re.compile(r"\[([^\[\]]*+)\]\((?:[^()\n]|\([^()\n]*+\)){0,2000}+\)")
_EMPHASIS = re.compile(r"(?<![\w*\\])(\*{1,3}|_{1,3}|==|~~)(?=[^\s*_])([^*\n]{0,300}?\S)\1(?![A-Za-z0-9*_])")
_CODE_SPAN = re.compile(r"(``[^`\n](?:[^`\n]|`(?!`)){0,2000}+``|`[^`\n]++`)")


# Not frozen, which would double the time that it takes to make one. Nothing changes a block once it is read.
@dataclass(slots=True, unsafe_hash=True)
class Block:
    """`item` is the first text of a list item; its later paragraphs and code follow with the same `depth`."""

    kind: BlockKind
    text: str  # inline Markdown as written, without the block's own markers; for code, the code
    first_line: int  # for fenced code, the line of the fence
    last_line: int
    level: int = 0  # of a heading
    depth: int = 0  # how many lists hold the block
    ordered: bool = False  # the innermost list is numbered
    task: bool = False  # a to-do item
    quoted: bool = False  # inside a quote or callout
    language: str = ""  # of fenced code, lower case
    fenced: bool = False


@cache
def _parser(math: bool) -> Any:
    from pyromark import Markdown, Options

    options = Options.ENABLE_TABLES | Options.ENABLE_TASKLISTS | Options.ENABLE_FOOTNOTES
    return Markdown(options=options | Options.ENABLE_MATH if math else options)


def events(body: str, *, math: bool = True, merge_text: bool = False) -> Any:
    """The parser's (event, range) pairs. Ranges count UTF-8 bytes."""
    try:
        return _parser(math).events_with_range(body, merge_text=merge_text)
    except UnicodeEncodeError:
        return events(body.encode("utf-8", "replace").decode(), math=math, merge_text=merge_text)


def parse_blocks(body: str, first_line: int = 1) -> list[Block]:
    reader = _BlockReader(body.encode("utf-8", "replace"), first_line)
    reader.read(events(body, merge_text=True))
    return reader.blocks


def block_starts(body: str, first_line: int = 1) -> dict[int, BlockKind]:
    """The kind of block that starts on each line. Several times as quick as `parse_blocks`."""
    lines = LineMap(body.encode("utf-8", "replace"), first_line)
    starts: dict[int, BlockKind] = {}
    for event, span in events(body):
        if type(event) is dict and (value := event.get("Start")):
            name = value if type(value) is str else next(iter(value))
            if name in _LEAVES or name == "Item":
                starts[lines.line(span["start"])] = _LEAVES.get(name, "item")
    return starts


class _BlockReader:
    def __init__(self, data: bytes, first_line: int) -> None:
        self.blocks: list[Block] = []
        self._data = data
        self._offset, self._line = 0, first_line  # of the last block
        self._lists: list[bool] = []
        self._quotes = 0
        self._item_opens = self._task = False

    def read(self, parsed: Iterable[tuple[Any, Any]]) -> None:
        """A large vault has millions of events, so the loop makes few calls."""
        kind: BlockKind = "paragraph"
        detail, pieces = None, list[str]()
        start = end = 0  # of the inline content so far
        for event, span in parsed:
            tag = event if type(event) is str else event.get("End") or event.get("Start")
            name = next(iter(tag)) if type(tag) is dict else tag
            if name in _BLOCKS:
                if pieces:
                    self._add(kind, detail, "".join(pieces).rstrip("\n"), span["start"], span["end"])
                elif end:
                    start, end = (span["start"], span["end"]) if kind == "table" else (start, end)
                    text = self._data[start:end].decode("utf-8", "ignore")
                    text = _CONTINUATION.sub("\n", text) if "\n" in text else text
                    self._add(kind, detail, text.rstrip(), start, end)
                kind, pieces, end = "paragraph", [], 0
                if name not in _LEAVES:
                    self._nest(name, tag, "Start" in event)
                elif "Start" in event:
                    kind, detail = _LEAVES[name], tag[name] if type(tag) is dict else None
            elif end:
                if span["end"] > end:
                    end = span["end"]
            elif "TaskListMarker" in event:
                self._task = True
            elif kind in ("code", "html"):
                pieces += event.values()
            else:
                # The parser leaves the backslash of a leading escape out of the range.
                start, end = span["start"], span["end"]
                start -= self._data[start - 1 : start] == b"\\"

    def _nest(self, name: str, tag: Any, opens: bool) -> None:
        if name == "Item":
            self._item_opens, self._task = opens, False
        elif name == "BlockQuote":
            self._quotes += 1 if opens else -1
        elif name == "List" and opens:
            self._lists.append(tag[name] is not None)
        elif name == "List":
            self._lists.pop()

    def _add(self, kind: BlockKind, detail: Any, text: str, start: int, end: int) -> None:
        if not text:
            return
        self._line += self._data.count(b"\n", self._offset, start)
        self._offset = start
        block = Block(kind, text, self._line, self._line + self._data.count(b"\n", start, end - 1))
        block.quoted = self._quotes > 0
        if self._lists:
            block.depth, block.ordered = len(self._lists), self._lists[-1]
        if kind == "paragraph" and self._item_opens:
            block.kind, block.task = "item", self._task
        elif kind == "heading":
            block.level = int(detail["level"][1])
        elif kind == "code" and detail != "Indented":
            block.language, block.fenced = next(iter(detail["Fenced"].lower().split()), ""), True
        self.blocks.append(block)
        self._item_opens = False


def plain_text(markdown: str) -> str:
    """Inline Markdown as it reads: links become their text, images and emphasis go, code spans stay as they are."""
    if not _MARKUP.search(markdown):
        return markdown
    parts = _CODE_SPAN.split(markdown)
    spans = iter(parts[1::2])
    # Code spans are set aside, since a link's text may hold one.
    text = "\0".join(part.replace("\0", "") for part in parts[::2])
    if "[" in text:
        text = _IMAGE.sub(_only_code_spans, text)
        text = _LINK.sub(_link_text, WIKILINK.sub(_link_text, text))
    text = _EMPHASIS.sub(r"\2", text)
    return re.sub("\0", lambda _: next(spans), text)


def code_spans(markdown: str) -> list[str]:
    """Each without its backticks."""
    return [(span[2:-2] if span.startswith("``") else span[1:-1]).strip() for span in _CODE_SPAN.findall(markdown)]


def without_code_spans(markdown: str, stand_in: str = "") -> str:
    return _CODE_SPAN.sub(stand_in, markdown)


def _only_code_spans(found: re.Match[str]) -> str:
    return "\0" * found[0].count("\0")


def _link_text(found: re.Match[str]) -> str:
    return found[1] + "\0" * (found[0].count("\0") - found[1].count("\0"))
