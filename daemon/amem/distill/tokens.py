"""Words in order, each with the term that it is compared by. Numbers stay whole, and `six` equals `6`."""

import re
from functools import lru_cache
from typing import NamedTuple

from amem.text.stop_words import STOP_WORDS
from amem.text.words import has_cjk, stem
from vault_schema.folding import CJK, fold

_WORD = re.compile(rf"\d{{1,12}}(?:[.,]\d{{1,12}}){{1,4}}|%|[{CJK}]|[^\W_{CJK}](?:[^\W_{CJK}]|[\u0300-\u036f])*+")
_CJK_CHARACTER = re.compile(rf"[{CJK}]")
_THOUSANDS = re.compile(r"\d{1,3}(?:,\d{3})+")
_COUNTED = "two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_NUMBER_WORDS = {word: str(number) for number, word in enumerate(f"{_COUNTED} eighteen nineteen".split(), 2)} | {
    word: str(number * 10) for number, word in enumerate(_TENS.split(), 2)
}
_BRITISH = re.compile(r"(?<=\w{3})is(?=(?:e[sdr]?|ing|ations?)$)")
_MAX_WORD_CHARS = 60


class Token(NamedTuple):
    word: str  # folded
    term: str  # empty for a stop word
    start: int
    end: int


@lru_cache(maxsize=200_000)
def word_and_term(written: str) -> tuple[str, str]:
    word = "percent" if written == "%" else fold(written[:_MAX_WORD_CHARS])
    if word[:1].isdigit():
        return word, word.replace(",", "" if _THOUSANDS.fullmatch(word) else ".")
    if word in _NUMBER_WORDS:
        return word, _NUMBER_WORDS[word]
    return word, "" if word in STOP_WORDS or not word.isalnum() else stem(_BRITISH.sub("iz", word))


def tokens(text: str) -> list[Token]:
    found = [Token(*word_and_term(match[0]), *match.span()) for match in _WORD.finditer(text)]
    if has_cjk(text):
        for position, token in enumerate(found):
            if has_cjk(token.word):
                pair = text[token.start : token.start + 2]
                is_term = len(pair) == 2 and has_cjk(pair[1]) and pair not in STOP_WORDS
                found[position] = token._replace(term=pair if is_term else "")
    return found


def terms(text: str) -> list[str]:
    if has_cjk(text):
        return [token.term for token in tokens(text) if token.term]
    return [term for _, term in map(word_and_term, _WORD.findall(text)) if term]


def words(text: str) -> list[str]:
    return [word for word, _ in map(word_and_term, _WORD.findall(text))]


def is_number(term: str) -> bool:
    return term[:1].isdigit()


def length(text: str) -> float:
    """In words; two CJK characters count as one."""
    return len(text.split()) + (len(_CJK_CHARACTER.findall(text)) / 2 if has_cjk(text) else 0)
