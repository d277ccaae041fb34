"""Search: the notes that answer a query, each with its best passage."""

import sqlite3
from collections.abc import Iterator
from itertools import islice

from amem.errors import AmemError, explain
from amem.home.database import is_corruption
from amem.search.copies import Original, Originals
from amem.search.facts import note_facts
from amem.search.filters import Filters, Sieve
from amem.search.keywords import Matches, match_keywords
from amem.search.lexicon import Lexicon
from amem.search.log import record_query
from amem.search.passage import PassageFinder
from amem.search.query import Query, read_query
from amem.search.ranking import Ranked, rank
from amem.search.results import GraphExpansion, Hit, Recalled
from amem.vault.index import Entry
from amem.vault.vault import Vault
from amem.vault.views import obsidian_uri
from vault_schema.links import name_key

MAX_LIMIT = 1000
NEIGHBOURS_PER_HIT = 10
_FEWEST_NEIGHBOURS = 20
_LOGGED_COVERAGE = 0.5


def recall(
    vault: Vault, query: str, *, limit: int = 10, filters: Filters | None = None, graph: bool = False, log: bool = True
) -> Recalled:
    """Any text is a valid query. `limit` counts search hits; with `graph`, their neighbours come on top."""
    if not 1 <= limit <= MAX_LIMIT:
        raise AmemError(f"A search cannot give {limit} results.", f"Ask for 1 to {MAX_LIMIT}.")
    sieve = Sieve(vault, filters or Filters())
    parsed = read_query(Lexicon(vault.index), query)
    matches = match_keywords(vault.index, parsed, exhaustive=not sieve.is_open)
    ranked = rank(vault, parsed, matches, sieve)
    answer = _Answer(vault, parsed, matches, ranked)
    originals = Originals(vault.index)
    notes = originals.take(sieve.entries(ranked.order), limit)
    seeds = [answer.hit(note, ranked.scores[note.entry.key]) for note in notes]
    neighbours = answer.neighbours(notes, originals, sieve) if graph else iter(())
    hits = [*seeds, *islice(neighbours, max(limit, _FEWEST_NEIGHBOURS))]
    notices = ranked.notices + (_log(vault, query, seeds) if log and vault.config.search.log else [])
    return Recalled(
        query=query,
        results=sorted(hits, key=lambda hit: -hit.score),
        ranking=ranked.method,
        corrections={
            term.typed: f"{term.text}*" if term.is_prefix else term.text for term in parsed.terms if term.typed
        },
        missing=[term.text for term in parsed.terms if not term.notes],
        graph_expansion=GraphExpansion(len(seeds), len(hits)) if graph else None,
        notices=notices,
    )


def _log(vault: Vault, query: str, hits: list[Hit]) -> list[str]:
    """A busy lock or a full disk costs the log its entry, never the user the answer."""
    try:
        if answers := [hit.id for hit in hits if hit.coverage >= _LOGGED_COVERAGE]:
            record_query(vault, query, answers)
    except (AmemError, OSError, sqlite3.OperationalError) as error:
        if is_corruption(error):
            raise
        return [f"The query was not logged. {explain(error)}"]
    return []


class _Answer:
    def __init__(self, vault: Vault, query: Query, matches: Matches, ranked: Ranked) -> None:
        self._vault, self._query, self._matches, self._ranked = vault, query, matches, ranked
        self._finder = PassageFinder(query)

    def hit(self, note: Original, score: float, parent: Entry | None = None) -> Hit:
        vault, query, entry = self._vault, self._query, note.entry
        passage = self._finder.find(entry, note.body, note.body_line)
        indexed = self._matches.held(query, entry.key)
        held = [term for term in query.terms if term in indexed or term in passage.held]
        literal = float(not query.terms and entry.key in self._matches.scores)
        facts = note_facts(vault, entry)
        similarity = self._ranked.similarities.get(entry.key)
        return Hit(
            id=entry.id,
            short_id=vault.index.short_id(entry.id),
            path=entry.path,
            title=entry.title,
            score=round(score, 5) / (2 if parent else 1),
            lines=passage.lines,
            text=passage.text,
            clipped=passage.clipped,
            heading=passage.heading,
            link=obsidian_uri(vault, entry.path),
            provenance="graph" if parent else "search",
            depth=1 if parent else 0,
            parent_id=parent.id if parent else None,
            coverage=literal or round(query.coverage(held), 3),
            passage_coverage=literal or round(query.coverage(passage.held), 3),
            similarity=None if similarity is None else round(similarity, 3),
            matched=[term.text for term in held],
            copies=[copy.path for copy in note.copies],
            type=facts.type,
            curated=facts.curated,
            project=facts.project,
            author=facts.author,
            date=facts.date,
            tags=entry.tags,
        )

    def neighbours(self, seeds: list[Original], originals: Originals, sieve: Sieve) -> Iterator[Hit]:
        """Notes one link away, in either direction. Of a hub's many, those nearest to the query."""
        scores = self._ranked.scores
        for seed in seeds:
            linked = sorted(self._linked_keys(seed.entry), key=lambda key: -scores.get(key, 0))
            for note in originals.take(sieve.entries(linked), NEIGHBOURS_PER_HIT):
                yield self.hit(note, scores[seed.entry.key], seed.entry)

    def _linked_keys(self, entry: Entry) -> list[int]:
        db = self._vault.index.db
        out = db.execute("select destination from links where source = ? and destination is not null", (entry.key,))
        query = "select source from links join notes on key = source where name = ? and destination = ? order by path"
        back = db.execute(query, (name_key(entry.path), entry.key))
        return list(dict.fromkeys(row[0] for row in (*out.fetchall(), *back.fetchall())))
