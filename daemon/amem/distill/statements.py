"""Which sentences of a source can stand alone as a claim. In doubt there is no claim."""

import re
from collections.abc import Sequence

from amem.distill.passages import SourcePassage
from amem.text.wording import is_blurb, leans
from amem.text.words import token_terms, word_count, words

MAX_CLAIM_WORDS = 30
_FEWEST_WORDS = 6
_FEWEST_CUT_WORDS = 12
_ENDS = re.compile(r"[.!。！][\"”’)）*_]*$")
_SHORTHAND = re.compile(r"^[(!]|(?<!\S)@|→| [=+] |(?:, [^,]{1,30}){4}")
# Notes are full of `Label: some things`, `Runs the tests.` and `A tool for this.` Such a start needs a sure verb.
_MAY_LACK_A_VERB = re.compile(r"[^:：—]{1,60}(?:: |：| [—–-] )(?!.*\d%)|(?:\w+ly )?\w+(?:[^e]ed|ing|[^si]s) |An? ")
_CLAUSE = re.compile(r"\b(?:is|are|was|were|has|have|had|do|does|did|can|will|would|should|must|may|I|we|you)\b|n['’]t")
_ENGLISH = re.compile(r"\b(?:the|and|of|with|for|to)\b", re.I)
_VERB = re.compile(r" [a-z]+(?:s|ed) (?:the|an?|all|any|each|every|no|its|your|that|only|\d\S*) |, (?:and|but) ")
_CLAUSE_END = re.compile(r"[;；]|\s[—–]\s|——|, (?=(?:and|which|so|while|with|because|\w+ing) )")
_CAVEAT = re.compile(
    r"^(?:But|Yet|Though|Note that|Beware|Be careful|Keep in mind|That said|Unfortunately)\b"
    r"|\b(?:[Hh]owever|[Aa]lthough|[Uu]nless|[Cc]aveats?|[Dd]ownsides?|[Dd]rawbacks?|only (?:if|when|works|applies)"
    r"|[Cc]ependant|[Tt]outefois|[Jj]edoch|[Aa]llerdings|[Ss]in embargo|[Jj]ednak)\b"
    r"|^(?:但|不过|然而|注意|除非|하지만|그러나)"
)


def is_statement(passage: SourcePassage) -> bool:
    """A whole sentence: no table row, heading, label, question or lead-in, and no scrap of a transcript."""
    text = passage.text
    first = text.split()[0]
    if not passage.is_sentence or (first.isalpha() and first.islower()) or not _ENDS.search(text):
        return False
    return text.count("(") == text.count(")") and not _SHORTHAND.search(text) and not is_blurb(text)


def is_claim(passage: SourcePassage) -> bool:
    """A statement that surely has a subject and a verb. In other languages than English, only its form tells."""
    text = passage.text
    if not is_statement(passage):
        return False
    if _CLAUSE.search(text):
        return True
    is_english = _ENGLISH.search(text) or len(token_terms(text)) == len(words(text))
    return not _MAY_LACK_A_VERB.match(text) and (not is_english or bool(_VERB.search(text)))


def is_caveat(passage: SourcePassage) -> bool:
    return _CAVEAT.search(passage.text) is not None


def statement(passages: Sequence[SourcePassage], position: int, room: int, *, may_lean: bool) -> tuple[str, int] | None:
    """The sentence in at most `room` words, and its first line. One that leans on the sentence before comes with it."""
    passage = first = passages[position]
    if not (is_statement(passage) if may_lean else is_claim(passage)):
        return None
    # A sentence from the middle of a longer quotation has only one of its marks.
    text = passage.text.strip('"') if passage.text.count('"') % 2 else passage.text
    if word_count(text) < _FEWEST_WORDS:
        return None
    if not may_lean and leans(text):
        first = passages[max(0, position - 1)]
        if first is passage or first.block != passage.block or leans(first.text) or not is_claim(first):
            return None
        text = f"{first.text} {text}"
        return (text, first.first_line) if word_count(text) <= room else None
    if word_count(text) <= room:
        return text, first.first_line
    openings = (text[: cut.start()] for cut in reversed(list(_CLAUSE_END.finditer(text))))
    for opening in (one for one in openings if _FEWEST_CUT_WORDS <= word_count(one) <= room):
        if opening.count("(") == opening.count(")") and not any(opening.count(mark) % 2 for mark in '`"'):
            return f"{opening}…", first.first_line
    return None
