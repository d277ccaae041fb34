"""Each note's nearest notes, found without comparing all pairs.

A note is listed under its heaviest terms, and meets only the notes in which those terms weigh most.
"""

import json
import marshal
from collections import defaultdict
from collections.abc import Collection, Iterable
from itertools import chain, islice

from amem.skills.find.store import AMONG, ClusterStore
from amem.skills.find.vectors import Vector

LISTED_TERMS = 14
NOTES_PER_TERM = 24
NEAREST = 12

Nearest = list[tuple[int, int]]  # (node, likeness), the most alike first


class Neighbours:
    """For one pass. Links join the notes that the rule may group, where they are at least `least` alike."""

    def __init__(self, store: ClusterStore, least: float) -> None:
        self._store, self._least = store, least
        self._vectors: dict[int, Vector] = {}
        self._leaders: dict[str, list[tuple[int, int]]] = {}
        self._links: dict[int, dict[int, int]] = {}

    def vector(self, node: int) -> Vector:
        if node not in self._vectors:
            row = self._store.db.execute("select vector from vectors where node = ?", (node,)).fetchone()
            self._vectors[node] = marshal.loads(row[0]) if row else {}
        return self._vectors[node]

    def links(self, node: int) -> dict[int, int]:
        if node not in self._links:
            row = self._store.db.execute("select links from links where node = ?", (node,)).fetchone()
            self._links[node] = dict(json.loads(row[0])) if row else {}
        return self._links[node]

    def rebuild(self, vectors: dict[int, Vector]) -> dict[int, Nearest]:
        self._store.clear("vectors", "postings", "links", "nearest")
        self._links = {node: {} for node in vectors}
        nearest = self._insert(vectors, is_whole_vault=True)
        self._save_links(vectors)
        return nearest

    def replace(self, nodes: Collection[int], vectors: dict[int, Vector]) -> tuple[dict[int, Nearest], set[int]]:
        """Give these notes their new vectors, or none. Also returns every note whose links may have changed."""
        touched = set(nodes)
        for node in nodes:
            for other in self.links(node):
                touched.add(other)
                self.links(other).pop(node, None)
            self._links[node] = {}
        old = [(term, weight, node) for node in nodes for term, weight in _listed(self.vector(node))]
        self._store.db.executemany("delete from postings where term = ? and weight = ? and node = ?", old)
        self._store.delete(nodes, "vectors", "nearest")
        self._vectors.update({node: {} for node in nodes})
        nearest = self._insert(vectors)
        touched.update(*map(self.links, vectors))
        self._store.delete(touched, "links")
        self._save_links(touched)
        return nearest, touched

    def _insert(self, vectors: dict[int, Vector], *, is_whole_vault: bool = False) -> dict[int, Nearest]:
        from amem.skills.find.weights import likenesses

        db = self._store.db
        self._vectors |= vectors
        db.executemany("insert into vectors values (?, ?)", ((node, marshal.dumps(v)) for node, v in vectors.items()))
        by_term = defaultdict(list)
        for node, vector in vectors.items():
            for term, weight in _listed(vector):
                by_term[term].append((term, weight, node))
        postings = [sorted(by_term.pop(term)) for term in sorted(by_term)]
        db.executemany("insert into postings values (?, ?, ?)", chain.from_iterable(postings))
        if is_whole_vault:
            self._leaders = {
                rows[0][0]: [(n, weight) for _, weight, n in rows[: -NOTES_PER_TERM - 1 : -1]] for rows in postings
            }
        del postings

        likely = {node: self._likely(node, vector) for node, vector in vectors.items()}
        nearest = {
            node: sorted(zip(others, strengths, strict=True), key=lambda pair: (-pair[1], pair[0]))
            for (node, others), strengths in zip(likely.items(), likenesses(likely, self.vector), strict=True)
        }
        db.executemany("insert into nearest values (?, ?)", ((n, marshal.dumps(near)) for n, near in nearest.items()))
        met = set(vectors).union(*likely.values())
        grouped = set(self._store.column(f"select node from notes where may_be_grouped and node in {AMONG}", met))
        for node in sorted(grouped.intersection(vectors)):
            for other, strength in nearest[node]:
                if strength >= self._least and other in grouped:
                    self.links(node)[other] = self.links(other)[node] = strength
        return nearest

    def _likely(self, node: int, vector: Vector) -> list[int]:
        promise: dict[int, int] = {}
        for term, weight in _listed(vector):
            for other, other_weight in self._leading(term):
                promise[other] = promise.get(other, 0) + weight * other_weight
        promise.pop(node, None)
        return sorted(promise, key=promise.__getitem__, reverse=True)[:NEAREST]

    def _leading(self, term: str) -> list[tuple[int, int]]:
        if term not in self._leaders:
            query = "select node, weight from postings where term = ? order by weight desc, node desc limit ?"
            self._leaders[term] = list(map(tuple, self._store.db.execute(query, (term, NOTES_PER_TERM))))
        return self._leaders[term]

    def _save_links(self, nodes: Iterable[int]) -> None:
        rows = ((node, json.dumps(list(self._links[node].items()))) for node in nodes if self._links[node])
        self._store.db.executemany("insert into links values (?, ?)", rows)


def _listed(vector: Vector) -> Iterable[tuple[str, int]]:
    return islice(vector.items(), LISTED_TERMS)
