"""The skill that needs no model: the best note's procedure as it stands, and where the other notes differ."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count

from amem.errors import Problem
from amem.evidence.inert import inline, visible
from amem.evidence.passages import sentence_spans
from amem.evidence.secrets import redact
from amem.evidence.words import terms
from amem.skills.find.commands import inline_commands, read_code
from amem.skills.find.naming import note_title, slug_of
from amem.skills.find.steps import STEP_WORD
from amem.skills.gate.hazards import is_caution, warning
from amem.skills.gate.sources import CleanNote, is_safe_label
from amem.skills.write.markup import OUTLINE_NOTICE, cited_lines, fence, footer, inputs_section, is_active, safe
from amem.skills.write.parts import Part, best_first, read_parts
from amem.skills.write.placeholders import Placeholders
from vault_schema.markdown import Block, plain_text
from vault_schema.skill import CITATION_LABEL, STEPS, render_skill
from vault_schema.text import squeeze

_MOST_NOTES, _MOST_OTHER_PROCEDURES = 12, 4
# All of SKILL.md is loaded on every use, so what passes these goes to references/.
_PROCEDURE_LINES, _LINES_WITH_ALTERNATIVES, _CODE_LINES, _ALTERNATIVE_LINES = 440, 300, 80, 60
# A reader holds a passage against its source, so none runs on for longer without a citation.
_CITED_WORDS = 55
_WORD = re.compile(r"[\u3400-\u9fff]|[^\W_\u3400-\u9fff]+")
_OUTPUT_LINES = 10
_DESCRIPTION_CHARS = 400
_OWN_NUMBER = re.compile(
    rf"(?i)^(?:{STEP_WORD} ?\d\d?\b|\d\d?(?:\.\d\d?)*(?=[.:)、：]| [·|–—-] ))[\s.:)、：·|–—-]*(?=\D)"
)
_WEB_LINK = re.compile(r"(?<!!)\[([^\[\]\n]++)\]\((https?://[^()\s]++)[^()\n]*+\)")
_CALLOUT = re.compile(r"^\[!(\w+)\][+-]?")
_LANGUAGE = re.compile(r"[a-z][\w+#-]{0,19}")


@dataclass(frozen=True)
class Outline:
    text: str  # the whole SKILL.md
    references: dict[str, str]
    left_out: list[Problem]


def write_outline(notes: Sequence[CleanNote], name: str, title: str) -> Outline:
    """The same notes always give the same text."""
    title = squeeze(visible(title)) if is_safe_label(visible(title)) else name
    procedures = best_first(notes, title)
    parts = {note: read_parts(procedures[note], note.title) for note in list(procedures)[:_MOST_NOTES]}
    lead, *others = parts
    writer = _Writer(by_headings=_step_sections(parts[lead]) > 1)
    chunks = writer.procedure(lead, parts[lead], _PROCEDURE_LINES - len(notes))
    chunks += writer.alternatives(
        parts[lead], {note: parts[note] for note in others}, _LINES_WITH_ALTERNATIVES - _lines(chunks)
    )
    inputs = inputs_section(writer.placeholders.values, "\n".join([*chunks, *writer.references.values()]))
    body = "\n\n".join([f"# {safe(title)}", OUTLINE_NOTICE, *inputs, *chunks, footer(notes)])
    unread = [Problem(n.path, f"an outline reads {_MOST_NOTES} notes") for n in procedures if n not in parts]
    # Without its markup, a line may show a secret that was not found in the note.
    text = render_skill(name, _description(title, list(parts)), redact(body))
    return Outline(text, writer.references, [*_left_out(lead, parts[lead]), *writer.left_out, *unread])


class _Writer:
    """Numbers the note's sections or, where it has none, its items and paragraphs."""

    def __init__(self, *, by_headings: bool) -> None:
        self._by_headings = by_headings
        self._in_body = True
        self._numbers = count(1)
        self.placeholders = Placeholders()
        self.references: dict[str, str] = {}
        self.left_out: list[Problem] = []

    def procedure(self, note: CleanNote, parts: list[Part], room: int) -> list[str]:
        chunks: list[str] = []
        has_begun = False
        for heading, section in _sections(parts):
            words = _prose(_OWN_NUMBER.sub("", plain_text(heading.text))) if heading else _prose(note.title)
            is_step = self._by_headings and (any(part.is_step for part in section) or _is_step_heading(heading))
            for at, part in enumerate(section or [Part()]):
                is_item = part.is_step and not self._by_headings
                if _lines(chunks) + _size([part]) > room and has_begun:
                    rest = [later for later in parts if later.blocks[0].first_line >= _start(part, heading, at)]
                    return [
                        *chunks,
                        f"The procedure goes on in {self._page('more-steps', note, rest)}.",
                    ]
                if (is_step or is_item) and not has_begun and not (heading and is_item):
                    chunks.append(f"## {STEPS}")
                has_begun |= is_step or is_item
                if at == 0 and (heading or is_step):
                    chunks.append(f"### {next(self._numbers)}. {words}" if is_step else f"## {words}")
                if part.blocks:
                    chunks += self._part(note, part, next(self._numbers) if is_item else 0)
                elif is_step and heading:
                    chunks.append(_citation(note, [heading]))
        return chunks

    def alternatives(self, lead: list[Part], others: dict[CleanNote, list[Part]], room: int) -> list[str]:
        seen = {unit for part in lead for unit in _units(part)}
        chunks: list[str] = []
        links: list[str] = []
        for note, parts in others.items():
            if not (differing := list(_differing(parts, seen))):
                continue
            title = _prose(_title(note))
            if _size(differing) > min(_ALTERNATIVE_LINES, room - _lines(chunks)):
                if len(links) < _MOST_OTHER_PROCEDURES:
                    links.append(f"- {title}: {self._page(slug_of(_title(note)), note, parts)}")
                else:
                    self.left_out.append(Problem(note.path, "its own procedure was left out, for lack of room"))
                continue
            seen.update(unit for part in differing for unit in _units(part))
            opening = f"{next(self._numbers)}. Where “{title}” differs"
            chunks += [f"### {opening}" if self._by_headings else f"{opening}:", *self._plain(note, differing)]
        remark = "What the other notes do differently. These are no further steps: use one only where it fits."
        chunks = ["## Alternatives", remark, *chunks] if chunks else []
        return chunks + (["## Other procedures", "\n".join(links)] if links else [])

    def _page(self, stem: str, note: CleanNote, parts: list[Part]) -> str:
        """Claude Code neither loads a reference unasked nor acts on it, so nothing need move out of one."""
        self._in_body = False
        chunks = self._plain(note, parts)
        self._in_body = True
        return self._reference(stem, chunks)

    def _plain(self, note: CleanNote, parts: list[Part]) -> list[str]:
        """With no numbers, and headings that end no step."""
        return [
            chunk
            for part in parts
            for chunk in ([f"**{_prose(part.heading.text)}**"] if part.heading else self._part(note, part, 0))
        ]

    def _part(self, note: CleanNote, part: Part, number: int) -> list[str]:
        chunks: list[str] = []
        uncited: list[Block] = []
        level, words = -1, 0
        for at, block in enumerate(piece for whole in part.blocks for piece in _passages(whole)):
            length = 0 if block.kind == "code" else len(_WORD.findall(block.text))
            if words and length and words + length > _CITED_WORDS:
                chunks.append(_citation(note, uncited))
                level, uncited, words = -1, [], 0
            uncited.append(block)
            words += length
            is_first = bool(number) and at == 0
            if block.kind == "code":
                chunks += [f"{number}. {'Run' if read_code(block).commands else 'Use'}:"] * is_first
                chunks += self._code(note, block)
                level = -1
                continue
            text = _prose(_OWN_NUMBER.sub("", block.text) if is_first else block.text, inert=self._in_body)
            is_long_table = block.kind == "table" and length > _CITED_WORDS
            if self._in_body and (is_long_table or ("`" in block.text and is_active(f"> {block.text}"))):
                stem = "table" if is_long_table else "text"
                text = f"See {self._reference(stem, [_prose(block.text, inert=False)])}."
            if is_first:
                chunks.append(f"{number}. " + text.replace("\n", "\n   "))
            elif block.kind == "item":
                marker = _own_marker(note, block) if self._by_headings else "-"
                item = "   " * min(block.depth - 1, level + 1) + f"{marker} " + text.replace("\n", " ")
                chunks.append(f"{chunks.pop()}\n{item}" if level >= 0 else item)
            else:
                chunks.append("> " + text.replace("\n", "\n> ") if block.quoted else text)
            level = min(block.depth - 1, level + 1) if block.kind == "item" and not is_first else -1
        return [*chunks, _citation(note, uncited)]

    def _code(self, note: CleanNote, block: Block) -> list[str]:
        role, commands = read_code(block)
        code = block.text.strip("\n")
        typed = "\n".join(command.text for command in commands)
        is_prompted = bool(commands) and not code.lstrip().startswith(("#", commands[0].text.partition("\n")[0]))
        rest = code.count("\n") - typed.count("\n")
        if is_prompted and (rest == 0 or rest > _OUTPUT_LINES):
            code = typed
            self.left_out += [Problem(note.path, "long output was left out", block.first_line)] * (rest > 0)
        if role in ("commands", "config"):
            code = self.placeholders.put_in(code, note.path)
        shown = fence(code, language[0] if (language := _LANGUAGE.match(block.language)) else "")
        if self._in_body and (code.count("\n") >= _CODE_LINES or is_active(code)):
            shown = f"The code is in {self._reference('code', [shown, _citation(note, [block])])}."
        return [*filter(None, [warning(code)]), shown]

    def _reference(self, stem: str, chunks: list[str]) -> str:
        paths = (f"references/{stem}{f'-{number}' if number > 1 else ''}.md" for number in count(1))
        path = next(path for path in paths if path not in self.references)
        self.references[path] = redact("\n\n".join(chunks)) + "\n"
        return f"[{path}]({path})"


def _passages(block: Block) -> Iterator[Block]:
    """A long paragraph, cut between its sentences."""
    start = 0
    for begin, end in sentence_spans(block.text) if block.kind in ("paragraph", "item") else ():
        if begin > start and len(_WORD.findall(block.text, start, end)) > _CITED_WORDS:
            yield replace(block, text=block.text[start:begin].strip())
            block, start = replace(block, kind="paragraph"), begin
    yield replace(block, text=block.text[start:])


def _sections(parts: list[Part]) -> list[tuple[Block | None, list[Part]]]:
    sections: list[tuple[Block | None, list[Part]]] = []
    for part in parts:
        if part.heading or not sections:
            sections.append((part.heading, []))
        if not part.heading:
            sections[-1][1].append(part)
    return sections


def _step_sections(parts: list[Part]) -> int:
    sections = ((heading, section) for heading, section in _sections(parts) if heading)
    return sum(_is_step_heading(heading) or any(part.is_step for part in section) for heading, section in sections)


def _is_step_heading(heading: Block | None) -> bool:
    return bool(heading and _OWN_NUMBER.match(plain_text(heading.text)))


def _start(part: Part, heading: Block | None, position: int) -> int:
    return heading.first_line if heading and position == 0 else part.blocks[0].first_line


def _units(part: Part) -> set[str]:
    """What two parts must share to do the same: their commands, or their other code as a whole."""
    units = {c.text for block in part.blocks if not part.code for c in inline_commands(block.text)}
    for block in part.code:
        role, commands = read_code(block)
        units.update([command.text for command in commands] or ([] if role == "output" else [block.text]))
    return {squeeze(Placeholders().put_in(unit, "")).removeprefix("sudo ") for unit in units}


def _differing(parts: list[Part], seen: set[str]) -> Iterator[Part]:
    """The parts with code that is new, each section's under its heading, and the warnings on code that is not."""
    for heading, section in _sections(parts):
        found = []
        for part in section:
            if _units(part) - seen:
                found.append(part)
            elif _units(part) and any(block.kind != "code" and is_caution(block.text) for block in part.blocks):
                found.append(replace(part, is_step=False))
        yield from [Part([heading])] if heading and found else []
        yield from found


def _prose(markdown: str, *, inert: bool = True) -> str:
    """As it reads, with the addresses of its web links."""
    text = _CALLOUT.sub(lambda found: f"{found[1].capitalize()}:", markdown)
    text = plain_text(_WEB_LINK.sub(lambda link: link[2] if link[1] == link[2] else f"{link[1]} ({link[2]})", text))
    return "\n".join(filter(None, map(safe if inert else inline, text.split("\n"))))


def _own_marker(note: CleanNote, item: Block) -> str:
    number = re.match(r"[\s>]*(\d{1,3})[.)] ", note.source.lines[item.first_line - 1])
    return f"{number[1]}." if number else "-"


def _citation(note: CleanNote, blocks: list[Block]) -> str:
    last = min(blocks[-1].last_line, len(note.source.lines))
    return f"{CITATION_LABEL} {cited_lines(note, blocks[0].first_line, last)}"


def _size(parts: list[Part]) -> int:
    """In lines, about."""
    return sum(min(block.text.count("\n"), _CODE_LINES) + 4 for part in parts for block in part.blocks)


def _lines(chunks: list[str]) -> int:
    return sum(chunk.count("\n") + 2 for chunk in chunks)


def _title(note: CleanNote) -> str:
    return note_title(replace(note.entry, title=note.title), note.source.passage(note.body_line, note.body_line + 9))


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
    kept = {block.first_line: block for part in parts for block in part.blocks}
    runs: list[list[int]] = []
    is_open = False
    for block in note.blocks:
        own = kept.get(block.first_line)
        is_inner = own is None and any(line in kept for line in range(block.first_line, block.last_line))
        is_whole = block.level or is_inner or (own is not None and len(own.text) >= 0.9 * len(block.text))
        if not is_whole and is_open:
            runs[-1][1] = block.last_line
        elif not is_whole:
            runs.append([block.first_line, block.last_line])
        is_open = not is_whole or (is_open and own is None)
    if runs:
        ranges = ", ".join(f"{first}-{last}" if last > first else str(first) for first, last in runs)
        yield Problem(note.path, f"prose, pictures, to-dos or queries were left out, at line {ranges}")
