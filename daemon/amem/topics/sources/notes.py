"""The `vault` profile: the user's own notes."""

from collections.abc import Sequence
from itertools import zip_longest

from amem.search.filters import Filters
from amem.search.results import Hit
from amem.text.copies import first_copies
from amem.text.words import terms
from amem.topics.query import ResearchQuery
from amem.topics.sources.tiers import web_tier
from amem.topics.texts import SourceText, note_text
from amem.vault.index import Entry
from amem.vault.vault import Vault

# Packs are left out, so that one topic never cites another's findings, or its own.
_KINDS = ("note", "daily")
_LEAST_COVERAGE = 0.4
_COVERAGE_OFF_SUBJECT = 0.6


def search_notes(vault: Vault, query: ResearchQuery) -> list[SourceText]:
    """Notes on the subject come first. Beside those, another must have most of the words of the question."""
    wanted = vault.config.topics.sources_per_question
    asked = _hits(vault, query.keywords, 3 * wanted)
    both = _hits(vault, (*query.subject, *query.keywords), 3 * wanted) if query.subject else []
    subject = set(terms(" ".join(query.subject)))

    def is_on_subject(hit: Hit) -> bool:
        entry = vault.index.by_id(hit.id)
        held = subject.intersection(terms(f"{hit.title} {vault.index.text(entry.key)}" if entry else ""))
        return 3 * len(held) >= 2 * len(subject)

    by_turns = (hit for pair in zip_longest(asked, both) for hit in pair if hit)
    hits = list(filter(is_on_subject, by_turns))
    hits += [hit for hit in asked if not hits or hit.coverage >= _COVERAGE_OFF_SUBJECT]
    entries = (_fullest_copy(vault, [hit.path, *hit.copies]) for hit in hits)
    texts = [_text(vault, entry) for entry in {entry.path: entry for entry in entries if entry}.values()]
    # Of two notes that are mostly one text, the longer stays.
    longest = sorted(texts, key=lambda text: -len(text.document.body.text))
    originals = first_copies(text.document.body.text for text in longest)
    return [text for text in texts if originals[longest.index(text)] is None][: 2 * wanted]


def _hits(vault: Vault, words: Sequence[str], limit: int) -> list[Hit]:
    from amem.search.recall import recall

    found = (
        recall(vault, " ".join(words), limit=limit, filters=Filters(kinds=_KINDS), log=False).results if words else []
    )
    return [hit for hit in found if hit.coverage >= _LEAST_COVERAGE]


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
