"""One citation against today's files."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from pathlib import Path
from typing import Literal

from amem.errors import AmemError, NotFound
from amem.synthesis.reading.components import opened
from amem.text.document import Citation, Document
from amem.text.secrets import redact
from amem.text.words import terms
from amem.vault.access import Withheld, is_in_reach, note_document, open_document
from amem.vault.vault import Vault

CitationStatus = Literal["intact", "moved", "changed", "gone"]
_SIMILAR = 0.55
_CANDIDATE_NOTES = 20
_PROBE_WORDS = 4
_FETCHED = ".sources"  # the hidden folder in which a topic keeps the pages that it quotes


@dataclass(frozen=True)
class CitationVerdict:
    status: CitationStatus
    citation: str  # as the file has it
    now: str | None = None  # where the text, or what became of it, stands today
    detail: str = ""
    quote: str = ""  # never of a source that is gone, since it may have turned private
    current: str = ""  # the sentence that has taken its place
    file: str = ""  # the name of the checked file that cites it
    line: int = 0


@dataclass(frozen=True)
class CitedText:
    """What a citation says its source holds."""

    label: str
    spellings: Sequence[str]  # of the quote; none, if the source is only named
    lines: tuple[int, int] | None = None
    code: str = ""
    finder: Callable[[Document], Citation | None] | None = None  # for an excerpt that is no plain quote


class CitationChecker:
    def __init__(self, vault: Vault, typed_by_user: bool) -> None:
        self._vault = vault
        self._typed_by_user = typed_by_user
        self._texts: dict[Path, Document | AmemError] = {}

    def verdicts(
        self, file: Path, name: str, citations: Sequence[CitedText], others: Iterable[Path] = ()
    ) -> list[CitationVerdict]:
        """For all citations of one file. If it is gone, it may be any note but the `others` under a new name."""
        source = self.open(file, name)
        if isinstance(source, NotFound):
            if renamed := self._renamed(citations, {self._vault.relative(other) for other in others}):
                return [self.verdict(renamed, wanted, renamed=True) for wanted in citations]
            return [CitationVerdict("gone", wanted.label, detail="the file no longer exists") for wanted in citations]
        if isinstance(source, AmemError):
            detail = "the file is now private or excluded" if isinstance(source, Withheld) else source.cause.rstrip(".")
            return [CitationVerdict("gone", wanted.label, detail=detail) for wanted in citations]
        return [self.verdict(source, wanted) for wanted in citations]

    def open(self, file: Path, name: str) -> Document | AmemError:
        if file not in self._texts:
            try:
                if "\0" in str(file) or not os.path.lexists(file):
                    raise NotFound(f"{name} does not exist.")
                if not self._may_read(file):
                    raise AmemError("it lies outside the vault and the content folders")
                document = open_document(self._vault, file, name)
                is_fetched = file.parent.name == _FETCHED
                self._texts[file] = Document(name, document.text, hides_comments=False) if is_fetched else document
            except AmemError as error:
                self._texts[file] = error
        return self._texts[file]

    def _may_read(self, file: Path) -> bool:
        place = file.resolve()
        return self._typed_by_user or is_in_reach(
            self._vault, place.parents[1] if place.parent.name == _FETCHED else place
        )

    def verdict(self, source: Document, wanted: CitedText, *, renamed: bool = False) -> CitationVerdict:
        quote = redact(wanted.spellings[0]) if wanted.spellings else ""
        if not quote:
            return CitationVerdict("moved" if renamed else "intact", wanted.label, source.path)
        place = _place(source, wanted) or _place(opened(source), wanted)
        if place is None:
            return _lost(source, wanted, quote)
        if wanted.code:
            code = source.locate(wanted.code, place.first_line)
            if code is None:
                return CitationVerdict("changed", wanted.label, str(place), "its code is no longer the same", quote)
            place = place._replace(last_line=max(place.last_line, code.last_line))
        stays = wanted.lines is None or wanted.lines[0] <= place.first_line <= place.last_line <= wanted.lines[1]
        return CitationVerdict("intact" if stays and not renamed else "moved", wanted.label, str(place), quote=quote)

    def _renamed(self, citations: Sequence[CitedText], taken: set[str | None]) -> Document | None:
        """The note that holds at least half of the quotes."""
        quoted = [wanted for wanted in citations if wanted.spellings]
        for wanted in quoted[:3]:
            words = sorted((word for word in wanted.spellings[-1].split() if word.isalnum()), key=len, reverse=True)
            probes = words[:_PROBE_WORDS] or [wanted.spellings[-1][:8]]
            holds = " and ".join(["instr(body, ?)"] * len(probes))
            where = f"kind != 'pack' and key in (select key from texts where {holds})"
            for entry in self._vault.index.entries(where, *probes)[:_CANDIDATE_NOTES]:
                source = note_document(self._vault, entry)
                if entry.path not in taken and 2 * sum(bool(_place(source, one)) for one in quoted) >= len(quoted):
                    return source
        return None


def _place(source: Document, wanted: CitedText) -> Citation | None:
    if wanted.finder:
        return wanted.finder(source)
    near = wanted.lines[0] if wanted.lines else 1
    return next((place for text in wanted.spellings if (place := source.find(text, near))), None)


def _lost(source: Document, wanted: CitedText, quote: str) -> CitationVerdict:
    """Changed, if a sentence much like it is there; otherwise gone."""
    own = set(terms(quote))
    sentences = source.redacted.as_read
    candidates = sorted(sentences, key=lambda pair: -len(own.intersection(terms(pair[0]))))[:10]

    def likeness(text: str, place: Citation) -> float:
        here = wanted.lines is not None and wanted.lines[0] <= place.first_line <= wanted.lines[1]
        theirs = set(terms(text))
        shared = len(own & theirs) / max(min(len(own), len(theirs)), 3)
        return max(SequenceMatcher(None, quote[:600], text[:600], autojunk=False).ratio(), shared) + 0.2 * here

    best = max(candidates, key=lambda pair: likeness(*pair), default=None)
    if best and likeness(*best) >= _SIMILAR:
        return CitationVerdict(
            "changed", wanted.label, str(best[1]), "the wording is no longer the same", quote, best[0][:600]
        )
    return CitationVerdict("gone", wanted.label, detail="the file no longer says this")
