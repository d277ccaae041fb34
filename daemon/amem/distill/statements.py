"""Which sentences of a source can stand alone as a claim. In doubt there is no claim."""

import re
from collections.abc import Sequence

from amem.distill.passages import SourcePassage
from amem.text.wording import is_blurb, leans
from amem.text.words import token_terms, word_count, words

MAX_CLAIM_WORDS = 30
_FEWEST_WORDS = 6
_FEWEST_CUT_WORDS = 12
_LONG_WORDS = 10
_ENDS = re.compile(r"[.!。！][\"”’)）*_]*$")
_SHORTHAND = re.compile(r"^[(!—–]|^\d+:\d\d|^[ei]\.[ge]\.|(?<!\S)@|→| [=+] |(?:, [^,]{1,30}){4}")
# Notes are full of `Label: some things`, `Runs the tests.` and `A tool for this.` Such a start needs a sure verb.
_MAY_LACK_A_VERB = re.compile(r"[^:：—]{1,60}(?:: |：| [—–-] )(?!.*\d%)|(?:\w+ly )?\w+(?:[^e]ed|ing|[^si]s) |An? ")
_LACKS_A_SUBJECT = re.compile(r"\w+(?:ed|s|able) (?:in|on|when|with|the|an?|to|by|for) |Not (?!every|all|only)")
_RUN_IN_HEADING = re.compile(r"\*\*[^*\n]+\*\* *\n")
_POINTS_BACK = re.compile(
    r"(?:\S+ ){1,3}(?:this|it|he|she|they|them|of that)\b|The (?:first|second|third|fourth|last) (?:is|one)\b"
)
_CLAUSE = re.compile(r"\b(?:is|are|was|were|has|have|had|do|does|did|can|will|would|should|must|may|I|we|you)\b|n['’]t")
_ENGLISH = re.compile(r"\b(?:the|and|of|with|for|to|at|by|from|that|not|when|while|if|than)\b", re.I)
_VERB = re.compile(
    r" [a-z]+(?:s|ed) (?:the|an?|all|any|each|every|no|its|your|only|\d\S*) |ed that |, (?:and|but|while) "
)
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


def _is_claim(passages: Sequence[SourcePassage], position: int) -> bool:
    """A statement that surely has a subject and a verb. In other languages than English, only its form tells."""
    passage = passages[position]
    text = passage.text.lstrip('"“')
    if not is_statement(passage) or _LACKS_A_SUBJECT.match(text) or _RUN_IN_HEADING.match(passage.raw):
        return False
    if _CLAUSE.search(text):
        return True
    # Fragments are at home in lists. A long sentence in running prose has a verb.
    in_prose = sum(one.block == passage.block for one in passages[max(0, position - 1) : position + 2]) > 1
    is_english = _ENGLISH.search(text) or len(token_terms(text)) == len(words(text))
    has_verb = not is_english or (in_prose and word_count(text) >= _LONG_WORDS) or bool(_VERB.search(text))
    return has_verb and not _MAY_LACK_A_VERB.match(text)


def is_caveat(passage: SourcePassage) -> bool:
    return _CAVEAT.search(passage.text) is not None


def statement(passages: Sequence[SourcePassage], position: int, room: int, *, may_lean: bool) -> tuple[str, int] | None:
    """The sentence in at most `room` words, and its first line. One that leans on the sentence before comes with it."""
    passage = first = passages[position]
    if not (is_statement(passage) if may_lean else _is_claim(passages, position)):
        return None
    # A sentence from the middle of a longer quotation, or of bold text, has only one of its marks.
    text = passage.text.strip('"') if passage.text.count('"') % 2 else passage.text
    text = text.replace("**", "") if text.count("**") % 2 else text
    if word_count(text) < _FEWEST_WORDS:
        return None
    if not may_lean and (leans(text) or _POINTS_BACK.match(text)):
        first = passages[max(0, position - 1)]
        has_opening = first is not passage and first.block == passage.block and not leans(first.text)
        if not (has_opening and _is_claim(passages, position - 1)):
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
