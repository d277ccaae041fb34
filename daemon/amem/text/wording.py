"""Signs that a sentence is no use away from its page. Most are English; other languages go by structure alone."""

import re


def _any(*phrases: str, start: bool = False) -> re.Pattern[str]:
    return re.compile((r"^\W{0,3}" if start else r"(?<![\w-])") + f"(?:{'|'.join(phrases)})" + r"(?![\w-])", re.I)


SENTENCE_END = re.compile(r"[.!。！][\"'”’)]{0,2}$")
_LEANS = _any(
    r"it|its|this|that|these|those|they|their|them|he|she|his|her|both|such|each|the (?:latter|former|same|reason)",
    r"so|but|and|or|then|also|however|instead|because|otherwise|thus|therefore|still|yet|plus|which|again|now",
    r"for example|for instance|as a result|in other words|another|first|second|third|next|meanwhile|\w+ly(?=,)",
    r"\w+ (?:this|that|these|those|it)|(?:i|we|you) (?:\w+ )?(?:also|then)|cela|ceci|mais|donc|aber|pero",
    start=True,
)
_LEANS_UNSPACED = re.compile(
    r"这|那|它|但|所以|因此|因为|然后|而且|これ|それ|この|その|また|しかし|그래서|하지만|그리고|이것"
)
_ABOUT_THE_PAGE = _any(
    r"here|above|below|the following|as follows|let['’]s|let me|(?:we|i|you)(?:['’]ll| will) (?:learn|cover|explore)",
    r"(?:this|the) (?:\w+ )?(?:post|article|guide|tutorial|video|talk|episode|newsletter|page|section|chapter|thread)",
    r"this (?:\w+ )?(?:repo|repository|document|note|list|course|series|blog)",
    r"the authors?|^\W*(?:covers|introduces|defines|compares|describes|explains|discusses)",
    r"subscribe|sign up|sponsored|all rights reserved|read more|learn more|check out|follow me|thanks|thank you",
    r"^\W*(?:see|click|join|welcome|discover|learn|explore|read|watch|try|get started|please)|(?<=, )see",
    r"^\W*(?:should|do|can) (?:we|i|you)",
)
_METADATA = re.compile(
    r"\W*(?:attendees|participants|(?:document )?tags?|sources?|url|authors?|by|related|see also|(?:full )?title"
    r"|category|date|published|status|type|project|fetch(?:ed| method)|来源|作者|日期|标签)\s*[:：]",
    re.I,
)
HEDGE = _any(
    r"maybe|perhaps|might|probably|possibly|apparently|presumably|i (?:think|guess|suspect|believe|hope|assume)",
    r"seems?|appears? to|not sure|unsure|unclear|rumou?red|unconfirmed|tentative(?:ly)?|tbd",
)


def leans(sentence: str) -> bool:
    """It cannot be understood without the sentence before it."""
    return bool(_LEANS.match(sentence) or _LEANS_UNSPACED.match(sentence))


def is_blurb(sentence: str) -> bool:
    """It tells of the page, or asks something of its reader, and says nothing of the subject."""
    return bool(_ABOUT_THE_PAGE.search(sentence) or _METADATA.match(sentence)) or sentence.count(" · ") > 1


def is_complete(prose: str) -> bool:
    """It closes what it opens, and neither trails off, asks nor tells of the page."""
    return (
        prose.count("(") == prose.count(")")
        and prose.count('"') % 2 == 0
        and prose.count("“") == prose.count("”")
        and not prose.rstrip('"”)').endswith(("...", "…", ",", ";", ":", "：", "?", "？"))
        and "://" not in prose
        and not is_blurb(prose)
    )
