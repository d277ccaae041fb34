"""The clusters as they are stored, for tests that compare an update with a rebuild in more than the CLI shows."""

from amem.skills.find.clusters import list_clusters
from amem.skills.find.sync import CLUSTERS, clusters_token
from amem.vault.products import Changes


def update_clusters(vault, thorough=False):
    CLUSTERS.catch_up(vault, Changes(thorough=thorough))
    return clusters_token(vault)


def clusters_of(box, which="qualifying", thorough=False):
    vault = box.open()
    try:
        update_clusters(vault, thorough)
        return list_clusters(vault, which)
    finally:
        vault.close()


def only_cluster(box):
    (cluster,) = clusters_of(box, "all")
    return cluster
