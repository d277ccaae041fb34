"""Users' text stays text: in Markdown, in a table cell, in TSV and on a terminal."""

import html
import re
from collections.abc import Iterator
from urllib.parse import quote

from vault_schema.fences import RUN_PREFIX, TEMPLATER_TAG, fenced, is_run, safe_label, ticks_around
from vault_schema.markdown import events
from vault_schema.text import squeeze

_INVISIBLE = re.compile(
    r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\xad\u180e\u200b\u200e\u200f\u202a-\u202e\u2060-\u2064\u2066-\u2069\ufeff"
    r"\ud800-\udfff\U000e0000-\U000e007f\U000e0100-\U000e01ef]"
)
_CODE_SPAN = re.compile(r"((?<![`\\])`[^`]{1,500}+`(?!`))")
# HTML, links, embeds, comments and tags: what a renderer would act on rather than show.
_MARKUP = r"\[(?=[\[^])|(?<=\[)\[|(?<=\])\(|%(?=%)|(?<!\S)#(?=[^\s#\d])"
_ACTIVE = re.compile(rf"<(?=[A-Za-z/!?%])|{_MARKUP}|`")
_TAG_ACTIVE = re.compile(rf"[<>\n]|{_MARKUP}|\\$|`(?=\s*+\$?=)")
_BLOCK_START = re.compile(r"^(?:#{1,6}(?= |$)|>|[-+*](?= |$)|-(?=--)|=(?===)|~(?=~~)|\$(?=\$))")
_FENCE_LINE = re.compile(rb"(`{3,}+|~{3,}+)[^\n]*+")
_LIVE_TAG = re.compile(r"<(?=/?(?:code|script|iframe)\b)", re.I)
# In plain text: HTML, links, tags, comments, highlights, code, emphasis and entities.
_PLAIN_ACTIVE = re.compile(
    r"\\(?=[!-/:-@\[-`{-~]|$)|<(?=[A-Za-z/!?%]|$)|[\[\]`*]|(?<!\S)#(?=[^\s#\d])|(?<=%)%|(?<==)=(?=\S)|(?<=~)~"
    r"|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w{1,20};)"
)
_PLAIN_BLOCK_START = re.compile(r"^([ \t]*+)(#{1,6}(?= |$)|>|-(?=--)|=(?===)|\$(?=\$))", re.M)


def has_invisible(text: str) -> bool:
    return _INVISIBLE.search(text) is not None


def visible(text: str) -> str:
    """Without control and invisible characters, so also safe on a terminal. Tabs and line ends stay."""
    return _INVISIBLE.sub("", text)


def inline(text: str) -> str:
    """One line of Markdown that shows `text` and does nothing else. Code spans and emphasis stay."""
    parts = _CODE_SPAN.split(squeeze(visible(text)))
    escaped = (
        part if number % 2 and not _is_live_span(part[1:-1]) else _ACTIVE.sub(_escape, part)
        for number, part in enumerate(parts)
    )
    return _BLOCK_START.sub(r"\\\g<0>", "".join(escaped))


def _is_live_span(code: str) -> bool:
    """Dataview also puts an error in place of `==`."""
    return is_run(code) or code.lstrip().startswith("=")


def _escape(found: re.Match[str]) -> str:
    # An entity, unlike a backslash, cannot be cancelled by a backslash in the text.
    return {"<": "&lt;", ">": "&gt;"}.get(found[0], f"&#{ord(found[0])};")


def tag_value(text: str) -> str:
    """For the inside of an HTML tag: one inert line, from which `html.unescape` gives the text back."""
    text = visible(text)
    if html.unescape(text) != text:
        text = text.replace("&", "&amp;")
    return _TAG_ACTIVE.sub(_escape, text)


def table_cell(text: str) -> str:
    return inline(text).replace("|", "\\|")


def tsv_cell(text: str) -> str:
    """No tab or line end, and nothing that a spreadsheet would run as a formula."""
    cell = squeeze(visible(text))
    return f"'{cell}" if cell.startswith(("=", "+", "-", "@", '"')) else cell


def wikilink(path: str, label: str = "") -> str:
    """A link to a vault path. A name that a wikilink cannot hold gets a Markdown link."""
    target = path.removesuffix(".md")
    label = inline(re.sub(r"[\[\]|]", " ", label))
    if re.search(r"[\[\]|#^<`\n]|%%", target) or has_invisible(target):
        return f"[{label or inline(re.sub(r'[][]', ' ', target))}]({quote(path)})"
    return f"[[{target}|{label}]]" if label and label != target else f"[[{target}]]"


def escaped(text: str) -> str:
    """As `inline`, but for plain text: its asterisks and backticks are not Markdown, and its lines stay."""
    shown = _PLAIN_ACTIVE.sub(lambda found: "&lt;" if found[0] == "<" else f"\\{found[0]}", visible(text))
    return _PLAIN_BLOCK_START.sub(r"\1\\\2", shown)


def code_span(code: str) -> str:
    """Only no-break spaces are kept side by side: they are how HTML spells a run of spaces."""
    code = re.sub(r"[^\S\xa0]+", " ", visible(code)).replace("\xa0", " ").strip()
    if not code or _is_live_span(code):
        return escaped(code)
    ticks, padding = ticks_around(code), " " if "`" in code else ""
    return f"{ticks}{padding}{code}{padding}{ticks}"


def code_block(code: str, language: str = "") -> str:
    return fenced(visible(code).replace("\xa0", " ").strip("\n").rstrip(), language.lower())


def inert(markdown: str) -> str:
    """The last guard on a whole file: what a plugin would still run is spoilt by one character or loses its label."""
    data = TEMPLATER_TAG.sub("< %", markdown).encode("utf-8", "replace")
    # Parsers differ on whether `$` or a backtick wins, and what stood in a block of HTML may be Markdown next time.
    while places := list(_live_places(data, math=False)) or list(_live_places(data, math=True)):
        pieces, position = [], 0
        for start, end, replacement in places:
            pieces += [data[position:start], replacement]
            position = end
        data = b"".join([*pieces, data[position:]])
    return data.decode()


def _live_places(data: bytes, *, math: bool) -> Iterator[tuple[int, int, bytes]]:
    block: list[tuple[str, int]] | None = None  # the pieces of the open code block, each with its offset
    for event, span in events(data.decode(), math=math):
        action, value = (event, "") if isinstance(event, str) else next(iter(event.items()))
        start, end = span["start"], span["end"]
        if action == "Start" and isinstance(value, dict) and "CodeBlock" in value:
            block = []
            label = value["CodeBlock"]["Fenced"] if isinstance(value["CodeBlock"], dict) else ""
            if label and not safe_label(label) and (fence := _FENCE_LINE.search(data, start, end)):
                yield fence.end(1), fence.end(), b""
        elif block is not None and action == "Text":
            block.append((value, start))
        elif block is not None:
            yield from _spoilt(data, "".join(text for text, _ in block), next((at for t, at in block if t.strip()), 0))
            block = None
        elif action == "Code":
            yield from _spoilt(data, value, start)
        elif action in ("Html", "InlineHtml") and _LIVE_TAG.search(value):
            yield start, end, _LIVE_TAG.sub("&lt;", data[start:end].decode()).encode()


def _spoilt(data: bytes, code: str, start: int) -> Iterator[tuple[int, int, bytes]]:
    if prefix := RUN_PREFIX.match(code.lstrip().lstrip("\ufeff")):
        at = data.index(prefix[0].encode(), start)
        yield at, at, b"\\"
