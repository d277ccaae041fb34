"""The passages that hold a question's words: a writer's evidence, and with no model the finding itself."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

from amem.text import wording
from amem.text.copies import common_share, contained_share
from amem.text.passages import Passage, is_error_output, is_lead_in
from amem.text.words import terms, words
from amem.topics.claims import exact_quote
from amem.topics.query import ResearchQuery
from amem.topics.texts import SourceText
from vault_schema.research_md import readable
from vault_schema.topic_claims import TopicQuote

_MOST_EXTRACTS = 4
_PER_SOURCE = 3
_MOST_CHECKED = 60  # passages of one source
_MAX_SENTENCES = 3
_MAX_CHARS = 650
_MAX_CODE_LINES = 25
_LEAST_WORDS = 7
_SHORT_QUESTION = 4
# How a question begins, and what its answer must then have.
_FORMS = {
    r"how (?:much|many|long|often|large|fast)|when (?:did|was)": r"(?<![\w.])\d|\b(?:two|three|five|ten|half|twice)\b",
    r"why": r"\b(?:because|since|reasons?|due to|so that|causes?|which is why)\b",
    r"when (?:should|do|to)": r"\b(?:[Uu]se|[Bb]est|[Uu]seful)\b.*\b(?:when|if|for)\b|^(?:When|If)\b.*\buse\b",
    r"who": r"\bby [A-Z]|^[A-Z]\w+ [A-Z]\w+",
}
_ASKS_WHAT_IT_IS = re.compile(r"what (?:is|are) (?:an? )?(?!the )(?:\S+ ){0,2}\S+", re.I)
_DEFINES = re.compile(r"(.+?)(?: \(.+?\))? (?:is|are|means|refers to) (?!not\b)")


@dataclass(frozen=True)
class Extract:
    quote: TopicQuote
    origin: SourceText
    score: int  # how many of the question's words it has; its own count twice, and those of its headings once
    is_direct: bool


def find_extracts(query: ResearchQuery, texts: Sequence[SourceText]) -> list[Extract]:
    """Every passage that has a word of the question or stands under one, best first."""
    extracts = [extract for text in texts for extract in _extracts_of(query, text)]
    return sorted(extracts, key=lambda extract: (not extract.is_direct, -extract.score))


def _extracts_of(query: ResearchQuery, text: SourceText) -> Iterator[Extract]:
    title = query.terms.intersection(terms(text.reference.plain_title))
    options = []
    for run, code in _runs(text):
        prose = " ".join(sentence.text for sentence in run)
        own = query.terms.intersection(terms(prose))
        headed = title | query.terms.intersection(terms(run[0].heading))
        if own or headed:
            is_direct = _is_direct(query, readable(prose), code, own, headed)
            options.append((is_direct, 2 * len(own) + len(headed), prose, code, run[0].first_line))
    for is_direct, score, prose, code, line in sorted(options, key=lambda one: one[:2], reverse=True)[:_MOST_CHECKED]:
        if isinstance(quote := exact_quote(text, prose, code, line), TopicQuote):
            yield Extract(quote, text, score, is_direct)


def _is_direct(query: ResearchQuery, prose: str, code: str, own: frozenset[str], headed: frozenset[str]) -> bool:
    """It has the question's words, and the form of an answer. Only a reader can tell that it is one."""
    missing = query.terms - own - headed
    if len(missing) > (1 if len(query.terms) > _SHORT_QUESTION else 0) or is_error_output(code):
        return False
    # Under a heading that is the question, a command is the answer whatever its words.
    is_command = bool(code) and headed == query.terms
    is_whole = not (wording.leans(prose) or wording.is_blurb(prose) or re.match(r"[a-z]+ |\[!", prose))
    if not (is_command or (is_whole and 3 * len(own) >= 2 * len(query.terms))):
        return False
    if _ASKS_WHAT_IT_IS.fullmatch(query.question):
        defined = _DEFINES.match(prose)
        return defined is not None and set(terms(defined[1])) == query.terms
    forms = (answer for opening, answer in _FORMS.items() if re.match(rf"(?i)(?:{opening})\b", query.question))
    return all(re.search(answer, prose) for answer in forms)


def _runs(text: SourceText) -> Iterator[tuple[list[Passage], str]]:
    """Each sentence with those that lean on it, and the code that follows the last of a paragraph."""
    following = dict(pairwise(text.document.blocks))
    for block, sentences in groupby(text.sentences, lambda sentence: sentence.block):
        runs: list[list[Passage]] = []
        for sentence in () if block.task else sentences:
            if runs and wording.leans(sentence.text) and len(runs[-1]) < _MAX_SENTENCES:
                runs[-1].append(sentence)
            else:
                runs.append([sentence])
        after = following.get(block)
        code = after.text if after and after.kind == "code" and after.text.count("\n") < _MAX_CODE_LINES else ""
        for run in runs:
            prose = " ".join(sentence.text for sentence in run).rstrip("*_\"'”’)")
            is_statement = len(words(prose)) >= _LEAST_WORDS and not (is_lead_in(prose) or prose.endswith(("?", "？")))
            attached = code if run is runs[-1] else ""
            if len(prose) <= _MAX_CHARS and (attached or is_statement):
                yield run, attached


def choose(extracts: Sequence[Extract]) -> list[Extract]:
    """The best direct ones that do not repeat each other, each source's in the order it has them."""
    chosen: list[Extract] = []
    taken: Counter[str] = Counter()
    for one in extracts:
        has_room = len(chosen) < _MOST_EXTRACTS and taken[one.origin.path] < _PER_SOURCE
        if one.is_direct and has_room and not any(repeats(one.quote, other.quote) for other in chosen):
            chosen.append(one)
            taken[one.origin.path] += 1
    order = list(taken)
    return sorted(chosen, key=lambda extract: (order.index(extract.origin.path), extract.quote.first_line))


def repeats(one: TopicQuote, other: TopicQuote) -> bool:
    first, second = (set(words(f"{quote.text} {quote.code}")) for quote in (one, other))
    if one.path == other.path and one.first_line <= other.last_line and other.first_line <= one.last_line:
        return contained_share(first, second) >= 0.7
    return common_share(first, second) >= 0.8
