"""The other ways in which notes write a word: inflected, behind an article, with an umlaut, or inside a compound.

A form counts only if it mostly occurs in notes of its language, so English `pasta` never finds `past`.
"""

import re
from functools import cache
from itertools import product
from typing import NamedTuple

from amem.search.lexicon import Lexicon, expression
from amem.text.words import stem
from vault_schema.folding import fold

_SHORTEST_BASE = 3
_LONG_WORD = 5
_MOST_COMPOUNDS = 30
# Reading every word of a larger vault takes too long to do it for each word that no note holds.
_SMALL_VAULT_NOTES = 2000
# Notes in German, Dutch, the Nordic languages or Finnish, which write compounds as one word.
_COMPOUNDING = (
    "(und OR ist OR nicht OR eine OR auf OR wird OR niet OR voor OR zijn OR och OR ikke OR että OR ovat"
    ' OR ((der OR die OR dem OR den OR im OR mit OR von OR zu OR het OR een OR og OR att) NOT "the"))'
)
_ARABIC_ARTICLES = ("ال", "وال", "بال", "فال", "كال", "لل")
_HEBREW_ARTICLES = ("ה", "וה", "שה", "מה")
# By script: the articles, and the conjunctions and prepositions that are also written before a word.
_ATTACHED = (("\u0620", "\u064a", _ARABIC_ARTICLES, "وبل"), ("\u05d0", "\u05ea", _HEBREW_ARTICLES, "ובלמשכ"))
_UMLAUTS = {"ae": "ä", "oe": "öø", "ue": "ü", "aa": "å"}
_SPELT_UMLAUT = re.compile(f"({'|'.join(_UMLAUTS)})")
_MOST_UMLAUTS = 3
SPELL_OUT_UMLAUTS = str.maketrans({letter: spelt for spelt, letters in _UMLAUTS.items() for letter in letters})


class _Language(NamedTuple):
    signs: tuple[str, str]  # a note in the language holds a word of each group
    endings: str  # folded
    changes: tuple[tuple[str, str], ...] = ()  # of the last letters of a base


_LANGUAGES = {
    "Polish": _Language(
        ("w z", "sie nie na dla oraz czy jak od po co przez ze"),
        "a e i o u y em om ie ia ii ow owi ami ach ej ego emu ym im ych ich ymi imi ac ic ec am asz amy aja uje",
        (("k", "c"), ("g", "dz"), ("r", "rz"), ("t", "c"), ("d", "dz"), ("el", "l"), ("ek", "k"), ("iec", "c")),
    ),
    "French": _Language(
        ("le la", "du et est une dans pour avec sur"),
        "e s x er ez ee ons ent ait aient ant ement ation ir it is issent",
        (("al", "au"), ("ail", "au"), ("if", "iv"), ("eu", "eus")),
    ),
    "German": _Language(("der das dem ein eine", "und ist nicht mit zu"), "e n s t en er es em te ten ung ungen"),
    "Spanish": _Language(
        ("el los las", "que en del por para una"), "a e o s as es os ar er ir an en ado ada ido ida ando iendo amos"
    ),
    "Swedish, Danish and Norwegian": _Language(
        ("och og att ikke", "i pa av af det som til till"), "a e n t en et er ar or na ene erne arna erna orna"
    ),
    "Russian": _Language(
        ("в и с на", "в и не на что для"),
        "а е и о у ы ь ю я ам ах ая ев еи ем ие ии ию ия ов ое ои ом ую ые ыи ым ых ям ях"
        " ами ями ого ому ать ить ет ит",
    ),
}


class Speller:
    """For one search."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._present = {
            signs: language for language in _LANGUAGES.values() if lexicon.has_match(signs := _signs(language))
        }

    def other_forms(self, word: str) -> list[str]:
        bases = [word, *self._with_umlauts(word)]
        forms = (form for base in bases for form in (*self._inflections(base), *self._compounds(base)))
        return [*bases[1:], *forms, *_with_articles(word)]

    def _with_umlauts(self, word: str) -> list[str]:
        """The index has no accents, so a note must really write `tür` before `tuer` finds `tur`."""
        parts = _SPELT_UMLAUT.split(word, _MOST_UMLAUTS)
        written = map("".join, product(*([part, *_UMLAUTS.get(part, "")] for part in parts)))
        return [fold(form) for form in written if form != word and self._lexicon.is_written(form)]

    def _compounds(self, word: str) -> list[str]:
        """In other languages, only for a long word that no note holds on its own, and only as the last part."""
        lexicon = self._lexicon
        if len(word) < _SHORTEST_BASE:
            return []
        if lexicon.has_match(_COMPOUNDING) and self._is_mostly(word, _COMPOUNDING):
            found = lexicon.longer_words(word, _compound_pattern(word, last_only=len(word) == _SHORTEST_BASE))
            if found := [form for form in found[: 2 * _MOST_COMPOUNDS] if self._is_mostly(form, _COMPOUNDING)]:
                return found[:_MOST_COMPOUNDS]
        if len(word) >= _LONG_WORD and lexicon.total <= _SMALL_VAULT_NOTES and not lexicon.count(word):
            return lexicon.longer_words(word, _compound_pattern(word, last_only=True))[:_MOST_COMPOUNDS]
        return []

    def _inflections(self, word: str) -> list[str]:
        forms: dict[str, str] = {}
        for signs, language in self._present.items():
            if self._is_mostly(word, signs):
                held = (form for form in _forms(word, language) if self._lexicon.count(form))
                forms |= {stem(form): form for form in held if self._is_mostly(form, signs)}
        return [form for form_stem, form in forms.items() if form_stem != stem(word)]

    def _is_mostly(self, word: str, signs: str) -> bool:
        half, count = self._lexicon.count(word) / 2, self._lexicon.count_matches
        return count(signs) >= half and count(f"{expression(word)} AND {signs}") >= half


def _compound_pattern(word: str, last_only: bool) -> str:
    """The index holds English stems, and the stemmer cuts more from a long word: `dachfenster` is `dachfenst`."""
    before = "compound"
    last = rf"\D{{3,}}(?:{word}|{stem(before + word).removeprefix(before)})(?:e?n|er)?"
    return last if last_only else rf"{last}|(?:\D{{3,}})?{word}\D{{3,}}"


def _with_articles(word: str) -> list[str]:
    for first, last, articles, particles in _ATTACHED:
        if first <= word[0] <= last:
            bare = {word.removeprefix(article) for article in articles}
            bases = sorted({word, *(base for base in bare if len(base) >= _SHORTEST_BASE)})
            return [attached + base for base in bases for attached in ("", *articles, *particles)]
    return []


@cache
def _signs(language: _Language) -> str:
    return " AND ".join(f"({' OR '.join(map(expression, group.split()))})" for group in language.signs)


def _forms(word: str, language: _Language) -> list[str]:
    endings = ["", *language.endings.split()]
    bases = [word.removesuffix(ending) for ending in endings if word.endswith(ending)]
    changes = [*language.changes, *((new, old) for old, new in language.changes)]
    bases += [base.removesuffix(old) + new for base in bases for old, new in changes if base.endswith(old)]
    return sorted({base + ending for base in bases if len(base) >= _SHORTEST_BASE for ending in endings}, reverse=True)
