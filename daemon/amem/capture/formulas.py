"""Formulas, however a page draws them, each turned into one `math` element that holds its TeX."""

import re
from functools import partial
from urllib.parse import unquote, urlsplit

from lxml.html import HtmlElement

from amem.capture.mathml import drawn_as_tex
from vault_schema.text import squeeze

_TEX_ATTRIBUTES = ("alttext", "data-tex", "data-latex", "data-math")
_RENDERER_CLASS = re.compile(r"(?:^|\s)(?:katex(?:-display)?|mwe-math-element|MathJax(?:_\w+)?|mjx-chtml)(?:\s|$)")
_TEX_CLASS = re.compile(r"(?:^|[\s_-])(?:math|(?:la)?tex|formula|equation)", re.I)
_TEX_COMMAND = re.compile(r"(?<![\w:])\\[A-Za-z]{2,}(?![\w.]*\\\w+\.)|\\[A-Za-z]+\{|[_^]\{")
_DISPLAY = re.compile(r"(?<!no)display(?!-?inline|style)|block", re.I)
_DELIMITED = re.compile(
    r"(?<!\\)\\\((?P<inline>(?:(?!\\\().){1,2000}?)\\\)|(?<!\\)\\\[(?P<block>(?:(?!(?<!\\)\\\[).){1,5000}?)\\\]"
    r"|\$\$(?P<dollars>[^$]{1,5000})\$\$"
    r"|(?P<environment>\\begin\{(?P<name>\w+\*?)\}.{1,5000}?\\end\{(?P=name)\})"
    r"|(?<![\\\w])\$(?: (?=\\[A-Za-z]))?(?P<dollar>[^\s$](?:[^$]{0,500}[^\s$\\])?)(?:\$(?!\d)| \$(?![\w\\{]| \d))",
    re.S,
)
_DRAWING_BEFORE = "preceding-sibling::node()[self::* or normalize-space()][1][contains(@class, 'MathJax')]"
_COMMENT = re.compile(r"(?<!\\)%.*\n")
_NUMBER = re.compile(r"\s*\(((?:[A-Z]\.?)?\d{1,3}(?:[.-]\d{1,3})*[a-z]?)\)[\s¶#]*")
_NEIGHBOUR = "{}-sibling::node()[not(self::comment())][normalize-space() or descendant-or-self::img][1]"
_IN_SENTENCE = "preceding-sibling::node()[1][self::text()][normalize-space()]"
_LITERAL = ("pre", "code", "kbd", "samp", "tt", "script", "style", "textarea", "math")


def restore_formulas(document: HtmlElement) -> None:
    """A formula whose TeX cannot be told keeps the text that it shows, and has an empty `tex`."""
    is_typeset = any(
        re.search("mathjax|katex", f"{script.get('src')} {script.text}", re.I) for script in document.iter("script")
    )
    for script in document.xpath("//body//script[starts-with(@type, 'math/tex')]"):
        # MathJax 2 puts its preview and its drawing before the source.
        while drawings := script.xpath(_DRAWING_BEFORE):
            drawings[0].drop_tree()
        _make_formula(script, script.text or "", "display" in script.get("type"))
    waiting = document.xpath("//body")
    while waiting:
        element = waiting.pop()
        if element.tag == "img":
            _read_picture(element)
        elif "tex" not in element.attrib and _is_formula(element):
            _read_formula(element)
        elif element.tag not in _LITERAL:
            waiting += element.iterchildren("*")
            _read_delimited(element, is_typeset or _TEX_CLASS.search(element.get("class", "")) is not None)
    for formula in document.xpath("//math[@display='block'][@tex!=''][not(contains(@tex, '\\tag'))]"):
        # A formula of several lines may have a number for each.
        if numbers := ", ".join(iter(partial(_take_number, formula), "")):
            _make_formula(formula, rf"{formula.get('tex')} \tag{{{numbers}}}", is_block=True)


def _take_number(formula: HtmlElement) -> str:
    """Removes a bracketed number that stands right beside the formula, in an element of its own."""
    for holder in (formula, *formula.iterancestors("span", "div", "p")):
        beside = holder.xpath(f"{_NEIGHBOUR.format('preceding')}|{_NEIGHBOUR.format('following')}")
        for other in beside:
            # Amid a sentence, such a number refers to a formula.
            is_apart = isinstance(other, HtmlElement) and not other.xpath(_IN_SENTENCE)
            if is_apart and (number := _NUMBER.fullmatch(other.text_content())):
                other.drop_tree()
                return number[1]
        if beside:
            break
    return ""


def _is_formula(element: HtmlElement) -> bool:
    is_marked = any(map(element.get, _TEX_ATTRIBUTES)) or _RENDERER_CLASS.search(element.get("class", ""))
    return element.tag in ("math", "mjx-container") or bool(is_marked and element.find(".//p") is None)


def _make_formula(element: HtmlElement, tex: str, is_block: bool, shown: str = "") -> HtmlElement:
    tex = squeeze(_COMMENT.sub(" ", tex))
    if (whole := _DELIMITED.fullmatch(tex)) and not whole["environment"]:
        tex = next(filter(None, whole.groups())).strip()
        is_block = is_block or not (whole["inline"] or whole["dollar"])
    if tex.startswith("{\\displaystyle ") and tex.endswith("}"):
        tex = tex.removeprefix("{\\displaystyle ").removesuffix("}")
    if re.search(r"(?<!\\)&", tex) and "\\begin" not in tex:
        tex = rf"\begin{{aligned}} {tex} \end{{aligned}}"
    element.clear(keep_tail=True)
    element.tag, element.text = "math", tex or shown
    element.attrib.update({"tex": tex, "display": "block" if is_block else "inline"})
    return element


def _read_formula(element: HtmlElement) -> None:
    stated = (part.get(name) for part in (element, *element.iter("math")) for name in _TEX_ATTRIBUTES)
    annotated = element.xpath(".//annotation[contains(translate(@encoding, 'TX', 'tx'), 'tex')]/text()")
    tex = next(filter(None, (*stated, *annotated)), "") or drawn_as_tex(element)
    marks = element.xpath("@class|*/@class|descendant-or-self::math/@display")
    is_block = element.get("display") == "true" or any(map(_DISPLAY.search, marks))
    shown = squeeze(" ".join(element.itertext()))
    if not tex and (picture := element.find(".//img[@alt]")) is not None:
        tex = picture.get("alt")
    if tex or shown or element.xpath(".//svg|.//mjx-math"):
        _make_formula(element, tex, is_block, shown)


def _read_picture(picture: HtmlElement) -> None:
    """Wikis and blogs show a formula as a picture, with its source as the description or in the address."""
    names = f"{picture.get('class', '')} {picture.getparent().get('class', '')}"
    tex = picture.get("alt", "").strip()
    if not tex and "latex" in picture.get("src", "").partition("?")[0]:
        tex = unquote(urlsplit("?" + picture.get("src").partition("?")[2]).query).removeprefix("latex=")
    if _TEX_COMMAND.search(tex) or (tex and re.search(r"\b(?:math|(?:la)?tex|formula(?:Inl|Dsp))(?:\s|$)", names)):
        _make_formula(picture, tex, picture.getparent().tag == "div")


def _read_delimited(element: HtmlElement, is_typeset: bool) -> None:
    """TeX that the page leaves for a script to draw. Prices and escaped brackets use the same signs."""
    for before in (None, *element):
        text = (element.text if before is None else before.tail) or ""
        matches = _DELIMITED.finditer(text) if "$" in text or "\\" in text else ()
        for found in reversed([one for one in matches if is_typeset or _TEX_COMMAND.search(one[0])]):
            formula = _make_formula(element.makeelement("math"), found[0], bool(found["environment"]))
            formula.tail, text = text[found.end() :], text[: found.start()]
            element.insert(0 if before is None else element.index(before) + 1, formula)
        if before is None:
            element.text = text
        else:
            before.tail = text
