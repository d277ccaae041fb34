"""`synthesise`: one dossier over every finding. `finalise`: close the set, if that dossier is current."""

import itertools
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from urllib.parse import quote

from amem.errors import Conflict
from amem.tasks.configured_model import configured_model
from amem.tasks.task import TaskKind
from amem.text.escaping import inline
from amem.text.secrets import redact
from amem.text.words import counted
from amem.topics.folder import STAMP, Topic, require_writable
from amem.topics.plan import Pair, Skipped, make_plan
from amem.topics.recheck import Rechecked, RecheckedFile, quotes_of, recheck, without_repeats
from amem.topics.research import BY_WORDS
from amem.topics.sync import withdraw_private_quotes
from amem.topics.texts import as_label
from amem.topics.writers import COMPOSE_TASK, OVERVIEW_TASK, ask_for_claims, tier_legend
from amem.vault.generated import new_version_path, write_generated
from amem.vault.vault import Vault
from vault_schema.topic import SCHEMA_VERSION, TYPE, parse_document, question_key, render_properties
from vault_schema.topic_citations import Reference, cite_once, identities
from vault_schema.topic_claims import TopicClaim, TopicQuote, render_passages
from vault_schema.topic_dossier import QUOTES, Citations

_PASSAGES_PER_QUESTION = 5
_THREADS_PER_QUESTION = 2
_TIER_NAMES = {1: "official or peer-reviewed", 2: "established secondary", 3: "from other sites"}
_SOURCE_NAMES = {"web": "the web", "openalex": "OpenAlex", "arxiv": "arXiv", "vault": "your notes"}


@dataclass(frozen=True)
class Synthesised:
    slug: str
    path: Path  # where the text is: synthesis.md, or synthesis.new.md if the user has edited that
    status: str
    changed: bool
    round_count: int
    finding_count: int
    source_count: int
    warnings: list[str]
    next_step: str


@dataclass(frozen=True)
class Finalised:
    slug: str
    path: Path
    status: str


@dataclass
class Dossier:
    findings: list[TopicClaim]
    writer: str
    overview: list[TopicClaim] = field(default_factory=list)
    open_threads: list[str] = field(default_factory=list)


def read_findings(topic: Topic) -> Rechecked:
    """Raises unless the set may be synthesised."""
    topic.require("synthesise", "researching", "synthesised")
    withdrawn = withdraw_private_quotes(topic.vault).problems
    rechecked = recheck(topic, topic.findings())
    if not rechecked.parts:
        cause = f"`synthesise` needs at least one valid finding, and {topic.findings_folder} has none."
        raise Conflict(cause, f"Run `amem topic conduct {topic.slug}` first.")
    rechecked.warnings[:0] = map(str, withdrawn)
    return rechecked


def by_question(topic: Topic, rechecked: Rechecked) -> list[list[RecheckedFile]]:
    """In the outline's order, which the user may have changed."""
    groups: dict[str, list[RecheckedFile]] = {question_key(area.question): [] for area in topic.outline().areas}
    for part in rechecked.parts:
        groups.setdefault(question_key(part.found.question), []).append(part)
    return [parts for parts in groups.values() if parts]


def synthesise(vault: Vault, slug: str) -> Synthesised:
    topic = Topic(vault, slug)
    rechecked = read_findings(topic)
    model = configured_model(vault)
    files = (*topic.question_files, *(part.found.path for part in rechecked.parts))

    def by_model(kind: TaskKind, facts: dict[str, str], passages: list[TopicClaim]) -> list[TopicClaim]:
        quotes = quotes_of(passages)
        texts = [rechecked.texts[quote.path] for quote in quotes]
        written = model and quotes and ask_for_claims(model, kind, facts, texts, quotes, files, rechecked.warnings)
        return written.passages if written else []

    dossier = Dossier([], "extracts")
    leading: list[TopicClaim] = []
    shown: list[TopicQuote] = []
    for parts in by_question(topic, rechecked):
        if not any(part.references for part in parts):
            continue
        question = redact(parts[0].found.question)
        passages = _best_passages(parts)
        written = by_model(COMPOSE_TASK, {"question": question}, passages)
        passages = written or _by_source(without_repeats(passages, list(shown))[:_PASSAGES_PER_QUESTION])
        shown += quotes_of(passages)
        leading += passages[:2]
        dossier.writer = "model" if written else dossier.writer
        links = ", ".join(_finding_link(part) for part in parts if part.references)
        passages = [*passages, TopicClaim((), f"In full: {links}.")]
        dossier.findings += (replace(passage, heading=inline(question)) for passage in passages)
    dossier.overview = by_model(OVERVIEW_TASK, {"subject": topic.brief.subject}, leading)
    return write_dossier(topic, rechecked, dossier)


def _best_passages(parts: list[RecheckedFile]) -> list[TopicClaim]:
    """The first of each profile, then the second of each. Discredited work comes last."""
    turns = itertools.chain.from_iterable(itertools.zip_longest(*(part.passages for part in parts)))
    passages = [replace(passage, heading="") for passage in turns if passage]
    return sorted(passages, key=lambda passage: bool(passage.quotes[0].warning))


def _by_source(passages: list[TopicClaim]) -> list[TopicClaim]:
    """Extracts of one source read best together, and in its own order."""
    order = list(dict.fromkeys(passage.quotes[0].path for passage in passages))
    if any(passage.statement for passage in passages):
        return passages
    return sorted(passages, key=lambda passage: (order.index(passage.quotes[0].path), passage.quotes[0].first_line))


def _finding_link(part: RecheckedFile) -> str:
    name = as_label(_SOURCE_NAMES.get(part.found.profile, part.found.profile))
    return f"[from {name}](./findings/{quote(part.found.path.name)})"


def write_dossier(topic: Topic, rechecked: Rechecked, dossier: Dossier) -> Synthesised:
    path = topic.root / "synthesis.md"
    origins = {name: text.reference for name, text in rechecked.texts.items()}
    citations = Citations(cite_once(rechecked.references), origins)
    references = citations.references
    groups = by_question(topic, rechecked)
    threads = [
        *map(inline, dossier.open_threads),
        *_open_threads(topic, groups, with_follow_ups=not dossier.open_threads),
    ]
    sections = {
        "Overview": "\n\n".join(map(citations.cited, dossier.overview)) or _overview(groups, references),
        "Findings": citations.prose(dossier.findings) or "There is no direct answer to any of the questions.",
        "Open Threads": "\n".join(f"- {thread}" for thread in threads) or "None.",
        "Sources": citations.sources() + tier_legend(references),
    }
    title = f"Synthesis: {inline(redact(topic.brief.subject))}"
    with topic.vault.home.lock():
        counts = topic.counts()
        if any(topic.read(part.found.path, "finding") != part.found for part in rechecked.parts) or (
            sum(not found.faults and not found.withheld for found in topic.findings()) != len(rechecked.parts)
        ):
            raise Conflict("The findings changed while the dossier was being written.", "Run `synthesise` again.")
        sections["Sources"] += _write_quotes(topic, dossier, citations)
        earlier = topic.read(path, "synthesis")
        first_written = {"date": date} if earlier and (date := earlier.document.text("date")) else {}
        own = {**first_written, "rounds_covered": counts["round_count"], "writer": dossier.writer}
        written = topic.write(path, topic.render("synthesis", "synthesis", title, own, sections), "synthesis")
        topic.update_manifest(status="synthesised", primary="synthesis.md", **counts)
    step = f"read it, then run `amem topic finalise {topic.slug}`"
    if written.path != path:
        rechecked.warnings.append(f"{path} was edited and is kept; the new dossier is {written.path.name}")
        step = f"merge {written.path.name} into synthesis.md and delete it, then run `amem topic finalise {topic.slug}`"
    warnings = list(dict.fromkeys(rechecked.warnings))
    return Synthesised(
        topic.slug,
        written.path,
        "synthesised",
        written.changed,
        counts["round_count"],
        counts["finding_count"],
        len(references),
        warnings,
        step,
    )


def _write_quotes(topic: Topic, dossier: Dossier, citations: Citations) -> str:
    """The line that links to the file. It lists the sources too, so that it is withdrawn if one turns private."""
    claims = [claim for claim in (*dossier.overview, *dossier.findings) if claim.statement and claim.quotes]
    if not (claims or (topic.root / QUOTES).exists()):
        return ""
    head = render_properties({"type": TYPE, "kind": "quotes"})
    text = f"{head}\n## Quotes\n\n{render_passages(claims)}\n\n## Sources\n\n{citations.sources()}\n"
    name = write_generated(topic.vault, topic.root / QUOTES, text, STAMP, SCHEMA_VERSION).path.name
    return f"\n\nThe quotes behind each claim are in [{name}](./{name})." if claims else ""


def _overview(groups: Sequence[list[RecheckedFile]], references: list[Reference]) -> str:
    """With no writer to sum up, this says how well each question is supported and where to start reading."""
    kinds = Counter("from your vault" if one.is_note else _TIER_NAMES[one.tier] for one in references)
    spread = ", ".join(f"{number if len(kinds) > 1 else 'all'} {kind}" for kind, number in sorted(kinds.items()))
    lines = [
        f"{counted(len(groups), 'question')}, researched in {counted(len(references), 'source')}"
        + (f" ({spread})." if spread else "."),
        "",
    ]
    for parts in groups:
        cited = {name for part in parts for one in part.references for name in identities(one)}
        own = [one for one in references if not cited.isdisjoint(identities(one))]
        firsts = itertools.chain.from_iterable(part.references[:1] for part in parts)
        leading = [one for first in firsts for one in own if not identities(first).isdisjoint(identities(one))]
        best = min([one for one in leading or own if not one.marks], key=lambda one: one.tier, default=None)
        support = (
            counted(len(own), "source") + (f"; start with {best.link}" if best else "") if own else "No direct answer"
        )
        lines.append(f"- **{inline(redact(parts[0].found.question))}** {support}.")
    is_written = all(one.statement for parts in groups for part in parts for one in part.passages)
    return "\n".join(lines if is_written else [*lines, "", BY_WORDS])


def _open_threads(topic: Topic, groups: Sequence[list[RecheckedFile]], *, with_follow_ups: bool) -> list[str]:
    plan = make_plan(topic, 1)
    missing: dict[str, list[str]] = {}
    pairs: list[Pair | Skipped] = [*plan.unanswered, *plan.skipped]
    for pair in pairs:
        missing.setdefault(pair.question, []).append(_SOURCE_NAMES.get(pair.profile, pair.profile))
    threads = [inline(f"{question} (still to research: {', '.join(names)})") for question, names in missing.items()]
    asked = {question_key(item.question) for item in plan.items}
    for parts in groups:
        if not any(part.references for part in parts):
            threads.append(inline(f"{redact(parts[0].found.question)} (no direct answer)"))
        raised = [
            text for part in parts for text in part.follow_ups if with_follow_ups and question_key(text) not in asked
        ]
        threads += map(inline, list(dict.fromkeys(raised))[:_THREADS_PER_QUESTION])
    return list(dict.fromkeys(threads))


def finalise(vault: Vault, slug: str) -> Finalised:
    """Changes the manifest's status and nothing else. It never repairs a stale set."""
    topic = Topic(vault, slug)
    require_writable(vault)
    again = f"with `outline` or `conduct`, then run `amem topic synthesise {topic.slug}`."
    with vault.home.lock():
        manifest = topic.manifest()
        if (status := topic.status) != "synthesised":
            step = f"Run `amem topic synthesise {topic.slug}` first."
            if status == "complete":
                step = f"To change it, reopen it {again}"
            raise Conflict(f"`finalise` requires a set that is synthesised; {topic.slug} is {status}.", step)
        path, counts = topic.root / "synthesis.md", topic.counts()
        if (waiting := new_version_path(path)).exists():
            raise Conflict(f"{waiting} is newer than the synthesis.md that you edited.", "Merge it in and delete it.")
        mismatches = [
            f"the manifest has `{key}: {manifest.number(key)}`, and disk has {actual}"
            for key, actual in counts.items()
            if manifest.number(key) != actual
        ]
        if not path.exists():
            mismatches.append("synthesis.md is missing")
        elif (covered := parse_document(topic.text_of(path.name)).number("rounds_covered") or 0) < counts[
            "round_count"
        ]:
            mismatches.append(
                f"synthesis.md has `rounds_covered: {covered}`, and findings reach round {counts['round_count']}"
            )
        if mismatches:
            step = f"Reopen it {again}"
            raise Conflict(f"{topic.slug} is stale: {'; '.join(mismatches)}.", step)
        topic.update_manifest(status="complete")
    return Finalised(topic.slug, path, "complete")
