"""Where the notes on a topic are thin. Each gap is a fact about the vault, and comes with what to capture next."""

import re
from collections import Counter

from amem.synthesis.pour.relevance import FoundNote
from amem.synthesis.pour.results import Sections
from amem.synthesis.pour.retrieval import Retrieval
from amem.synthesis.reading.ranking import COVERED
from amem.text.escaping import inline
from amem.text.vague_words import FRAMING
from amem.text.words import terms
from amem.vault.vault import Vault
from vault_schema.research_md import readable
from vault_schema.text import squeeze

_FEW_NOTES = 3
_MOST_OPEN_POINTS = 4
_OPEN = re.compile(
    r"\b(?:open question|undecided|tbd|to be (?:decided|determined|confirmed)|still (?:unclear|unknown|open|need to)"
    r"|(?:have not|haven['’]t|has not|hasn['’]t|not yet) (?:yet )?(?:been )?(?:decided|figured out|tested|measured)"
    r"|(?:do not|don['’]t) (?:yet )?know (?:yet|how|whether|if|why))\b",
    re.I,
)
_OPEN_HEADING = re.compile(r"(?:open|outstanding|unanswered) (?:questions?|points?|issues?)|unknowns|questions", re.I)


def find_gaps(vault: Vault, retrieval: Retrieval, sections: Sections) -> list[str]:
    """As Markdown."""
    core = retrieval.core
    gaps = [f"**Left open:** {point}" for point in _open_points(core)[:_MOST_OPEN_POINTS]]
    if missing := [word for word in retrieval.missing if not FRAMING.issuperset(terms(word))]:
        gaps.append(f"No note has {_quoted(missing)}. Capture a source on that with `amem capture`.")
    if not any(one.dwells for one in core):
        gaps.append("The notes only mention this topic in passing. Write or capture one that is about it.")
    elif len(core) < _FEW_NOTES:
        gaps.append(f"Only {len(core)} of the notes speak of this topic. Capture more with `amem capture`.")
    if all(one.source.facts.clipping for one in core):
        gaps.append("Every entry is a clipping. Write down what you make of them.")
    if unwritten := _unwritten(vault, core):
        gaps.append(f"Linked to, but never written: {_quoted(unwritten)}.")
    if unsettled := sum(contradiction.superseded_by is None for contradiction in sections.contradictions):
        gaps.append(f"The dates do not tell which side is current in {unsettled} of the contradictions. Record it.")
    undated = sum(not one.source.date for one in core)
    if undated == len(core):
        gaps.append("No entry has a date, so there is no timeline. Add a `date` property where the order matters.")
    elif undated and sections.timeline:
        gaps.append(f"The timeline leaves out {undated} of the entries for want of a date. Add a `date` property.")
    return gaps


def _quoted(names: list[str]) -> str:
    return ", ".join(f"“{inline(name)}”" for name in names[:5])


def _open_points(core: list[FoundNote]) -> list[str]:
    """What the notes themselves call unsettled."""
    points = []
    for one in core:
        source = one.source
        texts = [
            statement.text
            for statement in one.relevant
            if _OPEN.search(statement.text) and statement.stands_alone and not statement.code
            if statement in one.direct or source.date
        ]
        heading = ""
        for block in source.document.blocks:
            heading = block.text.strip(" :") if block.kind == "heading" else heading
            if block.kind in ("item", "paragraph") and len(block.text) < 300:
                text = squeeze(readable(block.text))
                asks = text.endswith("?") and (_OPEN_HEADING.fullmatch(heading) or _OPEN.match(text))
                if (
                    asks
                    and source.document.is_safe(text)
                    and (one.dwells or one.topic.coverage(terms(text)) >= COVERED)
                ):
                    texts.append(text)
        points += [(text, source.key) for text in texts]
    return [f"{inline(text)} [Entry {key}]" for text, key in dict(points).items()]


def _unwritten(vault: Vault, core: list[FoundNote]) -> list[str]:
    counts: Counter[str] = Counter()
    for one in core:
        lines = {
            line
            for statement in one.relevant
            for line in range(statement.passage.first_line, statement.passage.last_line + 1)
        }
        links = (link for link in vault.index.links_from(one.source.entry) if link.line in lines)
        targets = (
            link.target for link in links if link.destination is None and not re.search(r"[./]|\d{4}", link.target)
        )
        counts.update(dict.fromkeys((target for target in targets if one.source.document.is_safe(target)), 1))
    return [target for target, _ in counts.most_common()]
