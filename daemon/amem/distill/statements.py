"""Which sentences of a source can stand alone as a claim. In doubt there is no claim."""

import re
from collections.abc import Sequence

from amem.distill.passages import SourcePassage
from amem.text.wording import is_blurb, is_complete, leans
from amem.text.words import token_terms, word_count, words

MAX_CLAIM_WORDS = 30
_FEWEST_WORDS = 6
# The passages on each side that show which language a short one is in.
_AROUND = 10
_ENDS = re.compile(r"[.!。！][\"”’)）*_]*$")
_SHORTHAND = re.compile(r"^[(!—–</]|[a-z]\*\*[A-Z]|^\d+:\d\d|^[ei]\.[ge]\.|(?<!\S)@|→| [=+] |(?:, [^,]{1,30}){4}")
_LABEL = re.compile(r"[^:：—]{1,60}(?:: |：| [—–-] )(?!.*\d%)")
_LACKS_A_SUBJECT = re.compile(
    r"\w+(?:ed|s|able) (?:in|on|when|with|the|an?|to|by|for|via) |Not (?!every|all|only)"
    r"|(?:Don['’]t|Do|May|Can|Must|No|How|Whether|Why|Who|Where) "
)
_RUN_IN_HEADING = re.compile(r"\*\*[^*\n]+\*\* *\n")
# A pronoun, a count without its noun, a numbered step, or the writer's own story.
_POINTS_AWAY = re.compile(
    r"^(?:\S+ ){1,3}(?:it|he|she|they|them|of that)\b|\bth(?:is|ese)\b|\bsuch (?!as|that)"
    r"|, for (?:example|instance)[,.]|, that |\b(?:both|the other)[,.]"
    r"|\b(?:[Tt]he|[Aa]ll|first|last|out of) (?:first|second|third|last|two|three|four|five|six|ten|\d+)"
    r"(?:[,.]| (?:is|are|one|because|\w+ed)\b)|^(?!In |On |By )[A-Z][a-z]+ \d[ ,-]|\b(?:step|layer)s? \d"
    r"|^(?:Same|Earlier|Later|Other|\w+ hundred) |\b(?:I|[Mm]y|me|We had)\b"
)
# `The script` is one that was named before. `The Ralph loop` and `The cost of a call` say which they mean.
_DEFINITE = re.compile(r"The (?!(?:(?!is |are )\S+ ){0,3}(?:[A-Z`]|(?:of|in|for) ))")
_ASIDE = re.compile(r" \([^()]*\)|(?: (?:that|which|who|where|because|so|you|we)\b| ?—|[:;] ).*")
_ENGLISH = re.compile(r"\b(?:the|and|of|with|for|to|at|by|from|that|not|when|if|than|over|into|your?|it|are)\b", re.I)
_SURE_VERB = re.compile(
    r"\b(?:is|are|was|were|has|have|had|do|does|did|can|cannot|will|would|should|must|may)\b|n['’]t"
)
_VERB = re.compile(
    rf"{_SURE_VERB.pattern}|\bnever "
    r"| [a-z]+(?:s|ed) (?:the|an?|all|any|each|every|no|its|your|only|about|\d\S*) |, (?:and|but|while) \w+ \w+s "
    r"|^(?:[A-Z][^\s'’]* )+[a-z]+(?:s|ed) (?!(?:for|of|in|on|with|and|to|from|as)\b)"
)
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


def _stands_alone(passage: SourcePassage, around: Sequence[SourcePassage]) -> bool:
    """It surely has a subject and a verb, and needs nothing before it. In other languages, only its form tells."""
    text = passage.text.replace("*", "")
    if not is_statement(passage) or leans(text) or _RUN_IN_HEADING.match(passage.raw) or _POINTS_AWAY.search(text):
        return False
    # A source page's sentences were written to be read alone.
    if passage.kind == "retold":
        return not _LACKS_A_SUBJECT.match(text)
    if _LABEL.match(text) or _LACKS_A_SUBJECT.match(text) or _DEFINITE.match(text):
        return False
    if _is_foreign(text, around):
        return True
    # An item of a list often only goes on from its lead-in, and a plural there looks like a verb.
    return (_SURE_VERB if passage.is_listed else _VERB).search(_ASIDE.sub("", text)) is not None


def _is_foreign(text: str, around: Sequence[SourcePassage]) -> bool:
    if _ENGLISH.search(text):
        return False
    is_among_english = sum(bool(_ENGLISH.search(one.text)) for one in around) * 3 > len(around)
    stop_words = len(words(text)) - len(token_terms(text))
    return not "".join(words(text)).isascii() or (stop_words > 2 and not is_among_english)


def is_caveat(passage: SourcePassage) -> bool:
    return _CAVEAT.search(passage.text) is not None


def statement(passages: Sequence[SourcePassage], position: int, room: int, *, may_lean: bool) -> tuple[str, int] | None:
    """The paragraph from its opening to this sentence, if that fits, and its first line.

    A later sentence takes too much from those before it to be shown alone, unless it is the caveat to one of them.
    """
    first = position
    while first and passages[first - 1].block == passages[position].block:
        first -= 1
    run, around = passages[first : position + 1], passages[max(0, first - _AROUND) : position + _AROUND]
    # What a source quotes, such as a prompt or a line of dialogue, is not what it claims.
    if any(one.text.startswith(('"', "“")) for one in run) or not is_complete(" ".join(one.text for one in run)):
        return None
    if may_lean or (run[-1].kind == "retold" and _stands_alone(run[-1], around)):
        run = run[-1:]
    elif not _stands_alone(run[0], around) or word_count(run[0].text) < _FEWEST_WORDS:
        return None
    text = " ".join(one.text for one in run)
    # A sentence from the middle of bold text has only one of its marks.
    text = text.replace("**", "") if text.count("**") % 2 else text
    fits = all(map(is_statement, run)) and _FEWEST_WORDS <= word_count(text) <= room
    return (text, run[0].first_line) if fits else None
