"""What every writer's text passes before it is written: amem's own, a model's or an agent's."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from amem.errors import AmemError
from amem.evidence.verify import check_claim, check_command, check_quote
from amem.text.escaping import has_invisible, inline
from amem.text.secrets import has_secret, redact
from amem.topics.texts import SourceText
from vault_schema.fences import safe_label
from vault_schema.text import squeeze
from vault_schema.topic import follow_up_fault
from vault_schema.topic_claims import TopicClaim, TopicQuote

MAX_CLAIMS = 60
MAX_QUOTES = 8
MAX_STATEMENT_CHARS = 1500
MAX_QUOTE_CHARS = 3000
_NARRATION = re.compile(r"\bround \d|\b(?:this|previous|last|first|second|next|earlier|later) round\b", re.I)


@dataclass(frozen=True)
class Support:
    source: str  # the id of a piece of evidence
    quote: str  # its words, exactly


@dataclass(frozen=True)
class Claim:
    text: str  # in the writer's own words
    quotes: list[Support]
    heading: str = ""


class Unverified(AmemError):
    """What was handed in was not written. `faults` names each claim that failed, and why."""

    def __init__(self, faults: Sequence[str]) -> None:
        super().__init__(f"Nothing was written: {'; '.join(faults)}.", "Correct or drop these and hand it in again.")
        self.faults = list(faults)


@dataclass
class Checked:
    passages: list[TopicClaim] = field(default_factory=list)  # the claims that hold
    cited: list[SourceText] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)


def read_claims(data: Iterable[Mapping[str, Any]]) -> list[Claim]:
    """From a model's reply, which has passed its schema."""
    return [
        Claim(
            item["text"], [Support(each["source"], each["quote"]) for each in item["quotes"]], item.get("heading", "")
        )
        for item in data
    ]


def checked_quote(origin: SourceText, prose: str, code: str = "", near_line: int = 1) -> TopicQuote | str:
    """The quote with its place, or why it cannot be used."""
    source = origin.source
    if len(prose) + len(code) > MAX_QUOTE_CHARS:
        return f"the quote is longer than {MAX_QUOTE_CHARS:,} characters"
    if (prose or not code) and (fault := check_quote(source, prose)):
        return fault
    if not origin.reference.is_note and "$(vault get " in prose + code:
        return "a secret was taken out of it, so it is not the source's own words"
    place = source.locate(prose or code, near_line)
    end = source.locate(code, place.last_line) if code and place else place
    if not place or not end or (code and check_command([source], code)):
        return f"the code is not in {origin.path}, or holds a secret"
    if has_invisible(code) or "<%" in code or any(value in code for value in source.secret_values):
        return "the code holds a secret, hidden characters or a template command"
    blocks = origin.blocks if code else ()
    language = next((one.language for one in blocks if one.first_line <= end.first_line <= one.last_line), "")
    reference = origin.reference
    return TopicQuote(
        squeeze(prose),
        reference.title,
        reference.url,
        origin.path,
        min(place.first_line, end.first_line),
        max(place.last_line, end.last_line),
        code,
        safe_label(language),
        "; ".join(reference.marks),
    )


def _supporting_quote(origin: SourceText, words: str) -> TopicQuote | str:
    """A writer quotes prose, code, or prose with the fenced code that follows it."""
    fenced = re.fullmatch(r"(.*?)(?:^|\n)```[\w+#-]*\n(.+)\n```", words.strip()[: 2 * MAX_QUOTE_CHARS], re.S)
    if fenced:
        return checked_quote(origin, fenced[1].strip(), fenced[2])
    for block in origin.blocks:
        if block.kind == "code" and words.strip() and words.strip() in block.text:
            return checked_quote(origin, "", words.strip("\n"), block.first_line)
    return checked_quote(origin, words)


def check_claims(claims: Sequence[Claim], evidence: Mapping[str, SourceText], label: str = "claim") -> Checked:
    checked = Checked()
    if len(claims) > MAX_CLAIMS:
        checked.faults.append(f"there are more than {MAX_CLAIMS} claims")
    for number, claim in enumerate(claims[:MAX_CLAIMS], 1):
        outcome = _check_claim(claim, evidence)
        if isinstance(outcome, str):
            checked.faults.append(f'{label} {number} ("{_opening(claim.text)}"): {redact(outcome)}')
        else:
            checked.passages.append(outcome)
            checked.cited += (evidence[support.source] for support in claim.quotes)
    return checked


def _check_claim(claim: Claim, evidence: Mapping[str, SourceText]) -> TopicClaim | str:
    if not 0 < len(claim.text.strip()) <= MAX_STATEMENT_CHARS:
        return f"its text must have 1 to {MAX_STATEMENT_CHARS:,} characters"
    if not 0 < len(claim.quotes) <= MAX_QUOTES:
        return f"it needs 1 to {MAX_QUOTES} quotes"
    if claim.heading and (fault := question_fault(claim.heading)):
        return f"its heading {fault}"
    quotes = []
    for number, support in enumerate(claim.quotes, 1):
        if support.source not in evidence:
            return f"quote {number} names `{_opening(support.source)}`, which is not among the evidence"
        quote = _supporting_quote(evidence[support.source], support.quote)
        if isinstance(quote, str):
            return f'quote {number} ("{_opening(support.quote)}"): {quote}'
        quotes.append(quote)
    said = [f"{quote.text} {quote.code}" for quote in quotes]
    if _NARRATION.search(claim.heading) or (_NARRATION.search(claim.text) and "round" not in " ".join(said).lower()):
        return "it tells of the rounds of research, not of the subject"
    fault = check_claim(claim.text, [*said, *(quote.title for quote in quotes)])
    return fault or TopicClaim(tuple(quotes), inline(claim.text), inline(claim.heading))


def question_fault(question: str) -> str | None:
    """For a question or heading that a writer made up."""
    if fault := follow_up_fault(question):
        return fault.removeprefix("a follow-up ")
    if has_secret(question) or has_invisible(question) or "[[" in question:
        return "may hold no secret, link or hidden character"
    return None


def question_faults(questions: Sequence[str], label: str) -> list[str]:
    faults = ((number, question_fault(question)) for number, question in enumerate(questions, 1))
    return [f"{label} {number} {fault}" for number, fault in faults if fault]


def _opening(text: str) -> str:
    line = squeeze(redact(text[:2000]))
    return line if len(line) <= 50 else f"{line[:50]}…"
