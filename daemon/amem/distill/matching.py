"""Matches each span of a draft against the sources. Results are cached, so a save costs only the spans that changed."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from amem.distill.addresses import Addresses
from amem.distill.catalog import link_key
from amem.distill.corpus import Corpus
from amem.distill.drafts import Span
from amem.distill.ideas import IdeaFinder, SourceHit
from amem.distill.mentions import DraftSentence, Mention
from amem.distill.names import Names
from amem.distill.quotations import Mismatch, SourceWording, unheld_quotations
from amem.distill.repeats import Repeat
from amem.distill.wiki_pages import linked_pages
from amem.text.words import word_count
from amem.vault.hashing import digest

# Of a wiki page with more sources, only those that the draft resembles count.
_MOST_BEHIND_A_REFERENCE = 4
_MOST_WORDS_OF_A_CITATION = 8


@dataclass(frozen=True)
class MatchedSpan:
    span: Span
    key: str
    mentions: list[Mention]
    hits: list[SourceHit]
    mismatches: list[Mismatch]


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
        mentions, hits, stored = self.corpus.memo(key, lambda: self._read(span))
        mismatches = [Mismatch(start, end, said and SourceWording(*said)) for start, end, said in stored]
        named = [mention for one in mentions if not _is_in_passing(span, mention := Mention(*one))]
        return MatchedSpan(span, key, named, _hits(hits), mismatches)

    def through_pages(self, matched: MatchedSpan, behind: dict[str, list[str]]) -> MatchedSpan:
        """With a hint at each source of a wiki page that the span links to."""
        hints: list[Mention] = []
        is_reference = matched.span.kind == "reference"
        for at, sentence in enumerate(matched.span.sentences):
            pages = linked_pages(sentence.text, is_reference=is_reference)
            for page in pages:
                listed = [*behind.get(page, ()), *self._wiki.get(link_key(page).rpartition("/")[2], ())]
                numbers = {number for entry in listed for number in self._addresses.named_by(entry)}
                # A row of links, as after `Related:`, cites nothing.
                is_sure = len(numbers) <= _MOST_BEHIND_A_REFERENCE if is_reference else len(numbers) == len(pages) == 1
                hints += (Mention(number, "wiki page", is_sure, at, detail=page) for number in sorted(numbers))
        return replace(matched, mentions=[*matched.mentions, *hints])

    @cached_property
    def _wiki(self) -> dict[str, list[str]]:
        """What each page of the research's own wiki links to, by the page's name."""
        pages = (page for page in self.corpus.wiki if not page.path.startswith("wiki/sources/"))
        return {link_key(page.path).rpartition("/")[2]: page.links for page in pages}

    def _read(self, span: Span) -> tuple[list[Mention], list[SourceHit], list[Mismatch]]:
        sentences = sentences_of(span)
        mentions = [
            mention
            for sentence in sentences
            for mention in self._names.combine(sentence, [*self._addresses.find(sentence), *self._names.find(sentence)])
        ]
        # Two texts that cite the same third work share no idea.
        if span.kind == "reference":
            return mentions, [], []
        hits = self._finder(sentences, mentions).hits()
        return mentions, hits, [] if span.kind == "code" else self._mismatches(sentences, mentions)

    def _mismatches(self, sentences: list[DraftSentence], mentions: list[Mention]) -> list[Mismatch]:
        titles = [one.end - one.start for one in mentions if one.sure and one.how.endswith("title")]
        quotations = unheld_quotations(self.corpus, sentences)
        return [one for one in quotations if all(abs(one.end - one.start - size) > 3 for size in titles)]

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


def _is_in_passing(span: Span, mention: Mention) -> bool:
    """A property that holds a remark cites no work by having its author's name in it."""
    is_remark = span.label.startswith("`") and word_count(span.sentences[0].text) > _MOST_WORDS_OF_A_CITATION
    return is_remark and mention.how == "author"


def _hits(data: list[Any]) -> list[SourceHit]:
    hits = (SourceHit(*hit) for hit in data)
    return [hit._replace(repeats=[Repeat(*repeat) for repeat in hit.repeats]) for hit in hits]
