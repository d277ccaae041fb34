"""One author's host, account or process, turned into a named input. Every substitution is recorded."""

import re
from collections import Counter
from collections.abc import Callable
from functools import lru_cache

from amem.skills.gate.sources import CleanNote

_NAME = r"[A-Za-z][\w.-]{1,60}+"
_DOMAIN = r"(?:[a-z0-9-]{1,63}+\.){1,5}[a-z]{2,12}(?![\w-]|\.[a-z])"
_ADDRESS = r"\d{1,3}(?:\.\d{1,3}){3}"
# Group names become the placeholders' names.
_PATTERNS = tuple(
    re.compile(pattern)
    for pattern in (
        rf"\b(?:ssh|scp|sftp|rsync|ssh-copy-id|mosh)\b[^\n|]{{0,200}}? (?P<user>{_NAME})@"
        rf"(?P<host>{_DOMAIN}|{_ADDRESS}|[a-z][\w-]{{1,40}}+)",
        rf"(?<![\w.=v-])(?P<host>{_ADDRESS})(?![\w.]|/\d)",
        rf"(?<![\w.:/<>-])(?P<email>[\w.+-]{{1,60}}+@{_DOMAIN})(?!:)",
        rf"(?<![\w.])/(?:Users|home)/(?P<user>{_NAME})/",
        r"(?<![\w.@-])(?P<domain>(?:[\w-]{1,63}+\.)?(?:example|(?:my|your)-?(?:domain|site))\.(?:com|org|net))\b",
        rf"(?:--domains?[ =]|\b(?:certbot|acme\.sh)\b[^\n|]{{0,200}}? -d )(?P<domain>{_DOMAIN})",
        r"\b(?:kill(?: -\w+)?|lsof -p|ps -p|strace -p) (?P<pid>\d{3,7})\b",
    )
)
_EVERYONES = re.compile(
    r"127\..*|0\.0\.0\.0|255\..*|8\.8\.[48]\.[48]|1\.[01]\.[01]\.1|169\.254\..*|localhost|root|git|runner|node"
    r"|linuxbrew|Shared|git@.*|.*noreply.*"
)
# With more, the values are the subject, as in a table of addresses.
_MOST_OF_A_KIND = 3


class Placeholders:
    """The same role has the same name in every note."""

    def __init__(self) -> None:
        self.values: dict[str, list[str]] = {}
        self._names: dict[CleanNote, dict[tuple[str, str], str]] = {}

    def put_in(self, code: str, note: CleanNote) -> str:
        if note not in self._names:
            self._names[note] = _names("\n".join(block.text for block in note.blocks if block.kind == "code"))
        for (_, value), name in self._names[note].items():
            if value in code and value not in self.values.setdefault(name, []):
                self.values[name].append(value)
        return _replaced(code, lambda kind, value: self._names[note].get((kind, value), value))


@lru_cache(maxsize=2000)
def generalised(code: str) -> str:
    """For telling whether two commands are the same but for their authors' hosts and accounts."""
    return _replaced(code, lambda kind, _: f"<{kind}>")


def _names(code: str) -> dict[tuple[str, str], str]:
    """A value is replaced in all of a note's code or in none of it."""
    found: dict[tuple[str, str], None] = {}
    rest = _replaced(code, lambda kind, value: found.setdefault((kind, value)) or f"<{kind}>")
    names, counts = {}, Counter[str]()
    for kind, value in found:
        if counts[kind] < _MOST_OF_A_KIND and not _EVERYONES.fullmatch(value) and value not in rest:
            counts[kind] += 1
            names[kind, value] = f"<{kind}-{counts[kind]}>" if counts[kind] > 1 else f"<{kind}>"
    return names


def _replaced(code: str, name: Callable[[str, str], str]) -> str:
    def named(found: re.Match[str]) -> str:
        text, at = "", found.start()
        for kind, value in found.groupdict().items():
            text, at = text + found.string[at : found.start(kind)] + name(kind, value), found.end(kind)
        return text + found.string[at : found.end()]

    for pattern in _PATTERNS:
        code = pattern.sub(named, code)
    return code
