"""What level notes and findings say, read back and checked again before another document rests on it."""

import html
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from amem.evidence.claims import ClaimFault, verify_claim
from amem.text.escaping import inline
from amem.text.secrets import has_secret
from amem.topics.claims import as_markdown, exact_quote, question_fault
from amem.topics.extracts import repeats
from amem.topics.folder import FindingFile, Topic
from amem.topics.sources.notes import read_note
from amem.topics.texts import SourceText, load_stored
from vault_schema.topic_citations import Reference, identities, parse_references, render_references
from vault_schema.topic_claims import TopicClaim, TopicQuote, parse_passages


@dataclass(frozen=True)
class RecheckedFile:
    found: FindingFile
    passages: list[TopicClaim]  # those whose quotes still hold
    references: list[Reference]
    follow_ups: list[str]


@dataclass
class Rechecked:
    parts: list[RecheckedFile] = field(default_factory=list)
    texts: dict[str, SourceText] = field(default_factory=dict)  # by path
    warnings: list[str] = field(default_factory=list)

    @property
    def quotes(self) -> list[TopicQuote]:
        return quotes_of(passage for part in self.parts for passage in part.passages)

    @property
    def references(self) -> list[Reference]:
        return [reference for part in self.parts for reference in part.references]


def recheck(topic: Topic, documents: list[FindingFile]) -> Rechecked:
    rechecked = Rechecked()
    cited = (parse_references(found.document.sections["sources"]) for found in documents if not found.faults)
    # If one service marks a work as retracted, mark it in every finding.
    marks = {name: one.marks for references in cited for one in references if one.marks for name in identities(one)}
    for found in documents:
        name = found.path.relative_to(topic.root)
        if found.faults or found.withheld:
            rechecked.warnings.append(f"{name} was left out: {next(iter(found.faults), 'it is private or excluded')}")
            continue
        passages = []
        for number, passage in enumerate(parse_passages(found.document.sections["findings"]), 1):
            outcome = _recheck_claim(topic, rechecked.texts, marks, passage)
            if isinstance(outcome, str):
                rechecked.warnings.append(f"passage {number} of {name} was left out: {outcome}")
            elif outcome.quotes:
                passages.append(outcome)
        listed = (_as_it_is_now(topic, one) for one in parse_references(found.document.sections["sources"]))
        references = [one for one in listed if one and not has_secret(render_references([one]))]
        raised = [question for question in found.document.texts("follow_ups") if not question_fault(question)]
        rechecked.parts.append(RecheckedFile(found, passages, references, raised))
    return rechecked


def _as_it_is_now(topic: Topic, reference: Reference) -> Reference | None:
    if not reference.is_note:
        return reference
    return note.reference if (note := read_note(topic.vault, reference.note_path)) else None


def _recheck_claim(
    topic: Topic, texts: dict[str, SourceText], marks: dict[str, tuple[str, ...]], passage: TopicClaim
) -> TopicClaim | str:
    quotes = []
    for quote in passage.quotes:
        cited = Reference(quote.title, quote.url, 3)
        origin = texts.get(quote.path) or (
            read_note(topic.vault, cited.note_path, quote.path)
            if cited.is_note
            else load_stored(topic.root, quote.path)
        )
        if origin is None:
            return f"{quote.path} is gone, was changed or may no longer be read"
        known = sorted({mark for name in identities(origin.reference) for mark in marks.get(name, ())})
        if known and not origin.reference.marks:
            origin = replace(origin, reference=replace(origin.reference, marks=tuple(known)))
        checked = exact_quote(texts.setdefault(origin.path, origin), quote.text, quote.code, quote.first_line)
        if isinstance(checked, str):
            return checked
        quotes.append(checked)
    if quotes and passage.statement:
        pairs = [(texts[quote.path], as_markdown(quote)) for quote in quotes]
        claim = verify_claim(html.unescape(passage.statement), pairs, [quote.first_line for quote in quotes])
        if isinstance(claim, ClaimFault):
            return claim.reason
    return replace(passage, quotes=tuple(quotes), statement=inline(passage.statement), heading=inline(passage.heading))


def quotes_of(passages: Iterable[TopicClaim]) -> list[TopicQuote]:
    return [quote for passage in passages for quote in passage.quotes]


def without_repeats(passages: list[TopicClaim], seen: list[TopicQuote] | None = None) -> list[TopicClaim]:
    """Drops each passage whose quotes have all been shown. `seen` grows."""
    seen = [] if seen is None else seen
    kept = []
    for passage in passages:
        if not all(any(repeats(quote, shown) for shown in seen) for quote in passage.quotes):
            kept.append(passage)
            seen += passage.quotes
    return kept
