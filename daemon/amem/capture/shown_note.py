"""A note as its reader sees it, and the parts of a page that it lacks."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from urllib.parse import unquote

from amem.capture.shown import PagePart
from amem.text.escaping import visible
from vault_schema.markdown import events

# Words and signs. Scripts without spaces go by the letter, and Markdown's own signs do not count.
_TOKEN = re.compile(r"[₀-₉]+|[^\W_₀-₉\u0e00-\u0eff\u2e80-\u9fff]+|[^\s*~$¶#§]")
LIST_MARKER = re.compile(r"^\s*+(?:-|\d++[.)])\s")
_LINE_NUMBERS = re.compile(r"[\d\s:.|]*")
_PLACEHOLDER = re.compile(r"(?:placeholder|blank|spacer|transparent|loading|lazy|1x1|pixel)[\w-]*\.\w+$", re.I)
_SENTENCE_CHARS = 40


def comparable(text: str) -> str:
    tokens = _TOKEN.findall(LIST_MARKER.sub("", visible(text)).replace("\\lt ", "<"))
    return unicodedata.normalize("NFKC", f" {' '.join(tokens)} ")


def _without_blanks(text: str) -> str:
    first, *lines = map(str.rstrip, text.split("\n"))
    return "\n".join([first, *filter(None, lines)])


def _symbols(formula: str) -> str:
    plain = re.sub(r"\\displaystyle|\\lt\b|\\(?:begin|end)\{aligned\}|\\[vV]ert\b", "", formula)
    return "".join(sorted(filter(str.isalnum, unicodedata.normalize("NFKC", plain))))


class ShownNote:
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
        self._text, self._tables = _without_blanks("".join(texts)), comparable("".join(cells))
        self._lines, self._words = Counter(map(comparable, self._text.split("\n"))), comparable(self._text)

    def has_sentence(self, words: str) -> bool:
        return len(words) > _SENTENCE_CHARS and (words in self._lines or words.strip(" .,\"'“”‘’") in self._words)

    def lacks(self, parts: list[PagePart]) -> set[PagePart]:
        texts = {part: comparable(part.text) for part in parts if part.kind in ("passage", "table")}
        formulas = {part: _symbols(part.text) for part in parts if part.kind == "formula"}
        missing = {part for part in parts if not self._keeps_form(part)}
        return missing.union(self._lacks_texts(texts), self._lacks_formulas(formulas))

    def _keeps_form(self, part: PagePart) -> bool:
        """Code keeps each line and its indentation, a cell stays in a table, and a picture keeps its address."""
        if part.kind == "code":
            code = _without_blanks(visible(part.text).replace("\xa0", " "))
            return _LINE_NUMBERS.fullmatch(code) is not None or code in self._text
        if part.is_picture:
            addresses = tuple(filter(None, (unquote(one).lstrip("./") for one in part.text.split())))
            is_formula = part.element.get("alt") and _symbols(part.element.get("alt")) in self._formulas
            return bool(is_formula) or any(picture.endswith(addresses) for picture in self._pictures)
        return bool(part.text) and (part.kind != "table" or comparable(part.text).strip() in self._tables)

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
