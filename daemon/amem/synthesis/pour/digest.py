"""The extractive writer: the sections of a pour, made of the notes' own sentences."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from amem.evidence.clauses import names_in
from amem.synthesis.pour.relevance import FoundNote
from amem.synthesis.pour.results import Contradiction, PourClaim, PourQuote, Sections
from amem.synthesis.reading.ranking import TopicTerms, is_story
from amem.synthesis.reading.recipes import solution
from amem.synthesis.reading.relations import Disagreement, Relations
from amem.synthesis.reading.statements import Statement
from amem.text.vague_words import GENERIC
from amem.text.words import terms
from vault_schema.fences import safe_label
from vault_schema.pour import OMISSION
from vault_schema.research_md import readable

_NOTES_PER_PARAGRAPH = 3
_CHARS_PER_NOTE = 460
_SECOND_PASSAGE_WORTH = 1.5
_MOST_DATES = 15
_MOST_DECISIONS = 12
_MOST_CONTRADICTIONS = 10
_MOST_NAMED = 12
_MOST_BLOCKS = 3
_BLOCK_LINES = 20
_ANSWER_WORTH = 2
_PLENTY = 4


def quote_of(statement: Statement) -> PourQuote:
    exact = statement.is_exact and statement.code is None
    text = statement.written if exact else statement.one_line or statement.text
    document, place = statement.document, statement.citation
    return PourQuote(document.key, document.path, (place.first_line, place.last_line), text, exact, document.date)


def dated_claim(text: str, evidence: Sequence[Statement], *, with_author: bool = False) -> PourClaim:
    """Dated by the first source that says it."""
    document = min((one.document for one in evidence), key=lambda document: document.date or "~")
    author = document.facts.author if with_author else None
    label = ", ".join(filter(None, (document.date or document.title, author)))
    return PourClaim(text, [quote_of(one) for one in evidence], label, document.date, author)


def contradiction_of(conflict: Disagreement) -> Contradiction:
    sides = [
        dated_claim(side.one_line or side.text, [side], with_author=True) for side in (conflict.earlier, conflict.later)
    ]
    return Contradiction(
        conflict.kind, conflict.description, sides, conflict.later.document.key if conflict.supersedes else None
    )


class Digest:
    def __init__(self, found: list[FoundNote], topic: TopicTerms, said: Sequence[PourQuote] = ()) -> None:
        """`said` is what the reader has been shown already."""
        self._found = found
        self._said = said
        self._core = sorted((one for one in found if one.is_core), key=_standing)
        self._relations = Relations([statement for one in found for statement in one.statements], topic.terms)
        self._relevant = {statement for one in self._core for statement in one.relevant}
        self._conflicts = [
            conflict
            for conflict in self._relations.conflicts
            if not self._relevant.isdisjoint((conflict.earlier, conflict.later))
            and not (self._is_said(conflict.earlier) and self._is_said(conflict.later))
        ][:_MOST_CONTRADICTIONS]
        self._outdated = [
            one
            for conflict in self._conflicts
            if conflict.supersedes
            for one in self._relations.alike(conflict.earlier)
        ]
        self._decisions = self._find_decisions()

    def sections(self) -> Sections:
        written = Sections(
            summary=self._summary(),
            timeline=[] if self._said else self._timeline(),
            decisions=self._key_decisions(),
            contradictions=[contradiction_of(conflict) for conflict in self._conflicts],
        )
        return self.with_the_rest(written)

    def with_the_rest(self, sections: Sections) -> Sections:
        """Names the notes on the topic that nothing quotes: there was no room, or they are all code and tables."""
        quoted = {*sections.quoted(), *(quote.entry for quote in self._said)}
        rest = [
            one
            for one in (*self._core, *(one for one in self._found if one.is_neighbour))
            if one.document.key not in quoted and (one.dwells or one.is_neighbour or len(quoted) < _PLENTY)
        ]
        return replace(
            sections, also=[PourClaim("", [_pointer(one)], one.document.title) for one in rest[:_MOST_NAMED]]
        )

    def evidence(self) -> dict[FoundNote, list[Statement]]:
        """For another writer: each note's passages, the ones that must not be missed first."""
        sides = [side for conflict in self._conflicts for side in (conflict.earlier, conflict.later)]
        first = [one.passage for one in (*sides, *self._decisions)]
        return {
            one: list(dict.fromkeys([*(key for key in first if key.document is one.document), *one.passages]))
            for one in (*self._core, *(one for one in self._found if not one.is_core))
        }

    def _is_said(self, statement: Statement) -> bool:
        own = (readable(quote.text) for quote in self._said if quote.entry == statement.document.key)
        return any(text and (text in statement.text or statement.text in text) for text in own)

    def _find_decisions(self) -> list[Statement]:
        """Those on the topic, those that overturn one, and those nearby that name what the topic's sentences name."""
        named = {term for one in self._core for statement in one.direct for term in _names(statement)}
        disputed = {side for conflict in self._conflicts for side in (conflict.earlier, conflict.later)}
        return [
            statement
            for one in (*self._core, *(one for one in self._found if not one.is_core))
            for statement in one.statements
            if self._relations.is_decision(statement)
            and not self._is_said(statement)
            and (statement.passage.one_line and not statement.passage.text.endswith(("...", "…")))
            and (
                statement in disputed
                or (statement in self._relevant and (one.dwells or bool(one.document.date)))
                or (one.is_core and bool(one.document.date) and not named.isdisjoint(_names(statement)))
            )
            and (statement in disputed or one.document.date or not statement.passage.leans)
        ]

    def _summary(self) -> list[list[PourClaim]]:
        """A few sentences of each of the best notes, under its title. The last paragraph is for related notes."""
        said: list[Statement] = []
        notes = sorted(self._core, key=_promise)
        strong = [one for one in notes if one.dwells and _best_answer(one) >= _SECOND_PASSAGE_WORTH]
        main = self._excerpts(strong, said, 3 * _NOTES_PER_PARAGRAPH - 1)
        room = (2 * _NOTES_PER_PARAGRAPH if any(one.document.date for one in notes) else _PLENTY + 1) - len(main)
        main += self._excerpts([one for one in notes if one not in strong], said, room)
        others = [one for one in self._found if not one.is_core and (one.is_neighbour or len(main) < _PLENTY)]
        related = self._excerpts(sorted(others, key=lambda one: (not one.is_neighbour, -one.score)), said, _PLENTY)
        count = min(len(main), 2 if related or len(main) <= 2 * _NOTES_PER_PARAGRAPH else 3)
        groups = [main[-(-len(main) * part // count) : -(-len(main) * (part + 1) // count)] for part in range(count)]
        return [[claim for claims in group for claim in claims] for group in (*groups, related) if group]

    def _excerpts(self, notes: Iterable[FoundNote], said: list[Statement], most: int) -> list[list[PourClaim]]:
        excerpts: list[list[PourClaim]] = []
        for one in notes:
            if len(excerpts) < most and (chosen := self._with_answer(one, self._choose(one, said), said)):
                excerpts.append(self._claims(one, chosen))
                said += [twin for passage in chosen for twin in self._twins(passage)]
        return excerpts

    def _with_answer(self, one: FoundNote, chosen: list[Statement], said: list[Statement]) -> list[Statement]:
        """Where a how-to's words only pose the problem, its answer is a block of code."""
        answered = any(
            passage.code or (passage.span.start and one.passages[passage] >= _ANSWER_WORTH and not is_story(passage))
            for passage in chosen
        )
        if (
            answered
            or not (one.is_core and one.dwells)
            or sum(passage.one_line is None for passage in said) >= _MOST_BLOCKS
        ):
            return chosen
        answer = solution(one.statements if one.is_about else one.relevant)
        if (
            answer is None
            or answer.code is None
            or answer.code.text.count("\n") >= _BLOCK_LINES
            or self._is_said(answer)
        ):
            return chosen
        before = (passage for passage in (*chosen, *one.passages) if passage.span.stop <= answer.span.start)
        opening = [passage for passage in before if passage.span.start < 2 and not passage.code][:1]
        return [*opening, answer] if opening or one.is_about else chosen

    def _choose(self, one: FoundNote, said: list[Statement]) -> list[Statement]:
        """The note's best passage; then its opening, which says what the other is about, or else its second best."""
        decided = [decision.passage for decision in self._decisions if decision.document is one.document]
        worth = {
            passage: value + (passage in decided) / 2 + (len(self._twins(passage)) > 1) / 2
            for passage, value in one.passages.items()
            if passage.one_line
            and not self._is_said(passage)
            and not any(passage.overlaps(other) for other in (*said, *self._outdated))
        }
        ranked = sorted(worth, key=lambda passage: is_story(passage) - worth[passage])
        if not ranked or not one.is_core:
            return ranked[:1]
        best, *rest = ranked
        openings = [passage for passage in rest if passage.span.start == 0 and one.is_about]
        for passage in (*openings, *(passage for passage in rest if not is_story(passage))):
            if (
                (passage in openings or worth[passage] >= _SECOND_PASSAGE_WORTH or one.document.date)
                and len(passage.one_line or "") + len(best.one_line or "") <= _CHARS_PER_NOTE
                and len(passage.terms & best.terms) < 0.6 * len(passage.terms)
            ):
                return sorted((best, passage), key=lambda chosen: chosen.span.start)
        return [best]

    def _twins(self, passage: Statement) -> list[Statement]:
        """The passage, and the sentences of other notes that say what it opens with."""
        statements = next(one.statements for one in self._found if one.document is passage.document)
        return [passage, *self._relations.alike(statements[passage.span.start])[1:]]

    def _claims(self, one: FoundNote, chosen: list[Statement]) -> list[PourClaim]:
        label = f"{one.document.title} (related: {one.concept})" if one.concept else one.document.title
        claims: list[PourClaim] = []
        for passage in chosen:
            twins = self._twins(passage)
            passage = one.statements[passage.span.start] if len(twins) > 1 else passage
            quotes, text = [quote_of(twin) for twin in (passage, *twins[1:])], passage.one_line or passage.text
            if claims and len(quotes) == len(claims[-1].quotes) == 1:
                follows = chosen[0].span.stop == passage.span.start and chosen[0].block == passage.block
                before = claims.pop()
                text, quotes = before.text + (" " if follows else OMISSION) + text, before.quotes + quotes
            claims.append(
                PourClaim(text, quotes, "" if claims else label, one.document.date, one.document.facts.author)
            )
        if (code := chosen[-1].code) and chosen[-1].one_line is None and claims[-1].text.endswith(chosen[-1].text):
            claims[-1] = replace(claims[-1], code=code.text.strip("\n"), language=safe_label(code.language))
        return claims

    def _timeline(self) -> list[PourClaim]:
        """One line for each dated note: what it decided or changed, or else its best passage."""
        changes = [side for conflict in self._conflicts for side in (conflict.later, conflict.earlier)]
        events = []
        for one in (*self._core, *(one for one in self._found if not one.is_core)):
            marked = [event for event in (*self._decisions, *changes) if event.document is one.document]
            own = [event.passage if event.leans else event for event in marked] + list(
                one.passages if one.is_core else ()
            )
            event = next((event for event in own if event.one_line), None)
            if one.document.date and event:
                events.append(dated_claim(event.one_line or "", [event]))
            elif one.document.date and one.is_core and one.dwells:
                events.append(
                    PourClaim("", [_pointer(one)], f"{one.document.date}, {one.document.title}", one.document.date)
                )
        events = sorted(events[:_MOST_DATES], key=lambda claim: claim.date or "")
        return events if len({claim.date for claim in events}) > 1 else []

    def _key_decisions(self) -> list[PourClaim]:
        claims: list[PourClaim] = []
        said: list[Statement] = []
        for decision in self._decisions:
            if len(claims) < _MOST_DECISIONS and not any(decision.overlaps(other) for other in said):
                twins = self._relations.alike(decision)[1:]
                evidence = [decision if twins else decision.passage, *twins]
                claims.append(dated_claim(evidence[0].one_line or decision.text, evidence, with_author=True))
                said += evidence
        return sorted(claims, key=lambda claim: claim.date or "~")


def _standing(one: FoundNote) -> tuple[bool, bool, bool, float]:
    """Notes about the topic, then own writing before clippings, then by rank."""
    return not one.is_about, not one.dwells, not one.document.facts.curated, -one.hit.score


def _promise(one: FoundNote) -> tuple[bool, bool, float]:
    """Of notes that match equally well, those that have the most to say in words."""
    return not one.dwells, not one.document.facts.curated, -(_best_answer(one) + 2 * one.hit.score + one.is_about)


def _best_answer(one: FoundNote) -> float:
    answers = (worth for passage, worth in one.passages.items() if passage.one_line and not is_story(passage))
    return max(answers, default=0)


def _names(statement: Statement) -> set[str]:
    return {term for name in names_in(re.sub(r"`[^`]*`", "", statement.text)) for term in terms(name)} - GENERIC


def _pointer(one: FoundNote) -> PourQuote:
    return PourQuote(one.document.key, one.document.path, one.hit.lines, "", False, one.document.date)
