"""Traceable ideas: the stretch of each source that a span of a draft comes closest to, and how strongly."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Literal, NamedTuple

from amem.distill.lexicon import COMMON, RARE, UNKNOWN
from amem.distill.library import Library, Spot
from amem.distill.mentions import Sentence, marked_phrases
from amem.distill.passages import Passage
from amem.distill.tokens import Token, is_number, tokens
from amem.evidence.words import has_cjk

Kind = Literal["wording", "term", "number", "paraphrase"]
# Scores are sums of surprise, in nats, less what chance would give two stretches of that length.
FAINT = 5.0
LIKELY = 10.0
STRONG = 19.0
_CHANCE_PER_TERM = 0.2
_PAIR_BONUS = 1.0
_OWN_PAIR_BONUS = 2.0
_MOST_PASSAGES = 4
_REACH = 12
_QUERY_TERMS = 24
_KEPT_HITS = 8
_COINS = re.compile(
    r"\b(?:(?:I|we)(?: \w+){0,2} (?:call|term|name)\w*|dubb\w+|coin\w+|nicknamed)\b[^.]{0,40}$|称之?为.?$", re.I
)
_NAMES = re.compile(r"\b(?:call(?:ed|s)|named|known as|termed)\b(?: (?:it|this|the|an?))*[ \"“'*_`\[]+$|叫做?.?$", re.I)
_IDENTIFIER = re.compile(r"[a-z][A-Z]|\w(?:_|::)\w|[a-z]\.[a-z]\w+\(|\w\+\w|\w\w\.[a-z]{1,4}$")
_LABEL_NOUNS = frozenset(
    token.term
    for token in tokens("pattern loop principle rule law effect method model problem paradox trap test invariant")
)


class Echo(NamedTuple):
    """Something that the draft and only this source have."""

    kind: Kind
    text: str  # in the source's words
    sentence: int
    passage: int
    strength: float  # 1 or more is enough by itself


class Hit(NamedTuple):
    source: int
    layer: int
    score: float
    first: int  # sentences of the span
    last: int
    passages: list[tuple[int, float]]  # those that the draft leans on, the closest first, each with its share
    echoes: list[Echo]
    shared: list[str]  # the most telling words in common

    @property
    def strength(self) -> float:
        return max((echo.strength for echo in self.echoes), default=0)


class IdeaFinder:
    """For one span. `hidden` are the stretches of its sentences that name a source, and so are no idea."""

    def __init__(self, library: Library, sentences: list[Sentence], hidden: Sequence[tuple[int, int, int]]) -> None:
        self._library = library
        self._sentences = sentences
        self._tokens = [
            [
                Token("", "", token.start, token.end)
                if any(at == position and start <= token.start < end for at, start, end in hidden)
                else token
                for token in sentence.tokens
            ]
            for position, sentence in enumerate(sentences)
        ]
        self._terms = [[token.term for token in found if token.term] for found in self._tokens]
        known = {term for terms in self._terms for term in terms if library.count(term)}
        self._weights = {term: library.weight(term) for term in known}
        self._sets = [known.intersection(terms) for terms in self._terms]
        self._pairs = [{pair for pair in pairwise(terms) if known.issuperset(pair)} for terms in self._terms]

    def candidates(self, source: int | None = None) -> list[Spot]:
        spots = self._library.search(self._telling(set(self._weights)), 12, source)
        for terms, pairs in zip(self._sets, self._pairs, strict=True):
            telling = sorted(pair for pair in pairs if self._sum(pair) >= 3)
            spots += self._library.search([*self._telling(terms), *telling[:_QUERY_TERMS]], 5, source)
        return list(dict.fromkeys(spots))

    def _telling(self, terms: set[str]) -> list[tuple[str]]:
        ranked = sorted(terms, key=lambda term: (-self._weights[term], term))[:_QUERY_TERMS]
        return [(term,) for term in ranked if self._weights[term] >= 1]

    def _sum(self, terms: Sequence[str] | set[str]) -> float:
        return math.fsum(self._weights.get(term, 0) for term in set(terms))

    def hits(self, spots: list[Spot]) -> list[Hit]:
        nearby: dict[tuple[int, int], set[int]] = defaultdict(set)
        for spot in spots:
            nearby[spot.source, spot.layer].update(range(max(0, spot.passage - 2), spot.passage + _REACH))
        found = [hit for key, positions in sorted(nearby.items()) for hit in self._layer_hits(*key, sorted(positions))]
        ranked = sorted(found, key=lambda hit: (hit.strength < 1, -hit.score))
        # The layers of one source must not crowd out its rivals.
        kept: list[Hit] = []
        for hit in ranked:
            sources = {other.source for other in kept}
            if (
                sum(other.source == hit.source for other in kept) < 5
                if hit.source in sources
                else len(sources) < _KEPT_HITS
            ):
                kept.append(hit)
        return kept

    def _layer_hits(self, source: int, layer: int, positions: list[int]) -> Iterator[Hit]:
        passages = self._library.passages(source, layer)
        gains = {at: self._gains(source, passages[at], at) for at in positions if at < len(passages)}
        free = set(range(len(self._sentences)))
        for _ in range(2):
            best = max(self._windows(passages, gains, free), default=None)
            if best is None or (best[1] < FAINT and not best[0]):
                return
            _, score, first, last, start, end = best
            yield self._hit(
                source, layer, score, range(first, last + 1), {at: gains[at] for at in range(start, end + 1)}
            )
            free -= set(range(first, last + 1))

    def _gains(self, source: int, passage: Passage, position: int) -> "_Gains":
        terms = passage.terms.split(" ")
        gains = _Gains(len(terms), {}, [])
        if self._weights.keys().isdisjoint(terms):
            return gains
        pairs = set(pairwise(terms))
        discount = 1 if passage.kind != "code" else 0.6
        for at, (its_terms, its_pairs) in enumerate(zip(self._sets, self._pairs, strict=True)):
            shared = its_terms.intersection(terms)
            values = {term: self._weights[term] * discount for term in shared}
            in_a_row = sorted(its_pairs & pairs)
            for pair in in_a_row:
                is_own = self._sum(pair) >= 2 and not self._library.others_with(pair, source)
                values[" ".join(pair)] = (
                    (_OWN_PAIR_BONUS if is_own else _PAIR_BONUS) * discount / (1 + has_cjk(pair[0]))
                )
            if in_a_row or any(self._weights[term] > 2.5 for term in shared):
                for echo in self._echoes(source, passage, position, at):
                    gains.echoes.append(echo)
                    values[f"{echo.kind}:{echo.text.lower()}"] = min(echo.strength, 1) * 8
            if values:
                gains.values[at] = values
        return gains

    def _windows(
        self, passages: list[Passage], gains: dict[int, "_Gains"], free: set[int]
    ) -> Iterator[tuple[bool, float, int, int, int, int]]:
        """Each pair of a few sentences and a few passages that begins and ends on something shared."""
        sizes = [len(terms) for terms in self._terms]
        for start, opening in gains.items():
            if free.isdisjoint(opening.values):
                continue
            by_sentence: dict[int, dict[str, float]] = defaultdict(dict)
            size, decisive = 0, set()
            for end in range(start, start + _MOST_PASSAGES):
                if end not in gains or passages[end].section != passages[start].section:
                    break
                size += gains[end].size
                if free.isdisjoint(gains[end].values):
                    continue
                for at, values in gains[end].values.items():
                    by_sentence[at].update(values)
                decisive |= {echo.sentence for echo in gains[end].echoes if echo.strength >= 1}
                if not decisive and sum(sum(values.values()) for values in by_sentence.values()) < FAINT + 2:
                    continue
                for first in sorted(free & by_sentence.keys()):
                    merged: dict[str, float] = {}
                    for last in range(first, len(sizes)):
                        if last not in free:
                            break
                        if last in by_sentence:
                            merged |= by_sentence[last]
                            chance = _CHANCE_PER_TERM * math.sqrt(size * sum(sizes[first : last + 1]))
                            is_decisive = any(first <= at <= last for at in decisive)
                            yield is_decisive, round(math.fsum(merged.values()) - chance, 2), first, last, start, end

    def _hit(self, source: int, layer: int, score: float, sentences: range, gains: dict[int, "_Gains"]) -> Hit:
        merged = {
            position: {key: value for at in sentences for key, value in its.values.get(at, {}).items()}
            for position, its in gains.items()
        }
        shares = [(position, round(math.fsum(values.values()), 2)) for position, values in merged.items() if values]
        echoes = {echo.text: echo for its in gains.values() for echo in its.echoes if echo.sentence in sentences}
        passages = self._library.passages(source, layer)
        written = {
            token.term: token.term if has_cjk(token.term) else passages[position].text[token.start : token.end]
            for position, values in merged.items()
            for token in tokens(passages[position].text)
            if token.term in values
        }
        return Hit(
            source,
            layer,
            score,
            sentences[0],
            sentences[-1],
            sorted(shares, key=lambda share: -share[1]),
            sorted(echoes.values(), key=lambda echo: -echo.strength),
            [written[term] for term in sorted(written, key=lambda term: -self._weights[term])[:5]],
        )

    def _echoes(self, source: int, passage: Passage, position: int, at: int) -> Iterator[Echo]:
        theirs = tokens(passage.text)
        for first, start, size in _runs(self._tokens[at], theirs):
            run = theirs[start : start + size]
            content = [token for token in run if token.term]
            if not content:
                continue
            judged = [
                self._wording(source, passage, run),
                *self._coinages(source, passage, run, self._sentences[at], first),
            ]
            yield from (Echo(kind, text, at, position, round(value, 2)) for kind, text, value in judged if value >= 0.3)
        if passage.kind != "code":
            for text, value in self._figures(source, passage, theirs, at):
                yield Echo("number", text, at, position, value)

    def _wording(self, source: int, passage: Passage, run: list[Token]) -> tuple[Kind, str, float]:
        terms = [token.term for token in run if token.term]
        scale = 2 if has_cjk(run[0].word) else 1
        inner = [position for position, token in enumerate(run) if token.term]
        # A small word at either end, such as `the`, is often there by chance.
        size, content = (len(run) + inner[-1] - inner[0] + 1) / 2 / scale, len(terms) / scale
        if size < 4 or content < 2:
            return "wording", "", 0
        text = passage.text[run[0].start : run[-1].end]
        # Each further word in the same order is unlikelier, whatever the word. A row of nouns is often just a name.
        surprise = self._sum(terms) + 2.2 * (size - 3) + (0 if size > content else -2)
        is_name = sum(passage.text[token.start].isupper() for token in run) >= max(content - 1, 3)
        strength = surprise / 16 * (0.5 if passage.kind in ("code", "heading") or is_name else 1)
        if size < 4.5 or content < 3:
            strength = min(strength, 0.7)
        others = self._library.others_with(terms, source) if strength >= 0.3 else 0
        return "wording", text, min(strength, 0.9) / others if others else strength

    def _coinages(
        self, source: int, passage: Passage, run: list[Token], sentence: Sentence, first: int
    ) -> Iterator[tuple[Kind, str, float]]:
        """Names in a run of shared words: those that the source sets apart, and those that no dictionary has."""
        marked = marked_phrases(passage.raw) if passage.kind != "code" else set()
        longest = 8 if has_cjk(run[0].word) else 4
        start = 0
        while start < len(run):
            best = (0.0, 1, "")
            for end in range(start + 1, min(start + longest, len(run)) + 1) if run[start].term else ():
                part = run[start:end]
                if part[-1].term or has_cjk(part[-1].word):
                    text = passage.text[part[0].start : part[-1].end]
                    value = self._coinage(
                        passage, part, marked, sentence.written(first + start, first + end), first + start
                    )
                    terms = [token.term for token in part[: -1 if has_cjk(text) else None] if token.term]
                    if value and value >= best[0] and terms and not self._library.others_with(terms, source):
                        best = (value, end - start, text)
            yield "term", best[2], best[0]
            start += best[1]

    def _coinage(
        self, passage: Passage, part: list[Token], marked: set[tuple[str, ...]], drafted: str, drafted_at: int
    ) -> float:
        text = passage.text[part[0].start : part[-1].end]
        terms = {token.term for token in part} - {""}
        if any(map(is_number, terms)):
            return 0
        before = passage.text[max(0, part[0].start - 70) : part[0].start]
        is_marked = tuple(token.word for token in part) in marked and bool(before.strip())
        is_coined = _COINS.search(before) and (is_marked or re.search(r"\b(?:this|it|the|them|an?) $", before))
        is_named = passage.kind != "code" and bool(_NAMES.search(before))
        zipf = min(map(self._library.lexicon.zipf, terms))
        if has_cjk(text):
            return (1 if is_coined or is_named else 0.7) if is_marked and len(part) >= 3 else 0
        is_capital = part[0].start > 0 and drafted_at > 0 and text.istitle() and drafted.istitle()
        if " " not in text and text.lower() == drafted.lower():
            if len(terms) > 1 and text.count("-") >= 2 and zipf < COMMON and passage.kind != "code":
                return 1
            if (zipf == UNKNOWN and len(text) >= 5) or (_IDENTIFIER.search(text) and (zipf < RARE or len(terms) > 1)):
                return 1 if is_coined or is_named or is_marked else 0.7
            if zipf < RARE and (is_coined or is_named or is_capital):
                return 1 if is_coined else 0.6
        if len(terms) < 2 or passage.kind == "code" or re.search(r"[,;:()]", text):
            return 0
        is_label = not _LABEL_NOUNS.isdisjoint(terms) and self._sum(terms) >= 4
        if is_coined or (is_capital and (is_marked or is_named or is_label)) or (is_marked and is_named):
            return 1
        if is_marked or is_named:
            return 0.6 if self._sum(terms) >= 4 else 0.3
        return 0.4 if is_capital else 0

    def _figures(self, source: int, passage: Passage, theirs: list[Token], at: int) -> Iterator[tuple[str, float]]:
        """A number with what it counts, such as `128 operations`."""
        content = [token for token in theirs if token.term]
        for position, (token, following) in enumerate(pairwise(content)):
            pair = (token.term, following.term)
            if is_number(token.term) and pair in self._pairs[at] and not self._library.others_with(pair, source):
                end = next((one for one in content[position + 1 : position + 3] if not is_number(one.term)), following)
                is_exact = self._library.lexicon.zipf(token.term) < COMMON
                is_precise = self._library.lexicon.zipf(token.term) <= 3.5 and following.start - token.end <= 1
                yield passage.text[token.start : end.end], 0.9 if is_precise else 0.7 if is_exact else 0.4


class _Gains(NamedTuple):
    size: int
    values: dict[int, dict[str, float]]  # for each sentence, what it shares with the passage
    echoes: list[Echo]


def _runs(ours: list[Token], theirs: list[Token]) -> Iterator[tuple[int, int, int]]:
    """(start in ours, start in theirs, length) of each longest row of equal words."""
    places = defaultdict(list)
    for position, token in enumerate(theirs):
        places[token.term if token.term and not has_cjk(token.word) else token.word].append(position)
    keys = [token.term if token.term and not has_cjk(token.word) else token.word for token in ours]
    first = 0
    while first < len(keys):
        size, start = 0, 0
        for position in places.get(keys[first], ())[:20]:
            length = 1
            while first + length < len(keys) and position + length in places.get(keys[first + length], ()):
                length += 1
            size, start = max((size, start), (length, position))
        if size:
            yield first, start, size
        first += size or 1
