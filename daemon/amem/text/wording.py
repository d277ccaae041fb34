"""The turns of phrase that tell what a sentence does. Most are English; other languages go by structure alone."""

import re


def _any(*phrases: str, start: bool = False) -> re.Pattern[str]:
    return re.compile((r"^[(\"“]?" if start else r"(?<![\w-])") + f"(?:{'|'.join(phrases)})" + r"(?![\w-])", re.I)


# It cannot be understood without the sentence before it.
LEANS = _any(
    r"it(?! (?:turns|turned) out)(?!(?:'s| is) (?:\w+ )?(?:possible|important|worth|easy|hard|best|safe) )",
    r"its|this(?! (?:week|month|year|quarter|morning))|that|these|those|they|their|them|he|she|his|her|both|such",
    r"so|but|and|or|then|also|however|instead|because|otherwise|thus|therefore|hence|still|yet|plus|which|again",
    r"for example|for instance|in (?:this|that|which) case|as a result|in other words|the (?:latter|former|same)",
    r"(?:the (?:main )?)?(?:reason|rationale)s?|why(?=:)|(?:the )?(?:other|second|third)|another|next|finally|lastly",
    r"(?:after|before|with|from|for|to do|doing|once|given|despite|like|all of) (?:this|that|these|those|it|there)",
    r"(?:i|we|you) (?:\w+ ){0,3}(?:it|this(?! (?:week|month|year))|them|these|those|then|also)(?!:)",
    r"the (?:problem|catch|result|issue|first|last|rest|output|error|answer)(?= (?:is|was|one|here|looks))"
    r"|first(?! time)",
    r"as (?:you can see|expected|before|a bonus)|(?:for |some |the )?others|now(?= (?:i|we|you|that|run|the)\b"
    r"|,)|once",
    r"with (?:\S+ ){1,4}(?:in place|installed|done|running|set up)|at (?:this|that) point|in the end|eventually"
    r"|later",
    r"(?:for|in|on|with|to|since|if|when) [^,]{1,50}, (?:it|they)|(?:since|if|when|while) (?:it|they)"
    r"|(?!note )\w+ that|to \w+ it|only it",
    r"alternatively|now|in this example|\w+ing it",
    r"having \w+|e\.g\.|i\.e\.|sure enough|thankfully|unfortunately|sadly|even|cela|ceci|mais|donc|aber|pero",
    start=True,
)
LEANS_UNSPACED = re.compile(r"这|那|它|但|所以|因此|因为|然后|而且|그래서|하지만|그리고|이것")
# It points at something that an excerpt leaves behind: a link, a picture, a place on the page.
POINTS_AWAY = _any(
    r"here|above|below|earlier|previous(?:ly)?|screenshots?|aforementioned|that (?:one|file|script|command|page)",
    r"(?:this|these|that) (?:\w+ ){0,2}(?:issue|post|article|thread|comment|tweet|link|page|gist|commit|answer|tip"
    r"|notebook|tutorial|repo|repository|example|pr|til|video|guide|entry|one|transcript)s?",
)
REFERS_BACK = _any(r"again|above|below|earlier|as well")
# It says what a text is going to do.
PREVIEW = _any(r"this (?:post|article|guide|tutorial)|we(?:'ll| will)|you(?:'ll| will) learn|the rest of")
ANNOUNCES = _any(r"the following|as follows|like (?:this|so)|here(?:'s|’s| is| are)|this time")
CHATTER = _any(
    r"thanks|thank you|hat tip|via|see|subscribe|sign up|click|all rights reserved|read more|follow me|share this",
    r"let(?:'s|’s| us)|ok(?:ay)?|wow|oh|yay|please|we use cookies",
    r"(?:attendees|present|participants|tags?|source|url|author|related|todo|agenda|full title|category|date)(?=:)",
    start=True,
)
# A diary's shorthand, whose subject is the title or the sentence before.
SUBJECTLESS = re.compile(
    r"(?:Uses|Needs|Already|Useful|Handy"
    r"|Good|Great|Needed|Spotted|Found|Figured|Learned|Used|Tried|Did|Got|Just|Based|Inspired|Adapted"
    r"|Explored|Discovered|Also|Seen|Taken|Borrowed)\b(?! \w+ (?:is|are)\b)"
)
# It gives the answer.
ANSWER = _any(
    r"turns out|turned out|the (?:\w+ )?(?:trick|solution|fix|answer|workaround|secret|recipe|pattern"
    r"|incantation)|the key",
    r"(?:one|the \w+) way to|you can|here(?:'s|’s) how|lets you|solved|fixed (?:it|this|that) by|ended up",
)
EXPLAINS = _any(r"we (?:find|found|show)|results (?:show|suggest|indicate)|because|means that|can be used")
# It sets the scene.
STORY = _any(
    r"(?:i|we)(?:'ve|'d|'m| have| had| am)? (?:\w+ly |just |first |been )?(?:wanted|needed|asked"
    r"|attempted|tried|trying|ran|got"
    r"|started|thought|working on|writing|used|using|use(?= \S+ (?:in|for|to))|added|had to|had an?|looked"
    r"|spent|hope|guess|wonder\w*|clicked|went|opened|pasted|saw|heard|told|prompted|decided"
    r"|noticed|love|found myself|got curious|like|checked|tested|grabbed|copied|fed|want)",
    r"today|yesterday|tonight|this morning|twitter|mastodon|hacker news|pointed (?:me|out)|tipped",
)
INSIGHT = _any(
    r"turns out|turned out|the (?:trick|solution|fix|key|catch|problem|answer|cause|workaround|secret|recipe"
    r"|pattern)",
    r"because|by default|defaults to|lets you|allows?|you can|can be|must|requires?|needs? to|make sure|important",
    r"supports?|provides?|offers?|means|causes?|prevents?|ensures?|avoids?|only|never|always|is an?|gotcha|note that",
)
HEDGE = _any(
    r"maybe|perhaps|might|probably|possibly|apparently|presumably|i (?:think|guess|suspect|believe|hope|assume)",
    r"seems?|appears? to|not sure|unsure|unclear|rumou?red|unconfirmed|tentative(?:ly)?|tbd",
)
SUPPOSES = _any(r"if|unless|whether|would|could|suppose|imagine|for example|for instance|e\.g\.|used to|originally")
# One occasion, which another occasion does not contradict.
EPISODE = _any(
    r"i(?!\.)|my|took|ran|spent|got|saw|returned|showed|reported|measured|slept|walked|ate|closed|merged|fixed"
    r"|failed",
    r"today|yesterday|tonight|(?:this|last) (?:time|run|morning|night|week|month|sprint)|so far|(?:next"
    r"|this) meeting",
)
