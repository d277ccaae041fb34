"""The sources as an environment to navigate: the skim, the four tools, the budget and the stopping rules."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from amem.synthesis.aggregate.findings import PackFinding
from amem.synthesis.aggregate.other_packs import OtherPacks
from amem.synthesis.aggregate.results import Call, Stop
from amem.synthesis.reading.sources import CitedSource
from amem.synthesis.reading.statements import Statement, read_statements
from amem.text.words import counted, terms

WHOLE_FILE_LINES = 200
_SKIM_LINES = 80
NOTES_PER_SUBTOPIC = 3
_SEARCH_RESULTS = 60


@dataclass
class Result:
    tool: str
    arguments: str
    statements: list[Statement] = field(default_factory=list)
    packs: list[str] = field(default_factory=list)
    error: str = ""


class Environment:
    def __init__(self, sources: Sequence[CitedSource], others: OtherPacks, budget: int) -> None:
        self.statements = {source: read_statements(source) for source in sources}
        self.others = others
        self.budget = budget
        self.skimmed = {
            one: self._within(one, 1, WHOLE_FILE_LINES if is_short(one) else _SKIM_LINES) for one in sources
        }
        self.start()

    def start(self) -> None:
        self.calls: list[Call] = []
        self._fruitless = 0

    def inspect_file(self, source: CitedSource) -> Result:
        return Result("inspect_file", source.key, self.statements[source])

    def inspect_section(self, source: CitedSource, first_line: int) -> Result:
        first_line = min(max(first_line, 1), len(source.document.lines))
        last_line = min(first_line + WHOLE_FILE_LINES - 1, len(source.document.lines))
        found = self._within(source, first_line, last_line)
        return Result("inspect_section", f"{source.key}, L{first_line}-{last_line}", found)

    def search_sources(self, pattern: str) -> Result:
        """Statements that hold, with their heading, every word of one of the alternatives between `|`."""
        wanted = _alternatives(pattern)
        found: list[tuple[int, Statement]] = []
        for statements in self.statements.values():
            held = ((one, one.terms.union(terms(one.passage.heading))) for one in statements)
            found += enumerate(one for one, own in held if any(want <= own for want in wanted))
        # Each source's first matches, so that a long one cannot crowd out the others.
        found.sort(key=lambda pair: pair[0])
        return Result("search_sources", pattern, [one for _, one in found[:_SEARCH_RESULTS]])

    def cross_pack_check(self, pattern: str) -> Result:
        return Result("cross_pack_check", pattern, packs=self.others.search(_alternatives(pattern)))

    def log(self, result: Result, purpose: str, new_notes: int) -> None:
        """Every call comes through here once, so the log holds exactly the calls that were made."""
        if result.tool == "cross_pack_check":
            outcome = counted(len(result.packs), "pack")
        else:
            outcome = counted(len(result.statements), "sentence")
        self.calls.append(Call(result.tool, result.arguments, purpose, result.error or outcome, new_notes))
        self._fruitless = 0 if new_notes or result.packs else self._fruitless + 1

    def stop(self, subtopics: Iterable[str], confident: Iterable[PackFinding]) -> Stop | None:
        counts = Counter(finding.subtopic for finding in confident)
        if counts and all(counts[name] >= NOTES_PER_SUBTOPIC for name in subtopics):
            return "coverage"
        if len(self.calls) >= self.budget:
            return "budget"
        return "no_new_information" if self._fruitless >= 2 else None

    def _within(self, source: CitedSource, first_line: int, last_line: int) -> list[Statement]:
        return [one for one in self.statements[source] if first_line <= one.passage.first_line <= last_line]


def is_short(source: CitedSource) -> bool:
    return len(source.document.lines) <= WHOLE_FILE_LINES


def _alternatives(pattern: str) -> list[frozenset[str]]:
    return [wanted for part in pattern.split("|") if (wanted := frozenset(terms(part)))]
