"""A pack with no model: what sources dispute, share or mark as decided, and then each one's key passage and figures."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from amem.synthesis.aggregate.findings import PackFinding
from amem.synthesis.aggregate.results import Stop
from amem.synthesis.aggregate.tools import Environment
from amem.synthesis.reading.decisions import is_decision
from amem.synthesis.reading.key_passages import key_command, key_passage
from amem.synthesis.reading.relations import Disagreement, agreements, figures
from amem.synthesis.reading.sources import CitedSource, confirm_each_other
from amem.synthesis.reading.statements import Statement
from amem.synthesis.reading.topic_terms import TopicTerms
from amem.text.vague_words import GENERIC
from amem.text.words import terms

_MOST_SHARED = 15
_MOST_PER_SOURCE = 3
_MOST_DECISIONS_PER_SOURCE = 5
_SHORT_RECORD = 15
_TEMPLATE_SHARE = 0.7
# A full sentence with a share, a price or a factor. `100%` is mostly a manner of speaking.
_MEASURED = re.compile(r"(?:(?<![\d.])(?!100\b)\d[\d.]*+ ?(?:%|(?<=\d)[x×倍](?!\w))|[$€£]\d).*[.。]$")
_DESCRIBES_A_TEXT = re.compile(r"\b(?:guide|post|article|repository|timeline|breakdown|overview|episode|thread)\b")
_FEWEST_TERMS = 8
_NO_TOPIC = TopicTerms({})


def extract_findings(
    environment: Environment, conflicts: Sequence[Disagreement], topic: TopicTerms | None
) -> tuple[list[PackFinding], Stop]:
    """One call is left for the other packs. Each of the rest reads a source whole; the others are only skimmed."""
    sources = list(environment.statements)
    longest = sorted(sources, key=lambda source: -len(source.document.lines))[: environment.budget - 1]
    read = {
        source: (environment.statements if source in longest else environment.skimmed)[source] for source in sources
    }
    relevant = {source: _on_topic(source, statements, topic) for source, statements in read.items()}
    headings = _shared_headings(sources)
    findings: list[PackFinding] = []
    noted: set[Statement] = set()
    for evidence, subtopic in _candidates(read, relevant, conflicts, topic or _NO_TOPIC):
        if noted.isdisjoint(evidence):
            noted.update(evidence)
            heading = evidence[0].passage.heading
            findings.append(PackFinding(evidence, heading if heading in headings else subtopic))
    for source in longest:
        environment.log(environment.inspect_file(source), "drill", sum(one.source is source for one in noted))
    return findings, "nothing_left" if len(longest) == len(sources) else "budget"


def _shared_headings(sources: Sequence[CitedSource]) -> set[str]:
    """Headings under which the owner wrote of one matter in several minutes. One that most have is a template's."""
    used = {(source.origin, one.heading) for source in sources if source.is_record for one in source.passages}
    counts = Counter(heading for _, heading in used if set(terms(heading)) - GENERIC)
    return {heading for heading, count in counts.items() if 1 < count <= max(2, _TEMPLATE_SHARE * len(sources))}


def _on_topic(source: CitedSource, statements: list[Statement], topic: TopicTerms | None) -> list[Statement]:
    if topic is None or topic.is_named(source.title):
        return statements
    return [one for one in statements if topic.is_named(one.text) or topic.is_named(one.passage.heading)]


def _candidates(
    read: dict[CitedSource, list[Statement]],
    relevant: dict[CitedSource, list[Statement]],
    conflicts: Sequence[Disagreement],
    topic: TopicTerms,
) -> Iterator[tuple[list[Statement], str]]:
    """The evidence and subtopic of each possible finding, the most telling first."""
    wanted = {one for statements in relevant.values() for one in statements}
    for conflict in conflicts:
        if wanted & {conflict.earlier, conflict.later}:
            yield from (([side], "Where the sources disagree") for side in (conflict.earlier, conflict.later))
    whole = [one for source, statements in read.items() if relevant[source] for one in statements if one.is_whole]
    groups = [sorted(group, key=lambda one: not one.stands_alone) for group in agreements(whole)]
    shared = [group for group in groups if group[0].stands_alone and not wanted.isdisjoint(group)]
    shared = [group for group in shared if not _DESCRIBES_A_TEXT.search(group[0].text)]
    independent = [group for group in shared if confirm_each_other(one.source for one in group)]
    for group in sorted(independent, key=lambda group: (-len(group), not figures(group[0])))[:_MOST_SHARED]:
        yield group, "What several sources say"
    for statements in relevant.values():
        yield from (([one], "Decisions") for one in list(filter(is_decision, statements))[:_MOST_DECISIONS_PER_SOURCE])
    repeats = {one: group for group in shared for one in group}
    for source, statements in read.items():
        for evidence in () if source.original else _own_findings(source, statements, relevant[source], topic):
            yield repeats.get(evidence[0], evidence), source.title


def _own_findings(
    source: CitedSource, statements: list[Statement], relevant: list[Statement], topic: TopicTerms
) -> Iterator[list[Statement]]:
    whole = [one for one in relevant if one.stands_alone and not _DESCRIBES_A_TEXT.search(one.text)]
    key = key_passage(whole, whole, topic, is_about=True)[:1]
    command = key_command(source, statements, topic) if relevant or topic.is_named(source.title) else None
    key += [command] if command and command.text else []
    yield from [key] if len(key) == 2 and key[0].leads_to(key[1]) else ([one] for one in key)
    # In minutes of a few lines, every line counts.
    is_record = source.is_record and len(statements) <= _SHORT_RECORD
    others = [one for one in relevant if one.stands_alone and one not in key and (is_record or _is_measurement(one))]
    yield from ([one] for one in others[: _SHORT_RECORD if is_record else _MOST_PER_SOURCE])


def _is_measurement(statement: Statement) -> bool:
    """Long enough to say what was measured."""
    text = statement.unlabelled
    return len(statement.terms) >= _FEWEST_TERMS and not text[0].islower() and _MEASURED.search(text) is not None
