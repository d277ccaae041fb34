"""An account of all that a page shows and its note lacks: as lost from the article, or else as left out."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

from lxml.html import HtmlElement

from amem.capture.material import Loss, Omission, Place
from amem.capture.shown import PagePart, shown_parts
from amem.capture.shown_note import LIST_MARKER, ShownNote
from amem.capture.standing import AMID, BESIDE, ELSEWHERE, NO_PART_OF_IT, Standing, standings
from amem.text.secrets import find_secrets, redact
from amem.text.words import counted
from vault_schema.text import squeeze

_EMBLEM = re.compile(r"logo|avatar|icon|thumb|banner", re.I)
_CUSTOM_ELEMENTS = ".//*[contains(name(), '-')][not(ancestor::math|ancestor::svg|ancestor-or-self::mjx-container)]"
_DEFINES_MACROS = re.compile(r"\bmacros(?:[\"']?\s*:\s*\{|\.\w+\s*=)", re.I)
_SENTENCE_CHARS = 40
_LABEL_CHARS = 60
_MANY_WORDS = 50
_DEEPEST = 255  # elements in each other, after which the parser stops
_LEAST_PROSE = {BESIDE: 60, ELSEWHERE: 500}  # characters
_MOST_EXCERPTS: dict[Place, int] = {"above": 6, "amid": 30, "below": 8}
_PICTURES_NAMED = 2
_EXCERPT_CHARS = 90
_MOST_LINK_TEXT = 0.8


def find_losses(document: HtmlElement, title: str, markdown: str) -> tuple[tuple[Loss, ...], tuple[Omission, ...]]:
    """`document` is the page as it came. The further from the article, the more must be missing to count as lost."""
    parts, note = shown_parts(document), ShownNote(title, markdown)
    standing = dict(zip(parts, standings(parts, note), strict=True))
    missing = note.lacks(sorted(parts, key=lambda part: standing[part].distance))
    lost, named = [], set()
    for (kind, distance), group in groupby(parts, lambda one: (one in missing and one.kind, standing[one].distance)):
        if not kind or distance == NO_PART_OF_IT:
            continue
        if (run := list(group))[0].is_picture:
            named.update(pictures := [part for part in run if _is_worth_seeing(part, distance)])
            lost += [Loss(kind, _name(part)) for part in pictures]
        elif text := _worth_reading(run, distance):
            named.update(run)
            lost.append(Loss(kind, _excerpt(text, _LABEL_CHARS)))
    lost += _scripted_in_prose([part for part in parts if standing[part].distance == AMID])
    lost += _scripted_commands(document, markdown)
    if parts and document.xpath("/*" * _DEEPEST):
        lost.append(Loss("passage", f"all after “{squeeze(parts[-1].text)[-_LABEL_CHARS:]}”"))
    rest = [part for part in parts if part in missing and part not in named]
    rest = [part for part in rest if part.is_picture or any(map(str.isalnum, part.text))]
    places = groupby(rest, lambda part: standing[part].place)
    return tuple(_with_counts(lost)), tuple(_left_out(place, list(group), standing) for place, group in places)


def _with_counts(lost: list[Loss]) -> Iterator[Loss]:
    """Seventy diagrams without a name must not read as one icon."""
    for loss, count in Counter(lost).items():
        yield Loss(loss.kind, f"{loss.what} ({count} places)") if count > 1 else loss


def _left_out(place: Place, parts: list[PagePart], standing: dict[PagePart, Standing]) -> Omission:
    """All is counted. What stands nearest to the article is quoted, and links only if there is room."""
    texts = [part for part in parts if not part.is_picture]
    blocks = groupby(texts, lambda part: (standing[part], standing[part].box is None and _is_links([part])))
    runs = [tuple(run) for _, run in blocks]
    quotes = {run: _quoted(run) for run in runs}
    outward = runs[::-1] if place == "above" else runs
    ranked = sorted(outward, key=lambda run: (_is_links(run), standing[run[0]].distance))
    telling = [run for run in ranked if _may_matter(run, standing[run[0]].distance)]
    # Whatever it looks like, the text after the cut shows whether the cut was right.
    after_cut = runs[:1] if place == "below" else []
    quoted = dict.fromkeys(quotes[run] for run in after_cut + telling)
    nearest = set(list(quoted)[: _MOST_EXCERPTS[place]])
    excerpts = tuple(text for text in dict.fromkeys(quotes.values()) if text in nearest)
    pictures = [part for part in (parts[::-1] if place == "above" else parts) if part.is_picture]
    # One that the page sets apart as nothing else may be the article's lead picture.
    plain = (part for part in pictures if standing[part].box is None and _is_worth_seeing(part, BESIDE))
    names = [f"picture: {_name(part)}" for part in plain if part.text][:_PICTURES_NAMED]
    return Omission(place, sum(len(part.text.split()) for part in texts), len(pictures), (*excerpts, *names))


def _may_matter(run: Sequence[PagePart], distance: int) -> bool:
    if _is_links(run):
        return distance <= BESIDE
    return distance <= ELSEWHERE or sum(len(part.text.split()) for part in run) > _MANY_WORDS


def _is_links(run: Sequence[PagePart]) -> bool:
    return sum(part.linked for part in run) >= _MOST_LINK_TEXT * sum(len(squeeze(part.text)) for part in run)


def _quoted(run: Sequence[PagePart]) -> str:
    texts = dict.fromkeys(squeeze(part.text) for part in run)
    # A sign between a label and its value would hide that the value is a password.
    return _excerpt((" " if find_secrets(" ".join(texts)) else " / ").join(texts), _EXCERPT_CHARS)


def _excerpt(text: str, length: int) -> str:
    # Half a secret would not be known for one.
    text = redact(text)
    count = sum(word != "/" for word in text.split())
    size = f" ({count} words)" if count > _MANY_WORDS else ""
    return text if len(text) <= length else f"{text[:length].rstrip()}…{size}"


def _scripted_in_prose(parts: list[PagePart]) -> list[Loss]:
    """An element of the page's own making, such as a citation or a formula, reads as its script decides."""
    paragraphs = dict.fromkeys(part.element for part in parts if part.element.tag == "p")
    tags = Counter(element.tag for paragraph in paragraphs for element in paragraph.xpath(_CUSTOM_ELEMENTS))
    return [Loss("embed", f"<{tag}>, which a script draws ({counted(count, 'place')})") for tag, count in tags.items()]


def _scripted_commands(document: HtmlElement, markdown: str) -> list[Loss]:
    """The page may teach its typesetter commands that no other knows."""
    scripts = " ".join(text for text in document.xpath("//script/text()") if _DEFINES_MACROS.search(text))
    used = sorted(set(re.findall(r"\\([A-Za-z]+)", markdown))) if scripts else []
    own = (name for name in used if re.search(rf"""(?:[\s{{,\\"']{name}["']?\s*:|macros\.{name}\s*=)""", scripts))
    return [Loss("formula", f"\\{name}, which only the page's script defines") for name in own]


def _worth_reading(run: list[PagePart], distance: int) -> str:
    """The missing text, unless it is too slight for where it stands."""
    text, kind = squeeze(" ".join(part.text for part in run)), run[0].kind
    if kind in ("code", "formula"):
        return text or "drawn without its source"
    if distance == AMID or (kind == "table" and distance == BESIDE):
        # The note's list has a number of its own.
        is_number = LIST_MARKER.fullmatch(f"{text} ") and run[0].element.xpath("parent::ol")
        return text if any(map(str.isalnum, text)) and not is_number else ""
    lengths = (len(squeeze(part.text)) - part.linked for part in run)
    telling = (length for length in lengths if length > _SENTENCE_CHARS or kind == "table")
    return text if sum(telling) > _LEAST_PROSE[distance] else ""


def _is_worth_seeing(part: PagePart, distance: int) -> bool:
    """Beside the article, a picture that links to another page is a teaser, unless that page only shows it larger."""
    link = part.element.xpath("string(ancestor::a[not(parent::p or parent::figure)]/@href)")
    is_teaser = re.fullmatch(r"(?!#|.*\.(?:jpe?g|png|gif|webp)|.*/(?:media|pic|photos?|images?)/).+", link)
    is_backdrop = part.furniture and "url(" in part.element.get("style", "")
    is_slot = part.element.tag == "div" and not part.text
    is_trim = is_teaser or is_backdrop or is_slot or _EMBLEM.search(_name(part))
    return distance == AMID or (distance == BESIDE and not is_trim)


def _name(part: PagePart) -> str:
    described = [*map(part.element.get, ("alt", "aria-label", "title")), *part.element.xpath("parent::a/@title")]
    address = next(iter(part.text.split()), "").partition("?")[0]
    file = address.rstrip("/").rpartition("/")[2]
    short = file if len(address) > _LABEL_CHARS and "." in file else address
    return (
        squeeze(redact(next(filter(None, described), short or part.element.get("id", ""))))[:_LABEL_CHARS]
        or f"<{part.element.tag}> without a name"
    )
