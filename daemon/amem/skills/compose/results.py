"""What composing gives."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from amem.errors import AmemError, Problem

Writer = Literal["extractive", "model", "agent"]


@dataclass(frozen=True, slots=True)
class StepSource:
    note_id: str
    path: str
    first_line: int
    last_line: int
    passage: str  # those lines of the note, redacted


@dataclass(frozen=True, slots=True)
class Step:
    number: int
    title: str
    sources: list[StepSource]


@dataclass(frozen=True, slots=True)
class Placeholder:
    name: str  # as in the text, such as `<port>`
    values: list[str]  # what it replaced in the notes


class SecretPlace(NamedTuple):
    path: str
    line: int
    key: str  # the name after `vault get`

    def __str__(self) -> str:
        return f"{self.path}:{self.line}"


@dataclass(frozen=True, slots=True)
class Skill:
    name: str
    title: str
    description: str
    text: str  # the whole SKILL.md
    references: dict[str, str]  # by path relative to SKILL.md
    steps: list[Step]
    placeholders: list[Placeholder]
    secrets: list[SecretPlace]
    left_out: list[Problem]
    writer: Writer = "extractive"
    notices: list[str] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class EvidenceNote:
    path: str
    title: str
    url: str
    text: str  # each line after its number; redacted, and without the lines that were left out


@dataclass(frozen=True, slots=True)
class Evidence:
    """All that a writer needs, and all that it may use."""

    instructions: str
    name: str
    description: str
    draft: str  # the extractive body, in the form that a writer's body must have
    notes: list[EvidenceNote]


class Unverified(AmemError):
    """A writer's text says something that the notes do not."""

    def __init__(self, failures: list[str]) -> None:
        listed = "".join(f"\n- {failure}" for failure in failures)
        super().__init__(f"The skill did not pass the verifier:{listed}\n", "Fix each of these and hand it in again.")
        self.failures = failures
