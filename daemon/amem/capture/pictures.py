"""Each picture's real address, wherever a lazy-loading script keeps it."""

import re

from lxml.html import HtmlElement

_SOURCE_NAME = re.compile(r"src|original$|lazy")
_PICTURE_FILE = re.compile(r"[^\s{\[]+\.(?:jpe?g|png|gif|webp|avif|svg)(?:[?#]\S*)?", re.I)
_CANDIDATE = re.compile(r"([^\s,]\S*?)(?:\s+(\d+(?:\.\d+)?)[wx]\s*(?:,|$)|,\s|\s*$)")
_LONGEST_ATTRIBUTE = 10_000


def restore_pictures(document: HtmlElement) -> None:
    """Leaves the address in `src`."""
    for picture in document.xpath("//amp-img[not(.//img)]"):
        # Its size may be only a ratio.
        picture.tag, picture.text, picture[:] = "img", None, []
        for name in ("width", "height"):
            picture.attrib.pop(name, None)
    for fallback in document.xpath("//body//noscript[.//img][not(normalize-space())]"):
        # The picture beside it is the placeholder that a script would fill.
        beside = "preceding-sibling::*[1]|following-sibling::*[1]"
        for placeholder in fallback.xpath(f"({beside})/descendant-or-self::img[not(ancestor::noscript)]")[:1]:
            placeholder.drop_tree()
        fallback.drop_tag()
    for box in document.xpath("//body//*[self::div or self::span][@data-src][not(*|text()[normalize-space()])]"):
        if _PICTURE_FILE.fullmatch(box.get("data-src")):
            box.tag, box.text = "img", None
    last, lead = "", next(iter(document.xpath("(//article//img)[1]")), None)
    for picture in document.xpath("//body//img|//body//p[string-length(normalize-space()) > 80]"):
        # The lead picture may come again where the text speaks of it.
        if picture.tag == "p":
            last = "" if lead is not None and last == lead.get("src") else last
            continue
        address = _address(picture)
        is_tracker = not {"0", "1"}.isdisjoint((picture.get("width"), picture.get("height")))
        is_repeat = address == last and not picture.xpath("ancestor::td|ancestor::li|ancestor::p")
        if is_repeat or (is_tracker and address == picture.get("src")):
            picture.drop_tree()
        picture.set("src", last := address)


def _address(picture: HtmlElement) -> str:
    lazy, sets = [], []
    for holder in (picture, *picture.xpath("ancestor::picture[1]/source")):
        for name, value in holder.items():
            if len(value) > _LONGEST_ATTRIBUTE or value.startswith("data:"):
                continue
            if "srcset" in name:
                widths = {address: float(width or 1) for address, width in _CANDIDATE.findall(value)}
                sets.append(max(widths, key=widths.__getitem__, default=""))
            elif name not in ("src", "alt", "title") and _is_address(name, value.strip()):
                lazy.append((not name.endswith("src"), value))
    # A saved page's `src` is a file beside it, and the other attributes still lead to the web.
    own = picture.get("src", "")
    found = [*(value for is_other, value in lazy if not is_other), *sets, *(value for _, value in lazy), own]
    return next(filter(None, found), "").strip()


def _is_address(name: str, value: str) -> bool:
    return "/" in value and bool(_PICTURE_FILE.fullmatch(value) or (_SOURCE_NAME.search(name) and " " not in value))
