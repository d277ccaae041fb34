"""Subtopics, from what the skim saw: the words that several sources put in their titles, headings and sentences."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from amem.evidence.clauses import names_in
from amem.evidence.values import VALUE
from amem.synthesis.reading.sources import CitedSource
from amem.synthesis.reading.statements import Statement
from amem.text.vague_words import GENERIC, LINKING
from amem.text.words import has_cjk, terms

OTHER = "Other findings"
MOST_SUBTOPICS = 7
_MOST_SOURCES_SHARE = 0.7
_HEADING_VOTE = 3.0
_PHRASE = re.compile(r"[^\W\d_][\w.+#-]*[\w+#]|[^\w\s]")
_NOUN_PHRASE = re.compile(r"\b(?:[Tt]he|[Oo]ur|an?|for) ((?:[\w-]+ ){0,2}[\w-]+)")
_NO_LABEL = GENERIC | LINKING


@dataclass(frozen=True)
class Subtopic:
    name: str
    terms: frozenset[str]
    source: CitedSource | None = None  # set if the subtopic is just this source's title


def subtopic_of(statement: Statement, subtopics: Sequence[Subtopic]) -> str:
    """The nearest heading counts most, then the source's title, then the sentence."""
    source = statement.source
    heading = frozenset(terms(statement.passage.heading)) if statement.passage.heading != source.title else frozenset()
    for held in (heading, source.title_terms, statement.excerpt.terms if _has_many_subjects(source) else frozenset()):
        for subtopic in subtopics:
            if subtopic.source is None and subtopic.terms <= held:
                return subtopic.name
    return next((subtopic.name for subtopic in subtopics if subtopic.source is source), OTHER)


def common_subject(sources: Sequence[CitedSource]) -> str:
    """What most titles share, for a pack that was given no topic."""
    spellings: dict[frozenset[str], Counter[str]] = defaultdict(Counter)
    for source in sources:
        for held, phrase in {frozenset(terms(phrase)): phrase for phrase in _phrases(source.title)}.items():
            spellings[held][phrase] += 1
    common = (held for held in spellings if spellings[held].total() > max(1, 0.4 * len(sources)))
    best = max(common, key=lambda held: spellings[held].total() * len(held), default=None)
    return spellings[best].most_common(1)[0][0] if best else ""


def derive_subtopics(skimmed: Mapping[CitedSource, Sequence[Statement]], subject: frozenset[str]) -> list[Subtopic]:
    """What several sources share, and then the title of each source that has a subject of its own."""
    everything = [statement for statements in skimmed.values() for statement in statements]
    chosen: list[Subtopic] = []
    left = everything
    for name in _shared_phrases(skimmed, subject):
        subtopic = Subtopic(name.capitalize() if _is_plain_word(name, everything) else name, frozenset(terms(name)))
        if len(chosen) == MOST_SUBTOPICS or any(subtopic.terms & other.terms for other in chosen):
            continue
        taken = {one for one in left if subtopic_of(one, [subtopic]) != OTHER}
        if len({one.source for one in taken}) > 1 and len(taken) < 0.8 * len(everything):
            chosen.append(subtopic)
            left = [one for one in left if one not in taken]
    loners = dict.fromkeys(one.source for one in left if not _has_many_subjects(one.source))
    return chosen + [Subtopic(one.title, one.title_terms - _NO_LABEL - subject, one) for one in loners]


def _has_many_subjects(source: CitedSource) -> bool:
    """True for minutes and interviews, whose titles are short or vague. A how-to has one subject: its title."""
    specific = [term for term in source.title_terms - _NO_LABEL if not term.isdigit()]
    return len(source.title.split()) < 4 or not specific or bool(source.date and len(specific) < 3)


def _shared_phrases(skimmed: Mapping[CitedSource, Sequence[Statement]], subject: frozenset[str]) -> list[str]:
    spellings: dict[frozenset[str], Counter[str]] = defaultdict(Counter)
    votes: dict[frozenset[str], dict[CitedSource, float]] = defaultdict(dict)
    for source, statements in skimmed.items():
        for phrase, weight in _candidates(source, statements):
            held = frozenset(terms(phrase))
            if held and not held <= subject | _NO_LABEL and (weight == _HEADING_VOTE or held.isdisjoint(subject)):
                spellings[held][phrase] += 1
                votes[held][source] = max(votes[held].get(source, 0), weight)

    def tells_apart(held: frozenset[str]) -> bool:
        if any(map(_has_many_subjects, votes[held])):
            return True
        if _HEADING_VOTE in votes[held].values():
            return 2 * len(votes[held]) >= len(skimmed)
        # A word that most sources hold, such as `tests` in a pack on pytest, groups nothing.
        return sum(held <= source.vocabulary for source in skimmed) < _MOST_SOURCES_SHARE * len(skimmed)

    shared = [held for held in votes if len(votes[held]) > 1 and tells_apart(held)]
    shared.sort(key=lambda held: -sum(votes[held].values()) * (1 + 0.3 * len(held)))
    return [spellings[held].most_common(1)[0][0] for held in shared[:100]]


def _is_plain_word(name: str, statements: Sequence[Statement]) -> bool:
    """`cache` may open a heading with a capital; `pytest`, which also stands in code, may not."""
    plain = name.islower() and name.replace(" ", "").isalpha()
    return plain and not any(f"`{name}`" in statement.text for statement in statements)


def _candidates(source: CitedSource, statements: Sequence[Statement]) -> Iterator[tuple[str, float]]:
    named = {name.lower() for statement in statements for name in names_in(statement.text)}
    for phrase in _phrases(source.title):
        # A word that ends the title or its phrase is a noun.
        after = source.title.partition(phrase)[2].split()[:1]
        if phrase.lower() in named or not terms(" ".join(after)):
            yield phrase, 4.5 if phrase.lower() in named else 2.0
    yield from ((tag.rpartition("/")[2].replace("-", " "), 1.0) for tag in source.entry.tags if tag != "clippings")
    for heading in dict.fromkeys(one.passage.heading for one in statements if one.passage.heading != source.title):
        if len(heading.split()) <= 3 and len(heading) < 40:
            yield heading.strip(" :"), _HEADING_VOTE
    for statement in statements if _has_many_subjects(source) else ():
        text = VALUE.sub(",", re.sub(r"`[^`]*`", ",", statement.text))
        yield from ((name, 0.6) for name in names_in(text))
        for found in _NOUN_PHRASE.findall(text):
            yield from ((phrase, 0.8) for phrase in _phrases(found) if found.startswith(phrase))


def _phrases(text: str) -> Iterator[str]:
    """Words and pairs of words that could name something. An opening verb, such as `Installing`, does not."""
    tokens = _PHRASE.findall(text)
    good = [
        (len(token) > 2 or token.isupper() or has_cjk(token))
        and len(token) < 30
        and bool(set(terms(token)) - _NO_LABEL)
        and not (
            token.endswith(("ed", "ly", "ful", "ble", "ific", "rent"))
            or (at == 0 and token.endswith("ing") and len(tokens) > 3)
        )
        for at, token in enumerate(tokens)
    ]
    for at, token in enumerate(tokens):
        if good[at]:
            yield token
            if at + 1 < len(tokens) and good[at + 1]:
                yield f"{token} {tokens[at + 1]}"
