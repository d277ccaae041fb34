"""A dossier's prose. `(2)` links to source 2, and the quotes behind the claims are in a file beside it."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace

from vault_schema.topic_citations import NONE_FOUND, Reference, identities, render_references
from vault_schema.topic_claims import TopicClaim, TopicQuote, as_code_span, parse_passages, render_passages

QUOTES = "synthesis-quotes.md"
QUOTES_LINK = re.compile(r"\]\(\./(synthesis-quotes(?:\.new)?\.md)\)")
# Older dossiers fold their quotes under each source.
_CALLOUT = re.compile(r"^> \[!quote\].*+\n((?:>.*+\n?)*+)", re.M)
_CALLOUT_PART = re.compile(
    r"^From (?P<ticks>`{1,3}) ?(?P<path>.{1,1000}?) ?(?P=ticks):$"
    r"|^\*\*[\d.]++\*\* \(L(?P<first>\d{1,9})(?:-(?P<last>\d{1,9}))?\)(?: …)?(?P<text>.*+)"
    r"(?:\n\n(?P<fence>`{3,}+)[\w+#-]*+\n(?P<code>(?s:.{1,5000}?))\n(?P=fence)$)?",
    re.M,
)


class Citations:
    """Numbers sources in the order in which the prose cites them."""

    def __init__(self, references: Iterable[Reference], origins: Mapping[str, Reference]) -> None:
        """`origins` has the source of each quote, by the quote's path."""
        self.references = list(references)
        self._origins = origins
        self._cited: list[int] = []  # positions in `references`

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
        return " ".join([claim.statement, *dict.fromkeys(map(self._link, claim.quotes))])

    def _link(self, quote: TopicQuote) -> str:
        origin = self._origins[quote.path]
        same = (at for at, one in enumerate(self.references) if identities(one) & identities(origin))
        if (at := next(same, len(self.references))) == len(self.references):
            self.references.append(origin)
        if at not in self._cited:
            self._cited.append(at)
        label = f"{self._cited.index(at) + 1} {quote.warning}".rstrip()
        return f"[({label})]({self.references[at].url})"

    def sources(self) -> str:
        order = dict.fromkeys([*self._cited, *range(len(self.references))])
        entries = (render_references([_with_path(self.references[at])])[1:].replace("\n", "\n  ") for at in order)
        return "\n".join(f"{number}.{entry}" for number, entry in enumerate(entries, 1)) or NONE_FOUND


def _with_path(reference: Reference) -> Reference:
    """amem stops indexing a file that spells out the path of a private note, which an encoded link does not."""
    if not reference.is_note or reference.url == reference.note_path:
        return reference
    return replace(reference, details={**reference.details, "path": as_code_span(reference.note_path)})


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
