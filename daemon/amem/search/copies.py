"""Notes that are one page or one text, saved more than once."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

from amem.text.copies import common_share, word_runs
from amem.text.words import words
from amem.vault.index import Entry, Index
from vault_schema.folding import fold
from vault_schema.note import file_stem
from vault_schema.origin import without_conflict_suffix

# More notes than this on one URL are notes on a book or a site, each with something of its own to say.
_MOST_COPIES = 5
_FEWEST_TELLING_WORDS = 20
_SAME_TEXT = 0.87
_OPENING_CHARS = 400
_COMPARED_CHARS = 50_000
_COPY_SUFFIX = re.compile(r"(?: - copy| copy)?(?: \d| \(\d\))?$")


@dataclass
class Original:
    """The best-ranked note of its copies."""

    entry: Entry
    body: str
    body_line: int
    copies: list[Entry] = field(default_factory=list)

    @cached_property
    def words(self) -> list[str]:
        return words(self.body[:_COMPARED_CHARS])

    @cached_property
    def runs(self) -> set[int]:
        return word_runs(self.body[:_COMPARED_CHARS])

    @cached_property
    def name(self) -> str:
        return _COPY_SUFFIX.sub("", fold(without_conflict_suffix(file_stem(self.entry.path))))


class Originals:
    """Takes notes best first, and keeps one of each page."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self._by_mark: dict[object, Original] = {}
        self._by_name: dict[str, list[Original]] = {}
        self._keys: set[int] = set()

    def take(self, entries: Iterable[Entry], limit: int) -> list[Original]:
        """Up to `limit` notes that are no copy of one taken before."""
        taken: list[Original] = []
        for entry in entries:
            if entry.key in self._keys or not (row := next(self._index.bodies([entry.key]), None)):
                continue
            note = Original(entry, row[1], row[2])
            marks = self._marks(note)
            namesakes = self._by_name.get(note.name, [])[:_MOST_COPIES]
            known = next(filter(None, map(self._by_mark.get, marks)), None)
            if known := known or next((other for other in namesakes if _is_same_text(note, other)), None):
                known.copies.append(entry)
            elif len(taken) == limit:
                break
            else:
                taken.append(note)
                self._by_name.setdefault(note.name, []).append(note)
            self._keys.add(entry.key)
            self._by_mark.update(dict.fromkeys(marks, known or note))
        for note in taken:
            self._add_unranked_copies(note)
        return taken

    def _marks(self, note: Original) -> list[object]:
        entry = note.entry
        folder, stem = entry.path.rpartition("/")[0], without_conflict_suffix(file_stem(entry.path))
        marks: list[object] = [("file", folder, stem)]
        if self._is_one_page(entry):
            marks.append(("page", entry.origin))
        if len(words(note.body[:_OPENING_CHARS])) >= _FEWEST_TELLING_WORDS or len(note.words) >= _FEWEST_TELLING_WORDS:
            marks.append(("text", note.body.encode("utf-8", "replace").translate(None, b" \t\n")))
        return marks

    def _is_one_page(self, entry: Entry) -> bool:
        query = "select count(*) from notes where origin = ? and origin != ''"
        return (
            bool(entry.origin)
            and entry.kind == "note"
            and self._index.db.execute(query, (entry.origin,)).fetchone()[0] <= _MOST_COPIES
        )

    def _add_unranked_copies(self, note: Original) -> None:
        if self._is_one_page(note.entry):
            same_page = self._index.entries("origin = ? and origin != '' and kind = 'note'", note.entry.origin)
            note.copies += (entry for entry in same_page if entry.key not in self._keys)
            self._keys.update(entry.key for entry in note.copies)


def _is_same_text(one: Original, other: Original) -> bool:
    """Of two notes with one name, such as `Backups` and `Backups 1`."""
    if one.entry.hash == other.entry.hash:
        return bool(one.words)
    enough = len(one.words) >= _FEWEST_TELLING_WORDS
    return enough and common_share(one.runs, other.runs) >= _SAME_TEXT
