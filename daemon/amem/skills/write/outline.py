"""The skill that needs no model: the best note's procedure as it stands, and where the other notes differ."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count, groupby, takewhile

from amem.errors import Problem
from amem.skills.find.commands import inline_commands, read_code
from amem.skills.find.naming import note_title, slug_of
from amem.skills.gate.hazards import is_caution
from amem.skills.gate.sources import CleanNote, is_safe_label
from amem.skills.write.layout import OWN_NUMBER, Layout, citation, prose, size_of
from amem.skills.write.markup import OUTLINE_NOTICE, footer, inputs_section, is_active, safe
from amem.skills.write.parts import Aim, Part, best_first, read_parts
from amem.skills.write.placeholders import generalised
from amem.text.escaping import visible
from amem.text.secrets import redact
from amem.text.words import terms
from vault_schema.markdown import Block, plain_text
from vault_schema.skill import STEPS, render_skill
from vault_schema.text import squeeze

_MOST_NOTES, _MOST_OTHER_PROCEDURES = 12, 4
# All of SKILL.md is loaded on every use, so what passes these goes to references/.
_PROCEDURE_LINES, _LINES_WITH_ALTERNATIVES, _ALTERNATIVE_LINES = 440, 300, 60
_OPENING_LINES = 100
_DESCRIPTION_CHARS = 400


@dataclass(frozen=True)
class SkillOutline:
    text: str  # the whole SKILL.md
    references: dict[str, str]
    left_out: list[Problem]
    lead: str  # the id of the note that it follows


def write_outline(notes: Sequence[CleanNote], name: str, aim: Aim) -> SkillOutline:
    """The same notes always give the same text."""
    title = squeeze(visible(aim.title)) if is_safe_label(visible(aim.title)) else name
    procedures = best_first(notes, aim)
    parts = {note: read_parts(procedures[note], note.title) for note in list(procedures)[:_MOST_NOTES]}
    lead, *others = parts
    writer = _Steps(by_headings=sum(_is_step(*section) for section in _sections(parts[lead]) if section[0]) > 1)
    chunks = writer.procedure(lead, parts[lead], _PROCEDURE_LINES - len(notes))
    room = _LINES_WITH_ALTERNATIVES - _lines(chunks)
    chunks += writer.alternatives(parts[lead], {note: parts[note] for note in others}, room)
    references = writer.layout.references
    inputs = inputs_section(writer.layout.placeholders.values, "\n".join([*chunks, *references.values()]))
    body = "\n\n".join([f"# {safe(title)}", OUTLINE_NOTICE, *inputs, *chunks, footer(notes)])
    unused = [*writer.unused, *(note for note in procedures if note not in parts)]
    left_out = [Problem(note.path, "its own procedure was left out, for lack of room") for note in unused]
    # Without its markup, a line may show a secret that was not found in the note.
    text = render_skill(name, _description(title, [note for note in parts if note not in unused]), redact(body))
    return SkillOutline(text, references, [*_left_out(lead, parts[lead]), *left_out], lead.entry.id)


class _Steps:
    """Numbers the note's sections or, where it has none, its items and paragraphs."""

    def __init__(self, *, by_headings: bool) -> None:
        self._by_headings = by_headings
        self._numbers = count(1)
        self.layout = Layout(keeps_numbers=by_headings)
        self.unused: list[CleanNote] = []

    def procedure(self, note: CleanNote, parts: list[Part], room: int) -> list[str]:
        chunks: list[str] = []
        has_begun = False
        if opening := _long_opening(parts):
            chunks.append(f"First read the note's opening, in {self.layout.page('opening', note, opening)}.")
            parts = parts[len(opening) :]
        for heading, section in _sections(parts):
            words = prose(OWN_NUMBER.sub("", plain_text(heading.text))) if heading else prose(note.title)
            is_step = self._by_headings and _is_step(heading, section)
            for at, part in enumerate(section or [Part()]):
                if has_begun and _lines(chunks) + size_of([part]) > room:
                    start = heading if heading and at == 0 else part.blocks[0]
                    rest = [later for later in parts if later.blocks[0].first_line >= start.first_line]
                    return [*chunks, f"The procedure goes on in {self.layout.page('more-steps', note, rest)}."]
                is_item = part.is_step and not self._by_headings
                if not has_begun and (is_step or (is_item and not heading)):
                    chunks.append(f"## {STEPS}")
                has_begun |= is_step or is_item
                if at == 0 and (heading or is_step):
                    chunks.append(f"### {next(self._numbers)}. {words}" if is_step else f"## {words}")
                if part.blocks:
                    chunks += self.layout.part(note, part, next(self._numbers) if is_item else 0)
                elif is_step and heading:
                    chunks.append(citation(note, [heading]))
        return chunks

    def alternatives(self, lead: list[Part], others: dict[CleanNote, list[Part]], room: int) -> list[str]:
        """A short difference stands in the body. A long one, or a procedure that has no code, becomes a reference."""
        seen = {unit for part in lead for unit in (*_units(part), *(block.text for block in part.code))}
        chunks: list[str] = []
        links: list[str] = []
        for note, parts in others.items():
            differing, title = list(_differing(parts, seen)), prose(_title(note))
            if differing and size_of(differing) <= min(_ALTERNATIVE_LINES, room - _lines(chunks)):
                seen.update(unit for part in differing for unit in _units(part))
                opening = f"{next(self._numbers)}. Where “{title}” differs"
                chunks.append(f"### {opening}" if self._by_headings else f"{opening}:")
                chunks += self.layout.unnumbered(note, differing)
            elif differing or (parts and not any(map(_units, parts))):
                if len(links) < _MOST_OTHER_PROCEDURES:
                    links.append(f"- {title}: {self.layout.page(slug_of(_title(note)), note, parts)}")
                else:
                    self.unused.append(note)
        remark = "What the other notes add or do differently. Use one only where it fits."
        chunks = ["## Alternatives", remark, *chunks] if chunks else []
        return chunks + (["## Other procedures", "\n".join(links)] if links else [])


def _sections(parts: list[Part]) -> list[tuple[Block | None, list[Part]]]:
    sections: list[tuple[Block | None, list[Part]]] = []
    for part in parts:
        if part.heading or not sections:
            sections.append((part.heading, []))
        if not part.heading:
            sections[-1][1].append(part)
    return sections


def _long_opening(parts: list[Part]) -> list[Part]:
    """What stands before the first step and its heading, if that is too long for the body."""
    opening = list(takewhile(lambda part: not _is_step(part.heading, [part]), parts))
    while opening and opening[-1].heading:
        opening.pop()
    return opening if size_of(opening) > _OPENING_LINES and len(opening) < len(parts) else []


def _is_step(heading: Block | None, section: list[Part]) -> bool:
    return any(part.is_step for part in section) or bool(heading and OWN_NUMBER.match(plain_text(heading.text)))


def _units(part: Part) -> set[str]:
    """What two parts must share to do the same: their commands, or their other code as a whole."""
    units = {command.text for block in part.blocks if not part.code for command in inline_commands(block.text)}
    for block in part.code:
        role, commands = read_code(block)
        units.update([command.text for command in commands] or ([] if role == "output" else [block.text]))
    return {squeeze(generalised(unit)).removeprefix("sudo ") for unit in units}


def _differing(parts: list[Part], seen: set[str]) -> Iterator[Part]:
    """Each section that has new code or a warning on known code, without the parts that only repeat known code."""

    def is_news(part: Part) -> bool:
        warnings = (block.kind != "code" and is_caution(block.text) for block in part.blocks)
        return bool(units := _units(part)) and (not units <= seen or any(warnings))

    for heading, section in _sections(parts):
        # Where nothing is run, a plain fence is no output: it may be what one types into an application.
        is_typed = not any(map(_units, section)) and any(b.text not in seen for part in section for b in part.code)
        if is_typed or any(map(is_news, section)):
            yield from [Part([heading])] if heading else []
            yield from (part for part in section if is_news(part) or not _units(part))


def _lines(chunks: list[str]) -> int:
    return sum(chunk.count("\n") + 2 for chunk in chunks)


def _title(note: CleanNote) -> str:
    return note_title(replace(note.entry, title=note.title), note.source.excerpt(note.body_line, note.body_line + 9))


def _description(title: str, notes: list[CleanNote]) -> str:
    """The job's name, and the titles of its notes as other ways to ask for it."""
    known = set(terms(title))
    others: list[str] = []
    for other in (text for note in notes for text in (_title(note), *note.entry.aliases[:2])):
        is_new = not known.issuperset(terms(other)) and is_safe_label(other) and not is_active(other)
        if is_new and len(title) + len("; ".join([*others, other])) <= _DESCRIPTION_CHARS:
            others.append(visible(other).rstrip("."))
            known.update(terms(other))
    related = f", or for one of these: {'; '.join(others)}" if others else ""
    text = f"{title[:_DESCRIPTION_CHARS].rstrip('.。')}. Use when the user asks for this job{related}."
    return re.sub(r"[<>`]|-(?=--)|(?<!\S)[@!]|\$", "", text)


def _left_out(note: CleanNote, parts: list[Part]) -> Iterator[Problem]:
    kept = {block.first_line for part in parts for block in part.blocks}
    blocks = (block for block in note.blocks if not block.level)
    runs = groupby(blocks, lambda block: kept.isdisjoint(range(block.first_line, block.last_line + 1)))
    spans = [(run[0].first_line, run[-1].last_line) for is_out, group in runs if is_out and (run := list(group))]
    if spans:
        ranges = ", ".join(f"{first}-{last}" if last > first else str(first) for first, last in spans)
        yield Problem(note.path, f"prose, pictures, to-dos or queries were left out, at line {ranges}")
