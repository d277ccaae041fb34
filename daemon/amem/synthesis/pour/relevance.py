"""Which statements of a note that a search found really speak of the topic."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from amem.evidence.clauses import names_in
from amem.evidence.values import VALUE
from amem.search.results import Hit
from amem.synthesis.pour.results import Step
from amem.synthesis.reading.ranking import COVERED, TopicTerms, rank_excerpts
from amem.synthesis.reading.sources import CitedSource
from amem.synthesis.reading.statements import Statement
from amem.text.vague_words import GENERIC
from amem.text.words import terms

_RECURRING_SHARE = 0.25
_SHORT_NOTE_STATEMENTS = 12
_GAP_IN_A_RECORD = 6
_FRAMING_SHARE = 0.12


@dataclass(eq=False)
class FoundNote:
    source: CitedSource
    statements: list[Statement]
    hit: Hit
    step: Step
    topic: TopicTerms  # what it was found for: the topic itself, or a related concept
    concept: str = ""  # that related concept
    score: float = 0.0

    @cached_property
    def _names(self) -> frozenset[str]:
        entry = self.source.entry
        names = (*entry.aliases, *entry.path.removesuffix(".md").split("/"), *self.source.facts.projects)
        return self.source.title_terms.union(terms(" ".join(names)))

    @cached_property
    def _labels(self) -> frozenset[str]:
        return self._names.union(terms(" ".join(self.source.entry.tags)))

    @cached_property
    def _background(self) -> frozenset[str]:
        """Terms that apply to the whole note: in minutes on Atlas, `caching` means `Atlas caching`."""
        if not self._is_record or self.source.entry.kind == "daily":
            return self._labels
        rarest = max(self.topic.weights, key=lambda term: self.topic.weights[term], default="")
        return self._labels.union(*(one.terms - {rarest} for one in self.statements))

    @property
    def _is_record(self) -> bool:
        """A short dated note, such as minutes."""
        return bool(self.source.date) and len(self.statements) <= _SHORT_NOTE_STATEMENTS

    @cached_property
    def is_about(self) -> bool:
        """Its title, tags, folder or project name the topic."""
        return self.topic.coverage(self._labels) >= COVERED

    @cached_property
    def direct(self) -> list[Statement]:
        """Statements that name the topic, with the help of their heading and the note's title."""
        return [one for one in self.statements if self._covers(one.excerpt.terms.union(terms(one.passage.heading)))]

    @cached_property
    def relevant(self) -> list[Statement]:
        """The direct statements and the rest of their paragraphs; of a note about the topic, nearly all."""
        if self.is_about:
            # Minutes that are tagged with the topic have sections on other matters too.
            sections = {one.passage.heading for one in self.direct if one.passage.heading != self.source.title}
            ranges = sections and self.source.date and self.topic.coverage(self._names) < COVERED
            return [
                one for one in self.statements if not ranges or one.passage.heading in sections or one in self.direct
            ]
        blocks = {one.passage.block for one in self.direct}
        return [one for one in self.statements if one.passage.block in blocks]

    @cached_property
    def dwells(self) -> bool:
        """It gives the topic more than a passing mention."""
        return self.is_about or len(self.direct) > max(1, min(4, _RECURRING_SHARE * len(self.statements)))

    @cached_property
    def is_on_topic(self) -> bool:
        """In a passing mention the topic's words must stand close together, since they may also meet by chance."""
        if self.is_about or (len({one.excerpt for one in self.direct}) > 2 and len(self.topic.terms) > 2):
            return True
        if not self.statements:
            return self.hit.passage_coverage >= COVERED and self._covers(frozenset(terms(self.hit.text)))
        return any(self._stand_together(one) for one in self.direct)

    @cached_property
    def excerpts(self) -> dict[Statement, float]:
        """What to show of it, best first."""
        ranked = rank_excerpts(self.statements, self.topic)
        if self.is_neighbour and not self.direct:
            return ranked
        wanted = {one.excerpt for one in (self.relevant if self._is_record or self.is_about else self.direct)}
        return {excerpt: worth for excerpt, worth in ranked.items() if excerpt in wanted}

    @property
    def is_neighbour(self) -> bool:
        return self.hit.provenance == "graph"

    @property
    def is_core(self) -> bool:
        """It matched the topic itself, not a related concept or a link."""
        return not self.concept and not self.is_neighbour

    def _covers(self, held: frozenset[str]) -> bool:
        own = self.topic.coverage(held)
        return own > _FRAMING_SHARE and self.topic.coverage(held | self._background) >= COVERED

    def _stand_together(self, statement: Statement) -> bool:
        around = self._background.union(terms(statement.passage.heading))
        order = terms(statement.excerpt.text)
        width = len(self.topic.terms) + (_GAP_IN_A_RECORD if self.source.date else 2)
        return any(self.topic.coverage(around.union(order[at : at + width])) >= COVERED for at in range(len(order)))


def shared_names(found: list[FoundNote]) -> Counter[str]:
    """Names in what the notes say on the topic, each with the number of notes that use it."""
    counts: Counter[str] = Counter()
    for one in found:
        names = (name for statement in one.relevant for name in names_in(VALUE.sub("", statement.text)))
        counts.update(
            name
            for name in dict.fromkeys(names)
            if len(name) > 2 and name.replace("-", "").isalnum() and set(terms(name)) - GENERIC - one.topic.terms
        )
    return counts
