"""A group of notes as a cluster: its three checks, its name and its rank."""

from collections.abc import Mapping, Sequence

from amem.skills.find import checks
from amem.skills.find.grouping import LIKENESS_PER_GROUND
from amem.skills.find.groups import Group
from amem.skills.find.intake import weigh
from amem.skills.find.lookups import stored_lookups
from amem.skills.find.naming import name_job
from amem.skills.find.origins import Member, find_origins
from amem.skills.find.profile import MAX_CHARS, read_wording
from amem.skills.find.records import Check, Cluster, JobName, Verdict
from amem.skills.find.steps import read_procedure
from amem.skills.find.store import ClusterStore
from amem.skills.find.vectors import SAME, Vector, common_ground, likeness
from amem.skills.install.installed import job_skills, load_installs
from amem.skills.linked_files import text_if_present
from amem.skills.version import SKILL_FILE
from amem.vault.hashing import digest
from amem.vault.vault import Vault
from vault_schema.properties import split_document

VOUCHED_FOR = Check(True, "A judge read these notes as the steps of one job.")
_CHOSEN = Check(True, "You chose these notes for this job.")


class Verdicts:
    """For one pass."""

    def __init__(self, vault: Vault, store: ClusterStore) -> None:
        self._store, self._settings = store, vault.config.clusters
        skills = job_skills()
        self._skill_names = {skill.folder.name for skill in skills}
        self._made_from = {i.folder.name: {source.id for source in i.sources} for i in load_installs(vault)}
        texts = {s.folder.name: text_if_present(s.folder / SKILL_FILE) or "" for s in skills if not s.by_amem}
        self._skill_vectors = _skill_vectors(store, texts)

    def cluster(self, group: Group, members: Sequence[Member]) -> Cluster:
        """It has the slug that it would like, and no id yet."""
        judgement, correction = group.judgement, group.correction
        origins = find_origins(members)
        firsts = [origin[0] for origin in origins.groups]
        typical = {m: sum(m.likeness(other) for other in firsts if other is not m) for m in firsts}
        firsts.sort(key=lambda member: (-typical[member], member.entry.path))
        entries = [member.entry for member in (*firsts, *(m for origin in origins.groups for m in origin[1:]))]
        note_ids = [entry.id for entry in entries]

        is_marked = any(member.facts.is_marked for member in members)
        procedural = checks.procedural(members, is_wanted=is_marked)
        recurring = checks.recurring(members, origins, stored_lookups(self._store, note_ids), self._settings)
        if correction:
            procedural, recurring = (check if check.ok else _CHOSEN for check in (procedural, recurring))
        elif judgement and not procedural.ok:
            procedural = VOUCHED_FOR
        verdict = Verdict(procedural, recurring, checks.self_contained(members))

        name = JobName(judgement.name, judgement.slug) if judgement else name_job(entries[: len(firsts)])
        # The owner's word ranks first, then a judge's, then the rule's.
        if is_marked:
            score = 0.95
        elif judgement or correction:
            score = 0.4 + 0.1 * (judgement.worth if judgement else 3) + 0.04 * min(1, len(firsts) / 10)
        else:
            score = 0.45 * sum(typical.values()) / (SAME * max(1, len(firsts) * (len(firsts) - 1)))
        return Cluster(
            id="",
            slug=name.slug,
            name=(correction and correction.name) or name.name,
            notes=[entry.path for entry in entries],
            note_ids=note_ids,
            verdict=verdict,
            score=round(score * 0.6 ** len(verdict.failures), 4),
            fingerprint=digest(sorted((entry.path, entry.id, entry.hash) for entry in entries)),
            judged=bool(judgement or correction),
            worth=judgement.worth if judgement else None,
            why=judgement.why if judgement else "",
            best_note=judgement.note_ids[0] if judgement else "",
            skill_name=judgement.slug if judgement else "",
            covered_by=None if is_marked or correction else self._covering_skill(group, firsts, note_ids),
        )

    def _covering_skill(self, group: Group, firsts: list[Member], note_ids: list[str]) -> str | None:
        """A job's own skill does not count. With no judge, a skill covers a job if it reads like a note on it."""
        if any(notes.intersection(note_ids) for notes in self._made_from.values()):
            return None
        if group.judgement:
            return group.judgement.covered_by if group.judgement.covered_by in self._skill_names else None
        ground = self._settings.similarity * SAME
        for name, vector in self._skill_vectors.items():
            is_alike = sum(likeness(vector, m.vector) for m in firsts) >= ground * LIKENESS_PER_GROUND * len(firsts)
            if is_alike and 2 * sum(common_ground([vector, m.vector]) >= ground for m in firsts) > len(firsts):
                return name
        return None


def _skill_vectors(store: ClusterStore, texts: Mapping[str, str]) -> dict[str, Vector]:
    wordings = []
    for name, text in texts.items():
        document = split_document(text[:MAX_CHARS])
        procedure = read_procedure(f"{document.properties.get('description', '')}\n\n{document.body}")
        wordings.append((read_wording(name, procedure), ()))
    return dict(zip(texts, weigh(store, wordings), strict=True))
