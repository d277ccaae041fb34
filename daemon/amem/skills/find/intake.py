"""From changed notes to stored profiles and vectors."""

import marshal
from array import array
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from zlib import crc32

from amem.home.progress import progress
from amem.skills.find.boilerplate import find_boilerplate, line_prints, unpack
from amem.skills.find.profile import MAX_CHARS, Wording, read_profile, token_terms
from amem.skills.find.store import AMONG, Store, node_of
from amem.skills.find.vectors import Vector, Weights, count_spreads
from amem.vault.index import Changes, Entry, Index
from vault_schema.links import name_key

BATCH = 500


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
    keys = sorted(due, key=due.__getitem__)
    for entry, body, first_line in progress(_texts(index, keys), len(due), "Finding steps"):
        node, dropped = due[entry.key]
        prints = store.db.execute("select lines from notes where node = ?", (node,)).fetchone()[0] if dropped else b""
        facts, wording = read_profile(entry, body, first_line, prints, boilerplate if dropped else ())
        row = (node, dropped, facts.to_json(), marshal.dumps((facts.is_practical, dict(wording.counts), wording.title)))
        store.db.execute("insert into profiles values (?, ?, ?, ?)", row)
        for target in filter(None, [facts.sources.note, *(gap.target for gap in facts.gaps)]):
            store.db.execute("insert or ignore into needs values (?, ?)", (name_key(target), node))
    if len(due) > BATCH:
        token_terms.cache_clear()


def _texts(index: Index, keys: list[int]) -> Iterator[tuple[Entry, str, int]]:
    for batch in batches(keys):
        entries = index.by_keys(batch)
        yield from ((entries[key], body, first_line) for key, body, first_line in index.bodies(entries))


def _wordings(store: Store, nodes: Sequence[int]) -> Iterator[tuple[int, bool, Wording]]:
    for batch in batches(nodes):
        for node, data in store.rows(f"select node, wording from profiles where node in {AMONG}", batch):
            is_practical, counts, title = marshal.loads(data)
            yield node, is_practical, Wording(counts, title)
