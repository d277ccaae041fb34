"""Words in quotation marks that nearly match a source, but differ from it."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

from amem.distill.corpus import Corpus
from amem.distill.mentions import DraftSentence
from amem.text.words import Token, placed_tokens, token_terms

_QUOTED = re.compile(r"[\"“„«「]([^\"“”„«»「」]{1,1000}+)[\"”“»」]")
# An ellipsis or words in brackets are no misquote.
_GAP = re.compile(r"\.\.\.|\. \. \.|…|\[[^\[\]]{0,60}\]")
_FEWEST_CHARS = 12
_FEWEST_WORDS = 5
_ALIKE = 0.66
_FEWEST_TERMS = 3
_REACH = 14


class NearQuote(NamedTuple):
    source: int
    layer: int
    first_passage: int
    last_passage: int
    wording: str  # the source's
    sentence: int
    start: int  # in the span's text
    end: int


def span_text(sentences: list[DraftSentence]) -> str:
    return " ".join(sentence.text for sentence in sentences)


def near_quotes(corpus: Corpus, sentences: list[DraftSentence]) -> Iterator[NearQuote]:
    text = span_text(sentences)
    stretches = [found.span(1) for found in _QUOTED.finditer(text) if len(found[1]) >= _FEWEST_CHARS]
    if not stretches and sentences[0].kind == "quote":
        stretches = [(0, len(re.split(r" [—–] ?(?=[A-Z][^.]{0,80}$)", text)[0]))]
    for start, end in stretches:
        ends = [len(span_text(sentences[: at + 1])) for at in range(len(sentences))]
        sentence = next(at for at, its_end in enumerate(ends) if start < its_end or at == len(ends) - 1)
        for part in _GAP.split(text[start:end]):
            if (found := _closest(corpus, placed_tokens(part))) is not None:
                yield NearQuote(*found, sentence, start, end)
                break


def _closest(corpus: Corpus, quoted: list[Token]) -> tuple[int, int, int, int, str] | None:
    """None if some source has these very words, or none has anything like them."""
    words = [token.word for token in quoted]
    wanted = {token.term for token in quoted} - {""}
    if len(words) < _FEWEST_WORDS or len(wanted) < _FEWEST_TERMS:
        return None
    best, best_likeness = None, (False, _ALIKE)
    for chunk in corpus.search([(term,) for term in sorted(wanted)], 8):
        start = max(0, chunk.passage - 2)
        passages = list(enumerate(corpus.passages(chunk.source, chunk.layer)[start : chunk.passage + _REACH], start))
        theirs = [
            (at, token) for at, passage in passages if passage.kind != "code" for token in placed_tokens(passage.text)
        ]
        their_words = [token.word for _, token in theirs]
        if f" {' '.join(words)} " in f" {' '.join(their_words)} ":
            return None
        likeness, first, end = _align(words, their_words)
        if likeness < _ALIKE:
            continue
        texts = {at: passage for at, passage in passages if theirs[first][0] <= at <= theirs[end - 1][0]}
        # A source page retells its source, so the source's own wording comes first.
        rank = (all(passage.kind != "retold" for passage in texts.values()), likeness)
        wording = " ".join(passage.text for passage in texts.values())
        tail = len(texts[max(texts)].text) - theirs[end - 1][1].end
        if not any(character.isalnum() for character in wording[len(wording) - tail :]):
            tail = 0  # Keep the closing punctuation.
        wording = wording[theirs[first][1].start : len(wording) - tail]
        if rank >= best_likeness and len(wanted.intersection(token_terms(wording))) >= _FEWEST_TERMS:
            best, best_likeness = (chunk.source, chunk.layer, min(texts), max(texts), wording), rank
    return best


def _align(words: list[str], theirs: list[str]) -> tuple[float, int, int]:
    """How alike the closest stretch of `theirs` is, and where it starts and ends."""
    anchor = SequenceMatcher(None, words, theirs, autojunk=False).find_longest_match()
    if anchor.size < 2:
        return 0, 0, 0
    slack = 2 + len(words) // 3
    offset = max(0, anchor.b - anchor.a - slack)
    near = theirs[offset : anchor.b - anchor.a + len(words) + slack]
    blocks = SequenceMatcher(None, words, near, autojunk=False).get_matching_blocks()[:-1]
    # A word changed at either end has its counterpart just outside the matching stretch.
    first = max(0, offset + blocks[0].b - blocks[0].a)
    end = min(len(theirs), offset + blocks[-1].b + len(words) - blocks[-1].a)
    return 2 * sum(block.size for block in blocks) / (len(words) + end - first), first, end
