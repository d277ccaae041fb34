"""What a page shows and its note lacks. Every part of the page is looked for in the note, as a reader would see it."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from itertools import groupby, pairwise
from urllib.parse import unquote

from lxml.html import HtmlElement

from amem.capture.material import Loss
from amem.capture.shown import PagePart, shown_parts
from amem.text.escaping import visible
from amem.text.words import counted
from vault_schema.markdown import events
from vault_schema.text import squeeze

# Words and signs. Scripts without spaces go by the letter, and Markdown's own signs do not count.
_TOKEN = re.compile(r"[₀-₉]+|[^\W_₀-₉\u0e00-\u0eff\u2e80-\u9fff]+|[^\s*~$¶#§]")
_LIST_MARKER = re.compile(r"^\s*+(?:[-+]|\d++[.)])\s")
_LINE_NUMBERS = re.compile(r"[\d\s:.|]*")
_PLACEHOLDER = re.compile(r"(?:placeholder|blank|spacer|transparent|loading|lazy|1x1|pixel)[\w-]*\.\w+$", re.I)
_EMBLEM = re.compile(r"logo|avatar|icon|thumb|banner", re.I)
_CONTAINER = "ancestor::article|ancestor::main|ancestor::*[@role='main']"
_CUSTOM_ELEMENTS = ".//*[contains(name(), '-')][not(ancestor::math|ancestor::svg|ancestor-or-self::mjx-container)]"
_DEFINES_MACROS = re.compile(r"\bmacros(?:[\"']?\s*:\s*\{|\.\w+\s*=)", re.I)
_SENTENCE_CHARS = 40
_CITATION_CHARS = 20  # outside its link
_PARAGRAPH_CHARS = 200
_LABEL_CHARS = 60
_MANY_WORDS = 50
_LONGEST_HEADER = 60  # parts
_ABOVE_HEADLINE = 4  # parts
_DEEPEST = 255  # elements in each other, after which the parser stops
# How far from the article a part stands. Furniture counts as one step further, or two for a picture deep in it.
_AMID, _BESIDE, _ELSEWHERE, _NO_PART_OF_IT = range(4)
_LEAST_PROSE = {_BESIDE: 60, _ELSEWHERE: 500}  # characters


def find_losses(document: HtmlElement, title: str, markdown: str) -> tuple[Loss, ...]:
    """`document` is the page as it came. The further from the article, the more must be missing to be named."""
    parts, note = shown_parts(document), _Note(title, markdown)
    distances = dict(zip(parts, _distances(parts, note), strict=True))
    missing = note.lacks(sorted(parts, key=distances.__getitem__))
    for label, value in pairwise(parts):
        # The note has a label, and would leave it standing over nothing.
        if label not in missing and label.text.rstrip().endswith((":", "：")) and distances[value] == _BESIDE:
            distances[value] = _BESIDE if value.furniture else _AMID
    lost = []
    for (kind, distance), run in groupby(parts, lambda one: (one in missing and one.kind, distances[one])):
        if not kind or distance == _NO_PART_OF_IT:
            continue
        if kind in ("image", "embed"):
            lost += [Loss(kind, _name(part)) for part in run if _is_worth_seeing(part, distance)]
        elif text := _worth_reading(list(run), distance):
            size = f"… ({len(text.split())} words)" if len(text.split()) > _MANY_WORDS else ""
            lost.append(Loss(kind, text[:_LABEL_CHARS] + size))
    lost += _scripted_in_prose([part for part in parts if distances[part] == _AMID])
    lost += _scripted_commands(document, markdown)
    if parts and document.xpath("/*" * _DEEPEST):
        lost.append(Loss("passage", f"all after “{squeeze(parts[-1].text)[-_LABEL_CHARS:]}”"))
    return tuple(dict.fromkeys(lost))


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


def _words(text: str) -> str:
    tokens = _TOKEN.findall(_LIST_MARKER.sub("", visible(text)).replace("\\lt ", "<"))
    return unicodedata.normalize("NFKC", f" {' '.join(tokens)} ")


def _without_blanks(text: str) -> str:
    first, *lines = map(str.rstrip, text.split("\n"))
    return "\n".join([first, *filter(None, lines)])


def _symbols(formula: str) -> str:
    plain = re.sub(r"\\displaystyle|\\lt\b|\\(?:begin|end)\{aligned\}|\\[vV]ert\b", "", formula)
    return "".join(sorted(filter(str.isalnum, unicodedata.normalize("NFKC", plain))))


class _Note:
    def __init__(self, title: str, markdown: str) -> None:
        texts, cells, opened = [title, "\n"], [], Counter[str]()
        self._pictures: list[str] = []
        self._formulas: Counter[str] = Counter()
        for event, _ in events(markdown):
            action, value = (event, "") if isinstance(event, str) else next(iter(event.items()))
            tag = next(iter(value)) if isinstance(value, dict) else value
            if action in ("Start", "End"):
                opened[tag] += 1 if action == "Start" else -1
                texts.append("" if tag in ("Emphasis", "Strong", "Link") else "\n")
            elif action in ("InlineMath", "DisplayMath"):
                self._formulas[_symbols(value)] += 1
                texts.append(f"${value}$")
            elif not opened["Image"]:
                texts.append(value if action in ("Text", "Code") else "\n")
            if (action, tag) == ("Start", "Image") and not _PLACEHOLDER.search(event["Start"][tag]["dest_url"]):
                self._pictures.append(unquote(event["Start"][tag]["dest_url"]))
            cells += texts[-1:] if opened["Table"] else []
        self._text, self._tables = _without_blanks("".join(texts)), _words("".join(cells))
        self._lines, self._words = Counter(map(_words, self._text.split("\n"))), _words(self._text)

    def has_sentence(self, words: str) -> bool:
        return len(words) > _SENTENCE_CHARS and (words in self._lines or words.strip(" .,\"'“”‘’") in self._words)

    def lacks(self, parts: list[PagePart]) -> set[PagePart]:
        texts = {part: _words(part.text) for part in parts if part.kind in ("passage", "table")}
        formulas = {part: _symbols(part.text) for part in parts if part.kind == "formula"}
        missing = {part for part in parts if not self._keeps_form(part)}
        return missing.union(self._lacks_texts(texts), self._lacks_formulas(formulas))

    def _keeps_form(self, part: PagePart) -> bool:
        """Code keeps each line and its indentation, a cell stays in a table, and a picture keeps its address."""
        if part.kind == "code":
            code = _without_blanks(visible(part.text).replace("\xa0", " "))
            return _LINE_NUMBERS.fullmatch(code) is not None or code in self._text
        if part.kind in ("image", "embed"):
            addresses = tuple(filter(None, (unquote(one).lstrip("./") for one in part.text.split())))
            is_formula = part.element.get("alt") and _symbols(part.element.get("alt")) in self._formulas
            return bool(is_formula) or any(picture.endswith(addresses) for picture in self._pictures)
        return bool(part.text) and (part.kind != "table" or _words(part.text).strip() in self._tables)

    def _lacks_texts(self, texts: dict[PagePart, str]) -> Iterator[PagePart]:
        """Each word of the note answers for one part only, but the page may repeat a sentence."""
        rest, lines = _unmatched(texts, self._lines)
        unclaimed = f" {' '.join(line.strip() for line in lines if line.strip())} "
        for part in rest:
            if texts[part] in unclaimed:
                unclaimed = unclaimed.replace(texts[part], " \0 ", 1)
            elif texts[part].strip() and not self.has_sentence(texts[part]):
                yield part

    def _lacks_formulas(self, formulas: dict[PagePart, str]) -> Iterator[PagePart]:
        """TeX that was made from a drawing has the drawing's symbols, and its commands besides."""
        rest, spare = _unmatched(formulas, self._formulas)
        unclaimed = [Counter(symbols) for symbols in sorted(spare, key=len)]
        for part in rest:
            symbols = Counter(formulas[part])
            if (found := next((one for one in unclaimed if symbols <= one), None)) is None:
                yield part
            else:
                unclaimed.remove(found)


def _unmatched(wanted: dict[PagePart, str], written: Counter[str]) -> tuple[list[PagePart], list[str]]:
    """What is left of each side after pairing those that are the same. The longest parts come first."""
    stock, rest = written.copy(), []
    for part, key in wanted.items():
        stock[key] -= 1
        rest += [part] if stock[key] < 0 else []
    return sorted(rest, key=lambda part: -len(wanted[part])), list(stock.elements())


def _distances(parts: list[PagePart], note: _Note) -> Iterator[int]:
    """The article is where the note's sentences come from, and what holds one of them is no furniture."""
    keys = ["" if part.kind in ("image", "embed") else _words(part.text) for part in parts]
    counts, found = Counter(keys), [at for at, key in enumerate(keys) if note.has_sentence(key)]
    if not (kept := [at for at in found if counts[keys[at]] == 1] or found):
        yield from (_BESIDE + bool(part.furniture) for part in parts)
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
        distance = _AMID if body[0] <= at <= body[-1] else _BESIDE if is_beside else _ELSEWHERE
        steps = sum(holder not in weights for holder in part.furniture)
        yield min(distance + min(steps, 2 if part.kind in ("image", "embed") else 1), _NO_PART_OF_IT)


def _worth_reading(run: list[PagePart], distance: int) -> str:
    """The missing text, unless it is too slight for where it stands."""
    text, kind = squeeze(" ".join(part.text for part in run)), run[0].kind
    if kind in ("code", "formula"):
        return text or "drawn without its source"
    if distance == _AMID or (kind == "table" and distance == _BESIDE):
        # The note's list has a number of its own.
        is_number = _LIST_MARKER.fullmatch(f"{text} ") and run[0].element.xpath("parent::ol")
        return text if any(map(str.isalnum, text)) and not is_number else ""
    unlinked = ((len(squeeze(part.text)) - part.linked, part) for part in run)
    lengths = (own + part.linked * (own > _CITATION_CHARS and not part.furniture) for own, part in unlinked)
    telling = (length for length in lengths if length > _SENTENCE_CHARS or kind == "table")
    return text if sum(telling) > _LEAST_PROSE[distance] else ""


def _is_worth_seeing(part: PagePart, distance: int) -> bool:
    """Beside the article, a picture that links to another page is a teaser, unless that page only shows it larger."""
    link = part.element.xpath("string(ancestor::a[not(parent::p or parent::figure)]/@href)")
    is_teaser = re.fullmatch(r"(?!#|.*\.(?:jpe?g|png|gif|webp)|.*/(?:media|pic|photos?|images?)/).+", link)
    is_backdrop = part.furniture and "url(" in part.element.get("style", "")
    is_emblem = _EMBLEM.search(_name(part))
    return distance == _AMID or (distance == _BESIDE and not (is_teaser or is_backdrop or is_emblem))


def _name(part: PagePart) -> str:
    described = (part.element.get(name) for name in ("alt", "aria-label", "title"))
    address = next(iter(part.text.split()), "").partition("?")[0]
    short = address if len(address) <= _LABEL_CHARS else address.rstrip("/").rpartition("/")[2]
    return (
        squeeze(next(filter(None, described), short or part.element.get("id", "")))[:_LABEL_CHARS]
        or f"<{part.element.tag}> without a name"
    )
