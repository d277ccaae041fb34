"""A source as pour, aggregate and factcheck read it: a note, or a text file that lies anywhere."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from amem.search.facts import Facts, note_facts, stated_facts
from amem.text.document import Document
from amem.text.secrets import redact
from amem.text.words import terms
from amem.vault.access import note_document, open_document
from amem.vault.index import Entry
from amem.vault.vault import Vault
from vault_schema.dates import note_date
from vault_schema.note import parse_note
from vault_schema.origin import canonical_url, source_url


@dataclass(eq=False)
class CitedSource:
    key: str  # what cites it: a short id in a pour, `S3` in a pack
    source: Document
    entry: Entry
    facts: Facts

    @property
    def path(self) -> str:
        return self.source.path

    @property
    def date(self) -> str | None:
        return self.entry.date

    @cached_property
    def title(self) -> str:
        return redact(self.entry.title)

    @cached_property
    def title_terms(self) -> frozenset[str]:
        return frozenset(terms(self.title))

    @cached_property
    def vocabulary(self) -> frozenset[str]:
        return self.title_terms.union(terms(self.source.text))

    @property
    def origin(self) -> str:
        """The same for copies of one page or one file, which cannot confirm each other."""
        return self.entry.origin or self.entry.hash


def note_source(vault: Vault, entry: Entry, key: str) -> CitedSource:
    return CitedSource(key, note_document(vault, entry), entry, note_facts(vault, entry))


def file_source(vault: Vault, file: Path, path: str, key: str) -> CitedSource:
    """`path` is how citations name the file."""
    if entry := vault.index.by_path(vault.relative(file) or ""):
        return note_source(vault, entry, key)
    text = open_document(vault, file, path).text
    note = parse_note(path, text)
    date, url = note_date(note.stem, note.properties, vault.rules.day_first), source_url(note.properties, note.body)
    entry = Entry(
        key=0,
        id=str(file.absolute()),
        path=path,
        title=note.title.removesuffix(file.suffix) if note.title == file.name else note.title,
        kind=vault.rules.kind(note) or "pack",
        tags=note.tags,
        aliases=note.aliases,
        properties=note.properties,
        date=date.isoformat() if date else None,
        url=url,
        origin=canonical_url(url) if url else "",
        hash=str(hash(text)),
    )
    return CitedSource(key, Document(path, text), entry, stated_facts(vault.config, entry))
