"""Which files amem reads and what it takes them for, from its config and from Obsidian's settings."""

import fnmatch
import json
import re
from pathlib import Path
from typing import Any, Literal

from amem.errors import AmemError
from amem.home.files import read_text
from amem.home.home import Home
from vault_schema.dates import is_day_first
from vault_schema.links import fold_path
from vault_schema.note import Note
from vault_schema.stamp import read_stamp

# Only `note` can count towards a skill. A `pack` is amem's own digest: searchable, but no recurrence.
Kind = Literal["note", "daily", "template", "pack"]
# Stamps of files that are neither searched nor counted.
OUTPUT_STAMPS = frozenset({"draft", "pack-index", "pack-log", "reference", "research", "skill", "suggestions"})
DRAFTS_FOLDER = "skill-drafts"
_TEMPLATE_FOLDER = re.compile(r"(?:^|/)[\W\d_]*(?:templates?|templater|模板|템플릿|szablony|modèles|vorlagen)/")
_DAILY_NAME = re.compile(
    r"(?:[^\W\d]{2,12},? )?"
    r"(?:\d{4}[-._ 年]?\d\d?[-._ 月]?\d\d?日?|\d\d?[-._]\d\d?[-._]\d{4}|\d{4}-w\d\d"
    r"|[a-z]{3,9} \d\d?(?:st|nd|rd|th)?,? \d{4})"
    r"(?:[-_, (]+(?:mon|tue|wed|thu|fri|sat|sun|星期|周)\w{0,6}\)?)?"
)


class Rules:
    def __init__(self, home: Home) -> None:
        config = home.config
        settings = home.vault / config.obsidian_folder
        ignored = _setting(settings / "app.json", "userIgnoreFilters", list)
        template_folders = (
            _setting(settings / "templates.json", "folder", str),
            _setting(settings / "plugins/templater-obsidian/data.json", "templates_folder", str),
        )
        patterns = [_exclusion(home, entry) for entry in config.exclude]
        patterns += [_obsidian_filter(entry) for entry in ignored if isinstance(entry, str) and entry.strip("/ ")]
        self._excluded = [re.compile(pattern, re.I) for pattern in patterns]
        self._templates = tuple(fold_path(name).strip("/") + "/" for name in template_folders if name.strip("/"))
        self._output = config.output.strip("/")
        self.day_first = is_day_first(config.date_format or _setting(settings / "daily-notes.json", "format", str))
        self.fingerprint = json.dumps([str(home.vault), patterns, self._templates, self._output, self.day_first])

    def is_excluded(self, path: str) -> bool:
        return bool(self._excluded) and any(pattern.search(fold_path(path)) for pattern in self._excluded)

    def kind(self, note: Note) -> Kind | None:
        """None for amem's own drafts, suggestions and source lists, which stay out of the index."""
        stamp = read_stamp(note.text)
        if (
            (stamp and stamp.kind in OUTPUT_STAMPS)
            or note.path.startswith(f"{self._output}/{DRAFTS_FOLDER}/")
            or note.path == f"{self._output}/Suggestions.md"
            or note.text.startswith("# Research Sources\n\n> Distilled from")
        ):
            return None
        if stamp or note.properties.get("type") == "topic-research":
            return "pack"
        folded = fold_path(note.path)
        if note.templated or folded.startswith(self._templates) or _TEMPLATE_FOLDER.search(folded):
            return "template"
        return "daily" if _DAILY_NAME.fullmatch(note.stem.lower()) else "note"


def is_note_name(path: str) -> bool:
    return path[-3:].lower() == ".md"


def _setting(file: Path, key: str, expected: type) -> Any:
    try:
        value = json.loads(read_text(file)).get(key)
    except (AmemError, ValueError, AttributeError, RecursionError):
        value = None
    return value if isinstance(value, expected) else expected()


def _exclusion(home: Home, entry: str) -> str:
    path = Path(entry.replace("\\", "/")).expanduser()
    if path.is_absolute() and path.resolve().is_relative_to(home.vault):
        path = path.resolve().relative_to(home.vault)
    name = fold_path(path.as_posix().strip("/"))
    literal = rf"{re.escape(name)}(?:/|\.md$|$)"
    anywhere = name.removeprefix("**/")
    return (
        f"^(?:{literal}|{'|'.join(fnmatch.translate(glob) for glob in (name, f'{name}/*', anywhere, f'{anywhere}/*'))})"
    )


def _obsidian_filter(entry: str) -> str:
    if len(entry) > 2 and entry[0] == entry[-1] == "/":
        try:
            return re.compile(entry[1:-1]).pattern
        except re.error:
            pass
    return "^" + re.escape(fold_path(entry))
