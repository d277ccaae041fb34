"""Which statements of different sources say the same, and which contradict each other.

A contradiction is reported only where it can be shown. When in doubt, two statements are about different things.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Literal

from amem.evidence.choices import read_choice
from amem.evidence.clauses import Clause, differing_values, names_in, read_clauses, same_matter
from amem.evidence.values import Value
from amem.synthesis.reading.decisions import is_decision
from amem.synthesis.reading.sources import CitedSource
from amem.synthesis.reading.statements import Statement
from amem.text import wording
from amem.text.copies import common_share
from amem.text.passages import is_lead_in
from amem.text.vague_words import GENERIC, LINKING, stems
from amem.text.words import terms

Kind = Literal["number", "date", "version", "negation", "decision"]
MAX_CONFLICTS = 200
_RAREST_TERMS = 3
_MOST_PARTNERS = 40
_ALIKE_SHARE = 0.7
_SERIES_VALUES = 4
_SETTINGS = stems("staging production development sandbox local linux macos windows android ios mobile desktop")
# Verbs that allow only one answer: a site is hosted in one place, while a link can be added to two.
_ONE_PLACE = re.compile(r"\b(?:host|store|keep|deploy|build|write|run|use|manage|move|migrate|hold|base|go|chose)\b")
_OWN_PAST = re.compile(r"\bwe (?!moved|pushed|postponed|rescheduled|decided|agreed|changed)(?:\w+ed|met|had)\b", re.I)


@dataclass(frozen=True)
class Disagreement:
    kind: Kind
    earlier: Statement  # by date, where both have one
    later: Statement
    values: tuple[str, ...] = ()

    @property
    def supersedes(self) -> bool:
        before, after = self.earlier.source.date, self.later.source.date
        return bool(before and after and before < after)

    @property
    def description(self) -> str:
        if self.values:
            return f"Another {self.kind}: {self.values[0]} against {self.values[1]}"
        return "A reversed decision" if self.kind == "decision" else "One source denies what the other says"


class Relations:
    def __init__(self, statements: Sequence[Statement], subject: frozenset[str] = frozenset()) -> None:
        """`subject` holds the terms of the topic, which every source is taken to be about."""
        self._subject = subject
        self._names: dict[CitedSource, frozenset[str]] = {}
        self._groups: dict[Statement, list[Statement]] = {}
        self._decisions = {statement for statement in statements if is_decision(statement)}
        self._assertions = set(filter(_is_assertion, statements))
        self._mentions = Counter((one.source, term) for one in statements for term in one.terms & subject)
        conflicts = []
        for one, other in _candidate_pairs(statements, self._decisions):
            if (one.source.date or "") > (other.source.date or "~"):
                one, other = other, one
            if conflict := self._conflict(one, other):
                conflicts.append(conflict)
            elif _are_alike(one, other) and not self._differ_in_setting(one, other):
                self._merge(one, other)
        self.conflicts = self._without_repeats(_without_series(conflicts))[:MAX_CONFLICTS]

    def alike(self, statement: Statement) -> list[Statement]:
        """The statement, then those of other sources that say the same."""
        return [statement, *(other for other in self._groups.get(statement, ()) if other is not statement)]

    def is_decision(self, statement: Statement) -> bool:
        return statement in self._decisions

    def _merge(self, one: Statement, other: Statement) -> None:
        mine, theirs = self._groups.get(one, [one]), self._groups.get(other, [other])
        apart = {member.source for member in mine}.isdisjoint(member.source for member in theirs)
        if apart and _are_alike(mine[0], theirs[0]):
            self._groups.update(dict.fromkeys(group := mine + theirs, group))

    def _without_repeats(self, conflicts: list[Disagreement]) -> list[Disagreement]:
        """One conflict for each pair of positions: the one that ends in the latest word on the matter."""
        kept: dict[frozenset[Statement], Disagreement] = {}
        for conflict in sorted(conflicts, key=lambda found: found.later.source.date or ""):
            kept[frozenset(self._groups.get(side, [side])[0] for side in (conflict.earlier, conflict.later))] = conflict
        return list(kept.values())

    def _conflict(self, one: Statement, other: Statement) -> Disagreement | None:
        if one.source.origin == other.source.origin and not one.source.entry.origin:
            return None
        found = None
        if one in self._assertions and other in self._assertions:
            found = self._clash(one, other)
        if one in self._decisions and other in self._decisions and not (found and found.values):
            return Disagreement("decision", one, other) if found or self._is_reversal(one, other) else None
        return found

    def _clash(self, one: Statement, other: Statement) -> Disagreement | None:
        for mine, theirs in product(_own_clauses(one), _own_clauses(other)):
            if mine.denied == theirs.denied and not (mine.values and theirs.values):
                continue
            if not same_matter(mine, theirs, self._understood(one), self._understood(other)):
                continue
            differences = differing_values(mine, theirs)
            if mine.denied != theirs.denied:
                same_subject = mine.order[0] in theirs.order[:2] or theirs.order[0] in mine.order[:2]
                specific = same_subject and (len(mine.terms & theirs.terms) > 1 or bool(mine.names & theirs.names))
                clash = specific and not differences and len(mine.values) == len(theirs.values)
                found = Disagreement("negation", one, other) if clash else None
            else:
                found = None if mine.denied else _value_conflict(one, other, mine, differences)
            if found and self._share_a_subject(one, other, mine, theirs):
                return found
        return None

    def _understood(self, statement: Statement) -> frozenset[str]:
        """Terms that the statement may leave unsaid: its title, its heading, and topic words that its note repeats."""
        return _around(statement).union(term for term in self._subject if self._mentions[statement.source, term] > 1)

    def _share_a_subject(self, one: Statement, other: Statement, mine: Clause, theirs: Clause) -> bool:
        """Whether both speak of one thing. Two notes may each give `the default port` of a different program."""
        first, second = one.source, other.source
        common = mine.terms & theirs.terms
        if self._differ_in_setting(one, other):
            return False
        if common & (self._names_of(first) | self._names_of(second) | mine.names | theirs.names):
            return True
        if self._own_name(one, second) and self._own_name(other, first):
            return False
        titles = (first.title_terms | second.title_terms | self._subject) - GENERIC
        return bool(common & titles) or len(common) > 2 or bool(first.date and second.date)

    def _differ_in_setting(self, one: Statement, other: Statement) -> bool:
        projects = [{name.casefold() for name in side.source.facts.projects} for side in (one, other)]
        settings = [(side.terms & _SETTINGS) or (_around(side) & _SETTINGS) for side in (one, other)]
        return any(mine and theirs and mine.isdisjoint(theirs) for mine, theirs in (projects, settings))

    def _own_name(self, statement: Statement, other: CitedSource) -> bool:
        """Whether its title or heading names something that the other source never mentions."""
        headed = statement.source.title_terms.union(terms(statement.passage.heading)) - GENERIC
        return bool((headed & self._names_of(statement.source)) - other.vocabulary)

    def _names_of(self, source: CitedSource) -> frozenset[str]:
        """Words that the source's sentences only ever write with a capital, and that are not merely their first."""
        if source not in self._names:
            texts = [text for text, _ in source.document.as_read]
            inner = {term for text in texts for name in names_in(text) for term in terms(name)}
            opening = {term for text in texts for term in terms(text.partition(" ")[0])} & source.title_terms
            lower = set(terms(" ".join(word for text in texts for word in text.split() if word.islower())))
            self._names[source] = frozenset((inner | opening) - lower)
        return self._names[source]

    def _is_reversal(self, one: Statement, other: Statement) -> bool:
        first, second = read_choice(one.text), read_choice(other.text)
        same_purpose = bool(first.purpose and second.purpose) and (
            first.purpose <= second.purpose or second.purpose <= first.purpose
        )
        if (first.purpose and second.purpose and not same_purpose) or self._differ_in_setting(one, other):
            return False
        # One person's choices in undated notes belong to different jobs, unless they say otherwise.
        one_story = bool(one.source.date and other.source.date) or not any(
            re.search(r"\bI\b", side.text) for side in (one, other)
        )
        for taken, left in ((first, second), (second, first)):
            if taken.chosen and taken.chosen <= left.chosen:
                continue
            if _overlap(taken.chosen, left.given_up) and (one_story or same_purpose):
                return True
            if _overlap(taken.chosen, left.passed_over) and one_story and (same_purpose or not left.purpose):
                return True
        if first.chosen and second.chosen and first.purpose and first.purpose == second.purpose:
            return one_story and first.chosen.isdisjoint(second.chosen)
        return one_story and _swaps_a_name(one, other)


def _overlap(chosen: frozenset[str], left: frozenset[str]) -> bool:
    return bool(chosen and left) and (chosen <= left or left <= chosen)


def _swaps_a_name(one: Statement, other: Statement) -> bool:
    """`… to host the site on Netlify`, then `… to host the site on Vercel`."""
    if not _ONE_PLACE.search(one.text):
        return False
    for mine, theirs in product(read_clauses(one.text)[:1], read_clauses(other.text)[:1]):
        for clause, rival, side in ((mine, theirs, one), (theirs, mine, other)):
            own = clause.terms - rival.terms
            if not own or not own <= clause.names or clause.order[0] in own or own & read_choice(side.text).purpose:
                return False
        return len(mine.terms & theirs.terms) > 1 and mine.denied == theirs.denied and mine.values == theirs.values
    return False


def _value_conflict(
    one: Statement, other: Statement, clause: Clause, differences: list[tuple[int, Value, Value]]
) -> Disagreement | None:
    # Two differences make two cases, such as the figures of two years.
    if len(differences) != 1 or differences[0][0] < clause.labels:
        return None
    _, mine, theirs = differences[0]
    if mine.kind == "date" and _OWN_PAST.search(one.text) and _OWN_PAST.search(other.text):
        return None
    return Disagreement(mine.kind if mine.kind == theirs.kind else "version", one, other, (mine.shown, theirs.shown))


def _is_assertion(statement: Statement) -> bool:
    text = statement.text
    if is_lead_in(text) or "://" in text or (statement.leans and not re.match(r"(?i)(?:but|so|however|now)\b", text)):
        return False
    return not (wording.SUPPOSES.search(text) or wording.EPISODE.search(text) or wording.POINTS_AWAY.search(text))


def _own_clauses(statement: Statement) -> list[Clause]:
    clauses = read_clauses(statement.text)
    return [clause for clause in clauses if clause.has_subject and (clause is clauses[0] or len(clause.terms) > 1)]


def _around(statement: Statement) -> frozenset[str]:
    source = statement.source
    return source.title_terms.union(terms(" ".join((statement.passage.heading, *source.facts.projects))))


def _are_alike(one: Statement, other: Statement) -> bool:
    if common_share(one.terms, other.terms) < 1 / 3:
        return False
    if not all(side.whole and not side.leans and len(side.terms) > 2 for side in (one, other)):
        return False
    if (one.code and one.code.text.split()) != (other.code and other.code.text.split()):
        return False
    mine, theirs = _whole(one), _whole(other)
    if len(mine.values) != len(theirs.values) or mine.denied != theirs.denied:
        return False
    if not all(a.measure == b.measure and a.agrees_with(b) for a, b in zip(mine.values, theirs.values, strict=True)):
        return False
    if any(bool(cue.search(one.text)) != bool(cue.search(other.text)) for cue in (wording.HEDGE, wording.SUPPOSES)):
        return False
    common, every = mine.terms & theirs.terms, mine.terms | theirs.terms
    # A word more is a rewording; one word in the place of another is a different claim.
    understood = every - mine.names - theirs.names if len(common) > 4 else frozenset()
    return (
        common_share(mine.terms, theirs.terms) >= _ALIKE_SHARE
        and same_matter(mine, theirs, _around(one) | understood, _around(other) | understood)
        and (mine.order[0] == theirs.order[0] or bool(mine.values) or not re.search(r"\b(?:than|over)\b", one.text))
    )


def _whole(statement: Statement) -> Clause:
    clauses = read_clauses(statement.text)
    order = tuple(term for clause in clauses for term in clause.order)
    return Clause(
        order,
        frozenset(order),
        frozenset(term for clause in clauses for term in clause.binding),
        frozenset(term for clause in clauses for term in clause.names),
        tuple(value for clause in clauses for value in clause.values),
        0,
        any(clause.denied for clause in clauses),
    )


def _candidate_pairs(
    statements: Sequence[Statement], decisions: set[Statement]
) -> Iterator[tuple[Statement, Statement]]:
    """Statements of different sources that share one of their rarest shared terms. Linear in their number."""
    own = [sorted(term for term in one.terms - LINKING if not term.isdigit()) for one in statements]
    holders: dict[str, list[int]] = defaultdict(list)
    for number, held in enumerate(own):
        for term in held:
            holders[term].append(number)
    spread = {term: len({statements[at].source for at in numbers}) for term, numbers in holders.items()}
    pairs = set()
    for number, one in enumerate(statements):
        shared = sorted((term for term in own[number] if spread[term] > 1), key=lambda term: len(holders[term]))
        for term in shared if one in decisions else shared[:_RAREST_TERMS]:
            for partner in holders[term][:_MOST_PARTNERS]:
                other = statements[partner]
                if other.source is one.source:
                    continue
                enough = min(len(own[number]), len(own[partner]), 4) / 2
                if len(other.terms.intersection(shared)) >= enough or (one in decisions and other in decisions):
                    pairs.add((min(number, partner), max(number, partner)))
    return ((statements[first], statements[second]) for first, second in sorted(pairs))


def _without_series(conflicts: list[Disagreement]) -> list[Disagreement]:
    """A figure that differs in note after note, or from one daily note to the next, is a log and no dispute."""
    rivals: dict[Statement, set[str]] = defaultdict(set)
    for conflict in conflicts:
        for side in (conflict.earlier, conflict.later):
            rivals[side].update(conflict.values)
    daily = Counter(side for side in rivals if side.source.entry.kind == "daily")
    return [
        conflict
        for conflict in conflicts
        if all(len(rivals[side]) + daily[side] < _SERIES_VALUES for side in (conflict.earlier, conflict.later))
    ]
