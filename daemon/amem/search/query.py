"""Any text, read as a query: its words and phrases, and how rare each is in this vault."""

import math
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import pairwise

from amem.search.lexicon import Lexicon, expression
from amem.search.spellings import SPELL_OUT_UMLAUTS, Speller
from amem.text.stop_words import AMBIGUOUS_STOP_WORDS, FOREIGN_STOP_WORDS, STOP_WORDS
from amem.text.vague_words import EVERYDAY
from amem.text.words import character_pairs, is_unspaced, stem, tokens
from vault_schema.folding import fold

MAX_QUERY_CHARS = 4000
MAX_TERMS = 64
_MAX_PHRASES = 24
_MAX_CORRECTIONS = 4
_SHORT_QUERY_WORDS = 5
# Up to this many words, other forms and spellings of each are looked for too.
_WIDENED_WORDS = 16
_LONGEST_COMPOUND = 24
# An everyday word counts at most as much as one that a fifth of the notes hold.
_EVERYDAY_RARITY = math.log(5)
_QUOTED = re.compile(r'"([^"]+)"|“([^“”]+)”|„([^„“”]+)[“”]|«([^«»]+)»|「([^「」]+)」')
# A version, an address, a ticket id or a date: words with marks between them, of which one is a digit, `.` or `@`.
_JOINED = re.compile(r"[a-z0-9]++(?:[-._:/@#?=&+~%]++[a-z0-9]++)++")
_IDENTIFYING = re.compile(r"\d|\w\w[.@]\w\w|/.+/")
# `v4.7.1` is `4.7.1`, and an address is the same without its scheme.
_OPTIONAL_START = re.compile(r"\bv(?=\d+\.\d)|\bhttps?://(?:www\.)?", re.I | re.A)
_VERSION = re.compile(r"\d+\.\d")
_MAX_IDENTIFIERS = 4
# How a question is put, rather than what it asks about.
_FRAMING = re.compile(
    r"\b(?:(?:do|did|have) (?:i|we) (?:know|write|written|note|noted|learn|learned|say|said|read)|tell me|show me"
    r"|remind me|please|(?:my|our|any|the) notes(?: say)?(?= on\b| about\b)|best way to|need to|want to)\b"
    r"|为什么|怎么样|是什么|有没有|请问|如何|怎么|怎样|什么|哪些|어떻게|(?<!\S)(?:하나요|합니까|할까요|하는|하려면|방법[은을이]?)(?![가-힣])|무엇인가요|무엇|[吗呢]",
    re.I,
)
# A word that ends in one of these is no compound: `season` is not `seas on`.
_NO_SUFFIX = STOP_WORDS - {"up", "out", "in", "off", "down", "over"}
_KOREAN_ENDING = re.compile(
    r"(?:(?<=[가-힣]{2})(?:[하되](?:는|기|고|다|면|려면|나요|세요)|[했됐](?:다|나요|어요|는지|던|습니다)|[합됩입]니[다까]|해야|해요|인가요)"
    r"|(?<=[가-힣])들?(?:(?:에서|에게|으로|까지|부터|처럼|보다|이랑|[에와과로])[는도만의]?|[은는이가을를의도만]))$"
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
    spellings: dict[str, int] = field(default_factory=dict)  # `text` and its other forms, and how many notes hold each
    is_everyday: bool = False  # such as `shrink` or `quickly`, beside words that name the subject

    @property
    def weight(self) -> float:
        """For ranking."""
        return min(self.rarity, _EVERYDAY_RARITY) if self.is_everyday else self.rarity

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
    identifiers: list[Term] = field(default_factory=list)  # such as `3.11.2`, whose parts are among `terms`

    def coverage(self, held: Iterable[Term]) -> float:
        """Rarity is damped, or one rare word would pass for the whole of a query."""
        total = sum(math.sqrt(term.rarity) for term in self.terms)
        return sum(math.sqrt(term.rarity) * term.trust for term in held) / total if total else 0.0


def read_query(lexicon: Lexicon, text: str) -> Query:
    text = text[:MAX_QUERY_CHARS].encode("utf-8", "replace").decode().replace("\0", " ").strip()
    quoted = [phrase for groups in _QUOTED.findall(text) if (phrase := " ".join(tokens("".join(groups))))]
    asked = _OPTIONAL_START.sub("", _FRAMING.sub(" ", text))
    written = tokens(asked)
    stop_words = STOP_WORDS if FOREIGN_STOP_WORDS.isdisjoint(written) else STOP_WORDS | AMBIGUOUS_STOP_WORDS
    if stop_words.issuperset(written):
        written, stop_words = tokens(text), frozenset()
    joined = [found for found in dict.fromkeys(_JOINED.findall(fold(asked))) if _IDENTIFYING.search(found)]
    reader = _Reader(lexicon, written, _typed_spellings(asked, joined))
    for token in written:
        if is_unspaced(token):
            reader.add_run(token, stop_words)
        elif token not in stop_words:
            reader.add_word(token)
    terms = list(reader.terms.values())
    if len(terms) > MAX_TERMS:
        terms = sorted(terms, key=lambda term: -term.count * term.rarity * bool(term.notes))[:MAX_TERMS]
    if any(term.notes and term.form not in EVERYDAY for term in terms):
        for term in terms:
            term.is_everyday = term.form in EVERYDAY
    meant = [reader.corrections.get(token, token) for token in written]
    phrases = _phrases(meant, stop_words)
    # In a long text, quotation marks are only punctuation.
    if len(terms) - sum(len(phrase.split()) for phrase in quoted) > _SHORT_QUERY_WORDS:
        phrases, quoted = [*quoted, *phrases], []
    identifiers = [reader.identifier(found) for found in joined[:_MAX_IDENTIFIERS]]
    return Query(text, terms, reader.known(phrases), reader.known(quoted), identifiers)


def _typed_spellings(text: str, identifiers: list[str]) -> dict[str, str]:
    """Other spellings that only the text as typed tells of: `mueller` for `Müller`, and `v4` for the `4` of `4.7.1`."""
    composed = unicodedata.normalize("NFC", text).lower()
    spellings = dict(zip(tokens(composed), tokens(composed.translate(SPELL_OUT_UMLAUTS)), strict=False))
    majors = (found.partition(".")[0] for found in identifiers if _VERSION.match(found))
    return spellings | {major: f"v{major}" for major in majors}


def _phrases(written: list[str], stop_words: frozenset[str]) -> list[str]:
    """In a short query a stop word may be the point, as in `while loop`."""
    most_stop_words = 1 if len(written) < _SHORT_QUERY_WORDS else 0
    pairs = [pair for pair in pairwise(written) if sum(word in stop_words for word in pair) <= most_stop_words]
    runs = [token for token in written if is_unspaced(token) and len(token) > 2]
    whole = [" ".join(written)] if 2 < len(written) <= 2 * _SHORT_QUERY_WORDS else []
    return [*whole, *runs, *map(" ".join, pairs)]


class _Reader:
    def __init__(self, lexicon: Lexicon, written: list[str], typed_spellings: dict[str, str]) -> None:
        self._lexicon = lexicon
        self._typed_spellings = typed_spellings
        self._written = written
        self._speller = Speller(lexicon) if len(written) <= _WIDENED_WORDS else None
        self._guesses_left = _MAX_CORRECTIONS
        self.terms: dict[str, Term] = {}
        self.corrections: dict[str, str] = {}

    def known(self, phrases: list[str]) -> list[Term]:
        return [term for term in map(self._term, list(dict.fromkeys(phrases))[:_MAX_PHRASES]) if term.notes]

    def identifier(self, text: str) -> Term:
        return self._term(text, others=[f"v{text}"] if _VERSION.match(text) else [])

    def add_word(self, word: str) -> None:
        if repeated := self.terms.get(stem(self.corrections.get(word, word))):
            repeated.count += 1
            return
        is_word = word.isalpha() and not is_unspaced(word)
        others = self._other_spellings(word) if is_word else []
        term = self._term(word, others=[self._typed_spellings.get(word, word), *others])
        if not term.notes and is_word and self._guesses_left and term.form not in EVERYDAY:
            self._guesses_left -= 1
            if guess := self._lexicon.guess(word):
                term = self._term(guess.text, guess.is_prefix)
                term.typed, term.trust = word, guess.trust
                self.corrections[word] = guess.text
        self.terms.setdefault(term.form, term)

    def _other_spellings(self, word: str) -> list[str]:
        """Its other forms; `login` for `log in`, and the reverse; `getUserById` for its four words."""
        if self._speller is None or len(word) > _LONGEST_COMPOUND:
            return []
        pairs = (pair for pair in pairwise(self._written) if word in pair and min(map(len, pair)) > 1)
        others = [*map("".join, pairs), "".join(self._written)[: 2 * _LONGEST_COMPOUND]]
        if not self._lexicon.count(word):
            halves = ((word[:cut], word[cut:]) for cut in range(3, len(word) - 1))
            others += (f"{start} {end}" for start, end in halves if start not in STOP_WORDS and end not in _NO_SUFFIX)
        return [*(other for other in others if other not in STOP_WORDS), *self._speller.other_forms(word)]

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

    def _term(self, text: str, is_prefix: bool = False, others: Iterable[str] = ()) -> Term:
        spellings = {word: count for word in (text, *others) if (count := self._lexicon.count(word, is_prefix))}
        any_of_them = " OR ".join(expression(word, is_prefix) for word in spellings)
        notes, total = self._lexicon.count_matches(any_of_them) if spellings else 0, self._lexicon.total
        # A word that no note holds weighs as much as one that a single note does.
        holders = max(notes, 1)
        rarity = math.log(1 + (max(total, holders) - holders + 0.5) / (holders + 0.5))
        return Term(text, notes, rarity, is_prefix=is_prefix, spellings=spellings)
