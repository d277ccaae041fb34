"""What the words around a name tell: whether a sentence speaks of a work, or merely uses the words of its title."""

import re
from collections.abc import Iterator

from amem.distill.mentions import Sentence
from amem.text.words import token_terms, words

WORK_NOUNS = frozenset(
    token_terms(
        "post article paper essay chapter book talk video tutorial guide piece writeup report study blog docs "
        "documentation notebook episode lecture announcement walkthrough primer preprint whitepaper keynote interview "
        "podcast titled entitled survey review newsletter handbook manual clipping notebooklm faq"
    )
)
CODE_NOUNS = frozenset(token_terms("repo repository library project package crate codebase github framework"))
_PART_NOUNS = frozenset(token_terms("section page entry lesson recipe"))
# Without `report`, `review`, `guide` and the like, which a writer's own team has too.
_PUBLISHED = r"(?:blog )?(?:post|article|paper|essay|chapter|talk|video|write-?up|announcement|keynote|lecture|episode)"
_THE = r"(?:\b[Tt]h(?:e|at)|\w['’]s)"
_NICKNAME = re.compile(
    rf"{_THE} ([\w.+-]{{2,40}}+) {_PUBLISHED}\b|{_THE} {_PUBLISHED} (?:on|about) ([\w.+-]{{2,40}}+)(?: (\w+))?"
)
_SOME_WORK = re.compile(r"\b(?:an?|our|my|your|another|any|every)(?: \w+){0,2}? (?:\w+ (?:on|about) (?:the )?)?$", re.I)
_WRITE_UP_ON = re.compile(r"\bwrite-up,? (?:on |about |called )?(?:the )?[\"“'‘]?$")
_ARTICLE = re.compile(r"\b(?:an?|the) [\"“'‘]?$", re.I)


def _before(sentence: Sentence, first: int) -> str:
    start = sentence.tokens[first].start
    return sentence.text[max(0, start - 60) : start]


def is_beside(nouns: frozenset[str], sentence: Sentence, first: int, end: int, reach: int) -> bool:
    """As in `the post on X` and `the X chapter`: only small words may stand between."""
    if nouns is WORK_NOUNS and (
        _WRITE_UP_ON.search(_before(sentence, first)) or sentence.words[end : end + 2] == ["write", "up"]
    ):
        return True
    before = sentence.tokens[max(0, first - reach) : first]
    nearest = next((token for token in reversed(before) if token.term and token.word != "called"), None)
    beside = [(nearest.term, nearest.end, sentence.tokens[first].start)] if nearest else []
    # In `we report file size`, the noun is a verb.
    if nearest and sentence.text[nearest.end : sentence.tokens[first].start] == " ":
        beside *= not sentence.text[sentence.tokens[first].start].islower()
    beside += [(token.term, sentence.tokens[end - 1].end, token.start) for token in sentence.tokens[end : end + 1]]
    gaps = (sentence.text[start:stop] for term, start, stop in beside if term in nouns)
    return any(set(words(gap)) <= {"on", "about", "called", "the"} and ";" not in gap for gap in gaps)


def is_part_of_a_work(sentence: Sentence, first: int, end: int) -> bool:
    """As in `the Smoke section of the handbook`."""
    has_work = any(token.term in WORK_NOUNS for token in sentence.tokens)
    return has_work and is_beside(_PART_NOUNS, sentence, first, end, reach=2)


def is_indefinite(sentence: Sentence, first: int) -> bool:
    """`A talk about X` and `our X guide` are no particular source."""
    return bool(_SOME_WORK.search(_before(sentence, first)))


def is_label(sentence: Sentence, first: int, end: int) -> bool:
    """Marked, but as a term in bold or as in `the "Save draft" button`."""
    is_bold = re.search(rf"(?<![*\[])\*\*{re.escape(sentence.written(first, end))}[.:]?\*\*(?!\*)", sentence.raw)
    describes = any(token.term for token in sentence.tokens[end : end + 1])
    return bool(is_bold or (describes and _ARTICLE.search(_before(sentence, first))))


def nicknames(sentence: Sentence) -> Iterator[tuple[int, int]]:
    """(first token, end) of the one word that picks a work out, as in `the varroa paper` or `the chapter on smoke`."""
    for found in _NICKNAME.finditer(sentence.text):
        start, stop = found.span(1 if found[1] else 2)
        inside = [at for at, token in enumerate(sentence.tokens) if start <= token.start < stop]
        goes_on = found[3] and not found[2].endswith(".") and token_terms(found[3])
        if inside and not goes_on:
            yield inside[0], inside[-1] + 1


def capitals(sentence: Sentence, first: int, end: int) -> int:
    """Capitals that the start of the sentence does not explain."""
    count = sum(sentence.text[token.start].isupper() for token in sentence.tokens[first:end])
    opens = first == 0 or sentence.text[: sentence.tokens[first].start].rstrip().endswith((":", "."))
    return 0 if opens and count == 1 else count


def stands_alone(sentence: Sentence, first: int, end: int) -> bool:
    before, after = sentence.text[: sentence.tokens[first].start], sentence.text[sentence.tokens[end - 1].end :]
    return not before.rstrip()[-1:].isalnum() and not re.match(r"\s*(?!by |in )\w", after)
