"""The `vault` profile: the user's own notes."""

from amem.search.filters import Filters
from amem.search.results import Hit
from amem.text.copies import first_copies
from amem.text.index_notes import is_index_note
from amem.text.words import terms
from amem.topics.query import ResearchQuery
from amem.topics.sources.tiers import web_tier
from amem.topics.texts import SourceText, note_text
from amem.vault.vault import Vault
from vault_schema.note import file_stem

# Packs are left out, so that one topic never cites another's findings, or its own.
_KINDS = ("note", "daily")
_LEAST_COVERAGE = 0.4
_COVERAGE_OFF_SUBJECT = 0.6


def search_notes(vault: Vault, query: ResearchQuery) -> list[SourceText]:
    """In the order of `recall`. Beside notes on the subject, another must have most of the words of the question."""
    from amem.search.recall import recall

    wanted = vault.config.topics.sources_per_question
    filters = Filters(kinds=_KINDS)
    found = recall(vault, query.question, also=[query.sentence], limit=4 * wanted, filters=filters, log=False)
    subject = set(terms(" ".join(query.subject)))
    hits, on_subject = [], []
    for hit in found.results:
        body = vault.index.text(entry.key) if (entry := vault.index.by_id(hit.id)) else ""
        if hit.coverage >= _LEAST_COVERAGE and not is_index_note(file_stem(hit.path), hit.tags, body):
            hits.append(hit)
            if 3 * len(subject.intersection(terms(f"{hit.title} {body}"))) >= 2 * len(subject):
                on_subject.append(hit)
    kept = [hit for hit in hits if not on_subject or hit in on_subject or hit.coverage >= _COVERAGE_OFF_SUBJECT]
    return _fullest_copies(vault, kept)[: 2 * wanted]


def _fullest_copies(vault: Vault, hits: list[Hit]) -> list[SourceText]:
    """Of notes that are mostly one text, the longest: the same for every question, so a dossier cites it once."""
    notes = {path: note for hit in hits for path in (hit.path, *hit.copies) if (note := read_note(vault, path))}
    longest = sorted(notes, key=lambda path: (-len(notes[path].document.body.text), path))
    originals = first_copies(notes[path].document.body.text for path in longest)
    fullest: dict[str, str] = {}
    works: dict[str, str] = {}
    for path, at in zip(longest, originals, strict=True):
        # A few highlights share little text with their article, but have its title and author.
        work = notes[path].credit.casefold() if {"authors", "url"} <= notes[path].reference.details.keys() else path
        fullest[path] = works.setdefault(work, path if at is None else fullest[longest[at]])
    return [notes[path] for path in dict.fromkeys(fullest[hit.path] for hit in hits if hit.path in notes)]


def read_note(vault: Vault, *paths: str) -> SourceText | None:
    """The first of `paths` that is a note which research may read. Obsidian may have shortened a path to a name."""
    for path in paths:
        entry = vault.index.by_path(path) or vault.index.by_path(vault.index.resolve(path) or "")
        if entry and entry.kind in _KINDS:
            return note_text(vault, entry, web_tier(entry.url, vault.config.topics.web))
    return None
