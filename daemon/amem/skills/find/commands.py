"""Commands in a note: in code blocks, behind prompts and in code spans. Pasted output is none."""

import re
from typing import Literal, NamedTuple

from amem.skills.find.programs import KNOWN, WITH_SUBCOMMANDS
from vault_schema.fences import CONFIGS, OUTPUTS, PLAIN, SHELLS, is_widget
from vault_schema.markdown import Block

# `widget`: a query or diagram that Obsidian renders. `output` is also any text that is none of the others.
CodeRole = Literal["commands", "config", "source", "output", "widget"]
MAX_COMMAND_LINES = 200
MAX_LINE_CHARS = 4000

_PROMPT = re.compile(
    r"(?:\([\w.-]{1,40}\) )?(?:[$%❯➜λ»]|\[[^\[\]]{1,80}\] ?[$#%]|[\w.-]{1,40}@[\w.-]{1,60}[^$#%]{0,80}[$#%]"
    r"|(?:[\w.-]{1,40} )?[~/][\w./~-]{0,80} ?[$#%]|[\w.-]{1,40} ?\$|PS ?[^>]{0,80}>|[A-Z]:\\[^>]{0,80}>) +(?=\S)"
)
_REPL = re.compile(
    r"(?:mysql|sqlite|mongo|irb[^>\n]{0,20}|MariaDB \[\S{1,40}\]|[\d.]{7,15}:\d{1,5})> |\w{1,40}=[#>] [\\a-zA-Z]"
)
_PREFIX = re.compile(
    r"(?:(?:sudo|doas)(?: -[ug] \S++| -\w++)*+ ++|(?:time|env|nohup|exec|bundle exec|uv run|poetry run) ++(?!-)"
    r"""|[A-Za-z_]\w*+=(?:"[^"]*+"|'[^']*+'|[^\s"'(]*+) ++)*+"""
)
_PROGRAM = re.compile(r"(?:[~.$\w/\\-]{0,200}[/\\])?([a-z0-9][\w.+-]*+|[A-Z][a-z]++-[A-Z]\w++)(?=\s|$|;)", re.A)
_ASSIGNMENT = re.compile(r"\$?[A-Za-z_][\w:]*+=\S|\. +\S")
_FLAG = re.compile(r" --?[A-Za-z]")
_SUBCOMMAND = re.compile(r" ++(?:-\S++ ++){0,4}+([a-z][a-z:_-]*+)(?=\s|$)")
_NOT_PROGRAMS = frozenset(
    "a an and as at by class const def else for from function if import in is it let not of on or return select the "
    "this to total use var was while with you".split()
)
_NO_ARGUMENTS = re.compile(r"\S++(?: {3,}|\t| [={(]| :(?!\w)| [-+*/]?= | (?:is|are|was|has|the|version \d))")
_HEREDOC = re.compile(r"""(?<!<)<<-? ?['"]?([A-Za-z_]\w*)""")
_QUOTED = re.compile(r"""\\.|"(?:[^"\\]|\\.)*+"|'[^']*+'|\s#[^\n]*+""", re.S)
_CLOSER = re.compile(r"""['")]""")
_SPAN = re.compile(r"`([^`\n]{3,400}+)`|`[^`\n]*+`")
_SETTING = re.compile(r"""[\w."'-]++(?: ?=|: |:$)|\[[\w. "-]++\]$|- [\w-]++:|[A-Z]{3,10} \S|[\w-]++ [^;]*+[;{]$""")
_STATEMENT = re.compile(
    r"(?:import|from|def|class|const|let|var|function|func|fn|package|public|return|await|async|@\w+|select|create"
    r"|alter|insert|update|delete|drop|grant|pragma|with)\b|[\w.]++\(|<[a-z!?]|>>> |[:=]\w|<\w++>",
    re.I,
)


class Command(NamedTuple):
    text: str  # as written, without its prompt; continuation lines and a here-document are part of it
    program: str  # `git`, also for `sudo /usr/bin/git`; empty for an assignment
    action: str  # the program with its subcommand, if it has them: `git bisect`
    first_line: int
    last_line: int


class Code(NamedTuple):
    role: CodeRole
    commands: list[Command]  # empty unless the role is `commands`


def read_code(block: Block) -> Code:
    """What a code block is for, and the commands in it without prompts, comments or output."""
    language = block.language.strip("{}.").partition(":")[0]
    if is_widget(block.language):
        return Code("widget", [])
    if language in OUTPUTS:
        return Code("output", [])
    lines = block.text.split("\n")
    is_open = language in SHELLS or language in PLAIN or not language
    if is_open and _REPL.match(block.text):
        return Code("source", [])
    if is_open or block.text.startswith("$ "):
        if commands := _commands(lines, block.first_line + block.fenced, trusted=language in SHELLS):
            return Code("commands", commands)
        return Code(_role_by_shape(lines), [])
    return Code("config" if language in CONFIGS else "source", [])


def inline_commands(markdown: str, line: int = 1) -> list[Command]:
    """Code spans that hold a program with its arguments. A bare name or a pointer to `man` is no command."""
    found = []
    for span in _SPAN.findall(markdown) if "`" in markdown else ():
        text = span.strip().removeprefix("$ ")
        if " " in text and not text.startswith("man ") and (command := parse_command(text, line)):
            found.append(command)
    return found


def parse_command(text: str, line: int = 1, *, trusted: bool = False) -> Command | None:
    """`trusted` text is known to be shell. Otherwise it needs a known program, a path to one, or a flag."""
    head = text[:MAX_LINE_CHARS]
    start = _PREFIX.match(head).end()  # type: ignore[union-attr]
    last_line = line + text.count("\n")
    found = _PROGRAM.match(head, start)
    if not found:
        return Command(text, "", "", line, last_line) if trusted and _ASSIGNMENT.match(head) else None
    program = found[1].lower().removesuffix(".exe")
    if program not in KNOWN:
        if program[0].isdigit() or (program in _NOT_PROGRAMS and not (trusted and program in ("for", "if", "while"))):
            return None
        if not (trusted or head.startswith(("sudo ", "./")) or _FLAG.search(head, found.end(), found.end() + 60)):
            return None
    if _NO_ARGUMENTS.match(head, start) and not (program in KNOWN and trusted and "#" in head):
        return None
    subcommand = _SUBCOMMAND.match(head, found.end()) if program in WITH_SUBCOMMANDS else None
    return Command(text, program, f"{program} {subcommand[1]}" if subcommand else program, line, last_line)


def _commands(lines: list[str], first_line: int, trusted: bool) -> list[Command]:
    # Where one line has a prompt, the lines with none are output.
    prompted = any(_prompt_end(line.lstrip()) for line in lines[:3])
    commands: list[Command] = []
    position = misses = 0
    while position < len(lines):
        line = lines[position].strip()
        start = _prompt_end(line) if line else 0
        end = position + 1
        if start or (line and not prompted and not line.startswith(("#", "//", "::"))):
            if command := parse_command(line[start:], first_line + position, trusted=trusted or start > 0):
                end = _command_end(lines, position, command.text)
                if end > position + 1:
                    text = "\n".join([command.text, *lines[position + 1 : end]]).rstrip()
                    command = command._replace(text=text, last_line=first_line + end - 1)
                commands.append(command)
            elif not start:
                misses += 1
                if misses > 1 and not commands:
                    break
                # What follows output is more output, unless it is plainly a command.
                trusted = False
        position = end
    return commands


def _prompt_end(line: str) -> int:
    if line.startswith("> "):
        return 2 if line[2:].partition(" ")[0] in KNOWN else 0
    return found.end() if (found := _PROMPT.match(line)) else 0


def _command_end(lines: list[str], position: int, text: str) -> int:
    """The index after the command's last line."""
    end, limit = position + 1, min(len(lines), position + MAX_COMMAND_LINES)
    while end < limit and (text.endswith(("\\", " |", "&&", " `", " ^")) or _is_more_flags(lines[end])):
        text += "\n" + lines[end].rstrip()
        end += 1
    if "<<" in text and (marker := _HEREDOC.search(text)):
        return next((at + 1 for at in range(end, limit) if lines[at].strip(" \t>") == marker[1]), end)
    if _is_open(text):
        for at in range(end, limit):
            text += "\n" + lines[at]
            if _CLOSER.search(lines[at]) and not _is_open(text):
                more = text.rstrip().endswith("\\")
                return _command_end(lines, at, "\\") if more and limit == len(lines) else at + 1
    return end


def _is_more_flags(line: str) -> bool:
    return line.startswith(("  ", "\t")) and _FLAG.match(" " + line.lstrip()) is not None


def _is_open(text: str) -> bool:
    """True inside a quote or round brackets."""
    if ("'" not in text and '"' not in text and "(" not in text) or len(text) > MAX_LINE_CHARS:
        return False
    rest = _QUOTED.sub("", text)
    return "'" in rest or '"' in rest or rest.count("(") > rest.count(")")


def _role_by_shape(lines: list[str]) -> CodeRole:
    sample = [text[:200] for line in lines[:12] if (text := line.strip()) and not text.startswith(("#", "//", "}"))]
    if not sample:
        return "output"
    if _STATEMENT.match(sample[0]):
        return "source"
    return "config" if 2 * sum(bool(_SETTING.match(line)) for line in sample) > len(sample) else "output"
