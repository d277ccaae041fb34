"""How common a word is in its language. A research folder of three sources cannot show that by itself."""

import math
from collections import Counter
from collections.abc import Sequence

from amem.distill.tokens import is_number, word_and_term, words
from amem.evidence.words import has_cjk
from amem.home.database import transaction
from amem.vault.vault import Vault

ENGLISH = "en"
# On the Zipf scale: 3 is once in a million words, 6 once in a thousand.
UNKNOWN = 0.0
RARE = 2.7
COMMON = 4.3
_CJK_PAIR = 4.6
_RAREST_BAND = 720  # wordfreq's bands are hundredths of a power of ten, so this is Zipf 1.8
_TELLING_WORDS = 60
_SAMPLE_CHARS = 3000
_ENGLISH_GLUE = frozenset(["the", "of", "and", "that", "is", "with", "for", "it", "this", "are", "you", "be"])
_SCHEMA = """
create table languages (language text primary key, commonest text not null, filled integer not null) without rowid;
create table terms (term text, language text, zipf real not null, primary key (term, language)) without rowid
"""


class Lexicon:
    def __init__(self, vault: Vault) -> None:
        self._db = vault.cache_db("word-frequencies", 1, _SCHEMA)
        self._languages = {ENGLISH}
        self._commonest: dict[str, set[str]] = {}
        self._known: dict[str, float] = {}

    def use(self, languages: Sequence[str]) -> None:
        self._languages = {ENGLISH, *languages}
        self._known.clear()

    def zipf(self, term: str) -> float:
        if term not in self._known:
            if not self._known:
                self._fill()
            self._known[term] = self._look_up(term)
        return self._known[term]

    def _look_up(self, term: str) -> float:
        if is_number(term):
            digits = len(term.replace(".", "").strip("0"))
            is_year = len(term) == 4 and term[:2] in ("19", "20")
            return 5.3 if len(term) == 1 or term == "10" else 4.6 if digits <= 1 or is_year else 5.0 - 0.5 * digits
        if has_cjk(term):
            return _CJK_PAIR
        rows = self._db.execute("select language, zipf from terms where term = ?", (term,)).fetchall()
        return max((zipf for language, zipf in rows if language in self._languages), default=UNKNOWN)

    def _fill(self) -> None:
        filled = {row[0] for row in self._db.execute("select language from languages where filled").fetchall()}
        for language in sorted(self._languages - filled):
            bands = _bands(language, "best")
            frequencies: dict[str, float] = {}
            for band, listed in enumerate(bands[:_RAREST_BAND]):
                for word in listed:
                    if word.isalpha() and (term := word_and_term(word)[1]):
                        frequencies[term] = frequencies.get(term, 0) + 10 ** (-band / 100)
            rows = [(term, language, math.log10(frequencies[term]) + 9) for term in sorted(frequencies)]
            with transaction(self._db):
                self._db.executemany("insert or replace into terms values (?, ?, ?)", rows)
                self._db.execute("insert or replace into languages values (?, ?, 1)", (language, _commonest(bands)))

    def language_of(self, text: str) -> str:
        """English unless the text's commonest words say otherwise. Chinese, Japanese and Korean need no list."""
        sample = [word for word in words(text[:_SAMPLE_CHARS]) if word.isalpha() and not has_cjk(word)]
        if len(sample) < 20 or sum(word in _ENGLISH_GLUE for word in sample) * 25 >= len(sample):
            return ENGLISH
        counts = Counter(sample)
        hits = {name: sum(counts[word] for word in common) for name, common in self._all_commonest().items()}
        best = max(sorted(hits), key=hits.__getitem__)
        return best if hits[best] * 8 >= len(sample) else ENGLISH

    def _all_commonest(self) -> dict[str, set[str]]:
        if not self._commonest:
            query = "select language, commonest from languages"
            if not self._db.execute(f"{query} where not filled").fetchall():
                from wordfreq import available_languages

                names = set(available_languages("small")) - {"zh", "ja", "ko"}
                rows = [(name, _commonest(_bands(name, "small"))) for name in names]
                with transaction(self._db):
                    self._db.executemany("insert or ignore into languages values (?, ?, 0)", rows)
            self._commonest = {name: set(common.split()) for name, common in self._db.execute(query).fetchall()}
        return self._commonest


def _bands(language: str, size: str) -> list[list[str]]:
    # `get_frequency_list` would keep every list in memory for the life of the daemon.
    from wordfreq import available_languages, read_cBpack

    return read_cBpack(available_languages(size)[language])


def _commonest(bands: list[list[str]]) -> str:
    listed = (word_and_term(word)[0] for band in bands[:400] for word in band if word.isalpha() and len(word) > 1)
    return " ".join(list(listed)[:_TELLING_WORDS])
