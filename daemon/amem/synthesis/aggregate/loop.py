"""The extractive aggregator: it picks the most promising call, notes what comes back, and stops by the rules."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

from amem.evidence.words import stem, tokens
from amem.synthesis.aggregate.findings import Finding
from amem.synthesis.aggregate.results import Stop
from amem.synthesis.aggregate.subtopics import OTHER, Subtopic, subtopic_of
from amem.synthesis.aggregate.tools import NOTES_PER_SUBTOPIC, WHOLE_FILE_LINES, Environment, Result, is_short, skim_end
from amem.synthesis.reading import wording
from amem.synthesis.reading.clauses import names_in
from amem.synthesis.reading.documents import Document
from amem.synthesis.reading.relations import Relations
from amem.synthesis.reading.statements import Statement
from amem.synthesis.reading.worth import Topic, rank_passages

_NOTES_PER_RUN = 45
_GOOD = 1.25
_FAIR = 0.7
_TOUCHED = 0.3
_SHORT_SOURCE_STATEMENTS = 15


class Loop:
    def __init__(
        self, environment: Environment, relations: Relations, topic: Topic, subtopics: Sequence[Subtopic], narrow: bool
    ) -> None:
        """With `narrow`, sources that have nothing to do with the topic are skipped."""
        self._environment, self._relations, self._topic, self._subtopics = environment, relations, topic, subtopics
        self._documents = self._relevant() if narrow else list(environment.statements)
        self._worth = {
            passage: worth
            for document in self._documents
            for passage, worth in rank_passages(environment.statements[document], topic).items()
        }
        self._quota = min(6, max(2, _NOTES_PER_RUN // max(len(self._documents), 1)))
        self._rivals: dict[Statement, list[Statement]] = defaultdict(list)
        for conflict in relations.conflicts:
            self._rivals[conflict.earlier].append(conflict.later)
            self._rivals[conflict.later].append(conflict.earlier)
        self._noted: dict[Document, set[int]] = defaultdict(set)
        self._searched: set[str] = set()
        self.findings: list[Finding] = []

    def run(self) -> Stop:
        environment = self._environment
        for document in self._documents:
            self._note_best(environment.skimmed[document], 1)
        for purpose, result, quota, worth in self._calls():
            environment.see(result)
            before = len(self.findings) + sum(len(finding.evidence) for finding in self.findings), len(self.findings)
            self._note(result.statements, quota, worth)
            grown = len(self.findings) + sum(len(finding.evidence) for finding in self.findings) > before[0]
            environment.log(result, purpose, max(len(self.findings) - before[1], grown))
            # A note earns high confidence once its subtopic has been searched for in every source.
            confident = [one for one in self.findings if one.is_firm and one.subtopic in self._searched]
            if stop := environment.stop(self._names, confident):
                return stop
        return "nothing_left"

    @cached_property
    def _names(self) -> list[str]:
        return [subtopic.name for subtopic in self._subtopics] or [OTHER]

    def _relevant(self) -> list[Document]:
        """Those that touch the topic, and those that share a name or a statement with one that does."""
        statements = self._environment.statements
        touched = {document for document in statements if self._topic.coverage(document.vocabulary) >= _TOUCHED}
        names = {name for one in touched for statement in statements[one] for name in names_in(statement.text)}
        tied = [(conflict.earlier, conflict.later) for conflict in self._relations.conflicts]
        tied += [tuple(self._relations.alike(one)) for document in touched for one in statements[document]]
        touched |= {one.document for group in tied if any(one.document in touched for one in group) for one in group}
        return [
            one for one in statements if one in touched or not names.isdisjoint(names_in(one.title, first_word=True))
        ]

    def _calls(self) -> Iterator[tuple[str, Result, int, float]]:
        """Each call with its purpose, and how many passages of what worth to note from it. Made only when asked for."""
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
        for document, lines in self._drills():
            if environment.calls_left > kept_back and (lines or self._would_yield(document)):
                result = environment.inspect_section(document, *lines) if lines else environment.inspect_file(document)
                yield "drill", result, self._quota, _GOOD
        for subtopic in sorted(self._subtopics, key=lambda one: self._counts()[one.name]):
            self._searched.add(subtopic.name)
            thin = self._counts()[subtopic.name] < NOTES_PER_SUBTOPIC
            pattern = subtopic.name if subtopic.document is None else _any_word(subtopic)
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
        return " | ".join(dict.fromkeys(_pattern(finding.evidence[0], most=1) for finding in self.findings[:12]))

    def _drills(self) -> list[tuple[Document, tuple[int, int] | None]]:
        """Every source once, those with unread lines first; then the further sections of the long ones."""
        drills: list[tuple[int, Document, tuple[int, int] | None]] = []
        for document in self._documents:
            if is_short(document):
                drills.append((1, document, None))
                continue
            starts = range(1, len(document.source.lines) + 1, WHOLE_FILE_LINES)
            sections = [(start, start + WHOLE_FILE_LINES - 1) for start in starts]
            sections.sort(key=lambda lines: -self._promise(document, *lines))
            promising = (lines for lines in sections if self._promise(document, *lines))
            drills += [(rank and rank + 1, document, lines) for rank, lines in enumerate(promising)]
        return [(document, lines) for _, document, lines in sorted(drills, key=lambda drill: drill[0])]

    def _promise(self, document: Document, first_line: int, last_line: int) -> float:
        own = (one for one in self._environment.statements[document] if first_line <= one.first_line <= last_line)
        return sum(3 if self._is_marked(one) else self._is_new_and_good(one.passage, _GOOD) for one in own)

    def _would_yield(self, document: Document) -> bool:
        return self._promise(document, 1, skim_end(document)) > 0

    def _is_marked(self, statement: Statement) -> bool:
        """A decision, or something that another source confirms or disputes."""
        relations = self._relations
        related = statement in self._rivals or len(relations.alike(statement)) > 1
        return (related or relations.is_decision(statement)) and not self._is_noted(statement)

    def _is_new_and_good(self, passage: Statement, worth: float) -> bool:
        # In minutes of a few lines, every line counts.
        short = len(self._environment.statements[passage.document]) <= _SHORT_SOURCE_STATEMENTS
        least = min(worth, _FAIR / 2) if short and passage.document.date else worth
        return self._worth.get(passage, 0) >= least and not self._is_noted(passage)

    def _open_dispute(self, statement: Statement) -> bool:
        seen = self._environment.seen
        return statement in seen and any(
            rival in seen and not self._is_noted(rival) for rival in self._rivals[statement]
        )

    def _is_noted(self, statement: Statement) -> bool:
        return not self._noted[statement.document].isdisjoint(statement.span)

    def _counts(self) -> Counter[str]:
        return Counter(finding.subtopic for finding in self.findings)

    def _note(self, statements: list[Statement], quota: int, worth: float) -> None:
        statements = [one for one in statements if one.document in self._documents]
        for statement in statements:
            twins = [one for one in self._relations.alike(statement) if one in self._environment.seen]
            rivals = [one for one in self._rivals.get(statement, ()) if one in self._environment.seen]
            if rivals or (len(twins) > 1 and statement.passage in self._worth):
                for one in (statement, *rivals):
                    self._record(one)
            elif self._relations.is_decision(statement) and statement.passage.whole and not statement.passage.leans:
                self._record(statement.passage)
        self._note_best(statements, quota, worth)

    def _note_best(self, statements: list[Statement], quota: int, worth: float = _FAIR / 2) -> None:
        passages = [
            one for one in dict.fromkeys(one.passage for one in statements) if self._is_new_and_good(one, worth)
        ]
        for passage in sorted(passages, key=lambda one: -self._worth[one])[:quota]:
            opening = self._environment.statements[passage.document][passage.span.start]
            self._record(opening if len(self._relations.alike(opening)) > 1 else passage)

    def _record(self, statement: Statement) -> None:
        """As a new finding, or as more evidence for one that says the same."""
        twins = [one for one in self._relations.alike(statement) if one in self._environment.seen or one is statement]
        fresh = [one for one in twins if not self._is_noted(one)]
        known = next((finding for finding in self.findings if finding.shares_evidence(Finding(twins))), None)
        if known:
            known.evidence += fresh
        elif fresh:
            names = Counter(subtopic_of(one, self._subtopics) for one in fresh)
            self.findings.append(Finding(fresh, max(names, key=lambda name: (name != OTHER, names[name]))))
        for one in fresh:
            self._noted[one.document].update(one.span)


def _pattern(statement: Statement, shared: frozenset[str] | None = None, most: int = 2) -> str:
    """Its most telling words, as written: names first, then long ones."""
    names = set(tokens(" ".join(names_in(statement.text))))
    wanted = (statement.terms & shared if shared else statement.terms) - wording.GENERIC - wording.LINKING
    own = [word for word in dict.fromkeys(tokens(statement.text)) if stem(word) in wanted and not word.isdigit()]
    return " ".join(sorted(own or sorted(wanted), key=lambda word: (word not in names, -len(word)))[:most])


def _any_word(subtopic: Subtopic) -> str:
    return " | ".join(word for word in tokens(subtopic.name) if stem(word) in subtopic.terms) or subtopic.name
