"""A topic's claims: its limits around the verifier, and quotes in the form in which its documents show them."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from amem.evidence.claims import Backing, ClaimFault, verify_claim
from amem.evidence.verify import check_quote, has_code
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
_INDENTED_PROSE = re.compile(r"\s*+(?:[-*+] )?([A-Z].*\w[.?!])\s*+", re.S)
_TOO_LONG = f"the quote is longer than {MAX_QUOTE_CHARS:,} characters"

# As a model or an agent hands it in: `text`, `quotes` of `source` and `quote`, and perhaps `heading` and `columns`.
ClaimData = Mapping[str, Any]


@dataclass
class CheckedClaims:
    passages: list[TopicClaim] = field(default_factory=list)  # the claims that hold
    cited: list[SourceText] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    follow_ups: list[str] = field(default_factory=list)


def exact_quote(origin: SourceText, prose: str, code: str = "", near_line: int = 1) -> TopicQuote | str:
    """The quote with its place, or why it cannot be used."""
    source = origin.document.body
    if len(prose) + len(code) > MAX_QUOTE_CHARS:
        return _TOO_LONG
    if (prose or not code) and (fault := check_quote(source, prose)):
        return fault
    if not origin.reference.is_note and "$(vault get " in prose + code:
        return "a secret was taken out of it, so it is not the source's own words"
    place = source.locate(prose or code, near_line)
    end = source.locate(code, place.last_line) if code and place else place
    if not place or not end or (code and not has_code(source, code)):
        return f"the code is not in {origin.path}, or holds a secret"
    if has_invisible(code) or "<%" in code or any(value in code for value in source.secret_values):
        return "the code holds a secret, hidden characters or a template command"
    blocks = origin.document.blocks if code else ()
    block = next((one for one in blocks if one.first_line <= end.first_line <= one.last_line), None)
    # Converters indent prose, which Markdown then takes for code.
    sentences = _INDENTED_PROSE.fullmatch(code) if block and not (block.fenced or prose) else None
    if sentences and isinstance(as_prose := exact_quote(origin, sentences[1], "", near_line), TopicQuote):
        return as_prose
    reference = origin.reference
    return TopicQuote(
        squeeze(prose),
        reference.title,
        reference.url,
        origin.path,
        min(place.first_line, end.first_line),
        max(place.last_line, end.last_line),
        code,
        safe_label(block.language if block else ""),
        "; ".join(reference.marks),
    )


def _shown_quote(backing: Backing[SourceText]) -> TopicQuote | str:
    """The whole sentences. If they hold a link, say, and so cannot be shown exactly, the words that were quoted."""
    origin, code = backing.source, backing.code.written if backing.code else ""
    if not code and all(passage.kind == "heading" for passage in backing.prose):
        return "it is only a heading, so quote what stands under it"
    line = next(filter(None, (*backing.prose, backing.code))).first_line
    whole = exact_quote(origin, " ".join(passage.text for passage in backing.prose), code, line)
    return whole if isinstance(whole, TopicQuote) else exact_quote(origin, backing.words, code, line)


def as_markdown(quote: TopicQuote) -> str:
    """As a writer is shown it, and may hand it in."""
    return f"{quote.text}\n```\n{quote.code}\n```".strip() if quote.code else quote.text


def check_claims(
    claims: Sequence[ClaimData], evidence: Mapping[str, SourceText], label: str = "claim"
) -> CheckedClaims:
    checked = CheckedClaims()
    if len(claims) > MAX_CLAIMS:
        checked.faults.append(f"there are more than {MAX_CLAIMS} claims")
    for number, claim in enumerate(claims[:MAX_CLAIMS], 1):
        outcome = _limit_fault(claim, evidence) or _verified(claim, evidence)
        if isinstance(outcome, str):
            checked.faults.append(f'{label} {number} ("{_opening(claim["text"])}"): {redact(outcome)}')
        else:
            checked.passages.append(outcome)
            checked.cited += (evidence[item["source"]] for item in claim["quotes"])
    return checked


def _limit_fault(claim: ClaimData, evidence: Mapping[str, SourceText]) -> str | None:
    if not 0 < len(claim["text"].strip()) <= MAX_STATEMENT_CHARS:
        return f"its text must have 1 to {MAX_STATEMENT_CHARS:,} characters"
    if not 0 < len(claim["quotes"]) <= MAX_QUOTES:
        return f"it needs 1 to {MAX_QUOTES} quotes"
    for key in ("heading", "columns"):
        if claim.get(key) and (fault := question_fault(claim[key])):
            return f"its {key} {fault}"
    if claim.get("columns") and _cells(claim["columns"]).count("|") != _cells(claim["text"]).count("|"):
        return "its text must have a cell for each of its `columns`, with `|` between them"
    for position, item in enumerate(claim["quotes"]):
        if item["source"] not in evidence:
            return f"quote {position + 1} names `{_opening(item['source'])}`, which is not among the evidence"
        if len(item["quote"]) > MAX_QUOTE_CHARS:
            return _quote_fault(claim, position, _TOO_LONG)
    return None


def _verified(data: ClaimData, evidence: Mapping[str, SourceText]) -> TopicClaim | str:
    claim = verify_claim(data["text"], [(evidence[item["source"]], item["quote"]) for item in data["quotes"]])
    if isinstance(claim, ClaimFault):
        return "; ".join(_quote_fault(data, *fault) for fault in claim.quotes) or claim.reason
    quotes = []
    for position, quote in enumerate(map(_shown_quote, claim.evidence)):
        if isinstance(quote, str):
            return _quote_fault(data, position, quote)
        quotes.append(quote)
    heading, said = data.get("heading", ""), " ".join(map(as_markdown, quotes))
    if _NARRATION.search(heading) or (_NARRATION.search(claim.text) and "round" not in said.lower()):
        return "it tells of the rounds of research, not of the subject"
    columns = _cells(data.get("columns", ""))
    statement = _cells(claim.text) if columns else inline(claim.text)
    return TopicClaim(tuple(dict.fromkeys(quotes)), statement, inline(heading), columns)


def _cells(row: str) -> str:
    return inline(row.strip().strip("|"))


def _quote_fault(claim: ClaimData, position: int, reason: str) -> str:
    return f'quote {position + 1} ("{_opening(claim["quotes"][position]["quote"])}"): {reason}'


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
