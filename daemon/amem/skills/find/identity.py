"""Lasting ids and slugs, kept in state.db. Each passes to the successor that overlaps its cluster most."""

import hashlib
import json
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from itertools import count

from amem.home.database import transaction
from amem.skills.find.naming import slug_of
from amem.skills.find.records import Cluster
from amem.skills.find.store import AMONG
from amem.vault.access import PrivateNotes
from amem.vault.vault import Vault

ID_CHARS = 8
_KEPT_DORMANT = 5000
# Leads the id of a note that has left its cluster. The slug may still have that note's words.
_FORMER = "~"


def pass_on_identities(
    vault: Vault, clusters: Sequence[Cluster], vacated: Collection[str] | None, is_held: Callable[[str, str], bool]
) -> list[Cluster]:
    """The clusters with their ids and slugs.

    `vacated` are the ids of the clusters that these replace; None if they replace all. `is_held` tells whether a
    cluster that stays as it is has a given id or slug.
    """
    with vault.home.lock(), transaction(vault.state) as state:
        if vacated is None:
            vacated = [row[0] for row in state.execute("select id from cluster_ids where active").fetchall()]
        inherited = _inherit(state, clusters, is_held)
        named: dict[int, Cluster] = {}
        # The better cluster gets the plain slug.
        for position in sorted(range(len(clusters)), key=lambda at: (-clusters[at].score, clusters[at].note_ids)):
            cluster = clusters[position]
            row = inherited.get(position) or _register(state, cluster, is_held)
            named[position] = cluster = replace(cluster, id=row["id"], slug=row["slug"])
            _remember(state, cluster, row)
        if dissolved := set(vacated) - {cluster.id for cluster in named.values()}:
            state.execute(f"update cluster_ids set active = 0 where id in {AMONG}", (json.dumps(list(dissolved)),))
            state.execute(
                "delete from cluster_ids where number in (select number from cluster_ids where not active"
                " order by has_qualified desc, number desc limit -1 offset ?)",
                (_KEPT_DORMANT,),
            )
    return [named[position] for position in range(len(clusters))]


def forget_private_slugs(vault: Vault, notes: PrivateNotes) -> None:
    """Drop the id and slug of a cluster whose slug reveals a private note."""
    index, state = vault.index, vault.state
    members: dict[str, list[str]] = defaultdict(list)
    for cluster_id, note_id in state.execute("select cluster_id, note_id from cluster_notes").fetchall():
        members[cluster_id].append(note_id.removeprefix(_FORMER))
    suspect = [cluster_id for cluster_id, ids in members.items() if any(note_id in notes for note_id in ids)]
    for cluster_id in suspect:
        (slug,) = state.execute("select slug from cluster_ids where id = ?", (cluster_id,)).fetchone()
        readable = filter(None, map(index.by_id, members[cluster_id]))
        texts = [f"{entry.path} {slug_of(entry.title)} {index.text(entry.key)}" for entry in readable]
        known = " ".join(texts).lower()
        words = [word for word in slug.split("-") if word not in ("use", cluster_id) and len(word) > 1]
        if not texts or not all(word.removesuffix("e") in known for word in words):
            with vault.home.lock():
                state.execute("delete from cluster_ids where id = ?", (cluster_id,))


def _inherit(
    state: sqlite3.Connection, clusters: Sequence[Cluster], is_held: Callable[[str, str], bool]
) -> dict[int, sqlite3.Row]:
    places = {note_id: position for position, cluster in enumerate(clusters) for note_id in cluster.note_ids}
    found = state.execute(f"select * from cluster_notes where note_id in {AMONG}", (json.dumps(list(places)),))
    overlaps = Counter((cluster_id, places[note_id]) for cluster_id, note_id in found.fetchall())
    size = f"select count(*) from cluster_notes where cluster_id = id and note_id < '{_FORMER}'"
    query = f"select *, ({size}) as size from cluster_ids where id in "
    rows = state.execute(query + AMONG, (json.dumps([cluster_id for cluster_id, _ in overlaps]),)).fetchall()
    earlier = {row["id"]: row for row in rows if not is_held(row["id"], row["slug"])}
    claims = [
        (-overlap, -row["active"], -row["has_qualified"], row["number"], -clusters[position].score, position, row["id"])
        for (cluster_id, position), overlap in overlaps.items()
        if (row := earlier.get(cluster_id)) and overlap >= min(2, row["size"], len(clusters[position].notes))
    ]
    inherited: dict[int, sqlite3.Row] = {}
    for *_, position, cluster_id in sorted(claims):
        if position not in inherited and cluster_id in earlier:
            inherited[position] = earlier.pop(cluster_id)
    return inherited


def _register(state: sqlite3.Connection, cluster: Cluster, is_held: Callable[[str, str], bool]) -> sqlite3.Row:
    def is_free(name: str) -> bool:
        query = "select 1 from cluster_ids where id = ?1 or slug = ?1"
        return not state.execute(query, (name,)).fetchone() and not is_held(name, name)

    # From the notes, so that two homes that meet the same cluster call it the same.
    seed = " ".join(sorted(cluster.note_ids))
    ids = (hashlib.sha256(f"{seed} {attempt}".encode()).hexdigest()[:ID_CHARS] for attempt in count())
    cluster_id = next(filter(is_free, ids))
    endings = ["", *(f"-{number}" for number in range(2, 10)), f"-{cluster_id}"]
    slug = next(filter(is_free, (cluster.slug + ending for ending in endings)))
    query = "insert into cluster_ids values (null, ?, ?, 1, ?) returning *"
    return state.execute(query, (cluster_id, slug, cluster.qualifies)).fetchall()[0]


def _remember(state: sqlite3.Connection, cluster: Cluster, row: sqlite3.Row) -> None:
    """Writes only what differs, so that a rebuild leaves state.db as it was."""
    if not row["active"] or cluster.qualifies > row["has_qualified"]:
        query = "update cluster_ids set active = 1, has_qualified = max(has_qualified, ?) where id = ?"
        state.execute(query, (cluster.qualifies, cluster.id))
    known = state.execute("select note_id from cluster_notes where cluster_id = ?", (cluster.id,)).fetchall()
    stored = {note_id for (note_id,) in known}
    left = {note_id.removeprefix(_FORMER) for note_id in stored}.difference(cluster.note_ids)
    wanted = {*cluster.note_ids, *(_FORMER + note_id for note_id in left)}
    if stored != wanted:
        state.execute("delete from cluster_notes where cluster_id = ?", (cluster.id,))
        state.executemany("insert into cluster_notes values (?, ?)", [(cluster.id, id) for id in sorted(wanted)])
