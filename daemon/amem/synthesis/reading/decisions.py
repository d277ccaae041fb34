"""Sentences that record a decision."""

import re

from amem.evidence.choices import REASON
from amem.synthesis.reading.statements import Statement
from amem.text import wording
from amem.text.passages import is_lead_in

_WE = r"\b(?:we|the team|the board)(?:['’](?:ve|re|ll)| have| has| are| will)?(?: \w+ly| now| all| also| then)? "
_DECIDES = re.compile(
    r"\b(?:decided|opted|settled on|(?<!which )ruled out|agreed (?:to|on|that)|voted (?:to|for|against)"
    r"|signed off on)\b"
    r"|\b(?:chose|(?:have|has|was|were|['’]ve) chosen|decision (?:is|was) (?:to|that|made|reversed|reverted))\b"
    r"|^(?:final )?(?:decision|decided|agreed|resolved)\b[^:]{0,20}:|\b(?:revers|revert"
    r"|overturn)\w+ .{0,30}decision\b"
    rf"|{_WE}(?:adopt(?:ed|ing)|pick(?:ed|ing)(?! up)|selected|(?:went|go|going|stick|sticking|stay|staying) with"
    r"|approved|rejected|abandon(?:ed|ing)|dropp(?:ed|ing)|cancell?ed|scrapped|standardi[sz]\w+ on|no longer use"
    r"|stopped using|replac(?:ed|ing)|(?:switch|mov|migrat)(?:ed|ing) (?:[\w-]+ ){0,4}?(?:away|off|back|from)"
    r"|switch(?:ed|ing) to)\b|\bwe(?: will|['’]ll) (?:use|adopt|switch|drop|replace|migrate)\b"
    r"|\b(?:décidé|entschieden|beschlossen|decidi(?:mos|do|ó)|zdecydowa\w+|postanowi\w+)\b|(?:我们?|团队|最终)决定|결정했",
    re.I,
)
_UNDECIDED = re.compile(
    r"(?:\b(?:not|never|nothing|no|if|once|until|unless|when|whether|before|be|you|you['’]ve|nobody)|n['’]t)"
    r"(?: [\w'’]+){0,2} $",
    re.I,
)
# Deciding to try something is part of a story.
_TRIFLE = re.compile(
    r"\bdecided (?:it was time )?to (?:\w+ly |also |first )?(?:try|see|have|take|give|figure|find|dig|look|experiment"
    r"|explore|investigate|learn|ask|check|test|play|write|start|spend|do|get|poke|dive|work|source)\b",
    re.I,
)
_WEIGHED = re.compile(
    r"\b(?:because|since|instead of|rather than|over|against|avoid|due to|so that)\b"
    r"|\b(?:chose|settled on|opted for|to (?:use|go with|switch to|adopt)) [A-Z`]"
)
_DECISION_HEADING = re.compile(r"(?:key |final )?(?:decisions?(?: made| outcome)?|decided|agreed|决定|결정)", re.I)


def is_decision(statement: Statement) -> bool:
    text = statement.text
    if (is_lead_in(text) and statement.code is None) or wording.HEDGE.search(REASON.sub("", text)):
        return False
    if found := _DECIDES.search(text):
        opening = text[: found.start()]
        if _UNDECIDED.search(opening) or re.match(r"(?i)if\b", opening) or _TRIFLE.search(text):
            return False
        # In a how-to, `I decided to …` and `we will use …` only move the story on, unless a choice is weighed.
        narrated = re.search(r"\bI\b", opening) or found[0].lower().startswith(("we will", "we'll", "we’ll"))
        return not narrated or bool(statement.source.date or _WEIGHED.search(text, found.start()))
    listed = _DECISION_HEADING.fullmatch(statement.passage.heading.strip(" :")) is not None
    return listed and not statement.leans and not re.match(r"(?i)(?:none|no decisions?|nothing|n/a|tbd)\b", text)
