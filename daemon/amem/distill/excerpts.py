"""The body of a source's block: the claims, quotes and caveats that the draft leans on, all in the source's words."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from amem.distill.corpus import Corpus
from amem.distill.ideas import LIKELY
from amem.distill.judge import Borrowing, Case
from amem.distill.matching import MatchedSpan, sentences_of
from amem.distill.names import timestamps
from amem.distill.passages import SourcePassage
from amem.distill.repeats import SUGGESTIVE
from amem.distill.statements import MAX_CLAIM_WORDS, is_caveat, is_statement, statement
from amem.errors import AmemError
from amem.evidence import verify
from amem.text.copies import contained_share
from amem.text.document import Document
from amem.text.passages import is_lead_in
from amem.text.words import has_cjk, token_terms, word_count
from amem.vault.hashing import digest
from vault_schema.research_md import ExcerptKind, readable

MAX_QUOTES = 3
MAX_NUANCES = 3
BODY_WORDS, REPOSITORY_BODY_WORDS = 300, 500
_POINTER_WORDS = 50
_FEWEST_QUOTE_WORDS, _MOST_QUOTE_WORDS = 5, 60
_NEAR_SECONDS = 120
_LEAST_SHARE = 6.0
# The draft leans on a statement if it has this many of its terms, and this share of their weight.
_FEWEST_TERMS, _COVERAGE_IF_CITED, _COVERAGE_ALONE = 3, 0.33, 0.45
_MORE_THAN_A_NAME = 4
_MOST_STAND_INS = 2
# Prefer the source page, then the highlights, unless the full text is much closer to the draft.
_READ_ORDER = {"page": 1.3, "highlights": 1.15}
_ENCLOSED = re.compile(r"(?:[^\"“”]{0,80}[:：—–-][*_ ]*)?[*_]*[\"“]([^\"“”]+)[\"”][*_.]*")
# Safe inside a code span by CommonMark, but not every reader of the file parses Markdown.
STRUCTURAL_TAG = re.compile(r"<(?:/?(?:details|summary|script|style|iframe|uri_\w+|origin|match_reason)\b|!--)", re.I)


class SourceExcerpt(NamedTuple):
    kind: ExcerptKind
    text: str
    layer: int
    first_line: int
    last_line: int
    module: int | None = None  # the layer of the module spec that a claim is about
    borrowing: int | None = None  # the index of the borrowing that led to it
    is_retold: bool = False


class Chosen(NamedTuple):
    """What a model says that the draft takes from a passage."""

    text: str
    last_line: int
    is_retold: bool  # they are the model's words


class Wanted(NamedTuple):
    """A passage to show, if it can be shown as this kind."""

    kind: ExcerptKind
    layer: int
    position: int
    borrowing: int | None = None
    chosen: Chosen | None = None
    is_note: bool = False  # it need not be a whole sentence


def take_excerpts(
    corpus: Corpus, case: Case, borrowings: list[Borrowing], chosen: list[Wanted], *, is_judged: bool
) -> list[SourceExcerpt]:
    """What a model has `chosen` comes first. If it has judged the draft as it is now, the rules add no claim."""
    if chosen or is_judged:
        # A model's words may repeat the draft, so they stay out of the sources' cache.
        return _Extractor(corpus, case).take(borrowings, chosen, is_judged)
    marks = [
        [[(one.matched.key, one.hit) for one in group] for group in (borrowings, case.borrowings)],
        [wording for _, wording in case.misstated],
        [(matched.key, at) for matched, at in case.citing],
    ]
    key = digest(["excerpts", case.source.number, marks])
    return [SourceExcerpt(*one) for one in corpus.memo(key, lambda: _Extractor(corpus, case).take(borrowings, []))]


def module_opening(corpus: Corpus, case: Case, layer: int) -> SourceExcerpt | None:
    """What a module spec says first, for a module that the draft names but takes no passage from."""
    extractor, passages = _Extractor(corpus, case), corpus.passages(case.source.number, layer)
    return next(filter(None, (extractor.bullet(Wanted("claim", layer, at)) for at in range(len(passages)))), None)


class _Extractor:
    def __init__(self, corpus: Corpus, case: Case) -> None:
        self._corpus = corpus
        self._case = case
        self._layers = case.source.layers
        self._is_repository = case.source.record.origin == "github"
        self._texts: dict[int, Document] = {}

    def _passages(self, layer: int) -> list[SourcePassage]:
        return self._corpus.passages(self._case.source.number, layer)

    def take(self, borrowings: list[Borrowing], chosen: list[Wanted], is_judged: bool = False) -> list[SourceExcerpt]:
        found = [*self._misstated(), *self._at_timestamps(), *self._borrowed(borrowings)]
        if is_judged:
            found = [item for item in found if item.kind == "quote"]
        elif not chosen and not any(self.bullet(item) for item in found if item.kind == "claim"):
            found += self._nearest() or self._matched(borrowings)
        wanted = [*chosen, *found, *(caveat for item in found for caveat in self._caveats(item))]
        claims = _unique(self.bullet(item) for item in wanted if item.kind == "claim")
        first_of = {claim.module: claim for claim in reversed(claims)}
        claims = [claim for claim in claims if claim.module is None or first_of[claim.module] is claim]
        quotes = _unique((self._quote(item) for item in wanted if item.kind == "quote"), most=MAX_QUOTES)
        nuances = _unique((self.bullet(item) for item in wanted if item.kind == "nuance"), claims + quotes, MAX_NUANCES)
        said = " ".join(readable(quote.text) for quote in quotes)
        claims = [one for one in claims if one.module is not None or one.text not in said] or claims[:1]
        # In order of importance, since the word limit drops the last ones.
        ranked = [*claims[:3], *quotes[:1], *nuances[:1], *quotes[1:], *claims[3:6], *nuances[1:], *claims[6:]]
        room, kept = float(REPOSITORY_BODY_WORDS if self._is_repository else BODY_WORDS) - _POINTER_WORDS, []
        for item in ranked:
            if (room := room - word_count(item.text) - 3) >= 0:
                kept.append(item)
        return sorted(kept, key=lambda item: (item.layer, item.first_line))

    def _misstated(self) -> Iterator[Wanted]:
        for _, wording in self._case.misstated:
            for position in range(wording.first_passage, wording.last_passage + 1):
                yield Wanted("quote", wording.layer, position)
                yield Wanted("claim", wording.layer, position)

    def _borrowed(self, borrowings: list[Borrowing]) -> Iterator[Wanted]:
        def rank(borrowing: Borrowing) -> float:
            return borrowing.hit.score * _READ_ORDER.get(self._layers[borrowing.hit.layer].role, 1)

        for number, borrowing in enumerate(borrowings):
            hit = borrowing.hit
            best = max((other for other in borrowings if other.overlaps(borrowing)), key=rank).hit
            repeated = {repeat.passage for repeat in hit.repeats if repeat.strength >= SUGGESTIVE}
            passages, drafted = self._passages(hit.layer), _terms_of(borrowing.matched, hit.first, hit.last)
            # A translation keeps only names and figures, so it covers little of any sentence.
            is_translated = has_cjk("".join(set().union(*drafted))) != has_cjk(passages[hit.passages[0][0]].text)
            taken = repeated | {at for at, share in hit.passages if is_translated and share >= LIKELY}
            for position in [at for at, _ in hit.passages if at in taken or self._coverage(passages[at], drafted)][:3]:
                is_taken = is_translated or self._is_leaned_on(passages[position])
                if is_taken and (hit.layer == best.layer or self._module(hit.layer, position) is not None):
                    yield Wanted("claim", hit.layer, position, number)
                if position in repeated or passages[position].kind == "quote":
                    yield Wanted("quote", hit.layer, position, number)

    @cached_property
    def _drafted(self) -> list[set[str]]:
        """The terms of each place in the draft that resembles the source or cites it."""
        places = [(one.matched, one.hit.first, one.hit.last) for one in self._case.borrowings]
        places += ((matched, at, at) for matched, at in self._case.citing)
        return [terms for place in places for terms in _terms_of(*place)]

    def _is_leaned_on(self, passage: SourcePassage) -> bool:
        """A shared name or coinage shows that the source is used, but not that this sentence is."""
        own = set(passage.terms.split())
        return any(len(own & terms) >= min(_MORE_THAN_A_NAME, len(own) - 1) for terms in self._drafted)

    def _coverage(self, passage: SourcePassage, drafted: list[set[str]]) -> float:
        """How much of the passage one place in the draft has; 0 if too little to lean on it."""
        own = set(passage.terms.split())
        common = [own & terms for terms in drafted if len(own & terms) >= _FEWEST_TERMS]
        if not common:
            return 0
        whole, *shared = (sum(map(self._corpus.weight, sorted(terms))) for terms in (own, *common))
        least = _COVERAGE_IF_CITED if self._case.cited else _COVERAGE_ALONE
        return max(shared) / whole if max(shared) >= max(_LEAST_SHARE, least * whole) else 0

    def _nearest(self) -> list[Wanted]:
        """The statements that come closest to a sentence that cites the source or resembles it."""
        places = [(one.matched, one.hit.first, one.hit.last) for one in self._case.borrowings if one.lead > 0]
        places += ((matched, at, at) for matched, at in self._case.citing)
        name = set(token_terms(self._case.source.record.title))
        prose = (place for place in places if place[0].span.kind in ("prose", "quote"))
        drafted = [terms - name for place in prose for terms in _terms_of(*place)]
        coverages = {
            Wanted("claim", layer, at): self._coverage(passage, drafted)
            for layer in range(len(self._layers))
            for at, passage in enumerate(self._passages(layer))
        }
        near = [item for item, coverage in coverages.items() if coverage >= _COVERAGE_ALONE and self.bullet(item)]
        near = [item for item in near if self._is_leaned_on(self._passages(item.layer)[item.position])]
        return sorted(near, key=lambda item: -coverages[item])[:_MOST_STAND_INS]

    def _matched(self, borrowings: list[Borrowing]) -> list[Wanted]:
        """Notes and tables hold few whole statements. What the draft took from them is quoted as it stands."""
        strong = (one.hit for one in borrowings if one.is_decisive)
        taken = [(hit.layer, at) for hit in strong for at, share in hit.passages[:2] if share >= LIKELY]
        wanted = [Wanted("quote", *place, is_note=True) for place in dict.fromkeys(taken)]
        return list(filter(self._quote, wanted))[:_MOST_STAND_INS]

    def _module(self, layer: int, position: int) -> int | None:
        """The module spec that a passage is in, or that a source page cites for it."""
        if self._layers[layer].role != "page":
            return layer if self._layers[layer].role == "module" else None
        targets = re.findall(r"/([^/#|\]]+)[#|\]]", self._passages(layer)[position].raw)
        cited = {target.removesuffix(".md") for target in targets}
        specs = (at for at, one in enumerate(self._layers) if one.role == "module")
        return next((at for at in specs if posixpath.basename(self._layers[at].path)[:-3] in cited), None)

    def _at_timestamps(self) -> Iterator[Wanted]:
        for cited in self._case.cited if self._case.source.record.video_id else ():
            raw = cited.matched.span.sentences[cited.mention.sentence].text
            for moment in timestamps(raw) + [int(seconds) for seconds in re.findall(r"[?&#]t=(\d{1,6})s?\b", raw)]:
                for layer in reversed(range(len(self._layers))):
                    passages = self._passages(layer)
                    starts = [(start, -at) for at, one in enumerate(passages) for start in timestamps(one.text[:14])]
                    if near := [pair for pair in starts if 0 <= moment - pair[0] <= _NEAR_SECONDS]:
                        at = -max(near)[1]
                        yield Wanted("claim", layer, min(at + (passages[at].kind == "heading"), len(passages) - 1))
                        break

    def _caveats(self, item: Wanted) -> Iterator[Wanted]:
        """The next sentences of the paragraph, where they limit what it says."""
        passages = self._passages(item.layer)
        for at, passage in enumerate(passages[item.position + 1 : item.position + 3], item.position + 1):
            if passage.block == passages[item.position].block and is_caveat(passage):
                yield Wanted("nuance", item.layer, at)

    def bullet(self, item: Wanted) -> SourceExcerpt | None:
        # Its marker, its citation and a module's name count as words too.
        labels = (2 if self._is_repository else 1) + min(len(self._layers[item.layer].path.split()), 2)
        passages = self._passages(item.layer)
        if item.chosen:
            text, last_line, is_retold = item.chosen
            first_line = passages[item.position].first_line
            return SourceExcerpt(item.kind, text, item.layer, first_line, last_line, is_retold=is_retold)
        found = statement(passages, item.position, MAX_CLAIM_WORDS - labels, may_lean=item.kind == "nuance")
        if self._layers[item.layer].role == "summary" and word_count(passages[item.position].text) < MAX_CLAIM_WORDS:
            found = passages[item.position].text, passages[item.position].first_line
        if found is None:
            return None
        text, first_line = found
        module = self._module(item.layer, item.position) if item.kind == "claim" else None
        last_line = passages[item.position].last_line
        return SourceExcerpt(item.kind, text, item.layer, first_line, last_line, module, item.borrowing)

    def _quote(self, item: Wanted) -> SourceExcerpt | None:
        passage = self._passages(item.layer)[item.position]
        # Words that the source itself puts in quotation marks get no second pair.
        enclosed = _ENCLOSED.fullmatch(passage.raw)
        text = enclosed[1] if enclosed else passage.raw.strip('"“”')
        is_whole = not any(text.count(mark) % 2 for mark in ('"', "**")) and text.count("“") == text.count("”")
        if passage.kind == "retold" or self._layers[item.layer].role == "summary":
            return None
        is_note = item.is_note and passage.kind in ("prose", "row") and not is_lead_in(passage.text)
        is_whole &= bool(item.chosen) or is_statement(passage) or is_note
        if not is_whole or not _FEWEST_QUOTE_WORDS <= word_count(text) <= _MOST_QUOTE_WORDS:
            return None
        # A source page's quote counts only if the source, where it is at hand, has those very words.
        originals = [at for at, layer in enumerate(self._layers) if layer.role in ("full", "module")]
        layers = originals if passage.kind == "quote" and originals else [item.layer]
        return next(filter(None, (self._exact(layer, text, passage.first_line) for layer in layers)), None)

    def _exact(self, layer: int, text: str, near_line: int) -> SourceExcerpt | None:
        source = self._source(layer)
        place = source.locate(text, near_line)
        if place is None or STRUCTURAL_TAG.search(text):
            return None
        wrapped = r"\s+".join(map(re.escape, text.split()))
        found = re.search(wrapped, source.excerpt(place.first_line, place.last_line))
        if found is None or verify.check_quote(source, found[0], place):
            return None
        return SourceExcerpt("quote", found[0], layer, place.first_line, place.last_line)

    def _source(self, layer: int) -> Document:
        if layer not in self._texts:
            path = self._layers[layer].path
            try:
                self._texts[layer] = self._corpus.research.open(path)
            except AmemError:
                self._texts[layer] = Document(path, "")
        return self._texts[layer]


def _terms_of(matched: MatchedSpan, first: int, last: int) -> list[set[str]]:
    """Of each sentence with the next, since a paraphrase may take two. The rows of a table have nothing in common."""
    sentences = [{token.term for token in one.tokens} for one in sentences_of(matched.span)[first : last + 1]]
    is_table = matched.span.sentences[first].kind == "row"
    return sentences if is_table or first == last else [one | other for one, other in pairwise(sentences)]


def _unique(
    found: Iterable[SourceExcerpt | None], besides: Sequence[SourceExcerpt] = (), most: int = 16
) -> list[SourceExcerpt]:
    """The first `most` that do not say again what an earlier one says."""
    kept: list[SourceExcerpt] = []
    for item in filter(None, found):
        own = set(token_terms(item.text))
        others = (set(token_terms(other.text)) for other in (*besides, *kept))
        if all(contained_share(own, other) < 0.7 for other in others):
            kept.append(item)
        if len(kept) == most:
            break
    return kept
