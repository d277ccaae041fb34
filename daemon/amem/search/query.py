"""Any text, read as a query: its words and phrases, and how rare each is in this vault."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import pairwise

from amem.evidence.stop_words import AMBIGUOUS_STOP_WORDS, FOREIGN_STOP_WORDS, STOP_WORDS
from amem.evidence.words import character_pairs, is_unspaced, stem, tokens
from amem.search.lexicon import Lexicon

MAX_QUERY_CHARS = 4000
MAX_TERMS = 64
_MAX_PHRASES = 24
_MAX_CORRECTIONS = 4
_SHORT_QUERY_WORDS = 5
_QUOTED = re.compile(r'"([^"]+)"|“([^“”]+)”|„([^„“”]+)[“”]|«([^«»]+)»|「([^「」]+)」')
# How a question is put, rather than what it asks about.
_FRAMING = re.compile(
    r"\b(?:(?:do|did|have) (?:i|we) (?:know|write|written|note|noted|learn|learned|say|said|read)|tell me|show me"
    r"|remind me|please|(?:my|our|any|the) notes(?: say)?(?= on\b| about\b)|best way to|need to|want to)\b"
    r"|为什么|怎么样|是什么|有没有|请问|如何|怎么|怎样|什么|哪些|어떻게|(?<!\S)(?:하나요|합니까|할까요|하는|하려면)(?![가-힣])|무엇인가요|무엇|[吗呢]",
    re.I,
)
_KOREAN_ENDING = re.compile(
    r"(?<=[가-힣])(?:에서는|으로|에서|에게|까지|부터|처럼|하나요|하는|하기|합니다|하려면|[은는이가을를의에와과도로])$"
)


@dataclass(slots=True)
class Term:
    text: str  # folded; a word, a pair of CJK characters, or a phrase
    notes: int  # how many notes hold it
    rarity: float
    count: int = 1  # how often the query says it
    trust: float = 1.0  # under 1 for a guess at what was meant
    typed: str = ""  # what the query says, if `text` is such a guess
    is_prefix: bool = False

    @property
    def form(self) -> str:
        """What `evidence.words.terms` makes of it."""
        return stem(self.text)


@dataclass(slots=True)
class Query:
    text: str
    terms: list[Term] = field(default_factory=list)
    phrases: list[Term] = field(default_factory=list)  # words that stand side by side in the query
    required: list[Term] = field(default_factory=list)  # quoted phrases that some note holds

    def coverage(self, held: Iterable[Term]) -> float:
        """Rarity is damped, or one rare word would pass for the whole of a query."""
        total = sum(math.sqrt(term.rarity) for term in self.terms)
        return sum(math.sqrt(term.rarity) * term.trust for term in held) / total if total else 0.0


def read_query(lexicon: Lexicon, text: str) -> Query:
    text = text[:MAX_QUERY_CHARS].encode("utf-8", "replace").decode().replace("\0", " ").strip()
    quoted = [phrase for groups in _QUOTED.findall(text) if (phrase := " ".join(tokens("".join(groups))))]
    written = tokens(_FRAMING.sub(" ", text))
    stop_words = STOP_WORDS if FOREIGN_STOP_WORDS.isdisjoint(written) else STOP_WORDS | AMBIGUOUS_STOP_WORDS
    if stop_words.issuperset(written):
        written, stop_words = tokens(text), frozenset()
    reader = _Reader(lexicon)
    for token in written:
        if is_unspaced(token):
            reader.add_run(token, stop_words)
        elif token not in stop_words:
            reader.add_word(token)
    terms = list(reader.terms.values())
    if len(terms) > MAX_TERMS:
        terms = sorted(terms, key=lambda term: -term.count * term.rarity * bool(term.notes))[:MAX_TERMS]
    meant = [reader.corrections.get(token, token) for token in written]
    phrases = _phrases(meant, stop_words)
    # In a long text, quotation marks are only punctuation.
    if len(terms) - sum(len(phrase.split()) for phrase in quoted) > _SHORT_QUERY_WORDS:
        phrases, quoted = [*quoted, *phrases], []
    return Query(text, terms, reader.known(phrases), reader.known(quoted))


def _phrases(written: list[str], stop_words: frozenset[str]) -> list[str]:
    """In a short query a stop word may be the point, as in `while loop`."""
    most_stop_words = 1 if len(written) < _SHORT_QUERY_WORDS else 0
    pairs = [pair for pair in pairwise(written) if sum(word in stop_words for word in pair) <= most_stop_words]
    runs = [token for token in written if is_unspaced(token) and len(token) > 2]
    whole = [" ".join(written)] if 2 < len(written) <= 2 * _SHORT_QUERY_WORDS else []
    return [*whole, *runs, *map(" ".join, pairs)]


class _Reader:
    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._guesses_left = _MAX_CORRECTIONS
        self.terms: dict[str, Term] = {}
        self.corrections: dict[str, str] = {}

    def known(self, phrases: list[str]) -> list[Term]:
        return [term for term in map(self._term, list(dict.fromkeys(phrases))[:_MAX_PHRASES]) if term.notes]

    def add_word(self, word: str) -> None:
        if repeated := self.terms.get(stem(self.corrections.get(word, word))):
            repeated.count += 1
            return
        term = self._term(word)
        if not term.notes and word.isalpha() and not is_unspaced(word) and self._guesses_left:
            self._guesses_left -= 1
            if guess := self._lexicon.guess(word):
                term = self._term(guess.text, guess.is_prefix)
                term.typed, term.trust = word, guess.trust
                self.corrections[word] = guess.text
        self.terms.setdefault(term.form, term)

    def add_run(self, run: str, stop_words: frozenset[str]) -> None:
        """A run of CJK characters, as overlapping pairs. A pair that no note holds mostly spans two words."""
        bare = _KOREAN_ENDING.sub("", run)
        if len(bare) > 1 or not self._lexicon.count(run):
            run = bare
        pairs = character_pairs(run)
        known = [pair in stop_words or self._lexicon.count(pair) > 0 for pair in pairs]
        for position, pair in enumerate(pairs):
            bridges = not known[position] and any(known[max(0, position - 1) : position + 2])
            if pair not in stop_words and not bridges:
                self.add_word(pair)

    def _term(self, text: str, is_prefix: bool = False) -> Term:
        notes, total = self._lexicon.count(text, is_prefix), self._lexicon.total
        # A word that no note holds weighs as much as one that a single note does.
        holders = max(notes, 1)
        rarity = math.log(1 + (max(total, holders) - holders + 0.5) / (holders + 0.5))
        return Term(text, notes, rarity, is_prefix=is_prefix)
