"""The texts that quotes are checked against: fetched ones, stored in the set, and the user's notes, which are not."""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import quote

from amem.errors import AmemError
from amem.home.files import read_text, write_atomic
from amem.search.facts import note_facts, states_its_date
from amem.synthesis.reading.components import opened
from amem.text.document import Document
from amem.text.escaping import inline, visible
from amem.text.passages import Passage
from amem.text.secrets import redact
from amem.vault.access import note_document
from amem.vault.index import Entry
from amem.vault.vault import Vault
from vault_schema.properties import split_document
from vault_schema.topic import TYPE, render_properties
from vault_schema.topic_citations import Reference
from vault_schema.yaml_text import as_list, as_text

# Hidden, so that neither Obsidian nor amem takes other people's pages for the user's notes.
STORE = ".sources"
MAX_TEXT_CHARS = 300_000
_MOST_SENTENCES = 15_000
_STORED_PATH = re.compile(rf"{re.escape(STORE)}/[0-9a-f]{{12}}\.md")


@dataclass(frozen=True)
class SourceText:
    reference: Reference
    document: Document
    note_id: str = ""

    @property
    def path(self) -> str:
        """From the set's folder; for a note, from the vault."""
        return self.document.path

    @property
    def passages(self) -> list[Passage]:
        return self.document.passages

    @property
    def sentences(self) -> list[Passage]:
        return [passage for passage in self.passages if passage.kind == "sentence"][:_MOST_SENTENCES]

    @property
    def credit(self) -> str:
        return f"{self.reference.title} {self.reference.details.get('authors', '')}"

    @property
    def date(self) -> str | None:
        """A year alone is left out: it may be the very figure that a claim gets wrong."""
        published = self.reference.details.get("published") or self.reference.details.get("note_date", "")
        return published if re.fullmatch(r"\d{4}-\d\d-\d\d", published) else None


def as_label(text: str, limit: int = 200) -> str:
    """Untrusted text as Markdown that is safe inside a link or a list item."""
    text = redact(text)
    shortened = text if len(text) <= limit else f"{text[:limit].rstrip()}…"
    return inline(shortened.replace("[", "(").replace("]", ")").replace("\\", "/").replace("`", ""))[:690]


def _safe_url(url: str) -> str:
    return quote(redact(url), safe="%/:?=&#+,;@~!$*'").replace("%%", "%25%")


def fetched_text(
    title: str, url: str, body: str, tier: int, venue: str, details: Mapping[str, object], marks: tuple[str, ...] = ()
) -> SourceText:
    url = _safe_url(url)
    facts = {key: as_label(str(value), 300) for key, value in details.items() if value}
    facts["accessed"] = datetime.now(UTC).date().isoformat()
    reference = Reference(as_label(title) or as_label(url), url, tier, as_label(venue), facts, marks)
    properties = {"type": TYPE, "kind": "source", "title": reference.title, "url": url, "tier": tier}
    properties |= {"venue": reference.venue, "marks": list(marks), "details": facts}
    kept = "\n".join(redact(visible(body[: 2 * MAX_TEXT_CHARS]))[:MAX_TEXT_CHARS].strip().splitlines())
    return _stored(reference, f"{render_properties(properties)}\n{kept}\n")


def _stored(reference: Reference, text: str) -> SourceText:
    # Named by its hash, so a stored text never changes under the quotes that cite it.
    path = f"{STORE}/{hashlib.sha256(text.encode('utf-8', 'replace')).hexdigest()[:12]}.md"
    return SourceText(
        replace(reference, details={**reference.details, "stored": path}), Document(path, text, hides_comments=False)
    )


def note_text(vault: Vault, entry: Entry, tier: int) -> SourceText:
    """A clipping is cited with its page's address and author. The day on which a note was made is called no more."""
    facts = note_facts(vault, entry)
    day = "published" if facts.clipping and states_its_date(entry) else "note_date"
    stated = {day: entry.date, "authors": facts.author and as_label(facts.author), "url": _safe_url(entry.url)}
    details = {key: value for key, value in stated.items() if value}
    reference = Reference(as_label(entry.title), quote(entry.path), tier, "in your vault", details)
    return SourceText(reference, opened(note_document(vault, entry)), entry.id)


def store(folder: Path, text: SourceText) -> None:
    if not text.reference.is_note and load_stored(folder, text.path) is None:
        write_atomic(folder / text.path, text.document.text)


def load_stored(folder: Path, path: str) -> SourceText | None:
    """None if the file is gone or is no longer what was fetched."""
    if not _STORED_PATH.fullmatch(path):
        return None
    try:
        text = read_text(folder / path)
        said = split_document(text).properties
        marks = tuple(as_list(said["marks"]))
        reference = Reference(
            said["title"], said["url"], int(said["tier"]), as_text(said["venue"]), said["details"], marks
        )
        loaded = _stored(reference, text)
    except (AmemError, KeyError, ValueError, TypeError):
        return None
    return loaded if loaded.path == path else None
