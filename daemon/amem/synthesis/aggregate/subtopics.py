"""Subtopics with no model: what the sources' titles and the owner's headings have in common."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from amem.synthesis.reading.sources import CitedSource
from amem.text.vague_words import GENERIC
from amem.text.words import terms

_LONGEST_PHRASE = 6
_TEMPLATE_SHARE = 0.7


def common_subject(sources: Sequence[CitedSource]) -> str:
    """What most titles share, for a pack that was given no topic."""
    shared = (phrase for phrase, holders in _title_phrases(sources).items() if 2 * len(holders) > len(sources))
    return max(shared, key=len, default="")


def source_subtopics(sources: Sequence[CitedSource]) -> dict[CitedSource, str]:
    """The phrase that a title shares with the most others, or else the whole title. One word names no subject."""
    names = {source: source.title for source in sources}
    for phrase, holders in sorted(_title_phrases(sources).items(), key=lambda pair: (len(pair[1]), len(pair[0]))):
        if 1 < len(holders) <= max(2, _TEMPLATE_SHARE * len(sources)) and len(terms(phrase)) > 1:
            names.update(dict.fromkeys(holders, phrase))
    return names


def shared_headings(sources: Sequence[CitedSource]) -> set[str]:
    """Headings under which the owner wrote of one matter in several minutes. One that most have is a template's."""
    origins = defaultdict(set)
    for source in sources:
        for passage in source.passages if source.is_record else ():
            origins[passage.heading].add(source.origin)
    most = max(2, _TEMPLATE_SHARE * len(sources))
    return {heading for heading in origins if 1 < len(origins[heading]) <= most and set(terms(heading)) - GENERIC}


def _title_phrases(sources: Sequence[CitedSource]) -> dict[str, set[CitedSource]]:
    spellings: dict[tuple[str, ...], str] = {}
    holders = defaultdict(set)
    for source in sources:
        for phrase in _phrases(source.title):
            holders[spellings.setdefault(tuple(terms(phrase)), phrase)].add(source)
    return holders


def _phrases(title: str) -> Iterator[str]:
    """Runs of words that begin and end with a telling one."""
    for part in re.split(r"[:|()?]| [—–-] ", title):
        words = part.split()
        telling = [at for at, word in enumerate(words) if set(terms(word)) - GENERIC and not word[0].isdigit()]
        for first in telling:
            ends = (last for last in telling if first <= last < first + _LONGEST_PHRASE)
            yield from (" ".join(words[first : last + 1]).strip(",.") for last in ends)
