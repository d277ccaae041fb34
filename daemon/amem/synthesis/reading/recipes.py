"""In a how-to the answer is often code. This finds it, and the sentence that says what it is for."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

from amem.evidence.claims import is_showable_code
from amem.evidence.verify import is_quotable
from amem.synthesis.reading.sources import CitedSource
from amem.synthesis.reading.statements import Statement
from amem.text import wording
from amem.text.vague_words import GENERIC
from amem.text.words import terms
from vault_schema.research_md import readable

_WORKS = re.compile(
    r"\b(?:work(?:s|ed|ing)|came up with|figured out|fix(?:ed|es)|solve[sd]|here(?:'s|’s| is)|does the|final|add)\b",
    re.I,
)
_SHOWS_OUTPUT = re.compile(
    r"\b(?:errors?|warnings?|outputs?|outputted|returns?|returned|results?|responses?|got|gave|gives"
    r"|produce[sd]|fail\w*"
    r"|tried|(?:did|does)n['’]t|looked|for example|prompt\w*|saw|shows?|showed|first attempt|usually)\b",
    re.I,
)
_INSTALLS = re.compile(r"\s*(?:\S+ ){1,3}install\b[^\n]*\s*$")
_LEAST_MERIT = 1.0
_LONGEST_WRITTEN_LINE = 250
_MAX_TITLE_CHARS = 200


def solution(statements: Sequence[Statement]) -> Statement | None:
    """Of the excerpts that introduce code, the one most likely to be the answer."""
    excerpts = [one for one in dict.fromkeys(one.excerpt for one in statements) if one.code and not one.leans]
    merits = {one: _merit(one, at) for at, one in enumerate(excerpts) if "://" not in one.text}
    best = max(merits, key=lambda one: merits[one], default=None)
    return best if best and merits[best] >= _LEAST_MERIT else None


def _merit(excerpt: Statement, position: int) -> float:
    assert excerpt.code is not None
    code, title = excerpt.code.text, excerpt.source.title_terms - GENERIC
    return (
        1.5 * bool(wording.ANSWER.search(excerpt.text))
        + 0.7 * bool(_WORKS.search(excerpt.text))
        + 1.2 * len(title.intersection(terms(f"{excerpt.text} {code}"))) / max(len(title), 2)
        + 0.25 * math.log2(1 + code.count("\n"))
        + 0.3 * bool(excerpt.code.language)
        - 1.5 * bool(_SHOWS_OUTPUT.search(excerpt.text))
        - 1.5 * bool(_INSTALLS.match(code))
        - 0.8 * bool(wording.POINTS_AWAY.search(re.sub(r"(?i)\bhere\b", "", excerpt.text)))
        - 3 * any(len(line) > _LONGEST_WRITTEN_LINE for line in code.split("\n"))
        - 0.12 * position
    )


def caption(source: CitedSource, position: int) -> Statement | None:
    """The title with the longest code under it, for a note whose sentences do not say what the code is for."""
    blocks = source.document.blocks
    if not blocks or blocks[0].level != 1:
        return None
    title, *rest = blocks
    below = takewhile(lambda block: block.kind != "heading", rest)
    section = [block for block in below if is_showable_code(source.document, block)]
    if (
        not section
        or not (is_quotable(title.text) and source.document.is_safe(title.text))
        or len(title.text) > _MAX_TITLE_CHARS
    ):
        return None
    text, span = f"{readable(title.text).rstrip('.:')}:", range(position, position + 1)
    code = max(section, key=lambda block: len(block.text))
    return Statement(source, replace(source.passages[0], heading=""), text, span=span, code=code)
