"""A question as the words to search for and to judge passages by."""

import re
from dataclasses import dataclass

from amem.text.words import has_cjk, terms

# They shape a question and say nothing of its subject.
ASKING_WORDS = frozenset(
    terms(
        "best better common commonly current currently differ difference exist explain get good know known main make"
        " need note say tell thing typical typically use used using want way work"
    )
)
_NARROWED = re.compile(r"(.+) \(in particular: ([^()]+)\)\??")
_TOKEN = re.compile(r"[^\W_]++(?:[-./_][^\W_]++)*+[+#]{0,2}")


@dataclass(frozen=True)
class ResearchQuery:
    question: str
    keywords: tuple[str, ...]  # as spelt; those that must not be dropped come first
    terms: frozenset[str]  # of the question itself, before any narrowing
    names: frozenset[str]  # those of them that are capitalised, such as a product's name
    subject: frozenset[str]
    focus: frozenset[str]  # of the phrase that a follow-up narrows to; a passage must hold them all
    context: tuple[str, ...]  # the subject's keywords, where the question does not name the subject

    @property
    def sentence(self) -> str:
        """For a web search engine, which takes natural language."""
        base, phrases = split_narrowed(self.question)
        return " ".join([*self.context, *phrases, base])


def make_query(question: str, subject: str = "") -> ResearchQuery:
    base, phrases = split_narrowed(question)
    own = keywords(base) or _TOKEN.findall(base)
    own_terms = frozenset(terms(" ".join(own)))
    about = keywords(subject)
    subject_terms = frozenset(terms(" ".join(about)))
    context = tuple(about[:3]) if own_terms.isdisjoint(subject_terms) else ()
    searched = tuple(dict.fromkeys([*keywords(" ".join(reversed(phrases))), *context[:2], *own]))
    capitalised = [
        word for word in own if word[1:] != word[1:].lower() or (word[0].isupper() and not base.startswith(word))
    ]
    # In Title Case, or in German, capitals tell nothing.
    names = frozenset(terms(" ".join(capitalised)) if len(capitalised) <= 3 else ())
    return ResearchQuery(
        question, searched, own_terms, names, subject_terms, frozenset(terms("".join(phrases[-1:]))), context
    )


def keywords(text: str) -> list[str]:
    found: dict[tuple[str, ...], str] = {}
    for token in _TOKEN.findall(text):
        stems = tuple(terms(token))
        if stems and (has_cjk(token) or not ASKING_WORDS.issuperset(stems)):
            found.setdefault(stems, token)
    return list(found.values())


def narrowed(question: str, phrase: str) -> str:
    base, phrases = split_narrowed(question)
    return f"{base.rstrip('?？. ')} (in particular: {', '.join([*phrases, phrase])})?"


def split_narrowed(question: str) -> tuple[str, list[str]]:
    found = _NARROWED.fullmatch(question)
    return (found[1], found[2].split(", ")) if found else (question, [])
