"""Matches each span of a draft against the sources. Results are cached, so a save costs only the spans that changed."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from amem.distill.addresses import Addresses
from amem.distill.corpus import Corpus
from amem.distill.drafts import Span
from amem.distill.ideas import IdeaFinder, SourceHit
from amem.distill.mentions import DraftSentence, Mention
from amem.distill.misquotes import NearQuote, near_quotes
from amem.distill.names import Names
from amem.distill.repeats import Repeat
from amem.vault.hashing import digest


@dataclass(frozen=True)
class MatchedSpan:
    span: Span
    key: str
    mentions: list[Mention]
    hits: list[SourceHit]
    near_quotes: list[NearQuote]


def sentences_of(span: Span) -> list[DraftSentence]:
    return [DraftSentence(passage, span.kind, position) for position, passage in enumerate(span.sentences)]


class SpanMatcher:
    def __init__(self, corpus: Corpus) -> None:
        self.corpus = corpus

    @cached_property
    def _names(self) -> Names:
        return Names(self.corpus)

    @cached_property
    def _addresses(self) -> Addresses:
        return Addresses(self.corpus)

    def read(self, span: Span) -> MatchedSpan:
        key = digest([span.kind, [line.text for line in span.sentences]])
        mentions, hits, quotes = self.corpus.memo(key, lambda: self._read(span))
        return MatchedSpan(
            span, key, [Mention(*one) for one in mentions], _hits(hits), [NearQuote(*one) for one in quotes]
        )

    def _read(self, span: Span) -> tuple[list[Mention], list[SourceHit], list[NearQuote]]:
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
        quotes = [] if span.kind == "code" else near_quotes(self.corpus, sentences)
        return (
            mentions,
            finder.hits(),
            [quote for quote in quotes if not _is_title(quote, mentions, titled)],
        )

    def _finder(self, sentences: list[DraftSentence], mentions: list[Mention]) -> IdeaFinder:
        hidden = [(one.sentence, one.start, one.end) for one in mentions if one.sure or one.how == "author"]
        for mention in mentions:
            if mention.how == "file name":
                name = re.escape(mention.detail.rpartition("/")[2].removesuffix(".md"))
                found = re.finditer(rf"[\w/-]*{name}(?:\.md)?", sentences[mention.sentence].text[:1000])
                hidden += ((mention.sentence, *place.span()) for place in found)
        return IdeaFinder(self.corpus, sentences, hidden)

    def hits_in(self, matched: MatchedSpan, source: int) -> list[SourceHit]:
        """The closest stretches of one source, for a span that cites it, however close other sources come."""

        def search() -> list[SourceHit]:
            return self._finder(sentences_of(matched.span), matched.mentions).hits(source)

        return [] if matched.span.kind == "reference" else _hits(self.corpus.memo(f"{matched.key} {source}", search))


def _is_title(quote: NearQuote, mentions: list[Mention], titled: set[int]) -> bool:
    size = quote.end - quote.start
    return quote.sentence in titled and any(abs(one.end - one.start - size) <= 3 for one in mentions if one.sure)


def _hits(data: list[Any]) -> list[SourceHit]:
    hits = (SourceHit(*hit) for hit in data)
    return [hit._replace(repeats=[Repeat(*repeat) for repeat in hit.repeats]) for hit in hits]
