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
_RARE_WORD_NOTES = 2
_RARE_WORD_TERMS = 8
_IDENTIFIER_EVIDENCE = 2
_RIVALS = 50
# A title that says all of a short query adds this share to its note's score.
_TITLE_BONUS = 1.0
# A template has the words but says nothing.
_TEMPLATE_WEIGHT = 0.15
# A pack repeats the notes, so it goes below every note that holds this share of what it holds of the query.
_SHARE_OF_PACK = 0.5
_PACK_WEIGHT = 0.8


@dataclass(slots=True)
class Ranked:
    scores: dict[int, float]
    method: Ranking = "keyword"
    similarities: dict[int, float] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)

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
        _favour_titles(vault, ranked, query)
    _lift_names(ranked, query, matches)
    _lower_packs(vault, ranked, matches)
    _lower_templates(vault, ranked)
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


def _lift_names(ranked: Ranked, query: Query, matches: Matches) -> None:
    """An exact identifier, or a word that hardly another note has, comes first, unless the other words say more."""
    holders = set().union(*matches.exact.values())
    for term in query.terms if len(query.terms) <= _RARE_WORD_TERMS else ():
        if 0 < term.notes <= _RARE_WORD_NOTES and not (term.typed or term.is_everyday):
            holders |= matches.holders[term.text]
    holders &= ranked.scores.keys()
    if not holders:
        return
    leaders = ranked.leaders(_RIVALS)
    evidence = {key: sum(term.weight**2 for term in matches.held(query, key)) for key in (*holders, *leaders)}
    for identifier in query.identifiers:
        for key in matches.exact[identifier.text] & holders:
            evidence[key] += _IDENTIFIER_EVIDENCE * identifier.rarity**2
    strongest = max(evidence.values())
    lifted = {key for key in holders if evidence[key] == strongest}
    rival = next((ranked.scores[key] for key in leaders if key not in lifted), 0)
    for key in lifted:
        ranked.scores[key] = max(ranked.scores[key], rival + ranked.scores[key] / 8)
    if (highest := max(ranked.scores.values())) > 1:
        ranked.scores = {key: score / highest for key, score in ranked.scores.items()}


def _lower_packs(vault: Vault, ranked: Ranked, matches: Matches) -> None:
    scores, covered = ranked.scores, matches.covered
    packs = {row[0] for row in vault.index.db.execute("select key from notes where kind = 'pack'").fetchall()}
    ceilings: dict[float, float] = {}
    for pack in packs & scores.keys():
        if (least := _SHARE_OF_PACK * covered.get(pack, 0)) not in ceilings:
            notes = (key for key in scores if key not in packs and covered.get(key, 0) >= least)
            ceilings[least] = min(map(scores.__getitem__, notes), default=1)
        scores[pack] *= _PACK_WEIGHT * ceilings[least]


def _lower_templates(vault: Vault, ranked: Ranked) -> None:
    for (key,) in vault.index.db.execute("select key from notes where kind = 'template'").fetchall():
        if key in ranked.scores:
            ranked.scores[key] *= _TEMPLATE_WEIGHT


def in_order(vault: Vault, scores: dict[int, float]) -> list[int]:
    """Best first. Equal scores go by path, since keys depend on the order in which notes were saved."""
    order = sorted(scores, key=scores.__getitem__, reverse=True)
    leaders = order[: 4 * _RIVALS]
    if len({scores[key] for key in leaders}) < len(leaders):
        query = "select key from notes where key in (select value from json_each(?)) order by path"
        by_path = [row[0] for row in vault.index.db.execute(query, (json.dumps(leaders),)).fetchall()]
        order[: len(leaders)] = sorted(by_path, key=scores.__getitem__, reverse=True)
    return order
