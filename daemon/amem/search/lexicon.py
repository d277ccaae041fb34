"""The words that the keyword index knows, and the nearest one to a word that it does not."""

import json
import re
import sqlite3
import string
import time
import unicodedata
from collections.abc import Iterator
from contextlib import closing
from functools import lru_cache
from typing import Any, NamedTuple

from amem.text.stop_words import STOP_WORDS
from amem.text.words import tokens
from amem.vault.fulltext import TOKENIZER, searchable
from amem.vault.index import Index

_SHORTEST_GUESSED = 4
_LONGEST_GUESSED = 30
# One letter away from a short word lies many another word; from a long one, hardly any.
_LONG_WORD = 8
# Neighbours on a keyboard, and letters that sound alike.
_CONFUSED_LETTERS = (
    *(row[at : at + 2] for row in ("qwertyuiop", "asdfghjkl", "zxcvbnm") for at in range(len(row) - 1)),
    *("aeiouy", "ck", "csz", "gj", "vw"),
)
_ALL_STEMS = "all stems"
_SAMPLE_NOTES = 5
_SAMPLE_CHARS = 200_000


class Guess(NamedTuple):
    text: str
    trust: float
    is_prefix: bool = False


def expression(text: str, is_prefix: bool = False) -> str:
    """An FTS5 phrase. Inside quotes, nothing is syntax."""
    return '"' + searchable(text).replace('"', " ") + ('"*' if is_prefix else '"')


@lru_cache(maxsize=1)
def _known_at(cursor: str, hour: int) -> dict[str, Any]:
    """Also by the hour, so that it cannot grow for ever."""
    return {}


class Lexicon:
    """For one search. What it has counted is remembered until the index changes."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self._known = _known_at(index.cursor(), int(time.time()) // 3600)
        self.total = index.count()

    def count(self, text: str, is_prefix: bool = False) -> int:
        """How many notes hold this word or phrase."""
        return self.count_matches(expression(text, is_prefix))

    def count_matches(self, match: str) -> int:
        """The same for any FTS5 expression."""
        if match not in self._known:
            query = "select count(*) from fulltext where fulltext match ?"
            self._known[match] = self._index.db.execute(query, (match,)).fetchone()[0]
        return self._known[match]

    def has_match(self, match: str) -> bool:
        if (key := f"any {match}") not in self._known:
            query = "select 1 from fulltext where fulltext match ? limit 1"
            self._known[key] = len(self._index.db.execute(query, (match,)).fetchall())
        return bool(self._known[key])

    def is_written(self, word: str) -> bool:
        """With these accents, which the index does not keep."""
        return any(word in unicodedata.normalize("NFC", text).casefold() for text in self._samples(word))

    def longer_words(self, word: str, pattern: str) -> list[str]:
        """The stems that match `pattern`, the commonest first. They hold `word`, but for an English ending."""
        if _ALL_STEMS not in self._known:
            self._open_stems()
            query = "select term from temp.stems where length(term) > 5 order by doc desc, term"
            self._known[_ALL_STEMS] = [row[0] for row in self._index.db.execute(query).fetchall()]
        start = word[:3]
        return [known for known in self._known[_ALL_STEMS] if start in known and re.fullmatch(pattern, known)]

    def _open_stems(self) -> None:
        self._index.db.execute("create virtual table if not exists temp.stems using fts5vocab(main, fulltext, row)")

    def guess(self, word: str) -> Guess | None:
        """What was meant by a word that no note holds: a slip of one key, a word's start, or a longer slip."""
        if not _SHORTEST_GUESSED <= len(word) <= _LONGEST_GUESSED:
            return None
        self._open_stems()
        is_long = len(word) >= _LONG_WORD
        if meant := self._commonest(list(_swaps(word))):
            return Guess(meant, 0.9)
        if len(word) > _SHORTEST_GUESSED and (meant := self._commonest(list(_other_slips(word)))):
            return Guess(meant, 0.9 if is_long else 0.5)
        if self.count(word, is_prefix=True):
            return Guess(word, 0.5, is_prefix=True)
        meant = self._similar(word) if is_long else None
        return Guess(meant, 0.5) if meant else None

    def _commonest(self, candidates: list[str]) -> str | None:
        by_stem = _by_stem([word for word in dict.fromkeys(candidates) if word not in STOP_WORDS])
        query = "select term from temp.stems where term in (select value from json_each(?)) order by doc desc, term"
        for (known,) in self._index.db.execute(query, (json.dumps(list(by_stem)),)).fetchall():
            # The stemmer also maps non-words to a real stem, so a candidate must be close to a word as written.
            spellings = self._spellings(by_stem[known][0], known)
            for word in by_stem[known]:
                if not spellings.isdisjoint((word, f"{word}s", word.removesuffix("s"))):
                    return word
        return None

    def _similar(self, word: str) -> str | None:
        from difflib import get_close_matches

        query = "select term from temp.stems where term >= ?1 and term < ?1 || char(1114111) limit 5000"
        stems = [row[0] for row in self._index.db.execute(query, (word[:3],)).fetchall()]
        near = get_close_matches(word, stems, 3, 0.7)
        spellings = sorted({spelling for known in near for spelling in self._spellings(known, known, is_prefix=True)})
        return next(iter(get_close_matches(word, spellings, 1, 0.8)), None)

    def _spellings(self, word: str, known_stem: str, is_prefix: bool = False) -> set[str]:
        """Words that start as the stem does, from a few notes that hold it."""
        texts = self._samples(word, is_prefix)
        return {token for text in texts for token in tokens(text) if token.startswith(known_stem[:-1])}

    def _samples(self, word: str, is_prefix: bool = False) -> list[str]:
        query = (
            "select path || ' ' || title || ' ' || head || substr(body, 1, ?) from notes"
            " join texts using (key) where key in (select rowid from fulltext where fulltext match ? limit ?)"
        )
        rows = self._index.db.execute(query, (_SAMPLE_CHARS, expression(word, is_prefix), _SAMPLE_NOTES)).fetchall()
        return [row[0] for row in rows]


def _swaps(word: str) -> Iterator[str]:
    return (word[:at] + word[at + 1] + word[at] + word[at + 2 :] for at in range(len(word) - 1))


def _other_slips(word: str) -> Iterator[str]:
    letters = sorted({*string.ascii_lowercase, *word})
    if not word.isascii():
        block = ord(max(word)) & ~0x3F
        letters += (letter for letter in map(chr, range(block - 16, block + 64)) if letter.islower())
    # The first letter is seldom wrong, and changing it mostly makes another word.
    for at in range(0 if len(word) >= _LONG_WORD else 1, len(word) + 1):
        yield word[:at] + word[at + 1 :]
        for letter in letters:
            yield word[:at] + letter + word[at:]
            if len(word) >= _LONG_WORD or _is_easily_confused(word[at : at + 1], letter):
                yield word[:at] + letter + word[at + 1 :]


def _is_easily_confused(typed: str, meant: str) -> bool:
    return not typed.isascii() or any(typed in group and meant in group for group in _CONFUSED_LETTERS)


def _by_stem(candidates: list[str]) -> dict[str, list[str]]:
    """Only SQLite's own stemmer gives exactly the stems that the index holds."""
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute(f"create virtual table words using fts5(text, tokenize='{TOKENIZER}')")
        db.execute("create virtual table stems using fts5vocab(words, instance)")
        db.executemany("insert into words (rowid, text) values (?, ?)", enumerate(candidates))
        grouped: dict[str, list[str]] = {}
        for known, number in db.execute("select term, doc from stems"):
            grouped.setdefault(known, []).append(candidates[number])
        return grouped
