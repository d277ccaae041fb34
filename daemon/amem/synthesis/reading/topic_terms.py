"""The words of a topic, and whether a text names it."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import groupby

from amem.text.vague_words import EVERYDAY, FRAMING
from amem.text.words import stem, terms, tokens

_SHORT_TOPIC = 3
_LONG_TOPIC_SHARE = 0.66
_LONG_ENDING = 5
_LONG_NAME = re.compile(r"https?://\S+|[A-Za-z0-9]++(?:[-_/][A-Za-z0-9]++){2,}")
_CLAUSE_END = re.compile(r"[,;:()，；：]")


@dataclass(frozen=True)
class TopicTerms:
    # Each stem, and how a word must begin to count for it. `token` has the stem of `tokenization`, but not its sense.
    beginnings: Mapping[str, str]

    @classmethod
    def of(cls, text: str, *, loosely: bool = False) -> "TopicTerms":
        """`decisions about caching` is about caching. `Docker tips` keeps both words, unless read `loosely`."""
        phrases = [list(run) for is_phrase, run in groupby(tokens(text), lambda word: bool(terms(word))) if is_phrase]
        telling = [phrase for phrase in phrases if not FRAMING.issuperset(map(stem, phrase))] or phrases
        words = [word for phrase in telling for word in phrase]
        if loosely and len(words) > 1 and stem(words[-1]) in FRAMING:
            words.pop()
        if len(words) > _SHORT_TOPIC:
            words = [word for word in words if stem(word) not in FRAMING | EVERYDAY] or words
        beginnings = {}
        for word in words:
            for term in terms(word):
                is_derived = word.isascii() and len(word) - len(term) >= _LONG_ENDING
                beginnings[term] = word[: len(term) + 2] if is_derived else ""
        return cls(beginnings)

    @property
    def terms(self) -> frozenset[str]:
        return frozenset(self.beginnings)

    def held_by(self, text: str) -> frozenset[str]:
        lower = text.lower()
        return frozenset(term for term in self.terms.intersection(terms(text)) if self.beginnings[term] in lower)

    def is_covered(self, held: frozenset[str]) -> bool:
        """A short topic needs all its words, and a long one most."""
        count = len(self.beginnings)
        return bool(held) and len(held) >= (count if count <= _SHORT_TOPIC else math.ceil(_LONG_TOPIC_SHARE * count))

    def is_named(self, text: str, understood: frozenset[str] = frozenset()) -> bool:
        """The words must stand close together, since in a long sentence they also meet by chance."""
        held = self.held_by(text)
        if not held or not self.is_covered(held | understood):
            return False
        # `code-review-graph` is a name of its own, and not about code review.
        text = _LONG_NAME.sub(lambda found: found[0] if self.terms.issuperset(terms(found[0])) else ",", text)
        count = len(self.beginnings)
        clauses, width = (_CLAUSE_END.split(text), count + 1) if count <= _SHORT_TOPIC else ([text], 3 * count)
        orders = map(terms, clauses)
        windows = (held.intersection(order[at : at + width]) for order in orders for at in range(len(order)))
        return any(window and self.is_covered(window | understood) for window in windows)
