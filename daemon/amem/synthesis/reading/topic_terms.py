"""The words of a topic, and whether a text names it."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import groupby, pairwise

from amem.text.vague_words import EVERYDAY, FRAMING
from amem.text.words import stem, terms, tokens

_SHORT_TOPIC = 3
_LONG_TOPIC_SHARE = 0.66
_LONG_ENDING = 5
_LONG_NAME = re.compile(r"https?://\S+|[A-Za-z0-9]++(?:[-_/][A-Za-z0-9]++){2,}")
_CLAUSE_END = re.compile(r"[,;:()，；：]")
_QUOTED = re.compile(r"[\"“][^\"“”]*+[\"”]")
_ASIDE = re.compile(r" [—–→-] |[(（;；—]|\b(?:because|since|so that|which)\b")


@dataclass(frozen=True)
class TopicTerms:
    # Each stem, and how a word must begin to count for it. `token` is not `tokenization`, nor `resolve` a `resolver`.
    beginnings: Mapping[str, str]
    spellings: frozenset[str] = frozenset()  # its words as they were typed, in the singular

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
                ending = word[len(term) :] if word.isascii() else ""
                is_derived = len(ending) >= _LONG_ENDING or ending in ("er", "ers")
                beginnings[term] = word[: len(term) + 2] if is_derived else ""
        return cls(beginnings, frozenset(word.removesuffix("s") for word in words))

    @property
    def terms(self) -> frozenset[str]:
        return frozenset(self.beginnings)

    def held_by(self, text: str) -> frozenset[str]:
        lower = text.lower()
        return frozenset(term for term in self.terms.intersection(terms(text)) if self.beginnings[term] in lower)

    def spelt_in(self, text: str) -> frozenset[str]:
        """Those of its terms that the text has in the topic's own form. `source` is not `sourcing`."""
        said = tokens(self._without_names(text))
        alike = (word for word in said if not word.isascii() or word.removesuffix("s") in self.spellings)
        return self.terms.intersection(terms(" ".join(alike)))

    def _without_names(self, text: str) -> str:
        """`code-review-graph` is a name of its own, and not about code review."""
        return _LONG_NAME.sub(lambda found: found[0] if self.terms.issuperset(terms(found[0])) else ",", text)

    def is_covered(self, held: frozenset[str]) -> bool:
        """A short topic needs all its words, and a long one most."""
        count = len(self.beginnings)
        return bool(held) and len(held) >= (count if count <= _SHORT_TOPIC else math.ceil(_LONG_TOPIC_SHARE * count))

    def is_named(self, text: str, understood: frozenset[str] = frozenset()) -> bool:
        """The words must stand close together, since in a long sentence they also meet by chance."""
        held = self.held_by(text)
        if not held or not self.is_covered(held | understood):
            return False
        text = self._without_names(text)
        count = len(self.beginnings)
        if count > _SHORT_TOPIC:
            return self._meet(held, terms(text), 3 * count, understood)
        # In the topic's own order a word may have any ending. In another, `open source events` would be event sourcing.
        phrase = " ".join(term for term in self.beginnings if term not in understood)
        return any(
            f" {phrase} " in f" {' '.join(terms(clause))} "
            or self._meet(self.spelt_in(clause), terms(clause), count + 1, understood)
            for clause in _CLAUSE_END.split(text)
        )

    def _meet(self, held: frozenset[str], order: list[str], width: int, understood: frozenset[str]) -> bool:
        windows = (held.intersection(order[at : at + width]) for at in range(len(order)))
        return any(window and self.is_covered(window | understood) for window in windows)

    def is_main_point(self, sentence: str, understood: frozenset[str] = frozenset()) -> bool:
        """It is named before any aside or reason, and not just in a quoted title."""
        return self.is_named(_ASIDE.split(_QUOTED.sub(",", sentence))[0], understood)

    def is_subject(self, sentence: str) -> bool:
        """The sentence opens with the topic, after one modifier at most. `Tracks` or `Using` is none."""
        opening = tokens(_CLAUSE_END.split(sentence)[0])
        first = next((at for at, word in enumerate(opening) if self.held_by(word)), len(opening))
        before = [word for word in opening[:first] if word not in ("a", "an", "the", "our")]
        is_modifier = all(terms(word) and not word.endswith(("s", "ing", "ed")) for word in before)
        reach = " ".join(opening[first : first + 2 * len(self.beginnings)])
        return len(before) < 2 and is_modifier and self.is_main_point(sentence) and self.is_named(reach)

    def only_qualifies(self, sentence: str) -> bool:
        """Wherever it stands another word follows, as in `the sandbox model`, which is not about sandboxes."""
        clauses = (tokens(clause) for clause in _CLAUSE_END.split(sentence))
        following = (after for clause in clauses for word, after in pairwise([*clause, ""]) if self.held_by(word))
        return all(terms(word) and word.isascii() for word in following)
