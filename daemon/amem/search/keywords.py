"""BM25 over the keyword index, one term at a time, so that each has its own weight and its own list of notes."""

import heapq
import json
import math
import re
from collections import defaultdict
from dataclasses import dataclass, field

from amem.search.lexicon import expression
from amem.search.query import Query, Term
from amem.vault.index import Index

TITLE_WEIGHT = 3.0
TAG_WEIGHT = 2.0
PHRASE_WEIGHT = 0.2
OTHER_SPELLING_WEIGHT = 0.8
# A term in more notes than this only reorders the leaders that rarer terms have found.
_COMMON_TERM_NOTES = 2000
_LEADERS = 1000
_MOST_LITERAL_NOTES = 2000
_MOST_CHECKED_NOTES = 200


@dataclass(slots=True)
class Matches:
    scores: dict[int, float] = field(default_factory=dict)
    holders: dict[str, set[int]] = field(default_factory=dict)  # by the term's text
    covered: dict[int, float] = field(default_factory=dict)  # the summed weight of the terms that each note holds
    exact: dict[str, set[int]] = field(default_factory=dict)  # the notes that hold each identifier as it is written
    allowed: set[int] | None = None  # the notes that hold every quoted phrase

    def held(self, query: Query, key: int) -> list[Term]:
        return [term for term in query.terms if key in self.holders.get(term.text, ())]


def match_keywords(index: Index, query: Query, *, exhaustive: bool) -> Matches:
    """`exhaustive` scores every note that holds any term, as a filter may reject all of the leaders."""
    if not query.terms:
        return _match_literally(index, query.text)
    total = index.count()
    matches = Matches()
    scores: dict[int, float] = defaultdict(float)
    weighted = [(term, term.count * term.trust) for term in sorted(query.terms, key=lambda term: term.notes)]
    weighted += [(phrase, PHRASE_WEIGHT) for phrase in query.phrases]
    leaders = None
    for term, weight in weighted:
        is_common = term.notes > _COMMON_TERM_NOTES and not exhaustive and not query.required
        if is_common and leaders is None and len(scores) >= _LEADERS:
            leaders = json.dumps(heapq.nlargest(_COMMON_TERM_NOTES, scores, key=scores.__getitem__))
        rows = _saturations(index, term, total, leaders if is_common else None)
        matches.holders[term.text] = {key for key, _ in rows}
        factor = weight * term.weight
        for key, saturation in rows:
            scores[key] += factor * saturation
    for term in query.terms:
        for key in matches.holders[term.text]:
            matches.covered[key] = matches.covered.get(key, 0) + term.weight
    for identifier in query.identifiers:
        rows = sorted(_saturations(index, identifier, total, None), key=lambda row: -row[1])
        matches.holders[identifier.text] = {key for key, _ in rows}
        exact = matches.exact[identifier.text] = _exact_holders(index, identifier.text, [key for key, _ in rows])
        for key, saturation in rows:
            scores[key] += identifier.rarity * saturation * (1 if key in exact else PHRASE_WEIGHT)
    for phrase in query.required:
        holders = {key for key, _ in _saturations(index, phrase, total, None)}
        matches.allowed = (
            holders if matches.allowed is None else (matches.allowed & holders or matches.allowed | holders)
        )
    matches.scores = dict(scores) if matches.allowed is None else {key: scores[key] or 1e-6 for key in matches.allowed}
    return matches


def _exact_holders(index: Index, identifier: str, keys: list[int]) -> set[int]:
    """The keyword index knows no punctuation: to it, `1.3.11.2` and `3, 11, 2` both hold `3.11.2`."""
    literal = re.escape(identifier)
    whole = re.compile(rf"{literal}(?<![a-uw-z0-9]{literal})(?<!\d\.{literal})(?![a-z0-9]|\.\d)")
    query = (
        "select key, path || ' ' || head || body from notes join texts using (key)"
        " where key in (select value from json_each(?))"
    )
    rows = index.db.execute(query, (json.dumps(keys[:_MOST_CHECKED_NOTES]),)).fetchall()
    return {key for key, text in rows if whole.search(text.lower())}


def _saturations(index: Index, term: Term, total: int, among: str | None) -> list[tuple[int, float]]:
    """For each note, that of the term's spelling that it has most of."""
    if list(term.spellings) == [term.text]:
        return _bm25(index, expression(term.text, term.is_prefix), term.notes, total, among)
    best: dict[int, float] = {}
    for spelling, notes in term.spellings.items():
        weight = 1 if spelling == term.text else OTHER_SPELLING_WEIGHT
        for key, saturation in _bm25(index, expression(spelling), notes, total, among):
            best[key] = max(best.get(key, 0), weight * saturation)
    return list(best.items())


def titled_notes(index: Index, term: Term, among: list[int]) -> list[int]:
    """Those of `among` whose title, file name or alias holds the term."""
    spellings = " OR ".join(expression(spelling, term.is_prefix) for spelling in term.spellings)
    query = "select rowid from fulltext where fulltext match ? and +rowid in (select value from json_each(?))"
    return [row[0] for row in index.db.execute(query, (f"title: ({spellings})", json.dumps(among))).fetchall()]


def _bm25(index: Index, phrase: str, notes: int, total: int, among: str | None) -> list[tuple[int, float]]:
    """Without its rarity factor. FTS5's own is nil for a word in half the notes, as many are in a small vault."""
    builtin = math.log((max(total - notes, 0) + 0.5) / (notes + 0.5))
    query = f"select rowid, bm25(fulltext, {TITLE_WEIGHT}, {TAG_WEIGHT}, 1) / ? from fulltext where fulltext match ?"
    values = [-builtin if builtin > 0 else -1e-6, phrase]
    if among:
        query += " and +rowid in (select value from json_each(?))"
        values.append(among)
    cursor = index.db.cursor()
    cursor.row_factory = None
    return cursor.execute(query, values).fetchall()


def _match_literally(index: Index, text: str) -> Matches:
    """For a query of symbols alone, such as `?.` or an emoji, which the keyword index does not hold."""
    if not text:
        return Matches()
    query = (
        "select key, length(body) - length(replace(body, ?1, '')), instr(title, ?1) from texts join notes using (key)"
        " where instr(body, ?1) or instr(title, ?1) limit ?2"
    )
    rows = index.db.execute(query, (text, _MOST_LITERAL_NOTES)).fetchall()
    return Matches({key: math.log1p(chars / len(text)) + TITLE_WEIGHT * bool(titled) for key, chars, titled in rows})
