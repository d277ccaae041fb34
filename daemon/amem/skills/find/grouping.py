"""The rule that groups notes when no judge has seen them. It puts precision first.

The links between similar notes are cut into neighbourhoods of bounded size, so that a save can only reach so far.
Average linkage then groups the notes of each.
"""

import heapq
from collections import Counter
from collections.abc import Callable, Container, Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from amem.skills.find.origins import Member, find_origins
from amem.skills.find.profile import COMMAND_MARK
from amem.skills.find.vectors import SAME, common_ground
from amem.text.words import terms

NEIGHBOURHOOD_NOTES = 48
# How alike the notes of a group must be on average, in times the common ground that they need.
LIKENESS_PER_GROUND = 3.4
_CLOSER = 1.7
# Three notes on one subject share more words by chance than a larger group does, so they must be close or share more.
_TRIO_LIKENESS, _TRIO_GROUND = 5, 1.6
_MOST_STUDY_NOTES = 4
_FEWEST_TEMPLATE_RUNS, _TEMPLATE_SHARE = 8, 0.25


def neighbourhood(start: int, links: Callable[[int], dict[int, int]], elsewhere: Container[int] = ()) -> list[int]:
    """The largest single-linkage cluster around `start` that is within the size limit.

    `elsewhere` holds notes known to be in other neighbourhoods, which only shortens the search.
    """
    reached, seen = [start], {start}
    frontier: list[tuple[int, int, int, int]] = []
    weakest: tuple[int, ...] = ()
    size = 1
    while True:
        newest = reached[-1]
        for other, strength in links(newest).items():
            if other not in seen:
                heapq.heappush(frontier, (-strength, min(newest, other), max(newest, other), other))
        while frontier and frontier[0][3] in seen:
            heapq.heappop(frontier)
        if not frontier:
            return reached
        link = heapq.heappop(frontier)
        # What was reached so far is a cluster if every link within it is stronger than the best link out.
        if link[:3] > weakest:
            weakest, size = link[:3], len(reached)
        if len(reached) == NEIGHBOURHOOD_NOTES or link[3] in elsewhere:
            return reached[:size]
        reached.append(link[3])
        seen.add(link[3])


class _Join(NamedTuple):
    members: list[Member]
    likeness: float = SAME  # of its two parts
    parts: tuple["_Join", ...] = ()


def group_notes(members: Sequence[Member], similarity: float) -> Iterator[list[Member]]:
    """Groups of two or more. Copies follow their original, so that they do not outvote other notes."""
    least = similarity * SAME * LIKENESS_PER_GROUND
    families: dict[Member, list[Member]] = {}
    for origin in find_origins(members).groups:
        for member in origin:
            # Two notes from one long page may be about different jobs.
            first = next((m for m in origin if m in families and m.likeness(member) >= least), member)
            families.setdefault(first, []).append(member)
    untested = _average_linkage(list(families), least)
    while untested:
        join = untested.pop()
        if join.parts and (_has_closer_core(join) or not is_one_job(join.members, similarity)):
            untested += join.parts
        elif len(notes := [note for first in join.members for note in families[first]]) > 1:
            yield notes


def is_one_job(members: Sequence[Member], similarity: float) -> bool:
    """Most of the notes have one word in their titles or run one command, and all have more than one word in common."""
    marks = Counter(
        term
        for member in members
        for term in {*terms(member.entry.title), *(term for term in member.vector if term[0] == COMMAND_MARK)}
        if term in member.vector
    )
    is_agreed = max(marks.values(), default=0) >= len(members) * 2 / 3
    least = similarity * SAME
    if len(members) <= 3 and min(a.likeness(b) for a, b in combinations(members, 2)) < least * _TRIO_LIKENESS:
        least *= _TRIO_GROUND
    has_ground = is_agreed and common_ground([member.vector for member in members]) >= least
    return has_ground and not (_study_code(members) or _share_a_template(members))


def _study_code(members: Sequence[Member]) -> bool:
    """A few notes of source code with nothing to run or configure are most often exercises or a reference."""
    return len(members) <= _MOST_STUDY_NOTES and 2 * sum(member.facts.is_only_source for member in members) > len(
        members
    )


def _share_a_template(members: Sequence[Member]) -> bool:
    """People word one job differently. Text that all of them have word for word came from a template."""
    # The shortest two mostly tell that there is none, which spares reading the others.
    one, other, *_ = sorted(members, key=lambda member: member.facts.chars)
    if len(one.prose_runs & other.prose_runs) < _FEWEST_TEMPLATE_RUNS:
        return False
    runs = [member.prose_runs for member in members]
    return len(set.intersection(*runs)) >= max(_FEWEST_TEMPLATE_RUNS, _TEMPLATE_SHARE * min(map(len, runs)))


def _has_closer_core(join: _Join) -> bool:
    """True if three or more of its notes are much more like each other than like the rest."""
    return any(len(part.members) > 2 and part.likeness > _CLOSER * join.likeness for part in join.parts)


def _average_linkage(members: list[Member], least: float) -> list[_Join]:
    """Join the two most similar groups until no two are `least` alike on average."""
    groups = {number: _Join([member]) for number, member in enumerate(members)}
    sums = {(a, b): members[a].likeness(members[b]) for a, b in combinations(groups, 2)}
    close = {pair: float(total) for pair, total in sums.items() if total >= least}
    while close:
        kept, joined = max(close, key=close.__getitem__)
        parts = groups[kept], groups.pop(joined)
        groups[kept] = _Join(parts[0].members + parts[1].members, close.pop((kept, joined)), parts)
        for other, group in groups.items():
            if other != kept:
                pair, gone = _ordered(kept, other), _ordered(joined, other)
                sums[pair] += sums[gone]
                close.pop(gone, None)
                close.pop(pair, None)
                if (mean := sums[pair] / (len(groups[kept].members) * len(group.members))) >= least:
                    close[pair] = mean
    return list(groups.values())


def _ordered(a: int, b: int) -> tuple[int, int]:
    return (a, b) if a < b else (b, a)
