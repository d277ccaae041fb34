"""The figures in a draft that differ from a source's figure for the same thing: one with the same words around it."""

import math
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from amem.distill.corpus import Corpus
from amem.distill.quotations import SourceWording
from amem.evidence.values import VALUE, Value, read_value
from amem.text.words import placed_tokens

_RANGE = re.compile(r"(?<![\w.-])(\d{1,3})-(?=\d{1,3}(?![\d-]))")
_TIMES = re.compile(r"(?<=\d)[xX](?![A-Za-z0-9])")
_CITATION = re.compile(r"\[[^\[\]]{0,40}\]")
_SCALES = {"万": 1e4, "亿": 1e8}
_NEAR_TERMS = 10
_FEWEST_SHARED = 2
# A likeness adds up the weights of the terms near both figures, and a bonus for each that stands at the same place.
_SURELY, _LIKELY, _IF_CITED = 20.0, 16.0, 8.0
_NEIGHBOUR_BONUS = 3.0
_ROUNDING = 0.05


class Figure(NamedTuple):
    value: Value
    start: int
    end: int
    before: list[str]  # the terms on each side, the nearest first
    after: list[str]
    is_amount: bool  # or a year. A version or an item's number names something, and `one of the two` measures nothing


class SourceFigures:
    """All the figures of some sources."""

    def __init__(self, corpus: Corpus, sources: Iterable[int]) -> None:
        self._corpus = corpus
        self._by_term: dict[str, list[int]] = defaultdict(list)
        self._figures: list[tuple[SourceWording, Figure]] = []
        for source in sources:
            for layer in range(len(corpus.sources[source].layers)):
                for at, passage in enumerate(corpus.passages(source, layer)):
                    for figure in read_figures(passage.text):
                        for term in {*figure.before, *figure.after}:
                            self._by_term[term].append(len(self._figures))
                        # Code, headings and metadata can bear a figure out, but do not refute one.
                        can_refute = figure.is_amount and (passage.is_sentence or passage.kind == "row")
                        wording = SourceWording(source, layer, at, at, passage.text)
                        self._figures.append((wording, figure._replace(is_amount=can_refute)))

    def differing(self, sentence: str, cited: Collection[int]) -> Iterator[tuple[Figure, SourceWording, Figure]]:
        """Each figure that no source bears out, with the source's for the same thing. Its paragraph names `cited`."""
        figures = read_figures(sentence)
        for ours in (figure for figure in figures if figure.is_amount):
            found = self._counterpart(ours, cited)
            # A sentence that gives the source's figure too is comparing the two.
            if found and not any(_agree(one.value, found[1].value) for one in figures):
                yield ours, *found

    def _counterpart(self, ours: Figure, cited: Collection[int]) -> tuple[SourceWording, Figure] | None:
        near = sorted({at for term in (*ours.before, *ours.after) for at in self._by_term.get(term, ())})
        best, best_score, support = None, 0.0, 0.0
        for wording, theirs in (self._figures[at] for at in near):
            if _agree(ours.value, theirs.value):
                support = max(support, self._likeness(ours, theirs))
            elif theirs.is_amount and ours.value.measure == theirs.value.measure:
                score = self._likeness(ours, theirs)
                if score > best_score and score >= _needed(ours, theirs, wording.source in cited):
                    best, best_score = (wording, theirs), score
        return best if support < best_score / 2 else None

    def _likeness(self, ours: Figure, theirs: Figure) -> float:
        shared = sorted({*ours.before, *ours.after} & {*theirs.before, *theirs.after})
        sides = ((ours.before, theirs.before), (ours.after, theirs.after))
        neighbours = sum(len(one) >= size and one[:size] == other[:size] for one, other in sides for size in (1, 2))
        return sum(map(self._corpus.weight, shared)) + _NEIGHBOUR_BONUS * neighbours


def read_figures(text: str) -> list[Figure]:
    # Each change keeps the length, so that places stay true.
    plain = _TIMES.sub("×", _RANGE.sub(r"\1–", _CITATION.sub(lambda found: " " * len(found[0]), text)))
    matches = list(VALUE.finditer(plain))
    tokens = [token for token in placed_tokens(plain) if token.term] if matches else []
    figures = []
    for found in matches:
        value, following = read_value(found), plain[found.end() : found.end() + 2].strip()[:1]
        amount = value.parts[0]
        if following == "×":
            value = value._replace(kind="number", measure="times", parts=(amount,))
        elif following in _SCALES and isinstance(amount, int | float):
            value = value._replace(kind="number", parts=(amount * _SCALES[following],))
        elif value.kind == "version" and following == "-":
            value = value._replace(kind="number")
        is_item = following in (".", ")") and found[0].isdigit() and len(found[0]) <= 2
        is_amount = value.kind == "number" and bool(value.measure or not (found[0] in ("one", "One") or is_item))
        before = [token.term for token in reversed(tokens) if token.end <= found.start()][:_NEAR_TERMS]
        after = [token.term for token in tokens if token.start >= found.end()][:_NEAR_TERMS]
        is_year = value.kind == "date" and found[0].isdigit()
        figures.append(Figure(value, *found.span(), before, after, is_amount or is_year))
    return figures


def _needed(ours: Figure, theirs: Figure, is_cited: bool) -> float:
    """The likeness at which two figures of one unit are for the same thing. Each further sign lowers it."""
    own = {*ours.before, *ours.after}
    shared = own & {*theirs.before, *theirs.after}
    counts_the_same = ours.value.measure or not set(ours.after[:1]).isdisjoint(theirs.after[:2])
    is_close = not {*ours.before[:3], *ours.after[:3]}.isdisjoint([*theirs.before[:3], *theirs.after[:3]])
    if not (counts_the_same and is_close and len(shared) >= _FEWEST_SHARED):
        is_in_place = (
            counts_the_same or ours.before[:1] == theirs.before[:1] or set(ours.after[:3]) & set(theirs.after[:1])
        )
        return _SURELY if is_in_place and len(shared) >= len(own) / 3 else math.inf
    if is_cited:
        return _IF_CITED
    has_same_digits = _digits(ours.value) == _digits(theirs.value) != ""
    return _LIKELY if has_same_digits or len(shared) >= len(own) / 2 else _SURELY


def _digits(value: Value) -> str:
    """Those that a slip of the decimal point leaves as they are."""
    return re.sub(r"\D", "", value.shown).strip("0")


def _agree(ours: Value, theirs: Value) -> bool:
    """Also where the draft rounds, or one side leaves out the unit."""
    mine, other = ours.parts[0], theirs.parts[0]
    if not (isinstance(mine, int | float) and isinstance(other, int | float)) or "date" in (ours.kind, theirs.kind):
        return mine == other
    digits = _digits(ours)
    half_a_step = 5 / 10 ** len(digits) / int(digits[:1] or 1)
    return abs(mine - other) <= min(_ROUNDING, half_a_step) * other or ours.agrees_with(theirs)
