"""Notes as a skill may use them: redacted, and without what is hidden, active or addressed to an agent."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest
from typing import NamedTuple

from amem.errors import Problem
from amem.skills.gate.untrusted import addresses_agent, agent_address
from amem.text.comments import without_comments
from amem.text.document import Document
from amem.text.escaping import has_invisible, visible
from amem.text.passages import is_lead_in, sentence_spans
from amem.text.secrets import find_secrets, has_secret, redact
from amem.vault.index import Entry
from amem.vault.vault import Vault
from vault_schema.fences import is_run
from vault_schema.links import fold_path
from vault_schema.markdown import Block, parse_blocks
from vault_schema.note import file_stem
from vault_schema.properties import split_document
from vault_schema.skill import load_faults, runs_on_load

MAX_NOTE_CHARS = 500_000
MAX_LINE_CHARS = 4000
_LINK_DEFINITION = re.compile(r"^ {0,3}\[([^\[\]\n]++)\]: *+<?(https?://[^\s<>]++)", re.M)


class SecretPlace(NamedTuple):
    path: str
    line: int
    key: str  # the name after `vault get`

    def __str__(self) -> str:
        return f"{self.path}:{self.line}"


@dataclass(frozen=True, eq=False)
class CleanNote:
    entry: Entry
    title: str
    url: str
    text: str  # line for line as in the file
    body_line: int
    blocks: list[Block]
    secrets: list[SecretPlace]
    left_out: list[Problem]

    @property
    def path(self) -> str:
        return self.entry.path

    @cached_property
    def source(self) -> Document:
        return Document(self.path, self.text)

    @cached_property
    def link_definitions(self) -> dict[str, str]:
        return {label.lower(): url for label, url in _LINK_DEFINITION.findall(self.text)}


def clean_notes(vault: Vault, entries: Iterable[Entry]) -> list[CleanNote]:
    """In path order, whatever the order given."""
    by_path = {entry.path: entry for entry in entries}
    return [_clean(entry, vault.index.text(entry.key)) for _, entry in sorted(by_path.items())]


def find_note_secrets(vault: Vault, entries: Iterable[Entry]) -> list[SecretPlace]:
    return [secret for note in clean_notes(vault, entries) for secret in note.secrets]


def find_note(notes: Sequence[CleanNote], target: str) -> CleanNote | None:
    path = linked_path((note.path for note in notes), target)
    return next((note for note in notes if note.path == path), None)


def linked_path(paths: Iterable[str], target: str) -> str | None:
    """The path that a link means. Obsidian may have shortened the link to the file name."""
    wanted = fold_path(target).removesuffix(".md")
    folded = {fold_path(path).removesuffix(".md"): path for path in paths}
    return folded.get(wanted) or next((path for key, path in folded.items() if key.endswith(f"/{wanted}")), None)


def is_safe_label(text: str) -> bool:
    return not (addresses_agent(text) or has_secret(text) or runs_on_load(text))


def _clean(entry: Entry, text: str) -> CleanNote:
    left_out: list[Problem] = []
    if has_invisible(text):
        numbers = (number for number, line in enumerate(text.split("\n"), 1) if has_invisible(line))
        left_out += (Problem(entry.path, "invisible characters were left out", number) for number in numbers)
        text = visible(text)
    secrets = [SecretPlace(entry.path, secret.line, secret.key) for secret in find_secrets(text)]
    text = redact(text) if secrets else text
    if len(text) > MAX_NOTE_CHARS:
        text = text[:MAX_NOTE_CHARS].rpartition("\n")[0]
        message = f"only the first {MAX_NOTE_CHARS:,} characters were read"
        left_out.append(Problem(entry.path, message, text.count("\n") + 2))
    body_line = split_document(text).body_line
    lines = text.split("\n")
    blocks = parse_blocks("\n".join(lines[body_line - 1 :]), body_line)
    unwanted = _unwanted_lines(blocks, lines, body_line)
    left_out += (Problem(entry.path, why, number) for number, why in unwanted.items() if why)
    for number in unwanted:
        lines[number - 1] = ""
    lines[body_line - 1 :] = without_comments(lines[body_line - 1 :], blocks, body_line)
    if (cleaned := "\n".join(lines)) != text:
        blocks = parse_blocks("\n".join(lines[body_line - 1 :]), body_line)
    titles = (visible(entry.title), visible(file_stem(entry.path)))
    return CleanNote(
        entry=entry,
        title=next(filter(is_safe_label, titles), "Untitled note"),
        url=entry.url if is_safe_label(entry.url) and not load_faults(entry.url.replace("$", "")) else "",
        text=cleaned,
        body_line=body_line,
        blocks=blocks,
        secrets=secrets,
        left_out=sorted(left_out, key=lambda problem: problem.line or 0),
    )


def _unwanted_lines(blocks: list[Block], lines: list[str], body_line: int) -> dict[int, str]:
    """Lines to blank. The first of each run has the reason."""
    unwanted: dict[int, str] = {}

    def leave_out(first: int, last: int, why: str) -> None:
        for number in range(first, min(last, len(lines)) + 1):
            unwanted.setdefault(number, why if number == first else "")

    for block, following in zip_longest(blocks, blocks[1:]):
        if block.kind == "code" and block.language.startswith("!"):
            leave_out(block.first_line, block.last_line, "Claude Code would run this block when the skill loads")
        elif block.kind == "code" and is_run(block.text):
            leave_out(block.first_line, block.last_line, "Templater or Dataview would run this block in a draft")
        elif (offset := agent_address(block.text)) is None:
            continue
        elif block.kind == "code":
            for number in range(block.first_line, block.last_line + 1):
                if addresses_agent(lines[number - 1]):
                    leave_out(number, number, "it addresses the agent")
        else:
            start = max((start for start, _ in sentence_spans(block.text) if start <= offset), default=0)
            start = offset if "\n" in block.text[start:offset] else start
            introduces_code = following and following.kind == "code" and is_lead_in(block.text)
            last = following.last_line if following and introduces_code else block.last_line
            leave_out(block.first_line + block.text.count("\n", 0, start), last, "it addresses the agent")
    for number, line in enumerate(lines[body_line - 1 :], body_line):
        if len(line) > MAX_LINE_CHARS:
            leave_out(number, number, f"it is longer than {MAX_LINE_CHARS:,} characters")
        elif "!" in line and runs_on_load(line):
            leave_out(number, number, "Claude Code would run it when the skill loads")
    return unwanted
