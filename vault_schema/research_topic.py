"""A topic-research set as research: each finding is a source, and so is each work that a finding cites."""

import html
from collections.abc import Mapping
from dataclasses import dataclass

from vault_schema.markdown import Block, parse_blocks
from vault_schema.properties import split_document
from vault_schema.research_index import SourceRecord
from vault_schema.text import FormatError
from vault_schema.topic import parse_document
from vault_schema.topic_citations import Reference, cite_once, identities, parse_references

Lines = list[tuple[int, int]]
_TIER_SCORES = {1: "0.8", 2: "0.5", 3: "0.2"}
_NO_LINES = [(0, 0)]


@dataclass(frozen=True)
class TopicSource:
    record: SourceRecord
    findings: dict[str, Lines]  # the lines of each finding that speak for this source


def topic_sources(findings: Mapping[str, str]) -> tuple[list[TopicSource], dict[str, FormatError]]:
    """From each finding's path and text: the sources, and the findings whose Sources section cannot be read."""
    own, faults = [], {}
    cited: list[tuple[Reference, str, Lines]] = []
    for path, text in findings.items():
        document = parse_document(text)
        try:
            references = parse_references(document.sections.get("sources", ""))
        except FormatError as error:
            references, faults[path] = [], error
        body = split_document(text)
        credited, rest = _credit(parse_blocks(body.body, body.body_line), references)
        cited += ((reference, path, credited[reference.url]) for reference in references)
        fields = {
            "uri_full": path,
            "original_path": path,
            "origin": "obsidian",
            "title": document.text("title") or path,
            "summary": document.text("question"),
            "tags": document.texts("tags"),
        }
        own.append(TopicSource(SourceRecord(fields, f"{path}:L1"), {path: rest or _NO_LINES}))
    named = [(identities(reference), path, lines) for reference, path, lines in cited]
    works = []
    for work in cite_once(reference for reference, _, _ in cited):
        names = identities(work)
        places = {path: lines or _NO_LINES for its_names, path, lines in named if not names.isdisjoint(its_names)}
        works.append(TopicSource(_record(work, next(iter(places))), places))
    return works + own, faults


def _credit(blocks: list[Block], references: list[Reference]) -> tuple[dict[str, Lines], Lines]:
    """A block speaks for the works it links to. So do a quote and its lead-in, for the work named under them."""
    credited: dict[str, Lines] = {reference.url: [] for reference in references}
    taken: set[int] = set()
    for position, block in enumerate(blocks):
        urls = [url for url in credited if f"({url})" in block.text]
        first = position
        while urls and first and blocks[first].quoted and first - 1 not in taken:
            first -= 1
        for url in urls:
            credited[url].append((blocks[first].first_line, block.last_line))
            taken.update(range(first, position + 1))
    return credited, [(block.first_line, block.last_line) for at, block in enumerate(blocks) if at not in taken]


def _record(work: Reference, finding: str) -> SourceRecord:
    details = {key: html.unescape(value) for key, value in work.details.items()}
    fields = {
        "uri_full": details.get("stored", ""),
        "uri_source_page": finding,
        "original_path": work.note_path if work.is_note else work.url,
        "origin": "obsidian" if work.is_note else "web",
        "title": work.plain_title,
        "authors": details.get("authors", ""),
        "published_date": details.get("published", ""),
        "publication": html.unescape(work.venue),
        "relevance_score": _TIER_SCORES[work.tier],
        "source_tier": work.tier_text,
        "doi": details.get("doi", ""),
    }
    return SourceRecord({key: value for key, value in fields.items() if value}, f"{finding}:L1")
