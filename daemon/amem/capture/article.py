"""The part of a page that is its article.

trafilatura says which text belongs to it. The markup then comes from the page itself, because trafilatura's own
output loses the nesting of code in lists, the blank lines in code and its language.
"""

import copy
import re
import warnings
from collections import Counter
from typing import Any

from lxml.html import HtmlElement

from amem.capture.formulas import restore_formulas
from amem.capture.highlighting import restore_code
from amem.capture.pictures import restore_pictures
from amem.capture.widgets import unfold_widgets
from amem.text.passages import is_lead_in

with warnings.catch_warnings():
    # It warns of a SOCKS library for its own downloads, which amem does not use.
    warnings.filterwarnings("ignore", "SOCKS support")
    import trafilatura

_NEVER_CONTENT = (
    "//script|//style|//noscript|//template|//svg|//canvas|//iframe|//object|//embed|//button|//select|//textarea"
    "|//input|//nav|//dialog|//video|//audio|//comment()|//processing-instruction()|//*[@role='navigation']"
    "|//body/footer|//*[@role='contentinfo']|//*[@hidden]|//*[@aria-hidden='true' and not(.//pre|.//math)]"
    "|//*[contains(translate(@style, ' ', ''), 'display:none') and not(.//pre)]"
)
_DECORATION = re.compile(
    r"(?:^|\s)(?:headerlink|hash-link|viewcode-link|mw-editsection|sr-only|visually-hidden|screen-reader-text)(?:\s|$)"
)
_BESIDE_ARTICLE = re.compile(r"(?:^|[\s_-])(?:comments|sidebar|related|newsletter|cookies?|share|promo)(?:$|[\s_-])")
_NOTE = re.compile(r"note|admonition|callout|warning")
_FURNITURE_ROLES = ("navigation", "contentinfo", "banner", "complementary", "dialog")
_LEADS_ELSEWHERE = re.compile(r"related|share|follow|recent|popular|more|also like|tags|categor|相关|推荐", re.I)
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_PROSE = frozenset({"p", "ul", "ol", "dl", "blockquote", "table", "pre", "figure", "img", "hr", "math", *_HEADINGS})
_WRAPPERS = frozenset({"div", "section", "article", "main", "header", "footer", "aside", "form", "center"})
_BLOCKS = (_PROSE - {"math"}) | _WRAPPERS | {"li", "dt", "dd", "td", "th", "body", "details", "figcaption"}
_OUTWARD_LINKS = ".//a[not(starts-with(@href, '#'))]"
_NOT_A_LETTER = re.compile(r"[\W_]+")
_PROBE_CHARS = 16
_ARTICLE_SHARE = 0.95
_MOST_LINK_TEXT = 0.7


def read_metadata(document: HtmlElement) -> Any:
    document = copy.deepcopy(document)
    # It would take a commenter, an "authority" or the address of a profile for the author.
    for comments in document.xpath("//body//*[contains(@class, 'comment') or contains(@id, 'comment')][not(.//h1)]"):
        comments.clear(keep_tail=True)
    profiles = "//meta[contains(@property, 'author') or contains(@name, 'author')][contains(@content, '.com')]"
    for part in document.xpath(f"//*[contains(@class, 'uthori') or contains(@id, 'uthori')]|{profiles}"):
        part.attrib.clear()
    # The extensive search would take a year in the footer for the day of publication.
    dates = {"extensive_search": False, "original_date": True}
    return trafilatura.extract_metadata(document, date_config=dates)


def restore_content(document: HtmlElement) -> None:
    """Rewrites what scripts and style sheets would show as plain HTML."""
    unfold_widgets(document)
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
        is_layout = table.find(".//th") is None and (holds_blocks or len(table.xpath(".//td")) == 1)
        if is_layout or any("\n " in (code.text or "") for code in table.iter("pre")):
            for part in table.xpath(".|./*|./*/tr|./tr/*|./*/tr/*"):
                part.tag = "p" if part.tag == "th" else "div"


def find_article(document: HtmlElement) -> HtmlElement | None:
    """Changes `document`. None if the page has no text of its own."""
    for element in document.xpath(_NEVER_CONTENT):
        if element.getparent() is not None and element.tag != "body":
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
    _prune(article, weights)
    return article


def is_furniture(element: HtmlElement) -> bool:
    """Whether the page itself marks the element as standing beside its article."""
    if element.tag in ("nav", "dialog", "template", "noscript", "button") or element.get("role") in _FURNITURE_ROLES:
        return True
    return _is_beside_article(element) and not element.xpath("self::article|self::main|.//main|.//h1")


def letters(text: str) -> str:
    return _NOT_A_LETTER.sub("", text)


def _weights(document: HtmlElement, extracted: str) -> Counter[HtmlElement]:
    """How many letters of the extracted text lie in or under each element."""
    weights: Counter[HtmlElement] = Counter()
    # Any run of twice this length contains a probe, so a set lookup replaces a search of the whole text.
    probes = {extracted[at : at + _PROBE_CHARS] for at in range(0, len(extracted), _PROBE_CHARS)}
    for element in reversed(list(document.iter("*"))):
        if element.tag in _BLOCKS:
            inline = (part for child in element for part in (_inline_text(child), child.tail or ""))
            own = letters((element.text or "") + "".join(inline))
            if _is_extracted(own, extracted, probes):
                weights[element] += len(own)
        if (parent := element.getparent()) is not None:
            weights[parent] += weights[element]
    return weights


def _inline_text(element: HtmlElement) -> str:
    return "" if element.tag in _BLOCKS else element.text_content()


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
        other.tag in ("p", "pre", "ol", "table") or other.xpath(".//pre|.//math") for other in others
    )


def _is_beside_article(element: HtmlElement) -> bool:
    names = f"{element.get('class', '')} {element.get('id', '')}".lower()
    if element.tag in ("img", "pre", "math"):
        return False
    # Manuals put their notes and references in an `aside`.
    is_note = element.getparent().tag in ("section", "aside") or _NOTE.search(f"{names} {element.get('role', '')}")
    if element.tag in ("footer", "form") or (element.tag == "aside" and not is_note):
        return True
    # Manuals derive a section's id from its heading, so an id such as "cookies" marks no banner there.
    is_chapter = element.tag == element.getparent().tag == "section" and not element.get("class")
    shows_code = "comments" not in names and "sidebar" not in names and element.find(".//pre") is not None
    return _BESIDE_ARTICLE.search(names) is not None and not is_chapter and not shows_code


def _is_introduced(links: HtmlElement, weights: Counter[HtmlElement]) -> bool:
    """Links in a note, or amid the article's own text under a heading or a lead-in, are part of it."""
    if _NOTE.search(links.getparent().get("class", "")):
        return True
    wrapper = links.getparent() if len(links.getparent()) == 1 else links
    before, parent = wrapper.getprevious(), wrapper.getparent()
    if before is None or links.tag == "p" or not links.xpath(_OUTWARD_LINKS):
        return False
    lead = before.text_content().strip()
    is_heading = next(before.iter(*_HEADINGS), None) is not None and not _LEADS_ELSEWHERE.search(lead)
    is_amid_text = any(weights[text] for text in parent.iterchildren("p", "pre"))
    return is_amid_text and (is_heading or (before.tag == "p" and is_lead_in(lead)))


def _prune(article: HtmlElement, weights: Counter[HtmlElement]) -> None:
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
        elif element.tag in _WRAPPERS:
            if weights[element] or next(element.iter(*_PROSE), None) is not None:
                waiting += element
            elif "caption" not in element.get("class", ""):
                element.drop_tree()
        elif element.tag in ("ul", "ol", "p", "table") and not weights[element] and _is_mostly_links(element):
            if not _is_introduced(element, weights):
                element.drop_tree()
        elif element.tag in ("ul", "ol") and _is_mostly_links(element) and not element.xpath(_OUTWARD_LINKS):
            # A table of contents, with its heading.
            before = element.getprevious()
            element.drop_tree()
            if before is not None and before.tag in _HEADINGS and "contents" in before.text_content().lower():
                before.drop_tree()


def _is_mostly_links(element: HtmlElement) -> bool:
    linked = sum(len(letters(link.text_content())) for link in element.iter("a"))
    return linked > _MOST_LINK_TEXT * len(letters(element.text_content())) and element.find(".//pre") is None
