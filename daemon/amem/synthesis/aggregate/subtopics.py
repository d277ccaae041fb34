"""Subtopics, from what the skim saw: the words that several sources put in their titles, headings and sentences."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from amem.evidence.words import has_cjk, terms
from amem.synthesis.reading import wording
from amem.synthesis.reading.clauses import names_in
from amem.synthesis.reading.documents import Document
from amem.synthesis.reading.statements import Statement
from amem.synthesis.reading.values import VALUE

OTHER = "Other findings"
MOST_SUBTOPICS = 7
_FEW_SOURCES = 6
_PHRASE = re.compile(r"[^\W\d_][\w.+#-]*[\w+#]|[^\w\s]")
_NOUN_PHRASE = re.compile(r"\b(?:[Tt]he|[Oo]ur|an?|for) ((?:[\w-]+ ){0,2}[\w-]+)")
_NO_LABEL = wording.GENERIC | wording.LINKING


@dataclass(frozen=True)
class Subtopic:
    name: str
    terms: frozenset[str]
    document: Document | None = None  # it is this one source's own subject

    @classmethod
    def named(cls, name: str) -> "Subtopic":
        own = frozenset(terms(name))
        return cls(name, own - wording.GENERIC or own)


def subtopic_of(statement: Statement, subtopics: Sequence[Subtopic]) -> str:
    """The nearest heading counts most, then the source's title, then the sentence."""
    document = statement.document
    heading = frozenset(terms(statement.heading)) if statement.heading != document.title else frozenset()
    # Minutes range over several matters; a how-to stays with its title's, whatever a sentence mentions.
    ranges = bool(document.date) or len(document.title_terms - _NO_LABEL) < 3
    for held in (heading, document.title_terms, statement.passage.terms if ranges else frozenset()):
        for subtopic in subtopics:
            if subtopic.document is None and subtopic.terms and subtopic.terms <= held:
                return subtopic.name
    return next((subtopic.name for subtopic in subtopics if subtopic.document is document), OTHER)


def common_subject(documents: Sequence[Document]) -> str:
    """What most titles share, for a pack that was given no topic."""
    spellings: dict[frozenset[str], Counter[str]] = defaultdict(Counter)
    for document in documents:
        for held, phrase in {frozenset(terms(phrase)): phrase for phrase in _phrases(document.title)}.items():
            spellings[held][phrase] += 1
    common = (held for held in spellings if 2 * spellings[held].total() > len(documents))
    best = max(common, key=lambda held: spellings[held].total() * len(held), default=None)
    return spellings[best].most_common(1)[0][0] if best else ""


def derive_subtopics(skimmed: Mapping[Document, Sequence[Statement]], subject: frozenset[str]) -> list[Subtopic]:
    spellings: dict[frozenset[str], Counter[str]] = defaultdict(Counter)
    votes: dict[frozenset[str], dict[Document, float]] = defaultdict(dict)
    for document, statements in skimmed.items():
        for phrase, weight in _candidates(
            document, statements, prose=len(skimmed) <= _FEW_SOURCES or bool(document.date)
        ):
            held = frozenset(terms(phrase))
            if held and held.isdisjoint(subject):
                spellings[held][phrase] += 1
                votes[held][document] = max(votes[held].get(document, 0), weight)
    everything = [statement for statements in skimmed.values() for statement in statements]
    chosen: list[Subtopic] = []
    left = everything
    for held in sorted(votes, key=lambda held: -sum(votes[held].values()) * (1 + 0.3 * len(held)))[:200]:
        if len(chosen) == MOST_SUBTOPICS or len(votes[held]) < 2 or any(held & other.terms for other in chosen):
            continue
        name = spellings[held].most_common(1)[0][0]
        subtopic = Subtopic(name.capitalize() if _is_plain_word(name, everything) else name, held)
        taken = {one for one in left if subtopic_of(one, [subtopic]) != OTHER}
        if len({one.document for one in taken}) > 1 and len(taken) < 0.8 * len(everything):
            chosen.append(subtopic)
            left = [one for one in left if one not in taken]
    counts = Counter(one.document for one in left)
    loners = [document for document, statements in skimmed.items() if 2 * counts[document] > len(statements) > 2]
    if len(chosen) + len(loners) <= MOST_SUBTOPICS + 1:
        chosen += [Subtopic(one.title, one.title_terms - _NO_LABEL - subject, one) for one in loners if not one.date]
    return chosen


def _is_plain_word(name: str, statements: Sequence[Statement]) -> bool:
    """`cache` may open a heading with a capital; `pytest`, which also stands in code, may not."""
    plain = name.islower() and name.replace(" ", "").isalpha()
    return plain and not any(f"`{name}`" in statement.text for statement in statements)


def _candidates(document: Document, statements: Sequence[Statement], prose: bool) -> Iterator[tuple[str, float]]:
    named = {name.lower() for statement in statements for name in names_in(statement.text)}
    yield from ((phrase, 4.5 if phrase.lower() in named else 2.0) for phrase in _phrases(document.title))
    yield from ((tag.rpartition("/")[2].replace("-", " "), 1.0) for tag in document.entry.tags if tag != "clippings")
    for heading in dict.fromkeys(one.heading for one in statements if one.heading != document.title):
        short = len(heading.split()) <= 3 and len(heading) < 40 and not _NO_LABEL.issuperset(terms(heading))
        yield from [(heading.strip(" :"), 3.0)] if short else ((phrase, 0.7) for phrase in _phrases(heading) if prose)
    for statement in statements if prose else ():
        text = VALUE.sub(",", re.sub(r"`[^`]*`", ",", statement.text))
        yield from ((name, 0.6) for name in names_in(text))
        for found in _NOUN_PHRASE.findall(text):
            yield from ((phrase, 0.8) for phrase in _phrases(found) if found.startswith(phrase))


def _phrases(text: str) -> Iterator[str]:
    """Words and pairs of words that could name something. `Installing` names an activity that any note may hold."""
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
