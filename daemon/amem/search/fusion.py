"""Keyword scores fused with similarity of meaning, then once more after feedback from the best notes."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from amem.errors import AmemError
from amem.search.filters import Sieve
from amem.search.latent import load_space
from amem.search.matrix import Floats, Keys, Matrix, load_matrix, unit
from amem.search.query import Query
from amem.search.results import Ranking
from amem.search.vector_store import Space, VectorStore
from amem.vault.vault import Vault

KEYWORD_WEIGHT = 0.4
LATENT_WEIGHT = 0.6
NEURAL_WEIGHT = 0.6
FEEDBACK_NOTES = 5
# A note with none of the query's words is an answer only from this cosine on.
_NEAR_LATENT = 0.45
_NEAR_NEURAL = 0.2
# In a smaller vault the latent space has so few dimensions that unrelated notes lie close together.
_TRUSTED_DIMENSIONS = 16


@dataclass
class _Signal:
    """What one space says of each note that has a vector there."""

    matrix: Matrix
    direction: Floats
    outdated: list[int]

    def __post_init__(self) -> None:
        keys = self.matrix.keys
        self._starts = np.flatnonzero(np.diff(keys, prepend=-1))
        self._fresh = ~np.isin(keys[self._starts], np.array(self.outdated, np.int64))
        self.keys = keys[self._starts][self._fresh]
        self.cosines = self.cosines_with(self.direction)

    def cosines_with(self, direction: Floats) -> Floats:
        """A note is as near as its nearest part."""
        return np.maximum.reduceat(self.matrix.vectors @ direction, self._starts)[self._fresh]

    def at(self, keys: Keys, values: Floats, otherwise: Floats) -> Floats:
        if not len(self.keys):
            return otherwise
        rows = np.minimum(np.searchsorted(self.keys, keys), len(self.keys) - 1)
        return np.where(self.keys[rows] == keys, values[rows], otherwise)


def fuse(
    vault: Vault,
    query: Query,
    keyword_scores: dict[int, float],
    stores: dict[Space, VectorStore],
    sieve: Sieve,
    *,
    only_matches: bool,
) -> tuple[dict[int, float], dict[int, float], Ranking, list[str]]:
    """Scores from 0 to 1, cosines, the method and notices. A note with no vector yet keeps its keyword score."""
    latent = _latent_signal(stores["latent"], query) if "latent" in stores else None
    neural, notices = None, []
    try:
        neural = _neural_signal(vault, stores["neural"], query) if "neural" in stores else None
    except AmemError as error:
        notices.append(f"Searched without the embedding model. {error}")
    if not (measured := neural or latent):
        return keyword_scores, {}, "keyword", notices
    candidates = dict(keyword_scores)
    for key in () if only_matches else _near_notes(latent, neural):
        candidates.setdefault(key, 0.0)
    keys, keyword = np.array(list(candidates), np.int64), np.array(list(candidates.values()), np.float32)
    scores, total = KEYWORD_WEIGHT * keyword, KEYWORD_WEIGHT
    if neural:
        scores += NEURAL_WEIGHT * neural.at(keys, _spread(neural.cosines), keyword)
        total += NEURAL_WEIGHT
    if latent:
        first = scores + LATENT_WEIGHT * latent.at(keys, latent.cosines.clip(0), keyword)
        refined = latent.cosines_with(_after_feedback(latent, keys, first, sieve))
        scores += LATENT_WEIGHT * latent.at(keys, refined.clip(0), keyword)
        total += LATENT_WEIGHT
    cosines = measured.at(keys, measured.cosines, np.full(len(keys), np.nan, np.float32)).tolist()
    similarities = {key: cosine for key, cosine in zip(candidates, cosines, strict=True) if not math.isnan(cosine)}
    fused = dict(zip(candidates, (scores / total).clip(0, 1).tolist(), strict=True))
    return fused, similarities, "neural" if neural else "hybrid", notices


def _latent_signal(store: VectorStore, query: Query) -> _Signal | None:
    counts = {term.form: term.trust * term.weight / term.rarity * (1 + math.log(term.count)) for term in query.terms}
    with store.snapshot() as status:
        space = load_space(store.db, status.dimensions, counts)
        matrix = load_matrix(store.db, "latent", status)
    direction = (np.array([counts[term] for term in space.numbers], np.float32) * space.rarities) @ space.vectors
    return _Signal(matrix, unit(direction), store.outdated) if len(matrix.keys) and direction.any() else None


def _neural_signal(vault: Vault, store: VectorStore, query: Query) -> _Signal | None:
    from amem.search.embedder import load_embedder

    embedder = load_embedder(vault.home, download=False)
    with store.snapshot() as status:
        matrix = load_matrix(store.db, "neural", status)
    if status.model != embedder.identity:
        raise AmemError("The notes were embedded with another model.", "Run `amem sync`.")
    return _Signal(matrix, embedder.embed_query(query.text), store.outdated) if len(matrix.keys) else None


def _near_notes(latent: _Signal | None, neural: _Signal | None) -> Iterator[int]:
    if latent and len(latent.direction) >= _TRUSTED_DIMENSIONS:
        yield from latent.keys[latent.cosines >= _NEAR_LATENT].tolist()
    if neural:
        yield from neural.keys[(neural.cosines >= _NEAR_NEURAL) & (_spread(neural.cosines) >= 0.5)].tolist()


def _spread(cosines: Floats) -> Floats:
    """From 0 for a typical note to 1 for the nearest, since each model uses its own part of the scale."""
    if not len(cosines):
        return cosines
    nearest = cosines.max()
    typical = min(np.median(cosines), nearest - 0.05)
    return ((cosines - typical) / (nearest - typical)).clip(0)


def _after_feedback(signal: _Signal, keys: Keys, scores: Floats, sieve: Sieve) -> Floats:
    """The query's direction, moved halfway towards the best notes that the filters allow."""
    order = np.argsort(-scores, kind="stable")
    ranking = keys[order].tolist()
    best = list(islice(ranking if sieve.is_open else (entry.key for entry in sieve.entries(ranking)), FEEDBACK_NOTES))
    pull = np.zeros_like(signal.direction)
    for place, key in enumerate(best, 1):
        if key not in signal.outdated:
            weight = scores[order[ranking.index(key)]] / math.sqrt(place)
            pull += weight * signal.matrix.between(key, key).vectors.sum(axis=0)
    return unit(signal.direction + unit(pull))
