"""A text that amem may read and quote. `vault.access` makes one from a note or a file."""

import re
from bisect import bisect_right
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from amem.text.comments import may_have_comment, visible_blocks, without_comments
from amem.text.escaping import has_invisible, visible
from amem.text.passages import Passage, passages
from amem.text.secrets import find_secrets, has_secret, redact
from vault_schema.markdown import Block, parse_blocks
from vault_schema.properties import split_document
from vault_schema.research_md import readable
from vault_schema.text import squeeze

_CITATION = re.compile(r"(.+):L?(\d{1,9})(?:-L?(\d{1,9}))?")
_QUOTE_MARKS = re.compile(r"^[ \t]*+(?:>[ \t]*+)+")


def without_quote_marks(text: str) -> str:
    return "\n".join(_QUOTE_MARKS.sub("", line) for line in text.split("\n"))


class Citation(NamedTuple):
    path: str
    first_line: int
    last_line: int

    def __str__(self) -> str:
        return f"{self.path}:L{self.first_line}" + (f"-{self.last_line}" if self.last_line > self.first_line else "")

    @classmethod
    def parse(cls, text: str) -> "Citation | None":
        found = _CITATION.fullmatch(text.strip())
        return cls(found[1], int(found[2]), int(found[3] or found[2])) if found else None


class Document:
    """In finding a quote, line wrapping, indentation and `>` marks make no difference, and comments do not count."""

    def __init__(self, path: str, text: str, *, hides_comments: bool = True) -> None:
        """A fetched page hides no comments: its `%%` is text."""
        self.path = path
        self._hides_comments = hides_comments
        self.text = text
        self.lines = text.removesuffix("\n").split("\n")

    @cached_property
    def _flat(self) -> tuple[str, list[int], list[int]]:
        pieces, starts, numbers, length = [], [], [], 0
        # The mark keeps a quote from running across a comment.
        for number, line in enumerate(self.visible_lines("\0"), 1):
            if piece := squeeze(_QUOTE_MARKS.sub("", line)):
                pieces.append(piece)
                starts.append(length)
                numbers.append(number)
                length += len(piece) + 1
        return " ".join(pieces), starts, numbers

    def visible_lines(self, mark: str = "") -> list[str]:
        """Line for line without comments, and with `mark` where one opens."""
        if not (self._hides_comments and may_have_comment(self.text)):
            return self.lines
        return without_comments(self.lines, parse_blocks(self.text), 1, mark)

    @cached_property
    def body(self) -> "Document":
        """Without its properties, on its true lines."""
        split = split_document(self.text)
        return Document(self.path, "\n" * (split.body_line - 1) + split.body, hides_comments=self._hides_comments)

    @cached_property
    def redacted(self) -> "Document":
        return Document(self.path, redact(self.text), hides_comments=self._hides_comments)

    @cached_property
    def secret_values(self) -> list[str]:
        """Each line of each secret, since a passage cut from its context may no longer look like one."""
        values = (self.text[secret.start : secret.end] for secret in find_secrets(self.text))
        return [line.strip() for value in values for line in value.split("\n") if len(line.strip()) >= 6]

    def excerpt(self, first_line: int, last_line: int) -> str:
        return "\n".join(self.lines[first_line - 1 : last_line])

    def locate(self, quote: str, near_line: int = 1) -> Citation | None:
        """Where the quote stands: its first place from `near_line` on, else its first place of all."""
        flat, starts, numbers = self._flat
        wanted = squeeze(without_quote_marks(quote))
        if not wanted or not flat:
            return None
        position = flat.find(wanted, starts[min(bisect_right(numbers, near_line - 1), len(starts) - 1)])
        position = position if position >= 0 else flat.find(wanted)
        if position < 0:
            return None
        first, last = (numbers[bisect_right(starts, offset) - 1] for offset in (position, position + len(wanted) - 1))
        return Citation(self.path, first, last)

    @cached_property
    def blocks(self) -> list[Block]:
        """Of its body, without comments."""
        split = split_document(self.text)
        return (visible_blocks if self._hides_comments else parse_blocks)(split.body, split.body_line)

    @cached_property
    def passages(self) -> list[Passage]:
        return list(passages(self.blocks))

    @cached_property
    def as_read(self) -> list[tuple[str, Citation]]:
        return [
            (visible(readable(sentence.text)), Citation(self.path, sentence.first_line, sentence.last_line))
            for sentence in self.passages
            if sentence.kind in ("sentence", "row")
        ]

    @cached_property
    def _joined(self) -> tuple[str, list[int]]:
        pieces = [squeeze(text) for text, _ in self.as_read]
        return " ".join(pieces), [0, *accumulate(len(piece) + 1 for piece in pieces)]

    def find(self, quote: str, near_line: int = 1) -> Citation | None:
        """As `locate`. Of an exact place and one as read, the nearer wins."""
        exact = self.locate(quote, near_line)
        if exact and exact.first_line == near_line:
            return exact
        places = [place for place in (exact, self._find_as_read(squeeze(visible(quote)), near_line)) if place]
        return min(places, key=lambda place: abs(place.first_line - near_line), default=None)

    def _find_as_read(self, wanted: str, near_line: int) -> Citation | None:
        joined, starts = self._joined
        skipped = bisect_right(self.as_read, near_line - 1, key=lambda pair: pair[1].last_line)
        position = joined.find(wanted, starts[skipped])
        position = position if position >= 0 else joined.find(wanted)
        if position < 0 or not wanted:
            return None
        first, last = (self.as_read[bisect_right(starts, at) - 1][1] for at in (position, position + len(wanted) - 1))
        return Citation(self.path, first.first_line, last.last_line)

    def is_safe(self, text: str) -> bool:
        """True if a piece of it holds no secret and no invisible character."""
        return not (has_invisible(text) or has_secret(text) or any(value in text for value in self.secret_values))
