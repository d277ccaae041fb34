"""A research.md read back: its sources, and each excerpt with the place it was taken from."""

import html
import re
from dataclasses import dataclass
from typing import Literal

from vault_schema.markdown import parse_blocks, plain_text
from vault_schema.properties import split_document
from vault_schema.text import FormatError, LineMap

HEADING = "# Research Sources"
VAULT_PREFIX = "vault:"
RETOLD = "retold from "  # before the place of a claim that is not in its source's words
RETOLD_TERMS = 2  # the fewest that such a claim shares with its place
LAYER_FIELDS = ("uri_source_page", "uri_highlights", "uri_full")
ExcerptKind = Literal["claim", "quote", "nuance"]

_SECTIONS: dict[str, ExcerptKind] = {
    "Relevant Claims": "claim",
    "Relevant Contracts": "claim",
    "Verbatim Quotes": "quote",
    "Nuances": "nuance",
}
_FROM = re.compile(r"^> Distilled from (`+) ?(.+?) ?\1[ \t]*$", re.M)
_TITLE = re.compile(r"<summary>(.*) \(score: [^()]*\)</summary>")
_TAG = re.compile(r"<(\w+)>(.*)</\1>")
_PLACE = r"`([^`]+):L(\d{1,9})(?:-(\d{1,9}))?`"
_BULLET = re.compile(rf"[-*+] (?:\*\*[^*]+:\*\* )?(.*) \(({RETOLD})?{_PLACE}\)")
_ATTRIBUTION = re.compile(rf"> — {_PLACE}")
_POINTER = re.compile(r"[-*+] (.+?\.md) — ")
_WORD = re.compile(r"[^\W_]")


@dataclass(frozen=True)
class Excerpt:
    kind: ExcerptKind
    text: str  # a quote as its source has it; the others without link syntax, and with `…` where they were cut
    path: str  # from the research folder
    first_line: int
    last_line: int
    line: int  # where it stands in research.md
    is_retold: bool = False


@dataclass(frozen=True)
class ListedSource:
    title: str
    line: int
    fields: dict[str, str]  # every metadata tag, unescaped
    layers: list[str]  # paths from the research folder, in read order
    excerpts: list[Excerpt]
    pointers: list[str]


@dataclass(frozen=True)
class ResearchFile:
    research: str  # the research folder: from the file's own folder, or from the vault if `in_vault`
    in_vault: bool
    indexed: bool  # that folder has an index.yaml
    sources: list[ListedSource]


def is_research_file(text: str) -> bool:
    return split_document(text).body.lstrip().startswith(HEADING) and _FROM.search(text) is not None


def parse_research(text: str) -> ResearchFile:
    """Raises FormatError for any other text. Bullets and quotes that name no place are left out."""
    origin = _FROM.search(text)
    if origin is None or not is_research_file(text):
        raise FormatError(f"is no research.md: it does not start with `{HEADING}` and `> Distilled from`", 1)
    sources, block = [], None
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip() == "<details>":
            block = [(number, line)]
        elif block is not None and line.strip() == "</details>":
            sources.append(_source(block))
            block = None
        elif block is not None:
            block.append((number, line))
    folder = origin[2].removeprefix(VAULT_PREFIX).removesuffix("index.yaml").rstrip("/")
    return ResearchFile(folder or ".", origin[2].startswith(VAULT_PREFIX), origin[2].endswith("index.yaml"), sources)


def _source(block: list[tuple[int, str]]) -> ListedSource:
    title = section = ""
    fields: dict[str, str] = {}
    excerpts: list[Excerpt] = []
    pointers: list[str] = []
    quote: list[str] = []
    for number, written in block:
        line = written.strip()
        kind = _SECTIONS.get(section)
        if line.startswith("### "):
            section = line[4:]
        elif not section and not title and (found := _TITLE.fullmatch(line)):
            title = html.unescape(found[1])
        elif not section and (found := _TAG.fullmatch(line)):
            fields[found[1]] = html.unescape(found[2])
        elif kind == "quote" and (found := _ATTRIBUTION.fullmatch(line)):
            text = "\n".join(quote).strip()[1:-1]
            excerpts.append(_excerpt(kind, text, found.groups(), number - len(quote)))
            quote = []
        elif kind == "quote":
            quote = [*quote, written[2:]] if line.startswith(">") else []
        elif kind and (found := _BULLET.fullmatch(line)):
            excerpts.append(_excerpt(kind, html.unescape(found[1]), found.groups()[2:], number, bool(found[2])))
        elif section.endswith("Pointers") and (found := _POINTER.match(line)):
            pointers.append(html.unescape(found[1]))
    if fields.get("origin") == "github":
        title = title.removesuffix(" — GitHub repo")
    layers = [path for key in LAYER_FIELDS if (path := fields.get(key, "null")) not in ("null", "")]
    return ListedSource(title, block[0][0], fields, layers, excerpts, pointers)


def _excerpt(kind: ExcerptKind, text: str, place: tuple[str, ...], line: int, is_retold: bool = False) -> Excerpt:
    path, first, last = place
    return Excerpt(kind, text, path.replace("%60", "`"), int(first), int(last or first), line, is_retold)


def find_excerpt(excerpt: Excerpt, text: str) -> tuple[int, int] | None:
    """The lines of the paragraph of `text` that still says what a claim or nuance says, the nearest one first.

    Only letters and digits are compared, so that links, emphasis and wrapping make no difference.
    """
    wanted = _letters(excerpt.text)
    document = split_document(text)
    places = []
    for block in parse_blocks(document.body, document.body_line) if wanted else ():
        if wanted not in _letters(readable(block.text)):
            continue
        # A link may span lines, and then the lines cannot be told apart.
        by_line = "\n".join(_letters(readable(line)) for line in block.text.split("\n"))
        found = re.search("\n*".join(map(re.escape, wanted)), by_line)
        lines = LineMap(by_line, block.first_line + block.fenced)
        place = (lines.line(found.start()), lines.line(found.end() - 1)) if found else None
        places.append(place or (block.first_line, block.last_line))
    nearest = min(places, key=lambda place: abs(place[0] - excerpt.first_line), default=None)
    if nearest and (nearest[0] - excerpt.first_line) * (nearest[1] - excerpt.last_line) <= 0:
        return excerpt.first_line, excerpt.last_line
    return nearest


_CITE_LINK = re.compile(r" ?\(\[\[[^\[\]\n]{1,500}+\]\]\)| ?\[\[[^\[\]|\n]{1,500}+\|cite\]\]| ?\[\^[\w-]{1,40}+\]")
_REFERENCE_LINK = re.compile(r"(?<![\w\]])\[([^\[\]]{1,200}+)\]\[[^\[\]\n]{0,80}+\]")
_SHORTCUT_LINK = re.compile(r"(?<![\w\]#`])\[(`[^`\[\]\n]{1,80}+`)\]")


def readable(markdown: str) -> str:
    """A source's inline Markdown as a claim shows it: on one line, without links and citation marks."""
    if "[" in markdown:
        markdown = _SHORTCUT_LINK.sub(r"\1", _REFERENCE_LINK.sub(r"\1", plain_text(_CITE_LINK.sub("", markdown))))
    return plain_text(" ".join(markdown.split()))


def _letters(text: str) -> str:
    return "".join(_WORD.findall(html.unescape(text))).casefold()
