"""`amem compile-skill`: qualify the notes, compose a skill, keep it as a draft, and install it if it passes."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from amem.errors import AmemError, Conflict
from amem.skills.commands.select import Selection, select_notes
from amem.skills.drafts.adopt import adopt
from amem.skills.drafts.approve import InstallRefused, install_version, project_folder
from amem.skills.drafts.board import criteria
from amem.skills.drafts.compose import drop_outdated_writing, hand_in
from amem.skills.drafts.grade import grade_version
from amem.skills.drafts.status import JobStatus, load_statuses, match_status, status_of
from amem.skills.drafts.store import DraftStore, move_job
from amem.skills.drafts.sync import DRAFTS_LOCK, changing_skills, refresh_skills
from amem.skills.find.clusters import cluster_of, list_clusters
from amem.skills.find.naming import name_job
from amem.skills.find.qualify import qualify
from amem.skills.find.records import Cluster
from amem.skills.gate.sources import find_note_secrets
from amem.skills.jobs import Dismissals, Job, closest_job, load_jobs, save_job, unused_slug
from amem.skills.provenance import notes_with_ids, overlap, sources_of
from amem.skills.results import Compiled
from amem.skills.version import Version
from amem.skills.write.task_kinds import SKILL_TASKS
from amem.skills.write.written import Prose
from amem.tasks.standing import StandingTasks
from amem.vault.generated import Outcome
from amem.vault.index import Entry
from amem.vault.vault import Vault
from vault_schema.skill import BUNDLED_NAMES, name_fault


def compile_skill(
    vault: Vault,
    targets: Sequence[str],
    *,
    draft: bool = False,
    project_dir: Path | None = None,
    recurring: bool = False,
    procedure: bool = False,
    redact: bool = False,
    name: str | None = None,
    body: str | None = None,
    description: str | None = None,
    references: Mapping[str, str] | None = None,
) -> Compiled:
    """`body`, `description` and `references` are a writer's own text, which is checked against the notes."""
    project = project_folder(project_dir)
    if name is not None:
        require_free_name(name)
    if (body is None) != (description is None):
        raise AmemError("A written skill needs both a body and a description.", "Give both, or neither.")
    if draft and not vault.config.generate:
        raise AmemError("This home has `generate: false`, so it writes no drafts.", "Use the home that generates.")
    with vault.home.turn(DRAFTS_LOCK):
        adopt(vault, [project])
    selection = select_notes(vault, targets)
    known = _existing_job(vault, selection)
    recurring, procedure = recurring or bool(known and known.recurring), procedure or bool(known and known.procedure)
    verdict = qualify(vault, selection.entries, recurring, procedure)
    about = Compiled("rejected", notes=[entry.path for entry in selection.entries], checks=criteria(verdict))
    if not verdict.qualifies:
        step = "Fix what is named above, or choose other notes."
        return replace(about, reasons=verdict.failures, refusal="The notes do not qualify.", next_step=step)
    if not (draft or redact) and (secrets := find_note_secrets(vault, selection.entries)):
        reasons = [f"{secret} holds what looks like a credential ({secret.key})." for secret in secrets]
        step = "Take it out of the note, or use `--redact` to put `vault get KEY` in its place. "
        step += "If it is no secret, run `amem secrets clear NOTE:LINE`."
        return replace(about, reasons=reasons, refusal="The notes hold a secret.", next_step=step)
    prose = Prose(description, body, dict(references or {})) if body is not None and description is not None else None

    def request(*, keep_writing: bool = False) -> tuple[Job, Version]:
        job, cluster = _job_for(vault, selection, name)
        if prose:
            hand_in(vault, job, selection.entries, cluster, prose)
        elif not keep_writing:
            drop_outdated_writing(vault, job, selection.entries)
        _rename(vault, job, name)
        job.requested, job.recurring, job.project = True, job.recurring or recurring, project or job.project
        job.procedure, job.skipped = procedure, ""
        dismissals = Dismissals(vault)
        dismissals.lift(dismissals.covering([entry.id for entry in selection.entries]))
        return job, DraftStore(vault, Outcome()).store(status_of(vault, job), selection.entries, cluster)

    notices = []
    if vault.config.model.provider != "none" and vault.config.generate:
        with changing_skills(vault):
            job, _ = request(keep_writing=True)
        tasks = StandingTasks(vault, SKILL_TASKS, refresh_skills, DRAFTS_LOCK, job.slug)
        notices = [f"{p.path}: {p.message}" for p in tasks.run_model(unattended=False).problems]
        selection, prose = replace(selection, slug=selection.slug and job.slug), None
    with changing_skills(vault):
        job, version = request()
        result = _deliver(vault, status_of(vault, job), version, project, as_draft=draft)
    return replace(
        result, notes=about.notes, checks=about.checks, warnings=[*job.omissions, *notices, *result.warnings]
    )


def require_free_name(name: str) -> None:
    if fault := name_fault(name) or (name in BUNDLED_NAMES and "Claude Code has a skill or command of that name"):
        raise AmemError(f"`{name}` cannot be a skill's name: {fault}.", "Choose another.")


def _existing_job(vault: Vault, selection: Selection) -> Job | None:
    """The one named, or the closest. An installed skill goes before a mere suggestion, which would double it."""
    statuses, sources = load_statuses(vault), sources_of(selection.entries)
    of_cluster = (s for s in statuses.values() if selection.cluster and s.job.cluster == selection.cluster.id)
    named = statuses.get(selection.slug or "") or next(of_cluster, None)
    if named and named.is_wanted:
        return named.job
    return (
        closest_job(vault, (s.job for s in statuses.values() if s.installs), sources)
        or (named and named.job)
        or closest_job(vault, (s.job for s in statuses.values()), sources)
    )


def _job_for(vault: Vault, selection: Selection, name: str | None) -> tuple[Job, Cluster | None]:
    entries, job = selection.entries, _existing_job(vault, selection)
    near = _clusters_holding(vault, entries)
    cluster = selection.cluster or _same_cluster(vault, near, entries)
    if name and (other := match_status(vault, name)) and not (job and job.slug == other.job.slug):
        raise Conflict(f"`{name}` is the name of a draft or skill made from other notes.", "Choose another.")
    if job is None:
        slug = name or (cluster.slug if cluster else name_job(entries).slug)
        # A cluster's slug is kept for its own draft.
        reserved = [other.slug for other in (*near, *list_clusters(vault)) if not (name or other == cluster)]
        job = Job(unused_slug(vault, slug, reserved), [], cluster.id if cluster else None)
        behind = [*entries, *notes_with_ids(vault, cluster.note_ids if cluster else ())]
        job.named_from = [] if name else list(dict.fromkeys(sources_of(behind)))
    if job.slug != selection.slug:
        job.chosen = [] if selection.cluster else [entry.id for entry in entries]
        others = {note_id for found in near for note_id in found.note_ids} - {entry.id for entry in entries}
        job.passed_over = sorted(others)
    job.name = name or job.name
    return job, cluster


def _rename(vault: Vault, job: Job, name: str | None) -> None:
    """A draft that was edited is the user's file, and keeps its name."""
    status = status_of(vault, job)
    is_ours = vault.config.generate and job.slug in load_jobs(vault) and not any(d.edited for d in status.drafts)
    if name and name != job.slug and is_ours:
        move_job(vault, status, name, [], Outcome())


def _clusters_holding(vault: Vault, entries: Sequence[Entry]) -> list[Cluster]:
    return list({cluster.id: cluster for entry in entries if (cluster := cluster_of(vault, entry.id))}.values())


def _same_cluster(vault: Vault, clusters: Sequence[Cluster], entries: Sequence[Entry]) -> Cluster | None:
    chosen = sources_of(entries)
    return next((c for c in clusters if overlap(vault, sources_of(notes_with_ids(vault, c.note_ids)), chosen)), None)


def _deliver(vault: Vault, status: JobStatus, version: Version, project: str | None, *, as_draft: bool) -> Compiled:
    slug, main = status.job.slug, status.main
    is_edited = main is not None and main.edited
    draft = (status.newer if status.job.beside else main) if vault.config.generate else None
    shown = draft.version if draft else version
    grade = grade_version(vault, status, shown, is_generated=draft is None)
    drafted = Compiled("draft", slug, str(draft.path) if draft else None, grade.score, grade.reasons, shown.hash)
    drafted = replace(drafted, checked=grade.checked)
    if as_draft:
        return replace(drafted, warnings=[f"Your edits in {main.path} are kept."] if main and is_edited else [])
    if main and is_edited:
        if status.state == "installed" and (project is None or project in status.projects):
            return replace(drafted, status="unchanged", path=str(status.installs[0].path))
        refusal = f"You edited {main.path}, so it is installed only when you have read it."
        step = f"Run `amem skills show {slug}` and approve that text, or delete your draft and compile again."
        return replace(drafted, reasons=[refusal, *grade.reasons], refusal=refusal, next_step=step)
    try:
        result = install_version(vault, status, version, project)
    except InstallRefused as refusal:
        return refusal.as_result()
    if not vault.config.generate and status.offered and status.offered.version != version:
        # The other machine's draft is behind, and is no update.
        status.job.skipped = status.offered.version.hash
        save_job(vault, status.job)
    return result
