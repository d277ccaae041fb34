"""The text of a canvas (jsoncanvas.org) or an Excalidraw drawing, line for line, so that citations lead to the file."""

import json
import re
from collections import defaultdict
from dataclasses import replace

from vault_schema.note import Note, is_private
from vault_schema.text import FormatError, LineMap

# A text card, the label of a group or an edge, or the address of a link card. A file card has no text of its own.
_CARD_TEXT = re.compile(r'"(?:text|label|url)"\s*+:\s*+("(?:[^"\\\n]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*+")')
_LINE_END = r" \n "
_DRAWING_TEXT = re.compile(r"^#{1,2} (?:Excalidraw Data|Text Elements)[ \t]*$", re.M)
_DRAWING_DATA = re.compile(r"^#{1,2} (?:Element Links|Embedded Files|Drawing)[ \t]*$", re.M | re.I)
_DRAWING_MARKUP = re.compile(
    r"^==.{0,10}Switch to EXCALIDRAW VIEW.*|^%%[ \t]*$|%%\*\*\*>>>.{0,500}?<<<\*\*\*%%| ?\^[\w!-]{4,40}[ \t]*$", re.M
)


def is_canvas_name(path: str) -> bool:
    return path[-7:].lower() == ".canvas"


def parse_canvas(path: str, text: str) -> Note:
    """Each card stands on the line of the file that holds it, and the other lines are empty."""
    lines = LineMap(text, 1)
    cards = defaultdict(list)
    for found in _CARD_TEXT.finditer(text):
        card = json.loads(found[1], strict=False).encode("utf-8", "replace").decode()
        cards[lines.line(found.start(1))].append(_LINE_END.join(filter(str.strip, card.splitlines())))
    body = "".join(f"{_LINE_END.join(cards.get(line, ()))}\n" for line in range(1, max(cards, default=0) + 1))
    return Note(
        path=path,
        text=body,
        body=body,
        body_line=1,
        properties={},
        title=path.rpartition("/")[2].rpartition(".")[0],
        tags=[],
        aliases=[],
        links=[],
        private=is_private(text),
        templated=False,
        error=_json_error(text),
    )


def _json_error(text: str) -> FormatError | None:
    try:
        json.loads(text if text.strip() else "{}")
    except json.JSONDecodeError as error:
        return FormatError(f"invalid JSON: {error.msg}", error.lineno)
    except (ValueError, RecursionError):
        return FormatError("invalid JSON", 1)
    return None


def is_drawing(note: Note) -> bool:
    return "excalidraw-plugin" in note.properties or note.path[-14:].lower() == ".excalidraw.md"


def without_drawing_data(note: Note) -> Note:
    """Only what its owner wrote: without the plugin's banner, headings and ids, and without the shapes."""
    opening = _DRAWING_TEXT.search(note.body)
    data = _DRAWING_DATA.search(note.body, opening.end() if opening else 0)
    body = _DRAWING_MARKUP.sub("", _DRAWING_TEXT.sub("", note.body[: data.start() if data else None]))
    return replace(note, text=note.text.removesuffix(note.body) + body, body=body)
