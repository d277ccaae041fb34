"""The owner's corrections to a suggestion: add or drop a note, split it, merge two, rename it. They last."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from amem.errors import AmemError, Conflict, NotFound
from amem.home.database import transaction
from amem.skills.commands.compile import require_free_name
from amem.skills.commands.select import MAX_NOTES, refuse_boards
from amem.skills.drafts.pairing import find_status, status_named
from amem.skills.drafts.status import JobStatus, match_status, status_of
from amem.skills.drafts.store import move_job
from amem.skills.drafts.sync import changing_skills
from amem.skills.find.clusters import cluster_named
from amem.skills.find.corrections import read_corrections, record_correction
from amem.skills.find.judge import one_line
from amem.skills.find.naming import MAX_NAME_CHARS, name_job, slug_of
from amem.skills.jobs import Dismissals, Job, save_job, unused_slug
from amem.skills.provenance import notes_with_ids, sources_of
from amem.skills.results import Changed
from amem.text.secrets import has_secret
from amem.vault.generated import Outcome
from amem.vault.index import Entry
from amem.vault.vault import Vault
from vault_schema.skill import name_fault


def add_notes(vault: Vault, slug: str, notes: Sequence[str]) -> Changed:
    with changing_skills(vault):
        job, added = _status(vault, slug).job, [vault.find(note) for note in notes]
        refuse_boards(added)
        entries = _settle(vault, job, _ids(job) | {entry.id for entry in added})
    return _changed(job, entries, f"Added {_paths(added)} to {job.slug}.")


def drop_notes(vault: Vault, slug: str, notes: Sequence[str]) -> Changed:
    with changing_skills(vault):
        job = _status(vault, slug).job
        dropped = _part_of(vault, job, notes)
        entries = _settle(vault, job, _ids(job) - dropped.keys(), dropped)
    return _changed(job, entries, f"Dropped {_paths(dropped.values())} from {job.slug}.")


def split(vault: Vault, slug: str, notes: Sequence[str], name: str | None = None) -> Changed:
    """These notes become a job of their own."""
    with changing_skills(vault):
        job = _status(vault, slug).job
        moved = _part_of(vault, job, notes)
        entries = list(moved.values())
        skill_name, title = _names(vault, name, None) if name is not None else ("", "")
        new = Job(unused_slug(vault, skill_name or name_job(entries).slug, [job.slug]), [], title=title)
        new.name, new.named_from = skill_name, [] if skill_name else sources_of(entries)
        with transaction(vault.state):
            _settle(vault, job, _ids(job) - moved.keys(), moved)
            _settle(vault, new, moved)
    return _changed(new, entries, f"Split {_paths(entries)} from {job.slug}, as {new.slug}.")


def merge(vault: Vault, slug: str, other_slug: str) -> Changed:
    """The other job's notes join this one."""
    with changing_skills(vault):
        job, other = _status(vault, slug).job, _status(vault, other_slug)
        if other.job.slug == job.slug:
            raise AmemError(f"Both of these are {job.slug}.", "Name two suggestions.")
        if other.installs or any(draft.edited for draft in other.drafts):
            cause = f"`{other.job.slug}` is {'installed' if other.installs else 'edited'}, and a merge would end it."
            raise Conflict(cause, "Name it first, or else remove it or delete its draft.")
        with transaction(vault.state):
            entries = _settle(vault, job, _ids(job) | _ids(other.job))
            save_job(vault, replace(other.job, requested=False, cluster=None))
    return _changed(job, entries, f"Merged {other.job.slug} into {job.slug}.")


def rename(vault: Vault, slug: str, name: str) -> Changed:
    """`name` is a skill's name, or a title from which one is made. An installed skill takes it with its next update."""
    with changing_skills(vault):
        status = _status(vault, slug)
        job, old = status.job, status.job.slug
        job.name, title = _names(vault, name, job)
        job.title, job.inputs = title or job.title, ""
        entries = _settle(vault, job, _ids(job))
        if job.name != job.slug and not any(draft.edited for draft in status.drafts):
            move_job(vault, status, job.name, [], Outcome())
    return _changed(job, entries, f"Renamed {old} to {job.name}.")


def _status(vault: Vault, reference: str) -> JobStatus:
    """A cluster that has no draft gets a job."""
    if not vault.config.generate:
        raise AmemError("This home has `generate: false`, so it writes no drafts.", "Use the home that generates.")
    if not status_named(vault, reference) and (cluster := cluster_named(vault, reference)):
        sources = sources_of(notes_with_ids(vault, cluster.note_ids))
        return status_of(vault, Job(unused_slug(vault, cluster.slug), sources, named_from=sources))
    return find_status(vault, reference)


def _ids(job: Job) -> set[str]:
    return {source.id for source in job.sources}


def _part_of(vault: Vault, job: Job, notes: Sequence[str]) -> dict[str, Entry]:
    entries = {entry.id: entry for entry in map(vault.find, notes)}
    if strangers := [entry for entry in entries.values() if entry.id not in _ids(job)]:
        raise NotFound(
            f"{_paths(strangers)} is not part of {job.slug}.", f"`amem skills show {job.slug}` lists its notes."
        )
    if entries.keys() == _ids(job):
        raise AmemError(f"That would leave {job.slug} with no note.", f"`amem skills dismiss {job.slug}` drops it all.")
    return entries


def _names(vault: Vault, name: str, job: Job | None) -> tuple[str, str]:
    """The skill's name, and its title if `name` is one."""
    name = one_line(name)
    if not 1 <= len(name) <= MAX_NAME_CHARS or has_secret(name):
        raise AmemError(f"A name must have 1 to {MAX_NAME_CHARS} characters, and no secret.", "Choose another.")
    skill_name, title = (slug_of(name), name) if name_fault(name) else (name, "")
    require_free_name(skill_name)
    if (other := match_status(vault, skill_name)) and not (job and job.slug == other.job.slug):
        raise Conflict(f"`{skill_name}` is the name of another draft or skill.", "Choose another.")
    return skill_name, title


def _settle(vault: Vault, job: Job, note_ids: Collection[str], dropped: Collection[str] = ()) -> list[Entry]:
    """Record that these notes are the job. The next pass makes them a cluster, which the job then follows."""
    entries = notes_with_ids(vault, note_ids)
    if len(entries) > max(MAX_NOTES, len(job.sources)):
        raise AmemError(f"That is {len(entries)} notes, and a skill is made from {MAX_NOTES} at most.", "Add fewer.")
    earlier = (c for c in read_corrections(vault).values() if not _ids(job).isdisjoint(c.note_ids))
    out = {*dropped, *job.passed_over, *(note_id for correction in earlier for note_id in correction.dropped)}
    with transaction(vault.state):
        record_correction(vault, [entry.id for entry in entries], out, job.title)
        dismissals = Dismissals(vault)
        dismissals.lift(dismissals.covering([source.id for source in job.sources]))
        job.sources, job.cluster, job.chosen, job.passed_over = sources_of(entries), None, [], []
        job.requested = job.recurring = job.procedure = True
        save_job(vault, job)
    return entries


def _changed(job: Job, entries: Sequence[Entry], message: str) -> Changed:
    return Changed("corrected", job.slug, sorted(entry.path for entry in entries), message)


def _paths(entries: Collection[Entry]) -> str:
    return ", ".join(entry.path for entry in entries)
