"""One research job: `prepare` reads the vault, `perform` runs in a worker thread, and `save` writes the file."""

import threading
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from amem.errors import Conflict
from amem.home.home import Home
from amem.tasks.configured_model import ConfiguredModel
from amem.tasks.task import TaskKind
from amem.text.escaping import inline
from amem.topics.extracts import choose, find_extracts
from amem.topics.folder import Topic
from amem.topics.plan import ResearchJob
from amem.topics.query import ResearchQuery, make_query
from amem.topics.recheck import Rechecked, quotes_of, recheck, without_repeats
from amem.topics.sources.arxiv import Arxiv
from amem.topics.sources.notes import search_notes
from amem.topics.sources.openalex import OpenAlex
from amem.topics.sources.web import Web
from amem.topics.texts import SourceText, store
from amem.topics.writers import COMPOSE_TASK, RESEARCH_TASK, ask_for_claims, tier_legend
from vault_schema.topic import question_key
from vault_schema.topic_citations import Reference, cite_once, identities, render_references
from vault_schema.topic_claims import TopicClaim, render_passages

NO_ANSWER = "There is no direct answer in what was found."
BY_WORDS = "No model has read these passages. They were picked for having the question's words, and may not answer it."
_MOST_OPEN_THREADS = 2


class SearchServices:
    """The outside services of one run, shared by its workers."""

    def __init__(self, home: Home) -> None:
        self._home = home
        self._guard = threading.Lock()
        self._web: Web | None = None

    def search(self, profile: str, query: ResearchQuery, search_budget: int) -> list[SourceText]:
        """Raises SourceFailure."""
        if profile != "web":
            return (Arxiv if profile == "arxiv" else OpenAlex)(self._home).search(query)
        with self._guard:
            self._web = self._web or Web(self._home)
        return self._web.search(query, search_budget)

    @property
    def warnings(self) -> list[str]:
        return self._web.unread if self._web else []


@dataclass(frozen=True)
class ResearchTask:
    job: ResearchJob
    query: ResearchQuery
    files: tuple[Path, ...]  # the topic's documents that it draws on
    notes: list[SourceText] | None = None  # for the `vault` profile, whose search needs the index
    rechecked: Rechecked | None = None  # for a composer, which fetches nothing

    @property
    def kind(self) -> TaskKind:
        return COMPOSE_TASK if self.rechecked else RESEARCH_TASK

    @property
    def facts(self) -> dict[str, Any]:
        """What a writer is told beside the evidence."""
        limits = {} if self.rechecked else {"cap": self.job.cap, "known_questions": list(self.job.known_questions)}
        return {"question": self.job.question, **limits}


@dataclass(frozen=True)
class Answer:
    passages: list[TopicClaim]
    cited: list[SourceText]
    follow_ups: list[str]
    writer: str  # `extracts`, `model` or `agent`
    references: list[Reference] = field(default_factory=list)  # from the notes that a finding was composed of
    warnings: list[str] = field(default_factory=list)


def prepare(topic: Topic, job: ResearchJob) -> ResearchTask:
    query = make_query(job.question, topic.brief.subject)
    task = ResearchTask(job, query, (*topic.question_files, *job.notes))
    if job.stage == "compose":
        notes = [note for path in job.notes if (note := topic.read(path, "level-note"))]
        return replace(task, rechecked=recheck(topic, notes))
    return replace(task, notes=search_notes(topic.vault, query)) if job.profile == "vault" else task


def gather(task: ResearchTask, services: SearchServices) -> list[SourceText]:
    """Raises SourceFailure."""
    return (
        services.search(task.job.profile, task.query, task.job.search_budget or 1) if task.notes is None else task.notes
    )


def perform(task: ResearchTask, services: SearchServices, model: ConfiguredModel | None) -> Answer:
    if task.rechecked:
        answer, texts = composed(task.rechecked), list(task.rechecked.texts.values())
        quotes = quotes_of(answer.passages)
    else:
        texts = gather(task, services)
        extracts = find_extracts(task.query, texts)
        chosen = choose(extracts)
        answer = Answer([TopicClaim((one.quote,)) for one in chosen], [one.origin for one in chosen], [], "extracts")
        quotes = [extract.quote for extract in extracts]
    warnings = list(answer.warnings)
    written = model and texts and ask_for_claims(model, task.kind, task.facts, texts, quotes, task.files, warnings)
    if not written or (task.rechecked and not written.passages):
        return replace(answer, warnings=warnings)
    raised = answer.follow_ups if task.rechecked else written.follow_ups[: task.job.cap]
    return Answer(written.passages, written.cited, raised, "model", answer.references, warnings)


def composed(rechecked: Rechecked) -> Answer:
    """The tree's passages in one text: the question's own first, then each follow-up's under its heading."""
    passages: list[TopicClaim] = []
    for part in rechecked.parts:
        heading = "" if part.found.document.number("level") == 1 else inline(part.found.question)
        passages += (replace(passage, heading=heading) for passage in part.passages)
    passages = without_repeats(passages)
    asked = {question_key(part.found.question) for part in rechecked.parts}
    unasked = (
        next((text for text in part.follow_ups if question_key(text) not in asked), "") for part in rechecked.parts
    )
    return Answer(
        passages,
        [rechecked.texts[quote.path] for quote in quotes_of(passages)],
        list(dict.fromkeys(filter(None, unasked)))[:_MOST_OPEN_THREADS],
        next((part.found.document.text("writer") for part in rechecked.parts), "") or "extracts",
        rechecked.references,
        rechecked.warnings,
    )


def _findings(answer: Answer) -> str:
    if not answer.passages:
        return NO_ANSWER
    is_written = any(passage.statement for passage in answer.passages)
    return render_passages(answer.passages) + ("" if is_written else f"\n\n{BY_WORDS}")


def save(topic: Topic, job: ResearchJob, depth: int, answer: Answer) -> Path:
    """Writes the job's one file, after the texts that it cites. Hold the home's lock."""
    if job.path.exists():
        raise Conflict(f"{job.path} appeared while it was being researched, and was kept.", "Inspect it.")
    own: dict[str, Any] = {"round": job.round, "question": job.question, "source_profile": job.profile, "depth": depth}
    if job.lineage:
        own |= {"level": job.level, **({"search_budget": job.search_budget} if job.search_budget else {})}
    if job.lineage or answer.follow_ups:
        own["follow_ups"] = answer.follow_ups
    references = [text.reference for text in answer.cited]
    cited = {name for reference in references for name in identities(reference)}
    references += (reference for reference in answer.references if not cited.isdisjoint(identities(reference)))
    sections = {
        "Question": inline(job.question),
        "Findings": _findings(answer),
        "Sources": render_references(cite_once(references)) + tier_legend(references),
    }
    kind, name = ("level-note", f"{topic.slug}.{job.stem}.{job.lineage}") if job.lineage else ("finding", job.stem)
    title = f"{'Level note' if job.lineage else 'Finding'}: {inline(job.question)}"
    for text in answer.cited:
        store(topic.root, text)
    return topic.write(job.path, topic.render(kind, name, title, {**own, "writer": answer.writer}, sections), kind).path
