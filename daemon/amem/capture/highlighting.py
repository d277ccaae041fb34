"""Code as highlighters lay it out, turned back into one `pre` of plain text with its language."""

import re
from collections.abc import Iterator
from itertools import pairwise

from lxml.html import HtmlElement

from amem.capture.scripts import script

_LANGUAGE = re.compile(r"(?:^|\s)(?:language-|lang-|brush: ?|sourceCode )([\w+#]+)")
_WRAPPER_LANGUAGE = re.compile(
    r"(?:^|\s)(?:highlight-(?:source-|text-)?|(?:syntax)?highlight(?:er)? (?=\w+$))([\w+#]+)"
)
_NO_LANGUAGE = frozenset({"default", "none", "plain", "plaintext", "notranslate"})
# A table of line numbers puts this many elements between the code and the wrapper that names its language.
_WRAPPER_DEPTH = 7
_GUTTER = re.compile(r"gutter|line-?(?:no|num)|numbering|\blnt?\b|-num\b|select-none|user-select: ?none", re.I)
_NUMBERS = re.compile(r"[\s|:.]*+(?:[0-9]{1,6}+[\s|:.]*+)+")
_CODE_BOX = re.compile(r"code|fragment|highlight|listing")
# Where each part of a block can be linked to, the parts are lines or paragraphs, and no words.
_IS_ANCHORED_LINE = "self::*[@id][parent::pre or parent::code][not(../*[not(@id)] or ../text()[normalize-space()])]"
_PRESERVES_SPACE = re.compile(r"white-space: ?pre\b")


def restore_code(document: HtmlElement) -> None:
    """Leaves each block of code as a `pre` of plain text, with its `language`."""
    for table in document.xpath("//table[not(.//th|.//pre|.//table|ancestor::pre)]"):
        _table_to_code(table)
    for block in document.xpath("//div[@style or @class][not(.//pre|ancestor::pre)]"):
        style, first = block.get("style", ""), block.xpath("string(div[1]/@class)")
        is_in_lines = first.endswith("line") and _CODE_BOX.search(block.get("class", ""))
        if (
            is_in_lines
            or "cm-content" in block.get("class", "")
            or ("mono" in style and _PRESERVES_SPACE.search(style))
        ):
            _as_code(block)
    for code in document.xpath("//code[.//br][not(.//pre|ancestor::pre)]"):
        code.tag = "pre"
    for label in document.xpath("//span[@class='lang'][following-sibling::*[1][self::pre]]"):
        label.drop_tree()
    for control in document.xpath("//pre//button|//pre//svg|//pre//style|//pre//script|//pre//comment()"):
        control.drop_tree()
    for block in document.xpath("//pre[code[2]]"):
        _split_variants(block)
    for block in document.xpath("//pre[not(.//pre)]"):
        _drop_number_column(block)
    for block in reversed(document.xpath("//pre[not(.//pre)]")):
        _flatten(block)
    for wrapper in document.xpath("//pre[.//pre]"):
        wrapper.tag = "div"


def _table_to_code(table: HtmlElement) -> None:
    rows = [row.findall("td") for row in table.iter("tr")]
    is_numbered = rows and all(len(cells) == 2 and _is_gutter(cells[0]) for cells in rows)
    if is_numbered and all(re.search("code|line", code.get("class", "")) for _, code in rows):
        table[:], table.text = [code for _, code in rows], None
        for line in table:
            line.tag, line.tail = "div", None
        _as_code(table)


def _is_gutter(element: HtmlElement) -> bool:
    names = f"{element.get('class', '')} {element.get('style', '')}"
    is_named = "data-line-number" in element.attrib or any(map(_GUTTER.search, names.replace(": ", ":").split()))
    return is_named and not any(map(str.isalpha, element.text_content()))


def _numbers(element: HtmlElement) -> list[int]:
    """Empty unless the element holds nothing but numbers."""
    text = " ".join(element.itertext())
    return list(map(int, re.findall("[0-9]+", text))) if _NUMBERS.fullmatch(text) else []


def _counts_up(numbers: list[int]) -> bool:
    return all(following == number + 1 for number, following in pairwise(numbers))


def _drop_number_column(block: HtmlElement) -> None:
    """Line numbers in an element of their own: beside the code or its wrapper, or at either end of the block."""
    near = "(.|..|../..|../../..)/preceding-sibling::*[1]|following-sibling::*[1]|(.|code)/*[1]|(.|code)/*[last()]"
    for column in block.xpath(near):
        numbers, text = _numbers(column), column.text_content()
        is_inside = block in column.iterancestors()
        if not numbers or not _counts_up(numbers) or text.strip() == block.text_content().strip():
            continue
        code = block.text_content().replace(text, "", is_inside).strip()
        fits = len(numbers) in (code.count("\n") + 1, len(block.findall(".//br")) + 1) and not re.search(r"\d \d", text)
        is_column = fits and numbers[0] == 1 and (is_inside or column.tag in ("td", "div"))
        if (len(numbers) > 1 or not is_inside) and (is_column or _is_gutter(column)):
            column.drop_tree()


def _drop_line_numbers(block: HtmlElement) -> None:
    """Elements that open the lines and count up. A number in the code itself is followed by a space or a sign."""
    texts = block.xpath(".//text()")
    opening, is_glued, lines, at_start = [], False, 0, True
    for text, following in zip(texts, [*texts[1:], ""], strict=False):
        if at_start and text.is_text and text.getparent() is not block and len(_numbers(text.getparent())) == 1:
            opening.append(text.getparent())
            is_glued = is_glued or following[:1].isalpha() or text[-1].isspace()
        lines += len(re.findall(r"\S[^\n]*\n", text)) or (not at_start and "\n" in text)
        at_start = not text.rpartition("\n")[2].strip() and (at_start or "\n" in text)
    numbers = [_numbers(element)[0] for element in opening]
    is_numbered = is_glued and _counts_up(numbers) and len(numbers) >= lines and (len(numbers) > 1 or numbers == [1])
    for element in opening:
        if is_numbered or _is_gutter(element):
            element.drop_tree()


def _split_variants(block: HtmlElement) -> None:
    """A switch shows one `code` at a time. Other highlighters give each word or each line a `code`."""
    variants = block.findall("code")
    texts = [variant.text_content() for variant in variants]
    is_by_line = all("\n" not in text.strip() for text in texts) and "\n" in block.text_content().strip()
    is_named = len({variant.get("class") for variant in variants if _LANGUAGE.search(variant.get("class", ""))}) > 1
    is_whole = all(len(text.split()) > 1 for text in texts) and not is_by_line
    if (is_named or is_whole) and not "".join(block.xpath("text()")).strip():
        block.tag = "div"
        for variant in variants:
            variant.tag = "pre"


def _as_code(block: HtmlElement) -> None:
    """Outside a `pre`, the space between two lines' elements is only the layout of the page's source."""
    block.tag = "pre"
    for line in block.iterdescendants("div"):
        if not (line.tail or "").strip():
            line.tail = None
        if line.getprevious() is None and not (line.getparent().text or "").strip():
            line.getparent().text = None


def _flatten(block: HtmlElement) -> None:
    """Highlighters wrap each word or line in an element, and may leave the line ends to the style sheet."""
    language = next((name for name in _language_names(block) if name and name.lower() not in _NO_LANGUAGE), "")
    for line_break in block.iter("br"):
        line_break.tail = "\n" + (line_break.tail or "").removeprefix("\n")
    for line in reversed(list(block.iterdescendants("div", "p", "li", "tr", "span"))):
        is_line = line.tag != "span" or "line" in line.get("class", "").split() or line.xpath(_IS_ANCHORED_LINE)
        following = line.getnext()
        is_ended = line.tail.startswith("\n") if line.tail else following is not None and following.tag == "br"
        if is_line and not is_ended and not _is_number_cell(line, block) and not line.text_content().endswith("\n"):
            line.tail = "\n" + (line.tail or "")
    _drop_line_numbers(block)
    for mark in block.iter("sup", "sub"):
        mark.text = script("^" if mark.tag == "sup" else "_", mark.text or "")
    block.text, block[:] = block.text_content(), []
    block.set("language", language)


def _is_number_cell(element: HtmlElement, block: HtmlElement) -> bool:
    """The first of a row's two parts, or a wrapper in it."""
    while element is not block and len(element.getparent()) == 1:
        element = element.getparent()
    row = element.getparent()
    return block not in (element, row) and len(row) == 2 and row[0] is element and len(_numbers(element)) == 1


def _language_names(block: HtmlElement) -> Iterator[str]:
    wrappers = list(block.iterancestors())[:_WRAPPER_DEPTH]
    for holder in (*block.iterchildren("code"), block, *wrappers[:2]):
        yield from (holder.get("data-lang", ""), holder.get("data-language", ""))
        yield from _LANGUAGE.findall(holder.get("class", ""))
    for holder in (block, *wrappers):
        yield from _WRAPPER_LANGUAGE.findall(holder.get("class", ""))
