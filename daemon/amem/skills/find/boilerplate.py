"""Lines that come from a template or stand in many notes. They are neither steps nor similarity."""

import re
from array import array
from collections import Counter
from collections.abc import Container, Iterable, Iterator
from itertools import chain
from zlib import crc32

SHARED_BY_NOTES = 5
# Independent notes do arrive at the same command, so code must be more common than prose.
CODE_SHARED_BY_NOTES = 10
_SHORTEST_LINE = 4
_FENCE = re.compile(r"[ \t]*+(?:(`{3,}+)[^`]*+|(~{3,}+).*+)")


def line_prints(body: str) -> bytes:
    """A checksum of each line of prose and of each whole code block, each with the lines that it covers."""
    return array("I", chain.from_iterable(_units(body.split("\n")))).tobytes()


def unpack(prints: bytes) -> "array[int]":
    return array("I", prints)[::3]


def find_boilerplate(families: Iterable[Iterable[bytes]], templates: Iterable[bytes]) -> set[int]:
    """Each family is the prints of notes that are copies of one page; what they share counts once."""
    counts: Counter[int] = Counter()
    for family in families:
        counts.update(set(unpack(b"".join(family))))
    common = {line for line, n in counts.items() if n >= (CODE_SHARED_BY_NOTES if line & 1 else SHARED_BY_NOTES)}
    return common.union(*map(unpack, templates))


def without_boilerplate(body: str, prints: bytes, boilerplate: Container[int]) -> tuple[str, set[int]]:
    """The body with those lines blank, and the positions of such headings, which stay for the structure they give."""
    lines = body.split("\n")
    headings = set()
    numbers = array("I", prints)
    for checksum, start, end in zip(numbers[::3], numbers[1::3], numbers[2::3], strict=True):
        if checksum in boilerplate:
            if lines[start].startswith("#"):
                headings.add(start)
            else:
                lines[start:end] = [""] * (end - start)
    return "\n".join(lines), headings


def _units(lines: list[str]) -> Iterator[tuple[int, int, int]]:
    """(checksum, first position, position after the last). The checksum of code is odd."""
    fence, opened = "", 0
    for position, line in enumerate(lines):
        if not line:
            continue
        if fence:
            if fence in line and line.lstrip().startswith(fence):
                code = "\n".join(lines[opened + 1 : position])
                yield crc32(code.encode("utf-8", "replace")) | 1, opened, position + 1
                fence = ""
        elif "```" in line or "~~~" in line:
            if found := _FENCE.fullmatch(line):
                fence, opened = found[1] or found[2], position
        elif len(text := line.strip("-=*_|:% \t")) >= _SHORTEST_LINE:
            yield crc32(text.replace("[x]", "[ ]").encode("utf-8", "replace")) & ~1, position, position + 1
