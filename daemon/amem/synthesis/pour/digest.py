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
_SECOND_EXCERPT_WORTH = 1.5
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
    text = statement.passage.text if exact else statement.one_line or statement.text
    source, place = statement.source, statement.citation
    return PourQuote(source.key, source.path, (place.first_line, place.last_line), text, exact, source.date)


def dated_claim(text: str, evidence: Sequence[Statement], *, with_author: bool = False) -> PourClaim:
    """Dated by the first source that says it."""
    source = min((one.source for one in evidence), key=lambda source: source.date or "~")
    author = source.facts.author if with_author else None
    label = ", ".join(filter(None, (source.date or source.title, author)))
    return PourClaim(text, [quote_of(one) for one in evidence], label, source.date, author)


def contradiction_of(conflict: Disagreement) -> Contradiction:
    sides = [
        dated_claim(side.one_line or side.text, [side], with_author=True) for side in (conflict.earlier, conflict.later)
    ]
    return Contradiction(
        conflict.kind, conflict.description, sides, conflict.later.source.key if conflict.supersedes else None
    )


class Digest:
    def __init__(self, found: list[FoundNote], topic: TopicTerms, said: Sequence[PourQuote] = ()) -> None:
        """`said` is what the reader has been shown already."""
        self._found = found
        self._said = said
        self._core = sorted((one for one in found if one.is_core), key=_by_relevance)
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
            if one.source.key not in quoted and (one.dwells or one.is_neighbour or len(quoted) < _PLENTY)
        ]
        return replace(sections, also=[PourClaim("", [_pointer(one)], one.source.title) for one in rest[:_MOST_NAMED]])

    def evidence(self) -> dict[FoundNote, list[Statement]]:
        """For another writer: each note's excerpts, the ones that must not be missed first."""
        sides = [side for conflict in self._conflicts for side in (conflict.earlier, conflict.later)]
        first = [one.excerpt for one in (*sides, *self._decisions)]
        return {
            one: list(dict.fromkeys([*(key for key in first if key.source is one.source), *one.excerpts]))
            for one in (*self._core, *(one for one in self._found if not one.is_core))
        }

    def _is_said(self, statement: Statement) -> bool:
        own = (readable(quote.text) for quote in self._said if quote.entry == statement.source.key)
        return any(text and (text in statement.text or statement.text in text) for text in own)

    def _find_decisions(self) -> list[Statement]:
        """Decisions that are on the topic, that overturn one, or that share a name with the topic's sentences."""
        named = {term for one in self._core for statement in one.direct for term in _names(statement)}
        disputed = {side for conflict in self._conflicts for side in (conflict.earlier, conflict.later)}
        return [
            statement
            for one in (*self._core, *(one for one in self._found if not one.is_core))
            for statement in one.statements
            if self._relations.is_decision(statement)
            and not self._is_said(statement)
            and (statement.excerpt.one_line and not statement.excerpt.text.endswith(("...", "…")))
            and (
                statement in disputed
                or (statement in self._relevant and (one.dwells or bool(one.source.date)))
                or (one.is_core and bool(one.source.date) and not named.isdisjoint(_names(statement)))
            )
            and (statement in disputed or one.source.date or not statement.excerpt.leans)
        ]

    def _summary(self) -> list[list[PourClaim]]:
        """A few sentences of each of the best notes, under its title. The last paragraph is for related notes."""
        said: list[Statement] = []
        notes = sorted(self._core, key=_by_best_answer)
        strong = [one for one in notes if one.dwells and _best_answer(one) >= _SECOND_EXCERPT_WORTH]
        main = self._excerpts(strong, said, 3 * _NOTES_PER_PARAGRAPH - 1)
        room = (2 * _NOTES_PER_PARAGRAPH if any(one.source.date for one in notes) else _PLENTY + 1) - len(main)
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
                said += [repeat for excerpt in chosen for repeat in self._with_repeats(excerpt)]
        return excerpts

    def _with_answer(self, one: FoundNote, chosen: list[Statement], said: list[Statement]) -> list[Statement]:
        """Adds a how-to's code block if the chosen sentences only state the problem."""
        answered = any(
            excerpt.code or (excerpt.span.start and one.excerpts[excerpt] >= _ANSWER_WORTH and not is_story(excerpt))
            for excerpt in chosen
        )
        if (
            answered
            or not (one.is_core and one.dwells)
            or sum(excerpt.one_line is None for excerpt in said) >= _MOST_BLOCKS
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
        before = (excerpt for excerpt in (*chosen, *one.excerpts) if excerpt.span.stop <= answer.span.start)
        opening = [excerpt for excerpt in before if excerpt.span.start < 2 and not excerpt.code][:1]
        return [*opening, answer] if opening or one.is_about else chosen

    def _choose(self, one: FoundNote, said: list[Statement]) -> list[Statement]:
        """The note's best excerpt, and with it the note's opening or its second best."""
        decided = [decision.excerpt for decision in self._decisions if decision.source is one.source]
        worth = {
            excerpt: value + (excerpt in decided) / 2 + (len(self._with_repeats(excerpt)) > 1) / 2
            for excerpt, value in one.excerpts.items()
            if excerpt.one_line
            and not self._is_said(excerpt)
            and not any(excerpt.overlaps(other) for other in (*said, *self._outdated))
        }
        ranked = sorted(worth, key=lambda excerpt: is_story(excerpt) - worth[excerpt])
        if not ranked or not one.is_core:
            return ranked[:1]
        best, *rest = ranked
        openings = [excerpt for excerpt in rest if excerpt.span.start == 0 and one.is_about]
        for excerpt in (*openings, *(excerpt for excerpt in rest if not is_story(excerpt))):
            if (
                (excerpt in openings or worth[excerpt] >= _SECOND_EXCERPT_WORTH or one.source.date)
                and len(excerpt.one_line or "") + len(best.one_line or "") <= _CHARS_PER_NOTE
                and len(excerpt.terms & best.terms) < 0.6 * len(excerpt.terms)
            ):
                return sorted((best, excerpt), key=lambda chosen: chosen.span.start)
        return [best]

    def _with_repeats(self, excerpt: Statement) -> list[Statement]:
        """The excerpt, and the sentences of other notes that say what it opens with."""
        statements = next(one.statements for one in self._found if one.source is excerpt.source)
        return [excerpt, *self._relations.alike(statements[excerpt.span.start])[1:]]

    def _claims(self, one: FoundNote, chosen: list[Statement]) -> list[PourClaim]:
        label = f"{one.source.title} (related: {one.concept})" if one.concept else one.source.title
        claims: list[PourClaim] = []
        for excerpt in chosen:
            repeats = self._with_repeats(excerpt)
            excerpt = one.statements[excerpt.span.start] if len(repeats) > 1 else excerpt
            quotes, text = [quote_of(repeat) for repeat in (excerpt, *repeats[1:])], excerpt.one_line or excerpt.text
            if claims and len(quotes) == len(claims[-1].quotes) == 1:
                follows = chosen[0].span.stop == excerpt.span.start and chosen[0].passage.block == excerpt.passage.block
                before = claims.pop()
                text, quotes = before.text + (" " if follows else OMISSION) + text, before.quotes + quotes
            claims.append(PourClaim(text, quotes, "" if claims else label, one.source.date, one.source.facts.author))
        if (code := chosen[-1].code) and chosen[-1].one_line is None and claims[-1].text.endswith(chosen[-1].text):
            claims[-1] = replace(claims[-1], code=code.text.strip("\n"), language=safe_label(code.language))
        return claims

    def _timeline(self) -> list[PourClaim]:
        """One line for each dated note: what it decided or changed, or else its best excerpt."""
        changes = [side for conflict in self._conflicts for side in (conflict.later, conflict.earlier)]
        events = []
        for one in (*self._core, *(one for one in self._found if not one.is_core)):
            marked = [event for event in (*self._decisions, *changes) if event.source is one.source]
            own = [event.excerpt if event.leans else event for event in marked] + list(
                one.excerpts if one.is_core else ()
            )
            event = next((event for event in own if event.one_line), None)
            if one.source.date and event:
                events.append(dated_claim(event.one_line or "", [event]))
            elif one.source.date and one.is_core and one.dwells:
                events.append(PourClaim("", [_pointer(one)], f"{one.source.date}, {one.source.title}", one.source.date))
        events = sorted(events[:_MOST_DATES], key=lambda claim: claim.date or "")
        return events if len({claim.date for claim in events}) > 1 else []

    def _key_decisions(self) -> list[PourClaim]:
        claims: list[PourClaim] = []
        said: list[Statement] = []
        for decision in self._decisions:
            if len(claims) < _MOST_DECISIONS and not any(decision.overlaps(other) for other in said):
                repeats = self._relations.alike(decision)[1:]
                evidence = [decision if repeats else decision.excerpt, *repeats]
                claims.append(dated_claim(evidence[0].one_line or decision.text, evidence, with_author=True))
                said += evidence
        return sorted(claims, key=lambda claim: claim.date or "~")


def _by_relevance(one: FoundNote) -> tuple[bool, bool, bool, float]:
    """Notes about the topic, then own writing before clippings, then by rank."""
    return not one.is_about, not one.dwells, not one.source.facts.curated, -one.hit.score


def _by_best_answer(one: FoundNote) -> tuple[bool, bool, float]:
    """Of notes that match equally well, those that have the most to say in words."""
    return not one.dwells, not one.source.facts.curated, -(_best_answer(one) + 2 * one.hit.score + one.is_about)


def _best_answer(one: FoundNote) -> float:
    answers = (worth for excerpt, worth in one.excerpts.items() if excerpt.one_line and not is_story(excerpt))
    return max(answers, default=0)


def _names(statement: Statement) -> set[str]:
    return {term for name in names_in(re.sub(r"`[^`]*`", "", statement.text)) for term in terms(name)} - GENERIC


def _pointer(one: FoundNote) -> PourQuote:
    return PourQuote(one.source.key, one.source.path, one.hit.lines, "", False, one.source.date)
