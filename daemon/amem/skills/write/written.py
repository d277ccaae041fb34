"""A skill that a model or an agent wrote: checked, kept as its task's answer, and laid out for today's notes."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import NamedTuple

from amem.home.database import transaction
from amem.skills.gate.checks import form_faults, markup_faults, unbacked
from amem.skills.gate.faults import MAX_SKILL_CHARS, hard_faults
from amem.skills.gate.hazards import warning
from amem.skills.gate.sources import CleanNote, linked_path
from amem.skills.provenance import line_checksum
from amem.skills.write.markup import cited_lines, footer, safe
from amem.tasks.answers import forget_answers, keep_answer, kept_answers
from amem.tasks.task import Task
from amem.vault.index import Entry
from amem.vault.vault import Vault
from vault_schema.markdown import Block, parse_blocks
from vault_schema.skill import CitedLines, parse_skill, render_skill, with_citations

WRITE, REVIEW = "write", "review"
WARNINGS_HEADING = "## Ask first"


class Prose(NamedTuple):
    """What a writer hands in."""

    description: str
    body: str
    references: dict[str, str]


@dataclass(frozen=True)
class WrittenSkill:
    number: int  # of its answer
    prose: Prose
    writer: str  # `model` for a task's answer, `agent` for a hand-in
    is_revision: bool  # written to meet a review
    hashes: dict[str, str]  # by id, of its notes as they were then
    paths: dict[str, str]
    lines: dict[str, list[str]]  # a checksum for each
    review: tuple[str, ...] | None  # the faults that its review found
    doubts: tuple[str, ...]  # its reviewer's, which the notes do not bear out

    @property
    def remarks(self) -> tuple[str, ...]:
        return *(self.review or ()), *self.doubts

    def is_behind(self, entries: Sequence[Entry]) -> bool:
        return self.hashes != {entry.id: entry.hash for entry in entries}


def kept_writing(vault: Vault, slug: str, entries: Sequence[Entry]) -> WrittenSkill | None:
    """None too if it was written from other notes, for an earlier job with this slug."""
    answers = kept_answers(vault, WRITE, slug)
    if not answers or answers[-1].asked.isdisjoint(entry.id for entry in entries):
        return None
    answer, data = answers[-1], answers[-1].data
    reviews = [review.data for review in kept_answers(vault, REVIEW, slug) if review.data["of"] == answer.number]
    return WrittenSkill(
        answer.number,
        Prose(data["description"], data["body"], data["references"]),
        data["writer"],
        data["is_revision"],
        {note_id: answer.shown[note_id] for note_id in answer.asked},
        data["paths"],
        {note_id: lines.split(",") for note_id, lines in data["lines"].items()},
        tuple(reviews[-1]["faults"]) if reviews else None,
        tuple(reviews[-1].get("doubts", ())) if reviews else (),
    )


def keep_writing(
    vault: Vault,
    task: Task,
    prose: Prose,
    notes: Sequence[CleanNote],
    writer: str,
    *,
    paths: Mapping[str, str] | None = None,
) -> None:
    """It takes the place of the job's earlier text and review. `paths` are those by which it cites renamed notes."""
    entries = [note.entry for note in notes]
    earlier = kept_writing(vault, task.subject, entries)
    data = {
        **prose._asdict(),
        "writer": writer,
        "is_revision": bool(earlier and earlier.remarks and not earlier.is_behind(entries)),
        "paths": {note.entry.id: (paths or {}).get(note.entry.id, note.path) for note in notes},
        "lines": {note.entry.id: ",".join(_checksums(note)) for note in notes},
    }
    with vault.home.lock(), transaction(vault.state):
        forget_writing(vault, task.subject)
        keep_answer(vault, task, data)


def forget_writing(vault: Vault, slug: str) -> None:
    forget_answers(vault, [answer.number for kind in (WRITE, REVIEW) for answer in kept_answers(vault, kind, slug)])


def prose_faults(prose: Prose, notes: Sequence[CleanNote]) -> list[str]:
    """The one check of a writer's text, whoever the writer."""
    if sum(map(len, (prose.description, prose.body, *prose.references.values()))) > MAX_SKILL_CHARS:
        return [f"it is longer than {MAX_SKILL_CHARS:,} characters"]
    if prose.body.lstrip().startswith("---"):
        return ["the body starts with frontmatter; hand in the Markdown alone"]
    text = skill_text(prose, notes, "skill", "Skill")
    document = parse_skill(text)
    faults = [*hard_faults(text, document, prose.references), *form_faults(document, prose.references, notes)]
    faults += (fault for part in (prose.body, *prose.references.values()) for fault in markup_faults(part))
    faults += (f"the body does not link to {path[:120]}" for path in prose.references if path not in prose.body)
    return [*faults, *unbacked(document, prose.references, notes)]


def skill_text(prose: Prose, notes: Sequence[CleanNote], name: str, title: str, *, retitle: bool = False) -> str:
    """The footer and the warnings are amem's, so that no writer can leave them out."""
    body = own_body(prose.body)
    if retitle:
        body = re.sub(r"\A# .*\n*", "", body)
    heading = [] if body.startswith("# ") else [f"# {safe(title)}"]
    blocks = (block for part in (body, *prose.references.values()) for block in parse_blocks(part))
    risky = {line: said for block in blocks for line, said in _risky_lines(block) if said not in body}
    programs = (" ".join(w for w in line.split()[:2] if re.fullmatch(r"[\w./-]+", w)) for line in risky)
    warnings = dict.fromkeys(f"- “{p} …”: {said}" for p, said in zip(programs, risky.values(), strict=True))
    section = [WARNINGS_HEADING, "\n".join(warnings)] if warnings else []
    return render_skill(name, prose.description, "\n\n".join([*heading, body, *section, footer(notes)]))


def own_body(body: str) -> str:
    """Without the parts that amem adds."""
    text = parse_skill(f"\n{body}").instructions
    return re.sub(rf"\n{WARNINGS_HEADING}\n\n(?:- “.*Ask the user before you run it\.(?:\n|$))+", "", text).strip()


def _risky_lines(block: Block) -> list[tuple[str, str]]:
    """Each with its warning."""
    is_prose = block.kind != "code"
    if not warning(block.text, is_prose=is_prose):
        return []
    lines = [block.text] if is_prose else re.split(r"(?<![\\|])\n", block.text)
    return [(line.strip(), warning(line, is_prose=is_prose)) for line in lines]


def for_todays_notes(written: WrittenSkill, notes: Sequence[CleanNote]) -> Prose:
    """Its citations follow notes that were renamed and lines that have moved."""
    by_path = {written.paths[note.entry.id]: note for note in notes if note.entry.id in written.paths}

    def moved(cited: CitedLines) -> str | None:
        path = linked_path(by_path, cited.target)
        note = by_path.get(path or "")
        if note is None or (note.path == path and note.entry.hash == written.hashes[note.entry.id]):
            return None
        first, last = (min(places[note].get(line, line), len(note.source.lines)) for line in cited[1:])
        return cited_lines(note, first, max(first, last))

    places = {note: _line_places(written, note) for note in by_path.values()}
    references = {path: with_citations(text, moved) for path, text in written.prose.references.items()}
    return written.prose._replace(body=with_citations(written.prose.body, moved), references=references)


def changed_lines(written: WrittenSkill, notes: Sequence[CleanNote]) -> dict[CleanNote, set[int]]:
    """New and changed lines, and those that now stand where others were deleted."""
    return {
        note: {
            line
            for tag, _, _, start, end in _comparison(written, note)
            if tag != "equal"
            for line in range(start + 1, max(end, start + 1) + 1)
        }
        for note in notes
        if note.entry.id in written.lines
    }


def _line_places(written: WrittenSkill, note: CleanNote) -> Mapping[int, int]:
    return {
        old + 1: min(start + old - old_start, max(start, end - 1)) + 1
        for _, old_start, old_end, start, end in _comparison(written, note)
        for old in range(old_start, old_end)
    }


def _comparison(written: WrittenSkill, note: CleanNote) -> Sequence[tuple[str, int, int, int, int]]:
    if note.entry.hash == written.hashes[note.entry.id]:
        return []
    return SequenceMatcher(None, written.lines[note.entry.id], _checksums(note)).get_opcodes()


def _checksums(note: CleanNote) -> list[str]:
    return list(map(line_checksum, note.source.lines))
