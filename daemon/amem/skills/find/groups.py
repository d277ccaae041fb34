"""Which notes are one job: by the owner's word first, then a judge's, then the rule's."""

import json
from collections.abc import Iterable
from typing import NamedTuple

from amem.skills.find.corrections import Correction
from amem.skills.find.records import Judgement
from amem.skills.find.store import AMONG, ClusterStore, node_of


class Group(NamedTuple):
    nodes: list[int]
    judgement: Judgement | None = None
    correction: Correction | None = None


def settle_groups(
    store: ClusterStore, judgements: list[Judgement], corrections: Iterable[Correction], queries: int
) -> list[Group]:
    """No note is in two groups. `queries` is how often a lone how-to must have been the best hit of a search."""
    present = _present(store, (note_id for job in judgements for note_id in job.note_ids))
    judged = [Group([node for id in job.note_ids if (node := node_of(id)) in present], job) for job in judgements]
    proposed = (json.loads(nodes) for nodes in store.column("select nodes from proposals"))
    groups = [*judged, *(Group([node for node in nodes if node not in present]) for nodes in proposed)]
    wanted = set(store.column("select node from notes where is_marked"))
    looked_up = map(node_of, store.column(f"select id from lookups where first >= {int(queries)}"))
    wanted.update(store.column(f"select node from notes where has_steps and node in {AMONG}", looked_up))
    groups = [group for group in groups if len(group.nodes) > 1 or wanted.intersection(group.nodes)]
    alone = wanted.difference(*(group.nodes for group in groups)) if wanted else set()
    return _corrected([*groups, *(Group([node]) for node in sorted(alone))], list(corrections))


def _present(store: ClusterStore, note_ids: Iterable[str]) -> set[int]:
    return set(store.column(f"select node from notes where node in {AMONG}", map(node_of, note_ids)))


def _corrected(groups: list[Group], corrections: list[Correction]) -> list[Group]:
    """A correction takes over each group that it overlaps by half, so that notes which join later still do."""
    if not corrections:
        return groups
    chosen = [Group(list(map(node_of, correction.note_ids)), None, correction) for correction in corrections]
    dropped = [set(map(node_of, correction.dropped)) for correction in corrections]
    pinned = {node: position for position, group in enumerate(chosen) for node in group.nodes}
    untouched = []
    for group in sorted(groups, key=lambda group: -len(group.nodes)):
        holders = [pinned[node] for node in group.nodes if node in pinned]
        free = [node for node in group.nodes if node not in pinned]
        best = max(sorted(set(holders)), key=holders.count, default=None)
        if best is not None and 2 * holders.count(best) >= min(len(group.nodes), len(corrections[best].note_ids)):
            joining = [node for node in free if node not in dropped[best]]
            nodes, judgement, correction = chosen[best]
            chosen[best] = Group(nodes + joining, judgement or group.judgement, correction)
        elif best is None or len(free) > 1:
            untouched.append(group._replace(nodes=free))
    return [*chosen, *untouched]
