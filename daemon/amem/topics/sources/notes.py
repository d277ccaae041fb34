"""The `vault` profile: the user's own notes."""

from amem.search.filters import Filters
from amem.topics.query import ResearchQuery
from amem.topics.sources.tiers import web_tier
from amem.topics.texts import SourceText, note_text
from amem.vault.index import Entry
from amem.vault.vault import Vault

# Packs are left out, so that one topic never cites another's findings, or its own.
_KINDS = ("note", "daily")
_LEAST_COVERAGE = 0.4


def search_notes(vault: Vault, query: ResearchQuery) -> list[SourceText]:
    from amem.search.recall import recall

    # Notes cost nothing to read, and their passages are ranked again.
    limit = 3 * vault.config.topics.sources_per_question
    words = " ".join(query.keywords)
    hits = recall(vault, words, limit=limit, filters=Filters(kinds=_KINDS), log=False).results if words else []
    entries = (_fullest_copy(vault, [hit.path, *hit.copies]) for hit in hits if hit.coverage >= _LEAST_COVERAGE)
    return [_text(vault, entry) for entry in entries if entry]


def _fullest_copy(vault: Vault, paths: list[str]) -> Entry | None:
    """The same copy of a page for every question, so that a dossier cites it once."""
    entries = (entry for entry in map(vault.index.by_path, paths) if entry and entry.kind in _KINDS)
    return max(entries, key=lambda entry: (len(vault.index.text(entry.key)), entry.path), default=None)


def read_note(vault: Vault, *paths: str) -> SourceText | None:
    """The first of `paths` that is a note which research may read. Obsidian may have shortened a path to a name."""
    for path in paths:
        entry = vault.index.by_path(path) or vault.index.by_path(vault.index.resolve(path) or "")
        if entry and entry.kind in _KINDS:
            return _text(vault, entry)
    return None


def _text(vault: Vault, entry: Entry) -> SourceText:
    return note_text(vault, entry, web_tier(entry.url, vault.config.topics.web))
