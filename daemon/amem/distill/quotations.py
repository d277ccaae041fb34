"""The quotations in a draft that no source holds word for word, and the wording that comes closest."""

import re
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

from amem.distill.corpus import Corpus
from amem.distill.mentions import DraftSentence
from amem.distill.passages import URL
from amem.text.passages import split_sentences
from amem.text.words import Token, has_cjk, is_number, placed_tokens, token_terms, word_count

_QUOTED = re.compile(
    r"`[^`]*+`|\"([^\"]{1,2000}+)\"|“([^“”]{1,2000}+)”|„([^“”]{1,2000}+)[“”]|«([^»]{1,2000}+)»|「([^」]{1,2000}+)」"
    r"|(?<![\w'’])['‘](\w(?:[^'‘’]|(?<=\w)['’](?=\w)){1,2000}+)['’](?!\w)"
)
_QUOTATION_MARK = re.compile(r'["“”]')
# An ellipsis, an insertion, a citation or a block id is no part of the quoted words.
_GAP = re.compile(r"\.\.\.|\. \. \.|…|\[[^\[\]]{0,80}\]|\([^()]{0,60}\d{4}[^()]{0,20}\)|\^[\w-]+$")
# What follows the last full stop of a block quote, or a dash before a name, says where it is from.
_CREDIT = re.compile(r"(?<=[.!?。！？])[^.!?。！？]*$| (?:[—–]|--) ?[A-Z][^.]{0,80}$")
_SOURCE_MARKS = re.compile(rf"{URL.pattern}|\[[\d:,\s–-]{{1,20}}\]|\b(?:uh|um)\b")
_SAYS = re.compile(
    r"(?:[:：]|\b(?:sa(?:ys?|id)|writes?|wrote|puts? it|words|argue[sd]?|note[sd]|warn(?:s|ed)|claim(?:s|ed)"
    r"|conclude[sd]|state[sd]|explain(?:s|ed)|observe[sd]|report(?:s|ed)|adds?|found)(?: that)?,?"
    r"|[Aa]ccording to [^\"“]{1,80}|说|写道)[\s*_]*.?$"
)
_FEWEST_WORDS = 5
_FEWEST_UNCREDITED_WORDS = 7
_FEWEST_TERMS = 2
_ALIKE = 0.66
# Writers also use block quotes for remarks of their own.
_ALIKE_UNMARKED = 0.8
_REACH = 14
_BOUNDS = {"row": "|", "code": "\n"}


class SourceWording(NamedTuple):
    """What a source says at one place."""

    source: int
    layer: int
    first_passage: int
    last_passage: int
    text: str


class Mismatch(NamedTuple):
    """A stretch of a span's text, and what a source says instead; None if no source has anything like it."""

    start: int
    end: int
    wording: SourceWording | None


def span_text(sentences: list[DraftSentence]) -> str:
    return " ".join(sentence.text for sentence in sentences)


def follows_credit(before: str) -> bool:
    return _SAYS.search(before[-100:]) is not None


def is_offhand(sentences: list[DraftSentence], quotation: Mismatch) -> bool:
    """A short phrase with no credit is as often the writer's own example."""
    text = span_text(sentences)
    is_credited = sentences[0].kind == "quote" or follows_credit(text[: quotation.start])
    return not is_credited and word_count(text[quotation.start : quotation.end]) < _FEWEST_UNCREDITED_WORDS


def is_no_slip(quoted: str, wording: str, draft: Iterable[str]) -> bool:
    """The source itself quotes only a part of it, or the draft has the source's words too and varies them knowingly."""
    excerpts = _QUOTATION_MARK.split(wording)
    if len(excerpts) > 1 and not _QUOTED.search(quoted):
        longest = max(excerpts, key=len)
        if _is_checkable(longest) and _letters(longest) in _letters(quoted):
            return True
    theirs = _letters(wording)
    return any(theirs in _letters(text.replace(quoted, "")) for text in draft)


def _letters(text: str) -> str:
    return "".join(token.word for token in _tokens(text))


def unheld_quotations(corpus: Corpus, sentences: list[DraftSentence]) -> Iterator[Mismatch]:
    text = span_text(sentences)
    marked = (found.span(found.lastindex) for found in _QUOTED.finditer(text) if found.lastindex)
    stretches = [(start, end) for start, end in marked if _is_checkable(text[start:end])]
    alike = _ALIKE
    if not stretches and sentences[0].kind == "quote":
        stretches, alike = [(0, len(_CREDIT.sub("", text).rstrip()))], _ALIKE_UNMARKED
    for start, end in stretches:
        parts = [part for part in _GAP.split(text[start:end]) if _is_checkable(part)]
        unheld = [part for part in parts if not _is_held(corpus, part)]
        is_near = False
        for part in unheld:
            for piece, wording in _near_pieces(corpus, part, alike):
                is_near = True
                first = text.index(piece, start)
                yield Mismatch(first, first + len(piece), wording)
        if not is_near and parts and unheld == parts:
            yield Mismatch(start, end, None)


def _is_checkable(text: str) -> bool:
    """A few words in quotation marks are a term or a label."""
    return word_count(text) >= _FEWEST_WORDS and len(set(token_terms(text))) >= _FEWEST_TERMS


def _near_pieces(corpus: Corpus, part: str, alike: float) -> Iterator[tuple[str, SourceWording]]:
    """A quotation may join sentences that stand apart, so each is compared alone before the whole is."""
    is_near = False
    for piece in split_sentences(part):
        is_unheld = _is_checkable(piece) and piece in part and not _is_held(corpus, piece)
        if is_unheld and (wording := _closest(corpus, piece, alike)):
            is_near = True
            yield piece, wording
    if not is_near and (wording := _closest(corpus, part, alike)):
        yield part.strip(), wording


def _stretches(corpus: Corpus, quoted: str) -> Iterator[tuple[int, int, list[tuple[int, Token]]]]:
    """(source, layer, tokens with their passages) around each place that may hold the words."""
    terms = token_terms(quoted)
    chunks = [*corpus.search([terms], 8), *corpus.search([(term,) for term in sorted(set(terms))], 8)] if terms else []
    for source, layer, first in dict.fromkeys(chunks):
        start = max(0, first - 3)
        passages = enumerate(corpus.passages(source, layer)[start : first + _REACH], start)
        yield source, layer, [(at, token) for at, passage in passages for token in _tokens(passage.text)]


def _tokens(text: str) -> list[Token]:
    """Without addresses, footnote numbers, timestamps and a speaker's `um`, which anyone who quotes leaves out."""
    tokens = placed_tokens(_SOURCE_MARKS.sub(lambda mark: " " * len(mark[0]), text))
    return [token._replace(word=token.term) if is_number(token.term) else token for token in tokens]


def _is_held(corpus: Corpus, quoted: str) -> bool:
    """True if some source has each of its sentences word for word. Spaces and hyphens make no difference."""
    texts = ["".join(token.word for _, token in theirs) for _, _, theirs in _stretches(corpus, quoted)]
    return all(any(piece in text for text in texts) for piece in map(_letters, split_sentences(quoted)))


def _closest(corpus: Corpus, quoted: str, alike: float) -> SourceWording | None:
    words = [token.word for token in _tokens(quoted)]
    best, best_rank = None, (False, alike)
    for source, layer, theirs in _stretches(corpus, quoted):
        likeness, first, end = _align(words, theirs)
        if likeness < alike:
            continue
        (top, opening), (bottom, closing) = theirs[first], theirs[end - 1]
        passages = corpus.passages(source, layer)[top : bottom + 1]
        text = " ".join(passage.text for passage in passages)
        tail = passages[-1].text[closing.end :]
        text = text[opening.start : len(text) - len(tail)] + (tail if tail in (".", "!", "?", "。") else "")
        # Nobody quotes across the cells of a table or the lines of a listing.
        if any(
            one.kind in _BOUNDS and _BOUNDS[one.kind] in text and _BOUNDS[one.kind] not in quoted for one in passages
        ):
            continue
        # A source page retells its source, so the source's own wording comes first.
        rank = (all(passage.kind != "retold" for passage in passages), likeness)
        # Two everyday sentences may be alike by their little words alone.
        fewest_terms = _FEWEST_TERMS + (likeness < _ALIKE_UNMARKED)
        if rank > best_rank and len(set(token_terms(quoted)) & set(token_terms(text))) >= fewest_terms:
            best, best_rank = SourceWording(source, layer, top, bottom, text), rank
    return best


def _align(words: list[str], placed: list[tuple[int, Token]]) -> tuple[float, int, int]:
    """How alike the closest stretch of the source's tokens is, and where it starts and ends."""
    theirs = [token.word for _, token in placed]
    anchor = SequenceMatcher(None, words, theirs, autojunk=False).find_longest_match()
    if anchor.size < 2:
        return 0, 0, 0
    slack = 2 + len(words) // 3
    offset = max(0, anchor.b - anchor.a - slack)
    near = theirs[offset : anchor.b - anchor.a + len(words) + slack]
    blocks = SequenceMatcher(None, words, near, autojunk=False).get_matching_blocks()[:-1]
    shared = [word for block in blocks for word in words[block.a : block.a + block.size]]
    if sum(0.5 if has_cjk(word) else 1 for word in shared) < _FEWEST_WORDS:
        return 0, 0, 0
    # A word changed at either end has its counterpart just outside the matching stretch.
    first = max(0, offset + blocks[0].b - blocks[0].a)
    end = min(len(theirs), offset + blocks[-1].b + len(words) - blocks[-1].a)
    top, bottom = placed[offset + blocks[0].b][0], placed[offset + blocks[-1].b + blocks[-1].size - 1][0]
    in_sentences = [at for at in range(first, end) if top <= placed[at][0] <= bottom]
    return 2 * len(shared) / (len(words) + end - first), in_sentences[0], in_sentences[-1] + 1


def differing_words(quoted: str, wording: str) -> list[tuple[str, str]]:
    """(the draft's words, the source's) wherever they differ. One side is empty where words were added or left out."""
    ours, theirs = _tokens(quoted), _tokens(wording)
    matcher = SequenceMatcher(None, [one.word for one in ours], [one.word for one in theirs], autojunk=False)

    def written(text: str, tokens: list[Token]) -> str:
        return text[tokens[0].start : tokens[-1].end] if tokens else ""

    return [
        (written(quoted, ours[first:end]), written(wording, theirs[their_first:their_end]))
        for change, first, end, their_first, their_end in matcher.get_opcodes()
        if change != "equal"
    ]
