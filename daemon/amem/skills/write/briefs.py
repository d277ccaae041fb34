"""The jobs that are worth a model's time, each with its notes and what has been written for it."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from amem.errors import Conflict
from amem.skills.find.clusters import cluster_named
from amem.skills.find.records import Cluster
from amem.skills.jobs import Job, load_jobs
from amem.skills.provenance import notes_with_ids
from amem.skills.write.parts import Aim
from amem.skills.write.written import WrittenSkill, kept_writing
from amem.tasks.task import Task, material_bytes
from amem.vault.index import Entry
from amem.vault.vault import Vault


@dataclass(frozen=True)
class JobBrief:
    job: Job
    cluster: Cluster | None
    aim: Aim
    entries: list[Entry]
    written: WrittenSkill | None

    @property
    def is_judged(self) -> bool:
        return bool(self.cluster and self.cluster.worth)

    @property
    def needs_writing(self) -> bool:
        """A text that its reviewer faults or doubts goes back to the writer once."""
        written = self.written
        return not written or written.is_behind(self.entries) or bool(written.remarks and not written.is_revision)

    @property
    def needs_review(self) -> bool:
        return bool(self.written and self.written.review is None and not self.needs_writing)

    def size(self, vault: Vault) -> int:
        """The bytes of its material, about."""
        query = "select total(length(cast(body as blob))) from texts where key in (select value from json_each(?))"
        notes = vault.index.db.execute(query, (json.dumps([entry.key for entry in self.entries]),)).fetchone()[0]
        return min(material_bytes(vault), int(notes) + (len(self.written.prose.body) if self.written else 0))


def aim_of(vault: Vault, entries: Sequence[Entry], cluster: Cluster | None, owners_title: str = "") -> Aim:
    return Aim(owners_title or _job_title(entries, cluster), cluster.best_note if cluster else "")


def open_briefs(vault: Vault) -> list[JobBrief]:
    """What the owner asked for comes first. A guess by rule, or a job that any model knows, is not written unasked."""
    briefs = []
    for job in load_jobs(vault).values() if vault.generates else ():
        cluster = cluster_named(vault, job.cluster) if job.cluster else None
        is_worthwhile = cluster is not None and cluster.judged and cluster.worth != 1
        if job.inputs and (job.requested or job.installed or is_worthwhile):
            entries = sorted(notes_with_ids(vault, (source.id for source in job.sources)), key=lambda e: e.path)
            if entries:
                aim = aim_of(vault, entries, cluster, job.title)
                briefs.append(JobBrief(job, cluster, aim, entries, kept_writing(vault, job.slug, entries)))
    return sorted(briefs, key=lambda brief: (not brief.job.requested, -brief.cluster.score if brief.cluster else 0))


def brief_of(vault: Vault, task: Task) -> JobBrief:
    if brief := next((brief for brief in open_briefs(vault) if brief.job.slug == task.subject), None):
        return brief
    raise Conflict(f"The job of {task.id} has no draft any more.", "`amem tasks list` shows the open tasks.")


def _job_title(entries: Sequence[Entry], cluster: Cluster | None) -> str:
    """The cluster's name, unless the user took other notes than it has."""
    from amem.skills.find.naming import name_job

    is_whole = cluster and set(cluster.note_ids) <= {entry.id for entry in entries}
    return cluster.name if cluster and is_whole else name_job(entries).name
