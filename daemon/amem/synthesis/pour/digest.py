"""A pour with no model: a reading list, with the dates, decisions and differing figures that the notes state."""

import re
from collections.abc import Sequence
from dataclasses import replace

from amem.evidence.values import values_in
from amem.synthesis.pour.relevance import FoundNote
from amem.synthesis.pour.results import Contradiction, PourClaim, PourQuote, Sections
from amem.synthesis.reading.decisions import is_announced
from amem.synthesis.reading.key_passages import key_command, key_passage
from amem.synthesis.reading.relations import Disagreement, disagreements
from amem.synthesis.reading.statements import Statement
from amem.text.vague_words import GENERIC, stems
from amem.text.words import terms, words
from vault_schema.fences import safe_label
from vault_schema.research_md import readable

_MOST_LISTED = 10
_FILLED_UP_TO = 6  # with notes that are mainly about something else
_MOST_NAMED = 8
_MOST_DECISIONS = 12
_SENTENCES_OF_A_DECISION = 4
_MOST_CONTRADICTIONS = 10
_PLENTY = 4
_MOST_EVENTS = 8
_FURNITURE = GENERIC | stems("document transcript content")
_BRACKETED = re.compile(r"\([^()]*\)|`[^`]*`")


def quote_of(statement: Statement) -> PourQuote:
    exact = statement.is_exact and statement.code is None
    text = statement.passage.text if exact else statement.text
    source, place = statement.source, statement.citation
    return PourQuote(source.key, source.path, (place.first_line, place.last_line), text, exact, source.date)


def dated_claim(text: str, evidence: Sequence[Statement]) -> PourClaim:
    """Dated by the first source that says it."""
    source = min((one.source for one in evidence), key=lambda source: source.date or "~")
    author = source.facts.author
    label = ", ".join(filter(None, (source.date_label or source.title, author)))
    return PourClaim(text, [quote_of(one) for one in evidence], label, source.date, author)


def side_of_conflict(statement: Statement) -> PourClaim:
    """By its title, since its author may only quote the view. A day of clipping does not tell which is the later."""
    claim, source = dated_claim(statement.one_line or statement.text, [statement]), statement.source
    is_dated = source.date and not source.is_dated_by_clipping and source.date not in source.title
    return replace(claim, label=f"{source.date}, {source.headline}" if is_dated else source.headline)


def _contradiction(conflict: Disagreement) -> Contradiction:
    sides = [side_of_conflict(conflict.earlier), side_of_conflict(conflict.later)]
    later = conflict.later.source.key if conflict.supersedes else None
    return Contradiction(conflict.kind, conflict.description, sides, later)


class Digest:
    def __init__(self, found: list[FoundNote], said: Sequence[PourQuote] = ()) -> None:
        """`said` is what the reader has been shown already."""
        self.notes = sorted(found, key=_by_relevance)
        self._is_refinement = bool(said)
        self._said = {(quote.entry, quote.lines[0], quote.text) for quote in said}
        core = [one for one in self.notes if one.is_core]
        relevant = {statement for one in core for statement in one.relevant if not self._is_said(statement)}
        everything = [statement for one in core for statement in one.statements]
        self._conflicts = [one for one in disagreements(everything) if relevant & {one.earlier, one.later}]
        reversals = [one.later for one in self._conflicts if one.kind == "decision"]
        marked = [decision for one in core for decision in one.decisions if decision in relevant]
        decisions = {one.text: one for one in (*reversals, *marked)}
        self._decisions = list(decisions.values())[:_MOST_DECISIONS]
        self._core = core

    def sections(self) -> Sections:
        annotated = {one: claim for one in self._core if (claim := self._annotation(one))}
        annotated = {one: claim for one, claim in annotated.items() if one.dwells and not one.is_log} or annotated
        if not annotated:
            # Passing mentions are worth reading only where there is nothing else.
            annotated = {one: claim for one in self._core[:_PLENTY] if (claim := self._mention(one))}
        # Copies of one page give the same passage.
        firsts = {(claim.text, claim.code): one for one, claim in reversed(annotated.items())}
        annotated = {one: claim for one, claim in annotated.items() if firsts[claim.text, claim.code] is one}
        listed = [one for at, one in enumerate(annotated) if at < (_MOST_LISTED if one.is_about else _FILLED_UP_TO)]
        linked = [claim for one in self.notes if one.is_neighbour and (claim := self._annotation(one))]
        items = [_whole_item(one, note) for one in self._decisions for note in self._core if note.source is one.source]
        decisions = [dated_claim(" ".join(one.text for one in item), item) for item in items]
        sections = Sections(
            summary=[[claim] for claim in (*map(annotated.__getitem__, listed), *linked[:_PLENTY])],
            timeline=[] if self._is_refinement else _timeline(self._core),
            decisions=sorted(decisions, key=lambda claim: claim.date or "~"),
            contradictions=[_contradiction(conflict) for conflict in self._conflicts[:_MOST_CONTRADICTIONS]],
        )
        return replace(sections, also=self._the_rest(sections))

    def _the_rest(self, sections: Sections) -> list[PourClaim]:
        """Names the notes on the topic that nothing quotes: there was no room, or they have no sentence to show."""
        quoted = {*sections.quoted(), *(entry for entry, _, _ in self._said)}
        core = [one for one in self._core if not one.is_log or not quoted]
        named = [one for one in core if one.is_about or one.headings or not quoted]
        named += (one for one in self.notes if one.is_neighbour)
        shown = {_title_key(one) for one in self.notes if one.source.key in quoted}
        rest = list({_title_key(one): one for one in named if _title_key(one) not in shown}.values())
        return [PourClaim("", [_pointer(one)], one.source.headline) for one in rest[:_MOST_NAMED]]

    def marked(self, one: FoundNote) -> list[Statement]:
        """What another writer must not miss in this note."""
        sides = (side for conflict in self._conflicts for side in (conflict.earlier, conflict.later))
        own = [statement for statement in (*sides, *self._decisions) if statement.source is one.source]
        return own + key_passage(one.statements, one.relevant, one.topic, is_about=one.is_about)

    def _is_said(self, statement: Statement) -> bool:
        quote = quote_of(statement)
        return (quote.entry, quote.lines[0], quote.text) in self._said

    def _annotation(self, one: FoundNote) -> PourClaim | None:
        outdated = {conflict.earlier for conflict in self._conflicts if conflict.supersedes}
        current = [part for part in one.statements if part not in outdated and not self._is_said(part)]
        relevant = set(one.relevant or (one.statements if one.is_neighbour else ()))
        candidates = [part for part in current if part in relevant]
        shown = key_passage(current, candidates, one.topic, is_about=one.is_about or one.is_neighbour)
        command = key_command(one.source, one.statements, one.topic)
        # Below any other words than its own lead-in or heading, code would seem to answer them.
        if (
            command is None
            or command.code is None
            or self._is_said(command)
            or (shown and not shown[-1].leads_to(command))
        ):
            return _listing(one, shown) if shown else None
        claim = _listing(one, shown)
        return replace(
            claim,
            text=f"{claim.text} {'' if command.text == one.source.title else command.text}".strip(),
            quotes=[*claim.quotes, quote_of(command)],
            code=command.code.text.strip("\n"),
            language=safe_label(command.code.language),
        )

    def _mention(self, one: FoundNote) -> PourClaim | None:
        pointed = (part for part in one.direct if one.topic.is_main_point(part.text))
        said = (part for part in pointed if part.stands_alone and not self._is_said(part))
        return next((_listing(one, [part]) for part in said), None)


def _whole_item(decision: Statement, note: FoundNote) -> list[Statement]:
    """An item under a heading such as `Decisions` may first tell the matter, and only then what was decided."""
    block = decision.passage.block
    if block.kind != "item" or is_announced(decision) or decision not in note.decisions:
        return [decision]
    return [one for one in note.statements if one.passage.block == block][:_SENTENCES_OF_A_DECISION]


def _title_key(one: FoundNote) -> tuple[str, ...]:
    """The same for copies of a page, whose titles differ in punctuation or by an id in brackets."""
    return tuple(words(_BRACKETED.sub("", one.source.title)))


def _listing(one: FoundNote, shown: list[Statement]) -> PourClaim:
    source = one.source
    # In a note on something else, the passage may speak of what its heading names.
    heading = readable(shown[0].passage.heading) if shown and not one.is_about else ""
    is_telling = bool(set(terms(heading)) - _FURNITURE - source.title_terms)
    text, quotes = " ".join(part.unlabelled for part in shown), list(map(quote_of, shown))
    facts = source.headline, source.date, source.facts.author
    section, in_passing = heading if is_telling else "", not (one.dwells or one.is_neighbour)
    return PourClaim(text, quotes, *facts, clipped=source.is_dated_by_clipping, section=section, in_passing=in_passing)


def _timeline(notes: list[FoundNote]) -> list[PourClaim]:
    """Sentences on the topic that name their own day, and what the owner's minutes and daily notes say on it."""
    events: dict[str, PourClaim] = {}
    for one in notes:
        telling = [part for part in one.direct if part.stands_alone and one.topic.is_main_point(part.text)]
        dated = [(day, part) for part in telling if (day := _stated_day(part))]
        if one.source.is_minutes and one.source.date:
            dated += [(one.source.date, part) for part in telling if part not in one.decisions][:1]
        for day, part in dated:
            events.setdefault(day, PourClaim(part.unlabelled, [quote_of(part)], day, day))
    return sorted(list(events.values())[:_MOST_EVENTS], key=lambda claim: claim.label) if len(events) > 1 else []


def _stated_day(statement: Statement) -> str | None:
    """Its one date, if that has a year and a month. One in brackets mostly dates a source."""
    dates = [value for value in values_in(_BRACKETED.sub("", statement.text)) if value.measure == "date"]
    if len(dates) != 1 or None in dates[0].parts[:2]:
        return None
    return "-".join(f"{part:02}" for part in dates[0].parts if part)


def _by_relevance(one: FoundNote) -> tuple[bool, bool, bool, bool, float]:
    """Notes about the topic, then own writing before clippings, then by rank."""
    return one.is_neighbour, not one.is_about, not one.dwells, not one.source.facts.curated, -one.hit.score


def _pointer(one: FoundNote) -> PourQuote:
    return PourQuote(one.source.key, one.source.path, one.hit.lines, "", False, one.source.date)
