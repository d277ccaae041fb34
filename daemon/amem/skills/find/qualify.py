"""The three checks for notes that a person picked."""

from collections.abc import Sequence
from itertools import combinations

from amem.errors import AmemError
from amem.skills.find import checks
from amem.skills.find.clusters import cluster_of, judgement_of
from amem.skills.find.intake import read_members
from amem.skills.find.lookups import stored_lookups
from amem.skills.find.origins import Member, find_origins
from amem.skills.find.records import Check, Verdict
from amem.skills.find.store import open_store
from amem.skills.find.sync import CLUSTERS
from amem.skills.find.vectors import SAME, common_ground
from amem.skills.find.verdicts import VOUCHED_FOR
from amem.vault.index import Entry
from amem.vault.vault import Vault

COMPARED_NOTES = 200
# Whoever picks the notes is trusted that they belong together, unless they have next to nothing in common.
_PICKED_GROUND = 0.5


def qualify(vault: Vault, entries: Sequence[Entry], recurring: bool = False, procedure: bool = False) -> Verdict:
    """With `recurring`, the user has said that the job recurs; with `procedure`, that the notes give its steps."""
    if not entries:
        raise AmemError("There are no notes to judge.", "Name a cluster, a tag, a folder or some notes.")
    CLUSTERS.catch_up(vault)
    settings, store, ids = vault.config.clusters, open_store(vault), {entry.id for entry in entries}
    cluster = cluster_of(vault, entries[0].id)
    if cluster and ids == set(cluster.note_ids) and cluster.verdict.qualifies:
        return cluster.verdict
    members = read_members(vault, store, entries)
    captures = [member for member in members if member.entry.kind == "note"]
    if not cluster or not ids <= set(cluster.note_ids):
        captures = _on_one_job(captures[:COMPARED_NOTES], settings.similarity * SAME * _PICKED_GROUND)
    procedural = checks.procedural(members, is_wanted=recurring or any(m.facts.is_marked for m in members))
    if procedure and not procedural.ok:
        procedural = Check(True, "You said that it is a procedure.")
    elif not procedural.ok and all(judgement_of(vault, note_id) for note_id in ids):
        procedural = VOUCHED_FOR
    return Verdict(
        procedural,
        checks.recurring(members, find_origins(captures), stored_lookups(store, ids), settings, recurring),
        checks.self_contained(members),
    )


def _on_one_job(members: list[Member], least: float) -> list[Member]:
    """The largest set of notes that hang together at all."""
    groups = {member: {member} for member in members}
    for a, b in combinations(members, 2):
        if groups[a] is not groups[b] and common_ground([a.vector, b.vector]) >= least:
            groups[a] |= groups[b]
            groups.update(dict.fromkeys(groups[b], groups[a]))
    largest = max(groups.values(), key=len, default=set())
    return [member for member in members if member in largest]
