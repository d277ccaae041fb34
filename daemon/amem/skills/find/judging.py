"""The clusters of one neighbourhood, each with its verdict, name and score."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence

from amem.settings.clusters import ClusterSettings
from amem.skills.find import checks
from amem.skills.find.grouping import group_notes
from amem.skills.find.lookups import Lookups
from amem.skills.find.member import Member
from amem.skills.find.naming import job_name
from amem.skills.find.origins import Origins, find_origins
from amem.skills.find.records import Cluster, Verdict
from amem.skills.find.scores import cluster_score
from amem.skills.find.similarity import cosine, is_one_job, same_job
from amem.skills.find.vectors import SAME

# Two notes from one long page may be about different jobs.
_SAME_PASSAGE = 0.25 * SAME


def find_clusters(
    members: Sequence[Member], lookups: Mapping[str, Lookups], settings: ClusterSettings, vault_notes: int
) -> Iterator[Cluster]:
    """Each has the slug that it would like, and no id yet."""
    least = settings.similarity * SAME
    if len(members) == 1 and settings.captures > 1 and not _stands_alone(members[0], lookups, settings):
        return
    origins = find_origins(members)
    families = _families(origins)
    vectors = [family[0].vector for family in families]
    groups = group_notes(
        len(families),
        lambda a, b: same_job(vectors[a], vectors[b]),
        least,
        lambda group, likeness: is_one_job([vectors[position] for position in group], likeness, least, vault_notes),
    )
    for group in groups:
        chosen = [families[position] for position in group]
        notes = [member for family in chosen for member in family]
        # Two how-tos are one short of a skill; two essays are just two essays.
        fewest = min(2 if any(note.facts.is_how_to for note in notes) else 3, settings.captures)
        if len(notes) >= fewest or any(_stands_alone(member, lookups, settings) for member in notes):
            yield _judge(chosen, origins.among(notes), lookups, settings)


def _stands_alone(member: Member, lookups: Mapping[str, Lookups], settings: ClusterSettings) -> bool:
    """One note is a cluster on the user's word, or as the how-to that they keep looking up."""
    first_hits = lookups.get(member.entry.id, Lookups()).first
    return member.facts.is_marked or (member.facts.is_how_to and first_hits >= settings.queries)


def _families(origins: Origins) -> list[list[Member]]:
    """Each note with its copies after it, so that copies do not outvote other notes."""
    families: list[list[Member]] = []
    for origin in origins.groups:
        own: list[list[Member]] = []
        for member in sorted(origin, key=lambda m: (not m.facts.is_marked, -m.facts.steps, len(m.entry.path))):
            family = next((found for found in own if cosine(found[0].vector, member.vector) >= _SAME_PASSAGE), None)
            if family is None:
                own.append(family := [])
            family.append(member)
        families += own
    return families


def _judge(
    families: list[list[Member]], origins: Origins, lookups: Mapping[str, Lookups], settings: ClusterSettings
) -> Cluster:
    firsts = [family[0] for family in families]
    typical = {a: sum(cosine(a.vector, b.vector) for b in firsts if b is not a) for a in firsts}
    families = sorted(families, key=lambda family: (-typical[family[0]], family[0].entry.path))
    firsts = [family[0] for family in families]
    members = [*firsts, *(copy for family in families for copy in family[1:])]
    verdict = Verdict(
        checks.procedural(members),
        checks.recurring(members, origins, lookups, settings),
        checks.self_contained(members),
    )
    name, slug = job_name(firsts)
    entries = [member.entry for member in members]
    contents = "\0".join(sorted(f"{entry.path}\0{entry.id}\0{entry.hash}" for entry in entries))
    return Cluster(
        id="",
        slug=slug,
        name=name,
        notes=[entry.path for entry in entries],
        note_ids=[entry.id for entry in entries],
        verdict=verdict,
        score=cluster_score(firsts, verdict, checks.shared_lookups(members, lookups)),
        fingerprint=hashlib.sha256(contents.encode("utf-8", "replace")).hexdigest()[:16],
    )
