"""The checks that a quote or a writer's own words must pass. `claims` applies them to a claim.

Each check returns why the text fails, or None if it passes.
"""

import re
from collections.abc import Iterable

from amem.evidence.values import values_in
from amem.text.document import Citation, Document
from amem.text.escaping import has_invisible, inline
from amem.text.secrets import has_secret
from vault_schema.origin import find_urls
from vault_schema.text import squeeze

_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_CODE_SPAN = re.compile(r"`([^`\n]++)`")
_QUOTED = re.compile(r"[\"“]([^\"“”\n]{12,}+)[\"”]")
_PRODUCT_NAME = re.compile(r"[A-Za-z]*[a-z][A-Z][A-Za-z]*")
_NUMBERED_NAME = re.compile(r"[A-Z][A-Za-z]*+[ -]?v?\d++(?:\.\d++)*+")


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


def check_claim(claim: str, evidence: Iterable[str], sources: str = "") -> str | None:
    """For prose in a writer's own words, in any language. It catches invention, and cannot judge meaning.

    Its numbers must be in the `evidence`. Its code, URLs, quotations and product names may be anywhere in `sources`.
    """
    if has_secret(claim):
        return "it holds a secret"
    quoted = squeeze(" ".join(evidence))
    whole = f"{quoted} {squeeze(sources)}"
    for exact in (*_CODE_SPAN.findall(claim), *find_urls(claim), *_QUOTED.findall(claim)):
        if squeeze(exact).rstrip(".,") not in whole and (f"`{exact}`" in claim or exact.lower() not in whole.lower()):
            return f"`{exact[:80]}` is not in the cited text"
    for name in _PRODUCT_NAME.findall(claim):
        if name.lower().removesuffix("s") not in whole.lower():
            return f"`{name[:80]}` is not in the cited text"
    # The 3 of `Python 3` is part of a name, and 1,000,000 may be written `1M` or `one million`.
    rest = _NUMBERED_NAME.sub(lambda found: "" if _is_name_in(found[0], whole) else found[0], claim)
    amounts = {value.parts for value in values_in(quoted)}
    for value in values_in(rest):
        if value.parts in amounts:
            rest = re.sub(rf"(?<![\d.,]){re.escape(value.shown)}(?![.,]?\d)", " ", rest)
    known = {_plain_number(number) for number in _NUMBER.findall(quoted)}
    unknown = (number for number in _NUMBER.findall(rest) if _plain_number(number) not in known)
    return next((f"the number {number} is not in the cited text" for number in unknown), None)


def _is_name_in(name: str, text: str) -> bool:
    return re.search(rf"{re.escape(name)}(?![.,]?\d)", text) is not None


def _plain_number(number: str) -> str:
    """`1,500` is `1500`, and `1,5` is `1.5`."""
    return re.sub(r",(?=\d{3}(?!\d))", "", number).replace(",", ".").lstrip("0")
