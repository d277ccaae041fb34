"""The one verifier: no provenance, no claim. It checks all output, whether amem, a model or an agent wrote it.

Each check returns why the text fails, or None if it passes.
"""

import re
from bisect import bisect_right
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import NamedTuple

from amem.evidence.inert import has_invisible, inline
from amem.evidence.secrets import find_secrets, has_secret, redact
from amem.evidence.words import terms
from vault_schema.origin import find_urls
from vault_schema.text import squeeze

_CITATION = re.compile(r"(.+):L?(\d{1,9})(?:-L?(\d{1,9}))?")
_QUOTE_MARKS = re.compile(r"^[ \t]*+(?:>[ \t]*+)+")
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_CODE_SPAN = re.compile(r"`([^`\n]++)`")
_QUOTED = re.compile(r"[\"“]([^\"“”\n]{12,}+)[\"”]")
_SUPPORTED_SHARE = 0.5


class Citation(NamedTuple):
    path: str
    first_line: int
    last_line: int

    def __str__(self) -> str:
        return f"{self.path}:L{self.first_line}" + (f"-{self.last_line}" if self.last_line > self.first_line else "")

    @classmethod
    def parse(cls, text: str) -> "Citation | None":
        found = _CITATION.fullmatch(text.strip())
        return cls(found[1], int(found[2]), int(found[3] or found[2])) if found else None


class Source:
    """A text to check against. Line wrapping, indentation and `>` quote marks make no difference."""

    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self.text = text
        self.lines = text.removesuffix("\n").split("\n")

    @cached_property
    def _flat(self) -> tuple[str, list[int], list[int]]:
        pieces, starts, numbers, length = [], [], [], 0
        for number, line in enumerate(self.lines, 1):
            if piece := squeeze(_QUOTE_MARKS.sub("", line)):
                pieces.append(piece)
                starts.append(length)
                numbers.append(number)
                length += len(piece) + 1
        return " ".join(pieces), starts, numbers

    @cached_property
    def redacted(self) -> "Source":
        return Source(self.path, redact(self.text))

    @cached_property
    def secret_values(self) -> list[str]:
        """Each line of each secret, since a passage cut from its context may no longer look like one."""
        values = (self.text[secret.start : secret.end] for secret in find_secrets(self.text))
        return [line.strip() for value in values for line in value.split("\n") if len(line.strip()) >= 6]

    def passage(self, first_line: int, last_line: int) -> str:
        return "\n".join(self.lines[first_line - 1 : last_line])

    def locate(self, quote: str, near_line: int = 1) -> Citation | None:
        """Where the quote stands: its first place from `near_line` on, else its first place of all."""
        flat, starts, numbers = self._flat
        wanted = squeeze("\n".join(_QUOTE_MARKS.sub("", line) for line in quote.split("\n")))
        if not wanted or not flat:
            return None
        position = flat.find(wanted, starts[min(bisect_right(numbers, near_line - 1), len(starts) - 1)])
        position = position if position >= 0 else flat.find(wanted)
        if position < 0:
            return None
        first, last = (numbers[bisect_right(starts, offset) - 1] for offset in (position, position + len(wanted) - 1))
        return Citation(self.path, first, last)


def is_quotable(text: str) -> bool:
    """A quote equals its source, so text that would need escaping or redaction is never quoted."""
    return not has_invisible(text) and inline(text) == squeeze(text) and not has_secret(text)


def check_citation(source: Source, citation: Citation) -> str | None:
    if not 1 <= citation.first_line <= citation.last_line <= len(source.lines):
        return f"{citation} does not exist: the file has {len(source.lines)} lines"
    return None


def check_quote(source: Source, quote: str, citation: Citation | None = None) -> str | None:
    if citation and (fault := check_citation(source, citation)):
        return fault
    found = source.locate(quote, citation.first_line if citation else 1)
    if found is None:
        return f"the quote is not in {source.path}"
    if citation and not citation.first_line <= found.first_line <= found.last_line <= citation.last_line:
        return f"the quote is at {found}, not at {citation}"
    if not is_quotable(quote) or any(value in quote for value in source.secret_values):
        return "the quote holds a secret, HTML or link syntax, so it cannot be shown exactly"
    return None


def check_command(
    sources: Iterable[Source], command: str, substitutions: Mapping[str, str] | None = None
) -> str | None:
    """`substitutions` maps each placeholder in the command to the source text that it replaced."""
    for placeholder, original in (substitutions or {}).items():
        command = command.replace(placeholder, original)
    if any(source.redacted.locate(command) for source in sources):
        return None
    return f"no source has the command `{redact(squeeze(command))[:120]}`"


def check_url(sources: Iterable[Source], url: str) -> str | None:
    return None if any(url in source.redacted.text for source in sources) else f"no source has the URL {redact(url)}"


def check_claim(claim: str, evidence: Iterable[str]) -> str | None:
    """For prose in a writer's own words: its numbers, names, code, URLs, quotes and most words are in the evidence.

    This catches invention and a plain reversal. It cannot prove that the claim follows from the evidence.
    """
    from amem.evidence.sense import is_opposed, unknown_name

    evidence = list(evidence)
    passages = squeeze(" ".join(evidence))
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
