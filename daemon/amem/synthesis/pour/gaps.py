"""The gaps that need no judgement: questions that the notes call open, and notes that were linked but never written."""

import re
from collections import Counter

from amem.synthesis.pour.relevance import FoundNote
from amem.text.escaping import inline
from amem.vault.vault import Vault

_MOST = 4
_OPEN = re.compile(r"(?:open|outstanding|unanswered) (?:questions?|points?)\b", re.I)


def find_gaps(vault: Vault, core: list[FoundNote]) -> list[str]:
    """As Markdown. Only the owner's notes count, and no log, whose lines touch on all sorts."""
    own = [one for one in core if not (one.source.facts.clipping or one.is_log)]
    gaps = [
        f"**Left open:** {inline(statement.text)} [Entry {one.source.key}]"
        for one in own
        for statement in one.relevant
        if statement.text.endswith("?") and (_OPEN.match(statement.passage.heading) or _OPEN.match(statement.text))
    ][:_MOST]
    unwritten = Counter(target for one in own for target in _unwritten(vault, one))
    if unwritten:
        names = ", ".join(f"“{inline(name)}”" for name, _ in unwritten.most_common(_MOST))
        gaps.append(f"Linked to, but never written: {names}.")
    return gaps


def _unwritten(vault: Vault, one: FoundNote) -> list[str]:
    """In the sentences on the topic. A file, a day or a private note is no gap."""
    said = " ".join(statement.passage.text for statement in one.direct if one.topic.is_main_point(statement.text))
    targets = (link.target for link in vault.index.links_from(one.source.entry) if link.destination is None)
    return [
        target for target in dict.fromkeys(targets) if f"[[{target}" in said and not re.search(r"[./]|\d{4}", target)
    ]
