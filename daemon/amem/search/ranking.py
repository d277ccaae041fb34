"""One order from keyword scores and vectors. Imports numpy only if there are vectors that can help."""

import heapq
import json
import math
from dataclasses import dataclass, field

from amem.search.filters import Sieve
from amem.search.keywords import Matches, titled_notes
from amem.search.query import Query
from amem.search.results import Ranking
from amem.search.vector_store import Space, VectorStore, current_store
from amem.vault.hashing import number_of
from amem.vault.vault import Vault

# Up to this many words, a query names what the note must hold; a longer one describes it.
_NAMING_TERMS = 4
_SCORE_WITHOUT_WORDS = 0.35
_RARE_WORD_NOTES = 2
_RARE_WORD_TERMS = 8
_RIVALS = 50
# A title that says all of a short query adds this share to its note's score.
_TITLE_BONUS = 1.0
# A template has the words but says nothing, and a pack repeats the notes that it was made from.
_KIND_WEIGHTS = {"template": 0.15, "pack": 0.8}


@dataclass(slots=True)
class Ranked:
    scores: dict[int, float]
    method: Ranking = "keyword"
    similarities: dict[int, float] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)
    order: list[int] = field(default_factory=list)  # the keys, best first

    def leaders(self, count: int) -> list[int]:
        return heapq.nlargest(count, self.scores, key=self.scores.__getitem__)


def rank(vault: Vault, query: Query, matches: Matches, sieve: Sieve) -> Ranked:
    best = max(matches.scores.values(), default=0) or 1
    ranked = Ranked({key: score / best for key, score in matches.scores.items()})
    if stores := _useful_stores(vault, query):
        from amem.search.fusion import fuse

        ranked.scores, ranked.similarities, ranked.method, ranked.notices = fuse(
            vault, query, ranked.scores, stores, sieve, only_matches=matches.allowed is not None
        )
    if 0 < len(query.terms) <= _NAMING_TERMS:
        _favour_coverage(ranked, matches)
        _favour_titles(vault, ranked, query)
    if len(query.terms) <= _RARE_WORD_TERMS:
        _lift_rare_words(ranked, query, matches)
    _put_in_order(vault, ranked)
    return ranked


def _useful_stores(vault: Vault, query: Query) -> dict[Space, VectorStore]:
    stores: dict[Space, VectorStore] = {}
    if query.terms and (latent := current_store(vault, "latent")):
        known = "select 1 from terms where term in (select value from json_each(?))"
        if latent.db.execute(known, (json.dumps([number_of(term.form) for term in query.terms]),)).fetchall():
            stores["latent"] = latent
    if query.terms and vault.config.search.embedding_model and (neural := current_store(vault, "neural")):
        stores["neural"] = neural
    return stores


def _favour_coverage(ranked: Ranked, matches: Matches) -> None:
    # A neural model knows synonyms, so that with one a missing word says less.
    floor = 2 * _SCORE_WITHOUT_WORDS if ranked.method == "neural" else _SCORE_WITHOUT_WORDS
    if fullest := max(matches.covered.values(), default=0):
        covered, step = matches.covered, (1 - floor) / fullest
        ranked.scores = {key: score * (floor + step * covered.get(key, 0)) for key, score in ranked.scores.items()}


def _favour_titles(vault: Vault, ranked: Ranked, query: Query) -> None:
    """BM25 saturates, so a long note that mentions every word would tie with the one that is about them."""
    known = [term for term in query.terms if term.notes]
    total, leaders = sum(math.sqrt(term.weight) for term in known), ranked.leaders(_RIVALS)
    factors: dict[int, float] = {}
    for term in known:
        for key in titled_notes(vault.index, term, leaders):
            factors[key] = factors.get(key, 1) + _TITLE_BONUS * math.sqrt(term.weight) / total
    if factors:
        scale = max(factors.values())
        ranked.scores = {key: score * factors.get(key, 1) / scale for key, score in ranked.scores.items()}


def _lift_rare_words(ranked: Ranked, query: Query, matches: Matches) -> None:
    """The note with a word that hardly another has comes first, unless the other words together say more."""
    rare = [term for term in query.terms if 0 < term.notes <= _RARE_WORD_NOTES and not (term.typed or term.is_everyday)]
    holders = {key for term in rare for key in matches.holders[term.text] if key in ranked.scores}
    if not holders:
        return
    leaders = ranked.leaders(_RIVALS)
    evidence = {key: sum(term.weight**2 for term in matches.held(query, key)) for key in (*holders, *leaders)}
    strongest = max(evidence.values())
    lifted = {key for key in holders if evidence[key] == strongest}
    rival = next((ranked.scores[key] for key in leaders if key not in lifted), 0)
    for key in lifted:
        ranked.scores[key] = max(ranked.scores[key], rival + (1 - rival) * ranked.scores[key] / 4)


def _put_in_order(vault: Vault, ranked: Ranked) -> None:
    """Equal scores go by path, since keys depend on the order in which notes were saved."""
    scores = ranked.scores
    query = "select key, kind from notes where key in (select value from json_each(?)) order by path"
    rows = vault.index.db.execute(query, (json.dumps(ranked.leaders(4 * _RIVALS)),)).fetchall()
    for key, kind in rows:
        scores[key] *= _KIND_WEIGHTS.get(kind, 1)
    by_path_first = dict.fromkeys([*(key for key, _ in rows), *scores])
    ranked.order = sorted(by_path_first, key=scores.__getitem__, reverse=True)
