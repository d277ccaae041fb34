"""Which files amem reads and what it takes them for, from its config and from Obsidian's settings."""

import fnmatch
import json
import re
import unicodedata
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import Literal

from amem.home.home import Home
from amem.home.paths import expanded, real_path
from amem.vault.obsidian_settings import (
    APP,
    DAILY,
    FILTERS,
    PERIODIC,
    PERIODS,
    SETTINGS_FILES,
    TEMPLATER,
    TEMPLATES,
    ObsidianSettings,
    is_pattern,
    javascript_pattern,
)
from vault_schema.boards import is_canvas_name, is_drawing
from vault_schema.daily_format import date_in, format_pattern
from vault_schema.dates import is_day_first
from vault_schema.links import fold_path
from vault_schema.note import Note
from vault_schema.stamp import read_stamp
from vault_schema.yaml_text import as_text

# Only `note` can count towards a skill. A `pack` is amem's own digest: searchable, but no recurrence.
Kind = Literal["note", "daily", "template", "pack", "canvas", "drawing"]
# They are searched, and nothing is derived from them.
BOARD_KINDS = ("canvas", "drawing")
# Stamps of files that are neither searched nor counted.
OUTPUT_STAMPS = frozenset({"draft", "pack-index", "pack-log", "reference", "research", "skill", "suggestions"})
DRAFTS_FOLDER = "skill-drafts"
SUGGESTIONS_FILE = "Suggestions.md"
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
        settings = ObsidianSettings(home)
        self.problems, self.blocker = settings.problems, settings.blocker
        ignored = [entry for entry in settings.get(APP, FILTERS) if entry.strip("/ ")]
        template_folders = (settings.get(TEMPLATES, "folder"), settings.get(TEMPLATER, "templates_folder"))
        patterns = (
            [""] if self.blocker else [pattern for entry in config.exclude for pattern in _exclusion(home, entry)]
        )
        patterns += [f"^{re.escape(fold_path(entry))}" for entry in ignored if not is_pattern(entry)]
        self._excluded = [re.compile(pattern, re.I) for pattern in patterns]
        self._javascript = list(filter(is_pattern, ignored))
        self._templates = tuple(fold_path(name).strip("/") + "/" for name in template_folders if name.strip("/"))
        self._output = config.output.strip("/")
        self.day_first = is_day_first(config.date_format or settings.get(DAILY, "format"))
        periods = _periodic_settings(settings)
        formats = [format_pattern(period["folder"], period["format"]) for period in periods if period["format"]]
        self._periodic = [re.compile(pattern) for pattern in formats]
        self._template_files = sorted(f"{fold_path(p['template']).strip('/').removesuffix('.md')}.md" for p in periods)
        known = [patterns + self._javascript, self._templates, self._template_files, formats, home.false_alarms]
        self.fingerprint = json.dumps([str(home.vault), *known, self._output, self.day_first])

    def is_excluded(self, path: str) -> bool:
        if self._excluded and any(pattern.search(fold_path(path)) for pattern in self._excluded):
            return True
        return bool(self._javascript) and any(_matches(entry, path) for entry in self._javascript)

    def kind(self, note: Note) -> Kind | None:
        """None for amem's own drafts, suggestions and source lists, which stay out of the index."""
        if is_canvas_name(note.path):
            return "canvas"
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
        if is_drawing(note):
            return "drawing"
        # Many vaults are shared without their settings, and a name that is only a date says enough.
        return "daily" if self._periodic_match(note.path) or _DAILY_NAME.fullmatch(note.stem.lower()) else "note"

    def daily_date(self, path: str) -> date | None:
        """The day that a daily note's path names, by Obsidian's settings."""
        return date_in(found) if (found := self._periodic_match(path)) else None

    def _periodic_match(self, path: str) -> re.Match[str] | None:
        return next(filter(None, (pattern.fullmatch(fold_path(path)) for pattern in self._periodic)), None)


def is_note_name(path: str) -> bool:
    return path[-3:].lower() == ".md"


def is_indexed_name(path: str) -> bool:
    return is_note_name(path) or is_canvas_name(path)


def _periodic_settings(settings: ObsidianSettings) -> list[dict[str, str]]:
    """The folder, format and template of daily notes, and of each period that the Periodic Notes plugin has."""
    keys = SETTINGS_FILES[DAILY]
    daily = {key: settings.get(DAILY, key) for key in keys}
    periods = [daily, *filter(None, (settings.get(PERIODIC, name) for name in PERIODS))]
    return [{key: as_text(period.get(key))[:_LONGEST_SETTING] for key in keys} for period in periods]


def _exclusion(home: Home, entry: str) -> Iterator[str]:
    """`~backup` may be a folder in the vault as well as a user's home, so both readings count."""
    paths = [Path(entry.replace("\\", "/"))]
    if expanded(paths[0]).is_absolute() and (place := real_path(paths[0])).is_relative_to(home.vault):
        paths.append(place.relative_to(home.vault))
    for path in paths:
        name = fold_path(path.as_posix().strip("/"))
        anywhere = name.removeprefix("**/")
        globs = "|".join(fnmatch.translate(glob) for glob in (name, f"{name}/*", anywhere, f"{anywhere}/*"))
        yield rf"^(?:{re.escape(name)}(?:/|\.md$|$)|{globs})"


def _matches(entry: str, path: str) -> bool:
    """Obsidian composes a path's accents; a pattern that was pasted may not have."""
    pattern, printable = javascript_pattern(entry), path.encode("utf-8", "replace").decode()
    return pattern is None or any(pattern.find(unicodedata.normalize(form, printable)) for form in ("NFC", "NFD"))
