"""Code as highlighters lay it out, turned back into one `pre` of plain text with its language."""

import re
from collections.abc import Iterator

from lxml.html import HtmlElement

_LANGUAGE = re.compile(r"(?:^|\s)(?:language-|lang-|brush: ?|sourceCode )([\w+#]+)")
_WRAPPER_LANGUAGE = re.compile(
    r"(?:^|\s)(?:highlight-(?:source-|text-)?|(?:syntax)?highlight(?:er)? (?=\w+$))([\w+#]+)"
)
_NO_LANGUAGE = frozenset({"default", "none", "plain", "plaintext", "notranslate"})
# A table of line numbers puts this many elements between the code and the wrapper that names its language.
_WRAPPER_DEPTH = 7
_GUTTER = re.compile(r"gutter|num|line")
_PRESERVES_SPACE = re.compile(r"white-space: ?pre\b")


def restore_code(document: HtmlElement) -> None:
    """Wraps bare code in a `pre`, and drops line numbers and labels that have no telling class name."""
    for table in document.xpath("//table[not(.//th|.//pre|.//table|ancestor::pre)]"):
        _table_to_code(table)
    for block in document.xpath("//div[@style or contains(@class, 'cm-content')][not(.//pre|ancestor::pre)]"):
        style = block.get("style", "")
        if "cm-content" in block.get("class", "").split() or ("mono" in style and _PRESERVES_SPACE.search(style)):
            _as_code(block)
    for code in document.xpath("//code[.//br][not(.//pre|ancestor::pre)]"):
        code.tag = "pre"
    for number in document.xpath("//pre//span[contains(translate(@style, ' ', ''), 'user-select:none')]"):
        if number.text_content().strip().isdigit():
            number.drop_tree()
    for label in document.xpath("//span[@class='lang'][following-sibling::*[1][self::pre]]"):
        label.drop_tree()


def _table_to_code(table: HtmlElement) -> None:
    rows = [row.findall("td") for row in table.iter("tr")]
    if rows and all(len(cells) == 2 and _is_gutter(cells[0]) and "code" in cells[1].get("class", "") for cells in rows):
        table[:], table.text = [code for _, code in rows], None
        for line in table:
            line.tag, line.tail = "div", None
        _as_code(table)


def _is_gutter(cell: HtmlElement) -> bool:
    return _GUTTER.search(cell.get("class", "")) is not None and not any(map(str.isalpha, cell.text_content()))


def _as_code(block: HtmlElement) -> None:
    """Outside a `pre`, the space between two lines' elements is only the layout of the page's source."""
    block.tag = "pre"
    for line in block.iterdescendants("div"):
        if not (line.tail or "").strip():
            line.tail = None
        if line.getprevious() is None and not (line.getparent().text or "").strip():
            line.getparent().text = None


def flatten_code(block: HtmlElement) -> None:
    """Highlighters wrap each word or line in an element, and may leave the line ends to the style sheet."""
    language = next((name for name in _language_names(block) if name and name.lower() not in _NO_LANGUAGE), "")
    for line_break in block.iter("br"):
        line_break.tail = "\n" + (line_break.tail or "").removeprefix("\n")
    for line in reversed(list(block.iterdescendants("div", "p", "li", "span"))):
        is_line = line.tag != "span" or "line" in line.get("class", "").split()
        following = line.getnext()
        is_ended = line.tail.startswith("\n") if line.tail else following is not None and following.tag == "br"
        if is_line and not is_ended and not line.text_content().endswith("\n"):
            line.tail = "\n" + (line.tail or "")
    block.text, block[:] = block.text_content(), []
    block.set("language", language)


def _language_names(block: HtmlElement) -> Iterator[str]:
    wrappers = list(block.iterancestors())[:_WRAPPER_DEPTH]
    for holder in (*block.iterchildren("code"), block, *wrappers[:2]):
        yield from (holder.get("data-lang", ""), holder.get("data-language", ""))
        yield from _LANGUAGE.findall(holder.get("class", ""))
    for holder in (block, *wrappers):
        yield from _WRAPPER_LANGUAGE.findall(holder.get("class", ""))
