"""The `judge` task: which of these notes describe one job, and what is it worth?"""

import marshal
import sqlite3
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from amem.home.database import transaction
from amem.skills.find.batches import card_bytes
from amem.skills.find.cards import shown_card
from amem.skills.find.clusters import stored_judgements
from amem.skills.find.judgements import JUDGE, SUPERSEDED
from amem.skills.find.naming import MAX_NAME_CHARS, slug_of
from amem.skills.find.store import AMONG, ClusterStore, node_of, open_store
from amem.skills.install.installed import ListedSkill, job_skills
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
from amem.text.document import Document
from amem.text.escaping import visible
from amem.text.secrets import has_secret, redact, vault_reference
from amem.vault.vault import Vault
from vault_schema.text import squeeze

INSTRUCTIONS = """\
Find the jobs in these notes from one person's vault. A job is something that the owner would do more than once and \
could ask a coding agent to do or guide, by one procedure: "Restore a Postgres dump into staging". The best become \
agent skills.

Each card is one note: folder/title | site it was clipped from, or `summary` | headings | $ commands or [code].

- List a job when two or more notes each give steps, code or rules for doing it. Prose counts. Give it every note on \
that job, copies and summaries too, and no note that only shares its tool or subject. A note goes in one job. List \
first the note that best gives the whole procedure.
- Also list, as a job of one note, each strong runbook: a complete procedure that is particular to this owner. Prefer \
the owner's own notes to clippings, and list at most five.
- No job: a topic, an opinion or news, study notes and language references, a record of a day, meeting or session, one \
project's plans, a file that already is a skill or an agent's command, unrelated tips for one tool.
- `name`: as the owner would ask for it, starting with a verb, in the language of their own notes. `slug`: the same in \
two to six English words with hyphens.
- `worth`: what do the notes hold that a capable agent would not do anyway? 5: the owner's own procedure, settings or \
hard-won fixes. 4: several steps with pitfalls that an agent would miss. 3: a real procedure for a niche or recent \
tool. 2: a well-known procedure with a few useful details. 1: any model knows it. `why` says what that is, in one \
short sentence, or "nothing new".
- `covered_by`: the name of an installed skill that already does this very job, or "".
- To add notes to the job that a neighbour is marked with, list them with that neighbour, under that job's slug. List \
no job that has only neighbours. An empty list is a good answer where there is no job."""

SCHEMA = object_schema(
    jobs=list_schema(
        object_schema(
            name=TEXT_SCHEMA,
            slug=TEXT_SCHEMA,
            notes=list_schema(NUMBER_SCHEMA),
            worth={"type": "integer", "enum": [1, 2, 3, 4, 5]},
            why=TEXT_SCHEMA,
            covered_by=TEXT_SCHEMA,
        )
    )
)

# Notes with no sign of steps wait for company: one essay is no reason to ask.
_FEWEST_PLAIN_NOTES = 3
_MOST_NEIGHBOURS = 16
_ASKED_SHARE, _NEIGHBOUR_SHARE, _SKILLS_SHARE = 0.75, 0.12, 0.1  # of a task's material
_WHY_CHARS = 240
_CARDS = "select node, id, path, card, shown from notes"


def open_tasks(vault: Vault) -> Iterator[Task]:
    """One for each batch with cards that no judge has seen. Answering one leaves the others as they are."""
    store, room = open_store(vault), material_bytes(vault)
    due = store.column(
        "select batch from notes where not is_judged group by batch"
        f" having sum(has_steps) or count(*) >= {_FEWEST_PLAIN_NOTES} order by sum(has_steps) desc, batch"
    )
    overhead = len(INSTRUCTIONS) + len(skills_text(job_skills(), room)) + 800 if due else 0
    for batch in due:
        query = f"{_CARDS} where batch = ? and not is_judged order by position, node"
        for asked in _chunks(store.db.execute(query, (batch,)).fetchall(), room * _ASKED_SHARE):
            neighbours = next(_chunks(_neighbours(store, asked), room * _NEIGHBOUR_SHARE), [])
            notes = [
                TaskNote(row["id"], row["path"], row["shown"], row not in neighbours) for row in asked + neighbours
            ]
            yield Task(JUDGE, notes, overhead + sum(card_bytes(*row[2:4]) for row in asked + neighbours))


def _chunks(cards: list[sqlite3.Row], room: float) -> Iterator[list[sqlite3.Row]]:
    chunk: list[sqlite3.Row] = []
    used = 0
    for card in cards:
        size = card_bytes(card["path"], card["card"])
        if chunk and used + size > room:
            yield chunk
            chunk, used = [], 0
        chunk.append(card)
        used += size
    if chunk:
        yield chunk


def _neighbours(store: ClusterStore, asked: list[sqlite3.Row]) -> list[sqlite3.Row]:
    """The other notes that are most like these, so that a job is seen whole though its notes are in two batches."""
    nodes = {row["node"] for row in asked}
    strengths: Counter[int] = Counter()
    for nearest in store.column(f"select nearest from nearest where node in {AMONG}", nodes):
        for other, strength in marshal.loads(nearest):
            strengths[other] = max(strengths[other], strength)
    closest = sorted(strengths.keys() - nodes, key=lambda node: (-strengths[node], node))[:_MOST_NEIGHBOURS]
    found = {row["node"]: row for row in store.rows(f"{_CARDS} where node in {AMONG}", closest)}
    return [found[node] for node in closest if node in found]


def skills_text(skills: Sequence[ListedSkill], room: int) -> str:
    """Descriptions are cut evenly, so that every skill is named."""
    each = min(300, int(room * _SKILLS_SHARE) // max(len(skills), 1))
    lines = [f"- {skill.folder.name}: {redact(skill.description)}".encode()[:each] for skill in skills]
    return "Installed skills:\n" + (b"\n".join(lines).decode("utf-8", "ignore") or "none")


def _material(vault: Vault, task: Task) -> str:
    store = open_store(vault)
    nodes = [node_of(note.id) for note in task.notes]
    cards = {row["id"]: row for row in store.rows(f"select * from notes where node in {AMONG}", nodes)}
    jobs = {note_id: job.slug for job in stored_judgements(store) for note_id in job.note_ids}
    asked, neighbours = [], []
    for number, note in enumerate(task.notes, 1):
        line = shown_card(note.path, cards[note.id]["card"])
        # Only the whole note tells that a word on its card is a secret.
        for value in Document(note.path, vault.index.text(cards[note.id]["key"])).secret_values:
            line = line.replace(value, vault_reference("SECRET"))
        if note.asked:
            asked.append(f"{number}. {line}")
        else:
            neighbours.append(f"{number}. {line}" + (f" | job: {jobs[note.id]}" if note.id in jobs else ""))
    parts = ["Notes:", *asked, *(["", "Neighbours:", *neighbours] if neighbours else [])]
    return "\n".join([*parts, "", skills_text(job_skills(), material_bytes(vault))])


def _is_current(vault: Vault, task: Task) -> bool:
    query = f"select id, shown from notes where node in {AMONG}"
    now = dict(map(tuple, open_store(vault).rows(query, (node_of(note.id) for note in task.notes))))
    return all(now.get(note.id) == note.shown for note in task.notes)


def _faults(vault: Vault, task: Task, answer: Any) -> list[str]:
    faults = []
    skills = {skill.folder.name for skill in job_skills()}
    for job in answer["jobs"]:
        name = one_line(job["name"])
        about = f"`{name[:60]}`"
        if not 1 <= len(name) <= MAX_NAME_CHARS:
            faults.append(f"{about}: a name must have 1 to {MAX_NAME_CHARS} characters")
        if not job["notes"]:
            faults.append(f"{about} has no notes")
        if unknown := [number for number in job["notes"] if not 1 <= number <= len(task.notes)]:
            faults.append(f"{about}: there is no note {unknown[0]}; the cards run from 1 to {len(task.notes)}")
        if job["covered_by"] and job["covered_by"] not in skills:
            faults.append(f'{about}: no installed skill is called `{job["covered_by"][:64]}`; give its name, or ""')
        if has_secret(f"{job['name']}\n{job['slug']}\n{job['why']}"):
            faults.append("a job's name or reason holds what looks like a secret")
    return faults


def _keep(vault: Vault, task: Task, answer: Any) -> str:
    jobs = [
        {
            "name": one_line(job["name"]),
            "slug": slug_of(one_line(job["slug"] or job["name"])[:200]),
            "worth": int(job["worth"]),
            "why": one_line(job["why"])[:_WHY_CHARS],
            "covered_by": job["covered_by"],
            "note_ids": list(dict.fromkeys(task.notes[int(number) - 1].id for number in job["notes"])),
        }
        for job in answer["jobs"]
    ]
    with vault.home.lock(), transaction(vault.state) as state:
        judged = "answer in (select number from task_answers where kind = ?)"
        state.executemany(
            f"update task_notes set shown = ? where note_id = ? and shown != ? and {judged}",
            [(SUPERSEDED, note.id, note.shown, JUDGE) for note in task.notes if note.asked],
        )
        state.execute(
            "delete from task_answers where kind = ?"
            " and not exists (select 1 from task_notes where answer = number and asked and shown != ?)",
            (JUDGE, SUPERSEDED),
        )
        keep_answer(vault, task, {"jobs": jobs, "skills": [skill.hash for skill in job_skills()]})
    return f"Kept {len(jobs)} job{'' if len(jobs) == 1 else 's'}."


def one_line(text: str) -> str:
    return squeeze(visible(text))


JUDGE_TASKS = StandingKind(JUDGE, INSTRUCTIONS, SCHEMA, open_tasks, _material, _is_current, _faults, _keep)
