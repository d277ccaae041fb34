"""Tabs, hidden content and spanning table cells, rewritten as plain HTML."""

import re
from itertools import chain, islice

from lxml.html import HtmlElement

from amem.capture.shown import FILLED_FIELD
from vault_schema.text import squeeze

_WIDEST_SPAN = 50
_MOST_COLUMNS = 50
_MOST_FILLED_CELLS = 10_000  # in a page, since a few tall cells can stand for very many
_CRAWLER_CHARS = 200
_MOST_TOOLTIPS = 500
_TERM_CHARS = 20
_ICONS = {
    "✗": re.compile(r"(?<![a-z])(?:cross|times|xmark|close|remove|minus|x|no(?!-))(?![a-z])", re.I),
    "✓": re.compile(r"(?<![a-z])(?:check(?:mark|ed)?|tick|ok|yes|done)(?![a-z])", re.I),
}
_AMID_WORDS = "[position() < 20][../text()[normalize-space()]][following-sibling::text()[normalize-space()]]"
_WORD_END = re.compile(r"(?:[a-z]|[A-Z\d]{2})\Z")


def unfold_widgets(document: HtmlElement) -> None:
    _reveal_article(document)
    _label_tabs(document)
    _drop_tooltips(document)
    for box in document.xpath("//li/input[@type='checkbox']|//li/*/input[@type='checkbox']"):
        box.tail = ("☑ " if "checked" in box.attrib else "☐ ") + (box.tail or "").lstrip()
    for field in document.xpath(f"//{FILLED_FIELD}"):
        field.tail = f" {field.get('value')} {field.tail or ''}"
    _read_icons(document)
    for stray in document.xpath("//ul/ul|//ul/ol|//ol/ul|//ol/ol"):
        if (item := stray.getprevious()) is not None and item.tag == "li":
            item.append(stray)
    _part_words(document)
    # An empty row would end its table, and a button may hold a section's heading or words of a sentence.
    for wrapper in document.xpath(f"//tr[not(*)]|(//h2|//h3|//h4|//h5|//dt)/button|//p/button{_AMID_WORDS}"):
        wrapper.drop_tag()
    for rule in document.xpath("//tr[.//hr][not(normalize-space() or .//img)]"):
        rule.drop_tree()
    for head in document.xpath("//thead[th]"):
        head.tag = "tr"
    room = _MOST_FILLED_CELLS
    for table in document.xpath("//table"):
        _flatten_table(table)
        room = _fill_spanned_rows(table, room)


def _read_icons(document: HtmlElement) -> None:
    """A cell that holds only an icon says yes or no, and would say the opposite if it were left empty."""
    for cell in document.xpath("//td[not(normalize-space() or .//img or .//table)][*]"):
        names = " ".join(cell.xpath(".//*/@*[name()='class' or name()='data-icon' or contains(name(), 'href')]"))
        said = cell.xpath("string(.//*/@*[name()='aria-label' or name()='title'])")
        boxes = ("☑" if "checked" in box.attrib else "☐" for box in cell.xpath(".//input[@type='checkbox']"))
        cell.text = said or next(chain(boxes, (sign for sign, icon in _ICONS.items() if icon.search(names))), None)


def _part_words(document: HtmlElement) -> None:
    """A style sheet sets a part on its own line, or draws an empty one as a divider, so the source has no space."""
    for part in document.xpath("(//body//span|//body//time)[not(ancestor::pre|ancestor::code)]"):
        own = part.text_content()[-2:] or part.xpath("string(self::*[@class]/preceding-sibling::node()[1])")[-2:]
        following = (part.tail or part.xpath("string(following-sibling::*[1])"))[:2]
        parts_numbers = not part.text_content() and own[-1:].isdigit() and following[:1].isdigit()
        if parts_numbers or (_WORD_END.search(own) and following.istitle() and following[1:].islower()):
            part.tail = f" {part.tail or ''}"


def _drop_tooltips(document: HtmlElement) -> None:
    """A footnote's mark may carry a hidden copy of the note."""
    tips = document.xpath("//span[@role='tooltip' or contains(@class, 'tooltip')][../*//sup or ../sup]")
    text = squeeze(document.text_content()) if tips else ""
    for tip in tips[:_MOST_TOOLTIPS]:
        if len(own := squeeze(tip.text_content())) > _TERM_CHARS and text.count(own) > 1:
            tip.drop_tree()


def _reveal_article(document: HtmlElement) -> None:
    """React streams a page into hidden elements, and forums keep a copy for crawlers in `noscript`."""
    for part in document.xpath("//div[@hidden][starts-with(@id, 'S:')]|//*[@hidden='until-found']"):
        del part.attrib["hidden"]
    fallbacks = document.xpath("//body//noscript[.//p]")
    shown = "//body//text()[not(ancestor::noscript|ancestor::script|ancestor::style)]"
    least = max(_CRAWLER_CHARS, len(squeeze("".join(document.xpath(shown))))) if fallbacks else 0
    for fallback in fallbacks:
        if len(squeeze(fallback.text_content())) > least:
            fallback.tag = "div"


def _label_tabs(document: HtmlElement) -> None:
    """Puts each panel under its tab's name, so that alternatives do not read as consecutive steps."""
    strips = "//*[@role='tablist' or contains(@class, 'tabbed-labels')]"
    is_panel = "@role='tabpanel' or contains(@class, 'tabbed-block') or contains(@class, 'tab-pane')"
    panels = document.xpath(f"//*[{is_panel}]")
    for panel in panels:
        for hiding in ("hidden", "aria-hidden", "style"):
            panel.attrib.pop(hiding, None)
    waiting = set(panels)
    for strip in document.xpath(strips) if panels else ():
        tabs = strip.xpath(".//*[@role='tab']|./label")
        own = _panels_after(strip, waiting, len(tabs))
        if not tabs or len(own) != len(tabs):
            continue
        for tab, panel in zip(tabs, own, strict=True):
            label, name = panel.makeelement("p"), panel.makeelement("strong")
            name.text, label.tail, panel.text = squeeze(tab.text_content()), panel.text, None
            label.append(name)
            panel.insert(0, label)
        waiting.difference_update(own)
        strip.drop_tree()


def _panels_after(strip: HtmlElement, panels: set[HtmlElement], count: int) -> list[HtmlElement]:
    """The panels that follow a strip of tabs. The strip and the panels may each be in a wrapper."""
    for start in (strip, *list(strip.iterancestors())[:2]):
        if (following := start.getnext()) is not None:
            candidates = islice(start.itersiblings("*"), count)
            if found := [part for part in (candidates if following in panels else following) if part in panels]:
                return found
    return []


def _flatten_table(table: HtmlElement) -> None:
    """In Markdown, a table is only rows, and none shows more cells than the first."""
    for caption in table.findall("caption"):
        caption.tag = "p"
        table.addprevious(caption)
    for group in table.xpath("thead|tbody|tfoot|colgroup|col|colgroup/col"):
        group.drop_tag()
    rows = table.findall("tr")
    widths = [sum(span_of(cell, "colspan") for cell in row.xpath("td|th")) for row in rows]
    for _ in range(max(widths) - widths[0] if rows else 0):
        rows[0].append(table.makeelement("td"))


def _fill_spanned_rows(table: HtmlElement, room: int) -> int:
    """Adds empty cells below each `rowspan`, which Markdown lacks. Returns how many more may be added."""
    spanned: dict[int, int] = {}  # by column, the rows still to fill
    for row in table.xpath("tr|*/tr"):
        cells, column = row.xpath("td|th"), 0
        for cell in cells:
            while room and spanned.get(column):
                cell.addprevious(row.makeelement("td"))
                column, room = column + 1, room - 1
            width = span_of(cell, "colspan")
            covered = range(column, min(column + width, _MOST_COLUMNS))
            spanned |= dict.fromkeys(covered, span_of(cell, "rowspan"))
            column += width
        spanned = {place: rows - 1 for place, rows in spanned.items() if rows > 1}
    return room


def span_of(cell: HtmlElement, name: str) -> int:
    value = cell.get(name, "")[:4]
    return min(max(int(value), 1), _WIDEST_SPAN) if value.isdecimal() else 1
