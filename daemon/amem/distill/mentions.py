"""Places where a draft names a source, and whether the words around a title show that a work is meant."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import Literal, NamedTuple

from amem.distill.drafts import SpanKind
from amem.distill.passages import URL
from amem.text.passages import Passage
from amem.text.words import Token, placed_tokens, token_terms, words
from vault_schema.markdown import WIKILINK
from vault_schema.research_md import readable

How = Literal[
    "URL", "partial URL", "title", "partial title", "author", "file name", "wikilink", "citation key", "notebook title",
    "repository name", "repository file", "video id", "channel", "source id",
    "publication", "publication and subject", "citation number", "wiki page",
]  # fmt: skip
_MARKED = re.compile(
    r"[\"“„«《「]([^\"“”„«»《》「」]{1,300}+)[\"”“»》」]|(?<!\w)['‘]([^'‘’]{1,300}+)['’](?!\w)|\*{1,3}([^*]{1,300}+)\*"
    r"|(?<!\w)_{1,2}([^_]{1,300}+)_|\[([^\[\]]{1,300}+)\][(\[]"
)
WORK_NOUNS = frozenset(
    token_terms(
        "post article paper essay chapter book talk video tutorial guide piece writeup report study blog docs "
        "documentation notebook episode lecture announcement walkthrough primer preprint whitepaper keynote interview "
        "podcast titled entitled survey review newsletter handbook manual clipping notebooklm faq section"
    )
)
CODE_NOUNS = frozenset(token_terms("repo repository library project package crate codebase github framework"))
# Without `report`, `review`, `guide` and the like, which a writer's own team has too.
_PUBLISHED = r"(?:blog )?(?:post|article|paper|essay|chapter|talk|video|write-?up|announcement|keynote|lecture|episode)"
_THE = r"(?:\b[Tt]h(?:e|at)|\w['’]s)"
_NICKNAME = re.compile(
    rf"{_THE} ([\w.+-]{{2,40}}+) {_PUBLISHED}\b|{_THE} {_PUBLISHED} (?:on|about) ([\w.+-]{{2,40}}+)(?: (\w+))?"
)
_SOME_WORK = re.compile(r"\b(?:an?|our|my|your|another|any|every)(?: \w+){0,2}? (?:\w+ (?:on|about) (?:the )?)?$", re.I)
_ARTICLE = re.compile(r"\b(?:an?|the) [\"“'‘]?$", re.I)


class Mention(NamedTuple):
    source: int
    how: How
    sure: bool  # it shows use by itself; otherwise it is a hint
    sentence: int
    start: int = 0  # in the sentence as it reads, for names
    end: int = 0
    detail: str = ""  # the source's own value that was matched


class DraftSentence:
    """A passage of a draft as it reads, with its tokens. `position` is its place in its span."""

    def __init__(self, passage: Passage, kind: SpanKind, position: int) -> None:
        self.raw = passage.text
        self.kind = kind
        self.position = position
        # A wikilink without display text names a file, and is no prose.
        unlinked = WIKILINK.sub(lambda link: link[0] if "|" in link[0] else " ", self.raw)
        self.text = URL.sub(" ", unlinked if kind == "code" else readable(unlinked))
        self.tokens: list[Token] = placed_tokens(self.text)
        self.words = [token.word for token in self.tokens]

    def written(self, first: int, end: int) -> str:
        return self.text[self.tokens[first].start : self.tokens[end - 1].end]

    @cached_property
    def marked(self) -> set[tuple[str, ...]]:
        """The words of each stretch that is in quotation marks, emphasised, or the text of a link."""
        return marked_phrases(self.raw)


def marked_phrases(raw: str, *, links: bool = True) -> set[tuple[str, ...]]:
    stretches = (next(filter(None, groups)) for groups in _MARKED.findall(raw) if links or not groups[-1])
    return {tuple(token.word for token in placed_tokens(stretch)) for stretch in stretches}


def _before(sentence: DraftSentence, first: int) -> str:
    start = sentence.tokens[first].start
    return sentence.text[max(0, start - 60) : start]


def is_beside(nouns: frozenset[str], sentence: DraftSentence, first: int, end: int, reach: int) -> bool:
    """As in `the post on X` and `the X chapter`: only small words may stand between."""
    before = sentence.tokens[max(0, first - reach) : first]
    nearest = next((token for token in reversed(before) if token.term and token.word != "called"), None)
    name_start, beside = sentence.tokens[first].start, []
    # In `we report file size`, `report` is a verb.
    if nearest and not (sentence.text[nearest.end : name_start] == " " and sentence.text[name_start].islower()):
        beside.append((nearest.term, nearest.end, name_start))
    beside += [(token.term, sentence.tokens[end - 1].end, token.start) for token in sentence.tokens[end : end + 1]]
    gaps = (sentence.text[start:stop] for term, start, stop in beside if term in nouns)
    return any(set(words(gap)) <= {"on", "about", "called", "the"} and ";" not in gap for gap in gaps)


def is_indefinite(sentence: DraftSentence, first: int) -> bool:
    """`A talk about X` and `our X guide` are no particular source."""
    return bool(_SOME_WORK.search(_before(sentence, first)))


def is_label(sentence: DraftSentence, first: int, end: int) -> bool:
    """True for a term in bold, or a label as in `the "Save draft" button`."""
    is_bold = re.search(rf"(?<![*\[])\*\*{re.escape(sentence.written(first, end))}[.:]?\*\*(?!\*)", sentence.raw)
    describes = any(token.term for token in sentence.tokens[end : end + 1])
    return bool(is_bold or (describes and _ARTICLE.search(_before(sentence, first))))


def nicknames(sentence: DraftSentence) -> Iterator[tuple[int, int]]:
    """(first token, end) of the one word that picks a work out, as in `the varroa paper` or `the chapter on smoke`."""
    for found in _NICKNAME.finditer(sentence.text):
        start, stop = found.span(1 if found[1] else 2)
        inside = [at for at, token in enumerate(sentence.tokens) if start <= token.start < stop]
        goes_on = found[3] and not found[2].endswith(".") and token_terms(found[3])
        if inside and not goes_on:
            yield inside[0], inside[-1] + 1


def count_capitals(sentence: DraftSentence, first: int, end: int) -> int:
    """How many of the words are capitalised. One capital at the start of a sentence does not count."""
    count = sum(sentence.text[token.start].isupper() for token in sentence.tokens[first:end])
    opens = first == 0 or sentence.text[: sentence.tokens[first].start].rstrip().endswith((":", "."))
    return 0 if opens and count == 1 else count


def stands_alone(sentence: DraftSentence, first: int, end: int) -> bool:
    before, after = sentence.text[: sentence.tokens[first].start], sentence.text[sentence.tokens[end - 1].end :]
    return not before.rstrip()[-1:].isalnum() and not re.match(r"\s*(?!by |in )\w", after)
