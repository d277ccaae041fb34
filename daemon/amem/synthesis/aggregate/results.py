"""What an aggregation gives back. These fields are its JSON."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from amem.errors import Problem
from amem.synthesis.pour.results import Writer

Stop = Literal["coverage", "budget", "no_new_information", "nothing_left", "agent"]
DEFAULT_BUDGET = 25


@dataclass(frozen=True)
class Call:
    tool: str
    arguments: str
    purpose: str
    result: str
    new_notes: int


@dataclass(frozen=True)
class PackCheck:
    name: str
    ok: bool
    detail: str


@dataclass(frozen=True)
class PackSource:
    id: str
    path: str
    title: str
    claims: int


@dataclass
class Pack:
    path: Path
    topic: str
    writer: Writer
    sources: list[PackSource]
    low_yield: list[str]  # sources that no claim cites
    subtopics: list[str]
    claims: int
    confidence: dict[str, int]
    contradicted: int
    superseded: int
    overlaps: list[str]
    budget: int
    calls: list[Call]
    stopped: Stop
    problems: list[Problem]
    notices: list[str]
    checks: list[PackCheck] = field(default_factory=list)
    complete: bool = False  # it has a claim, and its files passed their checks
    files: list[Path] = field(default_factory=list)
    written: list[Path] = field(default_factory=list)  # those that changed
    index: Path = Path()
    report: str = ""


@dataclass(frozen=True)
class SourceEvidence:
    source: str  # its id, for `evidence`
    path: str
    title: str
    date: str | None
    lines: int
    headings: list[str]  # each after its line, as in `L12 Pricing`
    passages: list[str]


@dataclass(frozen=True)
class PackEvidence:
    """What an agent needs to write the findings itself."""

    topic: str
    instructions: str
    schema: dict[str, Any]
    subtopics: list[str]
    sources: list[SourceEvidence]
    problems: list[Problem]
    notices: list[str]
