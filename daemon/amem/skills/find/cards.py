"""A note in one line, for a judge to read: its title, origin, headings and first commands."""

from collections.abc import Iterable

from amem.skills.find.programs import EVERYDAY
from amem.skills.find.steps import Procedure
from amem.text.words import words
from amem.vault.index import Entry
from vault_schema.markdown import plain_text
from vault_schema.note import file_stem
from vault_schema.text import squeeze

_TITLE_BYTES = 110
_FOLDER_BYTES = 40
_HEADINGS_BYTES = 150
_COMMANDS_BYTES = 110
_ITEM_BYTES = 45


def card_text(entry: Entry, title: str, procedure: Procedure, origin: str) -> str:
    """It changes only when the note's subject or outline may have. The folder is added when it is shown."""
    name = file_stem(entry.path)
    if not set(words(title)) <= set(words(name)):
        name = title if len(words(title)) >= len(words(name)) - 1 else f"{name}: {title}"
    headings = [block.text for block in procedure.blocks if block.kind == "heading" and block.text != entry.title]
    listed = (step.text for step in procedure.steps if step.kind == "listed")
    prose = (block.text for block in procedure.blocks if block.kind in ("paragraph", "item"))
    if len(headings) > 1:
        outline = _fitting(map(plain_text, headings[:12]), _HEADINGS_BYTES, _ITEM_BYTES)
    elif not (outline := _fitting(map(plain_text, listed), _HEADINGS_BYTES, _ITEM_BYTES)):
        outline = _cut(plain_text(next(prose, "")[:400]), _HEADINGS_BYTES)
    commands = (command.text for command in procedure.commands if command.program not in EVERYDAY)
    languages = (block.language or "code" for block in procedure.blocks if block.kind == "code")
    if shown := _fitting(commands, _COMMANDS_BYTES, _ITEM_BYTES):
        code = f"$ {shown}"
    else:
        shown = _fitting(languages, _ITEM_BYTES, _ITEM_BYTES)
        code = f"[{shown}]" if shown else ""
    return " | ".join(filter(None, [_cut(name, _TITLE_BYTES), origin, outline, code]))


def shown_card(path: str, card: str) -> str:
    folders = path.split("/")[:-1][-2:]
    return "".join(f"{_cut(folder, _FOLDER_BYTES)}/" for folder in folders) + card


def _fitting(items: Iterable[str], limit: int, item_limit: int) -> str:
    kept: dict[str, None] = {}
    for item in items:
        if (cut := _cut(item, item_limit)) not in kept and cut != "…":
            limit -= len(cut.encode("utf-8", "replace")) + 2
            if limit < 0:
                break
            kept[cut] = None
    return "; ".join(kept)


def _cut(text: str, limit: int) -> str:
    """Never inside a run of ASCII, so that a secret is either whole, and can be found, or absent."""
    text = squeeze(text[: limit * 4])
    data = text.encode("utf-8", "replace")
    if len(data) <= limit:
        return text
    kept = data[:limit].decode("utf-8", "ignore")
    while kept and kept[-1].isascii() and kept[-1] != " ":
        kept = kept[:-1]
    return f"{kept.rstrip()}…"
