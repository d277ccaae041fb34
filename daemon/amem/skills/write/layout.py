"""The parts of a note as Markdown for a skill: inert, cited, and with what cannot stand in SKILL.md in references/."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import count

from amem.skills.find.commands import read_code
from amem.skills.find.steps import STEP_WORD
from amem.skills.gate.hazards import warning
from amem.skills.gate.sources import CleanNote
from amem.skills.write.markup import cited_lines, is_active, safe
from amem.skills.write.parts import Part
from amem.skills.write.placeholders import Placeholders
from amem.text.escaping import inline
from amem.text.passages import sentence_spans
from amem.text.secrets import redact
from vault_schema.fences import fenced
from vault_schema.markdown import Block, plain_text
from vault_schema.skill import CITATION_LABEL

OWN_NUMBER = re.compile(
    rf"(?i)^(?:{STEP_WORD} ?\d\d?\b|\d\d?(?:\.\d\d?)*(?=[.:)、：](?!\d)| [·|–—-] ))[\s.:)、：·|–—-]*(?=\D)"
)
_CODE_LINES = 80
# A reader holds a passage against its source, so none runs on for longer without a citation.
_CITED_WORDS = 55
_WORD = re.compile(r"[\u3400-\u9fff]|[^\W_\u3400-\u9fff]+")
_WEB_LINK = re.compile(r"(?<!!)\[([^\[\]\n]++)\]\((https?://[^()\s]++)[^()\n]*+\)")
_CALLOUT = re.compile(r"^\[!(\w+)\][+-]?")
_FOOTNOTE = re.compile(r"(?<!\[)\[\^([\w-]{1,40})\]")
# A fence's language, and the name of its file after that.
_FENCE_LABEL = re.compile(r"""(?:```+|~~~+) ?([A-Za-z][\w+#-]{0,19}(?:[: ][\w./ ="'~-]{1,80}$)?)""")


class Layout:
    """For one outline. It gathers the references and the placeholders."""

    def __init__(self, *, keeps_numbers: bool) -> None:
        self._keeps_numbers = keeps_numbers  # of the note's own lists, where those are not the steps
        self._in_body = True
        self.placeholders = Placeholders()
        self.references: dict[str, str] = {}

    def page(self, stem: str, note: CleanNote, parts: list[Part]) -> str:
        """A link to a reference. Claude Code neither loads one unasked nor acts on it, so nothing moves out of it."""
        self._in_body = False
        chunks = self.unnumbered(note, parts)
        self._in_body = True
        return self._reference(stem, chunks)

    def unnumbered(self, note: CleanNote, parts: list[Part]) -> list[str]:
        """Its headings end no step."""
        return [
            chunk
            for part in parts
            for chunk in ([f"**{prose(part.heading.text)}**"] if part.heading else self.part(note, part))
        ]

    def part(self, note: CleanNote, part: Part, number: int = 0) -> list[str]:
        blocks = [passage for block in part.blocks for passage in _passages(block)]
        chunks: list[str] = []
        depths: list[int] = []  # of the items that are open; code ends them all
        words, cited = 0, 0  # the words and the blocks since the last citation
        for at, block in enumerate(blocks):
            length = 0 if block.kind == "code" else len(_WORD.findall(block.text))
            if words and length and words + length > _CITED_WORDS:
                chunks.append(_indented(citation(note, blocks[cited:at]), len(depths) - 1))
                words, cited = 0, at
            words += length
            is_first = bool(number) and at == 0
            if block.kind == "code":
                if is_first:
                    chunks.append(f"{number}. {'Run' if read_code(block).commands else 'Use'}:")
                chunks += self._code(note, block)
                depths = []
            elif is_first:
                text = self._text(replace(block, text=OWN_NUMBER.sub("", block.text)))
                chunks.append(f"{number}. {_indented(text, 0).lstrip()}")
            elif block.kind == "item":
                is_in_list, depths = bool(depths), [*(depth for depth in depths if depth < block.depth), block.depth]
                level = len(depths) - 1
                marker = _own_marker(note, block) if self._keeps_numbers else "-"
                item = "   " * level + f"{marker} {_indented(self._text(block), level).lstrip()}"
                chunks.append(f"{chunks.pop()}\n{item}" if is_in_list else item)
            else:
                depths = [depth for depth in depths if depth <= block.depth]
                text, level = self._text(block), len(depths) - 1
                chunks.append(_indented("> " + text.replace("\n", "\n> ") if block.quoted else text, level))
            if block.kind != "code" and (said := warning(block.text, is_prose=True)):
                chunks.append(_indented(said, len(depths) - 1))
        return [*chunks, citation(note, blocks[cited:])]

    def _text(self, block: Block) -> str:
        is_long_table = block.kind == "table" and len(_WORD.findall(block.text)) > _CITED_WORDS
        if self._in_body and (is_long_table or ("`" in block.text and is_active(f"> {block.text}"))):
            return f"See {self._reference('table' if is_long_table else 'text', [prose(block.text, in_body=False)])}."
        return prose(block.text, in_body=self._in_body)

    def _code(self, note: CleanNote, block: Block) -> list[str]:
        """As it stands. Prompts go only from a block that holds nothing but commands."""
        role, commands = read_code(block)
        typed, code = "\n".join(command.text for command in commands), block.text.strip("\n")
        code = self.placeholders.put_in(typed if commands and typed.count("\n") == code.count("\n") else code, note)
        label = _FENCE_LABEL.search(note.source.lines[block.first_line - 1].rstrip()) if block.fenced else None
        shown = fenced(code, label[1] if label else "")
        if self._in_body and (code.count("\n") >= _CODE_LINES or is_active(code)):
            shown = f"The code is in {self._reference('code', [shown, citation(note, [block])])}."
        return [*filter(None, [warning(code) if role != "output" else ""]), shown]

    def _reference(self, stem: str, chunks: list[str]) -> str:
        paths = (f"references/{stem}{f'-{number}' if number > 1 else ''}.md" for number in count(1))
        path = next(path for path in paths if path not in self.references)
        self.references[path] = redact("\n\n".join(chunks)) + "\n"
        return f"[{path}]({path})"


def prose(markdown: str, *, in_body: bool = True) -> str:
    """As it reads, with the addresses of its web links."""
    text = _FOOTNOTE.sub(r"(footnote \1)", _CALLOUT.sub(lambda found: f"{found[1].capitalize()}:", markdown))
    text = plain_text(_WEB_LINK.sub(lambda link: link[2] if link[1] == link[2] else f"{link[1]} ({link[2]})", text))
    return "\n".join(filter(None, map(safe if in_body else inline, text.split("\n"))))


def citation(note: CleanNote, blocks: list[Block]) -> str:
    last = min(blocks[-1].last_line, len(note.source.lines))
    return f"{CITATION_LABEL} {cited_lines(note, blocks[0].first_line, last)}"


def size_of(parts: list[Part]) -> int:
    """In lines of SKILL.md, about."""
    passages = (passage for part in parts for block in part.blocks for passage in _passages(block))
    lengths = ((passage.kind, passage.text.count("\n")) for passage in passages)
    return sum((min(lines, _CODE_LINES) if kind == "code" else lines) + 4 for kind, lines in lengths)


def _passages(block: Block) -> Iterator[Block]:
    """A long paragraph, cut between its sentences."""
    start = 0
    for begin, end in sentence_spans(block.text) if block.kind in ("paragraph", "item") else ():
        if begin > start and len(_WORD.findall(block.text, start, end)) > _CITED_WORDS:
            yield replace(block, text=block.text[start:begin].strip())
            block, start = replace(block, kind="paragraph"), begin
    yield replace(block, text=block.text[start:])


def _indented(text: str, level: int) -> str:
    return "\n".join("   " * (level + 1) + line for line in text.split("\n"))


def _own_marker(note: CleanNote, item: Block) -> str:
    number = re.match(r"[\s>]*(\d{1,3})[.)] ", note.source.lines[item.first_line - 1])
    return f"{number[1]}." if number else "-"
