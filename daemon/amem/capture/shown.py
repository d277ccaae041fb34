"""All that a page shows, in order. It uses none of the converter's code, so that it can check it."""

import re
from dataclasses import dataclass

from lxml.html import HtmlElement, defs, tostring

from amem.capture.material import LossKind

FILLED_FIELD = "input[not(@type) or @type = 'text' or @type = 'number'][normalize-space(@value)]"
_UNSHOWN = ("script", "style", "template", "rt", "rp", "title", "meta", "link")
_IS_CONTENTS = "self::*[count(li) > 1][not(li[not(a[starts-with(@href, '#')]) or p])]"
_LINKED_HEADING = (
    "(.|*|*/*)/*[self::h2 or self::h3 or self::h4 or self::h5 or self::h6]"
    "[(ancestor::a|a[normalize-space() = normalize-space(..)])[@href][not(contains(@href, '#'))]]"
)
_TEASER_CHARS = 500
_EMBEDS = ("iframe", "video", "audio", "object", "embed", "canvas", "amp-youtube", "lite-youtube")
_HAS_CONTENT = "normalize-space() or .//*[not(self::div or self::span)] or .//@*[contains(., '/')]"
# An empty box that a sentence announces, and that the script after it fills.
_IS_PLOT = (
    "self::*[@id][not(normalize-space() or .//*[not(self::a or self::div)])][following-sibling::*[1][self::script]]"
    "[preceding::text()[normalize-space()][1][substring(normalize-space(), string-length(normalize-space())) = ':']]"
)
# The text on either side of these is compared apart.
_BREAKS = defs.block_tags - {"del", "ins"} | {
    *("br", "sup", "sub", "ruby", "section", "article", "main", "header", "footer", "aside", "nav"),
    *("figure", "figcaption", "details", "summary", "label", "q", "img", "input", "option"),
}
_FURNITURE_TAGS = ("nav", "aside", "footer", "form", "dialog", "label", "button", "select")
_FURNITURE_NAME = re.compile(
    r"(?<![a-z])(?:nav\w*|menu|breadcrumbs?|toc|sidebar|footer|contentinfo|complementary|comments?|related|recommend\w*"
    r"|share|sharing|social|newsletter|subscri\w+|promo|ads?|advert\w*|cookies?|modal|avatar|logo|icon|tags|author|byline"
    r"|teaser|popular|trending|bio|cta|sponsor\w*|copyright|disqus|repl(?:y|ies)|webmentions?|pagination"
    r"|meta|sr-only|hidden|screen-reader|editsection|gutter|footnote.tooltip|rounded-(?:full|circle))(?![a-z])"
)
_FIGURE_CLASS = re.compile(r"(?:^|\s)(?:figure|chart|plot|graph|diagram|\S*(?:player|video|embed|placeholder))(?:\s|$)")
# A script puts this in once the reader has consented.
_HOLDS_MARKUP = "self::div[@*[contains(., '<script') or contains(., '<iframe')]][not(.//iframe or .//p)]"
_SELECTED_ID = re.compile(r"""(?:["']#|getElementById\(["'])([\w-]+)""")
_FORMULA_CLASS = re.compile(r"(?:^|\s)(?:katex|mwe-math-element|MathJax\w*|mjx-chtml)(?:\s|$)")
_TEX_SOURCE = "(.|.//*)/@*[name()='alttext' or name()='data-tex' or name()='data-latex' or name()='data-math']"
_TEX_DELIMITER = re.compile(r"\\[()\[\]]|\$")
# A style sheet parts the words where a capital follows a `span`, and a number should not run over its end.
_SPAN_END = "\0"
_WORD_BREAK = re.compile("(?:(?<=[a-z])|(?<=[A-Z0-9]{2}))\0+(?=[A-Z][a-z])|(?<=[0-9])\0+(?=[0-9])")
# The note has these inside their formula.
_FORMULA_NUMBERS = re.compile(r"^(?:\s*\([A-Z]?[\d.-]+[a-z]?\)[¶#]?\0+)+")
_GLYPH = re.compile(r'(?:data-c="|mjx-c)([0-9A-F]{2,5})\b')
_PICTURE_FILE = re.compile(r"(?:^|url\(['\"]?)([^\s\"'(){]+\.(?:jpe?g|png|gif|webp|avif))\b", re.I)
_LEAST_PICTURE = 50  # pixels


@dataclass(frozen=True, slots=True, eq=False)
class PagePart:
    kind: LossKind
    text: str  # for a picture or an embed, its addresses
    element: HtmlElement  # the innermost that holds all of it
    furniture: tuple[HtmlElement, ...]  # the elements around it that are hidden, or named as a menu, an advert or such
    linked: int = 0  # how much of the text is in links, buttons or lists to choose from

    @property
    def is_picture(self) -> bool:
        return self.kind in ("image", "embed")


def shown_parts(document: HtmlElement) -> list[PagePart]:
    reader = _PageReader(document)
    reader.read(document, "passage", ())
    return reader.parts


class _PageReader:
    def __init__(self, document: HtmlElement) -> None:
        self.parts: list[PagePart] = []
        self._text, self._linked, self._links = "", 0, 0
        self._scripted_ids = set(_SELECTED_ID.findall(" ".join(document.xpath("//script/text()"))))
        self._has_tex_scripts = bool(document.xpath("//script[starts-with(@type, 'math/tex')]"))

    def read(self, element: HtmlElement, kind: LossKind, furniture: tuple[HtmlElement, ...]) -> None:
        """Reads a block, or whatever else is compared apart from the text around it."""
        if kind != "code" and _is_furniture(element):
            furniture = (*furniture, element)
        if whole := self._as_a_whole(element):
            if whole[1] is not None:
                self.parts.append(PagePart(whole[0], whole[1], element, furniture))
        elif element.tag not in _UNSHOWN:
            if element.tag == "pre" or (element.tag == "table" and kind != "code"):
                kind = "code" if element.tag == "pre" else "table" if _holds_data(element) else "passage"
            kind = "passage" if element.tag == "caption" else kind
            self._read_inside(element, element, kind, furniture)
            self._end_text(element, kind, furniture)

    def _read_inside(
        self, element: HtmlElement, block: HtmlElement, kind: LossKind, furniture: tuple[HtmlElement, ...]
    ) -> None:
        is_link = element.tag in ("button", "select") or (element.tag == "a" and "href" in element.attrib)
        self._links += is_link
        if (addresses := _addresses(element)) and element.find(".//img") is None and element.tag != "a":
            self.parts.append(PagePart("image", addresses, element, furniture))
        self._add(element.text)
        for child in element:
            if isinstance(child.tag, str) and self._stands_apart(child, kind):
                self._end_text(block, kind, furniture)
                self.read(child, kind, furniture)
            elif isinstance(child.tag, str):
                self._read_inside(child, block, kind, furniture)
            is_span = child.tag in ("span", "time") and kind != "code"
            self._add(_SPAN_END + (child.tail or "") if is_span else child.tail)
        self._links -= is_link

    def _add(self, text: str | None) -> None:
        self._text += text or ""
        self._linked += len((text or "").strip()) if self._links else 0

    def _end_text(self, block: HtmlElement, kind: LossKind, furniture: tuple[HtmlElement, ...]) -> None:
        text = self._text if kind == "code" else _FORMULA_NUMBERS.sub("", self._text)
        whole = _WORD_BREAK.sub(" ", text).replace(_SPAN_END, "")
        texts = [whole] if kind == "code" else _TEX_DELIMITER.split(whole)
        self.parts += (PagePart(kind, text, block, furniture, self._linked) for text in texts if text.strip())
        self._text, self._linked = "", 0

    def _stands_apart(self, element: HtmlElement, kind: LossKind) -> bool:
        if element.tag in ("sup", "sub"):
            return element.text_content().strip() not in ("st", "nd", "rd", "th")
        if element.tag in _BREAKS or element.tag in _UNSHOWN or self._as_a_whole(element):
            return True
        if kind == "code":
            is_line_number = element.text_content().strip().isdigit() and not self._text.rpartition("\n")[2]
            return is_line_number or element.tag == "code" or "line" in element.get("class", "")
        return _is_furniture(element)

    def _as_a_whole(self, element: HtmlElement) -> tuple[LossKind, str | None] | None:
        """The kind and text of what is not read as words. No text for what is too small to miss."""
        tag, address = element.tag, element.get("src", "")
        if tag == "script":
            is_formula = element.get("type", "").startswith("math/tex")
            return ("formula", element.text) if is_formula else ("embed", address) if "gist." in address else None
        if tag == "input":
            return "passage", element.xpath(f"string(self::{FILLED_FIELD}/@value)") or None
        if tag in ("math", "mjx-container") or _FORMULA_CLASS.search(element.get("class", "")):
            is_repeat = self._has_tex_scripts and "MathJax" in element.get("class", "")
            return "formula", None if is_repeat else _formula(element)
        is_figure = tag == "figure" or (tag == "div" and _FIGURE_CLASS.search(element.get("class", "")))
        is_figure = is_figure or (tag == "div" and element.get("id") in self._scripted_ids)
        is_filled_later = tag == "div" and element.xpath(f"{_IS_PLOT}|{_HOLDS_MARKUP}")
        if is_filled_later or (is_figure and not element.xpath(_HAS_CONTENT)):
            return "embed", ""
        if tag not in ("img", "svg", *_EMBEDS):
            return None
        sizes = [int(size) for name in ("width", "height") for size in re.findall(r"^\d{1,5}$", element.get(name, ""))]
        is_large = max(sizes, default=0 if tag == "svg" else _LEAST_PICTURE) >= _LEAST_PICTURE
        # A script gives a figure's frame its size.
        is_shown = is_large or bool(element.xpath(".//text|self::iframe[ancestor::figure]"))
        # A script would fill it with the picture that `noscript` holds.
        is_shown &= not element.xpath("self::img[not(ancestor::noscript)]/ancestor::*[position() < 3]/noscript/img")
        is_shown &= bool(_addresses(element)) or not element.xpath("self::img/following-sibling::*[1]/self::img")
        is_shown &= tag != "iframe" or "/" in _addresses(element)
        return "embed" if tag in _EMBEDS else "image", _addresses(element) if is_shown else None


def _is_furniture(element: HtmlElement) -> bool:
    names = " ".join(element.get(name, "") for name in ("class", "id", "role", "aria-label", "title"))
    is_hidden = "hidden" in element.attrib or element.get("aria-hidden") == "true"
    is_hidden = is_hidden or "display:none" in element.get("style", "").replace(" ", "")
    is_hidden = is_hidden or (element.tag == "noscript" and not element.xpath("img|iframe"))
    is_named = _FURNITURE_NAME.search(re.sub("(?=[A-Z][a-z])", " ", names).lower()) is not None
    is_contents = element.tag in ("ul", "ol") and bool(element.xpath(_IS_CONTENTS))
    return element.tag in _FURNITURE_TAGS or is_contents or is_hidden or is_named or _is_teaser(element)


def _is_teaser(element: HtmlElement) -> bool:
    """A short block whose heading leads to another page."""
    links = element.xpath(_LINKED_HEADING) if element.tag in ("div", "li", "article", "section", "a") else ()
    return bool(links) and len(" ".join(element.text_content().split())) < _TEASER_CHARS


def _holds_data(table: HtmlElement) -> bool:
    if table.find(".//table") is not None or len(table.xpath("(tr|*/tr)[*[2]]")) < 2:
        return False
    return table.find(".//th") is not None or not table.xpath(".//pre|.//h1|.//h2|.//math|.//*[@data-line-number]")


def _addresses(element: HtmlElement) -> str:
    """A script or a style may take a picture's address from any attribute of any element."""
    if element.tag not in ("img", "script", *_EMBEDS):
        values = () if element.tag in ("source", "input") else element.xpath("@*[name() != 'title']")
        return " ".join(address for value in values for address in _PICTURE_FILE.findall(value))
    values = element.xpath("(.|source|ancestor::picture//source)/@*[contains(., '/') or name()='src']")
    values = (value for value in values if value.attrname != "type")
    addresses = " ".join(value for value in values if not value.startswith(("data:", "about:", "javascript:")))
    return re.sub(r"\s[\d.]+[wx]\b,?", " ", addresses)


def _formula(element: HtmlElement) -> str:
    sources = element.xpath(f"{_TEX_SOURCE}|.//annotation[contains(translate(@encoding, 'TX', 'tx'), 'tex')]/text()")
    drawing = next(element.iter("math"), element)
    glyphs = (chr(int(code, 16)) for code in _GLYPH.findall(tostring(element, encoding="unicode", with_tail=False)))
    return next(filter(None, sources), "") or " ".join(drawing.itertext()).strip() or "".join(glyphs)
