"""The lines of a note that best answer a query."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from amem.search.pieces import MAX_CHARS, MAX_LINES, Piece, cut_into_pieces, reach, widened
from amem.search.query import Query, Term
from amem.text.words import is_unspaced, stem, tokens
from amem.vault.fulltext import is_searched_property, property_values
from amem.vault.index import Entry, Index
from vault_schema.folding import fold, spell_symbols
from vault_schema.note import file_stem

MAX_LINE_CHARS = 2000
# In a longer note, only the lines around the most query words are parsed.
_LONG_NOTE_CHARS = 20_000
_LINES_AROUND = 100
_LONGEST_ENDING = 12
_LINK_TARGET = re.compile(r"\]\([^()\s]*+\)")
_PROPERTY = re.compile(r"^([^\s#:-][^:\n]*+):.*+(?:\n(?:[ \t]|- ).*+)*+", re.M)
# When the title names the subject, the note's opening mostly gives the answer, and later mentions are asides.
_OPENING_BONUS = 1.4

_Found = set[int]  # positions in the finder's list of what it seeks


@dataclass(frozen=True, slots=True)
class BestLines:
    lines: tuple[int, int]
    text: str
    clipped: bool
    heading: str
    held: list[Term]  # the query's terms in title, heading and text


class PassageFinder:
    def __init__(self, index: Index, query: Query) -> None:
        self._index = index
        self._terms = [term for term in query.terms if term.notes]
        worded = [*self._terms, *query.required]
        self._words = [
            (position, _Word(spelling, term.is_prefix))
            for position, term in enumerate(worded)
            for spelling in term.spellings
        ]
        literals = {term.text: 0.3 * term.rarity for term in query.phrases}
        literals |= {term.text: 3 * term.rarity for term in query.identifiers}
        if query.text and not query.terms:
            literals[fold(query.text)] = 1
        self._literals = list(enumerate(literals, len(worded)))
        self._weights = [term.weight for term in self._terms]
        self._weights += [*(3 * term.rarity for term in query.required), *literals.values()]

    def find(self, entry: Entry, body: str, body_line: int) -> BestLines:
        lines, by_line = body.split("\n"), self._found_by_line(body)
        titled = self._found_in(" ".join([entry.title, file_stem(entry.path), *entry.aliases]))
        start, end = self._best_stretch(lines, by_line) if len(body) > _LONG_NOTE_CHARS else (0, len(lines))
        pieces = cut_into_pieces("\n".join(lines[start:end]), start, entry.kind == "canvas")
        if pieces:
            run = self._best_run(pieces, by_line, titled)
            first, last, heading = run[0].first, run[-1].last, run[0].heading
            found = _found_between(by_line, first, last)
            shown = self._shown(lines[first : last + 1], body_line + first, heading, titled, found)
        else:
            found, shown = set(), self._shown(["---" if body_line > 1 else lines[0]], 1, "", titled, set())
        only_stated = self._found_in(property_values(entry.properties)).difference(titled, *by_line.values())
        if self._value(only_stated) > self._value(found - titled):
            return self._best_property(entry, body_line, titled) or shown
        return shown

    def labelled(self, entry: Entry) -> list[Term]:
        """The query's terms in the note's tags and properties."""
        return self._held(self._found_in(" ".join([*entry.tags, property_values(entry.properties)])))

    def _held(self, found: _Found) -> list[Term]:
        return [term for position, term in enumerate(self._terms) if position in found]

    def _shown(self, lines: list[str], first: int, heading: str, titled: _Found, found: _Found) -> BestLines:
        text = "\n".join(lines)
        if clipped := len(text) > MAX_LINE_CHARS and len(lines) == 1:
            text = self._best_part(text)
            found = self._found_in(text)
        held = self._held(found | titled | self._found_in(heading))
        return BestLines((first, first + len(lines) - 1), text, clipped, heading, held)

    def _value(self, found: _Found) -> float:
        return sum(map(self._weights.__getitem__, found))

    def _found_in(self, text: str) -> _Found:
        return set().union(*self._found_by_line(text).values()) if text else set()

    def _found_by_line(self, text: str) -> dict[int, _Found]:
        """Lines count from 0. A link's target is no word of the text, but an address is found there."""
        folded = fold(spell_symbols(text))
        worded = _LINK_TARGET.sub("]", folded)
        by_line = defaultdict(set)
        for position, word in self._words:
            for line in word.lines_in(worded) if word.start in worded else ():
                by_line[line].add(position)
        for position, literal in self._literals:
            for line, _ in _places(folded, literal):
                by_line[line].add(position)
        return by_line

    def _best_run(self, pieces: list[Piece], by_line: dict[int, _Found], titled: _Found) -> list[Piece]:
        """Neighbouring pieces of one section. What the title already says counts for less."""
        weights = [weight * (0.5 if position in titled else 1) for position, weight in enumerate(self._weights)]
        words = set(range(len(self._terms)))
        is_named = 2 * self._value(words & titled) > self._value(words)
        holds: dict[int, _Found] = defaultdict(set)
        firsts = [piece.first for piece in pieces]
        for line in sorted(by_line):
            if firsts[0] <= line <= pieces[-1].last:
                holds[bisect_right(firsts, line) - 1] |= by_line[line]
        best, best_value = (0, 0), 0.0
        for start in holds:
            opening = pieces[start]
            found: _Found = set()
            total = echoes = 0.0
            for end in filter(holds.__contains__, range(start, reach(pieces, start) + 1)):
                echoes += sum(map(weights.__getitem__, holds[end] & found))
                total += sum(map(weights.__getitem__, holds[end] - found))
                found |= holds[end]
                value = total + min(0.1 * echoes, 0.2 * total)
                value *= (1 - 0.01 * (pieces[end].last - opening.first)) * (0.5 if opening.kind == "links" else 1)
                value *= _OPENING_BONUS if is_named and start < 2 else 1
                if value > best_value:
                    best, best_value = (start, end), value
        return widened(pieces, *best)

    def _best_stretch(self, lines: list[str], by_line: dict[int, _Found]) -> tuple[int, int]:
        def value(line: int) -> float:
            return self._value(_found_between(by_line, line, line + MAX_LINES - 1))

        best = max(sorted(by_line), key=value, default=0)
        start = max(0, best - _LINES_AROUND)
        fences = [number for number in range(start) if lines[number].startswith("```")]
        return fences[-1] if len(fences) % 2 else start, best + _LINES_AROUND

    def _best_part(self, line: str) -> str:
        parts = (line[start : start + MAX_CHARS] for start in range(0, len(line) - MAX_CHARS // 2, MAX_CHARS // 2))
        return max(parts, key=lambda part: self._value(self._found_in(part))).strip()

    def _best_property(self, entry: Entry, body_line: int, titled: _Found) -> BestLines | None:
        head = "\n".join(self._index.text(entry.key).split("\n", body_line - 1)[:-1])
        stated = (found for found in _PROPERTY.finditer(head) if is_searched_property(found[1]))
        if not (best := max(stated, key=lambda found: self._value(self._found_in(found[0])), default=None)):
            return None
        lines, first = best[0].split("\n"), head.count("\n", 0, best.start()) + 1
        skipped = max(0, min(self._found_by_line(best[0]), default=0) - MAX_LINES + 1)
        lines = lines[skipped : skipped + MAX_LINES]
        return self._shown(lines, first + skipped, "", titled, self._found_in("\n".join(lines)))


def _found_between(by_line: dict[int, _Found], first: int, last: int) -> _Found:
    return set().union(*(by_line.get(line, ()) for line in range(first, last + 1)))


def _places(text: str, sought: str) -> Iterator[tuple[int, int]]:
    """The line and offset of each."""
    line = counted = 0
    at = text.find(sought)
    while at >= 0:
        line, counted = line + text.count("\n", counted, at), at
        yield line, at
        at = text.find(sought, at + 1)


class _Word:
    """Or a phrase. Only the words that start as it does are stemmed, which is what makes finding it quick."""

    def __init__(self, spelling: str, is_prefix: bool) -> None:
        self._stems = list(map(stem, spelling.split()))
        self._longest = len(spelling) + _LONGEST_ENDING * len(self._stems)
        self._is_unspaced, self._is_prefix = is_unspaced(spelling), is_prefix
        first = self._stems[0]
        # Every form of a word starts with its stem, but for the stem's last letter.
        self.start = first if is_prefix or self._is_unspaced else first[: max(2, len(first) - 1)]

    def lines_in(self, folded: str) -> set[int]:
        lines = set()
        for line, at in _places(folded, self.start):
            if line not in lines and (self._is_unspaced or self._stands_at(folded, at)):
                lines.add(line)
        return lines

    def _stands_at(self, folded: str, at: int) -> bool:
        before = folded[at - 1] if at else " "
        if before.isalnum() and not is_unspaced(before):
            return False
        following = tokens(folded[at : at + self._longest])[: len(self._stems)]
        return self._is_prefix or list(map(stem, following)) == self._stems
