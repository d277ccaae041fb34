"""The clusters of a vault. Call `update_clusters` first; the other functions only read what it stored."""

import json
import sqlite3
from typing import Literal

from amem.errors import AmemError, NotFound
from amem.home.database import transaction
from amem.search.log import log_marker
from amem.skills.find.corrections import read_corrections
from amem.skills.find.judgements import COVER, JUDGE
from amem.skills.find.records import Check, Cluster, HowTo, Judgement, Tier, Verdict
from amem.skills.find.store import AMONG, Store, node_of, open_store
from amem.skills.installed import skills_marker
from amem.tasks.answers import answers_marker
from amem.text.secrets import redact
from amem.vault.access import withheld_count
from amem.vault.hashing import digest
from amem.vault.vault import Vault

Selection = Literal["qualifying", "near", "covered", "all"]
_SELECTIONS = {
    "qualifying": f"tier = {Tier.QUALIFIES}",
    "near": f"tier = {Tier.NEAR}",
    "covered": f"tier = {Tier.COVERED}",
    "all": "1",
}


def update_clusters(vault: Vault, thorough: bool = False) -> str:
    """Catch up with all that clusters depend on. The token stays the same until a cluster or how-to may have changed.

    A `thorough` pass also works out the term weights afresh if the vault has drifted.
    """
    store = open_store(vault)
    if not _moved(vault, store) and not (thorough and has_drifted(vault)):
        return store.meta("token")
    with vault.home.turn("clusters"):
        store = open_store(vault)
        if (moved := _moved(vault, store)) or (thorough and has_drifted(vault)):
            from amem.skills.find.refresh import refresh

            changes = vault.index.changes_since(None if "settings" in moved else store.meta("cursor"))
            with transaction(store.db):
                refresh(vault, store, changes, moved.keys() - {"cursor"}, thorough=thorough)
                store.set_meta(**{**moved, "cursor": changes.cursor})
    return store.meta("token")


def _moved(vault: Vault, store: Store) -> dict[str, str]:
    """The present marker of each input that has changed since the last pass."""
    now = {
        "cursor": vault.index.cursor(),
        "settings": repr(vault.config.clusters),
        "log": log_marker(vault),
        "answers": answers_marker(vault, JUDGE, COVER),
        "corrections": digest(read_corrections(vault)),
        "skills": skills_marker(),
        "withheld": str(withheld_count(vault)),
    }
    return {name: marker for name, marker in now.items() if marker != store.meta(name)}


def has_drifted(vault: Vault) -> bool:
    """True if so many notes have changed that a thorough pass would work out the term weights afresh."""
    return open_store(vault).has_drifted(vault.config.clusters.drift)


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


def stored_judgements(store: Store) -> list[Judgement]:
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
