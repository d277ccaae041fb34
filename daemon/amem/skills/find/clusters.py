"""The clusters of a vault."""

import json
from collections import defaultdict
from typing import Literal

from amem.errors import NotFound
from amem.skills.find.naming import name_job
from amem.skills.find.qualify import qualify
from amem.skills.find.records import Cluster, HowTo
from amem.vault.vault import Vault

Selection = Literal["qualifying", "near", "all"]


def update_clusters(vault: Vault, thorough: bool = False) -> str:
    return vault.index.cursor()


def list_clusters(vault: Vault, which: Selection = "qualifying", limit: int | None = None) -> list[Cluster]:
    by_tag = defaultdict(list)
    for entry in vault.index.entries("kind = 'note'"):
        by_tag[entry.title.lower().split()[0]].append(entry)
    found = []
    for entries in (group for group in by_tag.values() if 1 < len(group) < 9):
        name, slug = name_job(vault, entries)
        paths, ids = [e.path for e in entries], [e.id for e in entries]
        fingerprint = json.dumps([paths, [e.hash for e in entries]])
        found.append(Cluster(ids[0][:8], slug, name, paths, ids, qualify(vault, entries), 0.5, fingerprint))
    failures = {"qualifying": (0,), "near": (1,), "all": (0, 1, 2, 3)}[which]
    return [cluster for cluster in found if len(cluster.verdict.failures) in failures][:limit]


def find_cluster(vault: Vault, reference: str) -> Cluster:
    for cluster in list_clusters(vault, "all"):
        if reference in (cluster.id, cluster.slug, cluster.name):
            return cluster
    raise NotFound(f"No cluster is called `{reference}`.", "`amem clusters --all` lists them.")


def best_how_tos(vault: Vault, n: int) -> list[HowTo]:
    return []


def count_clusters(vault: Vault, which: Selection = "qualifying") -> int:
    return len(list_clusters(vault, which))


def cluster_of(vault: Vault, note_id: str) -> Cluster | None:
    return next((cluster for cluster in list_clusters(vault, "all") if note_id in cluster.note_ids), None)


def has_drifted(vault: Vault) -> bool:
    return False
