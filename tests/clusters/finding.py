"""Finding jobs through the CLI."""

import json
from types import SimpleNamespace


def as_objects(box, *args, code=0):
    return json.loads(box.run(*args, "--json", code=code).stdout, object_hook=lambda keys: SimpleNamespace(**keys))


def clusters_of(box, *options):
    return as_objects(box, "clusters", *options).clusters


def only_cluster(box):
    (cluster,) = clusters_of(box, "--all")
    return cluster


def groups_of(box):
    return {frozenset(cluster.notes) for cluster in clusters_of(box)}


def near_misses(box):
    return [set(miss["notes"]) for miss in box.json("skills", "list")["near_misses"]]


def how_tos(box):
    return as_objects(box, "clusters").how_tos


def verdict_on(box, notes, recurring=False):
    """The three checks of `compile-skill` on these notes."""
    box.write_all(notes)
    result = as_objects(box, "compile-skill", "--draft", *(["--recurring"] if recurring else []), *notes, code=None)
    return SimpleNamespace(**vars(result.checks), qualifies=result.status == "draft", failures=result.reasons)
