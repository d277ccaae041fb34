"""A note as a vector of weighted terms. Whole numbers throughout, so that every pass gets the same answer."""

import marshal
import math
import sys
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cache
from itertools import filterfalse
from typing import NamedTuple

from amem.evidence.words import has_cjk
from amem.skills.find.profile import Wording
from amem.skills.find.programs import PLATFORMS
from amem.skills.find.techniques import ACTION, BELOW_WORDS, INSTALL
from amem.skills.find.titles import job_terms, verb_terms

LENGTH = 1000  # of every vector
SAME = LENGTH * LENGTH  # the similarity of a note and its copy
VECTOR_TERMS = 64
TITLE_WEIGHT = 2.0
ACTION_WEIGHT = 1.0
DETAIL_WEIGHT = 0.7
# As if the vault had this many more notes on other things: in a vault of three, what they share still counts.
UNSEEN_NOTES = 60
# A word in one note weighs no more than a word in three, so a new job is found on weights that predate it.
RAREST = 3
# A word that heads this many notes names a tool or a subject.
TOOL_TITLES = 7
OTHER_SCRIPTS = "*"  # stands for the notes that are not written in Latin letters
PAIR_SHARE = 0.7  # a CJK word gives about two pairs of characters
TOOL_SHARE = 0.5
_CENTRAL = 0.12 * LENGTH  # a technique that weighs less is incidental to its note
_COUNT_WEIGHTS = [math.log2(1 + count) for count in range(33)]
_PLAIN_WORDS = """
    use using used run running file files command commands want wanted need needed like make new get set work works
    way ways example see following follow look looks thing things time first next last now figure figured found turns
    try add default option flag output line name value code note notes til today learned sudo true false step steps
    guide tutorial simple easy quick quickly specific certain current different without inside based right good
    small big large old cheap just really also back all every some lot much many
    install configure create update view enter change start setup
    untitled summary tags date source problem solution check open click select go put take minutes two three
    使用 文件 命令 需要 方法 教程 步骤 如下 下面 默认 执行 笔记
"""


class Spread(NamedTuple):
    """How common a term is."""

    notes: int = 0
    titles: int = 0


_RARE = Spread()
_NONE: frozenset[str] = frozenset()
_SETTING_UP = frozenset({"instal", "set", "setup", "configu"})  # as terms


class Vector(NamedTuple):
    weights: dict[str, int]  # heaviest first
    title: dict[str, int]  # the words of its title that can name a job, each with how many titles have it
    tools: frozenset[str]  # those that name a tool or a subject of many notes
    programs: frozenset[str]
    installs: frozenset[str]  # the software that both its title and its commands set up
    latin: int  # the length of its part in Latin letters, which is all that a note in English can share

    @property
    def only_word(self) -> str:
        """A note that is titled with its subject alone has no other job than that of the notes on this subject."""
        word = next(iter(self.title)) if len(self.title) == 1 and not self.tools else ""
        return "" if word in platform_terms() else word

    @property
    def central(self) -> list[str]:
        """The commands, flags and names in code that the note is about."""
        return [term for term, weight in self.weights.items() if weight >= _CENTRAL and term < BELOW_WORDS]

    def to_bytes(self) -> bytes:
        return marshal.dumps(tuple(self))

    @classmethod
    def from_bytes(cls, data: bytes) -> "Vector":
        return cls(*marshal.loads(data))


def _set(terms: Iterable[str]) -> frozenset[str]:
    """Most are empty, and a first pass holds every note's vector."""
    return frozenset(terms) or _NONE


@cache
def plain_terms() -> frozenset[str]:
    """Words that any how-to has, however few the vault holds so far."""
    return frozenset(job_terms(_PLAIN_WORDS))


@cache
def platform_terms() -> frozenset[str]:
    return frozenset(job_terms(" ".join(PLATFORMS)))


def count_spreads(wordings: Iterable[Wording]) -> dict[str, Spread]:
    """Of the terms that are common enough for it to matter."""
    notes: Counter[str] = Counter()
    titles: Counter[str] = Counter()
    for wording in wordings:
        notes.update(wording.counts.keys())
        titles.update(wording.title)
        notes[OTHER_SCRIPTS] += 4 * sum(map(str.isascii, wording.counts)) < 3 * len(wording.counts)
    return {term: Spread(count, titles[term]) for term, count in notes.items() if count > RAREST}


class Weights:
    """Turns wordings into vectors. `spreads` needs to hold only the terms of those wordings."""

    def __init__(self, total: int, spreads: Mapping[str, Spread]) -> None:
        size = total + UNSEEN_NOTES
        self._rarest = math.log(size / RAREST)
        # The plainest Chinese word is rare in a vault that is mostly English, so it is weighed among its like.
        minority = spreads.get(OTHER_SCRIPTS, _RARE).notes + UNSEEN_NOTES
        self._rarity = {
            term: math.log(max(1.0, (size if term.isascii() else minority) / spread.notes))
            for term, spread in spreads.items()
        }
        for term in plain_terms():
            self._rarity[term] = 0.3 * self._rarity.get(term, self._rarest)
        self._spreads = spreads
        many = max(TOOL_TITLES, math.isqrt(total) // 4)
        self._tools = {term for term, spread in spreads.items() if spread.titles >= many} - verb_terms() - plain_terms()

    def vector(self, wording: Wording) -> Vector:
        rarity, rarest = self._rarity.get, self._rarest
        weights = {
            term: _COUNT_WEIGHTS[count if count < 32 else 32] * rarity(term, rarest)
            for term, count in wording.counts.items()
        }
        techniques = [term for term in weights if term < BELOW_WORDS]
        actions = [term for term in techniques if term[0] == ACTION]
        for term in techniques:
            weights[term] += (ACTION_WEIGHT if term[0] == ACTION else DETAIL_WEIGHT) * rarity(term, rarest)
        for term in wording.title:
            weights[term] += TITLE_WEIGHT * rarity(term, rarest)
        for term in filterfalse(str.isascii, weights):
            weights[term] *= PAIR_SHARE if has_cjk(term) else 1
        kept = sorted(weights, key=weights.__getitem__, reverse=True)[:VECTOR_TERMS]
        scale = LENGTH / (math.hypot(*map(weights.__getitem__, kept)) or 1)
        foreign = math.hypot(*map(weights.__getitem__, filterfalse(str.isascii, kept))) * scale
        for term in self._tools.intersection(kept):
            weights[term] *= TOOL_SHARE
        telling = (term for term in wording.title if term not in self._tools and term not in plain_terms())
        packages = [] if _SETTING_UP.isdisjoint(wording.title) else [a for a in actions if a.startswith(INSTALL)]
        return Vector(
            {sys.intern(term): int(weights[term] * scale) for term in kept},
            {term: self._spreads.get(term, _RARE).titles for term in telling},
            _set(self._tools.intersection(wording.title)),
            _set(action[1:].removeprefix("install ").partition(" ")[0] for action in actions),
            _set(word for name in packages for word in job_terms(name[len(INSTALL) :]) if word in wording.title),
            int(math.sqrt(max(0, SAME - foreign * foreign))),
        )
