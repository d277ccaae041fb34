"""Notes as a model reads them: with line numbers and, where they do not all fit, chosen from by passage."""

from collections.abc import Collection, Mapping, Sequence

from amem.skills.find.steps import Procedure
from amem.skills.gate.hazards import is_caution
from amem.skills.gate.sources import CleanNote
from amem.skills.write.parts import Aim, best_first
from amem.text.words import terms
from vault_schema.markdown import Block

Lines = Mapping[CleanNote, Collection[int]]

_NUMBER_BYTES = 6
_BESIDE_LINES = 6
# A longer passage that another note has too is shown once: pages are often clipped twice.
_COPIED_CHARS = 150
# A note that would get less room than this is not worth opening.
_LEAST_SHARE_BYTES = 5000
# One note with all its conditions makes a better skill than five halves.
_BEST_NOTES_SHARE = 0.7


def excerpts(
    notes: Sequence[CleanNote], aim: Aim, room: int, cited: Lines | None = None, changed: Lines | None = None
) -> dict[CleanNote, str]:
    """Best note first. `changed` lines are marked with `+`; they and the `cited` ones are chosen before all others."""
    procedures = best_first(notes, aim)
    changed = changed or {}
    wanted = {note: {*(cited or {}).get(note, ()), *changed.get(note, ())} for note in notes}
    queues = {note: _by_use(procedure, note, aim.title, wanted[note]) for note, procedure in procedures.items()}
    chosen: dict[CleanNote, list[Block]] = {note: [] for note in procedures}
    shown: set[str] = set()

    def take(note: CleanNote, share: float, lines: Collection[int] | None = None) -> int:
        used, left = 0, []
        for block in queues[note]:
            size = _bytes(note, block) + (0 if used or chosen[note] else len(note.path.encode()) + len(note.url) + 40)
            is_wanted = block.text not in shown if lines is None else _touches(block, lines)
            if is_wanted and used + size <= share:
                used += size
                chosen[note].append(block)
                shown.update([block.text] if len(block.text) > _COPIED_CHARS else [])
            else:
                left.append(block)
        queues[note] = left
        return used

    for note in (note for note in procedures if wanted[note]):
        room -= take(note, room, wanted[note])
    best, *others = procedures
    room -= take(best, room * _BEST_NOTES_SHARE)
    first_copies = {note.entry.origin or note.path: note for note in reversed(procedures)}.values()
    opened = sorted(others, key=lambda note: (not wanted[note], note not in first_copies))
    if sum(_bytes(note, block) for note in others for block in queues[note]) > room:
        opened = opened[: max(1, room // _LEAST_SHARE_BYTES)]
    # Better notes get more, and what a short note leaves goes to the longer ones.
    weights = {note: 1 / (rank + 1.5) for rank, note in enumerate(opened)}
    for note in sorted(opened, key=lambda note: sum(_bytes(note, block) for block in queues[note]) / weights[note]):
        room -= take(note, room * weights[note] / sum(weights.values()))
        del weights[note]
    take(best, room)
    return {note: _numbered(note, blocks, changed.get(note, ())) for note, blocks in chosen.items() if blocks}


def _by_use(procedure: Procedure, note: CleanNote, title: str, wanted: Collection[int]) -> list[Block]:
    """Steps, code, warnings and headings; then lists and what stands beside code or names the job; then the rest."""
    acting = {step.first_line for step in procedure.steps}
    content = {line for block in procedure.blocks for line in range(block.first_line, block.last_line + 1)}
    beside = {line + offset for line in wanted for offset in range(-_BESIDE_LINES, _BESIDE_LINES + 1)}
    subject, blocks = set(terms(title)), note.blocks

    def rank(at: int) -> int:
        block = blocks[at]
        if _touches(block, beside):
            return 0
        if not _touches(block, content):
            return 5
        if block.kind in ("code", "heading") or block.first_line in acting or is_caution(block.text):
            return 1
        if block.kind in ("item", "table") or any(other.kind == "code" for other in blocks[max(0, at - 1) : at + 2]):
            return 2
        return 3 if subject.intersection(terms(block.text)) else 4

    return [blocks[at] for at in sorted(range(len(blocks)), key=rank)]


def _touches(block: Block, lines: Collection[int]) -> bool:
    return any(line in lines for line in range(block.first_line, block.last_line + 1))


def _bytes(note: CleanNote, block: Block) -> int:
    text = note.source.excerpt(block.first_line, block.last_line)
    return len(text.encode("utf-8", "replace")) + _NUMBER_BYTES * (block.last_line - block.first_line + 2)


def _numbered(note: CleanNote, blocks: list[Block], changed: Collection[int]) -> str:
    shown = {line for block in blocks for line in range(block.first_line, block.last_line + 1)}
    lines: list[str] = []
    for number, line in enumerate(note.source.lines[note.body_line - 1 :], note.body_line):
        if number in shown and line.strip():
            lines.append(f"{number}{'+' if number in changed else ':'} {line}")
        elif line.strip(" \t>-*_") and lines[-1:] != ["…"]:
            lines.append("…")
    return "\n".join(lines)


def notes_text(chosen: Mapping[CleanNote, str], labels: Mapping[CleanNote, str]) -> str:
    return "\n\n".join(
        f"=== {labels[note]} ({f'clipped from {note.url}' if note.url else 'no address'}) ===\n{text}"
        for note, text in chosen.items()
    )
