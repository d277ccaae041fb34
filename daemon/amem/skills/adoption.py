"""Drafts and skills that amem wrote but this home has no record of, as after a move to another machine."""

import json
from collections.abc import Iterable

from amem.skills.drafts import ORIGIN_PROPERTY, WRITER_PROPERTY, drafts_folder, read_draft
from amem.skills.installed import read_install, skill_folders
from amem.skills.jobs import Job, closest_job, load_jobs, save_job, unused_slug
from amem.skills.provenance import cited_notes, sources_of
from amem.vault.vault import Vault
from vault_schema.skill import name_fault, skill_name


def adopt(vault: Vault, projects: Iterable[str | None] = ()) -> None:
    """Give each a job, by the notes that its footer names."""
    jobs = load_jobs(vault)
    for path in sorted(drafts_folder(vault).glob("*.md")):
        if path.stem in jobs or name_fault(path.stem):
            continue
        draft = read_draft(vault, path)
        if draft and draft.stamp and draft.stamp.kind == "draft":
            job = jobs[path.stem] = Job(
                path.stem, sources_of(filter(None, cited_notes(vault, draft.version.text).values()))
            )
            job.requested = draft.properties.get(ORIGIN_PROPERTY) == "requested"
            job.chosen = [source.id for source in job.sources] if job.requested else []
            job.writer = "agent" if WRITER_PROPERTY in draft.properties else "extractive"
            save_job(vault, job)
    for project in dict.fromkeys((None, *projects)):
        _adopt_installs(vault, jobs, project)


def _adopt_installs(vault: Vault, jobs: dict[str, Job], project: str | None) -> None:
    known = dict(vault.state.execute("select folder, slug from skill_installs").fetchall())
    for folder in skill_folders(project):
        if str(folder) in known or not (install := read_install("", folder, project, [])):
            continue
        cited = cited_notes(vault, install.version.text)
        sources = sources_of(filter(None, cited.values()))
        # With most of its notes unknown here, it was made from another vault.
        if len(sources) * 2 <= len(cited):
            continue
        job = closest_job(vault, jobs.values(), sources) or Job(unused_slug(vault, skill_name(folder.name)), sources)
        if any(known.get(str(other)) == job.slug for other in skill_folders(project)):
            continue  # a copy that the user made of a skill
        job.name, job.project = folder.name, project
        jobs[job.slug], known[str(folder)] = job, job.slug
        save_job(vault, job)
        row = (str(folder), job.slug, project, json.dumps(sources))
        vault.state.execute("insert into skill_installs values (?, ?, ?, ?)", row)
