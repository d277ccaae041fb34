"""From changed notes to stored profiles and vectors."""

import json
import marshal
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any

from amem.home.database import connect
from amem.home.progress import progress
from amem.home.worker import WORTHWHILE_NOTES, WorkerFailed, worker
from amem.skills.find.checks import how_to_score
from amem.skills.find.origins import Member
from amem.skills.find.profile import Wording, read_profile
from amem.skills.find.store import AMONG, ClusterStore, node_of
from amem.skills.find.vectors import PLACE_MARK, RAREST, Vector, Weights
from amem.vault.hashing import digest, number_of
from amem.vault.index import ChangedKeys, Entry, Index
from amem.vault.vault import Vault
from vault_schema.links import name_key

BATCH = 500
_Profiled = tuple[tuple[Any, ...], bytes, list[str]]  # a row of `notes`, the wording, and the names that it needs


def take_changes(store: ClusterStore, index: Index, changes: ChangedKeys) -> tuple[set[int], set[str]]:
    """Profile the changed notes. Gives the nodes that came, went or changed, and the names of all changed files."""
    keys = [*changes.removed, *changes.changed]
    old = store.rows(f"select batch, position, node, path from notes where key in {AMONG}", keys)
    nodes, names = {row["node"] for row in old}, {name_key(row["path"]) for row in old}
    store.delete(nodes, "notes", "wordings", "needs")
    query = f"select key, id, path, kind from notes where key in {AMONG}"
    changed = index.db.execute(query, (json.dumps(changes.changed),)).fetchall()
    names.update(name_key(row["path"]) for row in changed)
    # In the order of the tables, so that a large vault's rows are not written all over the file.
    due = [row["key"] for row in sorted(changed, key=lambda row: node_of(row["id"])) if row["kind"] == "note"]
    for row, wording, needs in filter(None, progress(_shared_out(index, due), len(due), "Finding steps")):
        store.db.execute("replace into notes values (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 0, null, null)", row)
        store.db.execute("replace into wordings values (?, ?)", (row[0], wording))
        store.db.executemany("insert or ignore into needs values (?, ?)", [(name, row[0]) for name in needs])
        nodes.add(row[0])
    store.db.executemany("update notes set batch = ?, position = ? where node = ?", [row[:3] for row in old])
    store.rows(f"insert or ignore into drifted select * from {AMONG}", nodes)
    return nodes, names


def weigh_all(store: ClusterStore, index: Index) -> dict[int, Vector]:
    """Work out the weights afresh, and every note's vector."""
    nodes = store.column("select node from notes order by node")
    query = "select source, destination from links where destination is not null and not added_by_amem"
    places = _places(store, store.rows("select node, key, path from notes"), index.db.execute(query))
    counts = Counter(chain.from_iterable(places.values()))
    for _, wording in _wordings(store, nodes):
        counts.update(wording.keys())
    spreads = {term: count for term, count in counts.items() if count > RAREST}
    store.clear("spreads", "drifted")
    store.db.executemany(
        "replace into spreads values (?, ?)", sorted((number_of(term), count) for term, count in spreads.items())
    )
    store.set_meta(weighed=len(nodes))
    weights = Weights(len(nodes), spreads)
    return {node: weights.vector(wording, places.pop(node)) for node, wording in _wordings(store, nodes)}


def weigh_changed(store: ClusterStore, index: Index, nodes: Collection[int]) -> dict[int, Vector]:
    """The vectors of these notes, on the stored weights."""
    notes = store.rows(f"select node, key, path from notes where node in {AMONG}", nodes)
    query = (
        "select source, destination from links where destination is not null and not added_by_amem"
        " and (source = ?1 or (name = ?2 and destination = ?1))"
    )
    links = [link for _, key, path in notes for link in index.db.execute(query, (key, name_key(path))).fetchall()]
    places = _places(store, notes, links)
    wordings = dict(_wordings(store, sorted(nodes)))
    weights = stored_weights(store, chain(*places.values(), *wordings.values()))
    return {node: weights.vector(wording, places[node]) for node, wording in wordings.items()}


def stored_weights(store: ClusterStore, terms: Iterable[str]) -> Weights:
    by_hash = {number_of(term): term for term in set(terms)}
    spreads = store.rows(f"select * from spreads where term in {AMONG}", by_hash)
    return Weights(store.meta("weighed") or 0, {by_hash[term]: count for term, count in spreads})


def _places(store: ClusterStore, notes: Sequence[Any], links: Iterable[Any]) -> dict[int, list[str]]:
    """Terms that two notes share if one links to the other, a third links to both, or they are in one folder."""
    links = [(source, destination) for source, destination in links if source != destination]
    nodes = dict(map(tuple, store.rows(f"select key, node from notes where key in {AMONG}", set(chain(*links)))))
    linked: dict[int, set[str]] = defaultdict(set)
    for source, destination in links:
        if source in nodes and destination in nodes:
            linked[source].add(f"{PLACE_MARK}>{nodes[destination]}")
            linked[destination].update((f"{PLACE_MARK}>{nodes[destination]}", f"{PLACE_MARK}<{nodes[source]}"))
    return {node: [f"{PLACE_MARK}/{path.rpartition('/')[0]}", *sorted(linked[key])] for node, key, path in notes}


def _wordings(store: ClusterStore, nodes: Sequence[int]) -> Iterator[tuple[int, Wording]]:
    for start in range(0, len(nodes), BATCH):
        for node, data in store.rows(f"select * from wordings where node in {AMONG}", nodes[start : start + BATCH]):
            yield node, marshal.loads(data)


def _shared_out(index: Index, keys: list[int]) -> Iterator[_Profiled | None]:
    """Of many notes, a worker reads every other one. If it fails, this process reads the rest."""
    done = 0
    if len(keys) >= WORTHWHILE_NOTES:
        with suppress(WorkerFailed), worker(_read_profiles_elsewhere, index.file, keys[1::2]) as others:
            for pair in zip(_read_profiles(index, keys[::2]), others, strict=False):
                done += 2
                yield from pair
    yield from _read_profiles(index, keys[done:])


def _read_profiles_elsewhere(file: Path, keys: list[int]) -> Iterator[_Profiled | None]:
    return _read_profiles(Index(connect(file)), keys)


def _read_profiles(index: Index, keys: list[int]) -> Iterator[_Profiled | None]:
    """One result for each key; None for a note that has no card, or has just gone."""
    for start in range(0, len(keys), BATCH):
        entries = index.by_keys(keys[start : start + BATCH])
        profiles = {key: read_profile(entries[key], body, line) for key, body, line in index.bodies(entries)}
        for key in keys[start : start + BATCH]:
            if key not in profiles or not profiles[key].card:
                yield None
                continue
            entry, (facts, wording, card) = entries[key], profiles[key]
            flags = (facts.has_steps, facts.may_be_grouped, facts.is_marked, how_to_score(facts))
            row = (
                node_of(entry.id),
                key,
                entry.id,
                entry.path,
                json.dumps(facts._asdict()),
                card,
                digest(card),
                *flags,
            )
            needs = [name_key(name) for name in (*facts.sources, *(gap.target for gap in facts.gaps)) if name]
            yield row, marshal.dumps(wording), needs


def read_members(vault: Vault, store: ClusterStore, entries: Sequence[Entry]) -> list[Member]:
    """Also daily notes and packs, which are never grouped. A template has no steps."""
    by_key = {entry.key: entry for entry in entries}
    profiles = {
        key: read_profile(by_key[key], "" if by_key[key].kind == "template" else body, first_line)
        for key, body, first_line in vault.index.bodies(by_key)
    }
    weights = stored_weights(store, chain.from_iterable(profile.wording for profile in profiles.values()))
    return [
        Member(entry, profiles[key].facts, weights.vector(profiles[key].wording), vault.index)
        for key, entry in by_key.items()
        if key in profiles
    ]
