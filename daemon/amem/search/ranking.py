"""One order from keyword scores and vectors."""

from dataclasses import dataclass, field

from amem.search.filters import Sieve
from amem.search.keywords import Matches
from amem.search.query import Query
from amem.search.results import Ranking
from amem.vault.vault import Vault


@dataclass(slots=True)
class Ranked:
    scores: dict[int, float]
    method: Ranking = "keyword"
    similarities: dict[int, float] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)

    def keys(self) -> list[int]:
        return sorted(self.scores, key=self.scores.__getitem__, reverse=True)


def rank(vault: Vault, query: Query, matches: Matches, sieve: Sieve, limit: int) -> Ranked:
    best = max(matches.scores.values(), default=1)
    return Ranked({key: score / best for key, score in matches.scores.items()})
