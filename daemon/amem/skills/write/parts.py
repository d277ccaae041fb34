"""A note's procedure in its own order and words: the blocks that it needs, in parts that can each be cited."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress, pairwise, zip_longest
from typing import NamedTuple

from amem.skills.find.orders import is_order
from amem.skills.find.programs import EVERYDAY
from amem.skills.find.steps import Procedure, content_blocks, find_steps
from amem.skills.gate.checks import is_live
from amem.skills.gate.hazards import is_caution
from amem.skills.gate.sources import CleanNote
from amem.text.passages import is_lead_in, split_sentences
from amem.text.words import terms
from vault_schema.markdown import Block, parse_blocks, plain_text

_CONTAINER = re.compile(r'(?:!!!|\?\?\?\+?) \w|=== "')
_REFERENCE_LINK = re.compile(r"(?<![\[\]!])\[([^\[\]^]{1,200})\](?:\[([^\[\]]{0,200})\])?(?![(\]])")
_ANECDOTE = re.compile(r"\bI(?:['’]d)? (?:\w+ )?(?:was|had|did|got|went|found|spent|thought|ran|\w{3,}ed)\b")
_PLEA = re.compile(r"(?i)\bif you (?:enjoyed|liked) th|thanks? (?:you )?for reading|follow me on|to \w+ newsletter")
# What Logseq, Obsidian and HTML add to a text that no reader sees.
_UNSEEN = re.compile(
    r"(?s:^:LOGBOOK:.*?:END:)|^(?:id|collapsed|heading|logseq\.[\w.-]+):: .*| \^[\w-]{4,40}$"
    r"|</?(?:aside|div|span|p|br|b|i|em|strong|font|center|details|summary|mark|u|a|img|sup|sub)\b[^<>]{0,500}>",
    re.M,
)
_LINK = r"(?:\[\[[^\[\]\n]*+\]\]|\[[^\[\]]*+\]\([^()\s]*+[^()\n]*+\))"
_PICTURES_AND_TAGS = re.compile(rf"!{_LINK}|(?<!\S)#\S++")
_LINKS_AND_TAGS = re.compile(rf"!?{_LINK}|https?://\S++|(?<!\S)#\S++")


class Aim(NamedTuple):
    """What is known of a job besides its notes."""

    title: str
    best_note: str = ""  # an id


@dataclass
class Part:
    """A heading, or prose with the code that it leads to."""

    blocks: list[Block] = field(default_factory=list)
    is_step: bool = False

    @property
    def heading(self) -> Block | None:
        return self.blocks[0] if self.blocks[0].kind == "heading" else None

    @property
    def code(self) -> list[Block]:
        return [block for block in self.blocks if block.kind == "code"]


def procedure_of(note: CleanNote) -> Procedure:
    """To-dos stay, as a checklist may be part of a step, but count as steps only if nothing else does."""
    blocks = _without_bare_links([block for raw in _with_containers_whole(note) for block in _as_read(note, raw)])
    content = content_blocks([replace(block, task=False) for block in blocks], note.title)
    steps = find_steps(content_blocks(blocks, note.title)) or find_steps(content)
    # `git bisect` in a sentence only mentions the command that a block gives in full.
    code = {line for block in content if block.kind == "code" for line in range(block.first_line, block.last_line + 1)}
    typed = "\n".join(step.text for step in steps if step.first_line in code)
    return Procedure(content, [s for s in steps if s.first_line in code or not (s.command and s.text in typed)])


def _with_containers_whole(note: CleanNote) -> Iterator[Block]:
    """MkDocs' `!!! note` and `=== "Tab"` hold what is indented below them, which Markdown would take apart."""
    lines, end = note.source.lines, 0
    for block in note.blocks:
        if block.kind == "paragraph" and not block.depth and _CONTAINER.match(block.text):
            end = next((at for at in range(block.first_line, len(lines)) if lines[at][:1].strip()), len(lines))
            text = note.source.excerpt(block.first_line, end).rstrip()
            yield Block("code", text, block.first_line, block.first_line + text.count("\n"), language="markdown")
        elif block.first_line > end:
            yield block


def _as_read(note: CleanNote, block: Block) -> Iterator[Block]:
    if block.kind == "code" and block.language.startswith("ad-"):
        for inner in parse_blocks(block.text, block.first_line + 1):
            yield from _as_read(note, inner if inner.language.startswith("ad-") else replace(inner, quoted=True))
    elif block.kind == "code":
        yield from [] if is_live(block) else [block]
    else:
        pieces = re.split(r"(`[^`]{1,400}+`)", block.text)
        text = "".join(
            piece.replace("\n", " ") if at % 2 else _linked(note, _UNSEEN.sub("", piece))
            for at, piece in enumerate(pieces)
        ).strip()
        if footnote := re.match(r"\[\^[\w-]+\]: ", note.source.excerpt(block.first_line, block.first_line)):
            text = footnote[0] + text
        if re.search(r"\w", _PICTURES_AND_TAGS.sub("", text)) and plain_text(text).strip():
            yield replace(block, text=text, kind="paragraph" if block.kind == "html" else block.kind)


def _without_bare_links(blocks: list[Block]) -> list[Block]:
    """A line of links is navigation, unless it labels what stands under it or answers the line above."""
    stays = [bool(b.level or b.kind == "code" or re.search(r"\w", _LINKS_AND_TAGS.sub("", b.text))) for b in blocks]
    _keep_labels(blocks, stays)
    _keep_answers(blocks, stays)
    return list(compress(blocks, stays))


def _keep_labels(blocks: list[Block], stays: list[bool]) -> None:
    """From the end, so that a label's own label stays too."""
    for at in reversed(range(len(blocks) - 1)):
        below = blocks[at + 1]
        is_label = below.kind == "code" or (blocks[at].kind == "item" and below.depth > blocks[at].depth)
        stays[at] |= stays[at + 1] and is_label


def _keep_answers(blocks: list[Block], stays: list[bool]) -> None:
    """What is nested under an item or a lead-in, and the line right after a lead-in."""
    leader: Block | None = None
    for at, block in enumerate(blocks):
        is_nested = leader is not None and block.depth > leader.depth
        is_next = leader is not None and blocks[at - 1] is leader and block.depth == leader.depth
        if not (is_nested or is_next):
            leader = None
        is_answer = leader is not None and (is_nested or is_lead_in(leader.text))
        if stays[at] and block.kind != "code":
            leader = block if block.kind == "item" or is_lead_in(block.text) else None
        stays[at] |= is_answer


def _linked(note: CleanNote, text: str) -> str:
    """With the address of each link that the note defines elsewhere."""

    def inline_link(link: re.Match[str]) -> str:
        url = note.link_definitions.get((link[2] or link[1]).lower())
        return f"[{link[1]}]({url})" if url else link[0]

    return _REFERENCE_LINK.sub(inline_link, text) if note.link_definitions else text


def best_first(notes: Sequence[CleanNote], aim: Aim) -> dict[CleanNote, Procedure]:
    """After the judge's choice, the owner's own how-to with many steps, on the subject, that runs what others run."""
    procedures = {note: procedure_of(note) for note in notes}
    actions = {n: {c.action for c in p.commands if c.program not in EVERYDAY} for n, p in procedures.items()}
    runners = Counter(action for own in actions.values() for action in own)
    shared = {action for action, count in runners.items() if count > 1}
    subject = set(terms(aim.title))

    def merit(note: CleanNote) -> float:
        procedure, count = procedures[note], procedures[note].step_count
        size = min(1, count / 6) * min(1, 25 / max(count, 1))
        fit = len(subject.intersection(terms(note.title))) / max(1, len(subject))
        agreement = len(actions[note] & shared) / max(1, len(shared))
        return (
            2 * procedure.has_steps
            + 0.5 * procedure.is_how_to
            + size
            + fit
            + 0.5 * (agreement + (not note.url) + bool(actions[note]))
        )

    return {
        note: procedures[note]
        for note in sorted(notes, key=lambda note: (note.entry.id != aim.best_note, -merit(note), note.path))
    }


def read_parts(procedure: Procedure, title: str) -> list[Part]:
    blocks = _needed(procedure, title)
    listed = {step.first_line for step in procedure.steps if step.kind == "listed"}
    worded = {step.first_line for step in procedure.steps}
    top = min((block.depth for block in blocks if block.first_line in listed), default=0)
    parts: list[Part] = []
    for block, following in zip_longest(blocks, blocks[1:]):
        last = parts[-1] if parts and not parts[-1].heading else None
        is_prose = block.kind in ("paragraph", "item")
        is_item = is_prose and block.depth <= max(top, 1) and (block.first_line in listed or _is_numbered(block))
        acts = is_prose and (block.first_line in worded or (following is not None and following.kind == "code"))
        is_within_item = bool(last and last.blocks[0].kind == "item" and block.depth > (block.kind == "item"))
        starts = is_item or (acts and not (last and last.is_step and (is_within_item or _leads_on(last, block))))
        if last is None or block.kind == "heading" or starts or (is_prose and not (procedure.steps or block.depth)):
            parts.append(Part())
        parts[-1].blocks.append(block)
        parts[-1].is_step |= starts or block.kind == "code" or (is_prose and not procedure.steps)
    return parts


def _is_numbered(block: Block) -> bool:
    return block.kind == "item" and block.ordered


def _leads_on(part: Part, block: Block) -> bool:
    """An item's explanation, or a list that a sentence has announced, is no step of its own."""
    return not part.code and (block.kind == "item") != (part.blocks[0].kind == "item")


def _needed(procedure: Procedure, title: str) -> list[Block]:
    """The sections up to the last step; after it, those that hold a list or a warning.

    A section is kept or dropped whole, but for its asides, since each sentence leans on those before it.
    """
    blocks = [b for at, b in enumerate(procedure.blocks) if not (at == 0 and b.level and _is_title(b, title))]
    lines = {step.first_line for step in procedure.steps if step.kind != "order"}
    lines = lines or {step.first_line for step in procedure.steps}
    acting = {at for at, block in enumerate(blocks) if block.kind == "code" or block.first_line in lines}
    if not acting:
        return _without_empty_sections(blocks)
    kept: list[Block] = []
    last_step = max(acting)
    for start, end in pairwise(sorted({0, len(blocks), *(at for at, block in enumerate(blocks) if block.level)})):
        section = blocks[start:end]
        if start <= last_step or any(b.kind in ("item", "table") or _warns(b) for b in section):
            kept += (blocks[at] for at in range(start, end) if {at, at + 1} & acting or not _is_aside(blocks[at]))
        elif section[0].level:
            kept.append(section[0])
    return _without_empty_sections(kept)


def _warns(block: Block) -> bool:
    return any(map(is_caution, split_sentences(block.text)))


def _is_aside(block: Block) -> bool:
    """Its author asks for followers, or tells what happened and gives no order, address, warning or code."""
    if block.kind != "paragraph" or "`" in block.text or is_lead_in(block.text) or _warns(block):
        return False
    is_story = _ANECDOTE.search(block.text) and not any(map(is_order, split_sentences(block.text)))
    return bool(_PLEA.search(block.text) or (is_story and "://" not in block.text))


def _is_title(heading: Block, title: str) -> bool:
    return heading.level == 1 or heading.text == title


def _without_empty_sections(blocks: list[Block]) -> list[Block]:
    """A numbered heading may be a step by itself."""
    kept: list[Block] = []
    for block in reversed(blocks):
        is_empty = block.level and (not kept or 0 < kept[-1].level <= block.level)
        if not is_empty or (kept and re.match(r"\W*\d", block.text)):
            kept.append(block)
    return kept[::-1]
