"""What pour and aggregate ask of a model's or an agent's claims, beyond what the verifier checks."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from amem.evidence.claims import FAITHFULNESS, Claim, ClaimFault, Unverified, verify_claim
from amem.model.client import schema_fault
from amem.synthesis.reading.sources import CitedSource
from amem.synthesis.reading.statements import Statement, as_statement
from amem.tasks.task import TEXT_SCHEMA, list_schema, object_schema
from amem.text.escaping import has_invisible
from amem.text.secrets import redact
from amem.text.words import words
from vault_schema.text import squeeze

MAX_CLAIM_CHARS = 600
MAX_CLAIMS = 200
_MAX_QUOTE_CHARS = 1200
_FEWEST_QUOTED_WORDS = 3
_OWN_CITATION = re.compile(r"\[Entry\b|\[S\d|:L\d", re.I)

RULES = (
    "Write in the language of the topic, in your own words; a quote stays in its source's language. Every claim needs"
    f" `evidence`: up to six items, each with the `source` id and a `quote` of {_FEWEST_QUOTED_WORDS} words or more,"
    " copied exactly from one passage of that source. Use only what the sources say. Keep the status that any source"
    " gives a thing (preview, beta, planned, deprecated) and its caveats, in the claim that names the thing. `[…]`"
    " marks a cut: claim nothing from a sentence or list whose rest you have not read. Put no citation or source id in"
    f" a claim's text; amem adds them. A claim has at most {MAX_CLAIM_CHARS} characters. {FAITHFULNESS}"
)
EVIDENCE = list_schema(object_schema(source=TEXT_SCHEMA, quote=TEXT_SCHEMA), fewest=1, most=6)
SourceFinder = Callable[[str, str], CitedSource | None]  # by what a writer calls it, and its quote


def check_shape(data: Any, schema: dict[str, Any]) -> None:
    if fault := schema_fault(data, schema):
        raise Unverified([fault])


def text_fault(text: str) -> str | None:
    if len(text) > MAX_CLAIM_CHARS or has_invisible(text) or _OWN_CITATION.search(text):
        return f"its text must be plain, under {MAX_CLAIM_CHARS} characters, and hold no citation of its own"
    return None


def source_named(key: str, sources: Iterable[CitedSource]) -> CitedSource | None:
    """By its id or its path."""
    wanted = key.strip("[] ").lower().removeprefix("entry ")
    return next((source for source in sources if source.key.lower() == wanted or source.path == key), None)


class ClaimReader:
    """Verifies claims in the form of `EVIDENCE`, and collects the faults of those that fail."""

    def __init__(self, sources: Iterable[CitedSource], find: SourceFinder | None = None) -> None:
        self._sources, self._find = list(sources), find or (lambda reference, quote: None)
        self.faults: list[str] = []

    def read(self, place: str, item: Mapping[str, Any], *, disputed: bool = False) -> Claim[CitedSource] | None:
        """A `disputed` claim must quote two passages."""
        text = squeeze(item["text"])
        outcome = self._verify(text, item["evidence"], disputed)
        if isinstance(outcome, str):
            self.faults.append(redact(f"{place} (“{redact(text)[:70]}”): {outcome}"))
            return None
        return outcome

    def statements(self, claim: Claim[CitedSource]) -> list[Statement]:
        found = map(as_statement, claim.evidence)
        return list({(one.citation, one.text): one for one in found}.values())

    def _verify(self, text: str, evidence: Sequence[Mapping[str, str]], disputed: bool) -> Claim[CitedSource] | str:
        quotes, faults = [], [text_fault(text)]
        for item in evidence:
            source = source_named(item["source"], self._sources) or self._find(item["source"], item["quote"])
            if source is None:
                return f"`{item['source'][:40]}` is not one of the sources"
            if len(words(item["quote"])) < _FEWEST_QUOTED_WORDS or len(item["quote"]) > _MAX_QUOTE_CHARS:
                size = f"from {_FEWEST_QUOTED_WORDS} words to {_MAX_QUOTE_CHARS} characters"
                faults.append(f"a quote must have {size}, and `{redact(item['quote'])[:40]}` has not")
            quotes.append((source, item["quote"]))
        claim = verify_claim(text[:MAX_CLAIM_CHARS], quotes)
        if isinstance(claim, ClaimFault):
            unsaid = (quotes[at] for at, _ in claim.quotes)
            said = [f"{source.key} does not say “{squeeze(redact(quote))[:70]}”" for source, quote in unsaid]
            faults += said or [claim.reason]
        if isinstance(claim, ClaimFault) or any(faults):
            return "; ".join(filter(None, faults))
        if disputed and len(self.statements(claim)) < 2:
            return "a contradiction must quote both sides"
        return claim
