"""From changed notes to stored profiles and vectors."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

from amem.home.database import connect
from amem.home.progress import progress
from amem.home.worker import WORTHWHILE_NOTES, WorkerFailed, worker
from amem.skills.find.checks import how_to_score
from amem.skills.find.origins import Member
from amem.skills.find.profile import Wording, read_profiles
from amem.skills.find.store import AMONG, ClusterStore, node_of
from amem.skills.find.vectors import PLACE_MARK, Vector
from amem.vault.hashing import digest, number_of
from amem.vault.index import ChangedKeys, Entry, Index
from amem.vault.vault import Vault
from vault_schema.links import name_key

_BATCH = 50
_Profiled = tuple[tuple[Any, ...], Wording, list[str]]  # a row of `notes`, the wording, and the names that it needs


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
    batches = [due[start : start + _BATCH] for start in range(0, len(due), _BATCH)]
    for row, wording, needs in progress(chain.from_iterable(_shared_out(index, batches)), len(due), "Finding steps"):
        store.db.execute("replace into notes values (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 0, null, null)", row)
        store.db.execute("replace into wordings values (?, ?, ?)", (row[0], *wording))
        store.db.executemany("insert or ignore into needs values (?, ?)", [(name, row[0]) for name in needs])
        nodes.add(row[0])
    store.db.executemany("update notes set batch = ?, position = ? where node = ?", [row[:3] for row in old])
    store.rows(f"insert or ignore into drifted select * from {AMONG}", nodes)
    return nodes, names


def weigh_all(store: ClusterStore, index: Index) -> dict[int, Vector]:
    """Work out the weights afresh, and every note's vector."""
    from amem.skills.find.weights import Weighing

    query = "select source, destination from links where destination is not null and not added_by_amem"
    places = _places(store, store.rows("select node, key, path from notes"), index.db.execute(query))
    nodes, rows = sorted(places), store.db.execute("select * from wordings order by node")
    weighing = Weighing((Wording(terms, amounts), places.pop(node)) for node, terms, amounts in rows)
    spreads = weighing.spreads()
    store.clear("spreads", "drifted")
    store.db.executemany(
        "replace into spreads values (?, ?)", sorted((number_of(term), count) for term, count in spreads.items())
    )
    store.set_meta(weighed=len(nodes))
    return dict(zip(nodes, weighing.vectors(len(nodes), spreads), strict=True))


def weigh_changed(store: ClusterStore, index: Index, nodes: Collection[int]) -> dict[int, Vector]:
    """The vectors of these notes, on the stored weights."""
    notes = store.rows(f"select node, key, path from notes where node in {AMONG}", nodes)
    query = (
        "select source, destination from links where destination is not null and not added_by_amem"
        " and (source = ?1 or (name = ?2 and destination = ?1))"
    )
    links = [link for _, key, path in notes for link in index.db.execute(query, (key, name_key(path))).fetchall()]
    places = _places(store, notes, links)
    rows = store.rows(f"select * from wordings where node in {AMONG} order by node", nodes)
    vectors = weigh(store, ((Wording(terms, amounts), places[node]) for node, terms, amounts in rows))
    return dict(zip(sorted(places), vectors, strict=True))


def weigh(store: ClusterStore, notes: Iterable[tuple[Wording, Sequence[str]]]) -> Iterator[Vector]:
    """A vector for each wording and its places, on the stored weights."""
    from amem.skills.find.weights import Weighing

    weighing = Weighing(notes)
    by_hash = {number_of(term): term for term in weighing.terms}
    spreads = store.rows(f"select * from spreads where term in {AMONG}", by_hash)
    return weighing.vectors(store.meta("weighed") or 0, {by_hash[term]: count for term, count in spreads})


def _places(store: ClusterStore, notes: Sequence[Any], links: Iterable[Any]) -> dict[int, list[str]]:
    """Terms that two notes share if one links to the other, a third links to both, or they are in one folder."""
    links = [(source, destination) for source, destination in links if source != destination]
    nodes = store.rows(f"select key, node from notes where key in {AMONG}", set(chain(*links)))
    leads_to, comes_from = ({key: f"{PLACE_MARK}{sign}{node}" for key, node in nodes} for sign in "><")
    linked: dict[int, set[str]] = defaultdict(set)
    for source, destination in links:
        if source in leads_to and destination in leads_to:
            linked[source].add(leads_to[destination])
            linked[destination].update((leads_to[destination], comes_from[source]))
    return {node: [f"{PLACE_MARK}/{path.rpartition('/')[0]}", *sorted(linked[key])] for node, key, path in notes}


def _shared_out(index: Index, batches: list[list[int]]) -> Iterator[list[_Profiled]]:
    """Of many notes, a worker reads every other batch. If it fails, this process reads the rest."""
    done = 0
    if len(batches) * _BATCH >= WORTHWHILE_NOTES:
        with suppress(WorkerFailed), worker(_read_elsewhere, index.file, batches[1::2]) as others:
            for pair in zip(map(partial(_read_batch, index), batches[::2]), others, strict=False):
                done += 2
                yield from pair
    yield from map(partial(_read_batch, index), batches[done:])


def _read_elsewhere(file: Path, batches: list[list[int]]) -> Iterator[list[_Profiled]]:
    return map(partial(_read_batch, Index(connect(file))), batches)


def _read_batch(index: Index, keys: list[int]) -> list[_Profiled]:
    """Without the notes that have no card, or have just gone."""
    entries, found = index.by_keys(keys), []
    notes = [(entries[key], body, line) for key, body, line in index.bodies(entries)]
    for (entry, _, _), (facts, wording, card) in zip(notes, read_profiles(notes), strict=True):
        if card:
            flags = (facts.has_steps, facts.may_be_grouped, facts.is_marked, how_to_score(facts))
            row = (node_of(entry.id), entry.key, entry.id, entry.path, json.dumps(facts._asdict()), card, digest(card))
            needs = [name_key(name) for name in (*facts.sources, *(gap.target for gap in facts.gaps)) if name]
            found.append(((*row, *flags), wording, needs))
    return found


def read_members(vault: Vault, store: ClusterStore, entries: Sequence[Entry]) -> list[Member]:
    """Also daily notes and packs, which are never grouped. A template has no steps."""
    by_key = {entry.key: entry for entry in entries}
    bodies = {key: (body, line) for key, body, line in vault.index.bodies(by_key)}
    notes = [(e, *(("", 1) if e.kind == "template" else bodies[key])) for key, e in by_key.items() if key in bodies]
    profiles = read_profiles(notes)
    vectors = weigh(store, ((profile.wording, ()) for profile in profiles))
    return [
        Member(entry, profile.facts, vector, vault.index)
        for (entry, _, _), profile, vector in zip(notes, profiles, vectors, strict=True)
    ]
