"""Weighs everything that the drafts say about each source: used, borderline or neither."""

import math
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from amem.distill.corpus import Corpus, ResearchSource
from amem.distill.ideas import FAINT, LIKELY, STRONG, SourceHit
from amem.distill.matching import MatchedSpan, SpanMatcher, sentences_of
from amem.distill.mentions import Mention
from amem.distill.quotations import SourceWording, is_offhand
from amem.distill.repeats import CONCLUSIVE, PROBABLE, SUGGESTIVE
from amem.text.words import token_terms

Status = Literal["explicit", "traceable", "borderline", "unused"]
_SCORE_WITH_REPEAT = 12.0
_BORDERLINE_SCORE = 8.0
_FEWEST_SHARED = 5
_CLEAR_LEAD = 5.0
_USUAL_CHUNKS = 1000
_MOST_BORDERLINE = 4


class PlacedMention(NamedTuple):
    matched: MatchedSpan
    mention: Mention

    @property
    def place(self) -> str:
        return self.matched.span.place(self.mention.sentence)


class Borrowing(NamedTuple):
    """A place where the draft may have taken something from a source."""

    matched: MatchedSpan
    hit: SourceHit
    score: float  # less what a large folder of research gives by chance
    lead: float  # how far its score is above that of the closest other work

    @property
    def place(self) -> str:
        return self.matched.span.place(self.hit.first, self.hit.last)

    @property
    def is_decisive(self) -> bool:
        hit = self.hit
        if hit.strength >= CONCLUSIVE:
            return self.lead > -_CLEAR_LEAD
        if self.lead < _CLEAR_LEAD or self.matched.span.kind == "code":
            return False
        figure, term = (
            max((e.strength for e in hit.repeats if e.kind == kind), default=0) for kind in ("figure", "term")
        )
        if (figure >= SUGGESTIVE or term >= PROBABLE) and self.score >= _SCORE_WITH_REPEAT:
            return True
        # A round figure with its unit counts only in a passage that is close anyway.
        is_detailed = any(repeat.kind == "figure" and repeat.text[:2].isdigit() for repeat in hit.repeats)
        enough = _SCORE_WITH_REPEAT if is_detailed else STRONG
        fewest_shared = _FEWEST_SHARED - 1 if term >= SUGGESTIVE else _FEWEST_SHARED
        return self.score >= enough and len(hit.shared) >= fewest_shared

    def overlaps(self, other: "Borrowing") -> bool:
        return self.matched is other.matched and _overlap(self.hit, other.hit)


@dataclass
class Case:
    """The evidence that the drafts use one source, and what follows from it."""

    source: ResearchSource
    cited: list[PlacedMention] = field(default_factory=list)
    hinted: list[PlacedMention] = field(default_factory=list)
    markers: list[tuple[MatchedSpan, int, str]] = field(default_factory=list)  # sentences with its `[3]`, and the label
    borrowings: list[Borrowing] = field(default_factory=list)  # the strongest first
    misstated: list[tuple[MatchedSpan, SourceWording]] = field(default_factory=list)  # what the draft gives wrongly
    status: Status = "unused"
    decided_by: Literal["rules", "user", "model"] = "rules"
    closeness: float = 0

    @property
    def is_used(self) -> bool:
        return self.status in ("explicit", "traceable")

    @property
    def citing(self) -> list[tuple[MatchedSpan, int]]:
        """The sentences that name the source, or have its `[3]`."""
        return [(one.matched, one.mention.sentence) for one in self.cited] + [one[:2] for one in self.markers]


def judge(matcher: SpanMatcher, matched_spans: list[MatchedSpan]) -> dict[int, Case]:
    """A case for each source that the drafts come anywhere near."""
    corpus = matcher.corpus
    cases = _Cases(corpus)
    for matched in matched_spans:
        for mention in matched.mentions:
            case = cases[mention.source]
            (case.cited if mention.sure else case.hinted).append(PlacedMention(matched, mention))
    for matched in matched_spans:
        for quotation in matched.mismatches:
            wording = quotation.wording
            if wording and (cases[wording.source].cited or not is_offhand(sentences_of(matched.span), quotation)):
                cases[wording.source].misstated.append((matched, wording))
    _follow_citations(corpus, matched_spans, cases)
    chance = 2 * math.log(max(0.5, corpus.chunk_count / _USUAL_CHUNKS))
    for matched in matched_spans:
        for hit in matched.hits:
            cases[hit.source].borrowings.append(_borrowing(corpus, matched, hit, chance))
    for case in cases.values():
        _compare_where_named(matcher, case)
        # The first is given as the reason, so prefer a sentence to an entry of a reference list.
        case.cited.sort(
            key=lambda one: (
                one.mention.how in ("author", "channel", "wiki page"),
                one.matched.span.kind == "reference",
            )
        )
        case.borrowings.sort(key=lambda borrowing: (not borrowing.is_decisive, -borrowing.score))
        _set_status(case)
    _drop_second_copies(cases)
    _pick_borderline(cases, matched_spans)
    return dict(cases)


class _Cases(dict[int, Case]):
    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus

    def __missing__(self, number: int) -> Case:
        return self.setdefault(number, Case(self._corpus.sources[number]))


def _overlap(one: SourceHit, other: SourceHit) -> bool:
    return one.first <= other.last and other.first <= one.last


def _borrowing(corpus: Corpus, matched: MatchedSpan, hit: SourceHit, chance: float) -> Borrowing:
    work = corpus.sources[hit.source].work
    rivals = [other for other in matched.hits if _overlap(hit, other) and corpus.sources[other.source].work != work]
    # Where one sentence borrows from two sources, each has words that the other lacks.
    scores = [
        other.score for other in rivals if hit.strength < SUGGESTIVE or not set(hit.shared).isdisjoint(other.shared)
    ]
    return Borrowing(matched, hit, hit.score - chance, hit.score - max(scores, default=0))


def _follow_citations(corpus: Corpus, matched_spans: list[MatchedSpan], cases: _Cases) -> None:
    """Ties each `[3]` to the source of reference 3: in its own file, else in another, else the third of index.yaml."""
    lists: dict[str, dict[str, MatchedSpan]] = defaultdict(dict)
    for matched in matched_spans:
        if matched.span.label:
            lists[matched.span.label].setdefault(matched.span.file, matched)
    has_list = any(label.isdigit() for label in lists)
    in_order = list(corpus.sources) if corpus.research.kind == "index" and not has_list else []
    for matched in matched_spans:
        for sentence, label in matched.span.citations():
            if entries := lists.get(label):
                entry = entries.get(matched.span.file) or next(iter(entries.values()))
                for number in {mention.source for mention in entry.mentions}:
                    cases[number].markers.append((matched, sentence, label))
            elif label.isdecimal() and 1 <= int(label) <= len(in_order):
                mention = Mention(in_order[int(label) - 1], "citation number", False, sentence, detail=f"[{label}]")
                cases[mention.source].hinted.append(PlacedMention(matched, mention))


def _compare_where_named(matcher: SpanMatcher, case: Case) -> None:
    """A span that names a source is compared with it, even where other sources come closer."""
    named = [matched for matched, _ in case.citing]
    named += (cited.matched for cited in case.hinted if cited.mention.how not in ("author", "wiki page"))
    for matched in {matched.key: matched for matched in named}.values():
        if all(hit.source != case.source.number for hit in matched.hits):
            hits = matcher.hits_in(matched, case.source.number)
            case.borrowings += (_borrowing(matcher.corpus, matched, hit, 0) for hit in hits)


def _set_status(case: Case) -> None:
    for hint in case.hinted if not case.cited else ():
        if any(_confirms(case, hint, borrowing) for borrowing in case.borrowings):
            case.cited.append(hint)
            break
    if case.cited:
        case.status = "explicit"
    elif case.misstated or any(borrowing.is_decisive for borrowing in case.borrowings):
        case.status = "traceable"
    case.closeness = max(map(_closeness, case.borrowings), default=0) + max(map(_hint_value, case.hinted), default=0)


def _confirms(case: Case, hint: PlacedMention, borrowing: Borrowing) -> bool:
    """The sentence with the hint, or one beside it, resembles the source in more than the words of the hint."""
    hit = borrowing.hit
    places = [(matched, at) for matched, at, label in case.markers if label == hint.matched.span.label]
    near = [at for matched, at in [(hint.matched, hint.mention.sentence), *places] if matched is borrowing.matched]
    if not near or borrowing.is_decisive:
        return bool(near)
    if hit.score < LIKELY or not any(hit.first - 1 <= at <= hit.last + 1 for at in near):
        return False
    if places or hint.mention.how in ("citation number", "notebook title", "wiki page"):
        return borrowing.lead > 0
    others = set(token_terms(" ".join(hit.shared))) - set(token_terms(hint.mention.detail))
    return borrowing.lead >= _CLEAR_LEAD and len(others) >= (4 if hint.mention.how == "title" else 3)


def _closeness(borrowing: Borrowing) -> float:
    """Many shared words make a likelier paraphrase than two that happen to stand together."""
    hit = borrowing.hit
    if hit.strength >= SUGGESTIVE:
        return borrowing.score + _CLEAR_LEAD if borrowing.lead > -_CLEAR_LEAD else 0
    # No doubt is left where another source explains these sentences better, or where only code is alike.
    if borrowing.lead <= 0 or borrowing.matched.span.kind == "code":
        return 0
    return borrowing.score + min(borrowing.lead, _CLEAR_LEAD) / 2 + min(len(hit.shared), 8) - 4


def _hint_value(hint: PlacedMention) -> float:
    name = (hint.mention.how, hint.mention.detail)
    if hint.mention.how in ("notebook title", "channel", "citation number"):
        return LIKELY
    if hint.mention.how in ("title", "partial title"):
        return 0  # its words already count as shared ones
    sharers = len({other.source for other in hint.matched.mentions if (other.how, other.detail) == name})
    return LIKELY if sharers <= 1 else 3 / sharers


def _drop_second_copies(cases: _Cases) -> None:
    seen = {case.source.work for case in cases.values() if case.status == "explicit"}
    for case in sorted(cases.values(), key=lambda case: (not case.is_used, -case.closeness, case.source.number)):
        if case.status != "explicit" and case.source.work in seen:
            case.status, case.closeness = "unused", 0
        seen.add(case.source.work)


def _pick_borderline(cases: _Cases, matched_spans: list[MatchedSpan]) -> None:
    # Writers who list their sources in a property have seldom forgotten one.
    is_listed = any(one.span.label.startswith("`") and one.mentions for one in matched_spans)
    least = STRONG if is_listed else _BORDERLINE_SCORE
    near = [case for case in cases.values() if not case.is_used and case.closeness >= least]
    for case in sorted(near, key=lambda case: (-case.closeness, case.source.number))[:_MOST_BORDERLINE]:
        case.status = "borderline"


def drawn_on(case: Case) -> list[Borrowing]:
    """The borrowings from a used source that are certain enough to take claims from."""
    named = [*case.citing, *((hint.matched, hint.mention.sentence) for hint in case.hinted)]

    def is_sound(borrowing: Borrowing) -> bool:
        hit = borrowing.hit
        is_named = any(matched is borrowing.matched and hit.first - 1 <= at <= hit.last + 1 for matched, at in named)
        is_suggestive = hit.strength >= SUGGESTIVE or (is_named and hit.score >= FAINT + 2 and len(hit.shared) >= 3)
        if is_suggestive and borrowing.lead > -_CLEAR_LEAD:
            return True
        return borrowing.is_decisive or (borrowing.score >= LIKELY + 2 and borrowing.lead > 0 and len(hit.shared) >= 4)

    sound = [borrowing for borrowing in case.borrowings if is_sound(borrowing)]
    return sound or (case.borrowings[:1] if case.status != "explicit" else [])


def times_used(case: Case) -> int:
    """In how many of the draft's spans."""
    return len(tied_spans(case, drawn_on(case)))


def tied_spans(case: Case, borrowings: list[Borrowing]) -> list[MatchedSpan]:
    """The spans of the writing itself that cite the source or draw on it."""
    tied = [one.matched for one in borrowings] + [one[0] for one in (*case.citing, *case.misstated)]
    return [matched for matched in {id(one): one for one in tied}.values() if matched.span.kind != "reference"]
