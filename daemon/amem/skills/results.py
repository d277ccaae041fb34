"""What the skill commands answer. The field names are the JSON keys for the CLI, HTTP and MCP."""

from dataclasses import dataclass, field
from typing import Literal

MOST_RUNNERS_UP = 10  # near misses on the board, and as many single how-tos
State = Literal["draft", "refused", "update_waiting", "installed", "queued", "dismissed"]
Writing = Literal["outline", "written", "reviewed"]
CompileStatus = Literal["installed", "updated", "unchanged", "draft", "rejected"]


@dataclass(frozen=True)
class Criterion:
    ok: bool
    reason: str


@dataclass(frozen=True)
class Grade:
    """The gate's grade. The score says how far the text has been checked, and `checked` says so in words."""

    score: float
    passes: bool
    parts: dict[str, float]
    reasons: list[str]
    checked: str
    writing: Writing
    hazards: list[str]  # what its commands do that the owner should know first


@dataclass(frozen=True)
class Suggestion:
    slug: str
    title: str
    state: State  # `queued` qualifies, but is not among the best that get a draft
    cluster: str | None
    notes: list[str]
    checks: dict[str, Criterion]  # of its cluster; empty if it has none
    draft: str | None = None
    hash: str | None = None  # what an approval must name
    grade: Grade | None = None
    description: str = ""
    edited: bool = False
    requested: bool = False
    refusal: str | None = None
    new_version: str | None = None  # what amem would write now, beside a draft that was edited
    omissions: list[str] = field(default_factory=list)  # lines of its notes that were left out or redacted, and why
    judged: bool = False  # False if only the rule says that its notes are one job
    worth: int | None = None  # the judge's, from 1 to 5
    why: str = ""
    revision: str = ""  # what an action on it may name

    @property
    def is_a_guess(self) -> bool:
        return not (self.judged or self.requested or self.state in ("installed", "update_waiting"))


@dataclass(frozen=True)
class NearMiss:
    cluster: str
    title: str
    notes: list[str]
    checks: dict[str, Criterion]


@dataclass(frozen=True)
class SingleHowTo:
    path: str
    title: str
    steps: int
    why: str = ""  # the judge's reason; empty if only the rule picked it


@dataclass(frozen=True)
class Covered:
    """A job that is not suggested, since an installed skill does it."""

    cluster: str
    title: str
    notes: list[str]
    skill: str


@dataclass(frozen=True)
class Dismissal:
    slug: str
    title: str
    notes: list[str]
    revision: str


@dataclass(frozen=True)
class Board:
    """All that Suggestions.md shows."""

    suggestions: list[Suggestion]  # best first
    near_misses: list[NearMiss]
    how_tos: list[SingleHowTo]
    dismissed: list[str]
    covered: list[Covered]
    open_tasks: list[str]  # their kinds
    dismissals: list[Dismissal]  # more about each of `dismissed`


@dataclass(frozen=True)
class Waiting:
    """The slugs that wait for the user, as of the last sync."""

    drafts: list[str]
    updates: list[str]
    refused: list[str]
    installed: int
    suggestions_file: str | None


@dataclass(frozen=True)
class Compiled:
    status: CompileStatus
    slug: str | None = None
    path: str | None = None  # the installed SKILL.md, or the draft
    score: float | None = None
    reasons: list[str] = field(default_factory=list)
    hash: str | None = None
    notes: list[str] = field(default_factory=list)
    checks: dict[str, Criterion] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    refusal: str | None = None  # why what was asked for did not happen
    next_step: str | None = None
    checked: str = ""  # what the score stands for


@dataclass(frozen=True)
class Changed:
    status: Literal["dismissed", "removed", "restored", "corrected"]
    slug: str
    paths: list[str]
    message: str


@dataclass(frozen=True)
class InstalledSkill:
    slug: str
    name: str
    description: str
    path: str
    project: str | None
    notes: list[str]
    installed: str  # ISO time of its last change
    edited: bool
    update_waiting: bool
    can_undo: bool
    uses: int | None  # None: unknown, which is not zero
    last_used: str | None
    update_dismissed: bool
    holds_private_text: bool  # one of its notes has turned private since it was installed
    revision: str


@dataclass(frozen=True)
class RemovedSkill:
    slug: str
    description: str
    removed: str  # ISO time
    hash: str
    revision: str


@dataclass(frozen=True)
class SkillBudget:
    skills: int  # those that amem made
    max_skills: int
    description_chars: int  # of the user's and their plugins' skills, whoever made them
    max_description_chars: int


@dataclass(frozen=True)
class InstalledSkills:
    skills: list[InstalledSkill]  # least used first, unknown last
    budget: SkillBudget
    counted_by: list[str]  # `hook`, `transcripts`
    needs_review: bool  # the budget lets no more in until the user has looked these over
    removed: list[RemovedSkill]
