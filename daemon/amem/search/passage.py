"""The lines of a note that best answer a query."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from amem.search.query import Query, Term
from amem.text.words import is_unspaced, stem, tokens
from amem.vault.index import Entry
from vault_schema.folding import fold, spell_symbols
from vault_schema.markdown import parse_blocks, plain_text
from vault_schema.text import squeeze

MAX_LINES = 14
MAX_CHARS = 900
MAX_LINE_CHARS = 2000
_ENOUGH_CHARS = 200
# In a longer note, only the stretch with the most query words is parsed.
_STRETCH_CHARS = 20_000
_PICTURE_OR_LINKS = re.compile(r"(?:!\[[^\n]*+|\[\[[^\[\]]*+\]\]|\[[^\[\]]*+\]\([^()]*+\)|#[^\s#]++|\s)*+")
_LINK_TARGET = re.compile(r"\]\([^()\s]*+\)")
# When the title names the subject, the note's opening mostly gives the answer, and later mentions are asides.
_OPENING_BONUS = 1.4


@dataclass(frozen=True, slots=True)
class BestLines:
    lines: tuple[int, int]
    text: str
    clipped: bool
    heading: str
    held: list[Term]  # the query's terms in title, heading and text


class _Piece(NamedTuple):
    """A block, or a part of a long one. Lines count from 0 in the body."""

    first: int
    last: int
    kind: str
    heading: str
    size: int
    found: frozenset[int]  # positions in the finder's list


class PassageFinder:
    def __init__(self, query: Query) -> None:
        self._query = query
        self._terms = [term for term in query.terms if term.notes]
        self._phrases = [*query.phrases, *query.required]
        self._weights = [term.weight for term in self._terms]
        self._weights += [0.3 * term.rarity for term in query.phrases] + [3 * term.rarity for term in query.required]
        self._forms = [[" ".join(map(stem, word.split())) for word in term.spellings] for term in self._terms]
        self._starts = [[_start(form.split()[0]) for form in forms] for forms in self._forms]
        self._any_start = re.compile("|".join(re.escape(start) for starts in self._starts for start in starts))
        self._stemmed_phrases = [f" {' '.join(map(stem, phrase.text.split()))} " for phrase in self._phrases]
        if not query.terms:
            self._weights = [1.0]

    def find(self, entry: Entry, body: str, body_line: int) -> BestLines:
        if len(body) > _STRETCH_CHARS:
            start, end = self._best_stretch(body)
            body, body_line = body[start:end], body_line + body.count("\n", 0, start)
        lines = body.split("\n")
        pieces = [_Piece(*cut[:5], self._found_in(cut[5])) for cut in _cut_into_pieces(body)]
        titled = self._found_in(" ".join([entry.title, entry.path.rpartition("/")[2][:-3], *entry.aliases]))
        if not pieces:
            return BestLines((1, 1), "---" if body_line > 1 else lines[0], False, "", self._held(titled))
        chosen = self._best_run(pieces, titled)
        first, last = chosen[0].first, chosen[-1].last
        text = "\n".join(lines[first : last + 1])
        clipped = len(text) > MAX_LINE_CHARS and first == last
        if clipped:
            text = self._best_part(text)
        held = self._held(titled | self._found_in(f"{chosen[0].heading}\n{text}"))
        return BestLines((body_line + first, body_line + last), text, clipped, chosen[0].heading, held)

    def _held(self, found: frozenset[int]) -> list[Term]:
        return [term for position, term in enumerate(self._terms) if position in found]

    def _found_in(self, text: str) -> frozenset[int]:
        if not self._query.terms:
            return frozenset([0] if self._query.text in text else [])
        folded = fold(spell_symbols(text))
        if not self._any_start.search(folded):
            return frozenset()
        likely = [position for position, starts in enumerate(self._starts) if any(map(folded.__contains__, starts))]
        joined = f" {' '.join(map(stem, tokens(text)))} "
        found = [position for position in likely if _holds(self._terms[position], self._forms[position], joined)]
        for position, phrase in enumerate(self._stemmed_phrases, len(self._terms)):
            if phrase in joined or (is_unspaced(phrase.strip()) and phrase.strip() in joined):
                found.append(position)
        return frozenset(found)

    def _best_run(self, pieces: list[_Piece], titled: frozenset[int]) -> list[_Piece]:
        """Neighbouring pieces of one section. What the title already says counts for less."""
        weights = [weight * (0.5 if position in titled else 1) for position, weight in enumerate(self._weights)]
        own = self._weights[: len(self._terms)]
        is_named = 2 * sum(weight for position, weight in enumerate(own) if position in titled) > sum(own)
        best, best_value = (0, 0), 0.0
        for start, opening in enumerate(pieces):
            found: set[int] = set()
            echoes = 0.0
            for end in range(start, len(pieces)) if opening.found else ():
                if end > start and not _may_join(pieces, start, end):
                    break
                echoes += sum(weights[position] for position in pieces[end].found & found)
                found |= pieces[end].found
                value = sum(weights[position] for position in found)
                value += min(0.1 * echoes, 0.2 * value)
                value *= (1 - 0.01 * (pieces[end].last - opening.first)) * (0.5 if opening.kind == "links" else 1)
                value *= _OPENING_BONUS if is_named and start < 2 else 1
                if value > best_value:
                    best, best_value = (start, end), value
        return _widened(pieces, *best)

    def _best_stretch(self, body: str) -> tuple[int, int]:
        stretches, start = [], 0
        while start < len(body):
            end = _stretch_end(body, start)
            stretches.append((start, end))
            start = end + 1

        def value(stretch: tuple[int, int]) -> float:
            folded = fold(spell_symbols(body[slice(*stretch)]))
            counts = (sum(map(folded.count, starts)) for starts in self._starts or [[fold(self._query.text)]])
            return sum(
                weight * (1 - 0.3 / count) for count, weight in zip(counts, self._weights, strict=False) if count
            )

        likeliest = sorted(stretches, key=value, reverse=True)[:5]
        return max(likeliest, key=lambda stretch: self._value(body[slice(*stretch)]))

    def _best_part(self, line: str) -> str:
        step = MAX_CHARS // 2
        if len(line) > _STRETCH_CHARS:
            starts = range(0, len(line), _STRETCH_CHARS)
            line = max((line[start : start + _STRETCH_CHARS + step] for start in starts), key=self._value)
        start = max(range(0, len(line) - step, step), key=lambda at: self._value(line[at : at + MAX_CHARS]), default=0)
        return line[start : start + MAX_CHARS].strip()

    def _value(self, text: str) -> float:
        return sum(self._weights[position] for position in self._found_in(text))


@lru_cache(maxsize=500)
def _cut_into_pieces(body: str) -> list[tuple[int, int, str, str, int, str]]:
    """Each `_Piece`'s fields that no query changes, and its text. An agent's searches often meet the same notes."""
    lines = body.split("\n")
    pieces: list[tuple[int, int, str, str, int, str]] = []
    heading = ""
    for block in parse_blocks(body, 0):
        if block.kind == "heading":
            heading = squeeze(plain_text(block.text[:MAX_CHARS]))
        only_links = block.kind in ("paragraph", "item") and _PICTURE_OR_LINKS.fullmatch(block.text)
        first = max(block.first_line, pieces[-1][1] + 1 if pieces else 0)
        while first <= block.last_line:
            last, size = first, len(lines[first])
            while last < min(block.last_line, first + MAX_LINES - 1) and size + len(lines[last + 1]) < MAX_CHARS:
                last += 1
                size += len(lines[last]) + 1
            text = _LINK_TARGET.sub("]", "\n".join(lines[first : last + 1]))
            pieces.append((first, last, "links" if only_links else block.kind, heading, size, text))
            first = last + 1
    return pieces


def _start(form: str) -> str:
    """Every form of a word starts with its stem, but for the stem's last letter."""
    return form[:-1] if len(form) > 3 else form[:2]


def _holds(term: Term, forms: list[str], joined: str) -> bool:
    if term.is_prefix:
        return f" {term.form}" in joined
    return term.text in joined if is_unspaced(term.text) else any(f" {form} " in joined for form in forms)


def _stretch_end(body: str, start: int) -> int:
    """The end of a line about half a stretch on, outside a code fence if that is near."""
    end = body.find("\n", start + _STRETCH_CHARS // 2)
    if end >= 0 and body.count("\n```", max(0, start - 1), end) % 2:
        closing = body.find("\n```", end, end + _STRETCH_CHARS // 2)
        end = body.find("\n", closing + 1) if closing >= 0 else end
    return len(body) if end < 0 else end


def _may_join(pieces: list[_Piece], start: int, end: int) -> bool:
    run = pieces[start : end + 1]
    return (
        all(piece.kind != "heading" for piece in run[1:])
        and run[-1].last - run[0].first < MAX_LINES
        and sum(piece.size for piece in run if piece.kind != "heading") <= MAX_CHARS
    )


def _widened(pieces: list[_Piece], start: int, end: int) -> list[_Piece]:
    """A heading says little without its text, a lead-in without its code, and code without its lead-in."""
    if end == start and pieces[start].kind in ("heading", "links"):
        # A title that matches, or no match at all: the text that follows is the answer.
        following = (at for at in range(start + 1, len(pieces)) if pieces[at].kind not in ("heading", "links"))
        end = next(following, end)
        if not _may_join(pieces, start, end):
            start = start if pieces[start].found and start else end
            end = start
    while end + 1 < len(pieces) and _may_join(pieces, start, end + 1):
        is_short = sum(piece.size for piece in pieces[start : end + 1]) < _ENOUGH_CHARS
        if not (is_short or (pieces[end + 1].kind == "code" and pieces[end].kind != "code")):
            break
        end += 1
    is_short = sum(piece.size for piece in pieces[start : end + 1]) < _ENOUGH_CHARS
    if is_short and start and pieces[start - 1].kind == "code" and _may_join(pieces, start - 1, end):
        start -= 1
    if start and pieces[start].kind in ("code", "table") and _may_join(pieces, start - 1, end):
        start -= 1
    return pieces[start : end + 1]
