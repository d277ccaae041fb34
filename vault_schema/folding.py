"""One spelling for the ways in which a word can be typed. The keyword index and the queries both use it."""

import re
import unicodedata
from functools import lru_cache

CJK = r"\u3040-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff"
# Scripts that put no spaces between words: CJK, and the letters of Thai, Lao, Myanmar and Khmer.
UNSPACED = CJK + r"\u0e01-\u0e30\u0e32\u0e40-\u0e46\u0e81-\u0eb0\u0eb2\u0ec0-\u0ec6\u1000-\u102a\u1780-\u17b3"
# Latin, Greek and Cyrillic accents, the optional vowels of Hebrew and Arabic, and the soft hyphen.
_ACCENTS = re.compile(r"[\u0300-\u036f\u0591-\u05bd\u05c1\u05c2\u064b-\u065f\xad]+")
# Letters that Unicode does not take apart, as people type them on a keyboard without them.
_PLAIN_LETTERS = {"ł": "l", "ø": "o", "đ": "d", "ð": "d", "ı": "i", "œ": "oe", "æ": "ae", "þ": "th"}
# With a single character first, the search can skip ahead to it.
NOT_ASCII = re.compile(r"[^\x00-\x7f][^\x00-\x7f]*+")
_SPECIAL_LETTER = re.compile(f"[{''.join(_PLAIN_LETTERS)}]")
# The symbol comes first in each pattern, which lets the search skip ahead to it.
_PLUS_PLUS = re.compile(r"\+\+(?<=(?<![A-Za-z0-9])[CcGg]\+\+)")
_SHARP = re.compile(r"#(?<=(?<![A-Za-z0-9/])[CcFf]#)(?![A-Za-z])")


def fold(text: str) -> str:
    """Lower case, without accents."""
    if text.isascii():
        return text.lower()
    # Most text is nearly all ASCII, with the same few quote marks and letters between.
    return NOT_ASCII.sub(lambda run: _fold_run(run[0]), text).lower()


@lru_cache(maxsize=2000)
def _fold_run(text: str) -> str:
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold())
    return unicodedata.normalize("NFC", _SPECIAL_LETTER.sub(lambda found: _PLAIN_LETTERS[found[0]], bare))


def spell_symbols(text: str) -> str:
    """`c++` as `cpp` and `c#` as `csharp`, since both would otherwise be the word `c`."""
    text = _PLUS_PLUS.sub("pp ", text) if "+" in text else text
    return _SHARP.sub("sharp ", text) if "#" in text else text
