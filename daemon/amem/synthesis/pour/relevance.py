"""Whether a note that a search found really speaks of the topic, and where."""

from dataclasses import dataclass
from functools import cached_property

from amem.search.results import Hit
from amem.synthesis.pour.results import Step
from amem.synthesis.reading.decisions import decides_on, is_announced, is_decision
from amem.synthesis.reading.sources import CitedSource
from amem.synthesis.reading.statements import Statement
from amem.synthesis.reading.topic_terms import TopicTerms

_MENTIONS_TO_DWELL = 3
_SHARE_TO_DWELL = 0.04
_SHORT_NOTE = 8


@dataclass(eq=False)
class FoundNote:
    source: CitedSource
    statements: list[Statement]
    hit: Hit
    step: Step
    topic: TopicTerms  # what it was found for: the topic itself, or a related concept
    concept: str = ""  # that related concept
    score: float = 0.0
    is_asked_for: bool = False  # a writer's own search found it

    @cached_property
    def is_about(self) -> bool:
        """Its title or an alias names the topic. Tags and folders are given too freely to count."""
        return any(map(self.topic.is_named, (self.source.headline, *self.source.entry.aliases)))

    @property
    def is_log(self) -> bool:
        """One of a series, such as the records of an agent's sessions, that touch on all sorts."""
        return self.source.is_in_series and not (self.is_about or self.source.is_minutes)

    @cached_property
    def direct(self) -> list[Statement]:
        """Statements that name the topic. In a note on Atlas, `caching` means `Atlas caching`."""
        return [one for one in self.statements if self.topic.is_named(one.text, self._understood)]

    @cached_property
    def _understood(self) -> frozenset[str]:
        return self.topic.held_by(" ".join(self.source.facts.projects))

    @cached_property
    def decisions(self) -> list[Statement]:
        return [
            one
            for one in filter(is_decision, self.relevant)
            if self.is_about or one.passage.heading in self.headings or decides_on(one, self.topic, self._understood)
            if not self.is_log or self.topic.is_subject(one.text) or is_announced(one)
        ]

    @cached_property
    def relevant(self) -> list[Statement]:
        """The direct statements, and those under a title or heading that names the topic."""
        if self.is_about:
            return self.statements
        direct = set(self.direct)
        return [one for one in self.statements if one in direct or one.passage.heading in self.headings]

    @cached_property
    def headings(self) -> set[str]:
        """Those that name the topic, with the words of the title or the project."""
        title = self.topic.spelt_in(self.source.title)
        headings = {passage.heading for passage in self.source.passages}
        return {heading for heading in headings if self.topic.is_named(heading, title | self._understood)}

    @property
    def dwells(self) -> bool:
        """It gives the topic more than a passing mention."""
        mentions = len(self.direct)
        is_short = len(self.statements) <= _SHORT_NOTE and mentions > 1
        is_frequent = mentions >= max(_MENTIONS_TO_DWELL, _SHARE_TO_DWELL * len(self.statements))
        return self.is_about or bool(self.headings) or is_frequent or is_short

    @property
    def is_on_topic(self) -> bool:
        return self.is_about or bool(self.direct or self.headings)

    @property
    def is_neighbour(self) -> bool:
        return self.hit.provenance == "graph"

    @property
    def is_core(self) -> bool:
        """It matched the topic itself, not a related concept or a link."""
        return not self.concept and not self.is_neighbour
