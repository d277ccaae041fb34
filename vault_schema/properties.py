"""The YAML block at the top of a note."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from vault_schema.text import FormatError
from vault_schema.yaml_text import dump_yaml, load_yaml

MAX_PROPERTIES_CHARS = 256 * 1024
# The library's own pattern also takes `----`, which Obsidian does not, and drops blank lines, which shifts lines.
# The dashes come before the test for a line's start, which lets the search skip ahead to them.
_BOUNDARY = re.compile(r"---(?<![^\n]---)[ \t]*(?:\n|\Z)")


@dataclass(frozen=True, slots=True)
class SplitText:
    properties: dict[str, Any]
    block: str  # the YAML as written
    body: str
    body_line: int  # the line of the file on which the body starts
    error: FormatError | None = None


def split_block(text: str) -> tuple[str, str] | None:
    """The YAML as written and the body, or None for a text that does not start with a closed block."""
    if not _BOUNDARY.match(text):
        return None
    from frontmatter.default_handlers import YAMLHandler

    try:
        return YAMLHandler(_BOUNDARY).split(text)
    except ValueError:
        return None


def split_document(text: str) -> SplitText:
    """Properties and body. Broken properties give an `error` and no properties; the body is always kept."""
    parts = split_block(text)
    if parts is None:
        return SplitText({}, "", text, 1)
    block, body = parts
    body_line = block.count("\n") + 3
    try:
        if len(block) > MAX_PROPERTIES_CHARS:
            raise FormatError(f"the properties are longer than {MAX_PROPERTIES_CHARS:,} characters", 2)
        properties = load_yaml(block, first_line=2)
    except FormatError as error:
        return SplitText({}, block, body, body_line, error)
    if properties is not None and not isinstance(properties, dict):
        return SplitText({}, block, body, body_line, FormatError("the properties are not `name: value` pairs", 2))
    return SplitText(properties or {}, block, body, body_line)


def render_document(properties: Mapping[str, Any], body: str) -> str:
    return f"---\n{dump_yaml(dict(properties))}---\n{body}" if properties else body


def find_property(properties: Mapping[str, Any], *names: str) -> Any:
    """The value of the first of `names` that has one, whatever the key's letter case or separators."""
    found = find_properties(properties, *names)
    return found[0] if found else None


def find_properties(properties: Mapping[str, Any], *names: str) -> list[Any]:
    """The values of all those of `names` that have one, in that order."""
    return [properties[key] for key in _keys_named(tuple(filter(properties.get, properties)), names)]


@lru_cache(maxsize=1024)
def _keys_named(keys: tuple[str, ...], names: tuple[str, ...]) -> list[str]:
    """Most notes of a vault have the same keys."""
    written = {_plain_key(key): key for key in reversed(keys)}
    return [written[key] for key in map(_plain_key, names) if key in written]


def _plain_key(key: str) -> str:
    return key.lower().replace("_", "").replace("-", "").replace(" ", "")
