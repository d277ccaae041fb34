"""Weighs everything that the drafts say about each source: used, borderline or neither."""

import math
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from amem.distill.echoes import ENOUGH, NEARLY, OWN_NAME, TELLING
from amem.distill.ideas import FAINT, LIKELY, STRONG, Hit
from amem.distill.library import Library, Source
from amem.distill.mentions import Mention
from amem.distill.misquotes import NearQuote
from amem.distill.reading import Reader, Reading
from amem.text.words import token_terms

Standing = Literal["explicit", "traceable", "borderline", "unused"]
_WITH_AN_ECHO = 12.0
_TWICE = 15.0
_NEAR = 8.0
_FEWEST_SHARED = 5
_LEAD = 5.0
_USUAL_CHUNKS = 1000
_FEWEST_BORDERLINE, _MOST_BORDERLINE = 3, 12
_SENTENCES_PER_BORDERLINE = 25


class Cited(NamedTuple):
    reading: Reading
    mention: Mention

    @property
    def place(self) -> str:
        return self.reading.span.place(self.mention.sentence)


class Leaning(NamedTuple):
    reading: Reading
    hit: Hit
    score: float  # less what a large folder of research gives by chance
    lead: float  # over the closest other work

    @property
    def place(self) -> str:
        return self.reading.span.place(self.hit.first, self.hit.last)

    @property
    def is_decisive(self) -> bool:
        hit = self.hit
        if hit.strength >= ENOUGH:
            return self.lead > -_LEAD
        if self.lead < _LEAD or self.reading.span.kind == "code":
            return False
        figure, term = (
            max((e.strength for e in hit.echoes if e.kind == kind), default=0) for kind in ("figure", "term")
        )
        if (figure >= TELLING or term >= NEARLY) and self.score >= _WITH_AN_ECHO:
            return True
        if term >= OWN_NAME and self.score >= _WITH_AN_ECHO and self.lead >= 2 * _LEAD:
            return True
        # A round figure with its unit is weak alone, but tells in a passage that is close anyway.
        is_detailed = any(echo.kind == "figure" and echo.text[:2].isdigit() for echo in hit.echoes)
        enough = _WITH_AN_ECHO if is_detailed else STRONG
        return self.score >= enough and len(hit.shared) >= _FEWEST_SHARED - (term >= TELLING)

    def overlaps(self, other: "Leaning") -> bool:
        return self.reading is other.reading and _overlap(self.hit, other.hit)


@dataclass
class Case:
    source: Source
    cited: list[Cited] = field(default_factory=list)
    hinted: list[Cited] = field(default_factory=list)
    markers: list[tuple[Reading, int, str]] = field(default_factory=list)  # sentences with its `[3]`, and the label
    leanings: list[Leaning] = field(default_factory=list)  # the strongest first
    near_quotes: list[tuple[Reading, NearQuote]] = field(default_factory=list)
    standing: Standing = "unused"
    decided_by: Literal["rules", "user", "model"] = "rules"
    closeness: float = 0

    @property
    def is_used(self) -> bool:
        return self.standing in ("explicit", "traceable")


def judge(reader: Reader, readings: list[Reading]) -> dict[int, Case]:
    """A case for each source that the drafts come anywhere near."""
    library = reader.library
    cases = _Cases(library)
    for reading in readings:
        for mention in reading.mentions:
            case = cases[mention.source]
            (case.cited if mention.sure else case.hinted).append(Cited(reading, mention))
        for quote in reading.near_quotes:
            cases[quote.source].near_quotes.append((reading, quote))
    _follow_citations(library, readings, cases)
    chance = 2 * math.log(max(0.5, library.chunk_count / _USUAL_CHUNKS))
    for reading in readings:
        for hit in reading.hits:
            cases[hit.source].leanings.append(_leaning(library, reading, hit, chance))
    for case in cases.values():
        _look_where_named(reader, case)
        # A reference list says less about the use than the sentence that cites it.
        case.cited.sort(
            key=lambda one: (one.mention.how in ("author", "channel"), one.reading.span.kind == "reference")
        )
        case.leanings.sort(key=lambda leaning: (not leaning.is_decisive, -leaning.score))
        _settle(case)
    _drop_second_copies(cases)
    _pick_borderline(cases, sum(len(reading.span.sentences) for reading in readings))
    return dict(cases)


class _Cases(dict[int, Case]):
    def __init__(self, library: Library) -> None:
        self._library = library

    def __missing__(self, number: int) -> Case:
        return self.setdefault(number, Case(self._library.sources[number]))


def _overlap(one: Hit, other: Hit) -> bool:
    return one.first <= other.last and other.first <= one.last


def _leaning(library: Library, reading: Reading, hit: Hit, chance: float) -> Leaning:
    work = library.sources[hit.source].work
    rivals = [other for other in reading.hits if _overlap(hit, other) and library.sources[other.source].work != work]
    # Where one sentence borrows from two sources, each has words that the other lacks.
    scores = [other.score for other in rivals if hit.strength < TELLING or not set(hit.shared).isdisjoint(other.shared)]
    return Leaning(reading, hit, hit.score - chance, hit.score - max(scores, default=0))


def _follow_citations(library: Library, readings: list[Reading], cases: _Cases) -> None:
    """Ties each `[3]` to the source of reference 3: in its own file, else in another, else the third of index.yaml."""
    lists: dict[str, dict[str, Reading]] = defaultdict(dict)
    for reading in readings:
        if reading.span.label:
            lists[reading.span.label].setdefault(reading.span.file, reading)
    has_list = any(label.isdigit() for label in lists)
    in_order = list(library.sources) if library.research.kind == "index" and not has_list else []
    for reading in readings:
        for sentence, label in reading.span.citations():
            if entries := lists.get(label):
                entry = entries.get(reading.span.file) or next(iter(entries.values()))
                for number in {mention.source for mention in entry.mentions}:
                    cases[number].markers.append((reading, sentence, label))
            elif label.isdecimal() and 1 <= int(label) <= len(in_order):
                mention = Mention(in_order[int(label) - 1], "citation number", False, sentence, detail=f"[{label}]")
                cases[mention.source].hinted.append(Cited(reading, mention))


def _look_where_named(reader: Reader, case: Case) -> None:
    """A span that names a source is compared with it, even where other sources come closer."""
    named = [cited.reading for cited in case.cited] + [reading for reading, _, _ in case.markers]
    named += (cited.reading for cited in case.hinted if cited.mention.how != "author")
    for reading in {reading.key: reading for reading in named}.values():
        if all(hit.source != case.source.number for hit in reading.hits):
            hits = reader.hits_in(reading, case.source.number)
            case.leanings += (_leaning(reader.library, reading, hit, 0) for hit in hits)


def _settle(case: Case) -> None:
    for hint in case.hinted if not case.cited else ():
        if any(_bears_out(case, hint, leaning) for leaning in case.leanings):
            case.cited.append(hint)
            break
    if case.cited:
        case.standing = "explicit"
    elif case.near_quotes or any(leaning.is_decisive for leaning in case.leanings) or _adds_up(case.leanings):
        case.standing = "traceable"
    case.closeness = max(map(_closeness, case.leanings), default=0) + max(map(_hint_value, case.hinted), default=0)


def _bears_out(case: Case, hint: Cited, leaning: Leaning) -> bool:
    """The sentence with the hint, or one beside it, resembles the source in more than the words of the hint."""
    hit = leaning.hit
    places = [(reading, at) for reading, at, label in case.markers if label == hint.reading.span.label]
    near = [at for reading, at in [(hint.reading, hint.mention.sentence), *places] if reading is leaning.reading]
    if not near or leaning.is_decisive:
        return bool(near)
    if hit.score < LIKELY or not any(hit.first - 1 <= at <= hit.last + 1 for at in near):
        return False
    if places or hint.mention.how in ("citation number", "notebook title"):
        return leaning.lead > 0
    others = set(token_terms(" ".join(hit.shared))) - set(token_terms(hint.mention.detail))
    return leaning.lead >= _LEAD and len(others) >= (4 if hint.mention.how == "title" else 3)


def _adds_up(leanings: list[Leaning]) -> bool:
    """Two paraphrases in different places, or two of the source's own words in one place."""
    broad = [
        one for one in leanings if one.score >= _TWICE and one.lead >= _LEAD and len(one.hit.shared) >= _FEWEST_SHARED
    ]
    if any(not one.overlaps(broad[0]) for one in broad):
        return True
    return any(
        len({word for other in leanings if other.overlaps(one) for word in _own_words(other.hit)}) >= 2
        for one in leanings
        if one.score >= _NEAR and one.lead >= _LEAD and _own_words(one.hit)
    )


def _own_words(hit: Hit) -> set[str]:
    return {echo.text.lower() for echo in hit.echoes if echo.strength >= TELLING and echo.text.isalpha()}


def _closeness(leaning: Leaning) -> float:
    """Many shared words make a likelier paraphrase than two that happen to stand together."""
    hit = leaning.hit
    breadth = min(len(hit.shared), 8) - 4
    value = leaning.score + min(leaning.lead, _LEAD) / 2 + breadth + 4 * (hit.strength >= TELLING)
    if leaning.lead < -_LEAD:  # another source explains these sentences
        value -= _LEAD
    return value / 2 if leaning.reading.span.kind == "code" and hit.strength < TELLING else value


def _hint_value(hint: Cited) -> float:
    name = (hint.mention.how, hint.mention.detail)
    sharers = len({other.source for other in hint.reading.mentions if (other.how, other.detail) == name}) or 1
    if hint.mention.how in ("notebook title", "channel", "citation number") or hint.reading.span.kind == "reference":
        return LIKELY
    if hint.mention.how == "title":
        return 0  # its words already count as shared ones
    return LIKELY if sharers == 1 else 3 / sharers


def _drop_second_copies(cases: _Cases) -> None:
    seen = {case.source.work for case in cases.values() if case.standing == "explicit"}
    for case in sorted(cases.values(), key=lambda case: (not case.is_used, -case.closeness, case.source.number)):
        if case.standing != "explicit" and case.source.work in seen:
            case.standing, case.closeness = "unused", 0
        seen.add(case.source.work)


def _pick_borderline(cases: _Cases, sentences: int) -> None:
    most = min(_FEWEST_BORDERLINE + sentences // _SENTENCES_PER_BORDERLINE, _MOST_BORDERLINE)
    near = [case for case in cases.values() if not case.is_used and case.closeness >= _NEAR]
    for case in sorted(near, key=lambda case: (-case.closeness, case.source.number))[:most]:
        case.standing = "borderline"


def drawn_on(case: Case) -> list[Leaning]:
    """The leanings of a used source that are sound enough to take claims from."""
    named = [(cited.reading, cited.mention.sentence) for cited in (*case.cited, *case.hinted)]
    named += ((reading, sentence) for reading, sentence, _ in case.markers)

    def is_sound(leaning: Leaning) -> bool:
        hit = leaning.hit
        is_named = any(reading is leaning.reading and hit.first - 1 <= at <= hit.last + 1 for reading, at in named)
        is_suggestive = hit.strength >= TELLING or (is_named and hit.score >= FAINT + 2 and len(hit.shared) >= 3)
        if is_suggestive and leaning.lead > -_LEAD:
            return True
        return leaning.is_decisive or (leaning.score >= LIKELY + 2 and leaning.lead > 0 and len(hit.shared) >= 4)

    sound = [leaning for leaning in case.leanings if is_sound(leaning)]
    return sound or (case.leanings[:1] if case.standing != "explicit" else [])
