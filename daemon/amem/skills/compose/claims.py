"""Whether what a skill says is in its notes, whoever wrote it. Each failure names the claim."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import islice, product

from amem.evidence.secrets import redact
from amem.evidence.verify import check_command, check_url
from amem.skills.compose.sources import SourceNote
from amem.skills.find.commands import SHELLS, read_code
from vault_schema.markdown import Block, parse_blocks
from vault_schema.origin import find_urls
from vault_schema.skill import SkillDocument, without_citations
from vault_schema.text import squeeze

_MOST_READINGS = 256
_CODE_SPAN = re.compile(r"(?<!`)(`++)([^\n]{1,2000}?)(?<!`)\1(?!`)")
_VAULT_REFERENCE = re.compile(r"\$\(vault get \w+\)")
# What may follow a command in its source. Anything else means that the command was cut short.
_COMMAND_ENDS = re.compile(r"\n|$| ?(?:`|#|&&|\|\||;)")


@dataclass(slots=True)
class Findings:
    checked: int = 0
    failures: list[str] = field(default_factory=list)

    def record(self, failure: str | None) -> None:
        self.checked += 1
        if failure and failure not in self.failures:
            self.failures.append(failure)


class Grounds:
    """The notes' text, ready to be searched."""

    def __init__(self, notes: list[SourceNote]) -> None:
        self._notes = notes
        self._lined = [
            "\n".join(filter(None, (squeeze(line.lstrip("> \t")) for line in note.source.lines))) for note in notes
        ]
        self._flat = [text.replace("\n", " ") for text in self._lined]

    def check(self, document: SkillDocument, findings: Findings, where: str = "") -> None:
        """Every command, line of code, code span and URL."""
        for block in parse_blocks(document.instructions):
            if block.kind == "code":
                for code, whole in _units(block):
                    findings.record(_placed(self._check_code(code, document.inputs, whole), where))
                continue
            text = without_citations(block.text)
            for _, span in _CODE_SPAN.findall(text):
                if span not in document.inputs and not span.startswith("references/") and span.strip() != "Dockerfile":
                    findings.record(_placed(self._check_span(span.strip(), document.inputs), where))
            for url in find_urls(_CODE_SPAN.sub(" ", text)):
                findings.record(_placed(check_url((note.source for note in self._notes), url), where))
        for source in document.sources:
            if source.url:
                findings.record(_placed(check_url((note.source for note in self._notes), source.url), where))

    def _check_span(self, span: str, inputs: Mapping[str, list[str]]) -> str | None:
        if _VAULT_REFERENCE.fullmatch(span):
            return None
        for reading in _readings(span, inputs):
            wanted = squeeze(_filled(span, reading))
            if any(wanted in text for text in self._flat):
                return None
        # "git bisect" in a title stands for `git --no-pager bisect`, and "pip" for `pip.exe`.
        if re.fullmatch(r"[\w.+-]+(?: [a-z:_-]+)?", span) and any(_names_action(span, text) for text in self._lined):
            return None
        return f"no source has `{redact(span)[:120]}`"

    def _check_code(self, code: str, inputs: Mapping[str, list[str]], whole: bool) -> str | None:
        for reading in _readings(code, inputs):
            wanted = squeeze("\n".join(line.lstrip("> \t") for line in _filled(code, reading).split("\n")))
            if not wanted:
                return None
            for note, flat, lined in zip(self._notes, self._flat, self._lined, strict=True):
                if any(_stands_alone(lined, at, len(wanted), whole) for at in _positions(flat, wanted)):
                    return check_command([note.source], code, reading)
        return f"no source has the {'command' if whole else 'line'} `{redact(squeeze(code))[:120]}`"


def _placed(failure: str | None, where: str) -> str | None:
    return f"{where}: {failure}" if failure and where else failure


def _names_action(action: str, text: str) -> bool:
    program, _, subcommand = action.partition(" ")
    return bool(re.search(rf"(?i){re.escape(program)}\S*(?: -\S+)* {re.escape(subcommand)}", text))


def _units(block: Block) -> Iterator[tuple[str, bool]]:
    """(text, is a whole command). A command is checked with its continuation lines, and all else line by line."""
    commands = read_code(block).commands if block.language in (*SHELLS, "", "text") else []
    starts = [command.first_line for command in commands]
    yield from ((command.text, True) for command in commands)
    for number, line in enumerate(block.text.split("\n"), block.first_line + block.fenced):
        position = bisect_left(starts, number + 1) - 1
        if line.strip() and not (position >= 0 and number <= commands[position].last_line):
            yield line, False


def _readings(text: str, inputs: Mapping[str, list[str]]) -> Iterator[dict[str, str]]:
    """Each way to put back what the placeholders replaced. An author may also have written the placeholder itself."""
    used = [name for name in inputs if name in text]
    for values in islice(product(*([*inputs[name], name] for name in used)), _MOST_READINGS):
        yield dict(zip(used, values, strict=True))


def _filled(text: str, reading: Mapping[str, str]) -> str:
    for name, value in reading.items():
        text = text.replace(name, value)
    return text


def _positions(text: str, wanted: str) -> Iterator[int]:
    position = text.find(wanted)
    while position >= 0:
        yield position
        position = text.find(wanted, position + 1)


def _stands_alone(text: str, start: int, length: int, whole: bool) -> bool:
    """`rm -rf /` is in `rm -rf /tmp/x`, and is not what it says."""
    if start and text[start - 1] not in " \n`":
        return False
    end = start + length
    return bool(_COMMAND_ENDS.match(text, end)) or (not whole and text[end] == " ")
