"""What is outstanding, worked out from disk alone: which pairs and nodes lack a file, and where each file goes."""

import itertools
import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from amem.errors import Conflict
from amem.text.secrets import has_secret, redact
from amem.topics.folder import FINDING_NAME, FindingFile, Topic
from vault_schema.topic import PROFILES, follow_up_cap, question_key, question_slug
from vault_schema.topic_outline import FocusArea, Outline, parse_outline, set_boxes

Stage = Literal["single_pass", "research_nodes", "compose"]
MOST_SEARCHES_PER_QUESTION = 3
MAX_QUESTION_CHARS = 1000
_WRITE_ATTEMPTS = 3
_NUMBERED = re.compile(r"\.?(\d{2,6})-(.*?)(?:\.levels|\.md(?:(?:\.\d+)?\.invalid)?)")


@dataclass(frozen=True)
class ResearchJob:
    """One file to write: a finding, or a level note if there is a `lineage`."""

    spawn: str  # `<stem>`, or `<stem>:<lineage>`
    stem: str
    question: str
    profile: str
    round: int
    stage: Stage
    path: Path
    lineage: str = ""
    level: int = 1
    cap: int = 4  # how many follow-up questions it may record
    known_questions: tuple[str, ...] = ()
    notes: tuple[Path, ...] = ()  # what a composer reads
    rejected: str | None = None  # why the file that is at `path` now was refused
    search_budget: int | None = None

    @property
    def pair_question(self) -> str:
        """The outline's question that it belongs to."""
        return self.known_questions[0] if self.known_questions else self.question


@dataclass(frozen=True)
class Item:
    line: int
    question: str
    complete: bool


@dataclass(frozen=True)
class Pair:
    stem: str
    question: str
    profile: str
    stage: Stage


@dataclass(frozen=True)
class Skipped:
    question: str
    profile: str
    reason: str
    next_step: str


@dataclass(frozen=True)
class Trim:
    stem: str
    lineage: str
    recorded: int
    cap: int


@dataclass(frozen=True)
class Shallow:
    stem: str
    depth: int


@dataclass
class ResearchPlan:
    depth: int
    items: list[Item] = field(default_factory=list)
    jobs: list[ResearchJob] = field(default_factory=list)  # all that can be started now
    unanswered: list[Pair] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    trims: list[Trim] = field(default_factory=list)
    shallow: list[Shallow] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def most_notes(depth: int) -> int:
    """The size of a full tree: 1, 5, 13, 21..."""
    return sum(itertools.accumulate(range(1, depth), lambda width, level: width * follow_up_cap(level), initial=1))


def make_plan(topic: Topic, depth: int, outline: Outline | None = None) -> ResearchPlan:
    outline = outline or topic.outline()
    plan = ResearchPlan(depth)
    plan.warnings += (
        f"outline.md:{line} stands under no `## Round N` heading, so it is not researched" for line in outline.strays
    )
    findings = topic.findings()
    answers = {(question_key(found.question), found.profile): found for found in findings if not found.faults}
    numbers = _numbers(topic, outline.areas)
    pairs: dict[tuple[str, str], tuple[FocusArea, str]] = {}
    for area in outline.areas:
        own = [(question_key(area.question), profile) for profile in area.profiles or ("web",)]
        plan.items.append(Item(area.line, redact(area.question), all(pair in answers for pair in own)))
        for pair in own:
            if pair not in pairs:
                pairs[pair] = area, f"{numbers[pair[0]]:02}-{question_slug(area.question)}-{pair[1]}"
    waiting = []
    for (key, profile), (area, stem) in pairs.items():
        if answer := answers.get((key, profile)):
            if (reached := answer.document.number("depth") or 1) < depth:
                plan.shallow.append(Shallow(answer.path.stem, reached))
        elif obstacle := _obstacle(topic, area.question, profile):
            plan.skipped.append(Skipped(redact(area.question)[:MAX_QUESTION_CHARS], profile, *obstacle))
        else:
            waiting.append((area, profile, stem))
    budget = _search_budget(topic, plan, sum(profile == "web" for _, profile, _ in waiting))
    for area, profile, stem in waiting:
        jobs = _jobs(topic, plan, area, profile, stem, budget if profile == "web" else None)
        plan.jobs += jobs
        plan.unanswered.append(Pair(stem, area.question, profile, jobs[0].stage))
    offered = {topic.findings_folder / f"{stem}.md" for _, _, stem in waiting}
    plan.warnings += (
        f"findings/{found.path.name} is not a valid finding ({found.faults[0]}); correct it or rename it"
        for found in findings
        if found.faults and found.path not in offered
    )
    return plan


def _obstacle(topic: Topic, question: str, profile: str) -> tuple[str, str] | None:
    if profile not in PROFILES:
        return f"there is no profile `{profile}`", f"fix its name in the outline: {', '.join(PROFILES)}"
    if profile not in topic.brief.profiles:
        step = "add the profile to the brief's `source_profiles`, or name another in the outline"
        return f"`{profile}` is not among the brief's profiles", step
    if has_secret(question) or len(question) > MAX_QUESTION_CHARS:
        return f"the question holds a secret or is over {MAX_QUESTION_CHARS:,} characters", "reword it in the outline"
    if profile == "web" and not topic.vault.config.topics.web.provider:
        return "no web search is configured", "set `topics.web.provider` to `searxng` or `brave` in config.yaml"
    return None


def _search_budget(topic: Topic, plan: ResearchPlan, pairs: int) -> int:
    cap, demand = topic.vault.config.topics.web.max_searches, pairs * most_notes(plan.depth)
    if demand > cap:
        plan.warnings.append(
            f"the web pairs may need {demand} searches, and `topics.web.max_searches` is {cap}; the run may halt"
        )
    return max(1, min(cap // max(demand, 1), MOST_SEARCHES_PER_QUESTION))


def _numbers(topic: Topic, areas: list[FocusArea]) -> dict[str, int]:
    """A question keeps the number that any file of its own has, quarantined or not. Others take the lowest free."""
    by_question: dict[str, int] = {}
    by_slug: dict[str, int] = {}
    taken = set()
    for path in sorted(topic.findings_folder.glob("*"), key=lambda path: (path.name.startswith("."), path.name)):
        if named := _NUMBERED.fullmatch(path.name):
            taken.add(number := int(named[1]))
            is_tree = path.suffix == ".levels"
            found = topic.read(path / "1.md", "level-note") if is_tree else topic.read(path, "finding")
            if found and found.question:
                by_question.setdefault(question_key(found.question), number)
            else:
                by_slug.setdefault(named[2].rpartition("-")[0], number)
    free = (number for number in itertools.count(1) if number not in taken)
    for area in areas:
        if (key := question_key(area.question)) not in by_question:
            by_question[key] = by_slug.pop(question_slug(area.question), 0) or next(free)
    return by_question


def _jobs(
    topic: Topic, plan: ResearchPlan, area: FocusArea, profile: str, stem: str, budget: int | None
) -> list[ResearchJob]:
    path = topic.findings_folder / f"{stem}.md"
    occupant = topic.read(path, "finding")
    rejected = next(iter(occupant.faults), "it answers another question or profile") if occupant else None
    tree = topic.findings_folder / f"{stem}.levels"
    root = topic.read(tree / "1.md", "level-note")
    finding = ResearchJob(stem, stem, area.question, profile, area.round, "single_pass", path, rejected=rejected)
    if plan.depth == 1 and (root is None or _refusal(root, area.question, profile, 1)):
        return [replace(finding, search_budget=budget)]
    known, notes, jobs = [area.question], [], []
    nodes: list[tuple[tuple[int, ...], str]] = [((), area.question)]
    for level in range(1, plan.depth + 1):
        cap, children = follow_up_cap(level), []
        for positions, question in nodes:
            lineage = "-".join(map(str, (level, *positions)))
            note = topic.read(tree / f"{lineage}.md", "level-note")
            refusal = _refusal(note, question, profile, level) if note else None
            if note is None or refusal:
                job = replace(
                    finding,
                    spawn=f"{stem}:{lineage}",
                    question=question,
                    stage="research_nodes",
                    path=tree / f"{lineage}.md",
                    lineage=lineage,
                    level=level,
                    cap=cap,
                    known_questions=tuple(known),
                    rejected=refusal,
                    search_budget=budget,
                )
                jobs.append(job)
                continue
            notes.append(note.path)
            raised = [] if note.withheld else note.document.texts("follow_ups")
            if len(raised) > cap:
                plan.trims.append(Trim(stem, lineage, len(raised), cap))
            children += [((*positions, position), follow_up) for position, follow_up in enumerate(raised[:cap], 1)]
        # Which follow-ups are repeats depends on the whole level, so the next one waits for it.
        if jobs:
            return jobs
        nodes = []
        for positions, question in children:
            if question_key(question) not in map(question_key, known) and not has_secret(question):
                known.append(question)
                nodes.append((positions, question))
    return [replace(finding, stage="compose", notes=tuple(notes))]


def _refusal(note: FindingFile, question: str, profile: str, level: int) -> str | None:
    if note.faults:
        return note.faults[0]
    answered = question_key(note.question), note.profile, note.document.number("level")
    if answered != (question_key(question), profile, level):
        return "it answers another question, profile or level"
    return None


def written_files(topic: Topic) -> dict[str, Path]:
    """Every visible finding and level note, by its spawn."""
    files = {path.stem: path for path in topic.findings_folder.glob("*.md") if FINDING_NAME.fullmatch(path.name)}
    for path in topic.findings_folder.glob("[!.]*.levels/[!.]*.md"):
        files[f"{path.parent.stem}:{path.stem}"] = path
    return {spawn: path for spawn, path in sorted(files.items()) if path.is_file()}


def spawn_path(topic: Topic, spawn: str) -> Path:
    stem, _, lineage = spawn.partition(":")
    return topic.findings_folder / (f"{stem}.levels/{lineage}.md" if lineage else f"{stem}.md")


def record_progress(topic: Topic, depth: int, **changes: Any) -> ResearchPlan:
    """Ticks the outline's boxes from the findings on disk, and sets the manifest to `researching`. Hold the lock."""
    for attempt in range(1, _WRITE_ATTEMPTS + 1):
        before = topic.outline_text()
        plan = make_plan(topic, depth, parse_outline(before))
        try:
            topic.replace("outline.md", before, set_boxes(before, {item.line: item.complete for item in plan.items}))
            break
        except Conflict:  # its owner saved it just now
            if attempt == _WRITE_ATTEMPTS:
                raise
    topic.update_manifest(status="researching", **topic.counts(), **changes)
    return plan
