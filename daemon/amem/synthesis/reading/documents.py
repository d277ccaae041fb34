"""A source as pour, aggregate and factcheck read it: a note, or a text file that lies anywhere."""

from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from pathlib import Path

from amem.errors import AmemError
from amem.evidence.passages import sentences
from amem.evidence.secrets import redact
from amem.evidence.verify import Citation, Source
from amem.evidence.words import terms
from amem.home.files import read_text
from amem.search.facts import Facts, note_facts, stated_facts
from amem.vault.index import Entry
from amem.vault.vault import Vault
from vault_schema.dates import note_date
from vault_schema.markdown import Block, parse_blocks
from vault_schema.note import is_private, parse_note
from vault_schema.origin import canonical_url, source_url
from vault_schema.properties import split_document
from vault_schema.research_md import readable
from vault_schema.text import squeeze


class Withheld(AmemError):
    """The file is private or excluded."""

    def __init__(self, name: str) -> None:
        super().__init__(f"{name} is private or excluded.", "amem does not read it.")


class Text(Source):
    """A Source that also finds a sentence as it reads, without its link and emphasis marks."""

    @cached_property
    def blocks(self) -> list[Block]:
        document = split_document(self.text)
        return parse_blocks(document.body, document.body_line)

    @cached_property
    def as_read(self) -> list[tuple[str, Citation]]:
        return [
            (readable(sentence.text), Citation(self.path, sentence.first_line, sentence.last_line))
            for sentence in sentences(self.blocks)
        ]

    @cached_property
    def _joined(self) -> tuple[str, list[int]]:
        pieces = [squeeze(text) for text, _ in self.as_read]
        return " ".join(pieces), [0, *accumulate(len(piece) + 1 for piece in pieces)]

    def find(self, quote: str, near_line: int = 1) -> Citation | None:
        """As `locate`. Of an exact place and one as read, the nearer wins."""
        exact = self.locate(quote, near_line)
        if exact and exact.first_line == near_line:
            return exact
        places = [place for place in (exact, self._find_as_read(squeeze(quote), near_line)) if place]
        return min(places, key=lambda place: abs(place.first_line - near_line), default=None)

    def _find_as_read(self, wanted: str, near_line: int) -> Citation | None:
        joined, starts = self._joined
        skipped = bisect_right(self.as_read, near_line - 1, key=lambda pair: pair[1].last_line)
        position = joined.find(wanted, starts[skipped])
        position = position if position >= 0 else joined.find(wanted)
        if position < 0 or not wanted:
            return None
        first, last = (self.as_read[bisect_right(starts, at) - 1][1] for at in (position, position + len(wanted) - 1))
        return Citation(self.path, first.first_line, last.last_line)


@dataclass(eq=False)
class Document:
    key: str  # what cites it: a short id in a pour, `S3` in a pack
    source: Text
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


def note_document(vault: Vault, entry: Entry, key: str) -> Document:
    return Document(key, Text(entry.path, vault.index.text(entry.key)), entry, note_facts(vault, entry))


def file_document(vault: Vault, file: Path, path: str, key: str) -> Document:
    """`path` is how citations name the file."""
    if entry := vault.index.by_path(vault.relative(file) or ""):
        return note_document(vault, entry, key)
    text = read_public(vault, file, path)
    note = parse_note(path, text)
    date, url = note_date(note.stem, note.properties, vault.rules.day_first), source_url(note.properties, note.body)
    entry = Entry(
        key=0,
        id="",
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
    return Document(key, Text(path, text), entry, stated_facts(vault.config, entry))


def read_public(vault: Vault, file: Path, name: str) -> str:
    """A file's text, unless it is private or excluded."""
    inside = (place.relative_to(vault.root) for place in _spellings(file) if place.is_relative_to(vault.root))
    if any(vault.rules.is_excluded(path.as_posix()) for path in inside):
        raise Withheld(name)
    text = read_text(file)
    if is_private(text):
        raise Withheld(name)
    return text


def _spellings(file: Path) -> tuple[Path, ...]:
    return file.absolute(), file.parent.resolve() / file.name, file.resolve()


def is_in_reach(vault: Vault, path: Path) -> bool:
    """Where a caller other than the user's own terminal may read and write: no hidden folder, nothing outside."""
    place = path.resolve()
    return any(
        place.is_relative_to(root) and not any(part.startswith(".") for part in place.relative_to(root).parts)
        for root in (vault.root, *vault.home.content_folders)
    )


def given_path(vault: Vault, path: str | Path, *, typed_by_user: bool) -> Path:
    """A relative path starts at the terminal's folder for the user, and at the vault for any other caller."""
    if "\0" in str(path):
        raise AmemError("A path cannot hold a NUL character.", "Check the path.")
    if typed_by_user:
        return Path(path).expanduser().absolute()
    if not is_in_reach(vault, vault.root / path):
        raise AmemError(f"{path} is not in the vault or a content folder.", "Give a path inside one of them.")
    return vault.root / path
