"""The sentences of a source that can be shown away from it, with the context or code that each one needs."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import groupby

from amem.evidence.claims import Backing, introduced_code
from amem.evidence.verify import is_quotable
from amem.synthesis.reading.sources import SENTENCE_END, CitedSource
from amem.text import wording
from amem.text.document import Citation
from amem.text.passages import Passage, is_lead_in
from amem.text.words import has_cjk, terms, words
from vault_schema.markdown import Block
from vault_schema.research_md import readable
from vault_schema.text import squeeze

MAX_STATEMENTS = 2000
_LONG_NOTE_BLOCKS = 600
_MAX_SENTENCE_CHARS = 420
_MAX_EXCERPT_CHARS = 380
_MAX_INLINE_CODE_CHARS = 110
_FEWEST_WORDS = 6
_MARKUP = re.compile(r"~~|<[A-Za-z/!%]|!\[|\{\{|\$\$|\w:: |\|.*\||\[Entry ")
_CODE_SPAN = re.compile(r"`[^`]*+`")
_VERB = re.compile(r"\b(?:is|are|was|were|has|have|had|can|will|must|should|does|do|\w{3,}ed|\w{3,}s (?:the|an?|to))\b")
_LINK = re.compile(r"\[\[[^\[\]]*+\]\]|\[[^\[\]]*+\]\([^()]*+\)|https?://\S+")


@dataclass(eq=False)
class Statement:
    source: CitedSource
    passage: Passage
    text: str  # as it reads
    span: range = range(0)  # which of the source's statements it is made of
    code: Block | None = None  # the block that it introduces
    leans: bool = False  # on the sentence before
    whole: bool = True  # a full sentence, and what it announces is there
    joined: "Statement | None" = field(default=None, repr=False)

    @property
    def excerpt(self) -> "Statement":
        """With the sentences that it leans on, and those that lean on it."""
        return self.joined or self

    @cached_property
    def terms(self) -> frozenset[str]:
        return frozenset(terms(self.text))

    @property
    def stands_alone(self) -> bool:
        fewest = 2 * _FEWEST_WORDS if has_cjk(self.text) else _FEWEST_WORDS
        return self.whole and not self.leans and len(words(self.text)) >= fewest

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

    def overlaps(self, other: "Statement") -> bool:
        return self.source is other.source and bool(set(self.span) & set(other.span))


def read_statements(source: CitedSource, wanted: frozenset[str] = frozenset()) -> list[Statement]:
    """In order. Of a very long source, only paragraphs that hold a `wanted` term, if any are given."""
    blocks = [list(own) for _, own in groupby(source.passages, key=lambda passage: passage.block)]
    selective = bool(wanted) and len(blocks) > _LONG_NOTE_BLOCKS
    found: list[Statement] = []
    for own, following in zip(blocks, [*blocks[1:], []], strict=False):
        block = own[0].block
        if own[0].kind != "sentence" or block.task or len(found) >= MAX_STATEMENTS:
            continue
        if selective and wanted.isdisjoint(terms(block.text)):
            continue
        run: list[Statement] = []
        for sentence in own[: MAX_STATEMENTS - len(found)]:
            statement = _statement(source, sentence, following if sentence is own[-1] else [])
            if statement is None or not _continues(run, statement):
                _join(run)
                run = []
            if statement:
                statement.span = range(len(found), len(found) + 1)
                found.append(statement)
                run.append(statement)
        _join(run)
    return found


def as_statement(backing: Backing[CitedSource], statements: Sequence[Statement]) -> Statement:
    """The one of the source's statements that a writer's quote amounts to, or else a new one."""
    quoted = {(passage.first_line, passage.written) for passage in backing.prose}
    own = [one for one in statements if (one.passage.first_line, one.passage.written) in quoted]
    if len(own) == len(backing.prose) and len({one.excerpt for one in own}) == 1:
        return own[0] if len(own) == 1 else own[0].excerpt
    parts = backing.prose or list(filter(None, [backing.code]))
    written = " ".join(part.text for part in parts)
    # Passages of several blocks may not be found again in one piece, as the writer's own quote will.
    if backing.words and not backing.source.document.find(written, parts[0].first_line):
        written = squeeze(backing.words)
    passage = replace(parts[0], written=written, last_line=parts[-1].last_line)
    code = replace(backing.code.block, text=backing.code.written) if backing.prose and backing.code else None
    return Statement(backing.source, passage, readable(written), code=code, whole=False)


def _statement(source: CitedSource, sentence: Passage, following: Sequence[Passage]) -> Statement | None:
    written = sentence.text
    if len(written) > 4 * _MAX_SENTENCE_CHARS or _MARKUP.search(_CODE_SPAN.sub("", written)):
        return None
    text = squeeze(readable(written))
    prose = _CODE_SPAN.sub("", text)
    if len(text) > _MAX_SENTENCE_CHARS or len(words(text)) < 2 or text.rstrip('"”)').endswith(("?", "？")):
        return None
    if not source.document.is_safe(written) or "**" in prose or "`" in prose or len(words(_LINK.sub("", written))) < 2:
        return None
    announces = is_lead_in(text)
    code = introduced_code(source.document, sentence, following)
    opens_block = squeeze(sentence.block.text[:200]).startswith(written[:20])
    ends = bool(SENTENCE_END.search(text[-4:])) or (
        len(text) > 25 and (bool(_VERB.search(prose)) or not text.isascii())
    )
    whole = (
        (code is not None if announces else ends and not wording.ANNOUNCES.search(prose))
        and (not text[0].islower() or (opens_block and (sentence.block.kind == "item" or text[:4] != text[:4].lower())))
        and prose.count("(") == prose.count(")")
        and prose.count('"') % 2 == 0
        and not text.startswith(("...", "…", "(", "-"))
        and not text.endswith(("...", "…", ",", ";"))
    )
    leans = bool(wording.LEANS.match(text) or wording.LEANS_UNSPACED.match(text))
    return Statement(source, sentence, text, code=code.block if code else None, leans=leans, whole=whole)


def _continues(run: list[Statement], statement: Statement) -> bool:
    length = sum(len(part.text) for part in (*run, statement))
    return 0 < len(run) < 3 and statement.leans and statement.whole and length <= _MAX_EXCERPT_CHARS


def _join(run: list[Statement]) -> None:
    if len(run) < 2:
        return
    first, last = run[0], run[-1]
    gap = "" if first.passage.text.endswith(("。", "！")) else " "
    written = gap.join(part.passage.text for part in run)
    joined = replace(
        first,
        passage=replace(first.passage, written=written, last_line=last.passage.last_line),
        text=gap.join(part.text for part in run),
        span=range(first.span.start, last.span.stop),
        code=last.code,
    )
    if first.source.document.locate(written, first.passage.first_line):
        for part in run:
            part.joined = joined
