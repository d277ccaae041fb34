"""Text as comparable words, in any language."""

import re
import threading
from functools import cache, lru_cache
from itertools import chain
from typing import NamedTuple

from amem.text.stop_words import STOP_WORDS
from vault_schema.folding import CJK, UNSPACED, fold, spell_symbols

# Python takes the vowel signs of Indic scripts for punctuation.
_LETTER = rf"[^\W_{UNSPACED}]"
_SPACED_WORD = rf"{_LETTER}++(?:[\u0900-\u0963\u0971-\u0dff]++{_LETTER}*+)*+"
_ASCII_SEPARATORS = {code: chr(code).lower() if chr(code).isalnum() else " " for code in range(128)}
_BYTE_SEPARATORS = "".join(_ASCII_SEPARATORS.values()).encode() + bytes(range(128, 256))
# Text is not folded before tokens are placed in it, so an accent may follow its letter as a mark of its own.
_PLACED_WORD = (
    rf"\d{{1,12}}(?:[.,]\d{{1,12}}){{1,4}}|%|[{CJK}]|{_SPACED_WORD}(?:[\u0300-\u036f]++(?:{_SPACED_WORD})?+)*+"
    rf"|(?:(?![{CJK}])[{UNSPACED}])++"
)
_THOUSANDS = r"\d{1,3}(?:,\d{3})+"
_BRITISH_ENDING = r"(?<=\w{3})is(?=(?:e[sdr]?|ing|ations?)$)"
_PLURAL_INITIALS = re.compile(r"[b-df-hj-np-tv-xz]{3}s")
_UNITS = "two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_NUMBER_WORDS = {word: str(number) for number, word in enumerate(f"{_UNITS} eighteen nineteen".split(), 2)} | {
    word: str(number * 10) for number, word in enumerate(_TENS.split(), 2)
}
_MAX_WORD_CHARS = 60
_MOST_KNOWN_PIECES = 100_000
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
    # The stemmer leaves a word with no vowel as it is, so `LLMs` would not be `LLM`.
    if _PLURAL_INITIALS.fullmatch(word):
        return word[:-1]
    if not hasattr(_stemmers, "english"):
        try:
            from Stemmer import Stemmer

            _stemmers.english = Stemmer("english", 0)
        except ImportError:  # the same algorithm in Python, where the compiled one is not to be had
            from snowballstemmer.english_stemmer import EnglishStemmer

            _stemmers.english = EnglishStemmer()
    return _stemmers.english.stemWord(word)


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def character_pairs(run: str) -> list[str]:
    return [run[start : start + 2] for start in range(max(1, len(run) - 1))]


class _KnownPieces(dict[bytes, tuple[str, ...]]):
    """Twice as quick as `lru_cache`, and every word of every note comes through here."""

    def __missing__(self, piece: bytes) -> tuple[str, ...]:
        if len(self) > _MOST_KNOWN_PIECES:
            self.clear()
        found = self[piece] = terms_of_piece(piece)
        return found


_known_pieces = _KnownPieces()


def terms(text: str) -> list[str]:
    """What the text is about: stems without stop words, and CJK text as pairs of characters."""
    return list(chain.from_iterable(map(_known_pieces.__getitem__, pieces(text))))


def pieces(text: str) -> list[bytes]:
    """The text cut at ASCII spaces and punctuation, which is quick. A piece is mostly one word, and comes often."""
    return spell_symbols(text).encode("utf-8", "replace").translate(_BYTE_SEPARATORS).split()


def terms_of_piece(piece: bytes) -> tuple[str, ...]:
    found: list[str] = []
    for token in [piece.decode()] if piece.isascii() else tokens(piece.decode()):
        if is_unspaced(token):
            found += (pair for pair in character_pairs(token) if pair not in STOP_WORDS)
        elif token not in STOP_WORDS:
            found.append(stem(token))
    return tuple(found)


class Token(NamedTuple):
    """A word in its place, for comparing two texts word by word. Numbers stay whole, and `six` equals `6`."""

    word: str  # folded
    term: str  # what it is compared by; empty for a stop word
    start: int
    end: int


def placed_tokens(text: str) -> list[Token]:
    """Each CJK character is a token, whose term is the pair that it begins."""
    found = [Token(*_word_and_term(match[0]), *match.span()) for match in _pattern(_PLACED_WORD).finditer(text)]
    for position, token in enumerate(found) if has_cjk(text) else ():
        if has_cjk(token.word):
            pair = text[token.start : token.start + 2]
            is_term = len(pair) == 2 and has_cjk(pair[1]) and pair not in STOP_WORDS
            found[position] = token._replace(term=pair if is_term else "")
    return found


def token_terms(text: str) -> list[str]:
    """The terms of `placed_tokens`."""
    if has_cjk(text):
        return [token.term for token in placed_tokens(text) if token.term]
    return [term for _, term in map(_word_and_term, _pattern(_PLACED_WORD).findall(text)) if term]


@lru_cache(maxsize=200_000)
def _word_and_term(written: str) -> tuple[str, str]:
    word = "percent" if written == "%" else fold(written[:_MAX_WORD_CHARS])
    if is_number(word):
        return word, word.replace(",", "" if _pattern(_THOUSANDS).fullmatch(word) else ".")
    if word in _NUMBER_WORDS:
        return word, _NUMBER_WORDS[word]
    if word in STOP_WORDS or not word[:1].isalnum() or " " in word:
        return word, ""
    return word, stem(_pattern(_BRITISH_ENDING).sub("iz", word))


def is_number(term: str) -> bool:
    return term[:1].isdigit()


def word_count(text: str) -> float:
    """Two CJK characters count as one word."""
    return len(text.split()) + (len(_pattern(f"[{CJK}]").findall(text)) / 2 if has_cjk(text) else 0)


def is_same_language(ours: list[str], theirs: list[str]) -> bool:
    """Of two lists of words: they have one script, and a quarter of ours are among theirs."""
    scripts = {sum(map(has_cjk, text)) > len(text) / 3 for text in (ours, theirs)}
    known = set(theirs)
    return len(scripts) == 1 and sum(word in known for word in ours) >= len(ours) / 4
