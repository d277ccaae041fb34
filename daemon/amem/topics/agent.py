"""The user's agent as the writer: it is given an assignment with evidence, and what it hands in is verified first."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from amem.errors import Conflict, NotFound
from amem.evidence.claims import Unverified
from amem.home.files import load_record, save_record
from amem.text.secrets import redact
from amem.topics import writers
from amem.topics.claims import MAX_CLAIMS, ClaimData, check_claims, question_faults
from amem.topics.conduct import conduct, require_conductable
from amem.topics.extracts import find_extracts
from amem.topics.folder import CLOSED, Topic, quarantine
from amem.topics.knobs import Knob, resolve_knob
from amem.topics.outline import OUTLINE_TASK, Round
from amem.topics.plan import ResearchJob, make_plan, record_progress
from amem.topics.recheck import Rechecked
from amem.topics.research import Answer, SearchServices, composed, gather, prepare, save
from amem.topics.sources.notes import read_note
from amem.topics.summary import Conducted
from amem.topics.synthesis import Dossier, Synthesised, by_question, read_findings, write_dossier
from amem.topics.texts import SourceText, load_stored, store
from amem.topics.writers import EVIDENCE_BYTES, EvidenceText, numbered, present, tier_legend
from amem.vault.vault import Vault
from vault_schema.topic import STATES

ASSIGNMENTS = ".assignments"

# Unlike a configured model, an agent can search and open the notes.
_LOOK_FURTHER = (
    "The evidence holds excerpts of some notes. Read the best of them whole with amem_read, by the path in"
    " `details.note`. Search with amem_recall in several wordings, also for the owner's own templates and conclusions,"
    " and for later notes that outdate a claim or answer a question that seems open. Any note that you have read counts"
    " as evidence: give its path as the quote's `source`. Pass over what is beside the subject."
)


@dataclass(frozen=True)
class Assignment:
    slug: str
    kind: str  # `outline`, `finding`, `level-note` or `synthesis`
    instructions: str
    context: dict[str, Any]
    evidence: list[EvidenceText] = field(default_factory=list)
    spawn: str | None = None  # what `hand_in_finding` takes
    warnings: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Accepted:
    slug: str
    path: Path
    status: str
    reopened_from: str | None
    remaining: list[str]  # the spawns that can be assigned now


def assign_outline(vault: Vault, slug: str, *, breadth: Knob = None) -> Assignment:
    """Hand the answer to `outline(..., proposals=...)`."""
    topic = Topic(vault, slug)
    topic.require("outline", *STATES)
    warnings: list[str] = []
    pending = Round(topic, resolve_knob(vault, "breadth", breadth, warnings))
    context = {"round": pending.number, **pending.material()}
    return Assignment(topic.slug, "outline", OUTLINE_TASK.instructions, context, warnings=warnings)


def assign_finding(vault: Vault, slug: str, spawn: str | None = None, *, depth: Knob = None) -> Assignment | Conducted:
    """Searches for the next spawn, or the one named, and stores what it finds. Asking again costs no search.

    With none left it is a `conduct` that has nothing to do, which reopens a finished set for a new synthesis.
    """
    topic = Topic(vault, slug)
    require_conductable(topic)
    warnings: list[str] = []
    resolved = resolve_knob(vault, "depth", depth, warnings)
    if spawn is None and not make_plan(topic, resolved).jobs:
        return conduct(vault, slug, depth=resolved)
    job = _job(topic, resolved, spawn)
    task = prepare(topic, job)
    context: dict[str, Any] = {"subject": redact(topic.brief.subject), "profile": job.profile, **task.facts}
    if task.rechecked:
        texts, quotes = list(task.rechecked.texts.values()), task.rechecked.quotes
        context["notes"] = _statements(task.rechecked)
        warnings += task.rechecked.warnings
    else:
        services = SearchServices(vault.home)
        earlier = _load_assignment(topic, job.spawn, job.question) if task.notes is None else None
        texts = list(earlier[1].values()) if earlier and earlier[1] else gather(task, services)
        quotes = [extract.quote for extract in find_extracts(task.query, texts)]
        warnings += services.warnings
    sources = numbered(texts)
    _save_assignment(topic, job.spawn, job.question, resolved, sources)
    evidence = present(sources, quotes, EVIDENCE_BYTES, whole=not task.rechecked)
    kind = "level-note" if job.lineage else "finding"
    instructions = task.kind.instructions
    if not task.rechecked and not (job.lineage and job.level < resolved):  # no level is left for a follow-up
        instructions, context["cap"] = writers.COMPOSE_TASK.instructions, 0
    if job.profile == "vault":
        instructions += f" {_LOOK_FURTHER}"
    instructions += tier_legend(text.reference for text in texts)
    return Assignment(topic.slug, kind, instructions, context, evidence, job.spawn, warnings)


def hand_in_finding(
    vault: Vault, slug: str, spawn: str, claims: Sequence[ClaimData], follow_ups: Sequence[str] = ()
) -> Accepted:
    """Writes the spawn's one file, or raises Unverified. No claims records that nothing was found."""
    topic = Topic(vault, slug)
    with vault.home.lock():
        status, _ = require_conductable(topic)
        if (assigned := _load_assignment(topic, spawn)) is None:
            raise NotFound(f"`{spawn}` has not been assigned.", "Ask for the assignment first.")
        depth, sources = assigned
        job = _job(topic, depth, spawn)
        if _load_assignment(topic, spawn, job.question) is None:
            raise Conflict(f"The question of `{spawn}` has changed since it was assigned.", "Ask for it again.")
        # The follow-ups of another profile go to a search service, so its findings hold nothing from the notes.
        checked = check_claims(claims, _with_notes(vault, sources, claims) if job.profile == "vault" else sources)
        faults = checked.faults + question_faults(follow_ups, "follow-up")
        if len(follow_ups) > job.cap:
            faults.append(f"there are {len(follow_ups)} follow-ups, and the cap is {job.cap}")
        if faults:
            raise Unverified(faults)
        notes = prepare(topic, job).rechecked if job.stage == "compose" else None
        raised = [question.strip() for question in follow_ups] or (composed(notes).follow_ups if notes else [])
        if job.rejected:
            quarantine(job.path)
        answer = Answer(checked.passages, checked.cited, raised, "agent", notes.references if notes else [])
        path = save(topic, job, depth, answer)
        _record_path(topic, spawn).unlink()
        remaining = [job.spawn for job in record_progress(topic, depth).jobs]
    return Accepted(topic.slug, path, "researching", status if status in CLOSED else None, remaining)


def assign_synthesis(vault: Vault, slug: str) -> Assignment:
    topic = Topic(vault, slug)
    rechecked = read_findings(topic)
    sources = numbered(rechecked.texts.values())
    _save_assignment(topic, "synthesis", "", 0, sources)
    context = {
        "subject": redact(topic.brief.subject),
        "brief": {name: redact(text)[:1500] for name, text in topic.brief.sections.items() if text},
        "questions": [redact(parts[0].found.question) for parts in by_question(topic, rechecked)],
        "findings": _statements(rechecked),
    }
    evidence = present(sources, rechecked.quotes, max(EVIDENCE_BYTES, 1200 * len(sources)), whole=False)
    tiers = tier_legend(text.reference for text in sources.values())
    instructions = f"{writers.SYNTHESIS_INSTRUCTIONS} {_LOOK_FURTHER}{tiers}"
    missing = [
        f"there is no finding yet for “{pair.question}” ({pair.profile}); write it first, or it is listed as still open"
        for pair in make_plan(topic, 1).unanswered
    ]
    return Assignment(topic.slug, "synthesis", instructions, context, evidence, None, rechecked.warnings + missing)


def hand_in_synthesis(
    vault: Vault,
    slug: str,
    overview: Sequence[ClaimData],
    findings: Sequence[ClaimData],
    open_threads: Sequence[str] = (),
) -> Synthesised:
    """It may quote the findings' sources and any note, and may be handed in again. Raises Unverified."""
    topic = Topic(vault, slug)
    rechecked = read_findings(topic)
    if (assigned := _load_assignment(topic, "synthesis")) is None:
        raise NotFound("The synthesis has not been assigned.", "Ask for the assignment first.")
    sources = {name: text for name, text in assigned[1].items() if text.path in rechecked.texts}
    sources = _with_notes(vault, sources, [*overview, *findings])
    summed = check_claims(overview, sources, "overview claim")
    detailed = check_claims(findings, sources, "findings claim")
    faults = [*summed.faults, *detailed.faults, *question_faults(open_threads, "open thread")]
    if faults or not overview or not findings:
        raise Unverified(faults or ["`overview` and `claims` each need a claim"])
    rechecked.texts |= {text.path: text for text in (*summed.cited, *detailed.cited)}
    return write_dossier(topic, rechecked, Dossier(detailed.passages, "agent", summed.passages, list(open_threads)))


def _with_notes(vault: Vault, sources: dict[str, SourceText], claims: Sequence[ClaimData]) -> dict[str, SourceText]:
    """The evidence, and the notes that the claims name by their paths. A private note cannot be read."""
    named = {item["source"] for claim in claims[: 2 * MAX_CLAIMS] for item in claim["quotes"]} - sources.keys()
    return sources | {name: note for name in named if (note := read_note(vault, name))}


def _statements(rechecked: Rechecked) -> list[dict[str, Any]]:
    return [
        {"question": redact(part.found.question), "claims": [one.statement for one in part.passages if one.statement]}
        for part in rechecked.parts
    ]


def _job(topic: Topic, depth: int, spawn: str | None) -> ResearchJob:
    jobs = make_plan(topic, depth).jobs
    if job := next((job for job in jobs if spawn in (None, job.spawn)), None):
        return job
    waiting = ", ".join(job.spawn for job in jobs[:20])
    raise NotFound(f"`{spawn}` is not outstanding.", f"These are: {waiting}." if jobs else "Go on to the synthesis.")


def _record_path(topic: Topic, spawn: str) -> Path:
    return topic.root / ASSIGNMENTS / f"{''.join(c if c.isalnum() or c == '-' else '_' for c in spawn[:200])}.json"


def _save_assignment(topic: Topic, spawn: str, question: str, depth: int, sources: dict[str, SourceText]) -> None:
    """Records only paths. Notes are read again at the hand-in, so one that turned private cannot be quoted."""
    record = {"question": question, "depth": depth, "sources": {name: text.path for name, text in sources.items()}}
    with topic.vault.home.lock():
        for text in sources.values():
            store(topic.root, text)
        save_record(_record_path(topic, spawn), {"version": 1, **record})


def _load_assignment(topic: Topic, spawn: str, question: str | None = None) -> tuple[int, dict[str, SourceText]] | None:
    """The depth and the evidence that a spawn was assigned with."""
    record = load_record(_record_path(topic, spawn))
    try:
        texts = {
            name: load_stored(topic.root, path) or read_note(topic.vault, path)
            for name, path in record["sources"].items()
        }
        found = int(record["depth"]), {name: text for name, text in texts.items() if text}
        return found if question in (None, record["question"]) else None
    except (ValueError, KeyError, TypeError, AttributeError):
        return None
