"""What a pour gives back. These fields are its JSON."""

from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import Any, Literal

from amem.search.results import GraphExpansion

Writer = Literal["extractive", "model", "agent"]
Step = Literal["curated", "broad", "follow-up", "tag", "gap", "refinement"]
MAX_REFINEMENTS = 5


@dataclass(frozen=True)
class PourQuote:
    entry: str  # the short id
    path: str
    lines: tuple[int, int]
    text: str
    exact: bool  # as the note has it; otherwise as it reads, without link syntax
    date: str | None


@dataclass(frozen=True)
class PourClaim:
    text: str
    quotes: list[PourQuote]
    label: str = ""  # the note's title, or the date and author
    date: str | None = None
    author: str | None = None
    code: str = ""  # the block that the text introduces
    language: str = ""
    clipped: bool = False  # its date is the day on which the page was saved
    section: str = ""  # the heading above the text in a note that is mainly about something else, or a step's stage
    in_passing: bool = False  # its note only mentions the topic


@dataclass(frozen=True)
class Contradiction:
    kind: Literal["number", "date", "version", "negation", "decision", "other"]
    description: str
    sides: list[PourClaim]  # oldest first
    superseded_by: str | None  # the short id of the later entry, if the dates tell


@dataclass(frozen=True)
class Sections:
    summary: list[list[PourClaim]] = field(default_factory=list)  # paragraphs
    also: list[PourClaim] = field(default_factory=list)  # entries on the topic that are only named: a label, no text
    timeline: list[PourClaim] = field(default_factory=list)
    decisions: list[PourClaim] = field(default_factory=list)
    contradictions: list[Contradiction] = field(default_factory=list)
    gaps: list[str] = field(default_factory=list)
    steps: list[PourClaim] = field(default_factory=list)  # a writer's answer to a how-to

    def claims(self) -> list[PourClaim]:
        sides = (side for contradiction in self.contradictions for side in contradiction.sides)
        return list(chain(*self.summary, self.steps, self.timeline, self.decisions, sides))

    def quoted(self) -> list[str]:
        return list(dict.fromkeys(quote.entry for claim in self.claims() for quote in claim.quotes))

    def cited(self) -> list[str]:
        return list(dict.fromkeys([*self.quoted(), *(claim.quotes[0].entry for claim in self.also)]))


@dataclass(frozen=True)
class Refinement:
    topic: str
    sections: Sections  # empty if the notes have nothing more on the sub-topic


@dataclass(frozen=True)
class PouredEntry:
    id: str
    short_id: str
    path: str
    title: str
    type: str
    author: str | None
    date: str | None
    similarity: float  # its best score in any search
    preview: str
    link: str
    found_by: Step
    provenance: Literal["search", "graph"]
    depth: int
    parent_id: str | None
    cited: bool
    content: str = ""  # only of a single entry, which is shown instead of a synthesis


@dataclass(frozen=True)
class Search:
    step: Step
    query: str
    results: int  # the entries that it was the first to find


@dataclass(frozen=True)
class Poured:
    topic: str
    status: Literal["synthesis", "single_entry", "nothing_found"]
    writer: Writer
    sections: Sections
    refinements: list[Refinement]
    entries: list[PouredEntry]
    searches: list[Search]
    tag_topics: list[str] | None  # None if the first entries have no tags
    graph_expansion: GraphExpansion | None
    single_author: bool
    notices: list[str]
    markdown: str = ""
    path: Path | None = None  # where it was saved


@dataclass(frozen=True)
class EvidenceEntry:
    source: str  # the short id, for `evidence`
    path: str
    title: str
    author: str | None
    date: str | None
    provenance: str
    passages: list[str]


@dataclass(frozen=True)
class PourEvidence:
    """What an agent needs to write the synthesis itself."""

    topic: str
    instructions: str
    schema: dict[str, Any]
    entries: list[EvidenceEntry]
    draft: Poured  # the extractive pour; unless its status is `synthesis`, there is nothing to write
