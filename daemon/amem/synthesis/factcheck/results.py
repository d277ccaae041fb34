"""What a factcheck gives back. These fields are its JSON."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

Status = Literal["intact", "moved", "changed", "gone"]
Kind = Literal["pack", "pour", "research", "topic"]
STATUSES: tuple[Status, ...] = ("intact", "moved", "changed", "gone")


@dataclass(frozen=True)
class CitationVerdict:
    status: Status
    citation: str  # as the file has it
    now: str | None = None  # where the text, or what became of it, stands today
    detail: str = ""
    quote: str = ""  # never of a source that is gone, since it may have turned private
    current: str = ""  # the sentence that has taken its place
    file: str = ""  # the name of the checked file that cites it
    line: int = 0


@dataclass(frozen=True)
class Factcheck:
    path: Path
    kind: Kind
    ok: bool  # nothing has changed or gone
    counts: dict[Status, int]
    citations: list[CitationVerdict]
