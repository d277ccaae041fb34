"""The answer of `amem clusters`, for every caller."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from amem.skills.find.clusters import best_how_tos, count_clusters, list_clusters
from amem.skills.find.records import Check, HowTo
from amem.skills.find.sync import CLUSTERS
from amem.vault.vault import Vault

HOW_TOS = 5


@dataclass(frozen=True, slots=True)
class ListedCluster:
    id: str
    slug: str
    name: str
    notes: list[str]
    qualifies: bool
    checks: dict[str, Check]
    score: float
    draft: str | None
    judged: bool  # False if only the rule says that these notes are one job
    worth: int | None  # the judge's, from 1 to 5
    why: str
    covered_by: str | None  # an installed skill that does the job already; such a cluster does not qualify


@dataclass(frozen=True, slots=True)
class ClusterReport:
    clusters: list[ListedCluster]
    qualifying: int  # in the whole vault, as is `total`
    total: int
    how_tos: list[HowTo]
    covered: int


def cluster_report(
    vault: Vault, drafts: Mapping[str, Path], *, everything: bool = False, limit: int | None = None
) -> ClusterReport:
    """`drafts` gives each draft's path by its cluster's id."""
    CLUSTERS.catch_up(vault)
    listed = [
        ListedCluster(
            cluster.id,
            cluster.slug,
            cluster.name,
            cluster.notes,
            cluster.qualifies,
            cluster.verdict.checks,
            cluster.score,
            str(drafts[cluster.id]) if cluster.id in drafts else None,
            cluster.judged,
            cluster.worth,
            cluster.why,
            cluster.covered_by,
        )
        for cluster in list_clusters(vault, "all" if everything else "qualifying", limit)
    ]
    return ClusterReport(
        listed,
        count_clusters(vault),
        count_clusters(vault, "all"),
        best_how_tos(vault, HOW_TOS),
        count_clusters(vault, "covered"),
    )
