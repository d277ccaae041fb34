"""How often `amem recall` led to each note."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from amem.search.log import LoggedQuery
from amem.skills.find.store import AMONG, ClusterStore
from amem.text.words import terms


class Lookups(NamedTuple):
    among_top: int = 0  # distinct queries that had the note among their top hits
    first: int = 0  # of those, the ones that it was the best hit of


def count_lookups(queries: Iterable[LoggedQuery], rewording_seconds: float) -> dict[str, Lookups]:
    """By note id. `queries` come oldest first."""
    questions: dict[frozenset[str], int] = {}
    recent: list[tuple[float, frozenset[str]]] = []
    among_top: dict[str, set[int]] = defaultdict(set)
    first: dict[str, set[int]] = defaultdict(set)
    for logged in queries:
        words = frozenset(terms(logged.query))
        recent = [(at, earlier) for at, earlier in recent[-50:] if abs(logged.at - at) <= rewording_seconds]
        reworded = (questions[earlier] for _, earlier in reversed(recent) if _is_rewording(words, earlier))
        question = questions.setdefault(words, next(reworded, len(questions)))
        recent.append((logged.at, words))
        for rank, note_id in enumerate(logged.note_ids):
            among_top[note_id].add(question)
            if rank == 0:
                first[note_id].add(question)
    return {note_id: Lookups(len(found), len(first[note_id])) for note_id, found in among_top.items()}


def _is_rewording(a: frozenset[str], b: frozenset[str]) -> bool:
    return 2 * len(a & b) > min(len(a), len(b))


def stored_lookups(store: ClusterStore, note_ids: Iterable[str] | None = None) -> dict[str, Lookups]:
    rows = store.rows("select * from lookups" + ("" if note_ids is None else f" where id in {AMONG}"), note_ids)
    return {note_id: Lookups(*counts) for note_id, *counts in rows}
