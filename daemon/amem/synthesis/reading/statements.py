"""The sentences of a source that can be shown away from it, each with the code that it introduces."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, pairwise

from amem.evidence.claims import Backing, introduced_code
from amem.evidence.verify import is_quotable
from amem.synthesis.reading.sources import CitedSource
from amem.text import wording
from amem.text.document import Citation
from amem.text.escaping import code_span, visible
from amem.text.passages import Passage
from amem.text.wording import SENTENCE_END
from amem.text.words import has_cjk, terms, words
from vault_schema.markdown import Block, without_code_spans
from vault_schema.research_md import readable
from vault_schema.text import squeeze

MAX_STATEMENTS = 2000
_MAX_SENTENCE_CHARS = 420
_MAX_INLINE_CODE_CHARS = 110
_FEWEST_WORDS = 6
_FEWEST_WORDS_UNPUNCTUATED = 9
_MARKUP = re.compile(r"~~|<[A-Za-z/!%]|!\[|\{\{|\$\$|\w:: |\|.*\||\[Entry ")
_BROKEN_START = re.compile(r"[a-z]++[ ,]|[.…(\[-]|\d+:\d\d")
_LABEL = re.compile(r"^(?:Summary: |\d+:\d\d(?::\d\d)? · )")
_LINK = re.compile(r"\[\[[^\[\]]*+\]\]|\[[^\[\]]*+\]\([^()]*+\)|https?://\S+")
# An item such as `[[Other note]] — what it is about` only points to that note.
_POINTER = re.compile(r"\W{0,4}(?:\[\[[^\[\]]*+\]\]|\[[^\[\]]*+\]\([^()]*+\))\**\s*+(?:[—–:：(·-]|$)")
APPENDIX = re.compile(
    r"\W*(?:related.*|see also|references?|further reading|links|connections|sources?(?: log)?|(?:table of )?contents"
    r"|licen[sc]e|contributing|acknowledge?ments|comments|about the authors?|相关.*|参考.*)\W*",
    re.I,
)


@dataclass(eq=False)
class Statement:
    source: CitedSource
    passage: Passage
    text: str  # as it reads
    code: Block | None = None  # the block that it introduces

    @cached_property
    def terms(self) -> frozenset[str]:
        return frozenset(terms(self.text))

    @property
    def unlabelled(self) -> str:
        """Without a transcript's time, or the label under which Readwise puts a summary."""
        return _LABEL.sub("", self.text)

    @cached_property
    def is_whole(self) -> bool:
        """A full sentence that says something of its own, though it may lean on the one before."""
        prose = without_code_spans(self.unlabelled, "x")
        count = len(words(prose)) // (2 if has_cjk(prose) else 1)
        is_closed = SENTENCE_END.search(prose[-4:]) is not None
        return (
            count >= (_FEWEST_WORDS if is_closed else _FEWEST_WORDS_UNPUNCTUATED)
            and (is_closed or not prose.isascii() or self.passage.block.kind == "item")
            and not _BROKEN_START.match(self.unlabelled)
            and wording.is_complete(prose)
        )

    @property
    def stands_alone(self) -> bool:
        return self.is_whole and not wording.leans(self.unlabelled)

    @property
    def opens_block(self) -> bool:
        return self.passage.block.text.startswith(self.passage.written)

    @property
    def is_exact(self) -> bool:
        """Whether it can be shown just as it is written. One that holds a link is shown as it reads."""
        return is_quotable(self.passage.text)

    @property
    def citation(self) -> Citation:
        return Citation(self.source.path, self.passage.first_line, (self.code or self.passage).last_line)

    @property
    def one_line(self) -> str | None:
        """The text with its code. None if the code needs a block of its own."""
        if self.code is None:
            return self.text
        code = self.code.text.strip()
        fits = len(code) <= _MAX_INLINE_CODE_CHARS and not re.search(r"[\n`]|^\$?=", code)
        return f"{self.text} `{squeeze(code)}`" if fits else None

    def leads_to(self, other: "Statement") -> bool:
        """The other is the very next sentence of the note."""
        return other.passage.kind == "sentence" and (self.passage, other.passage) in pairwise(self.source.passages)

    def overlaps(self, other: "Statement") -> bool:
        mine, theirs = self.passage, other.passage
        return (
            self.source is other.source
            and mine.first_line <= theirs.last_line
            and theirs.first_line <= mine.last_line
            and (self.text in other.text or other.text in self.text)
        )


def read_statements(source: CitedSource, wanted: frozenset[str] = frozenset()) -> list[Statement]:
    """In order. Of a very long source, only sentences that hold a `wanted` term, if any are given."""
    passages = source.passages
    is_selective = bool(wanted) and len(passages) > MAX_STATEMENTS
    found: list[Statement] = []
    for at, passage in enumerate(passages):
        if len(found) == MAX_STATEMENTS:
            break
        if passage.kind != "sentence" or passage.block.task or APPENDIX.fullmatch(passage.heading):
            continue
        if not (is_selective and wanted.isdisjoint(terms(passage.written))):
            found += filter(None, [_statement(source, passage, passages[at + 1 : at + 2])])
    return found


def _statement(source: CitedSource, sentence: Passage, following: Sequence[Passage]) -> Statement | None:
    written = sentence.text
    if len(written) > 4 * _MAX_SENTENCE_CHARS or _MARKUP.search(without_code_spans(written)):
        return None
    text = squeeze(readable(written))
    prose = without_code_spans(text)
    if len(text) > _MAX_SENTENCE_CHARS or "**" in prose or "`" in prose or _POINTER.match(sentence.block.text):
        return None
    if len(words(_LINK.sub("", written))) < max(2, len(words(text)) / 2) or not source.document.is_safe(written):
        return None
    code = introduced_code(source.document, sentence, following)
    return Statement(source, sentence, text, code.block if code else None)


def _with_whole_bold(source: CitedSource, parts: list[Passage]) -> list[Passage]:
    """Bold text may run over the end of a sentence, and half of it would show its `**`."""
    block = [one for one in source.passages if one.block == parts[0].block] if parts else []
    if not parts or parts[-1] not in block or not source.document.is_safe(parts[0].block.text):
        return parts
    marks = accumulate((without_code_spans(one.text).count("**") for one in block), initial=0)
    cuts = [at for at, count in enumerate(marks) if count % 2 == 0]
    start = max(at for at in cuts if at <= block.index(parts[0]))
    end = min((at for at in cuts if at > block.index(parts[-1])), default=None)
    return block[start:end] if end else parts


def as_statement(backing: Backing[CitedSource]) -> Statement:
    """A writer's quote, as the whole passages that hold it."""
    parts = _with_whole_bold(backing.source, backing.prose) or list(filter(None, [backing.code]))
    written = " ".join(part.text for part in parts)
    # Passages of several blocks may not be found again in one piece, as the writer's own quote will.
    if backing.words and not backing.source.document.find(written, parts[0].first_line):
        written = squeeze(backing.words)
    passage = replace(parts[0], written=written, last_line=parts[-1].last_line)
    code = replace(backing.code.block, text=backing.code.written) if backing.prose and backing.code else None
    if not backing.prose:
        # Code is no Markdown: its `[[` and `*` must stay.
        return Statement(backing.source, passage, code_span(squeeze(written)))
    text = squeeze(visible(readable(written)))
    return Statement(backing.source, passage, re.sub(r"^#+ ", "", text), code)
