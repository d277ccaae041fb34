"""What the keyword index holds of a note.

The FTS table keeps no copy of the text, so a row is deleted by giving these same values again.
Raise INDEX_VERSION with any change here or in vault_schema.folding.
"""

import re
from functools import lru_cache
from typing import Any

from vault_schema.folding import NOT_ASCII, UNSPACED, fold, spell_symbols
from vault_schema.note import LOST_PROPERTY, RELATED_PROPERTY, file_stem

TOKENIZER = "porter unicode61 remove_diacritics 2"
SCHEMA = f"create virtual table fulltext using fts5(title, tags, body, content='', tokenize='{TOKENIZER}');"
COLUMNS = "title, tags, body"
# These have a column of their own, only set the look, or are amem's list of other notes.
_UNSEARCHED_PROPERTIES = frozenset(
    {"title", "tags", "aliases", "cssclass", "cssclasses", RELATED_PROPERTY, LOST_PROPERTY}
)


def searchable(text: str) -> str:
    """FTS5 finds no word inside Chinese, Japanese or Korean text, so each character is a token; query by phrase."""
    text = spell_symbols(text)
    return text if text.isascii() else NOT_ASCII.sub(lambda run: _spaced(run[0]), text)


@lru_cache(maxsize=2000)
def _spaced(text: str) -> str:
    return re.sub(f"[{UNSPACED}]+", lambda run: f" {' '.join(run[0])} ", fold(text))


def columns(
    path: str, title: str, aliases: list[str], tags: list[str], properties: dict[str, Any], body: str
) -> tuple[str, ...]:
    names = dict.fromkeys([title, file_stem(path), *aliases])
    text = f"{property_values(properties)}\n{body}"
    return searchable("\n".join(names)), searchable(" ".join(tags)), searchable(text)


def is_searched_property(name: str) -> bool:
    return name.lower() not in _UNSEARCHED_PROPERTIES and not name.startswith("excalidraw-")


def property_values(properties: dict[str, Any]) -> str:
    """Without the names, which most notes of a vault share."""
    return _values([value for name, value in properties.items() if is_searched_property(name)])


def _values(value: Any) -> str:
    if isinstance(value, str):
        return value
    return "\n".join(map(_values, value.values() if isinstance(value, dict) else value))
