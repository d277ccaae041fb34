"""What a page shows and its note lacks, found by comparing the two after converting."""

import html
import re
from collections.abc import Iterator

from lxml.html import HtmlElement

from amem.capture.article import is_furniture, letters
from amem.capture.material import Loss, LossKind
from vault_schema.text import squeeze

_KINDS: dict[str, LossKind] = {
    "pre": "code",
    "math": "formula",
    "table": "table",
    "p": "passage",
    "div": "passage",
    "img": "image",
    "svg": "image",
    "video": "embed",
    "audio": "embed",
    "iframe": "embed",
    "script": "embed",
}
_EMBEDDED = re.compile(r"embed|player|gist\.|asciinema")
_ADDRESS = re.compile(r"\]\((?:https?|mailto):[^\s)]*\)")
_SHOWN_TEXT = (
    ".//text()[not(ancestor::script|ancestor::style|ancestor::button|ancestor::svg|ancestor::rt|ancestor::math"
    "|ancestor::*[contains(translate(@style, ' ', ''), 'display:none')][not(.//pre)])]"
)
_LEAST_PASSAGE = 80
_LEAST_PICTURE = 100
_LABEL_CHARS = 60
_LONGEST_HEADER = 150  # elements


class Inventory:
    """The page's parts, listed before anything is cut from it."""

    def __init__(self, document: HtmlElement) -> None:
        self._places = {element: place for place, element in enumerate(document.iter("*"))}
        self._headlines = [self._places[headline] for headline in document.iter("h1")]
        self._parts = [
            (element, element.xpath("ancestor::article|ancestor::main"), Loss(kind, label[:_LABEL_CHARS]), texts)
            for element, kind in _own_parts(document)
            if (described := _describe(element, kind))
            for label, texts in [described]
        ]

    def missing_from(self, markdown: str, article: HtmlElement) -> tuple[Loss, ...]:
        """Code and formulas count anywhere in the page, tables in its `article` or `main`, the rest amid the text."""
        kept = [self._places[element] for element in article.iterdescendants("*") if element in self._places]
        first, last = min(kept, default=0), max(kept, default=0)
        # A lead or its picture stands between the headline and the text.
        first = max((place for place in self._headlines if first - _LONGEST_HEADER < place < first), default=first)
        around = {article, *article.iterancestors()}
        written = letters(html.unescape(_ADDRESS.sub("", markdown)))
        lost, place = [], 0
        for element, holders, loss, texts in self._parts:
            is_near = bool(holders) and holders[-1] in around and loss.kind in ("table", "image")
            if is_near or loss.kind in ("code", "formula") or first <= self._places[element] <= last:
                places = [0] if element.tag == "img" and f"]({element.get('src')})" in markdown else []
                for text in texts:
                    # Looking on from the last part keeps a long page quick.
                    ahead = written.find(text, place)
                    places.append(written.find(text) if ahead < 0 else ahead)
                    place = max(ahead, place)
                if min(places, default=-1) < 0:
                    lost.append(loss)
        return tuple(dict.fromkeys(lost))


def _own_parts(document: HtmlElement) -> Iterator[tuple[HtmlElement, LossKind]]:
    waiting = document.xpath("//body")
    while waiting:
        element = waiting.pop()
        if element.tag in _KINDS:
            yield element, _KINDS[element.tag]
        if element.tag not in ("pre", "svg", "video"):
            waiting += (child for child in element.iterchildren("*", reversed=True) if not is_furniture(child))


def _describe(element: HtmlElement, kind: LossKind) -> tuple[str, list[str]] | None:
    """A label, and the texts that a whole note would hold. None for what is too slight to miss."""
    if kind in ("image", "embed"):
        address = element.get("src") or element.xpath("string(source/@src)")
        sizes = [int(size) for name in ("width", "height") for size in re.findall(r"^\d{1,5}", element.get(name, ""))]
        if element.tag == "svg":
            is_shown = element.find(".//text") is not None or min(sizes, default=0) >= _LEAST_PICTURE
        elif element.tag in ("iframe", "script"):
            is_shown = _EMBEDDED.search(address) is not None and (element.tag == "iframe" or "gist" in address)
        else:
            is_link = bool(element.xpath("ancestor::a[not(contains(@href, '.png') or contains(@href, '.jp'))]"))
            is_shown = max(sizes, default=_LEAST_PICTURE) >= _LEAST_PICTURE and not is_link
        name = "embedded in the page" if address.startswith("data:") else address.partition("?")[0][-_LABEL_CHARS:]
        label = squeeze(element.get("alt") or element.get("aria-label") or name) or element.tag
        return (label, []) if is_shown else None
    texts = element.xpath("text()" if element.tag in ("pre", "math", "div") else _SHOWN_TEXT)
    label = squeeze(" ".join(texts))
    if kind == "formula":
        return label or "drawn without its source", list(map(letters, re.split("[<|]", label))) if element.get(
            "tex"
        ) else []
    linked = 0 if element.tag == "div" else len(letters("".join(element.xpath(".//a//text()"))))
    if len(letters(label)) <= max(2 * linked, _LEAST_PASSAGE if kind == "passage" else 0):
        return None
    return label, [letters(text) for text in texts]
