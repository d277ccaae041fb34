"""Claims that a model or an agent hands in. Each names its sources and quotes them, or it does not pass."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from amem.errors import AmemError
from amem.evidence.verify import check_claim
from amem.synthesis.reading.sources import CitedSource
from amem.synthesis.reading.statements import Statement
from amem.tasks.task import TEXT_SCHEMA, list_schema, object_schema
from amem.text.escaping import has_invisible
from amem.text.secrets import redact
from amem.text.words import words
from vault_schema.research_md import readable
from vault_schema.text import squeeze

MAX_CLAIM_CHARS = 600
MAX_CLAIMS = 200
_MAX_QUOTE_CHARS = 1200
_FEWEST_QUOTED_WORDS = 3
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_OWN_CITATION = re.compile(r"\[Entry\b|\[S\d|:L\d", re.I)

RULES = (
    "Every claim needs `evidence`: one or more items, each with the `source` id and a `quote` copied word for word"
    " from that source. Use only what the sources say: a number, name, date, URL or piece of code that is not in the"
    " quotes fails. Write dates as YYYY-MM-DD. Put no citation in a claim's text; amem adds them."
)


EVIDENCE = list_schema(object_schema(source=TEXT_SCHEMA, quote=TEXT_SCHEMA), fewest=1, most=6)


class Unverified(AmemError):
    """Nothing was written, because these claims failed."""

    def __init__(self, failures: list[str]) -> None:
        super().__init__(
            "Nothing was written. " + " ".join(f"{failure}." for failure in failures),
            "Correct or leave out each of these, and hand it in again.",
        )
        self.failures = failures


@dataclass(frozen=True)
class Verified:
    text: str
    evidence: list[Statement]


def check_shape(data: Any, schema: dict[str, Any]) -> None:
    from jsonschema import Draft202012Validator

    errors = list(Draft202012Validator(schema).iter_errors(data))
    if errors:
        raise Unverified([redact(f"{error.json_path}: {error.message}")[:200] for error in errors[:20]])


class Verifier:
    def __init__(self, statements: Mapping[CitedSource, Sequence[Statement]]) -> None:
        self._statements = statements
        self._documents = {document.key.lower(): document for document in statements}
        self.failures: list[str] = []

    def claim(self, place: str, item: Mapping[str, Any], *, disputed: bool = False) -> Verified | None:
        """None if it fails; `failures` then says why. A `disputed` claim must quote two sources."""
        text = squeeze(item["text"])
        found = [self._evidence(support["source"], support["quote"]) for support in item["evidence"]]
        evidence = list(dict.fromkeys(one for one in found if isinstance(one, Statement)))
        fault = next((one for one in found if isinstance(one, str)), None) or claim_fault(text, evidence)
        if not fault and disputed and len({one.document for one in evidence}) < 2:
            fault = "a contradiction must quote both sides, from two sources"
        if fault:
            self.failures.append(redact(f"{place} (“{redact(text)[:70]}”): {fault}"))
        return None if fault else Verified(text, evidence)

    def document(self, key: str) -> CitedSource | None:
        return self._documents.get(key.strip("[] ").lower().removeprefix("entry "))

    def _evidence(self, key: str, quote: str) -> Statement | str:
        if (document := self.document(key)) is None:
            return f"`{key[:40]}` is not one of the sources"
        if len(words(quote)) < _FEWEST_QUOTED_WORDS or len(quote) > _MAX_QUOTE_CHARS:
            return f"a quote must have from {_FEWEST_QUOTED_WORDS} words to {_MAX_QUOTE_CHARS} characters"
        found = find_quote(document, self._statements[document], quote)
        return found or f"{document.key} does not say “{squeeze(redact(quote))[:70]}”"


def find_quote(
    document: CitedSource, statements: Sequence[Statement], quote: str, near_line: int = 1
) -> Statement | None:
    """The whole sentence or passage that holds the quote, so that a quote cannot leave out its `not`."""
    wanted = squeeze(quote)
    holders = [
        one
        for statement in statements
        for one in (statement, statement.passage)
        if wanted in one.written or wanted in (one.one_line or one.text)
    ]
    if holders:
        return min(holders, key=lambda one: (len(one.text), abs(one.first_line - near_line)))
    place = document.source.find(wanted, near_line)
    if place is None or not document.source.is_safe(wanted):
        return None
    return Statement(document, wanted, readable(wanted), place.first_line, place.last_line, whole=False)


def claim_fault(text: str, evidence: Sequence[Statement]) -> str | None:
    if not evidence:
        return "it quotes no source"
    if len(text) > MAX_CLAIM_CHARS or has_invisible(text) or _OWN_CITATION.search(text):
        return f"its text must be plain, under {MAX_CLAIM_CHARS} characters, and hold no citation of its own"
    documents = {one.document for one in evidence}
    if not all(document.source.is_safe(text) for document in documents):
        return "it holds a secret"
    # Who wrote a source, and when, may be said without a quote.
    for document in documents:
        text = text.replace(document.date, "") if document.date else text
    known = [text for one in evidence for text in (one.written, one.text, one.code.text if one.code else "")]
    known += [
        _DATE.sub("", f"{one.document.title} {one.heading} {one.document.facts.author or ''}") for one in evidence
    ]
    return check_claim(text, known)
