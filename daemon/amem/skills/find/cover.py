"""The `cover` task: does a skill that was installed after a job was judged do that job already?"""

from collections.abc import Iterator
from typing import Any

from amem.skills.find.clusters import stored_judgements
from amem.skills.find.judge import skills_text
from amem.skills.find.judgements import COVER
from amem.skills.find.records import Judgement
from amem.skills.find.store import open_store
from amem.skills.install.installed import ListedSkill, job_skills
from amem.skills.provenance import notes_with_ids
from amem.tasks.answers import keep_answer
from amem.tasks.task import (
    NUMBER_SCHEMA,
    TEXT_SCHEMA,
    StandingKind,
    Task,
    TaskNote,
    list_schema,
    material_bytes,
    object_schema,
)
from amem.vault.hashing import digest
from amem.vault.vault import Vault

INSTRUCTIONS = """\
These jobs may be suggested to a person as new agent skills. List each one that an installed skill already does: the \
same job, and not just the same tool or subject. Give the job's number and the skill's name. \
Most often none is covered."""
SCHEMA = object_schema(covered=list_schema(object_schema(job=NUMBER_SCHEMA, skill=TEXT_SCHEMA)))
_JOB_BYTES = 400


def _due(vault: Vault) -> tuple[list[Judgement], list[ListedSkill]]:
    """amem's own skills ask nothing: each is known to be the skill of its job."""
    skills = [skill for skill in job_skills() if not skill.by_amem]
    hashes = {skill.hash for skill in skills}
    judged = stored_judgements(open_store(vault)) if skills else []
    jobs = [job for job in judged if hashes.difference(job.skills_seen) and notes_with_ids(vault, job.note_ids)]
    jobs = sorted(jobs, key=lambda job: -job.worth)[: material_bytes(vault) // _JOB_BYTES]
    return jobs, [skill for skill in skills if any(skill.hash not in job.skills_seen for job in jobs)]


def open_tasks(vault: Vault) -> Iterator[Task]:
    jobs, skills = _due(vault)
    if jobs:
        entries = notes_with_ids(vault, (note_id for job in jobs for note_id in job.note_ids))
        notes = [TaskNote(entry.id, entry.path, "") for entry in entries]
        material = _text(vault, jobs, skills)
        yield Task(COVER, notes, len(INSTRUCTIONS + material) + 600, state=digest(material))


def _text(vault: Vault, jobs: list[Judgement], skills: list[ListedSkill]) -> str:
    listed = "\n".join(f"{number}. {job.name}: {job.why}" for number, job in enumerate(jobs, 1))
    return f"Jobs:\n{listed}\n\n{skills_text(skills, material_bytes(vault))}"


def _material(vault: Vault, task: Task) -> str:
    return _text(vault, *_due(vault))


def _is_current(vault: Vault, task: Task) -> bool:
    return task.state == digest(_material(vault, task))


def _faults(vault: Vault, task: Task, answer: Any) -> list[str]:
    jobs, skills = _due(vault)
    names = {skill.folder.name for skill in skills}
    return [
        f"there is no job {pair['job']}" if pair["skill"] in names else f"no skill is called `{pair['skill'][:64]}`"
        for pair in answer["covered"]
        if pair["skill"] not in names or not 1 <= pair["job"] <= len(jobs)
    ]


def _keep(vault: Vault, task: Task, answer: Any) -> str:
    jobs, skills = _due(vault)
    covered = {int(pair["job"]): pair["skill"] for pair in answer["covered"]}
    asked = [{"note_ids": job.note_ids, "covered_by": covered.get(number, "")} for number, job in enumerate(jobs, 1)]
    keep_answer(vault, task, {"jobs": asked, "skills": [skill.hash for skill in skills]})
    return f"Kept: {len(covered)} of {len(jobs)} covered."


COVER_TASKS = StandingKind(COVER, INSTRUCTIONS, SCHEMA, open_tasks, _material, _is_current, _faults, _keep)
