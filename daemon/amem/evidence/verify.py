"""The checks that a quote or a writer's own words must pass. `claims` applies them to a claim.

Each check returns why the text fails, or None if it passes.
"""

import re
from collections.abc import Iterable

from amem.text.document import Citation, Document
from amem.text.escaping import has_invisible, inline
from amem.text.secrets import has_secret
from amem.text.words import terms
from vault_schema.origin import find_urls
from vault_schema.text import squeeze

_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_CODE_SPAN = re.compile(r"`([^`\n]++)`")
_QUOTED = re.compile(r"[\"“]([^\"“”\n]{12,}+)[\"”]")
_SUPPORTED_SHARE = 0.5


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


def check_claim(claim: str, evidence: Iterable[str], context: str = "") -> str | None:
    """For prose in a writer's own words: its numbers, names, code, URLs, quotes and most words are in the evidence.

    `context`, such as a title, may supply words too, but cannot outweigh evidence that says the opposite.
    This catches invention and a plain reversal. It cannot prove that the claim follows from the evidence.
    """
    from amem.evidence.sense import is_opposed, unknown_name

    evidence = list(evidence)
    passages = squeeze(" ".join([*evidence, context]))
    if has_secret(claim):
        return "it holds a secret"
    known_numbers = {number.replace(",", "") for number in _NUMBER.findall(passages)}
    for number in _NUMBER.findall(claim):
        if number.replace(",", "") not in known_numbers:
            return f"the number {number} is not in the cited text"
    for exact in (*_CODE_SPAN.findall(claim), *find_urls(claim), *_QUOTED.findall(claim)):
        if squeeze(exact).rstrip(".,") not in passages:
            return f"`{exact[:80]}` is not in the cited text"
    claimed = set(terms(claim))
    if not claimed or len(claimed.intersection(terms(passages))) < _SUPPORTED_SHARE * len(claimed):
        return "too few of its words are in the cited text"
    if name := unknown_name(claim, passages):
        return f"`{name[:80]}` is not in the cited text"
    return "the cited text says the opposite" if is_opposed(claim, evidence) else None
