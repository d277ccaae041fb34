"""The body of a source's block: the claims, quotes and caveats that the draft leans on, all in the source's words."""

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from amem.distill.corpus import Corpus
from amem.distill.ideas import LIKELY
from amem.distill.judge import Borrowing, Case
from amem.distill.names import timestamps
from amem.distill.passages import SourcePassage
from amem.distill.repeats import PROBABLE, SUGGESTIVE
from amem.errors import AmemError
from amem.evidence import verify
from amem.text.document import Document
from amem.text.words import token_terms, word_count
from amem.vault.hashing import digest
from vault_schema.research_md import ExcerptKind, readable

MAX_CLAIM_WORDS = 30
MAX_QUOTES = 3
MAX_NUANCES = 3
BODY_WORDS, REPOSITORY_BODY_WORDS = 300, 500
_POINTER_WORDS = 50
_MAX_QUOTE_WORDS = 50
_FEWEST_WORDS = 5
_NEAR_SECONDS = 120
# Prefer the source page, then the highlights, unless the full text is much closer to the draft.
_READ_ORDER = {"page": 1.3, "highlights": 1.15}
_DANGLING = re.compile(r"(?:This|These|That|Those|It|They|Its|Their|Such|So|Thus|Then|Instead|Otherwise|He|She)\b")
_CAVEAT = re.compile(
    r"^(?:But|Yet|Still|Though|Note|Beware|Be careful|Keep in mind|That said|Unfortunately|Warning)\b"
    r"|\b(?:[Hh]owever|[Aa]lthough|[Uu]nless|[Ee]xcept|[Cc]aveats?|[Dd]ownsides?|[Dd]rawbacks?|[Ll]imitations?"
    r"|[Tt]rade-?offs?|only (?:if|when|works|applies|holds)|at the cost of|not (?:always|yet|necessarily)"
    r"|does not (?:apply|work|hold|mean|guarantee)|no guarantee"
    r"|[Cc]ependant|[Tt]outefois|[Jj]edoch|[Aa]llerdings|[Ss]in embargo|[Jj]ednak)\b"
    r"|但是|不过|然而|注意|除非|하지만|그러나"
)
_TURN = re.compile(r", but (?:only|not|it|this|they)\b")
_LINK = r"!?\[\[[^\[\]\n]*+\]\]|!?\[[^\[\]]*+\](?:\([^()\n]*+\)|\[[^\[\]]*+\])|\[(?:\^|`|\d+:)[^\[\]]*+\]"
_NOT_QUOTED = re.compile(rf"\((?:{_LINK})\)|{_LINK}|<[^<>]*+>")
# Safe inside a code span by CommonMark, but not every reader of the file parses Markdown.
STRUCTURAL_TAG = re.compile(r"<(?:/?(?:details|summary|script|style|iframe|uri_\w+|origin|match_reason)\b|!--)", re.I)
_CUT = re.compile(r"(?P<firm>[;:](?=\s)|\s[—–-](?=\s)|[；：])|(?P<soft>,(?=\s)|\s(?=\()|[，、])|\s|(?<=[^\x00-\u2fff])")
_EDGES = " \n,;:—–-，；：、"
# What it costs to begin and to end at each kind of cut, in the unit of `worth`.
_COSTS: dict[str | None, tuple[int, int]] = {"edge": (0, 0), "firm": (3, 1), "soft": (7, 3), None: (12, 10)}
_INSIDE_BRACKETS = 12


class SourceExcerpt(NamedTuple):
    kind: ExcerptKind
    text: str
    layer: int
    first_line: int
    last_line: int
    module: int | None = None  # the layer of the module spec that a claim is about
    borrowing: int | None = None  # the index of the borrowing that led to it


class _Wanted(NamedTuple):
    layer: int
    position: int
    terms: list[str]  # of the draft's sentences
    quote: bool
    claim: bool
    borrowing: int | None = None


def take_excerpts(corpus: Corpus, case: Case, borrowings: list[Borrowing]) -> list[SourceExcerpt]:
    marks = [
        [(borrowing.matched.key, borrowing.hit) for borrowing in borrowings],
        [(matched.key, quote) for matched, quote in case.near_quotes],
        [cited.matched.key for cited in case.cited if case.source.record.video_id],
    ]
    key = digest(["excerpts", case.source.number, marks])
    return [SourceExcerpt(*item) for item in corpus.memo(key, lambda: _Extractor(corpus, case).take(borrowings))]


def module_opening(corpus: Corpus, case: Case, layer: int) -> SourceExcerpt | None:
    """What a module spec says first, for a module that the draft names but takes no passage from."""
    passages = corpus.passages(case.source.number, layer)
    first = next(
        (at for at, one in enumerate(passages) if one.is_sentence and word_count(one.text) >= _FEWEST_WORDS), None
    )
    return None if first is None else _Extractor(corpus, case).claim(_Wanted(layer, first, [], False, True))


class _Extractor:
    def __init__(self, corpus: Corpus, case: Case) -> None:
        self._corpus = corpus
        self._case = case
        self._layers = case.source.layers
        self._is_repository = case.source.record.origin == "github"
        self._texts: dict[int, Document] = {}

    def _passages(self, layer: int) -> list[SourcePassage]:
        return self._corpus.passages(self._case.source.number, layer)

    def take(self, borrowings: list[Borrowing]) -> list[SourceExcerpt]:
        wanted = [*self._misquoted(), *self._at_timestamps(), *self._borrowed(borrowings)]
        claims = _unique(self.claim(item) for item in wanted if item.claim)
        first_of = {claim.module: claim for claim in reversed(claims)}
        claims = [claim for claim in claims if claim.module is None or first_of[claim.module] is claim]
        quoted = {item[:2] for item in wanted if item.quote}
        quotes = _unique((self._quote(item, quoted) for item in wanted if item.quote), most=MAX_QUOTES)
        caveats = (caveat for item in wanted for caveat in self._caveats(item))
        nuances = _unique(caveats, besides=claims + quotes, most=MAX_NUANCES)
        claims, quotes = self._said_once(claims, quotes, borrowings)
        # In order of importance, since the word limit drops the last ones.
        ranked = [*claims[:3], *quotes[:1], *nuances[:1], *quotes[1:], *claims[3:6], *nuances[1:], *claims[6:]]
        room, kept = float(REPOSITORY_BODY_WORDS if self._is_repository else BODY_WORDS) - _POINTER_WORDS, []
        for item in ranked:
            if (room := room - word_count(item.text) - 3) >= 0:
                kept.append(item)
        return sorted(kept, key=lambda item: (item.layer, item.first_line))

    def _said_once(
        self, claims: list[SourceExcerpt], quotes: list[SourceExcerpt], borrowings: list[Borrowing]
    ) -> tuple[list[SourceExcerpt], list[SourceExcerpt]]:
        """Drops claims that repeat a quote. One always stays; its quote then stays only if the draft has it."""
        said = " ".join(readable(quote.text) for quote in quotes)
        if others := [claim for claim in claims if claim.module is not None or claim.text not in said]:
            return others, quotes
        repeats = [
            repeat for borrowing in borrowings for repeat in borrowing.hit.repeats if repeat.strength >= SUGGESTIVE
        ]
        is_quoted = self._case.near_quotes or any(
            repeat.kind == "wording" or (repeat.kind == "term" and repeat.strength >= PROBABLE) for repeat in repeats
        )
        return claims[:1], [one for one in quotes if is_quoted or not claims or readable(one.text) != claims[0].text]

    def _misquoted(self) -> Iterator[_Wanted]:
        for _, near in self._case.near_quotes:
            for position in range(near.first_passage, near.last_passage + 1):
                yield _Wanted(
                    near.layer, position, token_terms(near.wording), quote=True, claim=not self._case.borrowings
                )

    def _borrowed(self, borrowings: list[Borrowing]) -> Iterator[_Wanted]:
        def rank(borrowing: Borrowing) -> float:
            return borrowing.hit.score * _READ_ORDER.get(self._layers[borrowing.hit.layer].role, 1)

        def module(borrowing: Borrowing) -> int | None:
            return self._module(borrowing.hit.layer, borrowing.hit.passages[0][0])

        for number, borrowing in enumerate(borrowings):
            hit = borrowing.hit
            alike = sorted((other for other in borrowings if other.overlaps(borrowing)), key=rank, reverse=True)
            best = [alike[0], *[other for other in alike if module(other) is not None][:1]]
            is_best = any(other.hit.layer == hit.layer for other in best)
            drafted = token_terms(
                " ".join(line.text for line in borrowing.matched.span.sentences[hit.first : hit.last + 1])
            )
            repeated = {repeat.passage for repeat in hit.repeats if repeat.strength >= SUGGESTIVE}
            passages = self._passages(hit.layer)
            prose = [(at, share) for at, share in hit.passages if passages[at].kind not in ("code", "heading")]
            weighty = [at for at, share in prose if share >= max(4, 0.35 * prose[0][1]) or at in repeated]
            for order, position in enumerate(weighty[:3] or self._explanation(passages, hit.passages[0][0])):
                is_cut = word_count(passages[position].text) > MAX_CLAIM_WORDS and hit.score >= LIKELY and not order
                quote = position in repeated or passages[position].kind == "quote" or is_cut
                yield _Wanted(hit.layer, position, drafted, quote, is_best, number)

    def _module(self, layer: int, position: int) -> int | None:
        """The module spec that a passage is in, or that a source page cites for it."""
        if self._layers[layer].role != "page":
            return layer if self._layers[layer].role == "module" else None
        cited = {
            target.removesuffix(".md")
            for target in re.findall(r"/([^/#|\]]+)[#|\]]", self._passages(layer)[position].raw)
        }
        specs = (at for at, one in enumerate(self._layers) if one.role == "module")
        return next((at for at in specs if posixpath.basename(self._layers[at].path)[:-3] in cited), None)

    def _explanation(self, passages: list[SourcePassage], position: int) -> list[int]:
        """The nearest sentence in the same section, to show in place of a heading or code."""
        near = range(max(0, position - 4), min(len(passages), position + 5))
        same = [at for at in near if passages[at].is_sentence and passages[at].section == passages[position].section]
        return sorted(same, key=lambda at: abs(at - position))[:1]

    def _at_timestamps(self) -> Iterator[_Wanted]:
        for cited in self._case.cited if self._case.source.record.video_id else ():
            raw = cited.matched.span.sentences[cited.mention.sentence].text
            for moment in timestamps(raw) + [int(seconds) for seconds in re.findall(r"[?&#]t=(\d{1,6})s?\b", raw)]:
                for layer in reversed(range(len(self._layers))):
                    passages = self._passages(layer)
                    starts = [(start, -at) for at, one in enumerate(passages) for start in timestamps(one.text[:14])]
                    if near := [pair for pair in starts if 0 <= moment - pair[0] <= _NEAR_SECONDS]:
                        spoken = self._explanation(passages, -max(near)[1])
                        yield from (_Wanted(layer, at, token_terms(raw), quote=False, claim=True) for at in spoken)
                        break

    def _room(self, layer: int) -> int:
        """How many words a bullet's text may have. Its marker, its citation and a module's name count too."""
        labels = 2 if self._is_repository else 1
        return max(15, MAX_CLAIM_WORDS - labels - len(self._layers[layer].path.split()))

    def _worth(self, drafted: Sequence[str]) -> Callable[[str], float]:
        return lambda text: sum(map(self._corpus.weight, sorted(set(drafted).intersection(token_terms(text)))))

    def claim(self, item: _Wanted) -> SourceExcerpt | None:
        passages = self._passages(item.layer)
        passage = first = passages[item.position]
        text = _cells(passage.text) if passage.kind == "row" else passage.text
        before = passages[max(0, item.position - 1)]
        needs_context = passage.is_sentence and (_DANGLING.match(text) or word_count(text) < _FEWEST_WORDS + 2)
        has_context = before is not passage and before.block == passage.block
        if needs_context and has_context and word_count(before.text) + word_count(text) <= self._room(item.layer):
            text, first = f"{before.text} {text}", before
        claim = self._bullet("claim", text, item, first.first_line, passage.last_line)
        return claim and claim._replace(module=self._module(item.layer, item.position), borrowing=item.borrowing)

    def _bullet(self, kind: ExcerptKind, text: str, item: _Wanted, first: int, last: int) -> SourceExcerpt | None:
        start, end = best_stretch(text, self._room(item.layer), self._worth(item.terms))
        shown = text[start:end]
        if word_count(shown) < 3 or verify.check_claim(shown, [text]):
            return None
        before, after = "…" if start else "", "…" if end < len(text) else ""
        return SourceExcerpt(kind, before + shown + after, item.layer, first, last)

    def _quote(self, item: _Wanted, quoted: set[tuple[int, int]]) -> SourceExcerpt | None:
        passages = self._passages(item.layer)
        passage = passages[item.position]
        if passage.kind not in ("prose", "quote") or self._layers[item.layer].role == "summary":
            return None
        # Neighbouring sentences that are both wanted make one quote.
        row = [
            passages[at].raw
            for at in range(item.position - 1, item.position + 2)
            if (item.layer, at) in quoted and passages[at].block == passage.block
        ]
        raw, worth = (
            " ".join(row) if word_count(" ".join(row)) <= _MAX_QUOTE_WORDS else passage.raw,
            self._worth(item.terms),
        )
        piece = max(_NOT_QUOTED.split(raw), key=worth).strip(" \n,;:—–-().") if _NOT_QUOTED.search(raw) else raw
        text = piece[slice(*best_stretch(piece, _MAX_QUOTE_WORDS, worth))]
        is_whole = not text.endswith(":") and text.count("(") == text.count(")") and text.count("**") % 2 == 0
        if word_count(text) < _FEWEST_WORDS or not is_whole or worth(text) < 0.7 * worth(passage.text):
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

    def _caveats(self, item: _Wanted) -> Iterator[SourceExcerpt | None]:
        """What limits a claim: the part of it that was cut, the next sentences, or later ones on the same matter."""
        passages = self._passages(item.layer)
        claim = passages[item.position]
        on_the_claim = self._worth(claim.terms.split())
        for distance, passage in enumerate(passages[item.position : item.position + 10]):
            follows = distance <= 2 and passage.block == claim.block
            turn = _CAVEAT.search(passage.text) or (_TURN.search(passage.text) if follows and distance else None)
            is_statement = (
                passage.is_sentence and word_count(passage.text) > _FEWEST_WORDS and passage.text[-1] not in ":?"
            )
            if (
                turn
                and is_statement
                and passage.section == claim.section
                and (follows or on_the_claim(passage.text) >= 4)
            ):
                about = item._replace(terms=token_terms(passage.text[turn.start() :][:120]))
                yield self._bullet("nuance", passage.text, about, passage.first_line, passage.last_line)


def _cells(row: str) -> str:
    return " · ".join(cell.strip() for cell in re.split(r"(?<!\\)\|", row.strip("| ")) if cell.strip())


def _unique(
    found: Iterable[SourceExcerpt | None], besides: Sequence[SourceExcerpt] = (), most: int = 16
) -> list[SourceExcerpt]:
    """The first `most` that do not say again what an earlier one says."""
    kept: list[SourceExcerpt] = []
    for item in filter(None, found):
        own = set(token_terms(item.text))
        if all(len(own.intersection(token_terms(other.text))) < 0.7 * len(own) for other in (*besides, *kept)):
            kept.append(item)
        if len(kept) == most:
            break
    return kept


def best_stretch(text: str, most: int, worth: Callable[[str], float]) -> tuple[int, int]:
    """The start and end of the part of at most `most` words that is worth most, cut at punctuation if possible."""
    if word_count(text) <= most:
        return 0, len(text)
    cuts = [(0, "edge"), *((cut.end(), cut.lastgroup) for cut in _CUT.finditer(text)), (len(text), "edge")]
    # Never inside code or bold text, and seldom inside brackets or quotation marks.
    cuts = [(at, kind) for at, kind in cuts if not (text.count("`", 0, at) % 2 or text.count("**", 0, at) % 2)]
    is_enclosed = {at: text.count("(", 0, at) > text.count(")", 0, at) or text.count('"', 0, at) % 2 for at, _ in cuts}
    best = (float("-inf"), 0, 0)
    for position, (start, start_kind) in enumerate(cuts):
        opening = _COSTS[start_kind][0]
        if is_enclosed[start] or text[start:].lstrip().startswith("("):
            opening += _INSIDE_BRACKETS
        ends = [
            (end, kind) for end, kind in cuts[position + 1 : position + 4 * most] if word_count(text[start:end]) <= most
        ]
        for end, end_kind in (cut for cut in ends if cut[1] or cut is ends[-1]):
            cost = opening + _COSTS[end_kind][1] + (_INSIDE_BRACKETS if is_enclosed[end] else 0)
            best = max(best, (worth(text[start:end]) + word_count(text[start:end]) / 8 - cost, -start, end))
    start, end = -best[1], best[2]
    piece = text[start:end]
    return end - len(piece.lstrip(_EDGES)), start + len(piece.rstrip(_EDGES))
