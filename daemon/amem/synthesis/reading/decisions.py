"""Decisions that the owner's notes mark as such. A clipping tells of other people's."""

import re

from amem.synthesis.reading.statements import Statement
from amem.synthesis.reading.topic_terms import TopicTerms
from amem.text import wording
from amem.text.words import terms, words

_WORD = r"d[eé]cisions?|decided|entscheidung(?:en)?|决定|决策|決定事項|결정"
_HEADING = re.compile(rf"\W*(?:key |final )?(?:{_WORD})(?: made| taken| outcome| prises)?\W*", re.I)
_OPENING = re.compile(
    rf"(?:final )?(?:{_WORD}|agreed)[:：]|(?:we|the team) (?:have |has )?(?:decided|agreed) (?:to|on|that|against)\b",
    re.I,
)
_NONE = re.compile(r"\W*(?:none|no|nothing|n/a|aucune?|keine)\b|[无没]", re.I)
_GIVES_UP = re.compile(
    r"\b(?:(?:switch|mov|migrat)\w* (?:away )?from|replac\w+|dropp?\w*|abandon\w*|stop\w* using|no longer us\w+)"
    r" ([A-Z`][\w.+#`-]*)"
)
_ONLY_SPOKEN_OF = re.compile(r"\b(?:not|never|if|whether|how|why|when)\b|n['’]t\b|[\"“]", re.I)
_FEWEST_WORDS = 4


def is_decision(statement: Statement) -> bool:
    text, passage = statement.text, statement.passage
    if statement.source.facts.clipping or len(words(text)) < _FEWEST_WORDS or text.endswith((":", "：", "?", "？")):
        return False
    if _OPENING.match(text):
        return not _NONE.match(text.partition(":")[2])
    return bool(_HEADING.fullmatch(passage.heading)) and statement.opens_block and not _NONE.match(text)


def is_announced(decision: Statement) -> bool:
    """It says itself that it is one, and does not only stand under a heading."""
    return bool(_OPENING.match(decision.text))


def decides_on(decision: Statement, topic: TopicTerms, understood: frozenset[str]) -> bool:
    """A list headed `Decisions` holds all sorts, so there the topic must be the very thing that is decided on."""
    if is_announced(decision):
        return topic.is_main_point(decision.text, understood)
    matter = re.split(r": | = |：", decision.text)[0]
    return topic.is_main_point(matter, understood) and not topic.only_qualifies(matter)


def reverses(later: Statement, decision: Statement) -> bool:
    """`later` gives up by name what `decision` took, and both name what it was for."""
    given_up = _GIVES_UP.search(later.text)
    if given_up is None or later.source.facts.clipping or wording.HEDGE.search(later.text):
        return False
    name = set(terms(given_up[1]))
    is_denied = _ONLY_SPOKEN_OF.search(later.text[: given_up.start()])
    took = re.search(rf"\b(?:use|adopt|on|with|to|keep) {re.escape(given_up[1].rstrip('.'))}(?!\w)", decision.text)
    purpose = (later.terms & decision.terms) - name - set(terms("decide agree decision use"))
    return bool(took and purpose) and not is_denied
