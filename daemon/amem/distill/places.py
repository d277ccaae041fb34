"""The notes and folders that a new project can be made of. They come from the index, so none is private."""

import re
from collections import Counter
from typing import Literal, NamedTuple

from amem.vault.vault import Vault
from vault_schema.links import fold_path

WHOLE_VAULT = "."
_WRITING_FOLDER = re.compile(r"\b(?:draft|writing|essay|post|blog|manuscript)s?\b[^/]*/", re.I)


class Place(NamedTuple):
    path: str
    notes: int | None  # how many a folder holds; None for a note


def matching_places(vault: Vault, role: Literal["draft", "research"], query: str, limit: int) -> list[Place]:
    """Those with each of the words in their path. A match in the last name comes first."""
    select = "select path, url from notes where kind in ('note', 'daily') order by kind = 'daily', revision desc, path"
    notes = vault.index.db.execute(select).fetchall()
    sizes = Counter(folder for path, _ in notes for folder in _folders(path))
    if role == "research":
        clippings = Counter(path.rpartition("/")[0] for path, url in notes if url)
        folders = sorted(sizes, key=lambda folder: (-clippings[folder], -sizes[folder], folder))
        places = [Place(folder, sizes[folder]) for folder in folders]
        places.append(Place(WHOLE_VAULT, len(notes)))
    else:
        # The last saved come first. A note with a URL was clipped, so it is seldom a draft.
        notes.sort(key=lambda note: (bool(note["url"]), not _WRITING_FOLDER.search(note["path"])))
        places = [Place(path, None) for path, _ in notes]
        places += (Place(folder, size) for folder, size in sorted(sizes.items()))
    words = fold_path(query).split()
    matches = [place for place in places if all(word in _searched(place) for word in words)]
    return sorted(matches, key=lambda place: _distance(place, words))[:limit] if notes else []


def _folders(path: str) -> list[str]:
    parts = path.split("/")
    return ["/".join(parts[:end]) for end in range(1, len(parts))]


def _searched(place: Place) -> str:
    return "the whole vault ." if place.path == WHOLE_VAULT else fold_path(place.path)


def _distance(place: Place, words: list[str]) -> tuple[bool, bool]:
    """Whether it is not the very name or path that was typed, and whether a word is only in its folders."""
    path = _searched(place).removesuffix(".md")
    name = path.rpartition("/")[2]
    return " ".join(words) not in (name, path), not all(word in name for word in words)
