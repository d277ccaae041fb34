"""The fixed parts of a skill's Markdown: escaped prose, fences, inputs, citations and the footer."""

import re
from collections.abc import Iterable
from typing import Protocol
from urllib.parse import quote

from amem.evidence.inert import inline, wikilink
from amem.skills.compose.results import Placeholder
from amem.skills.compose.sources import SourceNote
from amem.skills.compose.untrusted import addresses_agent
from vault_schema.skill import CITATION_LABEL, INPUTS, SOURCES, escape_arguments, load_faults

_NEARBY_LINES = 12


class Passage(Protocol):
    @property
    def note(self) -> SourceNote: ...
    @property
    def first_line(self) -> int: ...
    @property
    def last_line(self) -> int: ...


def is_active(text: str) -> bool:
    """Whether Claude Code would act on the text even with its `$1` escaped."""
    return bool(load_faults(escape_arguments(text)))


def safe(text: str) -> str:
    """Prose that neither Obsidian nor Claude Code acts on."""
    shown = inline(text)
    return re.sub(r"[!@$]", lambda found: f"&#{ord(found[0])};", shown) if is_active(shown) else shown


def fence(code: str, language: str) -> str:
    marks = "`" * max([3, *(len(run) + 1 for run in re.findall(r"`{3,}", code))])
    return f"{marks}{language}\n{code}\n{marks}"


def inputs_section(placeholders: list[Placeholder], text: str) -> list[str]:
    lines = []
    for placeholder in placeholders:
        examples = " or ".join(f"`{value}`" for value in placeholder.values)
        lines.append(f"- `{placeholder.name}`" + (f", such as {examples}" if examples else ""))
    keys = dict.fromkeys(re.findall(r"\$\(vault get (\w+)\)", text))
    lines += (f"- `$(vault get {key})`: a secret. Fetch it with that command, or ask the user." for key in keys)
    return [f"## {INPUTS}", "\n".join(lines)] if lines else []


def footer(notes: list[SourceNote]) -> str:
    lines = (f"- {_link(note)}" + (f" <{note.url}>" if note.url else "") for note in notes)
    return f"## {SOURCES}\n\n" + "\n".join(lines)


def citation(passages: Iterable[Passage]) -> str:
    ranges: dict[str, list[tuple[int, int]]] = {}
    for passage in passages:
        known = ranges.setdefault(_link(passage.note), [])
        first, last = passage.first_line, passage.last_line
        if known and known[-1][0] <= first <= known[-1][1] + _NEARBY_LINES:
            known[-1] = (known[-1][0], max(last, known[-1][1]))
        elif (first, last) not in known:
            known.append((first, last))
    cited = (
        " ".join([link, *(f"L{first}" + (f"-{last}" if last > first else "") for first, last in sorted(known))])
        for link, known in ranges.items()
    )
    return f"{CITATION_LABEL} {', '.join(cited)}"


def _link(note: SourceNote) -> str:
    """A file's name is as untrusted as its text."""
    link = wikilink(note.path)
    return f"[note]({quote(note.path)})" if is_active(link) or addresses_agent(link) else link
