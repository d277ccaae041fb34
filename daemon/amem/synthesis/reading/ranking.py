"""A topic, and how much each statement of a source is worth showing for it."""

import math
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from amem.evidence.clauses import names_in
from amem.synthesis.reading.statements import Statement
from amem.text import wording
from amem.text.passages import split_sentences
from amem.text.vague_words import FRAMING, GENERIC
from amem.text.words import terms

COVERED = 0.62
_FRAMING_WEIGHT = 0.12
_LEAST_WEIGHT = 0.67
_NEAR_LINES = 10
_LOOSE_REFERENCE = re.compile(
    r"\b(?:(?:this|these|those)(?! (?:week|month|year|quarter|sprint|days)\b)|that(?= (?:in|to|with|as|for"
    r"|by)\b|[.,:])"
    r"|(?:do|does|did|doing|to|of|in|with|for|from|on|into|at|by|turned|use|run|using|try|put|save|add|fix"
    r"|solve|means?) that(?! (?:the|you|i|we|a|it)\b)|the same (?:thing|way)"
    r"|instead(?! of)|too(?=[.!])|as well(?! as)|again|(?<=[`x] )there(?! (?:is|are|was)))\b",
    re.I,
)
_SHOWS_A_SAMPLE = re.compile(r"\b(?:look(?:s|ed)?(?: \w+)? like|for example|following contents)\b", re.I)
_UNSEEN = re.compile(r"\bthe (?:script|snippet|example|command|recipe)\b(?![ -](?:line|that|which|for))", re.I)
# `Run this command:` may be shown, since its code is shown with it.
_CODE_REFERENCE = re.compile(r"\b(?:this|these)(?: [\w`.-]+){0,3}:$|\bhere(?:'s|’s| is)\b", re.I)


@dataclass(frozen=True)
class TopicTerms:
    weights: Mapping[str, float]

    @classmethod
    def weighed(cls, rarities: Mapping[str, float]) -> "TopicTerms":
        """Words that only frame a topic weigh little: in `decisions about caching`, `caching` matters."""
        specific = [rarity for term, rarity in rarities.items() if term not in FRAMING]
        # A common word still counts: `travel` alone does not cover `time travel`.
        least = _LEAST_WEIGHT * max(specific or rarities.values(), default=0)
        framing = FRAMING if specific else frozenset()
        return cls(
            {
                term: _FRAMING_WEIGHT * least if term in framing else max(rarity, least)
                for term, rarity in rarities.items()
            }
        )

    @classmethod
    def of(cls, text: str) -> "TopicTerms":
        return cls.weighed(dict.fromkeys(terms(text), 1.0))

    @property
    def terms(self) -> frozenset[str]:
        return frozenset(self.weights)

    def coverage(self, held: Iterable[str]) -> float:
        total = sum(self.weights.values())
        return sum(self.weights[term] for term in sorted(self.terms.intersection(held))) / total if total else 0.0


def is_story(excerpt: Statement) -> bool:
    """True if it only sets the scene, as `I wanted to …` does."""
    return wording.STORY.search(excerpt.text) is not None and not wording.ANSWER.search(excerpt.text)


def rank_excerpts(statements: Sequence[Statement], topic: TopicTerms) -> dict[Statement, float]:
    """The excerpts of one source that stand alone and say something, best first."""
    if not statements:
        return {}
    ranking = _Ranking(statements)
    excerpts = dict.fromkeys(statement.excerpt for statement in statements)
    scores = {excerpt: ranking.worth(excerpt, topic) for excerpt in excerpts if ranking.can_show(excerpt)}
    return {excerpt: scores[excerpt] for excerpt in sorted(scores, key=lambda one: -scores[one]) if scores[excerpt] > 0}


class _Ranking:
    def __init__(self, statements: Sequence[Statement]) -> None:
        source = statements[0].source
        self._counts = Counter(term for one in statements for term in one.terms - GENERIC)
        self._title = source.title_terms - GENERIC
        self._code = [block for block in source.document.blocks if block.kind == "code"]
        self._punctuates = 2 * sum(_is_closed(one.text) for one in statements) > len(statements)

    def can_show(self, excerpt: Statement) -> bool:
        prose = re.sub(r"`[^`]*`", "x", excerpt.text)
        prose = _CODE_REFERENCE.sub("", prose) if excerpt.code else prose
        in_list = excerpt.passage.block.kind == "item"
        return (
            excerpt.stands_alone
            and len(excerpt.terms - GENERIC) > 1
            and (_is_closed(excerpt.text) or in_list or not self._punctuates)
            and not _LOOSE_REFERENCE.search(next(iter(split_sentences(prose)), ""))
            and not (wording.CHATTER.match(prose) or wording.SUBJECTLESS.match(prose))
            and not wording.POINTS_AWAY.search(prose)
            and not re.search(r"://|\[(?:\.\.\.|…)\]", prose)
            and (excerpt.code is not None or not _UNSEEN.search(prose))
        )

    def worth(self, excerpt: Statement, topic: TopicTerms) -> float:
        text, own = excerpt.text, excerpt.terms
        central = sum(math.log(self._counts[term]) for term in sorted(own) if self._counts[term]) / (len(own) + 4)
        titled = len(own & self._title) / max(len(self._title), 2)
        story = bool(wording.STORY.search(text))
        return (
            0.3
            + 0.8 * topic.coverage(own)
            + 1.2 * titled
            + 0.5 * min(central, 1.2)
            + 0.9 / (1 + excerpt.span.start / 3)
            + 0.4 * bool(wording.INSIGHT.search(text))
            + 0.5 * bool(wording.ANSWER.search(text) and (titled or excerpt.code))
            + 0.3 * bool(excerpt.code or re.search(r"[`\d]", text))
            + 0.15 * bool(names_in(text))
            - 0.9 * story
            - 0.7 * bool(excerpt.code and _SHOWS_A_SAMPLE.search(text))
            - 0.2 * bool(re.search(r"\b(?:I|[Mm]y|me)\b", text))
            - 0.4 * bool(wording.HEDGE.search(text))
            - 0.7 * bool(excerpt.passage.block.quoted and self._code)
            - 0.3 * (not _is_closed(text))
            - 0.7 * (len(own - GENERIC) < 6 and not excerpt.code and not excerpt.source.date)
            - 0.3 * (len(text) > 280)
            - self._reliance_on_code(excerpt)
        )

    def _reliance_on_code(self, excerpt: Statement) -> float:
        """`The --rm option ensures …` explains code above it, which the reader of an excerpt has not seen."""
        above = bisect_left(self._code, excerpt.passage.first_line, key=lambda block: block.first_line)
        if not above or excerpt.passage.first_line - self._code[above - 1].last_line > _NEAR_LINES:
            return 0
        spans = re.findall(r"`([^`]+)`", excerpt.text)
        explains = any(span.removesuffix("()") in self._code[above - 1].text for span in spans)
        definite = re.match(r"(?:Note (?:that|how) )?(?:[Tt]he |`)", excerpt.text) is not None
        return 0.3 + 0.5 * (explains and not excerpt.code) + 0.6 * definite


def _is_closed(text: str) -> bool:
    return text.rstrip("\"'”’)").endswith((".", "!", ":", "。", "！", "："))
