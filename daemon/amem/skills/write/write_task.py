"""The `write` task: one job's notes, to be made into the skill that an expert would write."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from amem.skills.gate.sources import CleanNote, clean_notes, find_note
from amem.skills.write.briefs import JobBrief, brief_of, open_briefs
from amem.skills.write.excerpts import excerpts, notes_text
from amem.skills.write.markup import cited_lines
from amem.skills.write.written import WRITE, Prose, changed_lines, for_todays_notes, keep_writing, prose_faults
from amem.tasks.task import TEXT_SCHEMA, StandingKind, Task, TaskNote, list_schema, material_bytes, object_schema
from amem.vault.vault import Vault
from vault_schema.skill import CitedLines, read_citations, with_citations

RULES = """\
Write what an expert would hand to a capable colleague: one short procedure that works from start to finish, not a \
digest of the notes. Most need 30 to 80 lines. Spend them on what an agent would not know or would get wrong.

- Choose one main way, the owner's own where they have one, with their tools, settings and names. Add another only if \
the job often needs it and the notes give it whole. Leave out side jobs, anecdote, plans and experiments.
- Say what it needs, how to decide where there is a choice, and how to tell that it worked. Keep each warning that \
applies, and each limit that the owner sets, as strict as they set it: what it is not for, what must hold before a \
step, when to stop.
- Notes have mistakes and gaps, and a skill must not. Before you answer, run through your text as an agent would, \
with all that you know: each file, name and path must come from an earlier step and agree with the later ones. Copy \
no code that is unfinished, misspelt, doubtful, or that needs something you cannot give. Drop that part or, if the \
job needs it, say in words what to achieve: the agent can write the code.
- Use your own words. Beyond such mending, add no step, fact or advice that the notes do not give.
- Copy each command, line of code, URL and number exactly and whole, without its prompt. Code spans too must be in \
the notes. Keep each `$(vault get KEY)`: it stands for a secret. To make an author's own host, path or name an input, \
write `<name>` in its place, and list it before the steps with each text that it replaced, as: - `<name>`, such as \
`web1` or `db2`
- The body is Markdown: `# Title`, then steps headed `### 1. Create the app`. End each step with the one to three \
passages that back it best, as `Source: [[note]] L10-14, [[other note]] L3`, with that English label. Write no \
frontmatter, HTML or list of sources. Outside code, put `<placeholders>` in code spans.
- Long code or tables that are only sometimes needed go in a reference, linked as `[text](references/name.md)`. So \
does whatever holds `${CLAUDE_…}`, or a space and then `@file`, which Claude Code would act on in the body.
- The description, at most 500 characters and without angle brackets, says what the skill does, and then when to use \
it, in the words that the user would say."""

INSTRUCTIONS = f"""\
Write one agent skill for the job below, from its notes. Each line of a note starts with its number, and `…` marks \
passages that were left out. Cite a note by its label, such as `[[note 2]]`.

{RULES}

If there is a current skill, change only what its review or the changed notes call for, and give the whole text \
again."""

SCHEMA = object_schema(
    description=TEXT_SCHEMA, body=TEXT_SCHEMA, references=list_schema(object_schema(path=TEXT_SCHEMA, text=TEXT_SCHEMA))
)


def open_tasks(vault: Vault) -> Iterator[Task]:
    return (_task(vault, brief) for brief in open_briefs(vault) if brief.needs_writing)


def _task(vault: Vault, brief: JobBrief) -> Task:
    written, present = brief.written, {entry.id for entry in brief.entries}
    notes = [TaskNote(entry.id, entry.path, entry.hash) for entry in brief.entries]
    # The current skill holds what these said, so the answer must go if one of them turns private.
    notes += (
        TaskNote(id, path, "", False) for id, path in (written.paths if written else {}).items() if id not in present
    )
    state = repr((written.number, written.review)) if written else ""
    return Task(WRITE, notes, len(INSTRUCTIONS) + brief.size(vault) + 600, brief.job.slug, state)


def _is_current(vault: Vault, task: Task) -> bool:
    return any(task.id == other.id for other in open_tasks(vault))


def _material(vault: Vault, task: Task) -> str:
    brief, room = brief_of(vault, task), material_bytes(vault)
    notes, written = clean_notes(vault, brief.entries), brief.written
    parts = [f"Job: {brief.aim.title}", f"Language to write in: {_language(vault, is_judged=brief.is_judged)}"]
    cited: dict[CleanNote, set[int]] = {}
    changed: dict[CleanNote, set[int]] = {}
    if written and len((current := prose_text(for_todays_notes(written, notes))).encode()) < room // 2:
        cited, changed = lines_cited(current, notes), changed_lines(written, notes)
        parts += ["The current skill:", current]
        if written.remarks:
            parts.append("Its review found:\n" + "\n".join(f"- {fault}" for fault in written.remarks))
        if written.is_behind(brief.entries):
            parts.append(_changes(notes, written.paths, prose_faults(for_todays_notes(written, notes), notes)))
    chosen = excerpts(notes, brief.aim, room - len("\n\n".join(parts).encode()), cited, changed)
    labels = {note: f"[[note {number}]] {note.path}" for number, note in enumerate(notes, 1)}
    return "\n\n".join([*parts, notes_text(chosen, labels)])


def _language(vault: Vault, *, is_judged: bool) -> str:
    """A judge has named the job in the language of the owner's own notes."""
    guess = (
        "that of the job's name" if is_judged else "that of the notes with no address or, if there are none, English"
    )
    return vault.config.skills.language or guess


def prose_text(prose: Prose) -> str:
    files = (f"--- {path} ---\n{text}" for path, text in prose.references.items())
    return "\n\n".join([f"description: {prose.description}", prose.body, *files])


def lines_cited(text: str, notes: Sequence[CleanNote]) -> dict[CleanNote, set[int]]:
    lines: dict[CleanNote, set[int]] = {}
    for target, first, last in read_citations(text):
        if note := find_note(notes, target):
            lines.setdefault(note, set()).update(range(first, min(last, len(note.source.lines)) + 1))
    return lines


def _changes(notes: Sequence[CleanNote], earlier: dict[str, str], faults: list[str]) -> str:
    present = {note.entry.id for note in notes}
    lines = ["The notes have changed since. `+` after a line's number marks what is new, or where lines were deleted."]
    lines += (f"- New: {note.path}" for note in notes if note.entry.id not in earlier)
    lines += (f"- No longer part of the job: {path}" for id, path in earlier.items() if id not in present)
    return "\n".join([*lines, *(f"- No longer holds: {fault}" for fault in faults[:10])])


def _read(vault: Vault, task: Task, answer: Any) -> tuple[list[CleanNote], Prose]:
    notes = clean_notes(vault, brief_of(vault, task).entries)

    def labelled(cited: CitedLines) -> str | None:
        label = re.fullmatch(r"note (\d{1,3})", cited.target)
        is_label = label and 1 <= int(label[1]) <= len(notes)
        return cited_lines(notes[int(label[1]) - 1], *cited[1:]) if label and is_label else None

    files = {f"references/{file['path'].removeprefix('references/')}": file["text"] for file in answer["references"]}
    references = {path: with_citations(text, labelled) for path, text in files.items()}
    return notes, Prose(answer["description"], with_citations(answer["body"], labelled), references)


def _faults(vault: Vault, task: Task, answer: Any) -> list[str]:
    notes, prose = _read(vault, task, answer)
    stray = re.search(r"\[\[note \d+\]\]", "\n".join([prose.body, *prose.references.values()]))
    faults = [f"{stray[0]} is no note, or stands outside a line that starts with `Source:`"] if stray else []
    return [*faults, *prose_faults(prose, notes)]


def _keep(vault: Vault, task: Task, answer: Any) -> str:
    notes, prose = _read(vault, task, answer)
    keep_writing(vault, task, prose, notes, "model")
    return "Kept. Its commands are verified, and it waits for a review by a fresh reader."


WRITE_TASKS = StandingKind(WRITE, INSTRUCTIONS, SCHEMA, open_tasks, _material, _is_current, _faults, _keep)
