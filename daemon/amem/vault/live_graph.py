"""The one link graph of a long-lived process, shared by its threads."""

import threading
from dataclasses import dataclass
from typing import TYPE_CHECKING

from amem.vault.index import Entry, Index

if TYPE_CHECKING:
    from amem.vault.graph import LinkGraph


@dataclass(frozen=True)
class GraphNode:
    path: str
    depth: int
    id: str | None  # None for an attachment or a private note
    title: str | None


@dataclass(frozen=True)
class Neighbourhood:
    nodes: list[GraphNode]
    edges: list[tuple[str, str]]


class LiveGraph:
    """It is built at its first use, and from then on takes only what has changed."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._links: LinkGraph | None = None

    def catch_up(self, index: Index) -> "LinkGraph":
        from amem.vault.graph import LinkGraph

        with self._lock:
            # A failure half-way leaves no graph, so the next call builds a whole one.
            links, self._links = self._links or LinkGraph(), None
            self._links = links.catch_up(index)
            return self._links

    def neighbourhood(self, index: Index, centre: list[Entry], hops: int, limit: int) -> Neighbourhood:
        with self._lock:
            found = self.catch_up(index).neighbourhood([entry.path for entry in centre], hops, limit)
        nodes = [GraphNode(node["path"], node["depth"], node.get("id"), node.get("title")) for node in found["nodes"]]
        return Neighbourhood(nodes, found["edges"])
