"""One pass that brings cache/clusters.db up to date. It is one transaction, so a kill leaves the last state."""

import json
import os
from collections.abc import Collection, Iterable, Iterator
from dataclasses import astuple

from amem.home.progress import progress
from amem.search.log import logged_queries
from amem.skills.find import checks, intake
from amem.skills.find.grouping import neighbourhood
from amem.skills.find.identity import forget_withheld, pass_on_identities
from amem.skills.find.judging import find_clusters
from amem.skills.find.lookups import Lookups, count_lookups
from amem.skills.find.member import Member
from amem.skills.find.neighbours import Neighbours
from amem.skills.find.profile import Facts
from amem.skills.find.records import Cluster
from amem.skills.find.scores import how_to_score
from amem.skills.find.store import AMONG, Store, node_of
from amem.skills.find.vectors import SAME
from amem.vault.index import Changes
from amem.vault.vault import Vault

# Up to here, weighing all notes afresh costs about as much as a neighbourhood, and each note moves the weights.
SMALL_VAULT_NOTES = 300
_GROUPS_READ = 50


def refresh(vault: Vault, store: Store, changes: Changes, *, thorough: bool, log_changed: bool) -> None:
    settings = vault.config.clusters
    if changes.reset:
        store.clear("notes", "profiles", "needs", "lookups")
        forget_withheld(vault)
    changed, names = intake.take_changes(store, vault.index, changes)
    affected = changed.union(store.column(f"select node from needs where name in {AMONG}", names))
    if log_changed or changes.reset:
        affected |= _take_lookups(vault, store)
    weighed = store.meta("weighed") or 0
    # A burst that alone makes the weights drift costs about as much as the whole vault.
    is_burst = len(changed) > weighed * settings.drift
    is_due = thorough and store.has_drifted(settings.drift)
    neighbours = Neighbours(store, settings.similarity * SAME)
    if changes.reset or is_burst or is_due or (changed and weighed <= SMALL_VAULT_NOTES):
        vectors = intake.weigh_all(store, vault.index)
        neighbours.rebuild(vectors)
        store.clear("places", "clusters")
        _regroup(vault, store, neighbours, vectors.keys(), is_everything=True)
    elif affected:
        affected |= neighbours.replace(changed, intake.weigh_changed(store, vault.index, changed))
        _regroup(vault, store, neighbours, affected, is_everything=False)
    else:
        return
    store.set_meta(token=os.urandom(8).hex())


def _take_lookups(vault: Vault, store: Store) -> set[int]:
    """The notes that have been looked up more, or less, than the store says."""
    now = count_lookups(logged_queries(vault), vault.config.clusters.rewording_minutes * 60)
    moved = {note_id for note_id, _ in store.lookups().items() ^ now.items()}
    store.rows(f"delete from lookups where id in {AMONG}", moved)
    store.db.executemany("insert into lookups values (?, ?, ?)", [(id, *now[id]) for id in moved if id in now])
    return set(map(node_of, moved))


def _regroup(vault: Vault, store: Store, neighbours: Neighbours, nodes: Collection[int], is_everything: bool) -> None:
    neighbourhoods, replaced = _neighbourhoods(store, neighbours, nodes)
    vacated = store.column(f"delete from clusters where neighbourhood in {AMONG} returning id", replaced)
    store.rows(f"delete from places where neighbourhood in {AMONG}", replaced)
    weighed = store.meta("weighed")
    clusters: list[Cluster] = []
    homes: list[int] = []
    places: dict[str, tuple[int, int, float]] = {}
    read = _read_in_batches(vault, store, neighbours, neighbourhoods)
    for group, members, lookups in progress(read, len(neighbourhoods), "Grouping notes", "groups"):
        for node, member in members.items():
            is_sound = max(member.facts.steps, member.facts.commands) > 1 and not checks.deciding_gap(
                member.facts, member.facts.gaps
            )
            places[member.entry.id] = (node, group[0], how_to_score(member.facts) * is_sound)
        for cluster in find_clusters(list(members.values()), lookups, vault.config.clusters, weighed):
            clusters.append(cluster)
            homes.append(group[0])

    def is_held(cluster_id: str, slug: str) -> bool:
        query = "select 1 from clusters where id = ? or slug = ?"
        return not is_everything and store.db.execute(query, (cluster_id, slug)).fetchone() is not None

    clusters = pass_on_identities(vault, clusters, None if is_everything else vacated, is_held)
    store.db.executemany("insert into clusters values (?, ?, ?, ?, ?, ?, ?)", map(_cluster_row, clusters, homes))
    owners = {note_id: cluster.id for cluster in clusters for note_id in cluster.note_ids}
    rows = sorted((node, home, owners.get(note_id), score) for note_id, (node, home, score) in places.items())
    store.db.executemany("insert into places values (?, ?, ?, ?)", rows)


def _neighbourhoods(store: Store, neighbours: Neighbours, nodes: Iterable[int]) -> tuple[list[list[int]], set[int]]:
    """The neighbourhoods that reach these notes now, and the ones that they replace."""
    found: list[list[int]] = []
    placed: set[int] = set()
    replaced: set[int] = set()
    due = set(nodes)
    while due:
        # With the strongest links first, most searches end at a neighbourhood that is already known.
        for node in sorted(due, key=lambda node: -max(neighbours.links(node).values(), default=0)):
            if node not in placed and neighbours.vector(node):
                found.append(sorted(neighbourhood(node, neighbours.links, placed)))
                placed.update(found[-1])
                due.update(found[-1])
        former = set(store.column(f"select neighbourhood from places where node in {AMONG}", due)) - replaced
        replaced |= former
        due = set(store.column(f"select node from places where neighbourhood in {AMONG}", former)) - placed
    return found, replaced


def _read_in_batches(
    vault: Vault, store: Store, neighbours: Neighbours, groups: list[list[int]]
) -> Iterator[tuple[list[int], dict[int, Member], dict[str, Lookups]]]:
    for start in range(0, len(groups), _GROUPS_READ):
        batch = groups[start : start + _GROUPS_READ]
        members = _members(vault, store, neighbours, [node for group in batch for node in group])
        lookups = store.lookups(member.entry.id for member in members.values())
        for group in batch:
            yield group, {node: members.pop(node) for node in group if node in members}, lookups


def _members(vault: Vault, store: Store, neighbours: Neighbours, nodes: list[int]) -> dict[int, Member]:
    query = f"select node, key, facts from notes join profiles using (node) where node in {AMONG} order by node"
    rows = store.rows(query, nodes)
    entries = vault.index.by_keys(key for _, key, _ in rows)
    return {
        node: Member(entries[key], Facts.from_json(facts), vector, vault.index)
        for node, key, facts in rows
        if key in entries and (vector := neighbours.vector(node))
    }


def _cluster_row(cluster: Cluster, home: int) -> tuple[str, str, str, int, int, float, str]:
    failures = len(cluster.verdict.failures)
    standing = min(failures, 2) if cluster.verdict.procedural.ok else 2
    record = json.dumps([cluster.notes, cluster.note_ids, astuple(cluster.verdict), cluster.fingerprint])
    return cluster.id, cluster.slug, cluster.name, home, standing, cluster.score, record
