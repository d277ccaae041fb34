"""A place where a draft names a source, and one sentence of a draft made ready to be searched for such places."""

import re
from functools import cached_property
from typing import Literal, NamedTuple

from amem.distill.drafts import SpanKind
from amem.distill.passages import URL
from amem.text.passages import Passage
from amem.text.words import Token, placed_tokens
from vault_schema.research_md import readable

How = Literal[
    "URL", "partial URL", "title", "partial title", "author", "file name", "wikilink", "citation key", "notebook title",
    "repository name", "repository file", "video id", "channel", "source id",
    "publication", "publication and subject", "citation number",
]  # fmt: skip
_WIKILINK = re.compile(r"\[\[[^\[\]\n]{1,500}+\]\]")
_MARKED = re.compile(
    r"[\"“„«《「]([^\"“”„«»《》「」]{1,300}+)[\"”“»》」]|(?<!\w)['‘]([^'‘’]{1,300}+)['’](?!\w)|\*{1,3}([^*]{1,300}+)\*"
    r"|(?<!\w)_{1,2}([^_]{1,300}+)_|\[([^\[\]]{1,300}+)\][(\[]"
)


class Mention(NamedTuple):
    source: int
    how: How
    sure: bool  # it is enough by itself
    sentence: int
    start: int = 0  # in the sentence as it reads, for names
    end: int = 0
    detail: str = ""  # the source's own value that was matched


class Sentence:
    """A passage of a draft as it reads, with its tokens. `position` is its place in its span."""

    def __init__(self, passage: Passage, kind: SpanKind, position: int) -> None:
        self.raw = passage.text
        self.kind = kind
        self.position = position
        # A wikilink without display text names a file, and is no prose.
        unlinked = _WIKILINK.sub(lambda link: link[0] if "|" in link[0] else " ", self.raw)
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
