"""How a note does its job, as terms. Authors word one job differently, but they run the same things."""

import re
from collections.abc import Iterator

from amem.skills.find.commands import Command, parse_command
from amem.skills.find.programs import EVERYDAY, ROUTINE

ACTION = "$"  # leads the term of a program and its subcommand: `$git bisect`
DETAIL = "+"  # leads that of a telling flag or a name in code: `+git reset --soft`, `+proxy_pass`
INSTALL = f"{ACTION}install "
BELOW_WORDS = "0"  # both sort before this, and so before every word
COMMAND_CHARS = 200
_FLAGS_READ = 2
_PACKAGE = re.compile(r" (?:install|add|i|enable|start|restart|reload)(?: -\S++)*+ ['\"]?([a-z][\w-]++)(?!/)")
_JOINT = re.compile(r" (?:\|\|?|&&|-exec) ++(?:xargs(?: [-\d{]\S*+)*+ ++)?")
# Every use of a program has its `-i` or `-f`.
_TELLING_FLAG = re.compile(r" (-[A-Z]\b|--(?!help|version|verbose|force|all|name|yes|global)[a-z][a-z-]++)")
_CODE_NAME = re.compile(r"\b[a-z]{2,}+(?:_[a-z]{2,}+)++\b")  # in capitals, it is a variable to fill in


def command_terms(command: Command) -> Iterator[str]:
    """Of each part of a pipeline."""
    first, *later = _JOINT.split(command.text[:COMMAND_CHARS])
    yield from _part_terms(command, first)
    for text in later:
        if part := parse_command(text):
            yield from _part_terms(part, text)


def code_names(token: str) -> list[str]:
    return [DETAIL + name for name in _CODE_NAME.findall(token)] if "_" in token else []


def _part_terms(command: Command, text: str) -> list[str]:
    # Installing and starting are told by the package, whichever manager does it.
    if command.action != command.program != "git" and (package := _PACKAGE.search(text)):
        return [INSTALL + package[1]]
    if not command.program or command.program in EVERYDAY or command.action in ROUTINE:
        return []
    flags = _TELLING_FLAG.findall(text)[:_FLAGS_READ]
    return [ACTION + command.action, *(f"{DETAIL}{command.action} {flag}" for flag in flags)]
