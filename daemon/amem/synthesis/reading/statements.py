"""The sentences of a source that can be shown away from it, with the context or code that each one needs."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

from amem.evidence.verify import is_quotable
from amem.synthesis.reading import wording
from amem.synthesis.reading.sources import CitedSource
from amem.text.document import Citation
from amem.text.passages import Passage, is_lead_in, sentences
from amem.text.words import has_cjk, terms, words
from vault_schema.fences import is_widget
from vault_schema.markdown import Block
from vault_schema.research_md import readable
from vault_schema.text import squeeze

MAX_STATEMENTS = 2000
_LONG_NOTE_BLOCKS = 600
_MAX_SENTENCE_CHARS = 420
_MAX_PASSAGE_CHARS = 380
_MAX_CODE_LINES = 40
_MAX_CODE_CHARS = 2000
_MAX_INLINE_CODE_CHARS = 110
_FEWEST_WORDS = 6
_LABEL = re.compile(r"\**[^\W\d][\w ]{1,24}\**(?:::?\**\s|：)")
_MARKUP = re.compile(r"~~|<[A-Za-z/!%]|!\[|\{\{|\$\$|\w:: |\|.*\||\[Entry ")
_CODE_SPAN = re.compile(r"`[^`]*+`")
_TRAILING_MARK = re.compile(r" (?:\^[\w-]+|#[^\W\d][\w/-]*|\(\[(?:View Highlight|Location \d+)\]\([^()]*\)\))$")
_ENDS = re.compile(r"[.!。！][\"'”’)]{0,2}$")
_VERB = re.compile(r"\b(?:is|are|was|were|has|have|had|can|will|must|should|does|do|\w{3,}ed|\w{3,}s (?:the|an?|to))\b")
_LINK = re.compile(r"\[\[[^\[\]]*+\]\]|\[[^\[\]]*+\]\([^()]*+\)|https?://\S+")


@dataclass(eq=False)
class Statement:
    document: CitedSource
    written: str  # as the source has it, on one line
    text: str  # as it reads
    first_line: int
    last_line: int
    heading: str = ""  # the nearest heading, or the label that opens its list
    span: range = range(0)  # which of the source's statements it is made of
    block: Block | None = None
    code: Block | None = None  # the block that it introduces
    leans: bool = False  # on the sentence before
    whole: bool = True  # a full sentence, and what it announces is there
    joined: "Statement | None" = field(default=None, repr=False)

    @property
    def passage(self) -> "Statement":
        """With the sentences that it leans on, and those that lean on it."""
        return self.joined or self

    @cached_property
    def terms(self) -> frozenset[str]:
        return frozenset(terms(self.text))

    @property
    def stands_alone(self) -> bool:
        return self.whole and not self.leans and len(words(self.text)) >= _FEWEST_WORDS * (1 + has_cjk(self.text))

    @property
    def is_exact(self) -> bool:
        """Whether it can be shown just as it is written. One that holds a link is shown as it reads."""
        return is_quotable(self.written)

    @property
    def citation(self) -> Citation:
        return Citation(self.document.path, self.first_line, self.code.last_line if self.code else self.last_line)

    @property
    def one_line(self) -> str | None:
        """The text with its code. None if the code needs a block of its own."""
        if self.code is None:
            return self.text
        code = self.code.text.strip()
        fits = len(code) <= _MAX_INLINE_CODE_CHARS and not re.search(r"[\n`]|^\$?=", code)
        return f"{self.text} `{squeeze(code)}`" if fits else None

    def overlaps(self, other: "Statement") -> bool:
        return self.document is other.document and bool(set(self.span) & set(other.span))


def read_statements(document: CitedSource, wanted: frozenset[str] = frozenset()) -> list[Statement]:
    """In order. Of a very long source, only paragraphs that hold a `wanted` term, if any are given."""
    blocks = list(_split_blocks(document.source.blocks))
    selective = bool(wanted) and len(blocks) > _LONG_NOTE_BLOCKS
    found: list[Statement] = []
    heading = label = ""
    for block, following in zip(blocks, [*blocks[1:], None], strict=False):
        if block.kind == "heading":
            heading, label = readable(block.text[:200]), ""
        elif block.kind == "paragraph" and not block.depth:
            label = readable(block.text)[:-1] if len(block.text) < 40 and readable(block.text).endswith(":") else ""
        if block.task or len(found) >= MAX_STATEMENTS or (selective and wanted.isdisjoint(terms(block.text))):
            continue
        run: list[Statement] = []
        own = sentences([block])[: MAX_STATEMENTS - len(found)]
        for sentence in own:
            statement = _statement(document, sentence, following if sentence is own[-1] else None)
            if statement is None or not _continues(run, statement):
                _join(run)
                run = []
            if statement:
                statement.heading = label if label and block.depth else heading
                statement.span = range(len(found), len(found) + 1)
                found.append(statement)
                run.append(statement)
        _join(run)
    return found


def _split_blocks(blocks: list[Block]) -> Iterator[Block]:
    """Without callout titles. Lines that stand by themselves become blocks of their own."""
    for block in blocks:
        if block.kind not in ("paragraph", "item") or ("\n" not in block.text and not block.text.startswith("[!")):
            yield block
            continue
        lines = block.text.split("\n")
        callout = lines[0].startswith("[!")
        start = int(callout)
        for end in range(start + 1, len(lines) + 1):
            if end == len(lines) or _starts_anew(lines[end - 1], lines[end]):
                first, last = block.first_line + start, block.first_line + end - 1
                text = "\n".join(lines[start:end])
                yield replace(block, text=text, first_line=first, last_line=last, quoted=block.quoted and not callout)
                start = end


def _starts_anew(before: str, line: str) -> bool:
    if line[:1].islower() or _ENDS.search(before[-4:]):
        return False
    return len(before) < 45 or bool(_LABEL.match(before) or _LABEL.match(line)) or line.startswith(("![", "<"))


def _statement(document: CitedSource, sentence: Passage, following: Block | None) -> Statement | None:
    written = sentence.text
    if len(written) > 4 * _MAX_SENTENCE_CHARS or _MARKUP.search(_CODE_SPAN.sub("", written)):
        return None
    while found := _TRAILING_MARK.search(written):
        written = written[: found.start()]
    text = squeeze(readable(written))
    prose = _CODE_SPAN.sub("", text)
    if len(text) > _MAX_SENTENCE_CHARS or len(words(text)) < 2 or text.rstrip('"”)').endswith(("?", "？")):
        return None
    if not document.source.is_safe(written) or "**" in prose or "`" in prose or len(words(_LINK.sub("", written))) < 2:
        return None
    announces = is_lead_in(text)
    code = following if announces and following and is_showable_code(document, following) else None
    opens_block = squeeze(sentence.block.text[:200]).startswith(written[:20])
    ends = bool(_ENDS.search(text[-4:])) or (len(text) > 25 and (bool(_VERB.search(prose)) or not text.isascii()))
    whole = (
        (code is not None if announces else ends and not wording.ANNOUNCES.search(prose))
        and (not text[0].islower() or (opens_block and (sentence.block.kind == "item" or text[:4] != text[:4].lower())))
        and prose.count("(") == prose.count(")")
        and prose.count('"') % 2 == 0
        and not text.startswith(("...", "…", "(", "-"))
        and not text.endswith(("...", "…", ",", ";"))
    )
    leans = bool(wording.LEANS.match(text) or wording.LEANS_UNSPACED.match(text))
    lines = sentence.first_line, sentence.last_line
    return Statement(document, written, text, *lines, block=sentence.block, code=code, leans=leans, whole=whole)


def is_showable_code(document: CitedSource, block: Block) -> bool:
    return (
        block.kind == "code"
        and not is_widget(block.language)
        and block.text.count("\n") < _MAX_CODE_LINES
        and 0 < len(block.text.strip()) <= _MAX_CODE_CHARS
        and "<%" not in block.text
        and document.source.is_safe(block.text)
    )


def _continues(run: list[Statement], statement: Statement) -> bool:
    length = sum(len(part.text) for part in (*run, statement))
    return 0 < len(run) < 3 and statement.leans and statement.whole and length <= _MAX_PASSAGE_CHARS


def _join(run: list[Statement]) -> None:
    if len(run) < 2:
        return
    first, last = run[0], run[-1]
    gap = "" if first.written.endswith(("。", "！")) else " "
    joined = replace(
        first,
        written=gap.join(part.written for part in run),
        text=gap.join(part.text for part in run),
        last_line=last.last_line,
        span=range(first.span.start, last.span.stop),
        code=last.code,
    )
    if first.document.source.locate(joined.written, first.first_line):
        for part in run:
            part.joined = joined
