"""Notes into groups, in a way that a change can only reach so far.

The links between similar notes are first cut into neighbourhoods of bounded size, and average linkage then groups the
notes of each. A neighbourhood depends on the links around it alone, so redoing a few equals redoing all.
"""

import heapq
from collections.abc import Callable, Container
from itertools import combinations
from typing import NamedTuple

NEIGHBOURHOOD_NOTES = 48
_TRIOS_TRIED = 50
_PLAINLY_ALIKE = 3  # times the least similarity
_HANGING_ON = {1: 0.25, 2: 0.65}  # the share of a group's likeness that one more note needs, and two more
# Whether some notes are one job, given how alike the two parts that they were joined from are.
Holds = Callable[[list[int], float], bool]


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


def group_notes(count: int, similarity: Callable[[int, int], int], least: float, holds: Holds) -> list[list[int]]:
    """The numbers below `count` in groups, each of one note or accepted by `holds`."""
    alike = {pair: similarity(*pair) for pair in combinations(range(count), 2)}
    groups = _average_linkage(count, alike, least, holds)
    # A note's nearest neighbour may be on another job, and joining it first hides the three that belong together.
    left = sorted(note for group in groups if len(group) < 3 for note in group)
    close = {note: {other for other in left if alike.get((note, other), 0) >= least} for note in left}
    trios = [
        (min(alike[a, b], alike[a, c], alike[b, c]), a, b, c)
        for a in left
        for b in close[a]
        for c in close[a] & close[b]
    ]
    taken: set[int] = set()
    found = []
    for likeness, *trio in heapq.nlargest(_TRIOS_TRIED, trios):
        if taken.isdisjoint(trio) and holds(trio, likeness):
            taken.update(trio)
            found.append(trio)
    return found + [rest for group in groups if (rest := [note for note in group if note not in taken])]


class _Join(NamedTuple):
    notes: list[int]
    likeness: float = 0
    parts: tuple["_Join", ...] = ()


def _average_linkage(count: int, alike: dict[tuple[int, int], int], least: float, holds: Holds) -> list[list[int]]:
    """Join the two most similar groups until no two are `least` alike on average. Undo the joins that do not hold."""
    groups = {note: _Join([note]) for note in range(count)}
    sums = dict(alike)
    close = {pair: float(total) for pair, total in sums.items() if total >= least}
    while close:
        kept, joined = max(close, key=close.__getitem__)
        parts = groups[kept], groups.pop(joined)
        groups[kept] = _Join(parts[0].notes + parts[1].notes, close.pop((kept, joined)), parts)
        for other, group in groups.items():
            if other != kept:
                pair, gone = _ordered(kept, other), _ordered(joined, other)
                sums[pair] += sums[gone]
                close.pop(gone, None)
                close.pop(pair, None)
                if (mean := sums[pair] / (len(groups[kept].notes) * len(group.notes))) >= least:
                    close[pair] = mean
    found, untested = [], list(groups.values())
    while untested:
        join = untested.pop()
        if not join.parts or (not _has_hangers_on(join, least) and holds(join.notes, join.likeness)):
            found.append(join.notes)
        else:
            untested += join.parts
    return found


def _has_hangers_on(join: _Join, least: float) -> bool:
    """True if a close group carries notes that are far less like it than its own are like each other."""
    core, outside = join, 0
    while join.likeness < least * _PLAINLY_ALIKE:
        rest, core = sorted(core.parts, key=lambda part: len(part.notes))
        outside += len(rest.notes)
        if len(core.notes) < 3 or outside > 2:
            return False
        if join.likeness < core.likeness * _HANGING_ON[outside]:
            return True
    return False


def _ordered(a: int, b: int) -> tuple[int, int]:
    return (a, b) if a < b else (b, a)
