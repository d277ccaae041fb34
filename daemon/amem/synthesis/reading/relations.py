"""Which statements of different sources say the same, and which give one thing two values.

Words cannot show more than that. When in doubt, two statements are about different things.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Literal

from amem.evidence.values import VALUE, Value, read_value, values_in
from amem.evidence.verify import DENIAL
from amem.search.facts import is_dated_by_clipping
from amem.synthesis.reading.decisions import is_decision, reverses
from amem.synthesis.reading.statements import Statement
from amem.text import wording
from amem.text.copies import common_share, contained_share
from amem.text.vague_words import GENERIC, LINKING
from amem.text.words import terms

_SAME_WORDING = 0.7
_FEWEST_SHARED = 4
_SAME_CONTEXT = 0.3
_MOST_COMPARED = 40
_CHANGED = r"(?:raised|lowered|increased|reduced|moved|changed|set|postponed|upgraded)"
_HAS = r"(?:is|are|has|runs|requires?|costs?|holds?|lasts?|expires?|ships|starts|ends|defaults to)"
_GIVES_VALUE = (
    re.compile(r"We (?:decided|agreed) to (?:keep|set|limit|cap) (?P<thing>.+) (?:for|to|at) (?P<rest>.+)"),
    re.compile(rf"We {_CHANGED} (?P<thing>.+?)(?: from .+)? to (?P<rest>.+)"),
    re.compile(rf"(?P<thing>.+?) (?:was|were|has been) {_CHANGED}(?: from .+)? to (?P<rest>.+)"),
    re.compile(rf"(?P<thing>.+?) (?:now )?{_HAS} (?P<rest>.+)"),
)
_REASON = re.compile(r",? (?:because|since|due to|after the)\b.*")
_UNSURE = re.compile(r"\b(?:if|unless|when|would|could|least|most|over|under|than|up to|example)\b", re.I)
_NAME = re.compile(r"(?<= )[A-Z][a-z]|[a-z][A-Z]")


@dataclass(frozen=True)
class Disagreement:
    kind: Literal["number", "date", "version", "decision"]
    earlier: Statement  # by date, where both have one
    later: Statement
    description: str

    @property
    def supersedes(self) -> bool:
        """The day on which a page was clipped does not tell which is newer."""
        before, after = self.earlier.source, self.later.source
        return bool(before.date and after.date and before.date < after.date) and not any(
            is_dated_by_clipping(one.entry, one.facts) for one in (before, after)
        )


def disagreements(statements: Sequence[Statement]) -> list[Disagreement]:
    ordered = sorted(statements, key=lambda one: one.source.date or "~")
    return [*_different_values(ordered), *_reversals(ordered)]


def _different_values(statements: Sequence[Statement]) -> Iterator[Disagreement]:
    # Sentences that differ in nothing but their value.
    cases: dict[tuple[object, ...], list[tuple[Statement, str, Value]]] = defaultdict(list)
    for statement in statements:
        if statement.source.entry.kind != "daily" and (given := _given_value(statement.text)):
            thing, rest, value = given
            cases[frozenset(terms(thing)), rest, value.measure].append((statement, thing, value))
    for case in cases.values():
        found: dict[frozenset[object], Disagreement] = {}
        for (one, thing, before), (other, _, after) in combinations(case[:_MOST_COMPARED], 2):
            if not before.agrees_with(after) and _is_one_thing(one, other, thing):
                description = f"Another {before.kind}: {before.shown} against {after.shown}"
                found[frozenset((before.parts, after.parts))] = Disagreement(before.kind, one, other, description)
        # A figure that differs in note after note is a log.
        if len(found) == 1:
            yield from found.values()


def _given_value(sentence: str) -> tuple[str, frozenset[str], Value] | None:
    """The thing, the other words, and the value, of a sentence such as `The cache TTL is 300 seconds`."""
    text = _REASON.sub("", sentence).removeprefix("Update: ")
    if not VALUE.search(text) or DENIAL.search(text) or _UNSURE.search(text) or wording.HEDGE.search(text):
        return None
    found = next(filter(None, (pattern.fullmatch(text) for pattern in _GIVES_VALUE)), None)
    if found is None or wording.leans(text) or not terms(found["thing"]):
        return None
    values = list(VALUE.finditer(found["rest"]))
    if len(values) != 1:
        return None
    return found["thing"], frozenset(terms(VALUE.sub("", found["rest"]))) - LINKING, read_value(values[0])


def _is_one_thing(one: Statement, other: Statement, thing: str) -> bool:
    """Two pages may each give `the default port` of a different program. The owner's dated notes are one story."""
    if not _may_disagree(one, other):
        return False
    in_both_titles = one.source.title_terms & other.source.title_terms >= set(terms(thing))
    is_own = all(side.source.date and not side.source.facts.clipping for side in (one, other))
    headings = {side.passage.heading for side in (one, other) if side.passage.heading not in ("", side.source.title)}
    return bool(_NAME.search(thing)) or in_both_titles or (is_own and len(headings) < 2)


def _may_disagree(one: Statement, other: Statement) -> bool:
    mine, theirs = ({name.casefold() for name in side.source.facts.projects} for side in (one, other))
    return one.source.origin != other.source.origin and not (mine and theirs and mine.isdisjoint(theirs))


def _reversals(statements: Sequence[Statement]) -> Iterator[Disagreement]:
    dated = [one for one in statements if one.source.date and not one.source.facts.clipping]
    for decision in list(filter(is_decision, dated))[:_MOST_COMPARED]:
        for later in dated:
            found = Disagreement("decision", decision, later, "A reversed decision")
            if found.supersedes and reverses(later, decision) and _may_disagree(decision, later):
                yield found
                break


def figures(statement: Statement) -> frozenset[tuple[object, ...]]:
    """Amounts that seldom recur by chance: those with a unit, and large ones."""
    amounts = (value for value in values_in(statement.text) if value.kind == "number")
    return frozenset(
        (value.measure, *value.parts)
        for value in amounts
        if re.search(r"\d", value.shown) and (value.measure or re.search(r"[\d,]{3}|\d ?[a-zA-Z]", value.shown))
    )


def agreements(statements: Sequence[Statement]) -> list[list[Statement]]:
    """Groups with one statement for each source, which share a figure or their wording with the first."""
    groups: list[list[Statement]] = []
    by_key: dict[object, list[list[Statement]]] = defaultdict(list)
    for statement in statements:
        keys = [*figures(statement), *sorted(statement.terms - GENERIC, key=lambda term: (-len(term), term))[:4]]
        near = (group for key in keys for group in by_key[key][:_MOST_COMPARED])
        others = (group for group in near if all(one.source is not statement.source for one in group))
        if group := next((group for group in others if _say_the_same(group[0], statement)), None):
            group.append(statement)
        else:
            groups.append([statement])
            for key in keys:
                by_key[key].append(groups[-1])
    return [group for group in groups if len(group) > 1]


def _say_the_same(one: Statement, other: Statement) -> bool:
    mine, theirs = ({term for term in side.terms - LINKING if not term.isdigit()} for side in (one, other))
    if len(mine & theirs) < 2:
        return False
    if any(bool(cue.search(one.text)) != bool(cue.search(other.text)) for cue in (DENIAL, wording.HEDGE)):
        return False
    # `A is faster than B` has the words of its opposite.
    if mine == theirs and " than " in one.text and terms(one.text) != terms(other.text):
        return False
    # A word more is a rewording. In a short sentence, one word in the place of another is a different claim.
    fewest = _FEWEST_SHARED if mine <= theirs or theirs <= mine else 2 * _FEWEST_SHARED
    if common_share(mine, theirs) >= _SAME_WORDING and len(mine & theirs) >= fewest:
        return [value.parts for value in values_in(one.text)] == [value.parts for value in values_in(other.text)]
    first, second = figures(one), figures(other)
    shares_figures = bool(first and second) and (first <= second or second <= first)
    return shares_figures and contained_share(mine - GENERIC, theirs - GENERIC) >= _SAME_CONTEXT
