"""Which files amem reads and what it takes them for, from its config and from Obsidian's settings."""

import fnmatch
import json
import re
from datetime import date
from pathlib import Path
from typing import Any, Literal

from amem.errors import AmemError
from amem.home.files import read_text
from amem.home.home import Home
from vault_schema.daily_format import date_in, format_pattern
from vault_schema.dates import is_day_first
from vault_schema.links import fold_path
from vault_schema.note import Note
from vault_schema.stamp import read_stamp
from vault_schema.yaml_text import as_text

# Only `note` can count towards a skill. A `pack` is amem's own digest: searchable, but no recurrence.
Kind = Literal["note", "daily", "template", "pack"]
# Stamps of files that are neither searched nor counted.
OUTPUT_STAMPS = frozenset({"draft", "pack-index", "pack-log", "reference", "research", "skill", "suggestions"})
DRAFTS_FOLDER = "skill-drafts"
SUGGESTIONS_FILE = "Suggestions.md"
_PERIODS = ("daily", "weekly", "monthly", "quarterly", "yearly")
_LONGEST_SETTING = 200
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
        daily = settings / "daily-notes.json"
        self.day_first = is_day_first(config.date_format or _setting(daily, "format", str))
        periods = _periodic_settings(settings)
        formats = [format_pattern(period["folder"], period["format"]) for period in periods if period["format"]]
        self._periodic = [re.compile(pattern) for pattern in formats]
        self._template_files = sorted(f"{fold_path(p['template']).strip('/').removesuffix('.md')}.md" for p in periods)
        known = [patterns, self._templates, self._template_files, formats]
        self.fingerprint = json.dumps([str(home.vault), *known, self._output, self.day_first])

    def is_excluded(self, path: str) -> bool:
        return bool(self._excluded) and any(pattern.search(fold_path(path)) for pattern in self._excluded)

    def kind(self, note: Note) -> Kind | None:
        """None for amem's own drafts, suggestions and source lists, which stay out of the index."""
        stamp = read_stamp(note.text)
        if (
            (stamp and stamp.kind in OUTPUT_STAMPS)
            or note.path.startswith(f"{self._output}/{DRAFTS_FOLDER}/")
            or note.path == f"{self._output}/{SUGGESTIONS_FILE}"
            or note.text.startswith("# Research Sources\n\n> Distilled from")
        ):
            return None
        if stamp or note.properties.get("type") == "topic-research":
            return "pack"
        folded = fold_path(note.path)
        is_set_as_template = folded.startswith(self._templates) or folded in self._template_files
        if is_set_as_template or note.templated or _TEMPLATE_FOLDER.search(folded):
            return "template"
        # Many vaults are shared without their settings, and a name that is only a date says enough.
        return "daily" if self._periodic_match(note.path) or _DAILY_NAME.fullmatch(note.stem.lower()) else "note"

    def daily_date(self, path: str) -> date | None:
        """The day that a daily note's path names, by Obsidian's settings."""
        return date_in(found) if (found := self._periodic_match(path)) else None

    def _periodic_match(self, path: str) -> re.Match[str] | None:
        return next(filter(None, (pattern.fullmatch(fold_path(path)) for pattern in self._periodic)), None)


def is_note_name(path: str) -> bool:
    return path[-3:].lower() == ".md"


def _setting(file: Path, key: str, expected: type) -> Any:
    try:
        value = json.loads(read_text(file)).get(key)
    except (AmemError, ValueError, AttributeError, RecursionError):
        value = None
    return value if isinstance(value, expected) else expected()


def _periodic_settings(settings: Path) -> list[dict[str, str]]:
    """The folder, format and template of daily notes, and of each period that the Periodic Notes plugin has."""
    keys = ("folder", "format", "template")
    daily = {key: _setting(settings / "daily-notes.json", key, str) for key in keys}
    plugin = settings / "plugins/periodic-notes/data.json"
    periods = [daily, *(_setting(plugin, name, dict) for name in _PERIODS if plugin.exists())]
    return [{key: as_text(period.get(key))[:_LONGEST_SETTING] for key in keys} for period in periods]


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
