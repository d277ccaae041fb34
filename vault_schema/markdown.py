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
_BARE_TEXT: tuple[BlockKind, Any] = ("paragraph", None)
_BLOCKS = frozenset({*_LEAVES, "List", "Item", "BlockQuote", "FootnoteDefinition"})
_CONTINUATION = re.compile(r"\n[ \t>]*+")
_IMAGE = re.compile(r"!\[\[[^\[\]\n]*+\]\]|!\[[^\[\]\n]*+\]\([^()\n]*+\)")
_WIKILINK = re.compile(r"\[\[(?:[^\[\]|\n]*+\|)?([^\[\]\n]*+)\]\]")
_LINK = re.compile(r"\[([^\[\]]*+)\]\((?:[^()\n]|\([^()\n]*+\)){0,2000}+\)")
_EMPHASIS = re.compile(r"(?<![\w*\\])(\*{1,3}|_{1,3}|==|~~)(?=[^\s*_])([^*\n]{0,300}?\S)\1(?![A-Za-z0-9*_])")
_CODE_SPAN = re.compile(r"(``[^`\n](?:[^`\n]|`(?!`)){0,2000}+``|`[^`\n]++`)")


# Not frozen, which would double the time that it takes to make one. Nothing changes a block.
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


def events(body: str, *, math: bool = True) -> Any:
    """The parser's (event, range) pairs. Ranges count UTF-8 bytes."""
    try:
        return _parser(math).events_with_range(body)
    except UnicodeEncodeError:
        return _parser(math).events_with_range(body.encode("utf-8", "replace").decode())


def parse_blocks(body: str, first_line: int = 1) -> list[Block]:
    reader = _BlockReader(body.encode("utf-8", "replace"), first_line)
    reader.read(events(body))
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
        self._lines = LineMap(data, first_line)
        self._lists: list[bool] = []
        self._quotes = 0
        self._item_opens = self._task = False
        self._leaf: tuple[BlockKind, Any] | None = None
        self._inline: list[int] = []  # start and end of the inline content so far
        self._pieces: list[str] = []

    def read(self, parsed: Iterable[tuple[Any, Any]]) -> None:
        """A large vault has millions of events, so the loop makes few calls."""
        value: Any
        for event, span in parsed:
            if type(event) is str:
                action, value = event, None
            else:
                ((action, value),) = event.items()
            if action == "Start" or action == "End":
                name, detail = (value, None) if type(value) is str else next(iter(value.items()))
                if name in _BLOCKS:
                    if self._inline or self._leaf:
                        self._flush(span["start"], span["end"])
                    if action == "Start":
                        self._open(name, detail)
                    elif name not in _LEAVES:
                        self._close(name)
                    continue
            if self._inline and action != "Rule":
                if span["end"] > self._inline[1]:
                    self._inline[1] = span["end"]
            elif action == "TaskListMarker":
                self._task = True
            elif action == "Rule":
                self._flush(span["start"], span["end"])
            elif self._leaf and self._leaf[0] in ("code", "html"):
                self._pieces.append(value)
            else:
                # The parser leaves the backslash of a leading escape out of the range.
                start = span["start"]
                self._inline = [start - (self._data[start - 1 : start] == b"\\"), span["end"]]

    def _open(self, name: str, detail: Any) -> None:
        if name in _LEAVES:
            self._leaf = (_LEAVES[name], detail)
        elif name == "List":
            self._lists.append(detail is not None)
        elif name == "Item":
            self._item_opens, self._task = True, False
        elif name == "BlockQuote":
            self._quotes += 1

    def _close(self, name: str) -> None:
        if name == "List":
            self._lists.pop()
        elif name == "Item":
            self._item_opens = False
        elif name == "BlockQuote":
            self._quotes -= 1

    def _flush(self, start: int, end: int) -> None:
        kind, detail = self._leaf or _BARE_TEXT
        if kind in ("code", "html"):
            text = "".join(self._pieces).rstrip("\n")
        else:
            if self._inline and kind != "table":
                start, end = self._inline
            text = self._data[start:end].decode("utf-8", "ignore") if self._inline else ""
            text = (_CONTINUATION.sub("\n", text) if "\n" in text else text).rstrip()
        self._leaf, self._inline, self._pieces = None, [], []
        if not text:
            return
        is_item = kind == "paragraph" and self._item_opens
        fence = detail.get("Fenced") if kind == "code" and isinstance(detail, dict) else None
        self.blocks.append(
            Block(
                "item" if is_item else kind,
                text,
                self._lines.line(start),
                self._lines.line(max(start, end - 1)),
                level=int(detail["level"][1]) if kind == "heading" else 0,
                depth=len(self._lists),
                ordered=bool(self._lists) and self._lists[-1],
                task=is_item and self._task,
                quoted=self._quotes > 0,
                language=next(iter(fence.lower().split()), "") if fence else "",
                fenced=fence is not None,
            )
        )
        self._item_opens = False


def plain_text(markdown: str) -> str:
    """Inline Markdown as it reads: links become their text, images and emphasis go, code spans stay as they are."""
    parts = _CODE_SPAN.split(markdown)
    spans = iter(parts[1::2])
    # Code spans are set aside, since a link's text may hold one.
    text = "\0".join(part.replace("\0", "") for part in parts[::2])
    if "[" in text:
        text = _IMAGE.sub(_only_code_spans, text)
        text = _LINK.sub(_link_text, _WIKILINK.sub(_link_text, text))
    text = _EMPHASIS.sub(r"\2", text)
    return re.sub("\0", lambda _: next(spans), text)


def _only_code_spans(found: re.Match[str]) -> str:
    return "\0" * found[0].count("\0")


def _link_text(found: re.Match[str]) -> str:
    return found[1] + "\0" * (found[0].count("\0") - found[1].count("\0"))
