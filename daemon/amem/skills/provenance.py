"""The notes behind a skill: recorded by id, so that they are found again after renames and changed membership."""

import json
from collections.abc import Iterable, Sequence
from typing import NamedTuple
from zlib import crc32

from amem.vault.access import is_note_withheld, is_withheld
from amem.vault.hashing import digest
from amem.vault.index import Entry
from amem.vault.vault import Vault
from vault_schema.skill import parse_skill
from vault_schema.text import squeeze

_FEWEST_NOTES_OF_A_PART = 3


class SourceNote(NamedTuple):
    id: str
    path: str  # at the time
    page: str  # a hash of its original URL, by which the same page clipped again is known; or empty
    passages: dict[str, str] | None = None  # for an installed skill: checksums of the lines that it cites


def sources_of(entries: Iterable[Entry]) -> list[SourceNote]:
    return [SourceNote(entry.id, entry.path, digest(entry.origin) if entry.origin else "") for entry in entries]


def load_sources(stored: str) -> list[SourceNote]:
    return [SourceNote(*source) for source in json.loads(stored)]


def notes_with_ids(vault: Vault, ids: Iterable[str]) -> list[Entry]:
    return vault.index.entries("id in (select value from json_each(?))", json.dumps(list(ids)))


def shared_notes(sources: Iterable[SourceNote], others: Sequence[SourceNote]) -> int:
    ids, pages = {other.id for other in others}, {other.page for other in others if other.page}
    return sum(source.id in ids or source.page in pages for source in sources)


def overlap(vault: Vault, earlier: Sequence[SourceNote], now: Sequence[SourceNote]) -> float:
    """Above 0 if `now` is the job that was made from `earlier`; the higher, the closer. Lost notes do not count."""
    shared = shared_notes(earlier, now)
    if not shared:
        return 0
    remaining = max(shared, len(notes_with_ids(vault, (source.id for source in earlier))))
    is_most = shared * 2 > remaining or shared * 2 >= max(remaining, len(now))
    is_part = shared >= max(len(now), _FEWEST_NOTES_OF_A_PART)
    return shared / (remaining + len(now) - min(shared, len(now))) if is_most or is_part else 0


def linked_note(vault: Vault, target: str, sources: Iterable[SourceNote] = ()) -> Entry | None:
    """The note that a link in a skill means. `sources` follows one that was renamed since."""
    for source in sources:
        if source.path.removesuffix(".md") == target and (entry := vault.index.by_id(source.id)):
            return entry
    path = vault.index.resolve(target)
    return vault.index.by_path(path) if path else None


def cited_notes(vault: Vault, text: str, sources: Sequence[SourceNote] = ()) -> dict[str, Entry | None]:
    """The note for each link in a skill's footer; None where it has gone."""
    return {cited.target: linked_note(vault, cited.target, sources) for cited in parse_skill(text).sources}


def any_withheld(vault: Vault, sources: Iterable[SourceNote]) -> bool:
    return any(is_note_withheld(vault, source.id, source.path) for source in sources)


def cites_withheld(vault: Vault, text: str, sources: Sequence[SourceNote] = ()) -> bool:
    document = parse_skill(text)
    targets = {source.target for source in document.sources}
    targets.update(cited.target for step in document.steps for cited in step.citations)
    return any(not linked_note(vault, target, sources) and is_withheld(vault, target) for target in targets)


def line_checksum(line: str) -> str:
    return f"{crc32(squeeze(line).encode('utf-8', 'replace')):08x}"
