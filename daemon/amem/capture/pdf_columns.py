"""A page cut into the parts that are read one after the other: what spans it, and the columns in between."""

from collections.abc import Iterator
from itertools import groupby, pairwise
from statistics import median
from typing import NamedTuple

# Distances are in ems.
NARROWEST_COLUMN = 12
_BLANK_STEP = 1.6
_MARGIN_STEP = 2.2
_LEAST_LINES = 3
_HEADING_PARTS = 4  # two headings side by side, each with its number


class Stretch(NamedTuple):
    """Letters that were drawn in one go, with no wide gap."""

    place: int  # in the order of drawing
    left: float
    right: float
    baseline: float
    size: float
    is_prose: bool


class _Gutter(NamedTuple):
    left: float
    right: float
    margin: float  # where the column before it starts

    def is_crossed_by(self, one: Stretch) -> bool:
        return one.left < self.left and one.right > self.right


def regions(stretches: list[Stretch]) -> Iterator[list[Stretch]]:
    """From the top, and from the left where there are columns. Three columns are cut twice."""
    if (gutter := _gutter(stretches)) is None:
        yield stretches
        return
    for spans, blocks in groupby(_classified(_blocks(stretches), gutter), lambda pair: pair[0]):
        band = [one for _, block in blocks for one in block]
        left = [one for one in band if one.left < gutter.left]
        right = [one for one in band if one.left >= gutter.left]
        if spans or not (left and right and any(one.is_prose for one in band)):
            yield band
        else:
            yield from regions(left)
            yield from regions(right)


def _gutter(stretches: list[Stretch]) -> _Gutter | None:
    """The gap with the most prose on its weaker side, if the prose on both sides is of one width."""
    prose = [one for one in stretches if one.is_prose]
    found = []
    for edge in {round(one.left) for one in prose}:
        after = [one for one in prose if abs(one.left - edge) <= 1]
        before = [one for one in prose if one.right < edge]
        if len(after) >= _LEAST_LINES <= len(before):
            width = max(one.right for one in after) - edge
            before = [one for one in before if edge - one.left < 1.5 * width]
            if len(before) >= _LEAST_LINES and median(one.right - one.left for one in before) > 0.6 * width:
                end = sorted(one.right for one in before)[len(before) * 9 // 10]
                found.append((min(len(before), len(after)), _Gutter(end, edge, median(one.left for one in before))))
    return max(found)[1] if found else None


def _blocks(stretches: list[Stretch]) -> list[list[Stretch]]:
    """Cut wherever the page is blank from side to side."""
    falling = sorted(stretches, key=lambda one: -one.baseline)
    blocks = [falling[:1]]
    for above, one in pairwise(falling):
        if above.baseline - one.baseline > _BLANK_STEP * max(above.size, one.size):
            blocks.append([])
        blocks[-1].append(one)
    return blocks


def _classified(blocks: list[list[Stretch]], gutter: _Gutter) -> Iterator[tuple[bool, list[Stretch]]]:
    """Whether each block spans the page. One line that juts out of its column does not make it so."""
    is_header = False
    for block in blocks:
        crossing = sum(map(gutter.is_crossed_by, block))
        prose = sum(one.is_prose and not gutter.is_crossed_by(one) for one in block)
        left, right = (sum(abs(one.left - x) < one.size for one in block) for x in (gutter.margin, gutter.right))
        # The authors stand side by side under the title.
        is_header = 4 * crossing > prose or (is_header and not left and right < _LEAST_LINES)
        yield is_header or _is_margin(block, blocks) or _is_wide_table(block, gutter), block


def _is_margin(block: list[Stretch], blocks: list[list[Stretch]]) -> bool:
    """A running head or foot: one row, well away from the rest."""
    inner = blocks[1:2] if block is blocks[0] else blocks[-2:-1] if block is blocks[-1] else []
    gap = min((abs(one.baseline - block[0].baseline) for other in inner for one in other), default=0)
    return block[0].baseline - block[-1].baseline < block[0].size / 2 and gap > _MARGIN_STEP * block[0].size


def _is_wide_table(block: list[Stretch], gutter: _Gutter) -> bool:
    """Most of its rows are drawn on across the gutter, and most of its cells are short."""
    steps = (pair for pair in pairwise(sorted(block)) if abs(pair[0].baseline - pair[1].baseline) < pair[0].size / 2)
    across = sum(one.right < gutter.right < other.right for one, other in steps)
    rows = len({round(one.baseline / one.size) for one in block})
    return 2 * across > rows and len(block) > _HEADING_PARTS and 2 * sum(one.is_prose for one in block) < len(block)
