"""Links and tags, read as Obsidian reads them."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple
from urllib.parse import unquote

from vault_schema.markdown import events
from vault_schema.text import LineMap
from vault_schema.yaml_text import as_list

# These start with a literal and look behind afterwards, which lets the regex engine skip ahead.
_WIKILINK = re.compile(rb"\[\[(?<!\\\[\[)(?!\[)((?:[^\[\]\n]{1,1000}+|\[(?!\[)|\](?!\])){1,20}+)\]\]")
_TAG_START = re.compile(rb"#(?:(?<!\S#)|(?<=\xe3\x80\x80#)|(?<=\xc2\xa0#))([^\s#]{1,400})")
_NOT_IN_TAG = r"\s!\"#$%&'()*+,.:;<=>?@\[\\\]^`{|}~\u2000-\u200c\u200e-\u206f\u2e00-\u2e7f\u3000-\u3003，！？：；（）"
_TAG_NAME = re.compile(rf"[^{_NOT_IN_TAG}]+")
_SCHEME = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:|//")
# Only a destination with no scheme can name a file; most notes have none and need no Markdown parse for it.
_MAYBE_FILE_LINK = re.compile(rb"\][(:](?![ <]?https?://)")
_PROPERTY_LINK = re.compile(r"!?\[[^\]]*\]\((?:<([^>]+)>|([^\s)]+))\)")
_HIDING_LEAVES = frozenset({"Code", "InlineHtml", "InlineMath", "DisplayMath"})
_MAYBE_HIDDEN = re.compile(rb"[`$<\t]|~~~|    ")


class Link(NamedTuple):
    target: str  # as written, without heading, block or display text
    line: int


def wikilink_target(inner: str) -> str:
    """`Note#Heading|text` gives `Note`."""
    return inner.split("|", 1)[0].removesuffix("\\").split("#", 1)[0].strip()


def wikilink_targets(text: str) -> list[str]:
    """In a line or a property's value. A link to a heading of its own note is left out."""
    inners = _WIKILINK.findall(text.encode("utf-8", "replace"))
    return [target for inner in inners if (target := wikilink_target(inner.decode()))]


def name_key(path: str) -> str:
    """What a link and the file it names have in common: the last part, with no letter case and no `.md`."""
    return fold_path(path).rpartition("/")[2].removesuffix(".md")


def fold_path(path: str) -> str:
    return path.lower() if path.isascii() else unicodedata.normalize("NFC", path).lower()


def body_links_and_tags(body: str, first_line: int = 1) -> tuple[list[Link], list[str]]:
    data = body.encode("utf-8", "replace")
    wikilinks = [(found.start(), found.end(), found[1]) for found in _WIKILINK.finditer(data)]
    hashes = [(found.start(), found[1]) for found in _TAG_START.finditer(data)]
    last = max(wikilinks[-1][1] if wikilinks else 0, hashes[-1][0] if hashes else 0)
    targets: list[tuple[int, str]] = []
    hidden = _Spans([])
    if _MAYBE_FILE_LINK.search(data) or (last and _MAYBE_HIDDEN.search(data, 0, last)):
        hidden, targets = _read_markdown(body)
    in_wikilink = _Spans([(start, end) for start, end, _ in wikilinks])
    targets += [(start, wikilink_target(inner.decode())) for start, _, inner in wikilinks if start not in hidden]
    names = (
        _TAG_NAME.match(rest.decode("utf-8", "ignore"))
        for start, rest in hashes
        if start not in hidden and start not in in_wikilink
    )
    tags = [name[0].lower() for name in names if name and not name[0].isdigit()]
    links, line, counted_to = [], first_line, 0
    for start, target in sorted(targets):
        if target:
            line, counted_to = line + data.count(b"\n", counted_to, start), start
            links.append(Link(target, line))
    return links, tags


def _read_markdown(body: str) -> tuple["_Spans", list[tuple[int, str]]]:
    """Where code, HTML and math hide links, and the targets of Markdown links."""
    hidden: list[tuple[int, int]] = []
    targets: list[tuple[int, str]] = []
    for event, span in events(body, merge_text=True):
        if type(event) is str or "Text" in event or "End" in event:
            continue
        opened = event.get("Start")
        if opened is None:
            hides = not _HIDING_LEAVES.isdisjoint(event) and not _is_prices(event)
        elif type(opened) is str:
            hides = opened == "HtmlBlock"
        else:
            hides = "CodeBlock" in opened
            if (link := opened.get("Link") or opened.get("Image")) and link["link_type"] != "Email":
                targets.append((span["start"], _file_target(link["dest_url"])))
        if hides:
            hidden.append((span["start"], span["end"]))
    return _Spans(hidden), targets


def _is_prices(event: dict[str, str]) -> bool:
    """`$5 for [[A]] and 6$` is no formula."""
    return bool(re.match(r"\d[\d.,]* +[^\W\d]{2}|\d[\d.,]* +\[\[", event.get("InlineMath", "")))


def _file_target(destination: str) -> str:
    return "" if _SCHEME.match(destination) else unquote(destination.split("#", 1)[0]).strip()


class _Spans:
    """Sorted byte ranges that do not overlap."""

    def __init__(self, spans: list[tuple[int, int]]) -> None:
        self._starts = [start for start, _ in spans]
        self._spans = spans

    def __contains__(self, offset: int) -> bool:
        position = bisect_right(self._starts, offset)
        return position > 0 and offset < self._spans[position - 1][1]


def property_links(properties: Mapping[str, Any], block: str) -> list[Link]:
    """Links in quoted property values. `block` is the YAML as written, for line numbers."""
    if "[[" not in block and "](" not in block:
        return []
    links = []
    lines, position = LineMap(block, 2), 0
    for text in _strings(list(properties.values())):
        if found := _WIKILINK.fullmatch(text.strip().removeprefix("!").encode("utf-8", "replace")):
            target = wikilink_target(found[1].decode())
        elif markdown := _PROPERTY_LINK.fullmatch(text.strip()):
            target = _file_target(markdown[1] or markdown[2])
        else:
            continue
        position = max(position, block.find(text, position))
        if target:
            links.append(Link(target, lines.line(position)))
    return links


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    else:
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)


def property_tags(value: Any) -> list[str]:
    """Obsidian drops a value that is no single tag, such as `beans, peas`."""
    names = (text.removeprefix("#") for text in as_list(value))
    return [name.lower() for name in names if _TAG_NAME.fullmatch(name) and not name.isdigit()]
