"""The figures in a draft that differ from a source's figure for the same thing.

Two figures are alike by the rare words and the other figures that stand near both. Names and figures survive a
translation. The draft's figure is wrong if a different one is much more like it than any that agrees.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import chain, product, zip_longest
from math import inf
from typing import NamedTuple

from amem.distill.corpus import Corpus
from amem.distill.quotations import SourceWording
from amem.evidence.values import Value, placed_values, significant_digits
from amem.text.words import has_cjk, placed_tokens, token_terms
from amem.vault.hashing import digest

_CLAUSE_BREAK = re.compile(r",(?!\d)|[;，；、·|()（）—]")
_MAY_BE_A_YEAR = re.compile(r"199\d|20(?!00)[0-3]\d")
# How near a term is: 1 beside the figure, and less with each term and each clause between them.
_PER_TERM, _PER_CLAUSE, _IN_CONTEXT = 0.9, 0.75, 0.4
_CJK_STEP = 0.4
_SAME_NOUN = 2.0
# By how much a different figure must be more like the draft's than any that agrees.
_LEAD = 9.0
# Small counts are everywhere, and seldom of the same thing.
_IF_CITED, _IF_SMALL = 2.0, -6.0
# A translation shares few words with its source, so there another exact figure that both have counts for more.
_IF_TRANSLATED = 2.0
# Two counts of different nouns may still be of one thing, if all around them is alike.
_IF_OTHER_NOUN = -6.0
# The very same figure is seldom in a source by chance, the less so the more digits it has.
_PER_SAME_DIGIT = 3.0
_UNUSED_SHARE = 0.6
_MOST_APART = 12
# A sentence needs no second look if a figure that agrees is this much more like its own than any other.
_BORNE_OUT = 2.0
_IF_PLAUSIBLE = 6.0
_MOST_RIVALS = 16
_Refuted = tuple[int, SourceWording, str]  # which figure of the sentence, and the source's passage and figure


class Figure(NamedTuple):
    value: Value
    start: int
    near: dict[str, float]  # the terms and the other figures of its sentence
    counts: list[str]  # the words after it, or else the label before it
    is_amount: bool  # or a year. A version or an item's number names something, and `one of the two` measures nothing


class Rival(NamedTuple):
    """A figure of a source that may be of the same thing as one of the draft."""

    wording: SourceWording
    start: int
    lead: float  # by how much it is more like the draft's than any figure that agrees


class _Sourced(NamedTuple):
    figure: Figure
    context: set[str]  # the terms of its heading and of the sentences beside it
    wording: SourceWording
    is_stated: bool  # not in code, nor among the counts of views or stars that a clipping notes of its day


class SourceFigures:
    """All the figures of some sources, of which the draft names those that are `cited`."""

    def __init__(self, corpus: Corpus, sources: Iterable[int], cited: set[int], draft: Iterable[str]) -> None:
        self._draft = list(draft)
        self._corpus = corpus
        self._cited = cited
        self._layers = [(source, layer) for source in sources for layer in range(len(corpus.sources[source].layers))]

    @cached_property
    def _figures(self) -> list[_Sourced]:
        return [one for source, layer in self._layers for one in self._read_layer(source, layer)]

    def _read_layer(self, source: int, layer: int, first: int = 0, end: int | None = None) -> Iterator[_Sourced]:
        passages, heading = self._corpus.passages(source, layer), ""
        for at, passage in enumerate(passages[first:end], first):
            heading = passage.text if passage.kind == "heading" else heading
            if figures := _read(passage.text)[0]:
                context = _read(heading)[1].union(*(_read(one.text)[1] for one in passages[max(0, at - 1) : at + 2]))
                wording = SourceWording(source, layer, at, at, passage.text)
                yield from (
                    _Sourced(figure, context, wording, passage.kind not in ("code", "metadata")) for figure in figures
                )

    def check(self, sentence: str, beside: Sequence[str]) -> tuple[list[tuple[str, SourceWording, str]], list[Rival]]:
        """Each figure that no source bears out, with the source's; and the closest to those that are not surely borne
        out, the very closest first. `beside` are the sentence's heading and its neighbours."""
        if not any(figure.is_amount for figure in _read(sentence)[0]):
            return [], []
        key = digest(["compared", sentence, beside, self._layers, sorted(self._cited)])
        refuted, rivals = self._corpus.memo(key, lambda: self._compare(sentence, beside))
        wrong = []
        for at, wording, theirs in refuted:
            ours, said = _read(sentence)[0][at].value, SourceWording(*wording)
            if ours.measure or not self._is_given_elsewhere(theirs, said.text):
                wrong.append((ours.shown, said, theirs))
        return wrong, [Rival(SourceWording(*wording), start, lead) for wording, start, lead in rivals]

    def _is_given_elsewhere(self, count: str, wording: str) -> bool:
        """The draft has the source's count with the words around it, so its other count is of something else."""
        for theirs in (one for one in _read(wording)[0] if one.value.shown == count):
            closest = set(sorted(theirs.near, key=lambda term: -theirs.near[term])[:2])
            given = (one for sentence in self._draft if count in sentence for one in _read(sentence)[0])
            if any(_key(one.value) == _key(theirs.value) and closest <= one.near.keys() for one in given):
                return True
        return False

    def _compare(self, sentence: str, beside: Sequence[str]) -> tuple[list[_Refuted], list[Rival]]:
        figures, terms = _read(sentence)
        # A sentence that gives the source's figure too is comparing the two.
        given = {_key(figure.value) for figure in figures}
        found, rankings = [], []
        for ours in (figure for figure in figures if figure.is_amount):
            context = terms.union(*(_read(text)[1] for text in beside)) - {_key(ours.value)}
            alike, refuting = [], []
            for one in self._figures:
                is_alike = _is_comparable(one.figure, ours)
                refutes = _could_refute(one, ours) and _key(one.figure.value) not in given
                if is_alike or refutes:
                    score = self._likeness(ours, context, one) + self._presumption(sentence, one)
                if is_alike:
                    alike.append((score, one))
                if refutes:
                    refuting.append((score + _IF_OTHER_NOUN * (not _counts_the_same(ours, one.figure)), one))
            best = max((score for score, one in alike if not ours.value.is_fair_for(one.figure.value)), default=-inf)
            strongest, refuter = max(refuting, key=lambda pair: pair[0], default=(-inf, None))
            support = self._support(ours, context, terms, max(strongest - _LEAD, best + _BORNE_OUT))
            if refuter and support <= strongest - _LEAD:
                found.append((figures.index(ours), refuter.wording, refuter.figure.value.shown))
            if (lead := best - support) > -_BORNE_OUT:
                alike.sort(key=lambda pair: -pair[0] - _IF_PLAUSIBLE * _is_plausible(pair[1].figure.value, ours.value))
                rankings.append([Rival(one.wording, one.figure.start, lead) for _, one in alike[: 3 * _MOST_RIVALS]])
        # Two figures that are both like one of the source's are the writer's own, on the same subject.
        return [one for one in found if sum(other[1:] == one[1:] for other in found) == 1], _in_turns(rankings)

    def _presumption(self, sentence: str, rival: _Sourced) -> float:
        presumption = _IF_CITED * (rival.wording.source in self._cited) + _IF_SMALL * _is_small(rival.figure.value)
        if has_cjk(sentence) == has_cjk(rival.wording.text):
            return presumption
        shared = (term for term in _read(sentence)[1].intersection(rival.figure.near) if term.startswith("#"))
        return presumption + _IF_TRANSLATED * any(len(significant_digits(term)) > 1 for term in shared)

    def _support(self, ours: Figure, context: set[str], terms: set[str], enough: float) -> float:
        """The likeness of the closest figure that agrees. Sources that the draft does not credit are read last."""
        if_same = _PER_SAME_DIGIT * max(0, len(significant_digits(ours.value.shown)) - 1)

        def support(one: _Sourced) -> float:
            if not ours.value.is_fair_for(one.figure.value):
                return 0
            return self._likeness(ours, context, one) + if_same * (_key(ours.value) == _key(one.figure.value))

        if (near := max([0, *map(support, self._figures)])) > enough:
            return near
        words = [(term,) for term in sorted(terms) if not term.startswith("#")]
        chunks = self._corpus.search(words, 12)
        chunks += self._corpus.search([token_terms(ours.value.shown) + ours.counts[:1]], 8)
        elsewhere = (one for source, layer, at in chunks for one in self._read_layer(source, layer, at, at + 12))
        return max([near, *(_UNUSED_SHARE * support(one) for one in elsewhere)])

    def _likeness(self, ours: Figure, context: set[str], source: _Sourced) -> float:
        theirs = source.figure
        likeness = _SAME_NOUN * any(map(_is_same_noun, ours.counts[:1], theirs.counts))
        for term in sorted(context & source.context):
            # A figure is as telling as it is exact.
            weight = 1.5 * min(4, len(significant_digits(term))) if term.startswith("#") else self._corpus.weight(term)
            likeness += (weight + 0.5) * ours.near.get(term, _IN_CONTEXT) * theirs.near.get(term, _IN_CONTEXT)
        return likeness


def _in_turns(rankings: list[list[Rival]]) -> list[Rival]:
    """One for each passage, from each figure's ranking in turn."""
    of_passage: dict[SourceWording, Rival] = {}
    for rival in filter(None, chain(*zip_longest(*sorted(rankings, key=lambda ranking: -ranking[0].lead)))):
        of_passage.setdefault(rival.wording, rival)
    return list(of_passage.values())[:_MOST_RIVALS]


@lru_cache(maxsize=20_000)
def _read(text: str) -> tuple[list[Figure], set[str]]:
    """Its figures and its terms. A figure is a term too, however it is written."""
    values = placed_values(text)
    in_values = {start + offset for start, value in values.items() for offset in range(len(value.shown))}
    terms = {token.start: token.term for token in placed_tokens(text) if token.term and token.start not in in_values}
    terms = dict(sorted((terms | {start: _key(value) for start, value in values.items()}).items()))
    return [_figure(text, start, value, terms) for start, value in values.items()], set(terms.values())


def _figure(text: str, start: int, value: Value, terms: dict[int, str]) -> Figure:
    near: dict[str, float] = {}
    sides = []
    for places in ([at for at in terms if at > start], [at for at in reversed(terms) if at < start]):
        steps, in_clause = 0.0, []
        for at in places[:40]:
            breaks = len(_CLAUSE_BREAK.findall(text, min(at, start), max(at, start)))
            near[terms[at]] = max(near.get(terms[at], _IN_CONTEXT), _PER_TERM**steps * _PER_CLAUSE ** min(breaks, 2))
            steps += _CJK_STEP if has_cjk(terms[at]) else 1
            if not breaks and not terms[at].startswith("#"):
                in_clause.append(terms[at])
        sides.append(in_clause[:3])
    following = text[start + len(value.shown) :][:1]
    is_item = value.shown.isdigit() and start < 3 and following in ".)"
    is_name = is_item or value.shown.lower() == "one" or _MAY_BE_A_YEAR.fullmatch(value.shown)
    is_amount = value.kind == "number" and bool(value.measure or not is_name)
    is_year = value.kind == "date" and value.shown.isdigit()
    return Figure(value, start, near, sides[0] or sides[1], is_amount or is_year)


def _is_small(value: Value) -> bool:
    return not value.measure and (value.shown.isalpha() or len(value.shown) == 1)


def _is_comparable(theirs: Figure, ours: Figure) -> bool:
    """A unit may be left out, or be one that amem does not know. A small count must be of the same noun."""
    one, other = theirs.value, ours.value
    if one.kind == "number" and not theirs.is_amount:
        return False
    if _is_small(one) and _is_small(other) and not (_is_translated(ours, theirs) or _counts_the_same(ours, theirs)):
        return False
    is_same_measure = one.measure == other.measure or not (one.measure and other.measure)
    return is_same_measure and (one.kind == "date") == (other.kind == "date")


def _is_plausible(one: Value, other: Value) -> bool:
    """A slip seldom changes the unit, or more than the place of the decimal point."""
    less, more = sorted(map(_amount, (one, other)))
    return one.measure == other.measure and more <= _MOST_APART * less


def _amount(value: Value) -> float:
    return 1 if value.kind == "date" else float(value.parts[0] or 0)


def _key(value: Value) -> str:
    return f"#{value.measure} {value.parts[0]}"


def _could_refute(source: _Sourced, ours: Figure) -> bool:
    """It is another amount in the same unit. A range often spans several sources, so only a range refutes one."""
    mine, other, theirs = ours.value, source.figure.value, source.figure
    if not source.is_stated or mine.in_range != other.in_range or mine.is_fair_for(other):
        return False
    # `Max 8 stores` looks like a name with its version.
    if not (theirs.is_amount or (other.shown.isdigit() and ours.counts[:1] == theirs.counts[:1] != [])):
        return False
    is_other_unit = mine.measure == other.measure and mine.shown.split()[0] == other.shown.split()[0]
    return _is_plausible(other, mine) or is_other_unit


def _is_translated(ours: Figure, theirs: Figure) -> bool:
    return has_cjk("".join(ours.counts[:1])) != has_cjk("".join(theirs.counts[:1]))


def _counts_the_same(ours: Figure, theirs: Figure) -> bool:
    if ours.value.measure or (_is_translated(ours, theirs) and min(_amount(ours.value), _amount(theirs.value)) >= 10):
        return True
    pairs = (*product(ours.counts[:1], theirs.counts), *product(ours.counts, theirs.counts[:1]))
    return any(_is_same_noun(*pair) for pair in pairs)


def _is_same_noun(one: str, other: str) -> bool:
    """Or an abbreviation of it, such as `msg` or `char`."""
    short, full = sorted((one, other), key=len)
    letters = iter(full)
    return short == full or (3 <= len(short) <= 4 and short[0] == full[0] and all(one in letters for one in short))
