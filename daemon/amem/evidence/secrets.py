"""Credentials in text, found offline by their shape. A finding never holds the value."""

import re
from typing import NamedTuple

from vault_schema.text import LineMap

_TOKENS = {
    "ANTHROPIC_API_KEY": r"sk-ant-[\w-]{20,}",
    "OPENAI_API_KEY": r"sk-(?:proj-|svcacct-)?[\w-]{32,}",
    "GITHUB_TOKEN": r"gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{40,}",
    "AWS_ACCESS_KEY_ID": r"(?:AKIA|ASIA)[A-Z0-9]{16}",
    "GOOGLE_API_KEY": r"AIza[\w-]{35}",
    "HF_TOKEN": r"hf_[A-Za-z0-9]{30,}",
    "SLACK_TOKEN": r"xox[abeprs]-[\w-]{20,}",
}
_PATTERN = re.compile(r"(?<![\w-])(?:" + "|".join(f"(?P<{key}>{shape})" for key, shape in _TOKENS.items()) + ")")
_PLACEHOLDER = re.compile(r"example|x{6}|your", re.I)


class Secret(NamedTuple):
    start: int
    end: int
    line: int
    key: str  # a name for it, as in `vault get KEY`


def find_secrets(text: str, first_line: int = 1) -> list[Secret]:
    matches = [found for found in _PATTERN.finditer(text) if not _PLACEHOLDER.search(found[0])]
    lines = LineMap(text if matches else "", first_line)
    return [Secret(found.start(), found.end(), lines.line(found.start()), found.lastgroup or "") for found in matches]


def has_secret(text: str) -> bool:
    return bool(find_secrets(text))


def redact(text: str) -> str:
    """The text with `$(vault get KEY)` in place of each secret. Line numbers stay true."""
    pieces, position = [], 0
    for secret in find_secrets(text):
        pieces += [text[position : secret.start], f"$(vault get {secret.key})"]
        pieces.append("\n" * text.count("\n", secret.start, secret.end))
        position = secret.end
    return "".join(pieces) + text[position:]
