"""One pass that brings cache/clusters.db up to date. It is one transaction, so a kill leaves the last state."""

import json
import os
from collections.abc import Collection, Iterable
from dataclasses import asdict
from itertools import chain

from amem.home.progress import progress
from amem.search.log import logged_queries
from amem.skills.find import intake
from amem.skills.find.batches import batch_all, batch_new
from amem.skills.find.corrections import read_corrections
from amem.skills.find.grouping import LIKENESS_PER_GROUND, group_notes, neighbourhood
from amem.skills.find.groups import Group, settle_groups
from amem.skills.find.identity import pass_on_identities
from amem.skills.find.intake import read_members
from amem.skills.find.judgements import judged_cards, read_judgements
from amem.skills.find.lookups import count_lookups, stored_lookups
from amem.skills.find.neighbours import Neighbours
from amem.skills.find.origins import Member
from amem.skills.find.profile import StepFacts
from amem.skills.find.records import Cluster, Judgement, Tier
from amem.skills.find.store import AMONG, ClusterStore, node_of
from amem.skills.find.vectors import SAME
from amem.skills.find.verdicts import Verdicts
from amem.vault.hashing import digest
from amem.vault.index import ChangedKeys
from amem.vault.vault import Vault

# Up to here, weighing all notes afresh costs about as much as a neighbourhood, and each note moves the weights.
SMALL_VAULT_NOTES = 300
_MOST_KEPT_MEMBERS = 10_000


class _Members:
    """Reads each note once in an update, though it is first proposed for a group and then checked in it."""

    def __init__(self, vault: Vault, store: ClusterStore, neighbours: Neighbours) -> None:
        self._index, self._store, self._neighbours = vault.index, store, neighbours
        self._known: dict[int, Member] = {}

    def of(self, nodes: list[int]) -> list[Member]:
        if len(self._known) > _MOST_KEPT_MEMBERS:
            self._known.clear()
        unread = (node for node in nodes if node not in self._known)
        rows = self._store.rows(f"select node, key, facts from notes where node in {AMONG}", unread)
        entries = self._index.by_keys(key for _, key, _ in rows) if rows else {}
        for node, key, facts in rows:
            if key in entries:
                vector = self._neighbours.vector(node)
                self._known[node] = Member(entries[key], StepFacts.from_json(facts), vector, self._index)
        return [self._known[node] for node in sorted(nodes) if node in self._known]


def regroup(
    vault: Vault, store: ClusterStore, changes: ChangedKeys, other_inputs: Collection[str], *, thorough: bool
) -> None:
    """`other_inputs` names what has changed besides the index: `log`, `answers`, `corrections` or `skills`."""
    settings = vault.config.clusters
    if changes.reset:
        store.clear("notes", "wordings", "needs", "lookups")
    changed, names = intake.take_changes(store, vault.index, changes)
    affected = changed.union(store.column(f"select node from needs where name in {AMONG}", names))
    if changes.reset or "log" in other_inputs:
        affected |= _take_lookups(vault, store)
    has_new_answers = changes.reset or "answers" in other_inputs
    if has_new_answers:
        store.set_meta(judgements=json.dumps(read_judgements(vault)))
    affected |= _mark_judged(vault, store, None if has_new_answers else changed)

    weighed = store.meta("weighed") or 0
    # A burst that alone makes the weights drift costs about as much as the whole vault.
    is_burst = len(changed) > weighed * settings.drift
    is_due = thorough and store.has_drifted(settings.drift)
    is_everything = changes.reset or is_burst or is_due or bool(changed and weighed <= SMALL_VAULT_NOTES)
    neighbours = Neighbours(store, settings.similarity * SAME * LIKENESS_PER_GROUND)
    if is_everything:
        vectors = intake.weigh_all(store, vault.index)
        batch_all(store, neighbours.rebuild(vectors))
        store.clear("places", "proposals", "clusters")
        affected = set(vectors)
    elif changed:
        nearest, relinked = neighbours.replace(changed, intake.weigh_changed(store, vault.index, changed))
        batch_new(store, nearest)
        affected |= relinked
    if is_everything or affected or other_inputs or read_corrections(vault):
        members = _Members(vault, store, neighbours)
        _propose(vault, store, neighbours, members, affected)
        _settle(vault, store, members, None if is_everything or "skills" in other_inputs else affected)
        store.set_meta(token=os.urandom(8).hex())


def _take_lookups(vault: Vault, store: ClusterStore) -> set[int]:
    """The notes that have been looked up more, or less, than the store says."""
    now = count_lookups(logged_queries(vault), vault.config.clusters.rewording_minutes * 60)
    moved = {note_id for note_id, _ in stored_lookups(store).items() ^ now.items()}
    store.rows(f"delete from lookups where id in {AMONG}", moved)
    store.db.executemany("insert into lookups values (?, ?, ?)", [(id, *now[id]) for id in moved if id in now])
    return set(map(node_of, moved))


def _mark_judged(vault: Vault, store: ClusterStore, nodes: Collection[int] | None) -> set[int]:
    """Of these notes or of all, record whose present card a judge has seen. Returns those where that is news."""
    query = "select node, id, shown, is_judged from notes"
    rows = store.rows(query if nodes is None else f"{query} where node in {AMONG}", nodes)
    cards = judged_cards(vault, None if nodes is None else [row["id"] for row in rows])
    flipped = {node for node, note_id, shown, is_judged in rows if is_judged != (shown in cards.get(note_id, ()))}
    store.rows(f"update notes set is_judged = not is_judged where node in {AMONG}", flipped)
    return flipped


def _propose(
    vault: Vault, store: ClusterStore, neighbours: Neighbours, members: _Members, nodes: Collection[int]
) -> None:
    """Apply the rule again in the neighbourhoods of these notes."""
    neighbourhoods, replaced = _neighbourhoods(store, neighbours, nodes)
    for table in ("places", "proposals"):
        store.rows(f"delete from {table} where neighbourhood in {AMONG}", replaced)
    places = sorted((node, group[0]) for group in neighbourhoods for node in group)
    store.db.executemany("insert into places values (?, ?)", places)
    crowded = [group for group in neighbourhoods if len(group) > 1]
    judged = set(store.column(f"select node from notes where node in {AMONG} and is_judged", chain(*crowded)))
    for group in progress(crowded, len(crowded), "Grouping notes", "groups"):
        unjudged = [node for node in group if node not in judged]
        for found in group_notes(members.of(unjudged), vault.config.clusters.similarity):
            found_nodes = sorted(node_of(member.entry.id) for member in found)
            store.db.execute("insert into proposals values (?, ?)", (group[0], json.dumps(found_nodes)))


def _neighbourhoods(
    store: ClusterStore, neighbours: Neighbours, nodes: Iterable[int]
) -> tuple[list[list[int]], set[int]]:
    """The neighbourhoods that reach these notes now, and the ones that they replace."""
    found: list[list[int]] = []
    placed: set[int] = set()
    replaced: set[int] = set()
    due = set(nodes)
    while due:
        # With the strongest links first, most searches end at a neighbourhood that is already known.
        for node in sorted(due, key=lambda node: (-max(neighbours.links(node).values(), default=0), node)):
            if node not in placed and neighbours.links(node):
                found.append(sorted(neighbourhood(node, neighbours.links, placed)))
                placed.update(found[-1])
                due.update(found[-1])
        former = set(store.column(f"select neighbourhood from places where node in {AMONG}", due)) - replaced
        replaced |= former
        due = set(store.column(f"select node from places where neighbourhood in {AMONG}", former)) - placed
    return found, replaced


def _settle(vault: Vault, store: ClusterStore, stored_members: _Members, affected: set[int] | None) -> None:
    """Make clusters of the groups that are new or hold an affected note; with None, of all."""
    judgements = [Judgement(*job) for job in json.loads(store.meta("judgements"))]
    groups = settle_groups(store, judgements, read_corrections(vault).values(), vault.config.clusters.queries)
    stored = dict(map(tuple, store.rows("select made_from, id from clusters")))
    due: dict[str, Group] = {}
    for group in groups:
        key = digest(group) if group.judgement or group.correction else str(group.nodes)
        if affected is None or group.correction or not affected.isdisjoint(group.nodes) or not stored.pop(key, None):
            due[key] = group
    store.rows(f"delete from clusters where id in {AMONG}", stored.values())
    verdicts = Verdicts(vault, store) if due else None
    made: dict[str, Cluster] = {}
    for key, group in due.items():
        if group.correction:
            # The owner may have added a note that has no card, such as a daily note.
            known = [member.entry for member in stored_members.of(group.nodes)]
            added = filter(None, map(vault.index.by_id, group.correction.note_ids))
            members = read_members(vault, store, list({entry.id: entry for entry in (*known, *added)}.values()))
        else:
            members = stored_members.of(group.nodes)
        if verdicts and members:
            made[key] = verdicts.cluster(group, members)

    def is_held(cluster_id: str, slug: str) -> bool:
        query = "select 1 from clusters where id = ? or slug = ?"
        return store.db.execute(query, (cluster_id, slug)).fetchone() is not None

    if made or stored or affected is None:
        named = pass_on_identities(
            vault, list(made.values()), None if affected is None else [*stored.values()], is_held
        )
        for key, cluster in zip(made, named, strict=True):
            row = (cluster.id, cluster.slug, cluster.name, _tier(cluster), cluster.score, key)
            store.db.execute("insert into clusters values (?, ?, ?, ?, ?, ?, ?)", (*row, json.dumps(asdict(cluster))))
            store.db.executemany(
                "replace into members values (?, ?)", [(node_of(n), cluster.id) for n in cluster.note_ids]
            )


def _tier(cluster: Cluster) -> Tier:
    verdict = cluster.verdict
    if verdict.qualifies:
        return Tier.COVERED if cluster.covered_by else Tier.QUALIFIES
    is_near = verdict.procedural.ok and len(verdict.failures) == 1 and not cluster.covered_by
    return Tier.NEAR if is_near else Tier.OTHER
