"""What the keyword index holds of a note.

The FTS table keeps no copy of the text, so a row is deleted by giving these same values again.
Raise INDEX_VERSION with any change here.
"""

import re

from vault_schema.note import file_stem

SCHEMA = (
    "create virtual table fulltext using fts5"
    "(title, tags, body, content='', tokenize='porter unicode61 remove_diacritics 2');"
)
COLUMNS = "title, tags, body"
_UNSPACED = re.compile(r"([\u1100-\u11ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff])")


def searchable(text: str) -> str:
    """FTS5 finds no word inside Chinese, Japanese or Korean text, so each character is a token; query by phrase."""
    return text if text.isascii() else _UNSPACED.sub(r" \1 ", text)


def columns(path: str, title: str, aliases: list[str], tags: list[str], body: str) -> tuple[str, ...]:
    names = dict.fromkeys([title, file_stem(path), *aliases])
    return searchable("\n".join(names)), searchable(" ".join(tags)), searchable(body)
