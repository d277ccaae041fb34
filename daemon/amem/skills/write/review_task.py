"""The `review` task: does a written skill say what its notes say, and can it be followed?"""

from collections.abc import Iterator
from typing import Any

from amem.skills.find.judge import one_line, skills_text
from amem.skills.gate.grade import TRIGGER_FAULT
from amem.skills.gate.sources import clean_notes
from amem.skills.install.installed import job_skills
from amem.skills.write.briefs import JobBrief, brief_of, open_briefs
from amem.skills.write.excerpts import excerpts, notes_text
from amem.skills.write.write_task import lines_cited, prose_text
from amem.skills.write.written import REVIEW, for_todays_notes
from amem.tasks.answers import keep_answer
from amem.tasks.task import TEXT_SCHEMA, StandingKind, Task, TaskNote, list_schema, material_bytes, object_schema
from amem.text.secrets import has_secret
from amem.vault.vault import Vault
from vault_schema.markdown import plain_text

INSTRUCTIONS = """\
Review an agent skill that someone else wrote from the notes below. If you wrote it, leave this task to a fresh \
reader. Its commands, URLs and numbers are known to be in the notes; its meaning is not. Each line of a note starts \
with its number, and `…` marks passages that were left out.

First, in `risks`, name each command of the skill that by the notes deletes, stops, overwrites or costs something, or \
would with a flag left out: what the notes say of it, and whether the skill tells its reader so in words. Then read \
each sentence of the skill against the lines that its step cites. Last, run through it as an agent would, with all \
that you know.

List each fault that would mislead an agent or harm the user:
- `reversed`: it says the opposite of the notes, or swaps two things, or orders steps in a way that cannot work.
- `invented`: an instruction or claim that the notes neither make nor imply, unless it only fills a gap in them with \
what any expert knows.
- `dropped_warning`: the notes name a harm or loss that a command can cause, or how far it reaches, and the skill \
runs it without saying so. They need not call it a warning. A limit that they set on when or for how long a \
risky step may run counts too, if it is left out or loosened.
- `not_one_job`: it mixes jobs that nobody would ask for together, or is a digest and no procedure.
- `cannot_be_followed`: its own text or its notes show that a way it offers would fail: code that is broken or \
unfinished, steps that disagree on a file or name, something missing that an agent would not supply at once.
- `description`: a user who asks for this job would get an installed skill instead, or none, or it would also catch \
requests for other jobs.

The owner's notes outrank what you cannot test. Where the skill agrees with them, and only your own knowledge says \
that it would fail, the kind is `doubt`. That is passed on to the writer and the owner, and fails nothing.

Paraphrase, translation, generalising from an example, a choice between the notes' ways, and leaving out detail are no \
faults. Neither is style. A sound skill gets an empty list.

`quote` is a few words copied exactly: from the notes for `dropped_warning`, from the skill for `reversed` and \
`invented`, and otherwise "". `why` says in a sentence what is wrong and what the notes say."""

_LABELS = {
    "reversed": "Reversed",
    "invented": "Invented",
    "dropped_warning": "A warning was dropped",
    "not_one_job": "Not one job",
    "cannot_be_followed": "Cannot be followed",
    "description": TRIGGER_FAULT,
    "doubt": "Its reviewer has a doubt",
}
_FAULT = object_schema(kind={"type": "string", "enum": list(_LABELS)}, quote=TEXT_SCHEMA, why=TEXT_SCHEMA)
SCHEMA = object_schema(risks=list_schema(TEXT_SCHEMA), faults=list_schema(_FAULT))
_MOST_FAULTS = 12
_QUOTE_CHARS, _WHY_CHARS = 160, 800


def open_tasks(vault: Vault) -> Iterator[Task]:
    """A text too long to stand beside its notes stays unreviewed."""
    for brief in open_briefs(vault):
        written = brief.written
        if written and brief.needs_review and len(written.prose.body.encode()) < material_bytes(vault) * 2 // 3:
            notes = [TaskNote(entry.id, entry.path, entry.hash) for entry in brief.entries]
            yield Task(REVIEW, notes, len(INSTRUCTIONS) + brief.size(vault) + 800, brief.job.slug, str(written.number))


def _is_current(vault: Vault, task: Task) -> bool:
    return any(task.id == other.id for other in open_tasks(vault))


def _parts(vault: Vault, brief: JobBrief) -> tuple[str, str, str]:
    """The skill, the installed skills and the notes."""
    assert brief.written
    notes, room = clean_notes(vault, brief.entries), material_bytes(vault)
    prose = for_todays_notes(brief.written, notes)
    if len((skill := prose_text(prose)).encode()) > room // 2:
        skill = prose_text(prose._replace(references=dict.fromkeys(prose.references, "…")))
    rivals = skills_text([s for s in job_skills() if s.folder.name not in (brief.job.name, brief.job.slug)], room)
    chosen = excerpts(notes, brief.aim, room - len(f"{skill}{rivals}".encode()), lines_cited(skill, notes))
    return skill, rivals, notes_text(chosen, {note: note.path for note in notes})


def _material(vault: Vault, task: Task) -> str:
    return "The skill:\n\n{}\n\n{}\n\nThe notes:\n\n{}".format(*_parts(vault, brief_of(vault, task)))


def _faults(vault: Vault, task: Task, answer: Any) -> list[str]:
    brief = brief_of(vault, task)
    skill = _letters(_parts(vault, brief)[0])
    notes = _letters("\n".join(note.text for note in clean_notes(vault, brief.entries)))
    faults = []
    for fault in answer["faults"]:
        kind, quote = fault["kind"], _letters(fault["quote"])
        place, text = ("notes", notes) if kind == "dropped_warning" else ("skill", skill)
        if kind in ("reversed", "invented", "dropped_warning") and not (quote and quote in text):
            faults.append(f"the quote “{one_line(fault['quote'])[:80]}” is not in the {place}; copy it exactly")
        if not fault["why"].strip() or has_secret(f"{fault['quote']}\n{fault['why']}"):
            faults.append("each `why` must say what is wrong, and hold no secret")
    return faults


def _letters(markdown: str) -> str:
    """A quote need not repeat its text's markup."""
    return "".join(filter(str.isalnum, plain_text(markdown).lower()))


def _keep(vault: Vault, task: Task, answer: Any) -> str:
    found: list[str] = []
    doubts: list[str] = []
    for fault in answer["faults"][:_MOST_FAULTS]:
        quote = one_line(fault["quote"])[:_QUOTE_CHARS]
        (doubts if fault["kind"] == "doubt" else found).append(
            _LABELS[fault["kind"]] + (f" (“{quote}”)" if quote else "") + f": {one_line(fault['why'])[:_WHY_CHARS]}"
        )
    keep_answer(vault, task, {"of": int(task.state), "faults": found, "doubts": doubts})
    return f"Kept: the skill {'failed' if found else 'passed'} its review."


REVIEW_TASKS = StandingKind(REVIEW, INSTRUCTIONS, SCHEMA, open_tasks, _material, _is_current, _faults, _keep)
