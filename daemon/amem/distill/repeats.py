"""What a sentence of a draft repeats from one source alone: a run of words, a coined term, or a figure."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import Literal, NamedTuple

from amem.distill.corpus import Corpus
from amem.distill.mentions import DraftSentence, marked_phrases
from amem.distill.passages import SourcePassage
from amem.evidence.values import significant_digits
from amem.text.words import Token, has_cjk, is_number, placed_tokens, token_terms, word_count

RepeatKind = Literal["wording", "term", "figure"]
# The strength of a repeat: how surely it shows that the draft used the source.
CONCLUSIVE = 1.0
PROBABLE = 0.8
IDENTIFIER = 0.7  # such as `TareKeeper`
SUGGESTIVE = 0.6
_WEAKEST = 0.3
_SURPRISE_PER_WORD = 2.7
_ENOUGH_SURPRISE = 16
_ENOUGH_CODE_WORDS = 25
_EXACT_DIGITS = 3
_QUANTITY = re.compile(r"\d+(?:\.\d+)?x?")
_COINS = re.compile(
    r"\b(?:what (?:I|we)(?: \w+){0,2} call"
    r"|(?:I|we)\b[^.]{0,20}?\b(?:call|term|name)(?:e?d)? (?:this|it|these|them|ours|mine)"
    r"|dubb\w+|coined(?: the (?:term|phrase))?|nicknamed)(?: (?:it|this|the|an?))*[ \"“'`]+$|称之?为.?$",
    re.I,
)
_NAMES = re.compile(r"\b(?:call(?:ed|s)?|named|known as|termed)(?: (?:it|this|the|an?))*[ \"“'`]+$|叫做?.?$", re.I)
_LOOKS_LIKE_CODE = re.compile(r"[a-z][A-Z]|\w(?:_|::|\+)\w|\w\w\.[a-z]{1,4}$")
_LABEL_NOUNS = frozenset(token_terms("pattern loop principle rule law effect method paradox trap invariant"))


class Repeat(NamedTuple):
    kind: RepeatKind
    text: str  # in the source's words
    sentence: int
    passage: int
    strength: float


class RepeatFinder:
    """For one passage of one source."""

    def __init__(self, corpus: Corpus, source: int, passage: SourcePassage, position: int) -> None:
        self._corpus = corpus
        self._source = source
        self._passage = passage
        self._position = position
        self._tokens = placed_tokens(passage.text)

    def find(self, sentence: DraftSentence, drafted: list[Token]) -> Iterator[Repeat]:
        """`drafted` are the sentence's tokens, with those that name a source blanked."""
        in_code = "code" in (sentence.kind, self._passage.kind)
        found: list[tuple[RepeatKind, str, float]] = []
        for first, start, size in _runs(drafted, self._tokens):
            run = self._tokens[start : start + size]
            if any(token.term for token in run):
                found.append(("wording", self._text(run), self._wording(run, in_code)))
                if sentence.kind != "code":
                    found += (("term", *coined) for coined in self._coinages(run, sentence, first))
        if sentence.kind != "code":
            found += (("figure", *figure) for figure in self._figures(sentence, drafted))
        for kind, text, strength in found:
            if strength >= _WEAKEST:
                yield Repeat(kind, text, sentence.position, self._position, round(strength, 2))

    def _text(self, run: list[Token]) -> str:
        return self._passage.text[run[0].start : run[-1].end]

    def _surprise(self, run: list[Token]) -> float:
        return sum(map(self._corpus.weight, sorted({token.term for token in run} - {""})))

    def _others_with(self, run: list[Token]) -> int:
        # The last character of a CJK run pairs with one that lies outside it.
        inner = run[:-1] if has_cjk(run[-1].word) and len(run) > 1 else run
        return self._corpus.others_with([token.term for token in inner if token.term], self._source)

    def _wording(self, run: list[Token], in_code: bool) -> float:
        content = [token for token in run if token.term]
        text = self._text(run)
        # A small word at either end is often there by chance, and `a::b::c` is one word.
        size = (word_count(text) + word_count(self._passage.text[content[0].start : content[-1].end])) / 2
        count = min(len(content) / 2 if has_cjk(text) else len(content), size)
        if size < 4 or count < 2:
            return 0
        # Each further word in the same order makes chance less likely, whatever the word.
        surprise = self._surprise(run) + _SURPRISE_PER_WORD * (size - 3)
        if size <= count:  # A row without stop words is often a name.
            surprise -= 2
        strength = surprise / _ENOUGH_SURPRISE
        if in_code:
            strength = size / _ENOUGH_CODE_WORDS
        elif self._passage.kind == "heading" or sum(word[0].isupper() for word in text.split()) >= max(count - 1, 3):
            strength /= 2
        if size < 4.5 or count < 3:
            strength = min(strength, 0.5)
        others = self._others_with(run) if strength >= _WEAKEST else 0
        return min(strength, 0.9) / others if others else strength

    def _coinages(self, run: list[Token], sentence: DraftSentence, first: int) -> Iterator[tuple[str, float]]:
        """Names in a run of shared words: identifiers, and those that the source sets apart."""
        longest = 8 if has_cjk(run[0].word) else 4
        start = 0
        while start < len(run):
            best = (0.0, 1, "")
            for end in range(start + 1, min(start + longest, len(run)) + 1) if run[start].term else ():
                part = run[start:end]
                if part[-1].term or has_cjk(part[-1].word):
                    strength = self._coinage(part, sentence.written(first + start, first + end), first + start > 0)
                    if strength == PROBABLE and tuple(token.word for token in part) in sentence.marked:
                        strength = CONCLUSIVE
                    if strength and strength >= best[0] and not self._others_with(part):
                        best = (strength, end - start, self._text(part))
            yield best[2], best[0]
            start += best[1]

    def _coinage(self, part: list[Token], drafted: str, is_inside_sentence: bool) -> float:
        passage, text = self._passage, self._text(part)
        its_terms = [token.term for token in part if token.term]
        if any(map(is_number, its_terms)):
            return 0
        before = passage.text[max(0, part[0].start - 70) : part[0].start]
        is_prose = passage.kind != "code"
        # The text of a link is somebody else's term, and a bold lead-in is a label.
        words = tuple(token.word for token in part)
        is_marked = is_prose and bool(before.strip()) and words in marked_phrases(passage.raw, links=False)
        is_coined, is_named = (is_prose and bool(pattern.search(before)) for pattern in (_COINS, _NAMES))
        if has_cjk(text):
            return (CONCLUSIVE if is_coined or is_named else 0.7) if is_marked and len(part) >= 3 else 0
        is_capital = is_inside_sentence and part[0].start > 0 and text.istitle() and drafted.istitle()
        if " " not in text and text.lower() == drafted.lower():
            if len(set(its_terms)) > 1 and text.count("-") >= 2 and f"`{text}" not in passage.raw:
                return CONCLUSIVE if is_prose and text.replace("-", "").isalpha() else 0.4
            if is_coined or (is_named and is_capital):
                return CONCLUSIVE
            if _LOOKS_LIKE_CODE.search(text):
                return IDENTIFIER if is_prose else 0.4
        if len(set(its_terms)) < 2 or not is_prose or re.search(r"[,;:()./]", text):
            return 0
        is_unusual = self._surprise(part) >= 4
        following = token_terms(passage.text[part[-1].end : part[-1].end + 20])[:2] if len(part) > 2 else []
        is_label = is_unusual and not _LABEL_NOUNS.isdisjoint([its_terms[-1], *following])
        if is_coined or (is_marked and is_named) or (is_capital and (is_named or is_label)):
            return CONCLUSIVE
        if is_marked and not is_named and len(part) == 2 and before.endswith(('"', "“")):
            return _WEAKEST  # scare quotes, as in "real world"
        if is_marked or is_named:
            return PROBABLE if is_unusual and " " in text else SUGGESTIVE if is_unusual else _WEAKEST
        return 0

    def _figures(self, sentence: DraftSentence, drafted: list[Token]) -> Iterator[tuple[str, float]]:
        """A number with what it counts, such as `128 operations`, or one so exact that it needs no unit."""
        ours = [token.term for token in drafted if token.term]
        content = [token for token in self._tokens if token.term]
        for position, number in enumerate(content):
            if not _QUANTITY.fullmatch(number.term) or number.term not in ours:
                continue
            is_year = len(number.term) == 4 and number.term.startswith(("19", "20"))
            digits = 0 if is_year else len(significant_digits(number.term))
            after = [token for token in content[position + 1 : position + 3] if token.start - number.end <= 12]
            has_unit = after and after[0].start - number.end <= 4 and (number.term, after[0].term) in pairwise(ours)
            if has_unit and self._passage.kind != "code" and not self._others_with([number, after[0]]):
                unit = next((token for token in after if not is_number(token.term)), after[0])
                yield self._text([number, unit]), 0.9 if digits >= _EXACT_DIGITS else 0.7 if digits > 1 else _WEAKEST
            elif digits >= _EXACT_DIGITS and not self._others_with([number]):
                # `Python 3.11` and `port 8080` name something, and measure nothing.
                is_label = re.search(
                    rf"(?:\w [A-Z]\w*|(?i:port|version|v|error|status)) ?{re.escape(number.word)}", sentence.text
                )
                is_very_exact = digits >= _EXACT_DIGITS + 2
                if not is_label and (self._passage.kind != "code" or is_very_exact):
                    yield self._text([number]), 0.9 if is_very_exact else SUGGESTIVE


def _runs(ours: list[Token], theirs: list[Token]) -> Iterator[tuple[int, int, int]]:
    """(start in ours, start in theirs, length) of each longest row of equal words."""
    keys, their_keys = (
        [token.word if has_cjk(token.word) else token.term or token.word for token in row] for row in (ours, theirs)
    )
    places = defaultdict(list)
    for position, key in enumerate(their_keys):
        places[key].append(position)
    first = 0
    while first < len(keys):
        size, start = 0, 0
        for position in places.get(keys[first], ())[:20]:
            most, same = min(len(keys) - first, len(their_keys) - position), 1
            while same < most and keys[first + same] == their_keys[position + same]:
                same += 1
            size, start = max((size, start), (same, position))
        if size:
            yield first, start, size
        first += size or 1
