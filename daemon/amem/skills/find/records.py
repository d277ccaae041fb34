"""What finding returns."""

from dataclasses import dataclass
from typing import NamedTuple


@dataclass(frozen=True, slots=True)
class Check:
    ok: bool
    reason: str  # plain text; a failure names the note and the fix


@dataclass(frozen=True, slots=True)
class Verdict:
    procedural: Check
    recurring: Check
    self_contained: Check

    @property
    def checks(self) -> dict[str, Check]:
        return {"procedural": self.procedural, "recurring": self.recurring, "self_contained": self.self_contained}

    @property
    def qualifies(self) -> bool:
        return not self.failures

    @property
    def failures(self) -> list[str]:
        """One sentence for each criterion that is not met, starting with its name."""
        return [f"Not {name.replace('_', '-')}: {check.reason}" for name, check in self.checks.items() if not check.ok]


@dataclass(frozen=True, slots=True)
class Cluster:
    id: str  # never changes
    slug: str  # a valid skill name that no other cluster has; never changes
    name: str  # the job, in the notes' own words
    notes: list[str]  # paths, the most typical note first
    note_ids: list[str]  # in the same order
    verdict: Verdict
    score: float  # from 0 to 1: how much a user would want the skill
    fingerprint: str  # changes when a note joins, leaves, is renamed or is edited

    @property
    def qualifies(self) -> bool:
        return self.verdict.qualifies


@dataclass(frozen=True, slots=True)
class HowTo:
    """A note that would make a skill alone, if the user said that its job recurs."""

    id: str
    path: str
    title: str
    steps: int
    score: float


class JobName(NamedTuple):
    name: str
    slug: str
