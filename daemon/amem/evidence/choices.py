"""What a sentence chooses, and what it gives up."""

import re
from functools import lru_cache
from typing import NamedTuple

from amem.text.vague_words import GENERIC, LINKING
from amem.text.words import terms

_OBJECT = (
    r"(?P<object>(?:(?!(?:for|as|over|instead|rather|because|since|in|on|to|and|with|but|after|from|so|due|by)\b)"
    r"[^\s,;:()]+(?: |$|(?=[,;:]))){1,5})"
)
_TAKE = r"(?:us(?:e|ing)|adopt(?:ing)?|keep|(?:go|stay|stick) with|(?:switch|move|migrate|go)(?: back)? to)"
_CHOSEN = re.compile(
    rf"(?:(?<!not to )(?<!not )(?<!longer )(?<!stop )(?<!stopped )(?<!against )(?<!decision to )\b{_TAKE}"
    r"|\b(?:chose|chosen|picked|selected|adopted|(?:went|going|sticking|staying) with|opted for|switch\w+ to"
    rf"|(?:settled|decided|agreed|standardi[sz]\w+) on|in favou?r of)|^decision:(?! (?:we|{_TAKE})\b)) {_OBJECT}",
    re.I,
)
_GIVEN_UP = re.compile(
    r"\b(?:(?:switch|mov|migrat)\w* (?:[\w-]+ ){0,4}?(?:from|off)|replac\w+|drop\w*|abandon\w*|scrap(?:ped)?|retir\w+"
    r"|cancel\w*|stop\w* using|no longer us\w+|(?:decided|voted) against(?: using)?|not (?:to )?(?:use|adopt)"
    r"|rejected"
    rf"|ruled out|(?:revers|revert|overturn)\w+(?: [\w ]{{0,20}}?decision (?:to {_TAKE}|to|on|about))?) {_OBJECT}",
    re.I,
)
_PASSED_OVER = re.compile(rf"\b(?:instead of|rather than|over)(?: using)? {_OBJECT}", re.I)
_PURPOSE = re.compile(rf"(?<!opted )\b(?:for|as) {_OBJECT}", re.I)
REASON = re.compile(r"\b(?:because|since|due to|so that)\b.*", re.I)


class Choice(NamedTuple):
    chosen: frozenset[str]
    given_up: frozenset[str]
    passed_over: frozenset[str]
    purpose: frozenset[str]


@lru_cache(maxsize=1024)
def read_choice(sentence: str) -> Choice:
    text = REASON.sub("", sentence).rstrip(".! ")

    def objects(pattern: re.Pattern[str]) -> frozenset[str]:
        found = frozenset(term for match in pattern.finditer(text) for term in terms(match["object"]))
        return found - LINKING - GENERIC

    given_up = objects(_GIVEN_UP)
    passed_over = objects(_PASSED_OVER)
    return Choice(objects(_CHOSEN) - given_up - passed_over, given_up, passed_over, objects(_PURPOSE))
