"""What the keyword index holds of a note.

The FTS table keeps no copy of the text, so a row is deleted by giving these same values again.
Raise INDEX_VERSION with any change here or in vault_schema.folding.
"""

import re
from functools import cache

from vault_schema.folding import UNSPACED, fold, spell_symbols
from vault_schema.note import file_stem

TOKENIZER = "porter unicode61 remove_diacritics 2"
SCHEMA = f"create virtual table fulltext using fts5(title, tags, body, content='', tokenize='{TOKENIZER}');"
COLUMNS = "title, tags, body"


@cache
def _unspaced_run() -> re.Pattern[str]:
    return re.compile(f"[{UNSPACED}]+")


def searchable(text: str) -> str:
    """FTS5 finds no word inside Chinese, Japanese or Korean text, so each character is a token; query by phrase."""
    text = spell_symbols(text)
    if text.isascii():
        return text
    return _unspaced_run().sub(lambda run: f" {' '.join(run[0])} ", fold(text))


def columns(path: str, title: str, aliases: list[str], tags: list[str], body: str) -> tuple[str, ...]:
    names = dict.fromkeys([title, file_stem(path), *aliases])
    return searchable("\n".join(names)), searchable(" ".join(tags)), searchable(body)
