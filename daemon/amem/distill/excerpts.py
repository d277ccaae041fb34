"""The body of a source's block: the claims, quotes and caveats that the draft leans on, all in the source's words."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from amem.distill.files import digest, inside, read_public
from amem.distill.ideas import LIKELY
from amem.distill.judge import Case, Leaning
from amem.distill.library import Library
from amem.distill.names import timestamps
from amem.distill.passages import Passage
from amem.distill.tokens import length, terms
from amem.errors import AmemError
from amem.evidence import verify
from vault_schema.research_md import ExcerptKind

MAX_CLAIM_WORDS = 30
MAX_QUOTES = 3
MAX_NUANCES = 3
BODY_WORDS, REPOSITORY_BODY_WORDS = 300, 500
_MAX_QUOTE_WORDS = 55
_FEWEST_WORDS = 5
# A layer that is read earlier is preferred unless a later one is much closer to the draft.
_READ_ORDER = {"page": 1.3, "highlights": 1.15}
_CLAUSE_END = re.compile(r"[,;:](?=\s)|\s[—–-](?=\s)|[，；：、]|\s(?=\()|\)(?=\s)")
_DANGLING = re.compile(r"(?:This|These|That|Those|It|They|Its|Their|Such|So|Thus|Then|Instead|Otherwise|He|She)\b")
_CAVEAT = re.compile(
    r"^(?:But|Yet|Still|Though|Note|Beware|Be careful|Keep in mind|That said|Of course|Unfortunately|Warning|Only)\b"
    r"|\b(?:[Hh]owever|[Aa]lthough|[Uu]nless|[Ee]xcept|[Cc]aveats?|[Dd]ownsides?|[Dd]rawbacks?|[Ll]imitations?"
    r"|[Tt]rade-?offs?|only (?:if|when|works|applies|holds)|at the cost of|not (?:always|yet|necessarily)"
    r"|does not (?:apply|work|hold|mean|guarantee)|no guarantee|cependant|toutefois|jedoch|allerdings|sin embargo|jednak)\b"
    r"|但是|不过|然而|注意|除非|하지만|그러나"
)
_NOT_QUOTED = re.compile(r"!?\[\[[^\[\]\n]*+\]\]|!?\[[^\[\]]*+\](?:\([^()\n]*+\)|\[[^\[\]]*+\])?|<[^<>]*+>")
# Safe inside a code span by CommonMark, but not every reader of the file parses Markdown.
STRUCTURAL_TAG = re.compile(r"<(?:/?(?:details|summary|script|style|iframe|uri_\w+|origin|match_reason)\b|!--)", re.I)


class Taken(NamedTuple):
    kind: ExcerptKind
    text: str
    layer: int
    first_line: int
    last_line: int


class _Wanted(NamedTuple):
    layer: int
    position: int
    terms: list[str]  # of the draft's sentences
    quote: bool
    claim: bool


def take_excerpts(library: Library, case: Case, leanings: list[Leaning]) -> list[Taken]:
    marks = [
        [(leaning.reading.key, leaning.hit) for leaning in leanings],
        [(reading.key, quote) for reading, quote in case.near_quotes],
        [cited.reading.key for cited in case.cited if case.source.record.video_id],
    ]
    key = digest("excerpts", case.source.number, marks)
    return [Taken(*item) for item in library.memo(key, lambda: _Extractor(library, case).take(leanings))]


class _Extractor:
    def __init__(self, library: Library, case: Case) -> None:
        self._library = library
        self._case = case
        self._layers = case.source.layers
        self._is_repository = case.source.record.origin == "github"
        self._texts: dict[int, verify.Source] = {}

    def _passages(self, layer: int) -> list[Passage]:
        return self._library.passages(self._case.source.number, layer)

    def take(self, leanings: list[Leaning]) -> list[Taken]:
        wanted = list({item[:2]: item for item in reversed(list(self._wanted(leanings)))}.values())[::-1]
        claims = _unique(self._claim(item) for item in wanted if item.claim)
        if self._is_repository:
            modules = {claim.layer: claim for claim in reversed(claims) if self._layers[claim.layer].role == "module"}
            claims = [claim for claim in claims if modules.get(claim.layer, claim) is claim]
        quotes = _unique(self._quote(item) for item in wanted if item.quote)[:MAX_QUOTES]
        caveats = (caveat for item in wanted if item.claim for caveat in self._caveats(item))
        nuances = _unique(caveats, besides=claims + quotes)[:MAX_NUANCES]
        # The first of each kind always stays, and the cap then takes the weakest.
        ranked = [*claims[:3], *quotes[:1], *nuances[:1], *quotes[1:], *claims[3:6], *nuances[1:], *claims[6:]]
        room, kept = float(REPOSITORY_BODY_WORDS if self._is_repository else BODY_WORDS) - 50, []
        for item in ranked:
            if (room := room - length(item.text) - 2) >= 0:
                kept.append(item)
        return sorted(kept, key=lambda item: (item.layer, item.first_line))

    def _wanted(self, leanings: list[Leaning]) -> Iterator[_Wanted]:
        for _, near in self._case.near_quotes:
            for position in range(near.first_passage, near.last_passage + 1):
                yield _Wanted(
                    near.layer, position, terms(near.wording), quote=True, claim=position == near.first_passage
                )
        yield from self._at_timestamps()

        def rank(leaning: Leaning) -> float:
            return leaning.hit.score * _READ_ORDER.get(self._layers[leaning.hit.layer].role, 1)

        for leaning in leanings:
            hit = leaning.hit
            alike = [other for other in leanings if other.overlaps(leaning)]
            modules = [other for other in alike if self._layers[other.hit.layer].role == "module"]
            is_best = leaning is max(modules or alike, key=rank) or leaning is max(alike, key=rank)
            drafted = terms(" ".join(line.raw for line in leaning.reading.span.sentences[hit.first : hit.last + 1]))
            echoed = {echo.passage for echo in hit.echoes if echo.strength >= 0.6}
            passages = self._passages(hit.layer)
            readable = [(at, share) for at, share in hit.passages if passages[at].kind not in ("code", "heading")]
            telling = [at for at, share in readable if share >= max(4, 0.4 * readable[0][1]) or at in echoed]
            for order, position in enumerate(telling[:3] or self._explanation(passages, hit.passages[0][0])):
                is_long = length(passages[position].text) > MAX_CLAIM_WORDS and hit.score >= LIKELY
                quote = position in echoed or passages[position].kind == "quote" or (is_long and not order)
                yield _Wanted(hit.layer, position, drafted, quote=quote, claim=is_best)

    def _explanation(self, passages: list[Passage], position: int) -> list[int]:
        """The sentence that goes with a heading or a piece of code."""
        near = range(max(0, position - 4), min(len(passages), position + 5))
        same = [at for at in near if passages[at].is_sentence and passages[at].section == passages[position].section]
        return sorted(same, key=lambda at: abs(at - position))[:1]

    def _at_timestamps(self) -> Iterator[_Wanted]:
        if not self._case.source.record.video_id:
            return
        for cited in self._case.cited:
            raw = cited.reading.span.sentences[cited.mention.sentence].raw
            for moment in timestamps(raw) + [int(seconds) for seconds in re.findall(r"[?&#]t=(\d{1,6})s?\b", raw)]:
                for layer in reversed(range(len(self._layers))):
                    passages = self._passages(layer)
                    starts = [(start, at) for at, one in enumerate(passages) for start in timestamps(one.text[:14])]
                    start, position = max((pair for pair in starts if pair[0] <= moment), default=(-1000, 0))
                    if moment - start <= 120:
                        spoken = self._explanation(passages, position)
                        yield from (_Wanted(layer, at, terms(raw), quote=False, claim=True) for at in spoken)
                        break

    def _room(self, layer: int) -> int:
        """A bullet's place, and a module's name, count as words too."""
        return max(15, MAX_CLAIM_WORDS - 1 - self._is_repository - len(self._layers[layer].path.split()))

    def _claim(self, item: _Wanted) -> Taken | None:
        passages = self._passages(item.layer)
        passage = first = passages[item.position]
        text = _cells(passage.text) if passage.kind == "row" else passage.text
        before = passages[item.position - 1] if item.position else passage
        needs_context = _DANGLING.match(text) or length(text) < _FEWEST_WORDS + 2
        if needs_context and before is not passage and before.block == passage.block and passage.is_sentence:
            if length(before.text) + length(text) <= self._room(item.layer):
                text, first = f"{before.text} {text}", before
        return self._bullet("claim", text, item, first.first_line, passage.last_line)

    def _bullet(self, kind: ExcerptKind, text: str, item: _Wanted, first: int, last: int) -> Taken | None:
        start, end = self._stretch(text, item.terms, self._room(item.layer))
        shown = text[start:end].strip(" ,;:—–-，；：、")
        if length(shown) < 3 or verify.check_claim(shown, [text]):
            return None
        return Taken(kind, "…" * (start > 0) + shown + "…" * (end < len(text)), item.layer, first, last)

    def _stretch(self, text: str, drafted: list[str], most: int) -> tuple[int, int]:
        """The run of whole clauses, or else of words, that fits and has most in common with the draft."""
        if length(text) <= most:
            return 0, len(text)
        wanted = set(drafted)
        cuts = [0]
        for cut in (*(found.end() for found in _CLAUSE_END.finditer(text)), len(text)):
            if length(text[cuts[-1] : cut]) > most:
                gaps = re.finditer(r"\s" if " " in text[cuts[-1] + 1 : cut] else r"..", text[cuts[-1] : cut])
                cuts += [cuts[-1] + gap.start() for gap in gaps][1:]
            cuts.append(cut)
        cuts = [cut for cut in cuts if text.count("`", 0, cut) % 2 == 0 or cut == len(text)]
        best = (-1.0, 0, 0)
        for at, start in enumerate(cuts[:-1]):
            fitting = [end for end in cuts[at + 1 : at + 2 * most] if length(text[start:end]) <= most]
            if fitting:
                shared = wanted.intersection(terms(text[start : fitting[-1]]))
                # The start of a sentence holds its subject.
                value = sum(map(self._library.weight, sorted(shared))) + 3 * (start == 0) + (fitting[-1] - start) / 100
                best = max(best, (value, start, fitting[-1]))
        return best[1], best[2]

    def _quote(self, item: _Wanted) -> Taken | None:
        passage = self._passages(item.layer)[item.position]
        if passage.kind not in ("prose", "quote") or self._layers[item.layer].role == "summary":
            return None
        wanted = set(item.terms)
        pieces = [piece for piece in _NOT_QUOTED.split(passage.raw) if piece.count("`") % 2 == 0] or [""]
        piece = max(pieces, key=lambda piece: len(wanted.intersection(terms(piece))))
        start, end = self._stretch(piece, item.terms, _MAX_QUOTE_WORDS)
        text = piece[start:end].strip(" \n,;:—–-").removesuffix("(").strip()
        text = text.strip("*") if text.count("**") % 2 else text
        if length(text) < _FEWEST_WORDS or 2 * len(wanted.intersection(terms(text))) < len(
            wanted.intersection(passage.terms.split())
        ):
            return None
        # A source page's quote counts only if the source, where it is at hand, has those very words.
        originals = [at for at, layer in enumerate(self._layers) if layer.role in ("full", "module")]
        layers = originals if passage.kind == "quote" and originals else [item.layer]
        return next(filter(None, (self._exact(layer, text, passage.first_line) for layer in layers)), None)

    def _exact(self, layer: int, text: str, near_line: int) -> Taken | None:
        source = self._source(layer)
        place = source.locate(text, near_line)
        if place is None or STRUCTURAL_TAG.search(text):
            return None
        wrapped = r"\s+".join(map(re.escape, text.split()))
        found = re.search(wrapped, source.passage(place.first_line, place.last_line))
        if found is None or verify.check_quote(source, found[0], place):
            return None
        return Taken("quote", found[0], layer, place.first_line, place.last_line)

    def _source(self, layer: int) -> verify.Source:
        if layer not in self._texts:
            research, path = self._library.research, self._layers[layer].path
            file = research.root / path if research.kind == "notes" else inside(research.root, path)
            try:
                text = file and read_public(research.vault, file)
            except AmemError:
                text = None
            self._texts[layer] = verify.Source(path, text or "")
        return self._texts[layer]

    def _caveats(self, item: _Wanted) -> Iterator[Taken | None]:
        passages = self._passages(item.layer)
        claim = passages[item.position]
        subject = set(claim.terms.split())
        for position in range(item.position + 1, min(len(passages), item.position + 6)):
            passage = passages[position]
            if passage.section != claim.section:
                return
            if passage.is_sentence and _CAVEAT.search(passage.text) and length(passage.text) >= _FEWEST_WORDS + 1:
                shared = sum(map(self._library.weight, sorted(subject.intersection(passage.terms.split()))))
                follows = position <= item.position + 2 and passage.block == claim.block
                if (follows or shared >= 3) and not passage.text.endswith((":", "?")):
                    turn = _CAVEAT.search(passage.text)
                    about = item._replace(terms=terms(passage.text[turn.start() :][:80]) if turn else [])
                    yield self._bullet("nuance", passage.text, about, passage.first_line, passage.last_line)


def _cells(row: str) -> str:
    return " · ".join(cell.strip() for cell in re.split(r"(?<!\\)\|", row.strip("| ")) if cell.strip())


def _unique(found: Iterator[Taken | None], besides: list[Taken] | None = None) -> list[Taken]:
    """Without those that say again what an earlier one says."""
    kept = list(besides or [])
    for item in filter(None, found):
        own = set(terms(item.text))
        if all(len(own.intersection(terms(other.text))) < 0.75 * len(own) for other in kept):
            kept.append(item)
    return kept[len(besides or []) :]
