"""What an agent's text passes over in the notes that it leans on most."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from amem.synthesis.reading.statements import APPENDIX
from amem.vault.access import note_document
from amem.vault.vault import Vault

_MOST_NOTES = 8
_MOST_SECTIONS = 40
_ADVICE = (
    "Your text quotes nothing from these sections of its main notes. Read any that you have not. If one holds a cost,"
    " limit, warning, figure or command that the reader needs, or disagrees with your text, hand the whole text in"
    " again with it. Otherwise you are done."
)


def second_look(vault: Vault, quoted: Sequence[tuple[str, int]]) -> dict[str, Any]:
    """`quoted` is the path and line of each quote."""
    sections = {}
    for path, _ in Counter(path for path, _ in quoted).most_common(_MOST_NOTES):
        if entry := vault.index.by_path(path):
            note = note_document(vault, entry).redacted
            starts = [(block.first_line, block.text) for block in note.blocks if block.kind == "heading"]
            sections[path] = [
                f"L{first}-{end - 1} {heading[:60]}"
                for (first, heading), (end, _) in pairwise([*starts, (len(note.lines) + 1, "")])
                if note.excerpt(first + 1, end - 1).strip() and not APPENDIX.fullmatch(heading)
                if not any(own == path and first <= line < end for own, line in quoted)
            ][:_MOST_SECTIONS]
    notes = [{"path": path, "unquoted": own} for path, own in sections.items() if own]
    return {"second_look": {"advice": _ADVICE, "notes": notes}} if notes else {}
