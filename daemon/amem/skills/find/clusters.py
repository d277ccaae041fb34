"""The clusters of a vault. Call `update_clusters` first; the other functions only read what it stored."""

import json
import sqlite3
from typing import Literal

from amem.errors import AmemError, NotFound
from amem.home.database import transaction
from amem.search.log import log_marker
from amem.skills.find.records import Check, Cluster, HowTo, Verdict
from amem.skills.find.store import AMONG, Store, node_of, open_store
from amem.vault.vault import Vault

Selection = Literal["qualifying", "near", "all"]
_SELECTIONS = {"qualifying": "standing = 0", "near": "standing = 1", "all": "1"}


def update_clusters(vault: Vault, thorough: bool = False) -> str:
    """Catch up with the index and the recall log. The token stays the same until a cluster or how-to may have changed.

    A `thorough` pass also works out the term weights afresh if the vault has drifted.
    """
    store = open_store(vault)
    if _is_current(vault, store, thorough):
        return store.meta("token")
    with vault.home.turn("clusters"):
        store = open_store(vault)
        if not _is_current(vault, store, thorough):
            from amem.skills.find.refresh import refresh

            marker, settings = log_marker(vault), repr(vault.config.clusters)
            changes = vault.index.changes_since(store.meta("cursor") if store.meta("settings") == settings else None)
            with transaction(store.db):
                refresh(vault, store, changes, thorough=thorough, log_changed=marker != store.meta("log"))
                store.set_meta(cursor=changes.cursor, log=marker, settings=settings)
    return store.meta("token")


def _is_current(vault: Vault, store: Store, thorough: bool) -> bool:
    now = (vault.index.cursor(), log_marker(vault), repr(vault.config.clusters))
    stored = tuple(map(store.meta, ("cursor", "log", "settings")))
    return stored == now and not (thorough and store.has_drifted(vault.config.clusters.drift))


def has_drifted(vault: Vault) -> bool:
    """True if so many notes have changed that a thorough pass would work out the term weights afresh."""
    return open_store(vault).has_drifted(vault.config.clusters.drift)


def list_clusters(vault: Vault, which: Selection = "qualifying", limit: int | None = None) -> list[Cluster]:
    """Best first. `near` are the procedural ones that fail one check."""
    query = f"select * from clusters where {_SELECTIONS[which]} order by standing, score desc, slug limit ?"
    return list(map(_cluster, open_store(vault).db.execute(query, (-1 if limit is None else limit,)).fetchall()))


def count_clusters(vault: Vault, which: Selection = "qualifying") -> int:
    return open_store(vault).count(f"clusters where {_SELECTIONS[which]}")


def find_cluster(vault: Vault, reference: str) -> Cluster:
    """By its id, its slug or its name, in any letter case."""
    store = open_store(vault)
    wanted = " ".join(reference.encode("utf-8", "replace").decode().split()).casefold()
    rows = store.db.execute("select * from clusters where id = ?1 or slug = ?1", (wanted,)).fetchall()
    if not rows:
        ids = [id for id, name in store.rows("select id, name from clusters") if name.casefold() == wanted]
        rows = store.rows(f"select * from clusters where id in {AMONG} order by standing, score desc", ids)
    if not rows:
        raise NotFound(f"No cluster is called `{reference}`.", "`amem clusters --all` lists them.")
    if len(rows) > 1:
        slugs = ", ".join(row["slug"] for row in rows[:10])
        raise AmemError(f"`{reference}` could be any of {slugs}.", "Give one of these.")
    return _cluster(rows[0])


def cluster_of(vault: Vault, note_id: str) -> Cluster | None:
    query = "select clusters.* from places join clusters on id = cluster where node = ?"
    row = open_store(vault).db.execute(query, (node_of(note_id),)).fetchone()
    return _cluster(row) if row else None


def best_how_tos(vault: Vault, n: int) -> list[HowTo]:
    """Single notes that would make the best skills, among those in no qualifying cluster; one from each cluster."""
    from amem.evidence.secrets import redact

    rows = open_store(vault).db.execute(
        "select key, cluster, how_to, facts from places join notes using (node) join profiles using (node)"
        " left join clusters on clusters.id = cluster where how_to > 0 and standing is not 0"
        " order by how_to desc, places.node desc limit ?",
        (max(n, 0) * 5,),
    )
    best: dict[object, sqlite3.Row] = {}
    for row in rows.fetchall():
        best.setdefault(row["cluster"] or row["key"], row)
    entries = vault.index.by_keys(row["key"] for row in best.values())
    return [
        HowTo(entry.id, entry.path, redact(entry.title), json.loads(row["facts"])["steps"], row["how_to"])
        for row in best.values()
        if (entry := entries.get(row["key"]))
    ][:n]


def _cluster(row: sqlite3.Row) -> Cluster:
    notes, note_ids, checks, fingerprint = json.loads(row["record"])
    verdict = Verdict(*(Check(*check) for check in checks))
    return Cluster(row["id"], row["slug"], row["name"], notes, note_ids, verdict, row["score"], fingerprint)
