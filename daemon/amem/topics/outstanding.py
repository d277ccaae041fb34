"""`outstanding`: where each topic stands, and what a run would do now. It writes nothing."""

from dataclasses import dataclass
from pathlib import Path

from amem.errors import AmemError
from amem.topics.folder import NEXT_VERB, Topic, slugs, topics_folder
from amem.topics.knobs import Knob, resolve_knob
from amem.topics.ledger import unfinished_run
from amem.topics.plan import Item, Pair, ResearchJob, Shallow, Skipped, Trim, make_plan
from amem.vault.vault import Vault


@dataclass(frozen=True)
class Outstanding:
    slug: str
    path: Path
    status: str
    round_count: int
    finding_count: int
    depth: int
    concurrency: int
    items: list[Item]
    spawns: list[ResearchJob]  # what can be researched or composed now
    unanswered: list[Pair]
    skipped: list[Skipped]
    trims: list[Trim]
    shallow: list[Shallow]
    unfinished_run: str | None  # it is under way, or did not end
    warnings: list[str]
    next_step: str


@dataclass(frozen=True)
class ListedTopic:
    slug: str
    path: Path
    status: str | None
    finding_count: int
    unanswered: int
    problem: str | None = None


def outstanding(vault: Vault, slug: str, *, depth: Knob = None, concurrency: Knob = None) -> Outstanding:
    topic = Topic(vault, slug)
    status = topic.status
    warnings: list[str] = []
    resolved = resolve_knob(vault, "depth", depth, warnings)
    workers = resolve_knob(vault, "concurrency", concurrency, warnings)
    plan, counts = make_plan(topic, resolved), topic.counts()
    lacks_findings = status != "briefed" and (plan.unanswered or not counts["finding_count"])
    verb = "conduct" if lacks_findings else NEXT_VERB.get(status)
    return Outstanding(
        topic.slug,
        topic.root,
        status,
        counts["round_count"],
        counts["finding_count"],
        resolved,
        workers,
        plan.items,
        plan.jobs,
        plan.unanswered,
        plan.skipped,
        plan.trims,
        plan.shallow,
        unfinished_run(topic),
        warnings + plan.warnings,
        f"run `amem topic {verb} {topic.slug}`" if verb else "",
    )


def list_topics(vault: Vault) -> list[ListedTopic]:
    listed = []
    for slug in slugs(vault):
        try:
            found = outstanding(vault, slug, depth=1, concurrency=1)
            listed.append(ListedTopic(slug, found.path, found.status, found.finding_count, len(found.unanswered)))
        except AmemError as error:
            listed.append(ListedTopic(slug, topics_folder(vault) / slug, None, 0, 0, str(error)))
    return listed
