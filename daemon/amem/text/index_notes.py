"""Telling a note that lists and sums up other notes, and so is no source itself."""

import re
from collections.abc import Iterable

_INDEX_NAME = re.compile(r"\b(?:moc|maps? of contents?)\b|^_?index$", re.I)
_INDEX_ENTRY = re.compile(r"^[\s\d.*+|-]{1,12}\[\[.*", re.M)
_FEWEST_ENTRIES = 5


def is_index_note(stem: str, tags: Iterable[str], body: str) -> bool:
    entries = _INDEX_ENTRY.findall(body)
    is_named = any(map(_INDEX_NAME.search, [stem, *tags]))
    return len(entries) >= _FEWEST_ENTRIES and (is_named or sum(map(len, entries)) > len(body) * 2 / 3)
