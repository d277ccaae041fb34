"""A source as pour, aggregate and factcheck read it: a note, or a text file that lies anywhere."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from pathlib import Path

from amem.search.facts import Facts, note_facts, stated_facts, states_its_date
from amem.skills.find.sources import read_sources
from amem.synthesis.reading.components import opened
from amem.text.document import Document
from amem.text.passages import Passage, passages
from amem.text.secrets import redact
from amem.text.wording import SENTENCE_END
from amem.text.words import terms
from amem.vault.access import note_document, open_document
from amem.vault.index import Entry
from amem.vault.vault import Vault
from vault_schema.dates import note_date
from vault_schema.links import name_key
from vault_schema.markdown import Block
from vault_schema.note import parse_note
from vault_schema.origin import canonical_url, source_url
from vault_schema.research_md import readable

_LABEL = re.compile(r"\**[^\W\d][\w ]{1,24}\**(?:::?\**\s|：)")
_TRAILING_MARK = re.compile(r" (?:\^[\w-]+|#[^\W\d][\w/-]*|\(\[(?:View Highlight|Location \d+)\]\([^()]*\)\))$")
_MOST_TRAILING_MARKS = 20
_LONGEST_TITLE = 120
_NOTES_OF_AN_IMPORT = 50  # nobody writes or clips so many in a day
_TERMS_OF_A_SHARED_TITLE = 4
_NOTES_OF_A_SERIES = 5


@dataclass(eq=False)
class CitedSource:
    key: str  # what cites it: a short id in a pour, `S3` in a pack
    document: Document
    entry: Entry
    facts: Facts
    original: "CitedSource | None" = None  # another source that has the same text
    is_in_series: bool = False  # many notes have its title

    @property
    def path(self) -> str:
        return self.document.path

    @property
    def date(self) -> str | None:
        return self.entry.date

    @cached_property
    def is_dated_by_clipping(self) -> bool:
        """The day in a file's name may be that of publication as well, so it is not called either."""
        return self.facts.clipping and bool(self.date) and self.is_dated_by_creation

    @property
    def is_dated_by_creation(self) -> bool:
        """Its date only tells when the file was begun. Minutes and posts state their day, or are named after it."""
        return not states_its_date(self.entry, Path(self.path).stem)

    @property
    def is_record(self) -> bool:
        """The owner's account of one day, such as minutes."""
        return bool(self.date) and not (self.facts.clipping or self.is_dated_by_creation)

    @property
    def is_minutes(self) -> bool:
        return self.is_record and (self.entry.kind == "daily" or self.facts.type in ("minutes", "meeting"))

    @property
    def date_label(self) -> str | None:
        return f"{self.date} (clipped)" if self.is_dated_by_clipping else self.date

    @cached_property
    def title(self) -> str:
        """Where the owner gives every section a top heading, the first is no title."""
        tops = [readable(block.text) for block in self.document.blocks if block.level == 1]
        is_section = len(tops) > 1 and tops[0] == self.entry.title and not self.facts.clipping
        return redact(Path(self.path).stem if is_section else self.entry.title)

    @property
    def headline(self) -> str:
        """A repository's whole description may be clipped as its title. Only the first sentence says what it is."""
        return (self.title if len(self.title) <= _LONGEST_TITLE else self.title.partition(". ")[0]).removeprefix("# ")

    @property
    def credit(self) -> str:
        return f"{self.title} {self.facts.author or ''}"

    @cached_property
    def passages(self) -> list[Passage]:
        return list(_read_passages(self.document.blocks))

    @cached_property
    def title_terms(self) -> frozenset[str]:
        return frozenset(terms(self.title))

    @property
    def origin(self) -> str:
        """The same for copies of one page or one file, which cannot confirm each other."""
        return self.original.origin if self.original else self.entry.origin or self.entry.hash

    @cached_property
    def made_from(self) -> set[str]:
        """The pages and notes that it names as its sources, as a wiki page or a summary does."""
        pages, notes = read_sources(self.entry, self.document.body.text.lstrip())
        return {*pages, *map(name_key, notes)}

    def draws_on(self, other: "CitedSource") -> bool:
        """On it, or on one of its sources."""
        return self.origin == other.origin or bool(
            self.made_from & {other.origin, name_key(other.path), *other.made_from}
        )

    def retells(self, other: "CitedSource") -> bool:
        """It is a copy of that page, or a summary under much the same title."""
        shared = len(self.title_terms & other.title_terms)
        is_alike = shared >= max(_TERMS_OF_A_SHARED_TITLE, 0.7 * len(self.title_terms))
        is_made_from = not self.made_from.isdisjoint((other.origin, name_key(other.path)))
        has_author = self.facts.clipping and bool(self.facts.author) and f"{self.facts.author} " in f"{other.credit} "
        is_reprint = has_author and self.title_terms == other.title_terms
        return self.origin == other.origin or is_reprint or (is_alike and is_made_from)


def confirm_each_other(sources: Iterable[CitedSource]) -> bool:
    return any(not (one.draws_on(other) or other.draws_on(one)) for one, other in combinations(sources, 2))


def note_source(vault: Vault, entry: Entry, key: str) -> CitedSource:
    entry = _truly_dated(vault, entry)
    [(namesakes,)] = vault.index.db.execute("select count(*) from notes where title = ?", (entry.title,)).fetchall()
    facts = note_facts(vault, entry)
    is_in_series = namesakes >= _NOTES_OF_A_SERIES and not facts.clipping
    return CitedSource(key, opened(note_document(vault, entry)), entry, facts, is_in_series=is_in_series)


def _truly_dated(vault: Vault, entry: Entry) -> Entry:
    """The day in a note's name comes before that of its creation, and the day of an import is no date of it."""
    if states_its_date(entry):
        return entry
    if named := note_date(Path(entry.path).stem, {}, vault.rules.day_first):
        return replace(entry, date=named.isoformat())
    [(same_day,)] = vault.index.db.execute("select count(*) from notes where date = ?", (entry.date,)).fetchall()
    return replace(entry, date=None) if same_day >= _NOTES_OF_AN_IMPORT else entry


def file_source(vault: Vault, file: Path, path: str, key: str) -> CitedSource:
    """`path` is how citations name the file."""
    if entry := vault.index.by_path(vault.relative(file) or ""):
        return note_source(vault, entry, key)
    document = open_document(vault, file, path)
    note = parse_note(path, document.text)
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
        hash=str(hash(document.text)),
    )
    return CitedSource(key, opened(document), entry, stated_facts(vault.config, entry))


def _read_passages(blocks: list[Block]) -> Iterator[Passage]:
    """Without trailing tags and block ids. The heading of a list's passages is the label above the list, if any."""
    heading = label = ""
    for block in _split_blocks(blocks):
        if block.kind == "heading":
            heading, label = readable(block.text[:200]).lstrip("\\# "), ""
        elif block.kind == "paragraph" and not block.depth:
            label = readable(block.text)[:-1] if len(block.text) < 40 and readable(block.text).endswith(":") else ""
        for passage in passages([block]):
            written = _without_marks(passage.text) if passage.kind == "sentence" else passage.written
            yield replace(passage, written=written, heading=label if label and block.depth else heading)


def _without_marks(sentence: str) -> str:
    for _ in range(_MOST_TRAILING_MARKS):
        sentence, removed = _TRAILING_MARK.subn("", sentence)
        if not removed:
            break
    return sentence


def _split_blocks(blocks: list[Block]) -> Iterator[Block]:
    """Without callout titles. Lines that stand by themselves become blocks of their own."""
    for block in blocks:
        if block.kind not in ("paragraph", "item") or ("\n" not in block.text and not block.text.startswith("[!")):
            yield block
            continue
        lines = block.text.split("\n")
        callout = lines[0].startswith("[!")
        start = int(callout)
        for end in range(start + 1, len(lines) + 1):
            if end == len(lines) or _starts_anew(lines[end - 1], lines[end]):
                first, last = block.first_line + start, block.first_line + end - 1
                text = "\n".join(lines[start:end])
                yield replace(block, text=text, first_line=first, last_line=last, quoted=block.quoted and not callout)
                start = end


def _starts_anew(before: str, line: str) -> bool:
    if line[:1].islower() or SENTENCE_END.search(before[-4:]):
        return False
    return (
        len(before) < 45
        or before.endswith("  ")
        or bool(_LABEL.match(before) or _LABEL.match(line))
        or line.startswith(("![", "<"))
    )
