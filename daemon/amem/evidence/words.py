"""Text as comparable words, in any language."""

import re
import threading
import unicodedata
from functools import lru_cache

from amem.evidence.stop_words import STOP_WORDS

CJK = r"\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff"
_TOKEN = re.compile(rf"[{CJK}]+|[^\W_{CJK}]+")
_ASCII_TOKEN = re.compile(r"[a-z0-9]+")
_WORD = re.compile(rf"[{CJK}]|[^\W_{CJK}]+")
_CJK_CHARACTER = re.compile(rf"[{CJK}]")
_ACCENTS = re.compile(r"[\u0300-\u036f]")
_stemmers = threading.local()


def fold(text: str) -> str:
    """Lower case, without accents."""
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", text.casefold())))


def has_cjk(text: str) -> bool:
    return not text.isascii() and _CJK_CHARACTER.search(text) is not None


def words(text: str) -> list[str]:
    """Every folded word in order; each CJK character is a word."""
    return _ASCII_TOKEN.findall(text.lower()) if text.isascii() else _WORD.findall(fold(text))


@lru_cache(maxsize=100_000)
def stem(word: str) -> str:
    if not hasattr(_stemmers, "english"):
        import Stemmer

        _stemmers.english = Stemmer.Stemmer("english", 0)
    return _stemmers.english.stemWord(word)


def terms(text: str) -> list[str]:
    """What the text is about: stems without stop words, and CJK text as pairs of characters."""
    if text.isascii():
        return [stem(word) for word in _ASCII_TOKEN.findall(text.lower()) if word not in STOP_WORDS]
    found: list[str] = []
    for token in _TOKEN.findall(fold(text)):
        if has_cjk(token[0]):
            pairs = (token[start : start + 2] for start in range(max(1, len(token) - 1)))
            found += (pair for pair in pairs if pair not in STOP_WORDS)
        elif token not in STOP_WORDS:
            found.append(stem(token))
    return found
