"""The parts of a note that has been read as a procedure, and its division into sections."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from amem.evidence.words import terms
from amem.skills.compose import cues
from amem.skills.compose.snippets import (
    Snippet,
    command_key,
    snippet_keys,
)
from amem.skills.compose.sources import SourceNote
from amem.skills.compose.wording import readable
from amem.skills.find.commands import Command, inline_commands
from vault_schema.markdown import Block
from vault_schema.text import squeeze

Role = Literal["step", "check", "trouble", "undo", "needs", "caution", "furniture"]
_BOLD_LINE = re.compile(r"\*\*[^*\n]{2,60}\*\*[:：]?")


@dataclass(eq=False)
class Section:
    heading: str
    role: Role
    level: int = 0
    parent: "Section | None" = None
    blocks: list[Block] = field(default_factory=list)
    actions: list["Action"] = field(default_factory=list)

    @property
    def is_numbered(self) -> bool:
        return cues.STEP_NUMBER.match(self.heading) is not None


@dataclass(eq=False)
class Action:
    note: SourceNote
    section: Section
    first_line: int
    last_line: int
    lead: list[str]  # what to do
    snippet: Snippet | None = None
    listed: bool = False  # an item of a list of steps
    ordered: bool = False
    gist: str = ""  # a title, from a sentence that may be too personal to keep
    points: list[str] = field(default_factory=list)  # the list that belongs to it
    remarks: list[str] = field(default_factory=list)  # warnings, rules and effects

    @cached_property
    def commands(self) -> list[Command]:
        if self.snippet and (self.snippet.commands or self.snippet.language != "text"):
            return self.snippet.commands
        return inline_commands(" ".join(self.lead))

    @cached_property
    def keys(self) -> set[str]:
        return (self.snippet and snippet_keys(self.snippet)) or set(filter(None, map(command_key, self.commands)))

    @cached_property
    def flags(self) -> set[str]:
        return {flag for command in self.commands for flag in re.findall(r"(?<=\s)--?[A-Za-z][\w-]*", command.text)}

    @property
    def code_lines(self) -> int:
        return self.snippet.line_count if self.snippet else 0

    @cached_property
    def terms(self) -> set[str]:
        return set(terms(" ".join([*self.lead, self.snippet.text[:2000] if self.snippet else ""])))


@dataclass(frozen=True, slots=True)
class Remark:
    note: SourceNote
    text: str
    first_line: int
    last_line: int


@dataclass(eq=False)
class Reading:
    note: SourceNote
    sections: list[Section] = field(default_factory=list)
    needs: list[Remark] = field(default_factory=list)
    cautions: list[Remark] = field(default_factory=list)
    opening: list[str] = field(default_factory=list)  # what the note says before its first action

    @property
    def actions(self) -> list[Action]:
        return [action for section in self.sections for action in section.actions]


def sections_of(blocks: list[Block], title: str) -> list[Section]:
    sections = [Section("", "step")]
    for position, block in enumerate(blocks):
        following = blocks[position + 1] if position + 1 < len(blocks) else None
        level = block.level or _label_level(block, following)
        if not level or block.depth or (block.quoted and not block.level):
            sections[-1].blocks.append(block)
            if sections[-1].level == 8 and block.depth and following and not following.depth:
                above = sections[-1].parent or sections[0]
                sections.append(Section(above.heading, above.role, above.level, above.parent))
            continue
        heading = readable(block.text)
        if position < 3 and squeeze(heading).casefold() == readable(title).casefold():
            continue
        parent = next((section for section in reversed(sections) if 0 < section.level < level), None)
        role = _role(heading)
        if parent and cues.REMEDY_HEADING.match(heading) and not parent.actions and parent.level > 1:
            # A heading with a remedy under it names a fault.
            parent.role = role = "trouble" if role == "trouble" else parent.role
            heading = parent.heading
        if parent and role == "step" and parent.role != "needs":
            role = parent.role
        sections.append(Section(heading, role, level, parent))
    return sections


def _label_level(block: Block, following: Block | None) -> int:
    """Paragraphs that act as headings: a line in bold, and "Ingredients:" over its list."""
    if block.kind != "paragraph" or len(block.text) > 70:
        return 0
    if following and following.kind == "item" and cues.NEEDS_HEADING.match(block.text) and block.text[-1] not in ".。":
        return 8
    return 7 if _BOLD_LINE.fullmatch(block.text) and not cues.WARNING.search(block.text) else 0


def _role(heading: str) -> Role:
    text = cues.STEP_NUMBER.sub("", heading)
    if text != heading:
        return "step"
    roles: tuple[tuple[re.Pattern[str], Role], ...] = (
        (cues.FURNITURE_HEADING, "furniture"),
        (cues.NEEDS_HEADING, "needs"),
        (cues.CAUTION_HEADING, "caution"),
        (cues.TROUBLE_HEADING, "trouble"),
        (cues.CHECK_HEADING, "check"),
        (cues.UNDO_HEADING, "undo"),
    )
    return next((role for cue, role in roles if cue.search(text) and (role != "furniture" or cue.match(text))), "step")
