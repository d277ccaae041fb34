"""The fixed parts of a skill's Markdown: escaped prose, fences, inputs, citations and the footer."""

import re
from collections.abc import Mapping, Sequence
from urllib.parse import quote

from amem.skills.gate.sources import CleanNote
from amem.skills.gate.untrusted import addresses_agent
from amem.text.escaping import inline, wikilink
from vault_schema.skill import INPUTS, SOURCES, escape_arguments, load_faults

OUTLINE_NOTICE = (
    "> An outline: amem copied this from the notes, and nobody has written or reviewed it as a skill. The numbers "
    "give the note's order, and not every part need apply. Typing /amem in Claude Code has it written."
)


def is_active(text: str) -> bool:
    """Whether Claude Code would act on the text even with its `$1` escaped."""
    return bool(load_faults(escape_arguments(text)))


def safe(text: str) -> str:
    """One line of prose that neither Obsidian nor Claude Code acts on."""
    shown = inline(text)
    return re.sub(r"[!@$]", lambda found: f"&#{ord(found[0])};", shown) if is_active(f"> {shown}") else shown


def inputs_section(placeholders: Mapping[str, list[str]], text: str) -> list[str]:
    lines = [
        f"- `{name}`, such as {' or '.join(f'`{value}`' for value in values)}"
        for name, values in placeholders.items()
        if name in text
    ]
    keys = dict.fromkeys(re.findall(r"\$\(vault get (\w+)\)", text))
    lines += (f"- `$(vault get {key})`: a secret. Fetch it with that command, or ask the user." for key in keys)
    return [f"## {INPUTS}", "\n".join(lines)] if lines else []


def footer(notes: Sequence[CleanNote]) -> str:
    by_path = sorted(notes, key=lambda note: note.path)
    return f"## {SOURCES}\n\n" + "\n".join(f"- {_link(n)}" + (f" <{n.url}>" if n.url else "") for n in by_path)


def cited_lines(note: CleanNote, first: int, last: int) -> str:
    return _link(note) + (f" L{first}" if first else "") + (f"-{last}" if last > first else "")


def _link(note: CleanNote) -> str:
    """A file's name is as untrusted as its text."""
    link = wikilink(note.path)
    return f"[note]({quote(note.path)})" if is_active(link) or addresses_agent(link) else link
