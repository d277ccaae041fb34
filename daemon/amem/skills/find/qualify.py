"""The three checks for notes that a person picked."""

from collections.abc import Sequence
from itertools import combinations

from amem.errors import AmemError
from amem.skills.find import checks
from amem.skills.find.clusters import cluster_of
from amem.skills.find.member import Member
from amem.skills.find.origins import find_origins
from amem.skills.find.picked import read_members
from amem.skills.find.records import Verdict
from amem.skills.find.similarity import cosine, same_job
from amem.skills.find.store import open_store
from amem.skills.find.vectors import SAME
from amem.vault.index import Entry
from amem.vault.vault import Vault

COMPARED_NOTES = 200
# Whoever picks the notes is trusted that they belong together, unless no two are this alike.
_SOME_PAIR = 1.6


def qualify(vault: Vault, entries: Sequence[Entry], recurring: bool = False) -> Verdict:
    """With `recurring`, the user has said that the job recurs."""
    if not entries:
        raise AmemError("There are no notes to judge.", "Name a cluster, a tag, a folder or some notes.")
    settings = vault.config.clusters
    members = read_members(vault, entries, as_marked=recurring)
    captures = sorted((m for m in members if m.entry.kind == "note"), key=lambda m: not m.facts.is_how_to)
    cluster = cluster_of(vault, entries[0].id)
    if not cluster or not {entry.id for entry in entries} <= set(cluster.note_ids):
        captures = _on_one_job(captures[:COMPARED_NOTES], settings.similarity * SAME)
    lookups = open_store(vault).lookups(entry.id for entry in entries)
    return Verdict(
        checks.procedural(members),
        checks.recurring(members, find_origins(captures), lookups, settings, recurring),
        checks.self_contained(members),
    )


def _on_one_job(members: list[Member], least: float) -> list[Member]:
    """The largest set of notes that hang together at all."""
    groups = {member: {member} for member in members}
    anchors = set()
    for a, b in combinations(members, 2):
        if cosine(a.vector, b.vector) >= least:
            if same_job(a.vector, b.vector) >= least * _SOME_PAIR:
                anchors.add(a)
            if groups[a] is not groups[b]:
                groups[a] |= groups[b]
                groups.update(dict.fromkeys(groups[b], groups[a]))
    largest = max((groups[member] for member in members if member in anchors), key=len, default=members[:1])
    return [member for member in members if member in largest]
