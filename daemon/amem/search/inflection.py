"""The other forms of a word, in languages that the index does not stem.

A form counts only if it mostly occurs in notes of that language, so English `pasta` never finds `past`.
"""

from functools import cache
from typing import NamedTuple

from amem.search.lexicon import Lexicon, expression
from amem.text.words import stem

_SHORTEST_BASE = 3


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
    "Russian": _Language(
        ("в и с на", "в и не на что для"),
        "а е и о у ы ь ю я ам ах ая ев еи ем ие ии ию ия ов ое ои ом ую ые ыи ым ых ям ях"
        " ами ями ого ому ать ить ет ит",
    ),
}


class Inflector:
    """For one search."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._present = {
            signs: language for language in _LANGUAGES.values() if lexicon.has_match(signs := _signs(language))
        }

    def other_forms(self, word: str) -> list[str]:
        """Those that some note holds."""
        forms: dict[str, str] = {}
        for signs, language in self._present.items():
            if self._is_mostly(word, signs):
                held = (form for form in _forms(word, language) if self._lexicon.count(form))
                forms |= {stem(form): form for form in held if self._is_mostly(form, signs)}
        return [form for form_stem, form in forms.items() if form_stem != stem(word)]

    def _is_mostly(self, word: str, signs: str) -> bool:
        return 2 * self._lexicon.count_matches(f"{expression(word)} AND {signs}") >= self._lexicon.count(word)


@cache
def _signs(language: _Language) -> str:
    return " AND ".join(f"({' OR '.join(map(expression, group.split()))})" for group in language.signs)


def _forms(word: str, language: _Language) -> list[str]:
    endings = ["", *language.endings.split()]
    bases = [word.removesuffix(ending) for ending in endings if word.endswith(ending)]
    changes = [*language.changes, *((new, old) for old, new in language.changes)]
    bases += [base.removesuffix(old) + new for base in bases for old, new in changes if base.endswith(old)]
    return sorted({base + ending for base in bases if len(base) >= _SHORTEST_BASE for ending in endings}, reverse=True)
