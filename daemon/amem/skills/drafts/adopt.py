"""Drafts and skills that amem wrote but this home has no record of, as after a move to another machine."""

import json
from collections.abc import Iterable

from amem.skills.drafts.files import ORIGIN_PROPERTY, WRITER_PROPERTY, Draft, read_draft
from amem.skills.install.installed import read_install, skill_folders
from amem.skills.jobs import (
    OUTLINE,
    Job,
    closest_job,
    draft_path,
    drafts_folder,
    load_jobs,
    rename_job,
    save_job,
    unused_slug,
)
from amem.skills.provenance import SourceNote, cited_notes, linked_note, sources_of
from amem.vault.index import Entry
from amem.vault.vault import Vault
from vault_schema.origin import canonical_url
from vault_schema.skill import name_fault, parse_skill, skill_name


def adopt(vault: Vault, projects: Iterable[str | None] = ()) -> None:
    """Give each a job, by the notes that its footer names."""
    jobs = load_jobs(vault)
    for path in sorted(drafts_folder(vault).glob("*.md")):
        if path.stem in jobs or name_fault(path.stem):
            continue
        draft = read_draft(path)
        if draft and draft.stamp and draft.stamp.kind == "draft" and not _is_copy(vault, draft):
            _adopt_draft(vault, jobs, draft)
    for project in dict.fromkeys((None, *projects)):
        _adopt_installs(vault, jobs, project)


def _is_copy(vault: Vault, draft: Draft) -> bool:
    """The user's copy of another draft is not amem's to withdraw."""
    name = draft.version.name
    return name != draft.path.stem and not name_fault(name) and draft_path(vault, name).exists()


def _adopt_draft(vault: Vault, jobs: dict[str, Job], draft: Draft) -> None:
    slug, cited = draft.path.stem, cited_notes(vault, draft.version.text)
    sources = _sources(vault, draft.version.text)
    without_draft = [job for job in jobs.values() if not draft_path(vault, job.slug).exists()]
    if job := closest_job(vault, without_draft, sources):
        # The file was renamed, by the user or by the machine that generates.
        del jobs[job.slug]
        job.inputs, job.sources = "", sources
        _move_references(vault, job.slug, slug)
        rename_job(vault, job, slug)
    else:
        job = Job(slug, sources)
        job.requested = job.recurring = draft.properties.get(ORIGIN_PROPERTY) == "requested"
        job.chosen = [source.id for source in sources] if job.requested else []
        job.writer = "agent" if WRITER_PROPERTY in draft.properties else OUTLINE
    job.named_from = _named_from(cited)
    jobs[slug] = job
    save_job(vault, job)


def _move_references(vault: Vault, old: str, new: str) -> None:
    source, target = (drafts_folder(vault) / slug for slug in (old, new))
    if vault.generates and source.is_dir() and not source.is_symlink() and not target.exists():
        source.rename(target)


def _sources(vault: Vault, text: str) -> list[SourceNote]:
    """The notes that its footer names. A clipping that was renamed meanwhile is known by its page."""
    entries = {}
    for cited in parse_skill(text).sources:
        entry = linked_note(vault, cited.target)
        if entry is None and cited.url:
            entry = next(iter(vault.index.entries("origin = ?", canonical_url(cited.url))), None)
        if entry:
            entries[entry.id] = entry
    return sources_of(entries.values())


def _named_from(cited: dict[str, Entry | None]) -> list[SourceNote]:
    """A note that has turned private is known only by the link to it."""
    unread = [SourceNote("", f"{target}.md", "") for target, entry in cited.items() if entry is None]
    return [*sources_of(filter(None, cited.values())), *unread]


def _adopt_installs(vault: Vault, jobs: dict[str, Job], project: str | None) -> None:
    known = dict(vault.state.execute("select folder, slug from skill_installs").fetchall())
    for folder in skill_folders(project):
        if str(folder) in known or not (install := read_install("", folder, project, [])):
            continue
        cited = cited_notes(vault, install.version.text)
        sources = _sources(vault, install.version.text)
        # With most of its notes unknown here, it was made from another vault.
        if len(sources) * 2 <= len(cited):
            continue
        job = closest_job(vault, jobs.values(), sources) or Job(
            unused_slug(vault, skill_name(folder.name)), sources, named_from=_named_from(cited), recurring=True
        )
        if any(known.get(str(other)) == job.slug for other in skill_folders(project)):
            continue  # a copy that the user made of a skill
        job.name, job.project = folder.name, project
        jobs[job.slug], known[str(folder)] = job, job.slug
        save_job(vault, job)
        row = (str(folder), job.slug, project, json.dumps(sources))
        vault.state.execute("insert into skill_installs values (?, ?, ?, ?)", row)
