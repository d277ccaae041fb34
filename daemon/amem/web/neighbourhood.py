"""The part of the link graph around some notes. Only that part is loaded, so the daemon stays small."""

from dataclasses import dataclass

from amem.vault.index import Entry, LinkRow
from amem.vault.vault import Vault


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


def neighbourhood(vault: Vault, centre: list[Entry], hops: int, limit: int) -> Neighbourhood:
    from amem.vault.graph import LinkGraph

    links = LinkGraph()
    paths = [entry.path for entry in centre]
    links.graph.add_nodes_from(paths)
    nodes: dict[str, GraphNode] = {}

    def add(rows: list[LinkRow]) -> None:
        links.graph.add_edges_from(
            (row.source, row.destination) for row in rows if row.destination and row.destination != row.source
        )

    for depth in range(hops + 1):
        for node in links.neighbourhood(paths, depth, limit)["nodes"]:
            if (path := node["path"]) not in nodes:
                entry = vault.index.by_path(path)
                nodes[path] = GraphNode(path, depth, entry.id if entry else None, entry.title if entry else None)
                if entry:
                    add(vault.index.links_from(entry) + (vault.index.links_to(entry) if depth < hops else []))
    return Neighbourhood(list(nodes.values()), sorted(links.graph.subgraph(nodes).edges))
