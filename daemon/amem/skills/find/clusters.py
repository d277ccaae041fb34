"""The clusters of a vault, as `sync.CLUSTERS` last stored them."""

import json
import sqlite3
from typing import Literal

from amem.errors import AmemError, NotFound
from amem.skills.find.records import Check, Cluster, HowTo, Judgement, Tier, Verdict
from amem.skills.find.store import AMONG, ClusterStore, node_of, open_store
from amem.text.secrets import redact
from amem.vault.vault import Vault

Selection = Literal["qualifying", "near", "covered", "all"]
_SELECTIONS = {
    "qualifying": f"tier = {Tier.QUALIFIES}",
    "near": f"tier = {Tier.NEAR}",
    "covered": f"tier = {Tier.COVERED}",
    "all": "1",
}


def list_clusters(vault: Vault, which: Selection = "qualifying", limit: int | None = None) -> list[Cluster]:
    """Best first. `near` are the procedural ones that fail one check."""
    query = f"select * from clusters where {_SELECTIONS[which]} order by tier, score desc, slug limit ?"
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
        rows = store.rows(f"select * from clusters where id in {AMONG} order by tier, score desc", ids)
    if not rows:
        raise NotFound(f"No cluster is called `{reference}`.", "`amem clusters --all` lists them.")
    if len(rows) > 1:
        slugs = ", ".join(row["slug"] for row in rows[:10])
        raise AmemError(f"`{reference}` could be any of {slugs}.", "Give one of these.")
    return _cluster(rows[0])


def cluster_of(vault: Vault, note_id: str) -> Cluster | None:
    query = "select clusters.* from members join clusters on id = cluster where node = ?"
    row = open_store(vault).db.execute(query, (node_of(note_id),)).fetchone()
    return _cluster(row) if row else None


def stored_judgements(store: ClusterStore) -> list[Judgement]:
    return [Judgement(*job) for job in json.loads(store.meta("judgements") or "[]")]


def judgement_of(vault: Vault, note_id: str) -> Judgement | None:
    return next((job for job in stored_judgements(open_store(vault)) if note_id in job.note_ids), None)


def best_how_tos(vault: Vault, n: int) -> list[HowTo]:
    """Single notes that would make the best skills: the judge's runbooks, then the rule's among the unjudged notes."""
    store = open_store(vault)
    free = (
        "select node, key, facts, how_to, coalesce(cluster, node) as job from notes left join members using (node)"
        f" left join clusters on clusters.id = cluster"
        f" where coalesce(tier, -1) not in ({Tier.QUALIFIES}, {Tier.COVERED})"
    )
    runbooks = {
        node_of(job.note_ids[0]): job
        for job in stored_judgements(store)
        if len(job.note_ids) == 1 and not job.covered_by
    }
    rows = store.rows(f"{free} and node in {AMONG}", runbooks)
    rows.sort(key=lambda row: (-runbooks[row["node"]].worth, -row["how_to"], row["node"]))
    rows += store.rows(f"{free} and how_to > 0 and not is_judged order by how_to desc, node desc limit {max(n, 0) * 5}")
    best: dict[object, sqlite3.Row] = {}
    for row in rows:
        best.setdefault(row["job"], row)
    found = []
    for row in list(best.values())[:n]:
        for entry in vault.index.by_keys([row["key"]]).values():
            steps, job = json.loads(row["facts"])["steps"], runbooks.get(row["node"])
            title, score = (job.name, 0.5 + job.worth / 10) if job else (redact(entry.title), row["how_to"] / 2)
            found.append(HowTo(entry.id, entry.path, title, steps, score, job.why if job else ""))
    return found


def _cluster(row: sqlite3.Row) -> Cluster:
    fields = json.loads(row["record"])
    verdict = Verdict(**{name: Check(**check) for name, check in fields["verdict"].items()})
    return Cluster(**{**fields, "verdict": verdict})


def cluster_named(vault: Vault, reference: str) -> Cluster | None:
    try:
        return find_cluster(vault, reference)
    except NotFound:
        return None
