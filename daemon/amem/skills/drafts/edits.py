"""The owner's edits to a draft: which lines are theirs, and how they are merged with amem's next text."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import pairwise
from pathlib import Path

from merge3 import Merge3

from amem.home.files import bytes_if_present, replace_if_unchanged
from amem.skills.gate.faults import CONFLICT_END, CONFLICT_START
from amem.skills.linked_files import is_edited, text_if_present, with_link_mark, without_marks
from amem.vault.generated import Outcome, Written
from vault_schema.markdown import WIKILINK, parse_blocks
from vault_schema.note import is_private
from vault_schema.properties import render_document, split_document
from vault_schema.stamp import add_stamp, read_stamp
from vault_schema.text import squeeze

_BULLET = re.compile(r"^(\s*)[*+] ")
_DIVIDER = "======="
_CONFLICT = re.compile(
    rf"^{CONFLICT_START}\n((?:(?!{CONFLICT_START}).*\n)*?){_DIVIDER}\n((?:.*\n)*?){CONFLICT_END}$", re.M
)


@dataclass(frozen=True)
class MergeConflict:
    file: str
    lines: tuple[int, int]  # those of its markers
    yours: list[str]
    notes: list[str]


def find_conflicts(files: Mapping[str, str]) -> list[MergeConflict]:
    conflicts = []
    for name, text in files.items():
        for found in _CONFLICT.finditer(text):
            first, last = (text.count("\n", 0, offset) + 1 for offset in found.span())
            yours, notes = (side.split("\n")[:-1] for side in found.groups())
            conflicts.append(MergeConflict(name, (first, last), yours, notes))
    return conflicts


def own_lines(generated: str, text: str) -> list[str]:
    """The lines of `text` that amem did not write."""
    known = {squeeze(_comparable(line)) for line in generated.split("\n")}
    return [squeeze(line) for line in text.split("\n") if line.strip() and squeeze(_comparable(line)) not in known]


def merge_into(path: Path, generated: str | None, new: str, kind: str, outcome: Outcome) -> bool:
    """Bring a file that the owner edited from `generated` up to `new`. False if it is no such file.

    It gets the stamp of `new`, so it still counts as edited, and its stamp says which text it has been merged with.
    """
    data, theirs = bytes_if_present(path) if path.is_file() else None, text_if_present(path)
    if not (generated and theirs) or path.is_symlink() or is_private(theirs) or split_document(theirs).error:
        return False
    base, stamped = (add_stamp(with_link_mark(text), kind, 1) for text in (generated, new))
    if read_stamp(theirs) != read_stamp(base):
        # Merged already, by a run that was killed before it could record that.
        return read_stamp(theirs) == read_stamp(stamped) and is_edited(path, theirs)
    # The stamp is blind to indentation, which matters in code.
    if not is_edited(path, theirs) and _code(theirs) == _code(generated):
        return False
    if new != generated:
        marks = stamped[len(new.rstrip()) :]
        replace_if_unchanged(path, _merged(generated, without_marks(theirs), new).rstrip() + marks, data)
        outcome.record(Written(path, changed=True, kept=False))
    return True


def _code(text: str) -> list[list[str]]:
    blocks = parse_blocks(split_document(text).body)
    return [list(map(str.rstrip, block.text.split("\n"))) for block in blocks if block.kind == "code"]


def _merged(*texts: str) -> str:
    """A property that the owner changed stays as they have it."""
    base, theirs, new = map(split_document, texts)
    changed = {key: value for key, value in theirs.properties.items() if value != base.properties.get(key)}
    body = "\n".join(_merged_lines(*(document.body.rstrip().split("\n") for document in (base, theirs, new))))
    return render_document(new.properties | changed, body) if new.properties or changed else body


def _merged_lines(base: list[str], theirs: list[str], new: list[str]) -> Iterator[str]:
    for kind, *sides in Merge3(base, _with_amems_spelling(base, theirs), new).merge_groups():
        yield from _settled(*sides) if kind == "conflict" else sides[0]


def _settled(base: Sequence[str], theirs: Sequence[str], new: Sequence[str]) -> Sequence[str]:
    """Changes that only touch each other are no conflict."""
    changes = sorted(
        (start, end, side[side_start:side_end])
        for side in (theirs, new)
        for tag, start, end, side_start, side_end in SequenceMatcher(None, base, side, autojunk=False).get_opcodes()
        if tag != "equal"
    )
    if any(b[0] < a[1] or a[:2] == b[:2] for a, b in pairwise(changes)):
        return [CONFLICT_START, *theirs, _DIVIDER, *new, CONFLICT_END]
    lines = list(base)
    for start, end, replacement in reversed(changes):
        lines[start:end] = replacement
    return lines


def _with_amems_spelling(base: list[str], theirs: list[str]) -> list[str]:
    """What Obsidian or a linter has changed in a line is no edit, and must cause no conflict."""
    lines = list(theirs)
    matcher = SequenceMatcher(None, list(map(_comparable, base)), list(map(_comparable, theirs)), autojunk=False)
    for start, own_start, size in matcher.get_matching_blocks():
        lines[own_start : own_start + size] = base[start : start + size]
    return lines


def _comparable(line: str) -> str:
    line = _BULLET.sub(r"\1- ", line.rstrip())
    return WIKILINK.sub("[[]]", line) if line.startswith(("Source:", "- [[")) else line
