"""From changed notes to stored profiles and vectors."""

import marshal
from array import array
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import zip_longest
from pathlib import Path
from zlib import crc32

from amem.home.database import connect
from amem.home.offload import WORTHWHILE_NOTES, offloaded
from amem.home.progress import progress
from amem.skills.find.boilerplate import find_boilerplate, line_prints, unpack
from amem.skills.find.profile import MAX_CHARS, Wording, read_profile, token_terms
from amem.skills.find.store import AMONG, Store, node_of
from amem.skills.find.vectors import Vector, Weights, count_spreads
from amem.vault.index import Changes, Entry, Index
from vault_schema.links import name_key

BATCH = 500
_Job = tuple[int, bytes]  # a note's key and, if it holds boilerplate, the checksums of its lines
_Profiled = tuple[int, str, bytes, list[str]]  # its key, facts, wording and the names of the notes that it needs


def batches(items: Sequence[int]) -> Iterator[Sequence[int]]:
    return (items[start : start + BATCH] for start in range(0, len(items), BATCH))


def take_changes(store: Store, index: Index, changes: Changes) -> tuple[set[int], set[str]]:
    """Record which notes there are. Gives the nodes that came, went or changed, and the names of all changed files."""
    gone = store.rows(f"select node, name from notes where key in {AMONG}", [*changes.removed, *changes.changed])
    nodes, names = {node for node, _ in gone}, {name for _, name in gone}
    store.delete(nodes, "notes")
    for keys in batches(changes.changed):
        entries = index.by_keys(keys)
        names.update(name_key(entry.path) for entry in entries.values())
        wanted = [key for key, entry in entries.items() if entry.kind in ("note", "template")]
        rows = [_note_row(entries[key], body) for key, body, _ in index.bodies(wanted)]
        store.db.executemany("insert or replace into notes values (?, ?, ?, ?, ?, ?, ?)", rows)
        nodes.update(row[0] for row in rows)
    store.delete(nodes, "profiles", "needs")
    store.rows(f"insert or ignore into drifted select * from {AMONG}", nodes)
    return nodes, names


def _note_row(entry: Entry, body: str) -> tuple[int, int, str, str, bool, str, bytes]:
    name, family = name_key(entry.path), entry.origin or entry.title.lower()
    return node_of(entry.id), entry.key, entry.id, name, entry.kind == "template", family, line_prints(body[:MAX_CHARS])


def weigh_changed(store: Store, index: Index, nodes: Collection[int]) -> dict[int, tuple[bool, Vector]]:
    """Profile these notes on the stored boilerplate and weights."""
    rows = store.rows(f"select node, key, lines from notes where not is_template and node in {AMONG}", nodes)
    boilerplate = store.boilerplate_among({line for *_, lines in rows for line in unpack(lines)})
    _profile(store, index, {key: (node, _dropped(lines, boilerplate)) for node, key, lines in rows}, boilerplate)
    wordings = list(_wordings(store, sorted(nodes)))
    weights = store.weights(wording for *_, wording in wordings)
    return {node: (is_practical, weights.vector(wording)) for node, is_practical, wording in wordings}


def weigh_all(store: Store, index: Index) -> dict[int, tuple[bool, Vector]]:
    """Work out boilerplate and weights afresh. Only the notes whose text or boilerplate changed are read again."""
    rows = store.rows("select node, key, is_template, family, lines from notes")
    families = defaultdict(list)
    for row in rows:
        families[row["family"]].append(row["lines"])
    boilerplate = find_boilerplate(families.values(), (row["lines"] for row in rows if row["is_template"]))
    store.clear("boilerplate", "spreads", "drifted")
    store.rows(f"insert into boilerplate select * from {AMONG}", sorted(boilerplate))
    known = dict(map(tuple, store.rows("select node, dropped from profiles")))
    due = {
        key: (node, dropped)
        for node, key, is_template, _, lines in rows
        if not is_template and (dropped := _dropped(lines, boilerplate)) != known.get(node)
    }
    del rows, families
    _profile(store, index, due, boilerplate)
    nodes = store.column("select node from profiles order by node")
    spreads = count_spreads(wording for *_, wording in _wordings(store, nodes))
    store.db.executemany("insert into spreads values (?, ?, ?)", ((term, *spreads[term]) for term in sorted(spreads)))
    store.set_meta(weighed=len(nodes))
    weights = Weights(len(nodes), spreads)
    return {node: (is_practical, weights.vector(wording)) for node, is_practical, wording in _wordings(store, nodes)}


def _dropped(lines: bytes, boilerplate: set[int]) -> int:
    return crc32(array("I", sorted(boilerplate.intersection(unpack(lines)))))


def _profile(store: Store, index: Index, due: dict[int, tuple[int, int]], boilerplate: set[int]) -> None:
    """`due` gives each note's node and the checksum of its boilerplate, by its key."""
    store.delete((node for node, _ in due.values()), "profiles", "needs")
    # In the order of the table, so that a large vault's rows are not written all over the file.
    jobs = []
    for key in sorted(due, key=due.__getitem__):
        node, dropped = due[key]
        prints = store.db.execute("select lines from notes where node = ?", (node,)).fetchone()[0] if dropped else b""
        jobs.append((key, prints))
    found = progress(_shared_out(index, jobs, boilerplate), len(jobs), "Finding steps")
    for key, facts, wording, needs in filter(None, found):
        node, dropped = due[key]
        store.db.execute("insert into profiles values (?, ?, ?, ?)", (node, dropped, facts, wording))
        store.db.executemany("insert or ignore into needs values (?, ?)", [(name, node) for name in needs])
    if len(due) > BATCH:
        token_terms.cache_clear()


def _shared_out(index: Index, jobs: list[_Job], boilerplate: set[int]) -> Iterator[_Profiled | None]:
    """Of many notes, a second process reads every other one."""
    if len(jobs) < WORTHWHILE_NOTES:
        yield from _read_profiles(index, jobs, boilerplate)
        return
    own, handed_over = jobs[::2], jobs[1::2]
    with offloaded(_read_profiles_elsewhere, index.file, handed_over, boilerplate) as received:

        def others() -> Iterator[_Profiled | None]:
            done = 0
            for profiled in received:
                done += 1
                yield profiled
            yield from _read_profiles(index, handed_over[done:], boilerplate)

        for pair in zip_longest(_read_profiles(index, own, boilerplate), others()):
            yield from pair


def _read_profiles_elsewhere(file: Path, jobs: list[_Job], boilerplate: set[int]) -> Iterator[_Profiled | None]:
    return _read_profiles(Index(connect(file)), jobs, boilerplate)


def _read_profiles(index: Index, jobs: list[_Job], boilerplate: set[int]) -> Iterator[_Profiled | None]:
    """One result for each job; None for a note that has just gone."""
    for start in range(0, len(jobs), BATCH):
        batch = jobs[start : start + BATCH]
        entries = index.by_keys(key for key, _ in batch)
        bodies = {key: (body, first_line) for key, body, first_line in index.bodies(entries)}
        for key, prints in batch:
            if key not in bodies:
                yield None
                continue
            facts, wording = read_profile(entries[key], *bodies[key], prints, boilerplate if prints else ())
            needs = [name_key(name) for name in (facts.sources.note, *(gap.target for gap in facts.gaps)) if name]
            yield key, facts.to_json(), marshal.dumps((facts.is_practical, dict(wording.counts), wording.title)), needs


def _wordings(store: Store, nodes: Sequence[int]) -> Iterator[tuple[int, bool, Wording]]:
    for batch in batches(nodes):
        for node, data in store.rows(f"select node, wording from profiles where node in {AMONG}", batch):
            is_practical, counts, title = marshal.loads(data)
            yield node, is_practical, Wording(counts, title)
