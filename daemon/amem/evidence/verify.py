"""The checks that a quote or a writer's own words must pass. `claims` applies them to a claim, and the gate to a skill.

Each check returns why the text fails, or None if it passes.
"""

import re
from collections.abc import Iterator

from amem.evidence.values import values_in
from amem.text.copies import common_share
from amem.text.document import Citation, Document
from amem.text.escaping import has_invisible, inline
from amem.text.passages import split_sentences
from amem.text.secrets import has_secret, redact
from amem.text.words import has_cjk, terms, words
from vault_schema.markdown import code_spans
from vault_schema.origin import find_urls
from vault_schema.text import squeeze

_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_QUOTED = re.compile(r"[\"“]([^\"“”\n]*+)[\"”]")
_SHORTEST_QUOTATION = 12
_NUMERONYM = re.compile(r"\b[A-Za-z]\d\d?[A-Za-z]\b")
_PRODUCT_NAME = re.compile(r"[A-Za-z]*[a-z][A-Z][A-Za-z]*")
_NUMBERED_NAME = re.compile(r"[A-Z][A-Za-z]*+[ -]?v?\d++(?:\.\d++)*+")
_NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z]{2,}\b")
_ENGLISH = frozenset(["the", "and", "of", "is", "are", "was", "with", "that", "for"])
_CLAUSE_END = re.compile(r"[,;:.!?](?:\s|$)|[，；。]")
DENIAL = re.compile(r"\b(?:not|never|no|cannot|without)\b|n['’]t\b|[不没未]", re.I)
_OTHER_DENIAL = re.compile(
    r"\b(?:avoid|against|stop|fail|lack|refus|forbid|unable|neither|none|nothing|rather|instead of|zero)", re.I
)
_JSON_SPACE = re.compile(r" ?([{}]) ?")
_SAME_WORDS = 0.7


def is_quotable(text: str) -> bool:
    """A quote equals its source, so text that would need escaping or redaction is never quoted."""
    return not has_invisible(text) and inline(text) == squeeze(text) and not has_secret(text)


def check_citation(source: Document, citation: Citation) -> str | None:
    if not 1 <= citation.first_line <= citation.last_line <= len(source.lines):
        return f"{citation} does not exist: the file has {len(source.lines)} lines"
    return None


def check_quote(source: Document, quote: str, citation: Citation | None = None) -> str | None:
    if citation and (fault := check_citation(source, citation)):
        return fault
    found = source.locate(quote, citation.first_line if citation else 1)
    if found is None:
        return f"the quote is not in {source.path}"
    if citation and not citation.first_line <= found.first_line <= found.last_line <= citation.last_line:
        return f"the quote is at {found}, not at {citation}"
    if not (is_quotable(quote) and source.is_safe(quote)):
        return "the quote holds a secret, HTML or link syntax, so it cannot be shown exactly"
    return None


def has_code(source: Document, code: str) -> bool:
    """False also if the code holds a secret."""
    return source.redacted.locate(code) is not None


def numbers_in(text: str) -> set[str]:
    return {reading for number in set(_NUMBER.findall(text)) for reading in _readings(number)}


def unknown_numbers(text: str, known: set[str]) -> list[str]:
    """`known` is what `numbers_in` gave for the sources."""
    return [number for number in _NUMBER.findall(text) if known.isdisjoint(_readings(number))]


def check_claim(claim: str, evidence: list[str], sources: str = "", labels: str = "") -> str | None:
    """For prose in a writer's own words, in any language. It catches invention and a dropped `not`, no more.

    Its numbers must be in the `evidence` or in `labels`, the titles and headings above it. Its code, URLs, quotations
    and names may be anywhere in `sources`.
    """
    if has_secret(claim):
        return "it holds a secret"
    return "; ".join(dict.fromkeys(_claim_faults(claim, evidence, sources, labels))) or None


def _claim_faults(claim: str, evidence: list[str], sources: str, labels: str) -> Iterator[str]:
    quoted = squeeze(" ".join([*evidence, labels]))
    whole = f"{quoted} {squeeze(sources)}"
    quotations = [text for text in _QUOTED.findall(claim) if len(text) >= _SHORTEST_QUOTATION]
    for exact in (*code_spans(claim), *find_urls(claim), *quotations):
        if not _is_in(exact, whole) and (f"`{exact}`" in claim or exact.lower() not in whole.lower()):
            yield f"`{exact[:80]}` is not in the cited text"
    # A translation shares no words or spellings with its source, so these are asked only of English on English.
    is_english = not (_ENGLISH.isdisjoint(words(claim)) or _ENGLISH.isdisjoint(words(quoted)) or has_cjk(quoted))
    # Transcripts and prose part a name as they please: `Skills bench` is SkillsBench.
    run_together = whole.lower().replace(" ", "")
    for name in (*_PRODUCT_NAME.findall(claim), *(_NAME.findall(claim) if is_english else ())):
        if name.lower().removesuffix("s") not in (run_together if _PRODUCT_NAME.fullmatch(name) else whole.lower()):
            yield f"`{name[:80]}` is not in the cited text"
    if is_english and set(terms(claim)).isdisjoint(terms(quoted)):
        yield "too few of its words are in the cited text"
    if opposite := _reversed_sentence(claim, evidence):
        yield f"the cited text says the opposite: “{redact(opposite)[:160]}”"
    # The digits of `Python 3` and `E2E` are part of a name, and 1,000,000 may be written `1M` or `one million`.
    rest = _NUMBERED_NAME.sub(lambda found: "" if _is_name_in(found[0], whole) else found[0], _NUMERONYM.sub("", claim))
    amounts = {value.parts for value in values_in(quoted)}
    for value in values_in(rest):
        if value.parts in amounts:
            rest = re.sub(rf"(?<![\d.,]){re.escape(value.shown)}(?![.,]?\d)", " ", rest)
    for number in unknown_numbers(rest, numbers_in(quoted)):
        yield f"the number {number} is not in the cited text"


def _reversed_sentence(claim: str, evidence: list[str]) -> str | None:
    """The one of the evidence that a clause of the claim repeats nearly word for word, where only one says no."""
    sentences = [sentence for text in evidence for sentence in split_sentences(text)]
    for own in _CLAUSE_END.split(claim):
        opposed = [
            sentence if _only_first_denies(own, sentence) or _only_first_denies(theirs, claim) else None
            for sentence in sentences
            for theirs in _CLAUSE_END.split(sentence)
            if common_share(set(terms(own)), set(terms(theirs))) >= _SAME_WORDS
        ]
        if opposed and all(opposed):
            return opposed[0]
    return None


def _only_first_denies(one: str, other: str) -> bool:
    return bool(DENIAL.search(one)) and not (DENIAL.search(other) or _OTHER_DENIAL.search(other))


def _is_in(exact: str, whole: str) -> bool:
    """JSON that a source spreads over lines may be given on one."""
    is_json = exact.startswith('{"') and _JSON_SPACE.sub(r"\1", exact) in _JSON_SPACE.sub(r"\1", whole)
    return is_json or squeeze(exact).rstrip(".,") in whole


def _is_name_in(name: str, text: str) -> bool:
    return re.search(rf"{re.escape(name)}(?![.,]?\d)", text) is not None


def _readings(number: str) -> set[str]:
    """`0,03` is `0.03`, `07` is `7`, and `1,000` or `1.000` may be `1000`."""
    grouped = re.fullmatch(r"([1-9]\d{0,2}(?:[.,]\d{3})+)([.,]\d{1,2})?", number)
    plain = [re.sub("[.,]", "", grouped[1]) + (grouped[2] or "")] if grouped else []
    return {value.replace(",", ".").lstrip("0") for value in (number, *plain)}
