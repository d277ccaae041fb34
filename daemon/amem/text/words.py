"""Text as comparable words, in any language."""

import re
import threading
from functools import cache, lru_cache
from itertools import chain

from amem.text.stop_words import STOP_WORDS
from vault_schema.folding import CJK, UNSPACED, fold, spell_symbols

# Python takes the vowel signs of Indic scripts for punctuation.
_LETTER = rf"[^\W_{UNSPACED}]"
_SPACED_WORD = rf"{_LETTER}++(?:[\u0900-\u0963\u0971-\u0dff]++{_LETTER}*+)*+"
_ASCII_SEPARATORS = {code: chr(code).lower() if chr(code).isalnum() else " " for code in range(128)}
_BYTE_SEPARATORS = "".join(_ASCII_SEPARATORS.values()).encode() + bytes(range(128, 256))
_stemmers = threading.local()


@cache
def _pattern(source: str) -> re.Pattern[str]:
    """Compiled on first use: these character classes take milliseconds, and ASCII text needs none of them."""
    return re.compile(source)


def has_cjk(text: str) -> bool:
    return not text.isascii() and _pattern(f"[{CJK}]").search(text) is not None


def is_unspaced(token: str) -> bool:
    """True for a token in a script that puts no spaces between words."""
    return not token.isascii() and _pattern(f"[{UNSPACED}]").match(token) is not None


def words(text: str) -> list[str]:
    """Every folded word in order; each CJK character is a word."""
    if text.isascii():
        return text.translate(_ASCII_SEPARATORS).split()
    return _pattern(f"[{UNSPACED}]|{_SPACED_WORD}").findall(fold(text))


def tokens(text: str) -> list[str]:
    """As `words`, but a run of CJK characters stays whole, and `c++` and `c#` are words."""
    text = spell_symbols(text)
    if text.isascii():
        return text.translate(_ASCII_SEPARATORS).split()
    return _pattern(f"[{UNSPACED}]+|{_SPACED_WORD}").findall(fold(text))


@lru_cache(maxsize=100_000)
def stem(word: str) -> str:
    if not hasattr(_stemmers, "english"):
        import Stemmer

        _stemmers.english = Stemmer.Stemmer("english", 0)
    return _stemmers.english.stemWord(word)


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def character_pairs(run: str) -> list[str]:
    return [run[start : start + 2] for start in range(max(1, len(run) - 1))]


def terms(text: str) -> list[str]:
    """What the text is about: stems without stop words, and CJK text as pairs of characters."""
    return list(chain.from_iterable(map(terms_of_piece, pieces(text))))


def pieces(text: str) -> list[bytes]:
    """The text cut at ASCII spaces and punctuation, which is quick. A piece is mostly one word, and comes often."""
    return spell_symbols(text).encode("utf-8", "replace").translate(_BYTE_SEPARATORS).split()


@lru_cache(maxsize=100_000)
def terms_of_piece(piece: bytes) -> tuple[str, ...]:
    found: list[str] = []
    for token in tokens(piece.decode()):
        if is_unspaced(token):
            found += (pair for pair in character_pairs(token) if pair not in STOP_WORDS)
        elif token not in STOP_WORDS:
            found.append(stem(token))
    return tuple(found)
