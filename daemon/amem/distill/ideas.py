"""Traceable ideas: the stretch of each source that a span of a draft comes closest to, and how strongly."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from amem.distill.corpus import ChunkStart, Corpus
from amem.distill.mentions import DraftSentence
from amem.distill.passages import SourcePassage
from amem.distill.repeats import CONCLUSIVE, Repeat, RepeatFinder
from amem.text.words import Token, has_cjk, placed_tokens

# A score adds up the weights of the shared terms, less what two stretches of that length share by chance.
FAINT = 5.0
LIKELY = 10.0
STRONG = 17.0
_CHANCE_PER_TERM = 0.17
_PAIR_BONUS = 1.0
_OWN_PAIR_BONUS = 2.0
_REPEAT_BONUS = 7.0
_CODE_SHARE = 0.5
_RARE_WEIGHT = 2.5
_MOST_PASSAGES = 7
_REACH = 12
_QUERY_TERMS = 24
_KEPT_SOURCES = 6
_KEPT_PER_SOURCE = 8
_HITS_PER_LAYER = 3


class SourceHit(NamedTuple):
    """A few sentences of a span, and the passages of one source that they resemble."""

    source: int
    layer: int
    score: float
    first: int  # sentences of the span
    last: int
    passages: list[tuple[int, float]]  # those that the draft leans on, the closest first, each with its share
    repeats: list[Repeat]
    shared: list[str]  # the words in common, the rarest first

    @property
    def strength(self) -> float:
        return max((repeat.strength for repeat in self.repeats), default=0)


class _Gains(NamedTuple):
    size: int
    values: dict[int, dict[str, float]]  # for each sentence, what it shares with one passage
    repeats: list[Repeat]


class _Window(NamedTuple):
    is_decisive: bool
    score: float
    first: int
    last: int
    start: int  # passages
    end: int


class IdeaFinder:
    """For one span. `hidden` are the stretches of its sentences that name a source; they are not compared."""

    def __init__(self, corpus: Corpus, sentences: list[DraftSentence], hidden: Sequence[tuple[int, int, int]]) -> None:
        self._corpus = corpus
        self._sentences = sentences
        self._tokens = [_blanked(sentence, hidden) for sentence in sentences]
        content = [[token for token in found if token.term] for found in self._tokens]
        self._sizes = list(map(len, content))
        known = {token.term for found in content for token in found if corpus.count(token.term)}
        self._weights = {term: corpus.weight(term) for term in known}
        self._sets = [known.intersection(token.term for token in found) for found in content]
        # The parts of one identifier always come together, so they make no pair.
        self._pairs = [
            {
                (one.term, other.term)
                for one, other in pairwise(found)
                if known.issuperset((one.term, other.term))
                and sentence.text[one.end : other.start] not in ("_", "::", ".", "/")
            }
            for sentence, found in zip(sentences, content, strict=True)
        ]

    def hits(self, source: int | None = None) -> list[SourceHit]:
        nearby: dict[tuple[int, int], set[int]] = defaultdict(set)
        for chunk in self._candidates(source):
            nearby[chunk.source, chunk.layer].update(range(max(0, chunk.passage - 3), chunk.passage + _REACH))
        found = [hit for key, positions in sorted(nearby.items()) for hit in self._layer_hits(*key, sorted(positions))]
        # Limit the hits of each source, so that other sources keep a place.
        kept, counts = [], Counter[int]()
        for hit in sorted(found, key=lambda hit: (hit.strength < CONCLUSIVE, -hit.score)):
            if counts[hit.source] < _KEPT_PER_SOURCE if hit.source in counts else len(counts) < _KEPT_SOURCES:
                counts[hit.source] += 1
                kept.append(hit)
        return kept

    def _candidates(self, source: int | None) -> list[ChunkStart]:
        chunks = self._corpus.search(self._rarest(self._weights), 10, source)
        for terms, pairs in zip(self._sets, self._pairs, strict=True):
            weighty = sorted(pair for pair in pairs if self._sum(pair) >= 3)
            chunks += self._corpus.search([*self._rarest(terms), *weighty[:_QUERY_TERMS]], 4, source)
        return chunks

    def _rarest(self, terms: Iterable[str]) -> list[tuple[str]]:
        ranked = sorted(terms, key=lambda term: (-self._weights[term], term))[:_QUERY_TERMS]
        return [(term,) for term in ranked if self._weights[term] >= 1]

    def _sum(self, pair: tuple[str, str]) -> float:
        return self._weights[pair[0]] + self._weights[pair[1]]

    def _layer_hits(self, source: int, layer: int, positions: list[int]) -> Iterator[SourceHit]:
        passages = self._corpus.passages(source, layer)
        gains = {at: self._gains(source, passages[at], at) for at in positions if at < len(passages)}
        for _ in range(_HITS_PER_LAYER):
            best = max(self._windows(passages, gains), default=None)
            if best is None or (best.score < FAINT and not best.is_decisive):
                return
            taken = {at: gains[at] for at in range(best.start, best.end + 1)}
            yield self._hit(source, layer, best, taken)
            # Remove what this hit shares, so that the next one needs other sentences or other words.
            for at in range(best.first, best.last + 1):
                spent = {key for its in taken.values() for key in its.values.get(at, ())}
                for its in gains.values():
                    its.repeats[:] = (
                        repeat for repeat in its.repeats if repeat.sentence != at or _key(repeat) not in spent
                    )
                    if left := {key: value for key, value in its.values.pop(at, {}).items() if key not in spent}:
                        its.values[at] = left

    def _gains(self, source: int, passage: SourcePassage, position: int) -> _Gains:
        terms = passage.terms.split(" ")
        gains = _Gains(len(terms), {}, [])
        if passage.kind == "metadata" or self._weights.keys().isdisjoint(terms):
            return gains
        pairs, finder = set(pairwise(terms)), None
        share = _CODE_SHARE if "code" in (passage.kind, self._sentences[0].kind) else 1
        for at, (its_terms, its_pairs) in enumerate(zip(self._sets, self._pairs, strict=True)):
            shared = its_terms.intersection(terms)
            values = {term: self._weights[term] * share for term in shared if self._weights[term]}
            for pair in its_pairs & pairs:
                is_own = self._sum(pair) >= 2 and not self._corpus.others_with(pair, source)
                bonus = (_OWN_PAIR_BONUS if is_own else _PAIR_BONUS) * share
                values[" ".join(pair)] = bonus / 2 if has_cjk(pair[0]) else bonus
            if not its_pairs.isdisjoint(pairs) or any(self._weights[term] > _RARE_WEIGHT for term in shared):
                finder = finder or RepeatFinder(self._corpus, source, passage, position)
                for repeat in finder.find(self._sentences[at], self._tokens[at]):
                    gains.repeats.append(repeat)
                    values[_key(repeat)] = min(repeat.strength, CONCLUSIVE) ** 2 * _REPEAT_BONUS
            if values:
                gains.values[at] = values
        return gains

    def _windows(self, passages: list[SourcePassage], gains: dict[int, _Gains]) -> Iterator[_Window]:
        """Each pair of a few sentences and a few passages that begins and ends on something shared."""
        weighty = {
            position
            for position, its in gains.items()
            if any(sum(values.values()) >= 1.5 for values in its.values.values())
        }
        for start in sorted(weighty):
            by_sentence: dict[int, dict[str, float]] = defaultdict(dict)
            size, decisive = 0, set()
            for end in range(start, start + _MOST_PASSAGES):
                if end not in gains or passages[end].section != passages[start].section:
                    break
                size += gains[end].size
                for at, values in gains[end].values.items():
                    by_sentence[at].update(values)
                decisive |= {repeat.sentence for repeat in gains[end].repeats if repeat.strength >= CONCLUSIVE}
                if end in weighty and (decisive or sum(sum(its.values()) for its in by_sentence.values()) > FAINT + 2):
                    for first, last, total in _stretches(by_sentence):
                        chance = _CHANCE_PER_TERM * math.sqrt(size * sum(self._sizes[first : last + 1]))
                        is_decisive = bool(decisive) and any(first <= at <= last for at in decisive)
                        yield _Window(is_decisive, round(total - chance, 2), first, last, start, end)

    def _hit(self, source: int, layer: int, window: _Window, gains: dict[int, _Gains]) -> SourceHit:
        sentences = range(window.first, window.last + 1)
        merged = {
            position: {key: value for at in sentences for key, value in its.values.get(at, {}).items()}
            for position, its in gains.items()
        }
        shares = [(position, round(math.fsum(values.values()), 2)) for position, values in merged.items() if values]
        found = [repeat for its in gains.values() for repeat in its.repeats if repeat.sentence in sentences]
        repeats: dict[str, Repeat] = {}
        for repeat in sorted(found, key=lambda repeat: -repeat.strength):
            repeats.setdefault(repeat.text.lower(), repeat)
        passages = self._corpus.passages(source, layer)
        written = {
            token.term: token.term if has_cjk(token.term) else passages[position].text[token.start : token.end]
            for position, values in merged.items()
            for token in (placed_tokens(passages[position].text) if values else ())
            if values.get(token.term, 0) >= 0.8 and token.word != "percent"
        }
        return SourceHit(
            source,
            layer,
            window.score,
            window.first,
            window.last,
            sorted(shares, key=lambda share: -share[1]),
            list(repeats.values()),
            [written[term] for term in sorted(written, key=lambda term: -self._weights[term])[:12]],
        )


def _key(repeat: Repeat) -> str:
    return f"{repeat.kind}:{repeat.text.lower()}"


def _stretches(by_sentence: dict[int, dict[str, float]]) -> Iterator[tuple[int, int, float]]:
    """(first, last, what they share with the passages, each thing counted once) for each row of sentences."""
    sharing = sorted(by_sentence)
    for position, first in enumerate(sharing):
        merged: dict[str, float] = {}
        for last in sharing[position:]:
            merged |= by_sentence[last]
            yield first, last, math.fsum(merged.values())


def _blanked(sentence: DraftSentence, hidden: Sequence[tuple[int, int, int]]) -> list[Token]:
    spans = [(start, end) for at, start, end in hidden if at == sentence.position]
    return [
        token._replace(word="", term="") if any(start <= token.start < end for start, end in spans) else token
        for token in sentence.tokens
    ]
