"""The links between similar notes, found without comparing all pairs.

A note is listed under its heaviest terms, and only the notes that a term weighs most in are compared through it.
Practical notes meet only their like, so that an essay on a subject never stands in for a capture of a job.
"""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from itertools import chain, islice

from amem.skills.find.similarity import may_be_one_job, same_job
from amem.skills.find.store import Store
from amem.skills.find.vectors import Vector

LISTED_TERMS = 12
NOTES_PER_TERM = 20
# What two notes must share in those terms, in times the least similarity. In a large vault, more do so by chance.
_WORTH_COMPARING = 0.6
_WORTH_COMPARING_IF_LARGE = 1.5
_LARGE_VAULT_NOTES = 1000


class Neighbours:
    """For one pass. What it reads from the store stays in memory, and what it changes is written back."""

    def __init__(self, store: Store, least: float) -> None:
        self._store, self._least = store, least
        self._worth_comparing = 0.0
        self._vectors: dict[int, tuple[bool, Vector] | None] = {}
        self._leaders: dict[str, dict[int, int]] = {}
        self._links: dict[int, dict[int, int]] = {}

    def vector(self, node: int) -> Vector | None:
        return found[1] if (found := self._stored(node)) else None

    def links(self, node: int) -> dict[int, int]:
        if node not in self._links:
            row = self._store.db.execute("select links from links where node = ?", (node,)).fetchone()
            self._links[node] = dict(json.loads(row[0])) if row else {}
        return self._links[node]

    def rebuild(self, vectors: dict[int, tuple[bool, Vector]]) -> None:
        self._set_bar()
        self._store.clear("vectors", "postings", "links")
        self._insert(vectors)
        self._links = {node: {} for node in vectors}
        for node, links in self._links.items():
            for other, strength in self._compare(node, after=node):
                links[other] = self._links[other][node] = strength
        self._save_links(vectors)

    def replace(self, nodes: Collection[int], vectors: dict[int, tuple[bool, Vector]]) -> set[int]:
        """Give these notes their new vectors, or none. Returns every note whose links have changed."""
        self._set_bar()
        old = [posting for node in nodes for posting in self._postings(node)]
        terms = {term for term, _, _ in old}.union(term for new in vectors.values() for term, _ in _listed(*new))
        before = {term: self._leading(term) for term in terms}
        self._store.db.executemany("delete from postings where term = ? and weight = ? and node = ?", old)
        self._store.delete(nodes, "vectors")
        self._vectors.update(dict.fromkeys(nodes))
        self._insert(vectors)
        self._leaders.clear()
        touched: set[int] = set()
        for node in set(nodes).union(*(before[term].keys() ^ self._leading(term).keys() for term in terms)):
            was, now = self.links(node), dict(self._compare(node))
            for other in {other for other, _ in was.items() ^ now.items()}:
                touched.update((node, other))
                if other in now:
                    self.links(other)[node] = now[other]
                else:
                    del self.links(other)[node]
            self._links[node] = now
        self._store.delete(touched, "links")
        self._save_links(touched)
        return touched

    def _set_bar(self) -> None:
        is_large = (self._store.meta("weighed") or 0) > _LARGE_VAULT_NOTES
        self._worth_comparing = self._least * (_WORTH_COMPARING_IF_LARGE if is_large else _WORTH_COMPARING)

    def _stored(self, node: int) -> tuple[bool, Vector] | None:
        if node not in self._vectors:
            row = self._store.db.execute("select is_practical, vector from vectors where node = ?", (node,)).fetchone()
            self._vectors[node] = (row[0], Vector.from_bytes(row[1])) if row else None
        return self._vectors[node]

    def _postings(self, node: int) -> list[tuple[str, int, int]]:
        return [(term, weight, node) for term, weight in _listed(*found)] if (found := self._stored(node)) else []

    def _insert(self, vectors: dict[int, tuple[bool, Vector]]) -> None:
        self._vectors.update(vectors)
        rows = ((node, is_practical, vector.to_bytes()) for node, (is_practical, vector) in vectors.items())
        self._store.db.executemany("insert into vectors values (?, ?, ?)", rows)
        by_term = defaultdict(list)
        for node, found in vectors.items():
            for term, weight in _listed(*found):
                by_term[term].append((term, weight, node))
        postings = chain.from_iterable(sorted(by_term.pop(term)) for term in sorted(by_term))
        self._store.db.executemany("insert into postings values (?, ?, ?)", postings)

    def _leading(self, term: str) -> dict[int, int]:
        if term not in self._leaders:
            query = "select node, weight from postings where term = ? order by weight desc, node desc limit ?"
            self._leaders[term] = dict(self._store.db.execute(query, (term, NOTES_PER_TERM)).fetchall())
        return self._leaders[term]

    def _compare(self, node: int, after: int = -1) -> Iterator[tuple[int, int]]:
        if not (found := self._stored(node)):
            return
        promise: dict[int, int] = defaultdict(int)
        for term, weight in _listed(*found):
            if node in (leaders := self._leading(term)):
                for other, other_weight in leaders.items():
                    if other > after:
                        promise[other] += weight * other_weight
        promise.pop(node, None)
        for other in [other for other, part in promise.items() if part >= self._worth_comparing]:
            vector = self.vector(other)
            if vector and may_be_one_job(found[1], vector, strength := same_job(found[1], vector), self._least):
                yield other, strength

    def _save_links(self, nodes: Iterable[int]) -> None:
        rows = ((node, json.dumps(list(self._links[node].items()))) for node in nodes if self._links[node])
        self._store.db.executemany("insert into links values (?, ?)", rows)


def _listed(is_practical: bool, vector: Vector) -> list[tuple[str, int]]:
    heaviest = islice(vector.weights.items(), LISTED_TERMS)
    return list(heaviest) if is_practical else [(f"-{term}", weight) for term, weight in heaviest]
