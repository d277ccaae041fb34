"""Cited writing: pour, aggregate, research.md and factcheck."""

from typing import Annotated, Any, Literal

from mcp.server import MCPServer
from mcp.types import CallToolResult
from pydantic import BaseModel, Field

from amem.mcp.replies import READS_AND_FETCHES, WRITES, answer
from amem.mcp.topic_tools import WrittenQuote
from amem.vault.plain import plain_data
from amem.vault.vault import Vault

WantsEvidence = Annotated[bool, Field(description="Return the evidence and the rules for writing it yourself.")]
_POUR_KEYS = ("topic", "status", "writer", "markdown", "notices", "path")
_ENTRY_KEYS = ("short_id", "path", "title", "cited")
_PACK_KEYS = ("path", "files", "complete", "report", "notices", "problems")


class CitedClaim(BaseModel):
    text: str
    evidence: list[WrittenQuote]


class Paragraph(BaseModel):
    claims: list[CitedClaim]


class DatedClaim(CitedClaim):
    date: str


class WrittenStep(CitedClaim):
    stage: str = Field(default="", description="A heading that it shares with the steps beside it.")


class Synthesis(BaseModel):
    summary: list[Paragraph]
    steps: list[WrittenStep] = Field(default_factory=list)
    timeline: list[DatedClaim] = Field(default_factory=list)
    decisions: list[CitedClaim] = Field(default_factory=list)
    contradictions: list[CitedClaim] = Field(default_factory=list)
    gaps: list[str] = Field(default_factory=list)


class WrittenFinding(CitedClaim):
    subtopic: str
    status: Literal["supported", "contradicted", "uncertain"] = "supported"
    in_brief: bool = Field(default=False, description="It is one of the brief's points.")
    confidence: Literal["high", "medium", "low"] = Field(default="high", description="The most that it deserves.")


def _only(data: Any, keys: tuple[str, ...]) -> dict[str, Any]:
    whole = plain_data(data)
    return {key: whole[key] for key in keys}


def amem_pour(
    topic: Annotated[str, Field(description="The subject, in the few words that the notes would use.")],
    project: str = "",
    graph: Annotated[bool, Field(description="Add the notes linked to the matches. Only if the user asks.")] = False,
    sources: Annotated[bool, Field(description="Append the table of cited entries.")] = False,
    refinements: Annotated[tuple[str, ...], Field(description="Up to five sub-topics to go deeper on.")] = (),
    follow_ups: Annotated[
        tuple[str, ...],
        Field(
            description="Up to three more searches, such as synonyms or another language. Repeat them with `synthesis`."
        ),
    ] = (),
    evidence: WantsEvidence = False,
    synthesis: Annotated[Synthesis | None, Field(description="Your own text, which amem verifies.")] = None,
    out: Annotated[str, Field(description="Also save it, as this .md file in the vault. Only if the user asks.")] = "",
    title: Annotated[str, Field(description="The user's question, as the heading.")] = "",
) -> CallToolResult:
    """Sum up what the notes say on a topic: summary, timeline, decisions, contradictions and gaps, each cited as
    [Entry id]. amem_read resolves an id. It writes only `out`. By itself it gives a reading list; for a real synthesis,
    call it with `evidence`, and then with your `synthesis` and the same other arguments."""
    from amem.synthesis.pour.run import pour, pour_evidence

    def run(vault: Vault) -> dict[str, Any]:
        if evidence:
            found = pour_evidence(vault, topic, project=project, graph=graph, follow_ups=follow_ups)
            return {**plain_data(found), "draft": _only(found.draft, _POUR_KEYS)}
        written = synthesis.model_dump() if synthesis else None
        poured = pour(
            vault,
            topic,
            title=title,
            project=project,
            graph=graph,
            sources=sources,
            refinements=refinements,
            follow_ups=follow_ups,
            synthesis=written,
            out=out,
        )
        return {**_only(poured, _POUR_KEYS), "entries": [_only(entry, _ENTRY_KEYS) for entry in poured.entries]}

    return answer(run)


def amem_aggregate(
    sources: Annotated[list[str], Field(description="Three or more notes: paths, folders, globs or `tag:name`.")],
    out: Annotated[str, Field(description="The pack's folder in the vault. A pack that is there is updated.")],
    topic: str = "",
    budget: Annotated[int, Field(ge=1, description="The most reads and searches that amem makes.")] = 25,
    evidence: WantsEvidence = False,
    findings: Annotated[
        list[WrittenFinding] | None, Field(description="Your own findings, which amem verifies.")
    ] = None,
) -> CallToolResult:
    """Turn several sources into a pack (brief, findings, sources, log) in which every claim cites path:lines. By
    itself it only extracts sentences; for real findings, call it with `evidence`, and then with your `findings`."""
    from amem.synthesis.aggregate.run import aggregate, aggregate_evidence

    def run(vault: Vault) -> Any:
        if evidence:
            return aggregate_evidence(vault, sources, out, topic=topic)
        written = None if findings is None else [finding.model_dump() for finding in findings]
        return _only(aggregate(vault, sources, out, topic=topic, budget=budget, findings=written), _PACK_KEYS)

    return answer(run)


def amem_distill(
    content: Annotated[list[str], Field(min_length=1, description="Drafts or their folder: vault paths or absolute.")],
    research: Annotated[str, Field(description="A research directory or a folder of notes, if amem cannot tell.")] = "",
    include: Annotated[tuple[str, ...], Field(description="Titles of borderline sources to count as used.")] = (),
    exclude: tuple[str, ...] = (),
) -> CallToolResult:
    """Write research.md beside a draft: the sources that it really uses, with exact quotes, and where the draft
    differs from them. It is then kept current. Paths must lie in the vault or a content folder."""
    from amem.distill.run import distill
    from amem.vault.access import given_path

    def run(vault: Vault) -> Any:
        drafts = [given_path(vault, path, typed_by_user=False) for path in content]
        folder = given_path(vault, research, typed_by_user=False) if research else None
        return distill(vault, drafts, folder, include, exclude)

    return answer(run)


def amem_factcheck(
    target: Annotated[str, Field(description="A skill's name, or the path of a pack, a pour or a research.md.")],
    check_urls: Annotated[bool, Field(description="For a skill: also ask whether its pages are online.")] = False,
) -> CallToolResult:
    """Check a skill's steps or a file's citations against today's notes: each is intact, moved, changed or gone."""
    from amem.service.factcheck import factcheck

    return answer(lambda vault: factcheck(vault, target, check_urls=check_urls, typed_by_user=False).result)


def register(server: MCPServer) -> None:
    server.add_tool(amem_pour, title="Sum up a topic", annotations=WRITES)
    server.add_tool(amem_aggregate, title="Aggregate sources", annotations=WRITES)
    server.add_tool(amem_distill, title="Write research.md", annotations=WRITES)
    server.add_tool(amem_factcheck, title="Check citations", annotations=READS_AND_FETCHES)
