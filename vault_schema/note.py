"""A note: its properties, body, links and tags."""

import re
from dataclasses import dataclass
from typing import Any

from vault_schema.links import Link, body_links_and_tags, property_links, property_tags
from vault_schema.markdown import plain_text
from vault_schema.properties import SplitText, find_property, split_block, split_document
from vault_schema.text import FormatError, squeeze
from vault_schema.yaml_text import as_list, as_text

MAX_LINKS = 50_000
MAX_TITLE_CHARS = 300
# amem lists the notes related to a capture under this property. Its links are no evidence of a shared job.
RELATED_PROPERTY = "amem_related"
LOST_PROPERTY = "amem_lost"
_LEADING_H1 = re.compile(r"\s*+(?:!\[[^\n]*+\n\s*+)?# +([^\n]+)")
_PRIVATE_MARKER = re.compile(
    r"""\bamem["']?\s*+[:：][^\n]{0,80}?(?:\n\s*+-[^\n]{0,80}?){0,10}?\s*+\W?private\b""", re.I
)
# The marker alone on a line: in properties that Obsidian does not take for such, a list, a comment or a Dataview field.
_PRIVATE_LINE = re.compile(
    r"""^[^\w`\n]*+amem["'*]{0,2}[ \t]*+[:：]++[^\n]{0,80}?(?:\n[ \t]*+-[^\n]{0,80}?){0,10}?"""
    r"(?<![^\W_] )\bprivate\b",
    re.I | re.M,
)
_TOP_LINES = 20
_TOP_CHARS = 4000
_TEMPLATE_CODE = re.compile(r"\{\{[^\n]{0,200}?\}\}|<%[^\n]{0,200}?%>")


@dataclass(frozen=True, slots=True)
class Note:
    path: str
    text: str  # the whole file, with `\n` line ends
    body: str
    body_line: int
    properties: dict[str, Any]
    title: str
    tags: list[str]  # lower case, without `#`
    aliases: list[str]
    links: list[Link]
    private: bool
    templated: bool  # its properties hold unfilled placeholders
    error: FormatError | None

    @property
    def stem(self) -> str:
        return file_stem(self.path)


def file_stem(path: str) -> str:
    name = path.rpartition("/")[2]
    return name[:-3] if name.lower().endswith(".md") else name


def parse_note(path: str, text: str) -> Note:
    """Never raises: what is wrong with the note is in `error`."""
    document = split_document(text)
    properties, error = document.properties, document.error
    links, tags = body_links_and_tags(document.body, document.body_line)
    links = property_links(properties, document.block) + links
    if len(links) > MAX_LINKS:
        error = FormatError(f"has more than {MAX_LINKS:,} links; the rest are left out", links[MAX_LINKS].line)
    return Note(
        path=path,
        text=text,
        body=document.body,
        body_line=document.body_line,
        properties=properties,
        title=_title(path, document),
        tags=list(dict.fromkeys(property_tags(find_property(properties, "tags")) + tags)),
        aliases=list(dict.fromkeys(as_list(find_property(properties, "aliases")))),
        links=links[:MAX_LINKS],
        private=is_private(text),
        templated=bool(_TEMPLATE_CODE.search(document.block)),
        error=error,
    )


def _title(path: str, document: SplitText) -> str:
    title = as_text(find_property(document.properties, "title"))
    if not title and (heading := _LEADING_H1.match(document.body)):
        title = plain_text(heading[1][: MAX_TITLE_CHARS * 2])
    return squeeze(title)[:MAX_TITLE_CHARS] or file_stem(path)


def is_private(text: str) -> bool:
    """Fails closed: the marker also counts in broken or unclosed properties, near the top, and anywhere in a canvas."""
    is_canvas = text.lstrip().startswith("{") and '"nodes"' in text
    if is_canvas and _PRIVATE_MARKER.search(text.replace("\\n", "\n").replace('\\"', '"')):
        return True
    block, body = split_block(f"{text.lstrip()}\n---") or ("", text.lstrip())
    top = body[:_TOP_CHARS]
    if "private" in top.lower() and _PRIVATE_LINE.search("\n".join(top.split("\n")[:_TOP_LINES])):
        return True
    if "private" not in block.lower():
        return False
    if _PRIVATE_MARKER.search(block):
        return True
    return "private" in (value.lower() for value in as_list(find_property(split_document(text).properties, "amem")))
