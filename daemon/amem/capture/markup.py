"""An article's HTML as Markdown, with its code, lists and tables as they were."""

import re
import textwrap
from itertools import takewhile
from string import ascii_lowercase
from typing import Any
from urllib.parse import quote, urljoin

import lxml.html
from lxml.html import HtmlElement
from markdownify import MarkdownConverter

from amem.capture.scripts import script
from amem.capture.widgets import span_of
from amem.text.escaping import code_block, code_span, escaped
from vault_schema.text import squeeze

_NUMBER = re.compile(r"[0-9]{1,4}")
# Code or verse that is set as paragraphs. Markdown would drop plain spaces there.
_INDENT = re.compile(r"\n? *(\xa0[\xa0 ]++)(?=\S)")
# Markdown would show these as bullets. A dash before a word is meant as one.
_SIGN_AS_BULLET = re.compile(r"\A( *)(?=\+ |- [^\w\"“„«(]|- \d)")
_LINE_HOLDERS = ("p", "div", "li", "dd", "dt", "blockquote")
_CELLS = {"td", "th"}
_TRIMMED = ("strong", "b", "em", "i", "a", "span", "u", "s", "del")
_CODE_TAGS = ("code", "kbd", "samp", "tt")
_ATTRIBUTES = frozenset({"alt", "language", "data-amem-marker", "tex", "display"})
# In a formula, these would end it or make a link, a tag, a comment or code. TeX reads the replacements the same.
_HARMLESS_TEX = (
    (re.compile(r"(?<!\\)\$([^$]+)\$"), r"\\(\1\\)"),
    (re.compile(r"(?<=\[)(?=[\[^])|(?<=\])(?=\()|(?<=%)(?=%)"), " "),
    (re.compile(r"(?<=\\)$"), " {}"),
    (re.compile(r"<"), r"\\lt "),
)
_ACTIVE_IN_TEX = re.compile(r"`|(?<!\\)(?:\\\\)*[$%]|(?<!\S)#")
# The converter recurses, three calls for each level.
_DEEPEST = 100


def to_markdown(article: HtmlElement, url: str) -> str:
    """Changes `article`."""
    for items in article.iter("ol", "ul"):
        _mark_items(items)
    for line_break in article.xpath(".//br"):
        _lift(line_break, article)
    # The converter drops an element that holds only a space, and so joins the words around it.
    for part in article.xpath("(.//em|.//i|.//b|.//strong|.//a|.//code|.//tt|(.//cite|.//span)//div)[not(.//img)]"):
        if not part.text_content().strip():
            part.drop_tag()
    for heading in article.xpath("(.//h1|.//h2|.//h3|.//h4|.//h5|.//h6)[not(normalize-space() or .//img)]"):
        heading.drop_tree()
    for ruby in article.iter("ruby"):
        _gloss_after(ruby)
    waiting = [(article, 0)]
    while waiting:
        element, depth = waiting.pop()
        _keep_safe_attributes(element, url)
        if depth == _DEEPEST:
            element.text, element[:] = element.text_content(), []
        waiting += ((child, depth + 1) for child in element)
    converter = _Converter(heading_style="atx", bullets="-", table_infer_header=True, autolinks=False)
    markdown = converter.convert(lxml.html.tostring(article, encoding="unicode", with_tail=False)).strip()
    # Drop a last heading whose section held only links.
    before, _, last = markdown.rpartition("\n\n")
    return before.rstrip() if last.startswith("##") and "\n" not in last else markdown


def _lift(line_break: HtmlElement, article: HtmlElement) -> None:
    """The converter trims bold text and links, and a line break at their edge with them."""
    while (holder := line_break.getparent()) is not article and holder.tag in _TRIMMED:
        if line_break.getnext() is None and not (line_break.tail or "").strip():
            line_break.tail, holder.tail = holder.tail, None
            holder.addnext(line_break)
        elif line_break.getprevious() is None and not (holder.text or "").strip():
            holder.text, line_break.tail = line_break.tail, None
            holder.addprevious(line_break)
        else:
            break


def _mark_items(items: HtmlElement) -> None:
    """Number list items once, since the converter takes quadratic time to do it."""
    step = -1 if "reversed" in items.attrib else 1
    number = _number(items.get("start", ""), len(items.findall("li")) if step < 0 else 1)
    for item in items.iterchildren("li"):
        number = _number(item.get("value", ""), number)
        item.set("data-amem-marker", f"{max(number, 0)}." if items.tag == "ol" else "-")
        # Markdown has no lettered lists, and the text may speak of step 2b.
        if items.get("type") in ("a", "A") and 0 < number <= len(ascii_lowercase):
            item.set("data-amem-marker", f"- {chr(ord(items.get('type')) + number - 1)}.")
        number += step


def _number(stated: str, otherwise: int) -> int:
    return int(stated) if _NUMBER.fullmatch(stated) else otherwise


def _gloss_after(ruby: HtmlElement) -> None:
    """The word stays whole, so that it can be found, and its reading follows in brackets."""
    reading = "".join(ruby.xpath(".//rt//text()")).strip()
    for gloss in ruby.xpath(".//rt|.//rp"):
        gloss.clear(keep_tail=True)
    ruby.tail = (f"({reading})" if reading else "") + (ruby.tail or "")


def _keep_safe_attributes(element: HtmlElement, url: str) -> None:
    kept = {name: value for name, value in element.items() if name in _ATTRIBUTES}
    kept |= {name: web for name in ("href", "src") if (web := _web_address(element.get(name, ""), url))}
    if element.tag in _CELLS:
        kept["colspan"] = str(span_of(element, "colspan"))
    element.attrib.clear()
    element.attrib.update({name: "".join(filter(str.isprintable, squeeze(value))) for name, value in kept.items()})


def _web_address(address: str, base: str) -> str:
    """Empty for a place in the same page, and for `javascript:`, `obsidian:`, `data:` and the like."""
    try:
        whole = urljoin(base, address.strip()) if address.strip() and not address.startswith("#") else ""
    except ValueError:
        return ""
    return quote(whole, safe="%/:?#@!$&'*+,;=~") if whole.lower().startswith(("http://", "https://", "mailto:")) else ""


def _text_after(el: Any) -> str:
    following = el.next_sibling
    return "" if following is None or following.name in ("sup", "sub") else following.get_text()


class _Converter(MarkdownConverter):
    def escape(self, text: str, parent_tags: set[str]) -> str:
        indent = _INDENT.match(text)
        text = escaped(text.replace("\n", " ").replace("\xa0", " "))
        text = "\xa0" * len(indent[1]) + text.lstrip() if indent else text
        # Such a sign could end a formula that a price before it began.
        text = re.sub(r"(?<![\s\\])\$", r"\\$", text)
        return text.replace("|", "\\|") if parent_tags & _CELLS else text

    def process_text(self, el: Any, parent_tags: set[str] | None = None) -> str:
        text: str = super().process_text(el, parent_tags)  # type: ignore[misc]
        opens_line = (
            el.parent.name in _LINE_HOLDERS if el.previous_sibling is None else el.previous_sibling.name == "br"
        )
        return _SIGN_AS_BULLET.sub(r"\1\\", text) if opens_line and "_noformat" not in (parent_tags or ()) else text

    def convert_pre(self, el: Any, text: str, parent_tags: set[str]) -> str:
        code = el.get_text()
        if "_inline" in parent_tags:
            return "<br>".join(code_span(line).replace("|", "\\|") for line in code.strip().split("\n"))
        return f"\n\n{code_block(code, el.get('language', ''))}\n\n" if code.strip() else ""

    def convert_code(self, el: Any, text: str, parent_tags: set[str]) -> str:
        if "_noformat" in parent_tags or el.find("pre"):
            return text
        for mark in el.find_all(("sup", "sub")):
            mark.string = script("^" if mark.name == "sup" else "_", mark.get_text())
        code = el.get_text()
        if "\n" in code.strip() and "_inline" not in parent_tags and el.parent.name not in ("p", "li", "a", "dd"):
            return f"\n\n{code_block(code)}\n\n"
        # Two spans side by side would read as one, with backticks in it.
        for following in takewhile(lambda part: part.name in _CODE_TAGS, el.next_siblings):
            code += following.get_text()
            following.clear()
        span = " " * code[:1].isspace() + code_span(code) + " " * code[-1:].isspace()
        return span.replace("|", "\\|") if parent_tags & _CELLS else span

    convert_kbd = convert_samp = convert_tt = convert_code

    def convert_li(self, el: Any, text: str, parent_tags: set[str]) -> str:
        marker = el.get("data-amem-marker", "-") + " "
        indent = " " * (marker.index(" ") + 1)
        return marker + textwrap.indent(text.strip(), indent).lstrip() + "\n" if text.strip() else "\n"

    def convert_a(self, el: Any, text: str, parent_tags: set[str]) -> str:
        label = text.strip()
        if (
            "_noformat" in parent_tags
            or not el.get("href")
            or not label
            or ("\n" in label and "_inline" not in parent_tags)
        ):
            return "" if label in ("#", "\\#", "¶", "§") else text
        return text.replace(label, f"[{squeeze(label)}]({el['href']})", 1)

    def convert_img(self, el: Any, text: str, parent_tags: set[str]) -> str:
        description = escaped(squeeze(el.get("alt", "").replace("|", " ")))
        return f"![{description}]({el['src']})" if el.get("src") and "_noformat" not in parent_tags else ""

    def convert_br(self, el: Any, text: str, parent_tags: set[str]) -> str:
        return (" " if "_inline" in parent_tags and not parent_tags & _CELLS else "  \n") + text

    def convert_td(self, el: Any, text: str, parent_tags: set[str]) -> str:
        lines = (line.strip(" ") for line in text.strip().split("\n") if line.strip() not in ("", "---"))
        return f" {'<br>'.join(lines)}" + " |" * int(el["colspan"])

    convert_th = convert_td

    def convert_sup(self, el: Any, text: str, parent_tags: set[str]) -> str:
        """Without a mark, ten cubed would read as 103. A bracketed note or an ordinal needs none."""
        if "_noformat" in parent_tags or re.fullmatch(r"\W*|\[.*\]|st|nd|rd|th", el.get_text().strip()):
            return text
        return text if text.startswith("[") and not el.get_text().isdigit() else script("^", text, _text_after(el))

    def convert_sub(self, el: Any, text: str, parent_tags: set[str]) -> str:
        return text if "_noformat" in parent_tags else script("_", text, _text_after(el))

    def convert_math(self, el: Any, text: str, parent_tags: set[str]) -> str:
        tex = el.get("tex", "")
        if not tex or "_noformat" in parent_tags:
            return text
        for pattern, replacement in _HARMLESS_TEX:
            tex = pattern.sub(replacement, tex)
        if _ACTIVE_IN_TEX.search(tex):
            return text
        if parent_tags & _CELLS:
            tex = tex.replace("\\|", "\\Vert ").replace("|", "\\vert ")
        is_block = el.get("display") == "block" and "_inline" not in parent_tags
        return f"\n\n$${tex.strip()}$$\n\n" if is_block else f"${tex.strip()}$"

    def convert_dd(self, el: Any, text: str, parent_tags: set[str]) -> str:
        """Obsidian has no definition lists, and would take an indented definition for code."""
        gap = " " if "_inline" in parent_tags and not parent_tags & _CELLS else "\n\n"
        return gap + text.strip(" \t\n") + gap if text.strip() else " " * ("_inline" in parent_tags)

    convert_p = convert_div = convert_summary = convert_details = convert_dd
    convert_figure = convert_aside = convert_header = convert_dd
