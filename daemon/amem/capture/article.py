"""The part of a page that is its article.

trafilatura says which text belongs to it. The markup then comes from the page itself, because trafilatura's own
output loses the nesting of code in lists, the blank lines in code and its language.
"""

import copy
import re
import warnings
from collections import Counter
from itertools import islice, takewhile
from typing import Any

from lxml.html import HtmlElement

from amem.capture.formulas import restore_formulas
from amem.capture.highlighting import restore_code
from amem.capture.pictures import restore_pictures
from amem.capture.widgets import unfold_widgets

with warnings.catch_warnings():
    # It warns of a SOCKS library for its own downloads, which amem does not use.
    warnings.filterwarnings("ignore", "SOCKS support")
    import trafilatura

_NEVER_TEXT = (
    "//script|//style|//template|//svg|//canvas|//iframe|//object|//embed|//input|//video|//audio|//comment()"
    "|//processing-instruction()"
)
_NEVER_ARTICLE = (
    f"{_NEVER_TEXT}|//noscript|//button|//select|//textarea|//nav|//dialog|//*[@role='navigation']"
    "|//body/footer|//*[@role='contentinfo']|//*[@hidden]|//*[@aria-hidden='true' and not(.//pre|.//math)]"
    "|//*[contains(translate(@style, ' ', ''), 'display:none') and not(.//pre)]"
)
_DECORATION = re.compile(
    r"(?:^|\s)(?:headerlink|hash-link|mw-editsection|sr-only|visually-hidden|screen-reader-text)(?:\s|$)"
)
_BESIDE_ARTICLE = re.compile(
    r"(?:^|[\s_-])(?:comments|sidebar|related|newsletter|cookies?|share|sharing|promo|ads?|advert\w*|avatar)(?:$|[\s_-])"
)
_ADDRESS_OF_AUTHOR = re.compile(r"[(<][^()<>]*[/@][^()<>]*[)>]")
_NOTE = re.compile(r"note|admonition|callout|warning")
_LEADS_ELSEWHERE = re.compile(r"related|share|follow|recent|popular|more|also like|tags|categor|相关|推荐", re.I)
_SOURCES = re.compile(r"see also|references|further reading|sources|external links|bibliography", re.I)
_REFERENCES = re.compile(
    r"r[eé]f[eé]rences|(?:foot|end)notes|bibliogra\w+|sources|quellen|literatur|fuentes|источники|参考文献", re.I
)
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_PROSE = frozenset({"p", "ul", "ol", "dl", "blockquote", "table", "pre", "figure", "img", "hr", "math", *_HEADINGS})
_WRAPPERS = frozenset({"div", "section", "article", "main", "header", "footer", "aside", "form", "center"})
_BLOCKS = (_PROSE - {"math"}) | _WRAPPERS | {"li", "dt", "dd", "td", "th", "body", "details", "figcaption"}
_OUTWARD_LINKS = ".//a[not(starts-with(@href, '#'))]"
_MARGIN_NOTE = "self::*[p][not(h2|h3|h4)][preceding-sibling::p]"
_OPENS_WITH_HEADING = (
    "self::*[@id]/descendant::text()[normalize-space()][1][ancestor::h2 or ancestor::h3 or ancestor::h4]"
)
_NOT_A_LETTER = re.compile(r"[\W_]+")
_PROBE_CHARS = 16
_ARTICLE_SHARE = 0.95
_MOST_LINK_TEXT = 0.7
_SENTENCE_LETTERS = 40
_PARAGRAPH_LETTERS = 100
_LONGEST_HEADER = 300  # elements


def read_metadata(document: HtmlElement) -> Any:
    document = copy.deepcopy(document)
    # It would take a commenter, a teaser's writer, an "authority" or the address of a profile for the author.
    classes = " or ".join(f"contains(@class, '{name}')" for name in ("comment", "mentions", "related", "teaser"))
    replies = f"{classes} or contains(@id, 'comment')"
    for comments in document.xpath(f"//body//*[{replies}][not(.//h1)]"):
        comments.clear(keep_tail=True)
    for stated in document.xpath("//meta[contains(@name, 'uthor')][@content]"):
        stated.set("content", _ADDRESS_OF_AUTHOR.sub("", stated.get("content")))
    profiles = "//meta[contains(@property, 'author') or contains(@name, 'author')][contains(@content, '.com')]"
    for part in document.xpath(f"//*[contains(@class, 'uthori') or contains(@id, 'uthori')]|{profiles}"):
        part.attrib.clear()
    # The extensive search would take a year in the footer for the day of publication.
    dates = {"extensive_search": False, "original_date": True}
    return trafilatura.extract_metadata(document, date_config=dates)


def restore_content(document: HtmlElement) -> None:
    """Rewrites what scripts and style sheets would show as plain HTML."""
    unfold_widgets(document)
    for line_break in document.xpath("//h1//br|//h2//br"):
        line_break.tail = f" {line_break.tail or ''}"
    restore_pictures(document)
    restore_formulas(document)
    for item in document.xpath("//body//*[@class]"):
        # The slash of a stacked fraction is hidden too, and its numbers would run together without it.
        if _DECORATION.search(item.get("class")) and item.text not in ("/", "⁄", "+"):
            item.drop_tree()
    restore_code(document)
    for table in reversed(document.xpath("//table")):
        # Such a table is only layout: for a numbered formula, the whole page, or code that a cell cannot hold.
        holds_blocks = table.xpath(".//pre|.//table|.//h1|.//h2|.//math[@display='block']")
        is_layout = not table.xpath("(tr|*/tr)/th") and (holds_blocks or len(table.xpath(".//td")) == 1)
        if is_layout or table.xpath(".//table//th") or any("\n " in (code.text or "") for code in table.iter("pre")):
            for part in table.xpath(".|./*|./*/tr|./tr/*|./*/tr/*"):
                part.tag = "p" if part.tag == "th" else "div"


def whole_page(document: HtmlElement) -> HtmlElement | None:
    """All its text, hidden or not, for when the article is not enough. Changes `document`."""
    for element in document.xpath(_NEVER_TEXT):
        if element.getparent() is not None:
            element.drop_tree()
    for block in document.iter("nav", "footer", "form", "dialog", "noscript", "button", "option", "textarea", "label"):
        block.tag = "div"
    return document.find("body")


def find_article(document: HtmlElement, headlines: list[HtmlElement]) -> HtmlElement | None:
    """Changes `document`. None if the page has no text of its own."""
    for element in document.xpath(_NEVER_ARTICLE):
        # A menu that was never closed holds the rest of the page.
        if element.tag == "nav" and element.find(".//main") is not None:
            element.tag, element.attrib["class"] = "div", ""
        elif element.getparent() is not None and element.tag != "body":
            element.drop_tree()
    text = trafilatura.extract(copy.deepcopy(document), include_comments=False, include_formatting=False)
    weights = _weights(document, letters(text or ""))
    article = document.find("body")
    if article is None or not weights[article]:
        return None
    # On a repository's page, take the README without the file list and statistics.
    readmes = article.xpath(".//article[contains(@class, 'markdown-body')]")
    article = readmes[0] if len(readmes) == 1 and weights[readmes[0]] else article
    whole = weights[article]
    while inner := [child for child in article if weights[child] >= _ARTICLE_SHARE * whole]:
        if not _holds_all_of_it(inner[0], article):
            break
        article = inner[0]
    if article not in readmes:
        _take_in_header(article, headlines)
    _prune(article, weights)
    _take_in_references(article)
    return article


def letters(text: str) -> str:
    return _NOT_A_LETTER.sub("", text)


def _weights(document: HtmlElement, extracted: str) -> Counter[HtmlElement]:
    """How many letters of the extracted text lie in or under each element."""
    weights: Counter[HtmlElement] = Counter()
    # Any run of twice this length contains a probe, so a set lookup replaces a search of the whole text.
    probes = {extracted[at : at + _PROBE_CHARS] for at in range(0, len(extracted), _PROBE_CHARS)}
    for element in reversed(list(document.iter("*"))):
        if element.tag in _BLOCKS:
            inline = (("" if child.tag in _BLOCKS else child.text_content()) + (child.tail or "") for child in element)
            own = letters((element.text or "") + "".join(inline))
            if _is_extracted(own, extracted, probes):
                weights[element] += len(own)
        if (parent := element.getparent()) is not None:
            weights[parent] += weights[element]
    return weights


def _is_extracted(own: str, extracted: str, probes: set[str]) -> bool:
    if len(own) < 2 * _PROBE_CHARS:
        return len(own) >= _PROBE_CHARS // 2 and own in extracted[:200_000]
    # The extractor may repeat text or drop a word, so a match of half the probes is enough.
    found = sum(own[at : at + _PROBE_CHARS] in probes for at in range(len(own)))
    return 2 * found >= len(own) // _PROBE_CHARS - 1 and found > 0


def _holds_all_of_it(inner: HtmlElement, outer: HtmlElement) -> bool:
    """False if `outer` has a paragraph or code that taking only `inner` would lose."""
    if inner.tag in _PROSE:
        return False
    others = (other for other in outer if other is not inner and not _is_beside_article(other))
    return inner.tag in ("article", "main") or not any(
        other.tag in ("p", "pre", "ol", "table")
        or other.xpath(".//pre|.//math")
        or (
            other.get("class", "") == inner.get("class")
            and any(map(_is_paragraph, other.xpath(".//p[not(ancestor::a)]")))
        )
        for other in others
    )


def _take_in_header(article: HtmlElement, headlines: list[HtmlElement]) -> None:
    """The lead and its picture stand between the headline and the text."""
    before = article.xpath(f"preceding::*[position() < {_LONGEST_HEADER}]")
    starts = [at for at, element in enumerate(before) if element in headlines]
    if starts and not any(heading in headlines for heading in article.iter("h1")):
        header = dict.fromkeys(before[starts[-1] :])
        article[:0] = [part for part in header if part.getparent() not in header]
        for menu in (part for part in header if part.tag == "ul"):
            if not any(_is_paragraph(item, _SENTENCE_LETTERS) for item in menu):
                menu.drop_tree()


def _take_in_references(article: HtmlElement) -> None:
    """They may follow the text at a distance, behind the author's box or the buttons for sharing."""
    around = set(article.iterancestors())
    for part in article.xpath(f"following::*[position() < {_LONGEST_HEADER}]"):
        holders = [holder for holder in (part, *part.iterancestors()) if holder not in around]
        if part.tag not in _BLOCKS or article in holders or any(map(_is_beside_article, holders)):
            continue
        if part.tag in _HEADINGS and _REFERENCES.fullmatch(letters(part.text_content())):
            article.extend([part, *takewhile(lambda other: other.tag in _PROSE - {*_HEADINGS}, part.itersiblings())])
        elif any(map(_REFERENCES.fullmatch, _NOT_A_LETTER.split(f"{part.get('class', '')} {part.get('id', '')}"))):
            article.append(part)
            part.tag = "p" if part.tag == "li" else part.tag


def _is_beside_article(element: HtmlElement) -> bool:
    names = f"{element.get('class', '')} {element.get('id', '')}".lower()
    if element.tag in ("img", "pre", "math"):
        return False
    # Manuals put their notes and references in an `aside`.
    is_note = element.getparent().tag in ("section", "aside") or _NOTE.search(f"{names} {element.get('role', '')}")
    if element.tag in ("footer", "form") or (element.tag == "aside" and not (is_note or element.xpath(_MARGIN_NOTE))):
        return True
    if not _BESIDE_ARTICLE.search(names):
        return False
    # Manuals derive a section's id from its heading, so an id such as "cookies" marks no banner there.
    is_chapter = element.tag == element.getparent().tag == "section" and not element.get("class")
    is_chapter |= not _BESIDE_ARTICLE.search(element.get("class", "").lower()) and _is_one_of_several_sections(element)
    shows_code = "comments" not in names and "sidebar" not in names and element.find(".//pre") is not None
    return not is_chapter and not shows_code


def _is_one_of_several_sections(element: HtmlElement) -> bool:
    near = (*islice(element.itersiblings("*", preceding=True), 2), *islice(element.itersiblings("*"), 2))
    alike = [one for one in near if one.get("class") == element.get("class") and one.xpath(_OPENS_WITH_HEADING)]
    return bool(element.get("class") and element.xpath(_OPENS_WITH_HEADING)) and len(alike) > 1


def _prune(article: HtmlElement, weights: Counter[HtmlElement]) -> None:
    """Amid the text, all stays that is not marked as furniture. Before and after it, only what reads as text."""
    order = list(article.iter("*"))
    text = [at for at, part in enumerate(order) if weights[part] > sum(weights[child] for child in part)]
    paragraphs = [at for at in text if _is_paragraph(order[at])] or text or [0]
    amid = set(order[paragraphs[0] : paragraphs[-1]])
    waiting = list(article)
    holds_article = any(weights[own] and not _is_beside_article(own) for own in article.iterchildren("article"))
    while waiting:
        element = waiting.pop()
        if element.getparent() is None:
            continue
        # A section about cookies or a warning in an `aside` is content, if the extractor has kept it.
        is_content = element.tag in _HEADINGS or (element.tag in ("aside", "section") and weights[element])
        is_minor = weights[element] < 0.2 * weights[article] or (element.getparent() is article and holds_article)
        if not is_content and is_minor and _is_beside_article(element):
            element.drop_tree()
        elif element.tag in ("ul", "ol", "p", "table") and _is_mostly_links(element):
            _prune_links(element, bool(weights[element]) or element in amid or len(element.findall(".//tr")) > 3)
        elif element.tag in _WRAPPERS:
            is_text = weights[element] or element in amid or "caption" in element.get("class", "")
            if is_text or next(element.iter(*_PROSE), None) is not None or _is_paragraph(element, _SENTENCE_LETTERS):
                waiting += element
            else:
                element.drop_tree()


def _prune_links(links: HtmlElement, is_amid: bool) -> None:
    """Links stay amid the text or under a heading of the article's own, unless they are its table of contents."""
    before = (links.getparent() if len(links.getparent()) == 1 else links).getprevious()
    lead = "" if before is None or before.tag not in (*_HEADINGS, "p") else before.text_content()
    # Links under the headline are a menu, but some sites give every section a top heading.
    lead = "" if lead and before.tag == "h1" and not _SOURCES.search(lead) else lead
    is_own = bool(lead) and (_SOURCES.search(lead) or any(map(_is_paragraph, before.getparent().iterchildren("p"))))
    is_contents = links.tag in ("ul", "ol") and not links.xpath(_OUTWARD_LINKS)
    leads_elsewhere = _LEADS_ELSEWHERE.search(lead) and not _is_paragraph(before)
    if is_contents or not (is_amid or (is_own and not leads_elsewhere)):
        links.drop_tree()
        if lead and before.tag in _HEADINGS and "contents" in lead.lower():
            before.drop_tree()


def _is_paragraph(element: HtmlElement, least: int = _PARAGRAPH_LETTERS) -> bool:
    return len(letters(element.text_content())) > least and not _is_mostly_links(element)


def _is_mostly_links(element: HtmlElement) -> bool:
    linked = sum(len(letters(link.text_content())) for link in element.xpath(".//a[@href]"))
    return linked > _MOST_LINK_TEXT * len(letters(element.text_content())) and not element.xpath(".//pre|self::p//img")
