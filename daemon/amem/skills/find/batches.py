"""Cards into batches of related notes, each small enough for one task."""

from collections.abc import Mapping
from operator import itemgetter

from amem.skills.find.cards import shown_card
from amem.skills.find.neighbours import Nearest
from amem.skills.find.store import AMONG, ClusterStore

BATCH_CARDS = 150
BATCH_BYTES = 28_000
# Small groups form first and stay whole, so that a batch that is full does not cut through a job.
_GROUP_SIZES = (4, 12, 40, BATCH_CARDS)


def card_bytes(path: str, card: str) -> int:
    return len(shown_card(path, card).encode("utf-8", "replace")) + 6


def batch_all(store: ClusterStore, nearest: Mapping[int, Nearest]) -> None:
    """Join the most alike notes first, as long as they fit one batch. What is left is packed by folder."""
    notes = {
        node: (path, card_bytes(path, card)) for node, path, card in store.rows("select node, path, card from notes")
    }
    groups = {node: _Group([node], size) for node, (_, size) in notes.items()}
    pairs = [(strength, node, other) for node in sorted(nearest) for other, strength in nearest[node]]
    pairs.sort(key=itemgetter(0), reverse=True)
    for most in _GROUP_SIZES:
        for _, a, b in pairs:
            kept, joined = groups[a], groups[b]
            if kept is not joined and kept.fits(joined, most):
                kept.take(joined)
                groups.update(dict.fromkeys(joined.nodes, kept))
    batches: list[_Group] = []
    for group in sorted(set(groups.values()), key=lambda group: notes[group.nodes[0]][0]):
        if batch := next((batch for batch in batches[-20:] if batch.fits(group, BATCH_CARDS)), None):
            batch.take(group)
        else:
            batches.append(group)
    rows = ((number, at, node) for number, batch in enumerate(batches) for at, node in enumerate(batch.nodes))
    store.db.executemany("update notes set batch = ?, position = ? where node = ?", sorted(rows, key=lambda r: r[2]))


def batch_new(store: ClusterStore, nearest: Mapping[int, Nearest]) -> None:
    """A new note goes beside its nearest. One that was edited stays where it was."""
    for node in store.column(f"select node from notes where batch is null and node in {AMONG}", nearest):
        query = "select batch, position from notes where node = ? and batch is not null"
        places = (store.db.execute(query, (other,)).fetchone() for other, _ in nearest[node])
        place = next(filter(None, places), (0, 0))
        store.db.execute("update notes set batch = ?, position = ? where node = ?", (*place, node))


class _Group:
    def __init__(self, nodes: list[int], size: int) -> None:
        self.nodes, self.size = nodes, size

    def fits(self, other: "_Group", most: int) -> bool:
        return len(self.nodes) + len(other.nodes) <= most and self.size + other.size <= BATCH_BYTES

    def take(self, other: "_Group") -> None:
        self.nodes += other.nodes
        self.size += other.size
