"""Whether each command, line of code, URL and number of a skill is in its notes, whole. Each failure names it."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from difflib import get_close_matches
from functools import cached_property
from itertools import islice, product

from amem.evidence.verify import numbers_in, unknown_numbers
from amem.skills.find.commands import parse_command, read_code
from amem.skills.find.steps import STEP_WORD
from amem.skills.gate.sources import CleanNote
from amem.text.secrets import redact
from vault_schema.markdown import Block, code_spans, parse_blocks, without_code_spans
from vault_schema.origin import find_urls
from vault_schema.skill import unescape_arguments, without_citations
from vault_schema.text import squeeze

Inputs = Mapping[str, list[str]]

_MOST_READINGS = 256
_MOST_COMPARED = 100
_OWN_SPAN = re.compile(r"\$\(vault get \w+\)|references/\S+")
# What may stand before and after a line's code in a note: a prompt, a label, a list marker; a comment.
_OPENS = re.compile(r"(?:^|[:：>$#%❯➜λ»]|^[-*+]|^\d+[.)]|^RUN) ?$")
_CLOSES = re.compile(r"$| (?:#|//|--) |  ?#")
_CHAIN = re.compile(r" ?(?:&&|\|\||; ) ?")
_WRAP = re.compile(r"\\(?: ++#.*)?$")
_COMMENT = re.compile(r"(?:^| )(?:#|//) .*")
_WORD_EDGE = r"(?!(?<=[A-Za-z0-9])[A-Za-z0-9])"
_NOT_A_FIGURE = re.compile(
    rf"(?i)^\d+[.:)] |{STEP_WORD}\w? ?\d+(?:(?:[-–~〜～、・, ]{{1,3}}|[a-zà]{{1,3}} (?=\d)){{1,2}}\d+)*"
    r"|第\d+步|\d+ ?단계|(?<=[a-z])\d++(?![.,]\d)|\]\(references/\S+"
)


class Grounds:
    """The notes' text, ready to be searched. Lines in `yours` are the owner's, and need no source."""

    def __init__(self, notes: Sequence[CleanNote], yours: Collection[str] = ()) -> None:
        self._notes, self._yours = notes, set(map(unescape_arguments, yours))
        prose = (block.text.replace("\n", " ") for note in notes for block in note.blocks if block.kind != "code")
        spans = [span for text in prose for span in code_spans(text)]
        self._lines = _Haystack([*(line for note in notes for line in note.source.lines), *spans])
        self._commands = _Haystack([*(line for note in notes for line in _with_commands_joined(note)), *spans])

    def failures(self, markdown: str, inputs: Inputs, *, prose: bool = True) -> list[str]:
        found: list[str | None] = []
        for block in parse_blocks(markdown):
            if block.kind == "code":
                found += self._code_failures(block, inputs, squeeze(markdown))
            elif prose:
                lines = without_citations(block.text).split("\n")
                found += self.prose_failures(" ".join(line for line in lines if not self._is_yours(line)), inputs)
        return list(dict.fromkeys(redact(failure) for failure in found if failure))

    def prose_failures(self, text: str, inputs: Inputs) -> list[str]:
        spans = code_spans(text)
        failures = [f"no note has `{span[:120]}`" for span in spans if not self._has_span(span, inputs)]
        text = without_code_spans(text, " ")
        for url in find_urls(text):
            if url.rstrip("/") not in self._urls:
                failures.append(f"no note has the URL {url}")
            text = text.replace(url, " ")
        unknown = unknown_numbers(_NOT_A_FIGURE.sub(" ", text), self._numbers)
        return failures + [f"no note has the number {number}" for number in unknown]

    def _is_yours(self, text: str) -> bool:
        """A block's text lacks its line's marker or prompt."""
        lines = list(filter(None, map(squeeze, text.split("\n")))) if self._yours else []
        return any(own.endswith(line) for line in lines for own in self._yours)

    def _has_span(self, span: str, inputs: Inputs) -> bool:
        """A span may name a part of a command, such as a flag. One that reads as a full command must be whole."""
        if span in inputs or _OWN_SPAN.fullmatch(span):
            return True
        command = parse_command(span)
        if command and len(span.split()) > len(command.action.split()) + 1:
            return any(self._commands.has_whole(text, "") for text in _readings(span, inputs))
        return any(self._lines.mentions(text) for text in _readings(span, inputs))

    def _code_failures(self, block: Block, inputs: Inputs, skill: str) -> Iterator[str]:
        lines = dict(enumerate(block.text.split("\n"), block.first_line + block.fenced))
        for command in read_code(block).commands:
            for number in range(command.first_line, command.last_line + 1):
                lines.pop(number, None)
            texts = _readings(command.text, inputs)
            if not (self._is_yours(command.text) or any(self._commands.has_whole(text, skill) for text in texts)):
                yield f"no note has the command `{squeeze(command.text)[:120]}`, whole{self._hint(command.text)}"
        for line in lines.values():
            if not (self._is_yours(line) or any(self._lines.has_whole(t, skill) for t in _readings(line, inputs))):
                yield f"no note has the line `{squeeze(line)[:120]}`, whole"
        if any(gap := _left_open(block.text)) and gap not in self._gaps and not self._is_yours(block.text):
            yield f"the code that starts `{squeeze(block.text)[:60]}` has lost a bracket, a backtick or its end"

    def _hint(self, command: str) -> str:
        nearest = self._commands.nearest(command)
        return f"; the nearest is `{nearest[:300]}`" if nearest else ""

    @cached_property
    def _urls(self) -> set[str]:
        return {url.rstrip("/") for note in self._notes for url in find_urls(f"{note.url} {note.text}")}

    @cached_property
    def _numbers(self) -> set[str]:
        texts = (f"{note.title}\n{note.source.excerpt(note.body_line, len(note.source.lines))}" for note in self._notes)
        return numbers_in(re.sub(r"https?://\S+", " ", "\n".join(texts)))

    @cached_property
    def _gaps(self) -> set[tuple[int, ...]]:
        """Some code is unbalanced as its author wrote it."""
        blocks = [block for note in self._notes for block in note.blocks if block.kind == "code"]
        typed = ([command.text for command in read_code(block).commands] for block in blocks)
        texts = [*(block.text for block in blocks), *(text for each in typed for text in ("\n".join(each), *each))]
        return set(map(_left_open, texts))


class _Haystack:
    def __init__(self, lines: list[str]) -> None:
        flat = list(map(_flat, lines))
        self._whole, self._lined = set(flat), "\n".join(filter(None, flat))
        self._flat = self._lined.replace("\n", " ")

    def mentions(self, text: str) -> bool:
        pattern = f"{_WORD_EDGE}{re.escape(_flat(text))}{_WORD_EDGE}"
        return re.search(pattern, self._flat, 0 if " " in text else re.I) is not None

    def nearest(self, code: str) -> str | None:
        wanted = _flat(code)[:300]
        alike = sorted(line[:300] for line in self._whole if wanted.partition(" ")[0] in line)[:_MOST_COMPARED]
        return next(iter(get_close_matches(wanted, alike, n=1)), None)

    def has_whole(self, code: str, skill: str) -> bool:
        """`rm -rf /` is in `rm -rf /tmp/x`, and is not what it says. A chain may be split if all its links are kept."""
        wanted = _flat(code)
        if not wanted or wanted in self._whole:
            return True
        bare = wanted if "\n" in code else _COMMENT.sub("", wanted)
        return not bare or any(self._stands_whole(text, skill) for text in {wanted, bare})

    def _stands_whole(self, wanted: str, skill: str) -> bool:
        start = self._flat.find(wanted)
        while start >= 0:
            end = start + len(wanted)
            line_end = self._lined.find("\n", end)
            *earlier, before = _CHAIN.split(self._lined[self._lined.rfind("\n", 0, start) + 1 : start])
            after, *later = _CHAIN.split(self._lined[end : line_end if line_end >= 0 else None])
            links = (link.lstrip("$#%> ").split()[:1] for link in (*earlier, *later))
            is_quoted = before[-1:] == after[:1] and after[:1] in ("'", '"')
            is_bounded = is_quoted or (_OPENS.search(before[-12:]) and _CLOSES.match(after))
            if is_bounded and all("".join(link) in skill for link in links):
                return True
            start = self._flat.find(wanted, start + 1)
        return False


def _flat(code: str) -> str:
    """Indentation, quote marks and the way that a command is wrapped make no difference."""
    return squeeze(" ".join(_WRAP.sub("", line.lstrip("> \t").rstrip()) for line in code.split("\n")))


def _with_commands_joined(note: CleanNote) -> list[str]:
    lines = list(note.source.lines)
    for block in note.blocks:
        for command in read_code(block).commands if block.kind == "code" else ():
            count = command.last_line - command.first_line
            lines[command.first_line - 1 : command.last_line] = [command.text, *[""] * count]
    return re.split(r"(?<!\\)\n", "\n".join(line if "\n" not in line else _flat(line) for line in lines))


def _readings(text: str, inputs: Inputs) -> Iterator[str]:
    """Each way to put back what the placeholders replaced. An author may also have written the placeholder itself."""
    used = [name for name in inputs if name in text]
    for values in islice(product(*([*inputs[name], name] for name in used)), _MOST_READINGS):
        filled = text
        for name, value in zip(used, values, strict=True):
            filled = filled.replace(name, value)
        yield filled


def _left_open(code: str) -> tuple[int, ...]:
    brackets = (code.count(opening) - code.count(closing) for opening, closing in ("()", "[]", "{}"))
    return *brackets, code.count("`") % 2, code.rstrip().endswith(("\\", " |", "&&"))
