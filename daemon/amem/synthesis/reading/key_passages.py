"""What to show of a source: a key passage and command for a reader, and longer excerpts for a writer."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, pairwise

from amem.evidence.claims import is_showable_code
from amem.synthesis.reading.sources import CitedSource
from amem.synthesis.reading.statements import APPENDIX, Statement
from amem.synthesis.reading.topic_terms import TopicTerms
from amem.tasks.task import json_size
from amem.text.passages import Passage, is_error_output
from amem.text.vague_words import GENERIC
from amem.text.wording import SENTENCE_END
from amem.text.words import terms
from vault_schema.fences import fenced, is_widget
from vault_schema.markdown import Block
from vault_schema.research_md import readable
from vault_schema.text import squeeze

_PASSAGE_CHARS = 380
_OPENING_SENTENCES = 4
_JOTTING_TERMS = 5
_HOW_TO_SENTENCES_PER_BLOCK = 8
_HOW_TO_SENTENCES = 60
_COMMAND_LINES = 20
_OUTPUT_LANGUAGES = ("text", "txt", "log", "output", "markdown", "md", "bibtex")
_INSTALLS = re.compile(r"(?:\S+ ){1,3}install .*")
_DRAWING = re.compile("[←-⇿─-╿]")  # arrows and boxes
_EXCERPT_CHARS = 1200
_OPENING_CHARS = 500
_SCRAP_CHARS = 80
_COLONS = (":", "：")
# The writer's own story leads up to the subject, and says nothing of it yet, unless it names the job.
_NARRATES = re.compile(r"(?:[^,]{1,40}, |(?:\w+ ){1,3}(?=I ))?(?:I|My)\b(?! wanted| needed)")
_BYLINE = re.compile(r".{0,60} by [A-Z][^,]{1,40}, [^,]*\d{4}[\d-]*\.")
_EARLY_PRONOUN = re.compile(r"(?:\S+ ){1,3}(?:it|them)\b")
_CONCLUSION = re.compile(r"\W*(?:conclusions?|(?:key )?takeaways|results|verdict|lessons learned|结论|結論)\b", re.I)
_SUMMARY = re.compile(
    r"\W*(?:summary|tl;? ?dr|abstract|key takeaways?|摘要|总结|概要|まとめ|요약|résumé)\W*(?::|$)", re.I
)


def key_passage(
    statements: Sequence[Statement], candidates: Sequence[Statement], topic: TopicTerms, *, is_about: bool
) -> list[Statement]:
    """Of the `candidates` that stand alone: the note's own summary, or else the first that says what the topic does.

    If the note `is_about` the topic, its opening will do as well.
    """
    whole = [one for one in candidates if _can_open(one, topic)]
    pointed = [one for one in whole if topic.is_main_point(one.text)]
    # A list item without a full stop is a jotting, which needs the rest of its note.
    closed = [one for one in pointed if is_about or SENTENCE_END.search(one.text)]
    opening = [one for one in whole if is_about and one in statements[:_OPENING_SENTENCES]]
    choices = (
        (one for one in whole if is_about and _is_summary(one) and one.opens_block),
        filter(_is_summary, pointed),
        (one for one in opening if one in pointed),
        (one for one in closed if topic.is_subject(one.unlabelled)),
        (one for one in closed if one.passage.heading != one.source.title and topic.is_named(one.passage.heading)),
        (one for one in whole if _opens_section_on(one, topic)),
        (one for one in opening if 2 * len(topic.held_by(one.text)) > len(topic.terms)),
        (one for one in opening if one is statements[0] and one.opens_block and not _is_jotting(one, topic)),
        # A summary may speak of "this guide".
        (one for one in candidates if is_about and one.text != one.unlabelled and _is_summary(one) and _ends(one)),
    )
    first = next(chain.from_iterable(sorted(choice, key=_is_set_off) for choice in choices), None)
    if first is None:
        return []
    passage = [first]
    for before, one in pairwise(statements[statements.index(first) :]):
        follows = one.passage.block == first.passage.block and before.leads_to(one)
        if not (follows and one.is_whole) or sum(len(part.text) for part in (*passage, one)) > _PASSAGE_CHARS:
            break
        passage.append(one)
    return passage


def _can_open(statement: Statement, topic: TopicTerms) -> bool:
    """From the middle of a paragraph, only a sentence that names its subject itself."""
    text = statement.unlabelled
    is_explicit = (not topic.terms or topic.is_main_point(text)) and not _EARLY_PRONOUN.match(text)
    is_beside = _NARRATES.match(text) or _BYLINE.fullmatch(text)
    return statement.stands_alone and not is_beside and (statement.opens_block or is_explicit)


def _opens_section_on(statement: Statement, topic: TopicTerms) -> bool:
    """What follows a heading that names the topic need not name it again."""
    passages, own = statement.source.passages, statement.passage
    follows_heading = passages[passages.index(own) - 1].kind == "heading" and own.heading != statement.source.title
    return follows_heading and bool(topic.terms) and topic.is_named(own.heading) and _ends(statement)


def _ends(statement: Statement) -> bool:
    return statement.text.endswith(".") and not statement.text.endswith("...")


def _is_set_off(statement: Statement) -> bool:
    """A list item or a callout, which adds to the prose around it."""
    passage = statement.passage
    return passage.block.kind == "item" or statement.source.document.lines[passage.first_line - 1].startswith(">")


def _is_jotting(statement: Statement, topic: TopicTerms) -> bool:
    """The owner's short line, which tells a reader who asked about a topic nothing of it."""
    return bool(topic.terms) and len(statement.terms) <= _JOTTING_TERMS and not statement.source.facts.clipping


def _is_summary(statement: Statement) -> bool:
    return bool(_SUMMARY.match(statement.passage.heading) or _SUMMARY.match(statement.text))


def key_command(source: CitedSource, statements: Sequence[Statement], topic: TopicTerms) -> Statement | None:
    """Of a how-to, the code that has the most words of the title and the topic, after the words that lead to it."""
    document = source.document
    blocks = [one for one in source.passages if one.kind == "code"]
    is_how_to = len(statements) <= min(_HOW_TO_SENTENCES, _HOW_TO_SENTENCES_PER_BLOCK * len(blocks))
    # The title may stand in for a topic's first words, but not for its last: `headless mode` is another mode.
    title = topic.spelt_in(source.title).difference(list(topic.beginnings)[-1:])
    is_about = is_how_to and (not topic.terms or topic.is_named(source.headline))
    wanted = (source.title_terms - GENERIC) | topic.terms
    announced = {one.code for one in statements if is_how_to and one.code and topic.is_named(one.text)}

    def is_on_topic(code: Passage) -> bool:
        in_section = code.heading != source.title and topic.is_named(code.heading, title)
        return is_about or code.block in announced or (in_section and is_how_to)

    def merit(code: Passage) -> tuple[bool, bool, int]:
        # Installing a tool is seldom the point, and code that names no language is often a program's output.
        heading = "" if code.heading == source.title else code.heading
        shared = wanted.intersection(terms(f"{heading} {code.written}"))
        return not _INSTALLS.fullmatch(code.written.strip()), bool(code.block.language), len(shared)

    commands = {
        one.block: merit(one)
        for one in filter(is_on_topic, blocks)
        if is_showable_code(document, one.block) and one.written.count("\n") < _COMMAND_LINES
        if one.block.language not in _OUTPUT_LANGUAGES
        and not (is_error_output(one.written) or _DRAWING.search(one.written))
    }
    best = max(commands, key=commands.__getitem__, default=None)
    if best is None:
        return None
    if lead_in := next((one for one in statements if one.code == best), None):
        return lead_in
    headings = (one for one in source.passages if one.kind == "heading" and one.first_line < best.first_line)
    heading = max(headings, key=lambda one: one.first_line, default=None)
    if heading is None or not document.is_safe(heading.text):
        return Statement(source, replace(next(one for one in blocks if one.block == best), heading=""), "", best)
    return Statement(source, heading, squeeze(readable(heading.text)), best)


def excerpts(source: CitedSource, topic: TopicTerms, room: int, first: Sequence[Statement] = ()) -> list[str]:
    """Whole blocks under their headings, in about `room` bytes.

    Those of `first` come first, then summaries and conclusions, those that name the topic, and the sections' openings.
    Among equals they are taken from all over the note.
    """
    wanted = {line for one in first for line in (one.passage.first_line, one.citation.last_line)}
    is_about = topic.is_named(source.headline)
    options: list[tuple[tuple[float, ...], int, str, str]] = []
    lengths: Counter[str] = Counter()
    for heading, block, text in _readable_parts(source):
        is_wanted = any(block.first_line <= line <= block.last_line for line in wanted)
        sums_up = is_about and bool(_SUMMARY.match(heading) or _CONCLUSION.match(heading))
        is_near = sums_up or topic.is_named(text)
        is_elsewhere = not (is_near or is_about or topic.is_named(heading))
        depth = 0 if is_near else 1 if heading not in ("", source.title) and lengths[heading] < _OPENING_CHARS else 2
        rank = (
            not is_wanted,
            not (sums_up and lengths[heading] < _EXCERPT_CHARS),
            is_elsewhere,
            depth,
            len(text) < _SCRAP_CHARS,
            scatter(len(options)),
        )
        lengths[heading] += len(text)
        options.append((rank, block.first_line, heading, text))
    chosen: list[tuple[int, str, str]] = []
    for _, line, heading, text in sorted(options):
        cost = json_size(f"[…]\n{text}") + (
            0 if any(heading == other for _, other, _ in chosen) else json_size(heading)
        )
        if cost <= room:
            room -= cost
            chosen.append((line, heading, text))
        elif room < _EXCERPT_CHARS / 4:
            break
    shown, above = [], source.title
    following = dict(pairwise([0, *(line for _, line, _, _ in options)]))
    last = 0
    for line, heading, text in sorted(chosen):
        text = text if following[last] == line else f"[…]\n{text}"
        shown += [text] if heading in (above, "") else [f"## {heading}", text]
        above, last = heading, line
    return [*shown[:-1], f"{shown[-1]}\n[…]"] if shown and last in following else shown


def _readable_parts(source: CitedSource) -> list[tuple[str, Block, str]]:
    """Each block's heading and text. A lead-in or a label is one part with the list or block that it announces."""
    parts: list[tuple[str, Block, str]] = []
    heading, is_open, in_list = "", False, False
    for block in source.document.blocks:
        text = _as_shown(block) if source.document.is_safe(block.text) else ""
        if block.kind == "heading":
            heading, is_open, in_list = text, False, False
        elif is_open or (in_list and block.kind == "item" and len(parts[-1][2] + text) <= _EXCERPT_CHARS):
            _, first, before = parts.pop()
            parts.append((heading, replace(first, last_line=block.last_line), f"{before}\n{text or '[…]'}"))
            is_open, in_list = text.endswith(_COLONS) and len(before) < _OPENING_CHARS, block.kind == "item"
        elif text and not APPENDIX.fullmatch(heading):
            parts.append((heading, block, text))
            is_label = block.kind == "paragraph" and len(text) < _SCRAP_CHARS and not SENTENCE_END.search(text)
            is_open, in_list = is_label or text.startswith("#") or text.endswith(_COLONS), False
    return parts


def scatter(position: int) -> float:
    """A sort key under which any first few positions lie evenly over the whole: steps of the golden ratio."""
    return position * 0.6180339887 % 1


def _as_shown(block: Block) -> str:
    if block.kind == "html" or is_widget(block.language):
        return ""
    if block.kind in ("code", "table"):
        text = fenced(block.text, "") if block.kind == "code" else block.text
        return text if len(text) <= _EXCERPT_CHARS else ""
    text = squeeze(readable(block.text[: 4 * _EXCERPT_CHARS]))
    return text if len(text) <= _EXCERPT_CHARS else f"{text[:_EXCERPT_CHARS]} […]"
