"""A note as the checks and the naming see it."""

import re
from dataclasses import dataclass
from functools import cached_property

from amem.skills.find.profile import MAX_CHARS, Facts
from amem.skills.find.vectors import Vector
from amem.vault.index import Entry, Index

_FENCED = re.compile(r"^[ \t>]*+(?:```|~~~)[^\n]*+", re.M)
_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]{1,2}|[^\W\d_\u3040-\u30ff\u3400-\u9fff]+")
_URL = re.compile(r"https?://\S++")
_LISTED = re.compile(r"^[ \t>]*+(?:\d++[.)、]|[-*+](?: \[.\])?) *+(\S[^\n]{8,})", re.M)
_RUN_WORDS = 4


@dataclass(frozen=True, eq=False)
class Member:
    entry: Entry
    facts: Facts
    vector: Vector
    index: Index

    @cached_property
    def body(self) -> str:
        return next(self.index.bodies([self.entry.key]), (0, "", 0))[1][:MAX_CHARS]

    @cached_property
    def prose(self) -> str:
        return "\n".join(_FENCED.split(self.body)[::2])

    @cached_property
    def prose_runs(self) -> set[int]:
        return _runs(self.prose)

    @cached_property
    def runs(self) -> set[int]:
        return _runs(self.body)

    @cached_property
    def list_items(self) -> set[str]:
        return {item.strip().lower() for item in _LISTED.findall(self.prose) if "`" not in item}


def _runs(text: str) -> set[int]:
    """Each run of a few words, for telling copies."""
    words = _WORD.findall(_URL.sub("", text).lower())
    return set(map(hash, zip(*(words[start:] for start in range(_RUN_WORDS)), strict=False)))
