"""The link graph, in networkx. Nodes are paths; it follows the index by applying only what changed."""

import json
from sys import intern
from typing import Any

import networkx as nx

from amem.vault.index import Index

_NOTES_AT_ONCE = 1000
_DAMPING = 0.85
_MOST_ROUNDS = 100
_TOLERANCE = 1e-6


class LinkGraph:
    """A note's node has `id` and `title`. An attachment, or a private note, is a bare node while a link leads to it."""

    def __init__(self) -> None:
        self.graph: nx.DiGraph[str] = nx.DiGraph()
        self._cursor: str | None = None
        self._paths: dict[int, str] = {}

    def catch_up(self, index: Index) -> "LinkGraph":
        changes = index.changes_since(self._cursor, links=True)
        if changes.reset:
            self.graph.clear()
            self._paths.clear()
        loose = set()
        for key in (*changes.removed, *changes.changed):
            if (path := self._paths.pop(key, None)) is not None:
                loose.update([path, *self.graph.successors(path)])
                self.graph.remove_edges_from(list(self.graph.out_edges(path)))
                self.graph.nodes[path].clear()
        for start in range(0, len(changes.changed), _NOTES_AT_ONCE):
            self._add(index, json.dumps(changes.changed[start : start + _NOTES_AT_ONCE]))
        self.graph.remove_nodes_from(
            [path for path in loose if not self._is_note(path) and not self.graph.degree(path)]
        )
        self._cursor = changes.cursor
        return self

    def _add(self, index: Index, keys: str) -> None:
        """Paths are interned, or each edge would hold its own copy of two."""
        query = (
            "select key, path, id, title from notes where key in (select value from json_each(?)) and kind != 'canvas'"
        )
        for key, path, note_id, title in index.db.execute(query, (keys,)).fetchall():
            self._paths[key] = intern(path)
            self.graph.add_node(self._paths[key], id=note_id, title=title)
        self.graph.add_edges_from(
            (intern(link.source), intern(link.destination))
            for link in index.link_rows("source in (select value from json_each(?))", keys)
            if link.destination and link.destination != link.source
        )

    def _is_note(self, path: str) -> bool:
        return "id" in self.graph.nodes[path]

    def neighbourhood(self, paths: list[str], hops: int = 1, limit: int = 200) -> dict[str, Any]:
        """The nodes within `hops` of `paths`, by links in either direction and nearest first, and their edges."""
        undirected = self.graph.to_undirected(as_view=True)
        nodes: list[dict[str, Any]] = []
        for depth, layer in enumerate(nx.bfs_layers(undirected, [path for path in paths if path in self.graph])):
            nodes += [{"path": path, "depth": depth, **self.graph.nodes[path]} for path in sorted(layer)]
            if depth == hops or len(nodes) >= limit:
                break
        del nodes[limit:]
        return {"nodes": nodes, "edges": sorted(self.graph.subgraph(node["path"] for node in nodes).edges)}

    def summary(self, most: int = 10) -> dict[str, Any]:
        notes = self.graph.subgraph(self._paths.values()).copy()
        sizes = [len(component) for component in nx.weakly_connected_components(notes)]
        ranks = pagerank(notes) if notes.number_of_edges() else {}
        central = sorted((path for path in ranks if notes.in_degree(path)), key=lambda path: (-ranks[path], path))
        return {
            "notes": len(notes),
            "links": notes.number_of_edges(),
            "groups": sum(size > 1 for size in sizes),
            "largest_group": max(sizes, default=0),
            "unlinked": sizes.count(1),
            "central": [{"path": path, "backlinks": notes.in_degree(path)} for path in central[:most]],
        }

    def graphml(self) -> str:
        ordered: nx.DiGraph[str] = nx.DiGraph()
        for path in sorted(self.graph):
            data = self.graph.nodes[path]
            ordered.add_node(_xml_text(path), **{name: _xml_text(value) for name, value in data.items()})
        ordered.add_edges_from((_xml_text(source), _xml_text(target)) for source, target in sorted(self.graph.edges))
        return "\n".join(nx.generate_graphml(ordered))


def pagerank(graph: "nx.DiGraph[str]") -> dict[str, float]:
    """As `nx.pagerank`, which needs scipy."""
    import numpy as np

    numbers = {path: number for number, path in enumerate(graph)}
    size = len(numbers)
    sources = np.fromiter((numbers[source] for source, _ in graph.edges), np.intp)
    targets = np.fromiter((numbers[target] for _, target in graph.edges), np.intp)
    links_out = np.bincount(sources, minlength=size)
    ranks = np.full(size, 1 / size)
    for _ in range(_MOST_ROUNDS):
        passed_on = np.bincount(targets, ranks[sources] / links_out[sources], minlength=size)
        from_dead_ends = ranks[links_out == 0].sum() / size
        previous, ranks = ranks, _DAMPING * (passed_on + from_dead_ends) + (1 - _DAMPING) / size
        if np.abs(ranks - previous).sum() < size * _TOLERANCE:
            break
    return dict(zip(numbers, ranks.tolist(), strict=True))


def _xml_text(text: str) -> str:
    """XML has no way to write a control character."""
    return "".join(character if character >= " " else "\ufffd" for character in text)
