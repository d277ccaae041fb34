"""Follow-up questions with no model: the question, narrowed to a phrase that its answers keep bringing up."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from amem.text.words import has_cjk, stem, terms
from amem.topics.claims import question_fault
from amem.topics.extracts import Extract
from amem.topics.query import ASKING_WORDS, ResearchQuery, narrowed

_RUN = re.compile(r"(?<![\w/.-])[^\W\d_]\w*+(?:[-.]\w++)*+(?: [^\W\d_]\w*+(?:[-.]\w++)*+)*+")
# Words that make a phrase part of a sentence rather than the name of something.
_COMMON = ASKING_WORDS | frozenset(
    terms(
        "able actually add allow approach article author available based call case change check come create demonstrate"
        " easy end example figure find first follow found full give go great help high idea important include instead"
        " introduce just large last later learn let like little look lot mean new next nice paper part pretty previous"
        " problem propose provide put quick recent require result right run second see set several show simple small"
        " specific start step study take think three time today try turn two useful week went year entire"
    )
)


def follow_ups(query: ResearchQuery, extracts: Sequence[Extract], known: Iterable[str], cap: int) -> list[str]:
    """A phrase counts if an extract has it and so does another sentence on the question. Often there is none."""
    covered = [set(terms(question)) for question in (query.question, *known)]
    mentions: dict[tuple[str, ...], list[tuple[str, str]]] = defaultdict(list)
    origins = {extract.origin.path: extract.origin for extract in extracts}
    # What one source says in passing would lead away from the question, unless that source is about it.
    central = {
        path
        for path, origin in origins.items()
        if 2 * len(query.terms.intersection(terms(origin.reference.plain_title))) >= len(query.terms)
    }
    for path, origin in origins.items():
        for sentence in origin.sentences:
            if not query.terms.isdisjoint(terms(sentence.text)):
                for stems, phrase in dict(_phrases(sentence.text)).items():
                    mentions[stems].append((path, phrase))
    raised = {stems for extract in extracts for stems, _ in _phrases(extract.quote.text)}
    ranked = sorted(
        (stems for stems in raised if len(mentions[stems]) > 1),
        key=lambda stems: (-len({path for path, _ in mentions[stems]}), -len(mentions[stems]), -len(stems), stems),
    )
    questions: list[str] = []
    new_terms: set[str] = set()
    for stems in ranked:
        spellings = Counter(phrase for _, phrase in mentions[stems])
        question = narrowed(query.question, max(sorted(spellings, reverse=True), key=spellings.__getitem__))
        own = set(stems) - query.terms - query.focus - query.subject
        is_new = own and new_terms.isdisjoint(own) and not any(held.issuperset(stems) for held in covered)
        paths = {path for path, _ in mentions[stems]}
        if is_new and (len(paths) > 1 or paths & central) and not question_fault(question):
            questions.append(question)
            new_terms |= own
    return questions[:cap]


def _phrases(text: str) -> Iterator[tuple[tuple[str, ...], str]]:
    """Two or three telling words in a row."""
    for run in _RUN.finditer(text):
        tokens = run[0].split(" ")
        telling = [bool(terms(token)) and stem(token.lower()) not in _COMMON and not has_cjk(token) for token in tokens]
        for start in range(len(tokens)):
            for end in range(start + 2, min(start + 3, len(tokens)) + 1):
                if all(telling[start:end]) and not tokens[end - 1].endswith(("ed", "ly")):
                    phrase = " ".join(tokens[start:end])
                    yield tuple(terms(phrase)), phrase
