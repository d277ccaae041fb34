"""The clusters with their drafts, as every caller lists them."""

from amem.skills.find.report import ClusterReport, cluster_report
from amem.skills.views import draft_paths
from amem.vault.vault import Vault


def cluster_overview(vault: Vault, everything: bool = False, limit: int | None = None) -> ClusterReport:
    """Brings the drafts up to date first. With `everything`, also the clusters that do not qualify."""
    return cluster_report(vault, draft_paths(vault), everything=everything, limit=limit)
