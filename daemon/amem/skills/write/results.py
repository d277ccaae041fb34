"""What writing gives to its callers."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class StepSource:
    note_id: str
    path: str
    first_line: int
    last_line: int
    passage: str  # those lines of the note, redacted


@dataclass(frozen=True, slots=True)
class TracedStep:
    number: int
    title: str
    sources: list[StepSource]


@dataclass(frozen=True, slots=True)
class EvidenceNote:
    path: str
    title: str
    url: str
    text: str  # each line after its number; redacted; of a long note, the passages that matter most


@dataclass(frozen=True, slots=True)
class WriterEvidence:
    """All that a writer needs, and all that it may use."""

    instructions: str
    name: str
    description: str
    draft: str  # the outline
    notes: list[EvidenceNote]
