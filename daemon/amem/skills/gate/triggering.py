"""Which description a request would pick. It compares words, and so only approximates a model's choice."""

import math
from collections import Counter
from collections.abc import Mapping

from amem.evidence.words import has_cjk, terms

PICKED_FROM = 0.45
# Words of any request and any description.
_EMPTY = frozenset(
    terms(
        "use user wants asks mentions skill help need please way thing things stuff task tasks various general work "
        "new specific certain 帮我 一下"
    )
)
_COMMON = frozenset(
    terms(
        "add change check create find fix get make open run set show write update remove delete start stop keep build "
        "install configure file files code app application project server service data test local process"
    )
)
UNRELATED_REQUESTS = (
    "Write a haiku about autumn",
    "Explain what this function does",
    "Fix the failing unit test",
    "Rename this variable everywhere",
    "Summarise this article in three sentences",
    "Translate this paragraph into Spanish",
    "Plan a weekend trip to the coast",
    "Draft a reply to this email",
    "Why is this query slow?",
    "Add a dark mode to the settings page",
    "What is the capital of Peru?",
    "帮我写一首关于春天的诗",
)


class Chooser:
    def __init__(self, descriptions: Mapping[str, str]) -> None:
        self._terms = {name: _stems(f"{name} {text}") for name, text in descriptions.items()}
        self._spread = Counter(term for known in self._terms.values() for term in known)

    def fit(self, request: str, name: str) -> float:
        """The share of the request that the description covers. Words that many descriptions have count less."""
        weights = {term: self._weight(term) for term in _stems(request)}
        covered = [weight for term, weight in weights.items() if term in self._terms[name]]
        # One word in common is chance, unless it is all that was asked.
        if not covered or len(covered) < min(2, len(weights)):
            return 0.0
        return round(math.fsum(covered) / math.fsum(weights.values()), 6)

    def pick(self, request: str) -> str | None:
        """None if no description fits well enough, or two fit equally."""
        fits = sorted(((self.fit(request, name), name) for name in self._terms), reverse=True)
        if not fits or fits[0][0] < PICKED_FROM or (len(fits) > 1 and math.isclose(fits[0][0], fits[1][0])):
            return None
        return fits[0][1]

    def _weight(self, term: str) -> float:
        # Pairs of CJK characters overlap, and every other pair straddles two words.
        size = 0.4 if term in _COMMON or has_cjk(term) or term.isdigit() else 1.0
        return size / math.sqrt(max(1, self._spread[term]))


def _stems(text: str) -> set[str]:
    return set(terms(text)) - _EMPTY
