"""Where each part of a page stands, seen from the article that its note holds."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from lxml.html import HtmlElement

from amem.capture.material import Place
from amem.capture.shown import PagePart
from amem.capture.shown_note import ShownNote, comparable

# Furniture counts as one step further, or two for a picture deep in it.
AMID, BESIDE, ELSEWHERE, NO_PART_OF_IT = range(4)
_CONTAINER = "ancestor::article|ancestor::main|ancestor::*[@role='main']"
_PARAGRAPH_CHARS = 200
_LONGEST_HEADER = 60  # parts
_ABOVE_HEADLINE = 4  # parts


class Standing(NamedTuple):
    place: Place
    distance: int
    box: HtmlElement | None = None  # the menu, advert or such that holds it


def standings(parts: list[PagePart], note: ShownNote) -> Iterator[Standing]:
    """The article is where the note's sentences come from, and what holds one of them is no furniture."""
    keys = ["" if part.is_picture else comparable(part.text) for part in parts]
    counts, found = Counter(keys), [at for at, key in enumerate(keys) if note.has_sentence(key)]
    if not (kept := [at for at in found if counts[keys[at]] == 1] or found):
        yield from (Standing("amid", BESIDE + bool(part.furniture)) for part in parts)
        return
    weights: Counter[HtmlElement] = Counter()
    for at in kept:
        weights.update(dict.fromkeys(parts[at].element.xpath("ancestor-or-self::*"), len(keys[at])))
    most = 0.8 * max(weights.values())
    holders = (holder for holder in weights if weights[holder] >= most and holder.tag != "p")
    home = max(holders, key=lambda holder: len(holder.xpath("ancestor::*")))
    inside, around = set(home.iter()), set(next(home.iterancestors("article"), home).iter())
    main = set(next(iter(home.xpath(_CONTAINER)), home).iter())
    body = [at for at in kept if parts[at].element in inside or len(keys[at]) > _PARAGRAPH_CHARS]
    header = range(body[0], max(body[0] - _LONGEST_HEADER, -1), -1)
    headline = next((at for at in header if parts[at].element.xpath("ancestor-or-self::h1")), body[0])
    for at, part in enumerate(parts):
        is_beside = min(headline - _ABOVE_HEADLINE, kept[0]) <= at <= kept[-1] or part.element in around
        is_beside |= part.element in main and part.kind in ("passage", "table") and not part.furniture
        place: Place = "above" if at < body[0] else "below" if at > body[-1] else "amid"
        boxes = [holder for holder in part.furniture if holder not in weights]
        distance = AMID if place == "amid" else BESIDE if is_beside else ELSEWHERE
        distance += min(len(boxes), 2 if part.is_picture else 1)
        yield Standing(place, min(distance, NO_PART_OF_IT), next(iter(boxes), None))
