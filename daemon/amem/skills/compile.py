"""`amem compile-skill`: qualify the notes, compose a skill, keep it as a draft, and install it if it passes."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from amem.errors import AmemError
from amem.skills.adoption import adopt
from amem.skills.approval import Refused, install_version, project_folder
from amem.skills.compose import Skill, compose_skill, find_note_secrets, skill_from_writer
from amem.skills.find.clusters import cluster_of
from amem.skills.find.qualify import qualify
from amem.skills.find.records import Cluster
from amem.skills.grading import mark
from amem.skills.jobs import Dismissals, Job, closest_job, load_jobs, unused_slug
from amem.skills.keeping import Keeper, is_unchanged
from amem.skills.provenance import kinship, notes_with_ids, sources_of
from amem.skills.ranking import criteria
from amem.skills.results import Compiled
from amem.skills.selection import Selection, select_notes
from amem.skills.standing import Standing, standing_of
from amem.skills.upkeep import changing_skills
from amem.skills.version import Version
from amem.vault.generated import Outcome
from amem.vault.index import Entry
from amem.vault.vault import Vault
from vault_schema.skill import name_fault

__all__ = ["compile_skill", "select_notes"]


def compile_skill(
    vault: Vault,
    targets: Sequence[str],
    *,
    draft: bool = False,
    project_dir: Path | None = None,
    recurring: bool = False,
    redact: bool = False,
    name: str | None = None,
    body: str | None = None,
    description: str | None = None,
) -> Compiled:
    """`body` and `description` are a writer's own text, which the verifier checks against the notes."""
    project = project_folder(project_dir)
    if name is not None and (fault := name_fault(name)):
        raise AmemError(f"`{name}` cannot be a skill's name: {fault}.", "Choose another.")
    if (body is None) != (description is None):
        raise AmemError("A written skill needs both a body and a description.", "Give both, or neither.")
    if draft and not vault.config.generate:
        raise AmemError("This home has `generate: false`, so it writes no drafts.", "Use the home that generates.")
    selection = select_notes(vault, targets)
    known = _existing_job(vault, selection)
    verdict = qualify(vault, selection.entries, recurring=recurring or bool(known and known.recurring))
    about = Compiled("rejected", notes=[entry.path for entry in selection.entries], checks=criteria(verdict))
    if not verdict.qualifies:
        step = "Fix what is named above, or choose other notes."
        return replace(about, reasons=verdict.failures, refusal="The notes do not qualify.", next_step=step)
    if not (draft or redact) and (secrets := find_note_secrets(vault, selection.entries)):
        reasons = [f"{secret} holds what looks like a credential ({secret.key})." for secret in secrets]
        step = "Take it out of the note, or use `--redact` to put `vault get KEY` in its place."
        return replace(about, reasons=reasons, refusal="The notes hold a secret.", next_step=step)
    with changing_skills(vault):
        adopt(vault, [project])
        written = (body, description) if body is not None and description is not None else None
        job, version, warnings = _compose(vault, selection, name, written)
        job.requested, job.recurring, job.project = True, job.recurring or recurring, project or job.project
        job.skipped = ""
        dismissals = Dismissals(vault)
        dismissals.lift(dismissals.covering([entry.id for entry in selection.entries]))
        Keeper(vault, Outcome(), unattended=False).store(standing_of(vault, job), selection.entries, version)
        result = _deliver(vault, standing_of(vault, job), version, project, as_draft=draft)
    return replace(result, notes=about.notes, checks=about.checks, warnings=[*warnings, *result.warnings])


def _existing_job(vault: Vault, selection: Selection) -> Job | None:
    jobs = load_jobs(vault)
    if selection.slug in jobs:
        return jobs[selection.slug]
    of_cluster = (job for job in jobs.values() if selection.cluster and job.cluster == selection.cluster.id)
    return next(of_cluster, None) or closest_job(vault, jobs.values(), sources_of(selection.entries))


def _compose(
    vault: Vault, selection: Selection, name: str | None, written: tuple[str, str] | None
) -> tuple[Job, Version, list[str]]:
    entries, job = selection.entries, _existing_job(vault, selection)
    near = _clusters_holding(vault, entries)
    cluster = selection.cluster or _same_cluster(vault, near, entries)
    if job is None and (slug := name or (cluster and cluster.slug)):
        job = Job(unused_slug(vault, slug), [], cluster.id if cluster else None)
    if job is None:
        # The composer names a skill best. The name is settled first, since the text holds it.
        job = Job(unused_slug(vault, compose_skill(vault, entries, unattended=True).name), [])
    if not selection.slug:
        job.chosen = [] if selection.cluster else [entry.id for entry in entries]
        others = {note_id for found in near for note_id in found.note_ids} - {entry.id for entry in entries}
        job.passed_over = sorted(others)
    job.name = name or job.name
    if not written and not name and (kept := _model_text(standing_of(vault, job), entries)):
        return job, kept, []
    if written:
        skill = skill_from_writer(vault, entries, *written, name=job.name or job.slug)
    else:
        skill = compose_skill(vault, entries, name=job.name or job.slug)
    job.writer = skill.writer
    return job, Version.of(skill.text, skill.references), _warnings(skill)


def _clusters_holding(vault: Vault, entries: Sequence[Entry]) -> list[Cluster]:
    return list({cluster.id: cluster for entry in entries if (cluster := cluster_of(vault, entry.id))}.values())


def _same_cluster(vault: Vault, clusters: Sequence[Cluster], entries: Sequence[Entry]) -> Cluster | None:
    chosen = sources_of(entries)
    return next((c for c in clusters if kinship(vault, sources_of(notes_with_ids(vault, c.note_ids)), chosen)), None)


def _model_text(standing: Standing, entries: Sequence[Entry]) -> Version | None:
    """A model words it anew each time, so the same notes keep the text they have."""
    job = standing.job
    if job.writer != "model" or not is_unchanged(job, entries):
        return None
    return next((draft.version for draft in standing.drafts if draft.version.hash == job.composed), None)


def _warnings(skill: Skill) -> list[str]:
    redacted = [f"{secret}: a credential is replaced by `vault get {secret.key}`" for secret in skill.secrets]
    return [*redacted, *map(str, skill.left_out), *skill.notices]


def _deliver(vault: Vault, standing: Standing, version: Version, project: str | None, *, as_draft: bool) -> Compiled:
    slug, main = standing.job.slug, standing.main
    is_edited = main is not None and main.edited
    draft = (standing.newer if standing.job.beside else main) if vault.config.generate else None
    shown = draft.version if draft else version
    grade = mark(vault, standing, shown, [project] if project else ())
    drafted = Compiled("draft", slug, str(draft.path) if draft else None, grade.score, grade.reasons, shown.hash)
    if as_draft:
        return replace(drafted, warnings=[f"You edited {main.path}, so it is kept."] if main and is_edited else [])
    if main and is_edited:
        if standing.state == "installed" and (project is None or project in standing.projects):
            return replace(drafted, status="unchanged", path=str(standing.installs[0].path))
        refusal = f"You edited {main.path}, so amem does not choose between your text and its own."
        step = f"`amem skills approve {slug}` installs what `amem skills show {slug}` shows; or delete your draft."
        return replace(drafted, reasons=[refusal, *grade.reasons], refusal=refusal, next_step=step)
    try:
        return install_version(vault, standing, version, project)
    except Refused as refusal:
        return refusal.as_result()
