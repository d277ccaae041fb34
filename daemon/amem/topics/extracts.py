"""The built-in writer: the passages that answer a question, word for word."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from amem.text import wording
from amem.text.copies import common_share, contained_share
from amem.text.passages import Passage
from amem.text.words import terms, words
from amem.topics.claims import exact_quote
from amem.topics.query import ResearchQuery
from amem.topics.texts import SourceText
from vault_schema.markdown import Block
from vault_schema.topic_claims import TopicQuote

MOST_EXTRACTS = 6
_PER_SOURCE = 3
_MOST_CHECKED = 200  # passages of one source
_MAX_SENTENCES = 3
_MAX_CHARS = 650
_MAX_CODE_LINES = 25
_LEAST_WORDS = 7
_LEAST_SHARE_OF_BEST = 0.6
_TIER_WEIGHT = {1: 1.1, 2: 1.05, 3: 1.0}
# How a passage is worded, and how much likelier that makes it to be an answer.
_WORDING_WEIGHTS = {
    wording.LEANS: 0.65,
    wording.REFERS_BACK: 0.85,
    wording.STORY: 0.7,
    wording.PREVIEW: 0.7,
    wording.ANSWER: 1.25,
    wording.EXPLAINS: 1.2,
}
_ERROR_OUTPUT = re.compile(r"^\W{0,4}(?:\w{0,40}(?:error|exception)|fatal|traceback)\b", re.I | re.M)
_ABOUT_TROUBLE = frozenset(terms("error exception fail failure crash bug"))


@dataclass(frozen=True)
class Extract:
    quote: TopicQuote
    origin: SourceText
    score: float


def find_extracts(query: ResearchQuery, texts: Sequence[SourceText]) -> list[Extract]:
    """Every passage that bears on the question, best first."""
    read = [(text, text.sentences) for text in texts]
    holding = Counter(term for _, found in read for one in found for term in query.terms.intersection(terms(one.text)))
    total = sum(len(found) for _, found in read)
    weights = {term: math.log(2 + total / (holding[term] + 2)) for term in query.terms}
    extracts = [
        Extract(quote, text, score * _TIER_WEIGHT[text.reference.tier] * 0.97**rank)
        for rank, (text, found) in enumerate(read)
        for quote, score in _extracts_of(query, weights, text, found)
    ]
    return sorted(extracts, key=lambda extract: -extract.score)


def _extracts_of(
    query: ResearchQuery, weights: dict[str, float], text: SourceText, found: list[Passage]
) -> Iterator[tuple[TopicQuote, float]]:
    def share(held: Iterable[str]) -> float:
        return sum(weights[term] for term in query.terms.intersection(held)) / (sum(weights.values()) or 1)

    title = set(terms(text.reference.plain_title))
    if not query.names <= title.union(terms(text.document.body.text)):
        return
    # A passage needs one more of the question's words if its title has none of them, or if this is a follow-up.
    is_aside = title.isdisjoint(query.terms)
    needed = min(len(query.terms) // 2 + 1 + (is_aside or bool(query.focus)), 4, len(query.terms))
    following = dict(pairwise(text.document.blocks))
    paragraphs: dict[Block, list[Passage]] = defaultdict(list)
    for sentence in found:
        paragraphs[sentence.block].append(sentence)
    options = []
    for block, own in paragraphs.items():
        labels = title.union(terms(own[0].heading))
        for first, last, prose, code in () if block.task else _windows(own, following.get(block)):
            said = set(terms(prose))
            held = said.union(terms(code))
            is_relevant = len(query.terms & (said | labels)) >= needed and query.focus <= held
            has_name = not query.names or not query.names.isdisjoint(said | labels)
            # Under a title that is on the question, a command is part of the answer whatever its words.
            if is_relevant and has_name and (query.terms & said or code):
                score = 0.3 * share(said) + 0.1 * share(held) + 0.2 * share(said | labels) + 0.4 * share(labels)
                options.append((score * _worth(query, prose, code), own[first:last], prose, code))
    used: set[Passage] = set()
    for score, run, prose, code in sorted(options, key=lambda option: -option[0])[:_MOST_CHECKED]:
        if used.isdisjoint(run):
            quote = exact_quote(text, prose, code, run[0].first_line)
            if isinstance(quote, str) and code and len(run) == 1:
                # The sentence holds a link, say. The code that it introduces can still be shown.
                quote, score = exact_quote(text, "", code, run[0].last_line), score * 0.9
            if isinstance(quote, TopicQuote):
                used.update(run)
                yield quote, score


def _worth(query: ResearchQuery, prose: str, code: str) -> float:
    worth = math.prod(weight for pattern, weight in _WORDING_WEIGHTS.items() if pattern.search(prose))
    if not code:
        return worth * (1 + min(len(prose), 300) / 3000)
    is_symptom = _ERROR_OUTPUT.search(code) and query.terms.isdisjoint(_ABOUT_TROUBLE)
    return worth * (0.5 if is_symptom else 1.25 - code.count("\n") / 100)


def _windows(own: list[Passage], after: Block | None) -> Iterator[tuple[int, int, str, str]]:
    """Runs of sentences that can stand alone, each with the code that it introduces."""
    code = after.text if after and after.kind == "code" and after.text.count("\n") < _MAX_CODE_LINES else ""
    for first in range(len(own)):
        for last in range(first + 1, min(first + _MAX_SENTENCES, len(own)) + 1):
            prose = " ".join(sentence.text for sentence in own[first:last])
            attached = code if last == len(own) else ""
            ending = prose.rstrip("*_\"'”’)")
            if len(prose) > _MAX_CHARS:
                break
            if attached or (not ending.endswith((":", "：", "?", "？", "…")) and len(words(prose)) >= _LEAST_WORDS):
                yield first, last, prose, attached


def choose(extracts: Sequence[Extract], most: int = MOST_EXTRACTS) -> list[Extract]:
    """The best that do not repeat each other, spread over the sources, each source's in the order it has them."""
    chosen: list[Extract] = []
    taken: Counter[str] = Counter()
    # 1 is a passage with every word of the question, under a title that has them too.
    left = [extract for extract in extracts if extract.score >= _LEAST_SHARE_OF_BEST * min(extracts[0].score, 1.1)]
    while left and len(chosen) < most:
        best = max(left, key=lambda extract: extract.score * 0.85 ** taken[extract.origin.path])
        chosen.append(best)
        taken[best.origin.path] += 1
        left = [one for one in left if taken[one.origin.path] < _PER_SOURCE and not repeats(one.quote, best.quote)]
    order = list(taken)
    return sorted(chosen, key=lambda extract: (order.index(extract.origin.path), extract.quote.first_line))


def repeats(one: TopicQuote, other: TopicQuote) -> bool:
    first, second = (set(words(f"{quote.text} {quote.code}")) for quote in (one, other))
    if one.path == other.path and one.first_line <= other.last_line and other.first_line <= one.last_line:
        return contained_share(first, second) >= 0.7
    return common_share(first, second) >= 0.8
