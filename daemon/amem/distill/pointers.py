"""The wiki pages and module specs that a source's block points to for further reading."""

import posixpath
import re
from functools import cache
from typing import NamedTuple

from amem.distill.catalog import WikiPage, links_to
from amem.distill.corpus import Corpus
from amem.distill.excerpts import SourceExcerpt
from amem.distill.ideas import LIKELY
from amem.distill.judge import Borrowing, Case, tied_spans
from amem.distill.matching import MatchedSpan
from amem.distill.report import Modules
from amem.text.words import token_terms
from vault_schema.research_md import LAYER_FIELDS, readable

MAX_WIKI_POINTERS = 5


class Pointer(NamedTuple):
    path: str
    reason: str
    module: int | None = None  # its layer


class Pointers:
    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        self._terms = cache(lambda text: f" {' '.join(token_terms(readable(text)))} ")

    def _place_of(self, name: str, matched_spans: list[MatchedSpan]) -> str | None:
        if not self._terms(name).strip():
            return None
        for matched in matched_spans:
            for position, line in enumerate(matched.span.sentences):
                if self._terms(name) in self._terms(line.text):
                    return matched.span.place(position)
        return None

    def wiki(self, case: Case, borrowings: list[Borrowing]) -> list[Pointer]:
        """Pages that draw on the source, and whose subject the draft names where it uses that source."""
        record = case.source.record
        paths = [path for path in map(record.text, LAYER_FIELDS) if path]
        own = [link for page in self._corpus.wiki if page.path in paths for link in page.links]
        own += (reference.strip("[]").lower().removesuffix(".md") for reference in record.texts("wiki_refs"))
        matched_spans = tied_spans(case, borrowings)
        found = []
        for page in self._corpus.wiki:
            is_linked = links_to(own, page.path) or any(links_to(page.links, path) for path in paths)
            if (
                is_linked
                and not page.path.startswith("wiki/sources/")
                and (reason := self._subject(page, matched_spans))
            ):
                found.append(Pointer(page.path, reason))
        return found[:MAX_WIKI_POINTERS]

    def _subject(self, page: WikiPage, matched_spans: list[MatchedSpan]) -> str | None:
        for name in page.names:
            if place := self._place_of(name, matched_spans):
                return f"the draft discusses {page.names[0]} at {place}"
        # A comparison or a question has a long name, which no draft repeats word for word.
        wanted = set(self._terms(page.names[0]).split())
        for matched in matched_spans if len(wanted) >= 3 else ():
            present = {term for line in matched.span.sentences for term in self._terms(line.text).split()}
            if len(wanted & present) >= 0.7 * len(wanted):
                return f"the draft takes this up at {matched.span.place()}"
        return None

    def modules(
        self, case: Case, borrowings: list[Borrowing], excerpts: list[SourceExcerpt]
    ) -> tuple[list[Pointer], Modules]:
        """The repository's main document, then each relevant module with what made it so."""
        layers = case.source.layers
        index = self._module_index(case)
        names = {at: _module_name(layer.path) for at, layer in enumerate(layers) if layer.role == "module"}
        order = sorted(names, key=lambda at: (_position(names[at], index), names[at]))
        triggers: dict[int, str] = {}
        for cited in (*case.cited, *case.hinted):
            is_file = cited.mention.how in ("repository file", "file name", "wikilink")
            if is_file and (at := self._module_of(case, cited.mention.detail, names, index)) is not None:
                triggers.setdefault(at, f"the draft names {cited.mention.detail} at {cited.place}")
        for excerpt in excerpts:
            if excerpt.module is not None and excerpt.borrowing is not None:
                borrowing = borrowings[excerpt.borrowing]
                triggers.setdefault(
                    excerpt.module, f"the passage on {', '.join(borrowing.hit.shared[:3])} at {borrowing.place}"
                )
        for at in order:
            # `eval` or `agents` alone is a plain word, unless the draft calls it a module.
            is_plain = len(token_terms(names[at])) == 1
            spellings = [f"{names[at]} {noun}" for noun in ("module", "package")] if is_plain else [names[at]]
            for place in filter(None, (self._place_of(name, tied_spans(case, borrowings)) for name in spellings)):
                triggers.setdefault(at, f"the draft names this module at {place}")
        near = {
            borrowing.hit.layer for borrowing in case.borrowings if borrowing.score >= LIKELY and borrowing.lead > 0
        }
        pointers = [Pointer(layer.path, "overview and module index") for layer in layers if layer.role == "full"]
        pointers += (Pointer(layers[at].path, triggers[at], at) for at in order if at in triggers)
        used, borderline = ([names[at] for at in order if at in group] for group in (triggers, near - set(triggers)))
        return pointers, Modules(case.source.record.title, len(names), used, borderline)

    def _module_index(self, case: Case) -> list[str]:
        for at, layer in enumerate(case.source.layers):
            passages = self._corpus.passages(case.source.number, at) if layer.role == "full" else []
            for heading in passages:
                if heading.kind == "heading" and "module index" in heading.text.lower():
                    listed = [passage for passage in passages if passage.section == heading.section]
                    by_row = {(one.block, one.kind == "row" and one.first_line): "" for one in listed}
                    for one in listed:
                        by_row[one.block, one.kind == "row" and one.first_line] += f" {one.raw.lower()}"
                    return list(by_row.values())
        return []

    def _module_of(self, case: Case, path: str, names: dict[int, str], index: list[str]) -> int | None:
        """By the spec's own path, by the file's folder in kebab case, or by the Module Index."""
        folder = posixpath.dirname(path)
        kebab = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|[_ .]+", "-", posixpath.basename(folder)).lower()
        tests = (
            lambda at: case.source.layers[at].path == path,
            lambda at: names[at].lower() == kebab,
            lambda at: any(path.lower() in row and _position(names[at], [row]) == 0 for row in index),
            lambda at: any(folder and folder.lower() in row and _position(names[at], [row]) == 0 for row in index),
        )
        return next((at for test in tests for at in names if test(at)), None)


def _module_name(path: str) -> str:
    return posixpath.basename(path)[:-3]


def _position(name: str, index: list[str]) -> int:
    link = re.compile(rf"(?<![\w-]){re.escape(name.lower())}(?:\.md|\]|\\?\|)")
    return next((at for at, row in enumerate(index) if link.search(row)), len(index))
