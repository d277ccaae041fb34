"""The notes that are about the same thing as a text, such as a new capture."""

import math
from collections import Counter

from amem.search.filters import Filters
from amem.search.lexicon import Lexicon
from amem.search.recall import recall
from amem.text.stop_words import STOP_WORDS
from amem.text.words import character_pairs, is_unspaced, stem, tokens
from amem.vault.vault import Vault
from vault_schema.markdown import plain_text

# Two notes are related if the cosine of their word vectors is at least this.
RELATED_COSINE = 0.18
# A small vault cannot tell common words from rare ones, so the threshold rises by up to this much.
_SMALL_VAULT_MARGIN = 0.12
_SMALL_VAULT_NOTES = 30
_TELLING_WORDS = 60
_QUERY_WORDS = 12
_READ_CHARS = 20_000
_TITLE_REPEATS = 3


def related_notes(vault: Vault, title: str, markdown: str, most: int) -> list[str]:
    """Their paths, the closest first."""
    lexicon = Lexicon(vault.index)
    spellings: dict[str, str] = {}
    own = _telling_words(lexicon, title, markdown, spellings)
    known = [
        spellings[form] for form in sorted(own, key=own.__getitem__, reverse=True) if lexicon.count(spellings[form])
    ]
    if not most or not known:
        return []
    query = " ".join(known[:_QUERY_WORDS])
    cosines = {}
    for hit in recall(vault, query, limit=min(3 * most, 100), filters=Filters(kinds=("note",)), log=False).results:
        if entry := vault.index.by_path(hit.path):
            body = "".join(body for _, body, _ in vault.index.bodies([entry.key]))
            other = _telling_words(lexicon, entry.title, body, spellings)
            cosines[hit.path] = sum(weight * other.get(form, 0) for form, weight in own.items())
    least = RELATED_COSINE + _SMALL_VAULT_MARGIN / (1 + lexicon.total / _SMALL_VAULT_NOTES)
    return [path for path in sorted(cosines, key=lambda path: -cosines[path]) if cosines[path] >= least][:most]


def _telling_words(lexicon: Lexicon, title: str, markdown: str, spellings: dict[str, str]) -> dict[str, float]:
    """A unit vector of the most frequent stems, weighted by their rarity. Adds a word for each to `spellings`."""
    counts: Counter[str] = Counter()
    for token in tokens(f"{title}\n" * _TITLE_REPEATS + plain_text(markdown[:_READ_CHARS])):
        for word in character_pairs(token) if is_unspaced(token) else [token]:
            if word not in STOP_WORDS and len(word) > 1 and not word.isdigit():
                counts[stem(word)] += 1
                spellings.setdefault(stem(word), word)
    # The capture is not in the index yet; counting it keeps the weights sound in a nearly empty vault.
    weights = {
        form: math.sqrt(count) * math.log(1 + (lexicon.total + 1) / (lexicon.count(spellings[form]) + 1))
        for form, count in counts.most_common(_TELLING_WORDS)
    }
    length = math.hypot(*weights.values())
    return {form: weight / length for form, weight in weights.items()}
