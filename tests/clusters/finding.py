"""Shortcuts for the cluster tests."""

from amem.skills.find.clusters import list_clusters
from amem.skills.find.qualify import qualify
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


def groups_of(box, which="qualifying"):
    return {frozenset(cluster.notes) for cluster in clusters_of(box, which)}


def verdict_on(box, notes, recurring=False):
    box.write_all(notes)
    vault = box.open()
    return qualify(vault, [vault.find(path) for path in notes], recurring)
