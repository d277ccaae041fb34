"""A note as the checks and the naming see it."""

import re
from dataclasses import dataclass
from functools import cached_property

from amem.skills.find.profile import MAX_CHARS, Facts
from amem.skills.find.vectors import Vector
from amem.vault.index import Entry, Index

_FENCED = re.compile(r"\n[ \t>]*+(?:```|~~~)[^\n]*+")
_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]{1,2}|[^\W\d_\u3040-\u30ff\u3400-\u9fff]+")
_URL = re.compile(r"https?://\S++")
_LISTED = re.compile(r"^[ \t>]*+(?:\d++[.)、]|[-*+](?: \[.\])?) *+(\S[^\n]{8,})", re.M)
_NOT_LETTERS = {code: chr(code) if chr(code).isalpha() else " " for code in range(128)}
_RUN_WORDS = 4
SAMPLES = 12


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
        return "\n".join(_FENCED.split(f"\n{self.body}")[::2])

    @cached_property
    def prose_words(self) -> list[str]:
        return _words(self.prose)

    @cached_property
    def prose_line(self) -> str:
        return " ".join(self.prose_words)

    @cached_property
    def samples(self) -> list[str]:
        """Runs of words from all over the prose. A copy has many of them."""
        words = self.prose_words
        starts = (len(words) * part // SAMPLES for part in range(SAMPLES))
        return [" ".join(words[start : start + _RUN_WORDS]) for start in starts]

    @cached_property
    def prose_runs(self) -> set[int]:
        return _runs(self.prose_words)

    @cached_property
    def runs(self) -> set[int]:
        return _runs(_words(self.body))

    @cached_property
    def list_items(self) -> set[str]:
        return {item.strip().lower() for item in _LISTED.findall(self.prose) if "`" not in item}


def _words(text: str) -> list[str]:
    text = _URL.sub("", text).lower()
    return text.translate(_NOT_LETTERS).split() if text.isascii() else _WORD.findall(text)


def _runs(words: list[str]) -> set[int]:
    """Each run of a few words, for telling copies."""
    return set(map(hash, zip(*(words[start:] for start in range(_RUN_WORDS)), strict=False)))
