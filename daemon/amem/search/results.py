"""What a search answers."""

from dataclasses import dataclass, field
from typing import Literal

MAX_WORDINGS = 8  # beside the query
Ranking = Literal["keyword", "hybrid", "neural"]


@dataclass(frozen=True, slots=True)
class Hit:
    id: str
    short_id: str
    path: str
    title: str
    score: float  # 0 to 1; comparable only within one answer
    lines: tuple[int, int]
    text: str  # those lines of the file
    clipped: bool  # the line was too long, and `text` is a part of it
    heading: str  # the nearest heading above the passage
    link: str
    provenance: Literal["search", "graph"]
    depth: int  # hops from a search hit
    parent_id: str | None
    coverage: float  # the share of the query's words that the note holds, the rare ones weighing most
    passage_coverage: float  # the same for title, heading and passage alone
    similarity: float | None  # the cosine of query and note, where both have a vector
    matched: list[str]  # the query's words that the note holds
    copies: list[str]  # other notes of the same page or text
    type: str
    curated: bool
    project: str | None
    author: str | None
    date: str | None
    tags: list[str]


@dataclass(frozen=True, slots=True)
class GraphExpansion:
    seed_count: int
    expanded_count: int  # seeds and neighbours together


@dataclass(frozen=True, slots=True)
class Recalled:
    query: str
    results: list[Hit]
    confident: bool = False  # a note is close to the query; else the results are only the nearest ones
    ranking: Ranking = "keyword"
    corrections: dict[str, str] = field(default_factory=dict)  # word as typed: word searched for
    missing: list[str] = field(default_factory=list)  # the query's words that no note holds
    graph_expansion: GraphExpansion | None = None
    notices: list[str] = field(default_factory=list)
