"""A pack quotes notes, so it is withheld from the index for as long as one of those notes is."""

import re
from collections.abc import Iterator

from amem.vault.reading import NoteReading, read_notes
from amem.vault.vault import Vault

_NOTE_PATH_END = re.compile(r"\.(?:md|canvas)\b", re.I)
_PATH_START = re.compile(r"(?:^|(?<=[\s(\[`\"|]))", re.M)
_LONGEST_PATH = 400


def packs_to_review(vault: Vault) -> Iterator[NoteReading]:
    """New readings of the packs that must leave the index, or may come back."""
    db = vault.index.db
    withheld = {row[0] for row in db.execute("select path from files where withheld = 'note'").fetchall()}
    packs = db.execute("select path, '' from files where withheld = 'pack'").fetchall()
    for reading in read_notes(vault.root, vault.rules, dict(packs)):
        if not (reading.content and _names_any(reading.content.body, withheld)):
            yield reading
    for entry in vault.index.entries("kind = 'pack'") if withheld else ():
        if _names_any(vault.index.text(entry.key), withheld):
            yield NoteReading(entry.path, "withheld pack", entry.hash)


def _names_any(text: str, paths: set[str]) -> bool:
    for end in _NOTE_PATH_END.finditer(text):
        before = text[max(0, end.end() - _LONGEST_PATH) : end.end()].rpartition("\n")[2]
        if any(before[start.start() :] in paths for start in _PATH_START.finditer(before)):
            return True
    return False
