"""A question as the words to search for and to judge passages by."""

import re
from dataclasses import dataclass

from amem.text.vague_words import EVERYDAY
from amem.text.words import has_cjk, terms

# They shape a question and say nothing of its subject.
_ASKING_WORDS = frozenset(
    terms(
        "affect best better common commonly current currently differ difference exist explain get good know known"
        " main make much need note particular say tell thing typical typically use used using want way work"
    )
)
_TOKEN = re.compile(r"[^\W_]++(?:[-./_][^\W_]++)*+[+#]{0,2}")


@dataclass(frozen=True)
class ResearchQuery:
    question: str
    keywords: tuple[str, ...]  # as spelt; those that must not be dropped come first
    terms: frozenset[str]  # those that a direct answer must have
    context: tuple[str, ...]  # the subject's keywords, where the question does not name the subject
    subject: tuple[str, ...]  # all of those keywords

    @property
    def sentence(self) -> str:
        """For a web search engine, which takes natural language."""
        return " ".join([*self.context, self.question])


def make_query(question: str, subject: str = "") -> ResearchQuery:
    own = keywords(question) or _TOKEN.findall(question)
    own_terms = frozenset(terms(" ".join(own)))
    about = keywords(subject)
    context = tuple(about[:3]) if own_terms.isdisjoint(terms(" ".join(about))) else ()
    searched = tuple(dict.fromkeys([*context[:2], *own]))
    telling = own_terms - EVERYDAY
    return ResearchQuery(question, searched, telling if len(telling) > 2 else own_terms, context, tuple(about))


def keywords(text: str) -> list[str]:
    found: dict[tuple[str, ...], str] = {}
    for token in _TOKEN.findall(text):
        stems = tuple(terms(token))
        if stems and (has_cjk(token) or not _ASKING_WORDS.issuperset(stems)):
            found.setdefault(stems, token)
    return list(found.values())
