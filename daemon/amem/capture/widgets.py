"""Tabs, hidden content and spanning table cells, rewritten as plain HTML."""

from itertools import islice

from lxml.html import HtmlElement

from vault_schema.text import squeeze

_MOST_SPANNED_ROWS = 50
_MOST_COLUMNS = 50
_MOST_FILLED_CELLS = 10_000  # in a page, since a few tall cells can stand for very many
_CRAWLER_CHARS = 200


def unfold_widgets(document: HtmlElement) -> None:
    _reveal_article(document)
    _label_tabs(document)
    for box in document.xpath("//li/input[@type='checkbox']|//li/*/input[@type='checkbox']"):
        box.tail = ("☑ " if "checked" in box.attrib else "☐ ") + (box.tail or "").lstrip()
    for stray in document.xpath("//ul/ul|//ul/ol|//ol/ul|//ol/ol"):
        if (item := stray.getprevious()) is not None and item.tag == "li":
            item.append(stray)
    room = _MOST_FILLED_CELLS
    for table in document.xpath("//table[tr/*/@rowspan or */tr/*/@rowspan]"):
        room = _fill_spanned_rows(table, room)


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


def _fill_spanned_rows(table: HtmlElement, room: int) -> int:
    """Adds empty cells below each `rowspan`, which Markdown lacks. Returns how many more may be added."""
    spanned: dict[int, int] = {}  # by column, the rows still to fill
    for row in table.xpath("tr|*/tr"):
        cells, column = row.xpath("td|th"), 0
        for cell in cells:
            while room and spanned.get(column):
                cell.addprevious(row.makeelement("td"))
                column, room = column + 1, room - 1
            width = _span(cell, "colspan", _MOST_COLUMNS)
            covered = range(column, min(column + width, _MOST_COLUMNS))
            spanned |= dict.fromkeys(covered, _span(cell, "rowspan", _MOST_SPANNED_ROWS))
            column += width
        spanned = {place: rows - 1 for place, rows in spanned.items() if rows > 1}
    return room


def _span(cell: HtmlElement, name: str, most: int) -> int:
    value = cell.get(name, "")[:4]
    return min(max(int(value), 1), most) if value.isdecimal() else 1
