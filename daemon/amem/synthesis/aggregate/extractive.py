"""The extractive aggregator: it picks the most promising call, notes what comes back, and stops by the rules."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

from amem.evidence.clauses import names_in
from amem.synthesis.aggregate.findings import PackFinding, count_notes
from amem.synthesis.aggregate.results import Stop
from amem.synthesis.aggregate.subtopics import OTHER, Subtopic, subtopic_of
from amem.synthesis.aggregate.tools import NOTES_PER_SUBTOPIC, WHOLE_FILE_LINES, Environment, Result, is_short, skim_end
from amem.synthesis.reading.ranking import TopicTerms, is_story, rank_excerpts
from amem.synthesis.reading.recipes import solution
from amem.synthesis.reading.relations import Relations
from amem.synthesis.reading.sources import CitedSource
from amem.synthesis.reading.statements import Statement
from amem.text.vague_words import GENERIC, LINKING
from amem.text.words import stem, tokens

_NOTES_PER_RUN = 45
_NOTABLE_PER_CALL = 20
_GOOD = 1.4
_FAIR = 0.7
_TOUCHED = 0.3
_SHORT_SOURCE_STATEMENTS = 15


class Loop:
    def __init__(
        self,
        environment: Environment,
        relations: Relations,
        topic: TopicTerms,
        subtopics: Sequence[Subtopic],
        narrow: bool,
    ) -> None:
        """With `narrow`, sources that have nothing to do with the topic are skipped."""
        self._environment, self._relations, self._topic, self._subtopics = environment, relations, topic, subtopics
        self._documents = self._relevant() if narrow else list(environment.statements)
        self._worth = {
            excerpt: worth
            for source in self._documents
            for excerpt, worth in rank_excerpts(environment.statements[source], topic).items()
        }
        self._quota = min(6, max(2, _NOTES_PER_RUN // max(len(self._documents), 1)))
        self._rivals: dict[Statement, list[Statement]] = defaultdict(list)
        for conflict in relations.conflicts:
            self._rivals[conflict.earlier].append(conflict.later)
            self._rivals[conflict.later].append(conflict.earlier)
        self._noted: dict[CitedSource, dict[int, PackFinding]] = defaultdict(dict)  # by a statement's position
        self._searched: set[str] = set()
        self.findings: list[PackFinding] = []

    def run(self) -> Stop:
        environment = self._environment
        for source in self._documents:
            self._note_gist(environment.skimmed[source])
        for purpose, result, quota, worth in self._calls():
            environment.see(result)
            before = count_notes(self.findings)
            self._note(result.statements, quota, worth)
            environment.log(result, purpose, count_notes(self.findings) - before)
            # A note earns high confidence once its subtopic has been searched for in every source.
            confident = [one for one in self.findings if one.is_firm and one.subtopic in self._searched]
            if stop := environment.stop(self._names, confident):
                return stop
        return "nothing_left"

    @cached_property
    def _names(self) -> list[str]:
        return [subtopic.name for subtopic in self._subtopics] or [OTHER]

    def _relevant(self) -> list[CitedSource]:
        """Those that touch the topic, and those that share a name or a statement with one that does."""
        statements = self._environment.statements
        touched = {source for source in statements if self._topic.coverage(source.vocabulary) >= _TOUCHED}
        names = {name for one in touched for statement in statements[one] for name in names_in(statement.text)}
        tied = [[conflict.earlier, conflict.later] for conflict in self._relations.conflicts]
        tied += [self._relations.alike(one) for source in touched for one in statements[source]]
        touched |= {one.source for group in tied if any(one.source in touched for one in group) for one in group}
        return [
            one for one in statements if one in touched or not names.isdisjoint(names_in(one.title, first_word=True))
        ]

    def _calls(self) -> Iterator[tuple[str, Result, int, float]]:
        """Makes each call on demand. Yields its purpose, its result, and how many excerpts of what worth to note."""
        environment = self._environment
        if not self._documents:
            yield "explore", environment.search_sources(" | ".join(sorted(self._topic.terms))), 0, _GOOD
            return
        if environment.budget > 2 and self.findings:
            yield "dedup_check", environment.cross_pack_check(self._overall_pattern()), 0, _GOOD
        for statement in list(self._rivals):
            if 3 * len(environment.calls) <= environment.budget and self._open_dispute(statement):
                rival = self._rivals[statement][0]
                yield "resolve", environment.search_sources(_pattern(statement, rival.terms)), 0, _GOOD
        kept_back = min(len(self._names), environment.budget // 4)
        for source, lines in self._sections_to_read():
            if environment.calls_left > kept_back and (lines or self._would_yield(source)):
                result = environment.inspect_section(source, *lines) if lines else environment.inspect_file(source)
                yield "drill", result, self._quota, _GOOD
        for subtopic in sorted(self._subtopics, key=lambda one: self._counts()[one.name]):
            self._searched.add(subtopic.name)
            thin = self._counts()[subtopic.name] < NOTES_PER_SUBTOPIC
            pattern = subtopic.name if subtopic.source is None else _any_word(subtopic)
            yield (
                "explore" if thin else "cross_search",
                environment.search_sources(pattern),
                1,
                _FAIR if thin else _GOOD,
            )
        self._searched.add(OTHER)
        for finding in [one for one in self.findings if len(one.evidence) == 1]:
            yield "cross_search", environment.search_sources(_pattern(finding.evidence[0])), 0, _GOOD

    def _overall_pattern(self) -> str:
        return " | ".join(dict.fromkeys(_pattern(finding.evidence[0], most=1) for finding in self.findings[:30]))

    def _sections_to_read(self) -> list[tuple[CitedSource, tuple[int, int] | None]]:
        """What to read: the best section of each long source, then the short sources, then the other sections."""
        reads: list[tuple[int, CitedSource, tuple[int, int] | None]] = []
        for source in self._documents:
            if is_short(source):
                reads.append((1, source, None))
                continue
            starts = range(1, len(source.document.lines) + 1, WHOLE_FILE_LINES)
            sections = [(start, start + WHOLE_FILE_LINES - 1) for start in starts]
            sections.sort(key=lambda lines: -self._unnoted_worth(source, *lines))
            promising = (lines for lines in sections if self._unnoted_worth(source, *lines))
            reads += [(0 if rank == 0 else rank + 1, source, lines) for rank, lines in enumerate(promising)]
        return [(source, lines) for _, source, lines in sorted(reads, key=lambda read: read[0])]

    def _unnoted_worth(self, source: CitedSource, first_line: int, last_line: int) -> float:
        own = (one for one in self._environment.statements[source] if first_line <= one.passage.first_line <= last_line)
        return sum(3 if self._is_notable(one) else self._is_new_and_good(one.excerpt, _GOOD) for one in own)

    def _would_yield(self, source: CitedSource) -> bool:
        return self._unnoted_worth(source, 1, skim_end(source)) > 0

    def _is_notable(self, statement: Statement) -> bool:
        """A decision, or something that another source confirms or disputes."""
        return (self._is_related(statement) or self._relations.is_decision(statement)) and not self._is_noted(statement)

    def _is_related(self, statement: Statement) -> bool:
        return statement in self._rivals or len(self._relations.alike(statement)) > 1

    def _is_new_and_good(self, excerpt: Statement, worth: float) -> bool:
        # In minutes of a few lines, every line counts.
        short = len(self._environment.statements[excerpt.source]) <= _SHORT_SOURCE_STATEMENTS
        is_record = short and bool(excerpt.source.date)
        enough = self._worth.get(excerpt, 0) >= (min(worth, _FAIR / 2) if is_record else worth)
        return enough and (is_record or not is_story(excerpt)) and not self._is_noted(excerpt)

    def _open_dispute(self, statement: Statement) -> bool:
        seen = self._environment.seen
        return statement in seen and any(
            rival in seen and not self._is_noted(rival) for rival in self._rivals[statement]
        )

    def _is_noted(self, statement: Statement) -> bool:
        return not self._noted[statement.source].keys().isdisjoint(statement.span)

    def _counts(self) -> Counter[str]:
        return Counter(finding.subtopic for finding in self.findings)

    def _note(self, statements: list[Statement], quota: int, worth: float) -> None:
        """Every dispute; then decisions and what another source confirms; then the best of the rest."""
        seen = self._environment.seen
        statements = [one for one in statements if one.source in self._documents]
        notable = []
        for statement in statements:
            origins = {one.source.origin for one in self._relations.alike(statement) if one in seen}
            if rivals := [one for one in self._rivals.get(statement, ()) if one in seen]:
                for one in (statement, *rivals):
                    self._record(one)
            elif len(origins) > 1 and statement.excerpt in self._worth:
                notable.append(statement)
            elif self._relations.is_decision(statement) and statement.excerpt.whole and not statement.excerpt.leans:
                notable.append(statement.excerpt)
        for statement in [one for one in notable if not self._is_noted(one)][:_NOTABLE_PER_CALL]:
            self._record(statement)
        self._note_best(statements, quota, worth)

    def _note_gist(self, skimmed: list[Statement]) -> None:
        """One finding for each source. For a how-to: what its writer set out to do, and the code that did it."""
        best = max(
            (one.excerpt for one in skimmed if one.excerpt in self._worth), key=self._worth.__getitem__, default=None
        )
        answer = solution(skimmed) or next((one for one in skimmed if one.passage.kind == "heading"), None)
        if answer and not any(map(self._is_notable, self._parts(answer))):
            openings = (one.excerpt for one in skimmed[:2] if one.excerpt in self._worth and not one.excerpt.code)
            opening = next((one for one in openings if not any(map(self._is_related, self._parts(one)))), None)
            if opening and answer.passage.kind == "sentence" and opening.span.stop <= answer.span.start:
                self._add([opening, answer])
            elif answer in self._worth or answer.passage.kind == "heading":
                self._add([answer])
        if best and not self._noted[best.source]:
            self._note_best(skimmed, 1, _FAIR / 2)
        if best and not self._noted[best.source]:
            self._record(best)

    def _parts(self, excerpt: Statement) -> list[Statement]:
        return self._environment.statements[excerpt.source][excerpt.span.start : excerpt.span.stop]

    def _note_best(self, statements: list[Statement], quota: int, worth: float) -> None:
        excerpts = [
            one for one in dict.fromkeys(one.excerpt for one in statements) if self._is_new_and_good(one, worth)
        ]
        for excerpt in sorted(excerpts, key=lambda one: -self._worth[one])[:quota]:
            opening = self._environment.statements[excerpt.source][excerpt.span.start]
            self._record(opening if len(self._relations.alike(opening)) > 1 else excerpt)

    def _record(self, statement: Statement) -> None:
        """As a new finding, or as more evidence for one that says the same."""
        twins = [one for one in self._relations.alike(statement) if one in self._environment.seen or one is statement]
        fresh = [one for one in twins if not self._is_noted(one)]
        known = next(filter(None, (self._noted[one.source].get(one.span.start) for one in twins)), None)
        if fresh:
            self._add(fresh, known)

    def _add(self, evidence: list[Statement], known: PackFinding | None = None) -> None:
        if known:
            known.evidence += evidence
        else:
            names = Counter(subtopic_of(one, self._subtopics) for one in evidence)
            self.findings.append(PackFinding(evidence, max(names, key=lambda name: (name != OTHER, names[name]))))
        for one in evidence:
            self._noted[one.source].update(dict.fromkeys(one.span, known or self.findings[-1]))


def _pattern(statement: Statement, shared: frozenset[str] | None = None, most: int = 2) -> str:
    """Its most telling words, as written: names first, then long ones."""
    names = set(tokens(" ".join(names_in(statement.text))))
    wanted = (statement.terms & shared if shared else statement.terms) - GENERIC - LINKING
    own = [word for word in dict.fromkeys(tokens(statement.text)) if stem(word) in wanted and not word.isdigit()]
    return " ".join(sorted(own or sorted(wanted), key=lambda word: (word not in names, -len(word)))[:most])


def _any_word(subtopic: Subtopic) -> str:
    return " | ".join(word for word in tokens(subtopic.name) if stem(word) in subtopic.terms) or subtopic.name
