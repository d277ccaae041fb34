"""One author's host, account or process, turned into a named input. Every substitution is recorded."""

import re
from collections import Counter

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
        self._names: dict[tuple[str, str, str], str] = {}
        self._counts: Counter[tuple[str, str]] = Counter()

    def put_in(self, code: str, note: str) -> str:
        for pattern in _PATTERNS:
            for found in reversed(self._named(pattern, code, note)):
                code = code[: found[0]] + found[2] + code[found[1] :]
        return code

    def _named(self, pattern: re.Pattern[str], code: str, note: str) -> list[tuple[int, int, str]]:
        named = ((m, kind) for m in pattern.finditer(code) for kind in pattern.groupindex)
        return [(*m.span(kind), name) for m, kind in named if (name := self._name(note, kind, m[kind]))]

    def _name(self, note: str, kind: str, value: str) -> str | None:
        if (note, kind, value) not in self._names:
            if _EVERYONES.fullmatch(value) or self._counts[note, kind] == _MOST_OF_A_KIND:
                return None
            self._counts[note, kind] += 1
            count = self._counts[note, kind]
            name = self._names[note, kind, value] = f"<{kind}-{count}>" if count > 1 else f"<{kind}>"
            self.values[name] = list(dict.fromkeys([*self.values.get(name, []), value]))
        return self._names[note, kind, value]
