"""What a distillation tells its caller."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from amem.errors import AmemError, Problem

MODE = "compact distillation"
Match = Literal["explicit", "traceable"]
DiscrepancyKind = Literal["misquote", "unsourced", "figure", "contradiction"]
_LABELS = {
    "misquote": "Misquoted",
    "unsourced": "Quotation in no source",
    "figure": "Different figure",
    "contradiction": "Contradicted, as a model reads it,",
}


@dataclass(frozen=True)
class Used:
    title: str
    match: Match
    reason: str
    id: str  # names the source to `include` and `exclude` where titles clash
    origin: str
    decided_by: Literal["rules", "user", "model"] = "rules"


@dataclass(frozen=True)
class LeftOut:
    title: str
    reason: str
    id: str


@dataclass(frozen=True)
class Modules:
    """The module specs of one GitHub source."""

    title: str
    total: int
    used: list[str]
    borderline: list[str]


@dataclass(frozen=True)
class Discrepancy:
    """A place where the draft says something else than its source."""

    kind: DiscrepancyKind
    title: str  # the source's
    draft: str  # as `file:L12`
    quoted: str
    source: str  # as `file:L12`, from the research folder; empty if no source has anything like the quotation
    wording: str
    changes: list[tuple[str, str]]  # the words that differ: the draft's, and the source's

    @property
    def label(self) -> str:
        return _LABELS[self.kind]

    def difference(self, mark: Callable[[str], str]) -> str:
        """The differing words in a sentence, each as `mark` shows it."""
        parts = []
        for ours, theirs in self.changes:
            if ours and theirs:
                parts.append(f"{mark(ours)} should be {mark(theirs)}")
            else:
                parts.append(f"{mark(ours)} is added" if ours else f"{mark(theirs)} is left out")
        return "; ".join(parts)


@dataclass(frozen=True)
class Report:
    path: Path  # where the text is: research.md, or research.new.md if `kept`
    research: Path
    content: list[str]
    total: int
    tokens: int
    used: list[Used]
    borderline: list[LeftOut]
    excluded: list[LeftOut]
    explicit: int
    traceable: int
    modules: list[Modules]
    discrepancies: list[Discrepancy]
    misquotes: list[Discrepancy]  # those of that kind
    problems: list[Problem]
    live: bool = True  # amem keeps the file current
    changed: bool = False
    kept: bool = False  # research.md was edited or is not amem's, and stays as it is
    mode: str = MODE
    others: list["Report"] = field(default_factory=list)  # one per further draft, where each has its own file

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> "Report":
        """The reverse of `plain_data`."""
        lists = {"used": Used, "borderline": LeftOut, "excluded": LeftOut, "modules": Modules, "problems": Problem}
        lists |= {"discrepancies": Discrepancy, "misquotes": Discrepancy}
        typed = {key: [kind(**item) for item in data[key]] for key, kind in lists.items()}
        return cls(**{**data, **typed, "path": Path(data["path"]), "research": Path(data["research"])})


@dataclass(frozen=True)
class DraftCheck:
    path: Path  # of a research.md
    used: int
    discrepancies: int


@dataclass(frozen=True)
class ProjectStatus:
    id: str
    name: str
    folder: Path
    path: Path  # of its research.md
    report: Report | None
    error: str | None  # why there is no report


class SeveralResearchFolders(AmemError):
    def __init__(self, choices: list[Path]) -> None:
        super().__init__(
            f"There are {len(choices)} research directories: {', '.join(map(str, choices))}.",
            "Choose one with `amem distill CONTENT --research DIR`; amem remembers the choice.",
        )
        self.choices = choices


class NothingToDistill(AmemError):
    def __init__(self, path: Path) -> None:
        super().__init__(
            f"{path} has no draft that amem may read.", "It is private, excluded, or a file that amem generated."
        )
