"""What a distillation tells its caller."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from amem.errors import AmemError, Problem

MODE = "compact distillation"
Match = Literal["explicit", "traceable"]
# The last two are the user's choices.
Standing = Literal["used", "borderline", "unused", "included", "excluded"]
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
    decided_by: Literal["rules", "user", "model"]
    standing: Standing
    file: str  # its fullest, from the research folder; empty if none could be read


@dataclass(frozen=True)
class LeftOut:
    title: str
    reason: str
    id: str
    standing: Standing
    file: str


@dataclass(frozen=True)
class Borderline(LeftOut):
    """With the passage of the draft and that of the source, as a `Discrepancy` gives them."""

    draft: str
    quoted: str
    source: str
    wording: str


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
    quoted_marks: list[tuple[int, int]] = field(default_factory=list)  # where they start and end, in code points
    wording_marks: list[tuple[int, int]] = field(default_factory=list)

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
    borderline: list[Borderline]
    excluded: list[LeftOut]
    explicit: int
    traceable: int
    modules: list[Modules]
    discrepancies: list[Discrepancy]
    misquotes: list[Discrepancy]  # those of that kind
    problems: list[Problem]
    withheld: int = 0  # how many of the drafts are private or excluded
    live: bool = True  # amem keeps the file current
    changed: bool = False
    kept: bool = False  # research.md was edited or is not amem's, and stays as it is
    mode: str = MODE
    others: list["Report"] = field(default_factory=list)  # one per further draft, where each has its own file

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> "Report":
        """The reverse of `plain_data`."""
        lists = {"used": Used, "borderline": Borderline, "excluded": LeftOut, "modules": Modules}
        lists |= {"problems": Problem, "discrepancies": Discrepancy, "misquotes": Discrepancy}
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
    files: list[Path]  # research.md and its new version, if they exist
    configured: bool  # config.yaml names it, so it ends only there
    choices: list[Path]  # the research directories to choose from, if that is the error


@dataclass(frozen=True)
class StoppedProject:
    id: str
    name: str
    folder: Path


@dataclass(frozen=True)
class UnusedSources:
    sources: list[LeftOut]
    total: int  # how many match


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
