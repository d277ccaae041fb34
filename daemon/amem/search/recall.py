"""Search: the notes that answer a query, each with its best passage."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import get_args

from amem.errors import AmemError, explain
from amem.home.database import is_corruption
from amem.search.copies import Original, Originals
from amem.search.facts import note_facts
from amem.search.filters import Filters, Sieve
from amem.search.keywords import match_keywords
from amem.search.lexicon import Lexicon
from amem.search.log import record_query
from amem.search.passage import BestLines, PassageFinder
from amem.search.query import Query, read_query
from amem.search.ranking import in_order, rank
from amem.search.results import MAX_WORDINGS, GraphExpansion, Hit, Ranking, Recalled
from amem.text.words import tokens
from amem.vault.index import Entry
from amem.vault.vault import Vault
from amem.vault.views import obsidian_uri
from vault_schema.links import name_key

MAX_LIMIT = 1000
NEIGHBOURS_PER_HIT = 10
_FEWEST_NEIGHBOURS = 20
_LOGGED_COVERAGE = 0.5
_DECIDING_HITS = 3
_CLOSE_SHARE = 0.5


def recall(
    vault: Vault,
    query: str,
    *,
    also: Sequence[str] = (),
    limit: int = 10,
    filters: Filters | None = None,
    graph: bool = False,
    log: bool = True,
) -> Recalled:
    """Any text is a valid query, and `also` has other wordings of it.

    `limit` counts search hits; with `graph`, their neighbours come on top.
    """
    if not 1 <= limit <= MAX_LIMIT:
        raise AmemError(f"A search cannot give {limit} results.", f"Ask for 1 to {MAX_LIMIT}.")
    if len(also) > MAX_WORDINGS:
        raise AmemError(f"A search cannot take {len(also)} more wordings.", f"Give {MAX_WORDINGS} at most.")
    sieve, lexicon = Sieve(vault, filters or Filters()), Lexicon(vault.index)
    texts = dict.fromkeys([query, *filter(str.strip, also)])
    wordings = [_Wording(vault, read_query(lexicon, text), sieve) for text in texts]
    scores = _fused(wordings)
    answer, originals = _Answer(vault, wordings, scores), Originals(vault.index)
    notes = originals.take(sieve.entries(in_order(vault, scores)), limit)
    seeds = [answer.hit(note, scores[note.entry.key]) for note in notes]
    neighbours = answer.neighbours(notes, originals, sieve) if graph else iter(())
    hits = [*seeds, *islice(neighbours, max(limit, _FEWEST_NEIGHBOURS))]
    notices = list(dict.fromkeys(notice for wording in wordings for notice in wording.ranked.notices))
    if log and vault.config.search.log:
        notices += _log(vault, query, seeds)
    asked = wordings[0].query
    return Recalled(
        query=query,
        results=sorted(hits, key=lambda hit: -hit.score),
        confident=answer.is_close,
        ranking=max((wording.ranked.method for wording in wordings), key=get_args(Ranking).index),
        corrections={
            term.typed: f"{term.text}*" if term.is_prefix else term.text for term in asked.terms if term.typed
        },
        missing=[term.text for term in (*asked.terms, *asked.identifiers) if not term.notes],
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


class _Wording:
    """One way of asking, and what it finds."""

    def __init__(self, vault: Vault, query: Query, sieve: Sieve) -> None:
        self.query = query
        self.matches = match_keywords(vault.index, query, exhaustive=not sieve.is_open)
        self.ranked = rank(vault, query, self.matches, sieve)
        self.finder = PassageFinder(vault.index, query)

    def coverage(self, key: int) -> float:
        if not self.query.terms:
            return float(key in self.matches.scores)
        return self.query.coverage(self.matches.held(self.query, key))

    def is_answered_by(self, entry: Entry, passage: BestLines) -> bool:
        """Most of the query must stand in one place: a long note holds almost any words somewhere."""
        query, holders = self.query, self.matches.holders
        if not query.terms:
            return entry.key in self.matches.scores
        # `OPS-0413` is not half of an answer to `OPS-0412`.
        numbered = (term.text for term in query.identifiers if not term.text.replace(".", "").isalpha())
        lacking = {part for text in numbered if entry.key not in holders[text] for part in tokens(text)}
        near = [*passage.held, *self.finder.labelled(entry)]
        held = query.coverage(term for term in query.terms if term in near and term.text not in lacking)
        # A word that no note holds is often the subject, so it counts twice.
        unknown = query.coverage(term for term in query.terms if not term.notes)
        return round(held / (1 + unknown), 3) > _CLOSE_SHARE


def _fused(wordings: list[_Wording]) -> dict[int, float]:
    """Each wording counts by how much of it its best note holds, so one in a language that the vault lacks is mute."""
    if len(wordings) == 1:
        return wordings[0].ranked.scores
    fused: dict[int, float] = defaultdict(float)
    for wording in wordings:
        scores = wording.ranked.scores
        for best in wording.ranked.leaders(1):
            weight = max(wording.coverage(best), 0.01) ** 2 / (scores[best] or 1)
            for key, score in scores.items():
                fused[key] += weight * score
    highest = max(fused.values(), default=0) or 1
    return {key: score / highest for key, score in fused.items()}


class _Answer:
    def __init__(self, vault: Vault, wordings: list[_Wording], scores: dict[int, float]) -> None:
        self._vault, self._wordings, self._scores = vault, wordings, scores
        self.is_close = False  # one of the first hits answers the query
        self._hits = 0

    def hit(self, note: Original, score: float, parent: Entry | None = None) -> Hit:
        """By the wording that the note holds most of."""
        vault, entry = self._vault, note.entry
        wording = max(self._wordings, key=lambda wording: wording.coverage(entry.key))
        query = wording.query
        passage = wording.finder.find(entry, note.body, note.body_line)
        self._hits += 1
        if not self.is_close and not parent and self._hits <= _DECIDING_HITS:
            self.is_close = wording.is_answered_by(entry, passage)
        indexed = wording.matches.held(query, entry.key)
        held = [term for term in query.terms if term in indexed or term in passage.held]
        literal = 0.0 if query.terms else wording.coverage(entry.key)
        facts = note_facts(vault, entry)
        similarity = wording.ranked.similarities.get(entry.key)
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
        scores = self._scores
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
