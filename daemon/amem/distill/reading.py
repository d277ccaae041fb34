"""What each span of a draft says about the sources. A span is read once, so a save costs only what it changed."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from amem.distill.addresses import Addresses
from amem.distill.drafts import Span
from amem.distill.echoes import Echo
from amem.distill.ideas import Hit, IdeaFinder
from amem.distill.library import Library
from amem.distill.mentions import Mention, Sentence
from amem.distill.misquotes import NearQuote, near_quotes
from amem.distill.names import Names
from amem.vault.hashing import digest


@dataclass(frozen=True)
class Reading:
    span: Span
    key: str
    mentions: list[Mention]
    hits: list[Hit]
    near_quotes: list[NearQuote]


def sentences_of(span: Span) -> list[Sentence]:
    return [Sentence(passage, span.kind, position) for position, passage in enumerate(span.sentences)]


class Reader:
    def __init__(self, library: Library) -> None:
        self.library = library

    @cached_property
    def _names(self) -> Names:
        return Names(self.library)

    @cached_property
    def _addresses(self) -> Addresses:
        return Addresses(self.library)

    def read(self, span: Span) -> Reading:
        key = digest([span.kind, [line.text for line in span.sentences]])
        mentions, hits, quotes = self.library.memo(key, lambda: self._read(span))
        return Reading(span, key, [Mention(*one) for one in mentions], _hits(hits), [NearQuote(*one) for one in quotes])

    def _read(self, span: Span) -> tuple[list[Mention], list[Hit], list[NearQuote]]:
        sentences = sentences_of(span)
        mentions = [
            mention
            for sentence in sentences
            for mention in self._names.combine(sentence, [*self._addresses.find(sentence), *self._names.find(sentence)])
        ]
        # Two texts that cite the same third work share no idea.
        if span.kind == "reference":
            return mentions, [], []
        finder = self._finder(sentences, mentions)
        titled = {mention.sentence for mention in mentions if mention.sure and mention.how == "title"}
        quotes = [] if span.kind == "code" else near_quotes(self.library, sentences)
        return (
            mentions,
            finder.hits(),
            [quote for quote in quotes if not _is_title(quote, mentions, titled)],
        )

    def _finder(self, sentences: list[Sentence], mentions: list[Mention]) -> IdeaFinder:
        hidden = [(one.sentence, one.start, one.end) for one in mentions if one.sure or one.how == "author"]
        for mention in mentions:
            if mention.how == "file name":
                name = re.escape(mention.detail.rpartition("/")[2].removesuffix(".md"))
                found = re.finditer(rf"[\w/-]*{name}(?:\.md)?", sentences[mention.sentence].text[:1000])
                hidden += ((mention.sentence, *place.span()) for place in found)
        return IdeaFinder(self.library, sentences, hidden)

    def hits_in(self, reading: Reading, source: int) -> list[Hit]:
        """The closest stretches of one source, for a span that cites it, however close other sources come."""

        def search() -> list[Hit]:
            return self._finder(sentences_of(reading.span), reading.mentions).hits(source)

        return [] if reading.span.kind == "reference" else _hits(self.library.memo(f"{reading.key} {source}", search))


def _is_title(quote: NearQuote, mentions: list[Mention], titled: set[int]) -> bool:
    size = quote.end - quote.start
    return quote.sentence in titled and any(abs(one.end - one.start - size) <= 3 for one in mentions if one.sure)


def _hits(data: list[Any]) -> list[Hit]:
    hits = (Hit(*hit) for hit in data)
    return [hit._replace(echoes=[Echo(*echo) for echo in hit.echoes]) for hit in hits]
