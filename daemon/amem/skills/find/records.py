"""What finding returns."""

from dataclasses import dataclass
from enum import IntEnum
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
    judged: bool = False  # a judge or the owner said that these notes are one job; otherwise only the rule did
    worth: int | None = None  # the judge's, from 1 to 5
    why: str = ""  # what the judge says that the notes hold
    best_note: str = ""  # the id of the one that the judge put first
    skill_name: str = ""  # the judge's slug, which may be newer than the cluster's
    covered_by: str | None = None  # an installed skill that does this job already

    @property
    def qualifies(self) -> bool:
        return self.verdict.qualifies and not self.covered_by


class Tier(IntEnum):
    QUALIFIES = 0
    NEAR = 1  # procedural, and fails one check
    COVERED = 2
    OTHER = 3


class Judgement(NamedTuple):
    """What a judge said of one job."""

    name: str
    slug: str
    worth: int
    why: str
    covered_by: str  # a skill's name, or empty
    note_ids: list[str]
    skills_seen: list[str]  # a hash of each installed skill that it was held against


@dataclass(frozen=True, slots=True)
class HowTo:
    """A note that would make a skill alone, if the user said that its job recurs."""

    id: str
    path: str
    title: str
    steps: int
    score: float
    why: str = ""  # the judge's reason; empty if only the rule picked it


class JobName(NamedTuple):
    name: str
    slug: str
