"""A pour from start to end, by any of the three writers."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from amem.errors import AmemError
from amem.synthesis.pour import writers
from amem.synthesis.pour.digest import Digest
from amem.synthesis.pour.gaps import find_gaps
from amem.synthesis.pour.markdown import Renderer
from amem.synthesis.pour.relevance import FoundNote
from amem.synthesis.pour.results import (
    MAX_REFINEMENTS,
    PourClaim,
    Poured,
    PouredEntry,
    PourEvidence,
    Refinement,
    Sections,
    Writer,
)
from amem.synthesis.pour.retrieval import MAX_FOLLOW_UPS, Retrieval
from amem.tasks.configured_model import ConfiguredModel, configured_model
from amem.text.secrets import redact
from amem.vault.access import given_path
from amem.vault.generated import write_generated
from amem.vault.vault import Vault
from vault_schema.research_md import readable
from vault_schema.text import squeeze

MAX_TOPIC_CHARS = 500
_PREVIEW_CHARS = 40
_CONTENT_LINES = 40


def pour(
    vault: Vault,
    topic: str,
    *,
    title: str = "",
    project: str = "",
    graph: bool = False,
    sources: bool = False,
    refinements: Sequence[str] = (),
    follow_ups: Sequence[str] = (),
    synthesis: Mapping[str, Any] | None = None,
    use_model: bool = True,
    out: str | Path | None = None,
    typed_by_user: bool = False,
) -> Poured:
    """`synthesis` is an agent's text, to the schema of `pour_evidence`; it raises Unverified if a claim fails."""
    if len(refinements) > MAX_REFINEMENTS:
        raise AmemError(f"A pour takes at most {MAX_REFINEMENTS} refinements.", "Start a new pour on the sub-topic.")
    file = given_path(vault, out, typed_by_user=typed_by_user) if out else None
    if file and (file.suffix.lower() != ".md" or file.is_dir()):
        raise AmemError(f"{out} is not the name of a Markdown file.", "Give a path that ends in .md.")
    model = configured_model(vault) if use_model and synthesis is None else None
    run = _Pour(vault, _retrieve(vault, topic, project, graph, follow_ups), model)
    poured = run.result(synthesis, [_checked(text) for text in refinements])
    renderer = Renderer(poured, sources=sources, title=title and _checked(title), on_command_line=typed_by_user)
    poured = replace(poured, markdown=renderer.document())
    if file is None:
        return poured
    if poured.status != "synthesis":
        return replace(poured, notices=[*poured.notices, f"There is no synthesis, so {file} was not written."])
    written = write_generated(vault, file, renderer.document(evidence=True), "pour")
    kept = [f"{file} was edited or is not amem's, so it is kept."] if written.kept else []
    return replace(poured, path=written.path, notices=poured.notices + kept)


def pour_evidence(
    vault: Vault, topic: str, *, project: str = "", graph: bool = False, follow_ups: Sequence[str] = ()
) -> PourEvidence:
    run = _Pour(vault, _retrieve(vault, topic, project, graph, follow_ups), None)
    draft = run.result(None, [])
    # The entries hold the reading list's passages too, and a reply has little room.
    outline = replace(draft, sections=replace(draft.sections, summary=[], also=[], timeline=[]))
    draft = replace(draft, markdown=Renderer(outline, on_command_line=False).document(closed=False))
    kind = writers.POUR_TASK
    return PourEvidence(draft.topic, kind.instructions, kind.schema, writers.evidence_entries(run.digest), draft)


def _retrieve(vault: Vault, topic: str, project: str, graph: bool, follow_ups: Sequence[str]) -> Retrieval:
    if len(follow_ups) > MAX_FOLLOW_UPS:
        raise AmemError(f"A pour takes at most {MAX_FOLLOW_UPS} follow-up searches.", "Keep the most telling ones.")
    return Retrieval(vault, _checked(topic), project, graph).run([_checked(text) for text in follow_ups])


def _checked(topic: str) -> str:
    topic = squeeze(redact(topic.encode("utf-8", "replace").decode().replace("\0", " ")))
    if not topic or len(topic) > MAX_TOPIC_CHARS:
        raise AmemError(
            f"A topic must have from 1 to {MAX_TOPIC_CHARS} characters.", 'Name one, such as "decisions about caching".'
        )
    return topic


class _Pour:
    def __init__(self, vault: Vault, retrieval: Retrieval, model: ConfiguredModel | None) -> None:
        self._vault, self._retrieval, self._model = vault, retrieval, model
        self._notices: list[str] = []
        self.digest = Digest(retrieval.found)

    def result(self, synthesis: Mapping[str, Any] | None, subtopics: list[str]) -> Poured:
        retrieval = self._retrieval
        count = len(retrieval.found)
        if count < 2 and synthesis is not None:
            raise AmemError("Fewer than 2 entries cover this topic, so there is nothing to synthesize.")
        sections, writer = self._write(synthesis) if count > 1 else (Sections(), "extractive")
        expansion = retrieval.expansion  # before the refinements add to it
        cited, said = set(sections.cited()), sections.claims()
        refinements = []
        for subtopic in subtopics if count > 1 else ():
            refinements.append(Refinement(subtopic, self._refine(subtopic, said, writer)))
            cited.update(refinements[-1].sections.cited())
            said += refinements[-1].sections.claims()
        authors = {_author_key(one) for one in retrieval.found if one.source.key in cited}
        return Poured(
            topic=retrieval.text,
            status="synthesis" if count > 1 else "single_entry" if count else "nothing_found",
            writer=writer,
            sections=sections,
            refinements=refinements,
            entries=[_entry(one, one.source.key in cited, count == 1) for one in retrieval.found],
            searches=retrieval.searches,
            tag_topics=retrieval.tag_topics,
            graph_expansion=expansion,
            single_author=len(authors) == 1,
            notices=[*retrieval.notices, *dict.fromkeys(self._notices)],
        )

    def _write(self, synthesis: Mapping[str, Any] | None) -> tuple[Sections, Writer]:
        sections = self.digest.sections()
        sections = replace(sections, gaps=find_gaps(self._vault, self._retrieval.core))
        if synthesis is not None:
            return writers.by_agent(self.digest, sections, synthesis, self._retrieval.cited), "agent"
        topic = self._retrieval.text
        written = self._model and writers.by_model(self._model, topic, self.digest, sections, self._notices)
        return (written, "model") if written else (sections, "extractive")

    def _refine(self, subtopic: str, said: list[PourClaim], writer: Writer) -> Sections:
        """Uses the entries that are not quoted yet, or else the unquoted parts of the others."""
        quotes = [quote for claim in said for quote in claim.quotes]
        found = self._retrieval.refine(subtopic)
        found = [one for one in found if all(quote.entry != one.source.key for quote in quotes)] or found
        if not found:
            return Sections()
        digest = Digest(found, quotes)
        sections = digest.sections()
        if self._model and writer == "model" and sections.cited():
            return writers.by_model(self._model, subtopic, digest, sections, self._notices) or sections
        return sections


def _author_key(one: FoundNote) -> str:
    """Who wrote it. A note without an author is the owner's; each clipping without one counts as another author."""
    facts = one.source.facts
    return (facts.author or "").casefold() or (one.source.path if facts.clipping else "")


def _entry(one: FoundNote, cited: bool, with_content: bool) -> PouredEntry:
    hit, document = one.hit, one.source.document
    opening = next((statement.text for statement in one.statements if statement.is_whole), readable(one.source.title))
    first = max(hit.lines[0] - _CONTENT_LINES // 4, min((block.first_line for block in document.blocks), default=1))
    content = document.redacted.excerpt(first, first + _CONTENT_LINES).strip()[:4000] if with_content else ""
    return PouredEntry(
        id=hit.id,
        short_id=hit.short_id,
        path=hit.path,
        title=one.source.title,
        type=redact(hit.type),
        author=hit.author and redact(hit.author),
        date=one.source.date,
        similarity=round(one.score, 3),
        preview=f"{opening[:_PREVIEW_CHARS]}..." if len(opening) > _PREVIEW_CHARS else opening,
        link=hit.link,
        found_by=one.step,
        provenance=hit.provenance,
        depth=hit.depth,
        parent_id=hit.parent_id,
        cited=cited,
        content=content,
    )
