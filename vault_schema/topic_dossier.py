"""A dossier's prose. `[2.1]` cites the first quote of source 2, which is folded away under that source."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace

from vault_schema.fences import fenced
from vault_schema.topic_citations import NONE_FOUND, Reference, identities, render_references
from vault_schema.topic_claims import TopicClaim, TopicQuote, as_code_span, parse_passages, render_passages

_CALLOUT = re.compile(r"^> \[!quote\].*+\n((?:>.*+\n?)*+)", re.M)
_CALLOUT_PART = re.compile(
    r"^From (?P<ticks>`{1,3}) ?(?P<path>.{1,1000}?) ?(?P=ticks):$"
    r"|^\*\*[\d.]++\*\* \(L(?P<first>\d{1,9})(?:-(?P<last>\d{1,9}))?\)(?: …)?(?P<text>.*+)"
    r"(?:\n\n(?P<fence>`{3,}+)[\w+#-]*+\n(?P<code>(?s:.{1,5000}?))\n(?P=fence)$)?",
    re.M,
)


class Citations:
    """Numbers sources and their quotes in the order in which the prose cites them."""

    def __init__(self, references: Iterable[Reference], origins: Mapping[str, Reference]) -> None:
        """`origins` has the source of each quote, by the quote's path."""
        self.references = list(references)
        self._origins = origins
        self._quotes: dict[int, list[TopicQuote]] = {}  # by position in `references`

    def prose(self, claims: Iterable[TopicClaim]) -> str:
        """A paragraph or a table row for each claim. An extract has no words but its quote, and is shown as one."""
        blocks: list[TopicClaim] = []
        for claim in claims:
            if not claim.statement:
                blocks.append(claim)
            elif not claim.columns:
                blocks.append(replace(claim, quotes=(), statement=self.cited(claim)))
            else:
                table = f"| {claim.columns} |\n|{' --- |' * len(claim.columns.split('|'))}"
                if blocks and (blocks[-1].heading, blocks[-1].columns) == (claim.heading, claim.columns):
                    table = blocks.pop().statement
                blocks.append(replace(claim, quotes=(), statement=f"{table}\n| {self.cited(claim)} |"))
        return render_passages(blocks)

    def cited(self, claim: TopicClaim) -> str:
        return f"{claim.statement} [{', '.join(map(self._label, claim.quotes))}]" if claim.quotes else claim.statement

    def _label(self, quote: TopicQuote) -> str:
        origin = self._origins[quote.path]
        same = (at for at, one in enumerate(self.references) if identities(one) & identities(origin))
        if (at := next(same, len(self.references))) == len(self.references):
            self.references.append(origin)
        if quote not in (quotes := self._quotes.setdefault(at, [])):
            quotes.append(quote)
        return f"{list(self._quotes).index(at) + 1}.{quotes.index(quote) + 1} {quote.warning}".rstrip()

    def sources(self) -> str:
        parts = []
        for number, at in enumerate(dict.fromkeys([*self._quotes, *range(len(self.references))]), 1):
            parts.append(f"{number}." + render_references([self.references[at]])[1:].replace("\n", "\n  "))
            if at in self._quotes:
                parts.append(_callout(number, self._quotes[at]))
        return "\n\n".join(parts) or NONE_FOUND


def _callout(number: int, quotes: list[TopicQuote]) -> str:
    parts, path = [], ""
    for position, quote in enumerate(quotes, 1):
        if quote.path != path:
            parts.append(f"From {as_code_span(path := quote.path)}:")
        cut = "… " if re.match(r"[a-z]+,? |…", quote.text) else ""
        parts.append(f"**{number}.{position}** ({quote.lines}) {cut}{quote.text}")
        if quote.code:
            parts.append(fenced(quote.code, quote.language))
    return "\n".join(f"> {line}".rstrip() for line in ["[!quote]- Quotes", *"\n\n".join(parts).split("\n")])


def parse_quotes(body: str) -> list[TopicQuote]:
    """Every quote of a topic document, whether it stands in the text or under its source."""
    quotes = [quote for passage in parse_passages(body) for quote in passage.quotes]
    for callout in _CALLOUT.findall(body):
        path = ""
        for part in _CALLOUT_PART.finditer(re.sub(r"(?m)^> ?", "", callout)):
            path = part["path"] or path
            if part["first"]:
                first, last = int(part["first"]), int(part["last"] or part["first"])
                quotes.append(TopicQuote(part["text"].strip(), "", "", path, first, last, part["code"] or ""))
    return quotes
