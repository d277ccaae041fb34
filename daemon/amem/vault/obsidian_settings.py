"""Obsidian's settings. A file that cannot be read counts as it last stood, which the home remembers."""

import json
import re
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from amem.errors import Problem
from amem.home.files import is_evicted, load_record, read_bytes, save_record
from amem.home.home import Home
from vault_schema.text import FormatError, decode

if TYPE_CHECKING:
    from regress import Regex

APP, DAILY, TEMPLATES = "app.json", "daily-notes.json", "templates.json"
TEMPLATER, PERIODIC = "plugins/templater-obsidian/data.json", "plugins/periodic-notes/data.json"
FILTERS = "userIgnoreFilters"
PERIODS = ("daily", "weekly", "monthly", "quarterly", "yearly")
# The keys that amem reads in each file, with their types.
SETTINGS_FILES: dict[str, dict[str, type]] = {
    APP: {FILTERS: list},
    DAILY: {"folder": str, "format": str, "template": str},
    TEMPLATES: {"folder": str},
    TEMPLATER: {"templates_folder": str},
    PERIODIC: dict.fromkeys(PERIODS, dict),
}
_STRING = r'"(?:[^"\\\n]|\\.)*+"'
_FILTER_LIST = re.compile(rf'"{FILTERS}"\s*+:\s*+\[((?:{_STRING}|[^\]"])*+)')
_WITHHELD = "Until then every note is withheld, and nothing is written or withdrawn"


class ObsidianSettings:
    def __init__(self, home: Home) -> None:
        self.problems: list[Problem] = []
        self.blocker: Problem | None = None  # set when nobody can tell which notes are excluded
        self._folder = home.config.obsidian_folder
        record = home.path / "obsidian-settings.json"
        last = load_record(record)
        self._values = {name: self._read(home.vault, name, last.get(name)) for name in SETTINGS_FILES}
        if self._values != last:
            with suppress(OSError), home.lock():
                save_record(record, self._values)
        for entry in filter(is_pattern, self.get(APP, FILTERS)):
            if javascript_pattern(entry) is None:
                self._block(f"excludes {json.dumps(entry[:80])}, which is no valid pattern; correct or remove it")

    def get(self, name: str, key: str) -> Any:
        return (self._values[name] or {}).get(key) or SETTINGS_FILES[name][key]()

    def _read(self, vault: Path, name: str, last: dict[str, Any] | None) -> dict[str, Any] | None:
        """None if the file has never been read whole."""
        file, text = vault / self._folder / name, ""
        try:
            text = decode(read_bytes(file))
            return _values_in(json.loads(text), SETTINGS_FILES[name])
        except (FileNotFoundError, NotADirectoryError):
            # A sync tool may take a file away for a while, and that must lift no exclusion.
            is_expected = name == APP and bool(last and last.get(FILTERS))
            leads_nowhere = any(place.is_symlink() and not place.exists() for place in (file, file.parent))
            if not (is_expected or leads_nowhere or is_evicted(file)):
                return {}
            fault = "is missing; restore it, or change any setting in Obsidian"
        except OSError as error:
            fault = f"cannot be read ({error.strerror}); check its permissions"
        except FormatError as error:
            fault = error.message
        except json.JSONDecodeError as error:
            fault = f"is not valid JSON at line {error.lineno}; correct it"
        except (ValueError, RecursionError):
            fault = "is not valid JSON; correct it"
        if name == APP and last is None:
            self._block(fault)
            return None
        outcome = "amem does without it" if last is None else "amem keeps to what it last said"
        self.problems.append(Problem(f"{self._folder}/{name}", f"{fault}. Until then {outcome}"))
        if name == APP and last is not None:
            return {FILTERS: list(dict.fromkeys([*last.get(FILTERS, ()), *_filters_in_broken(text)]))}
        return last

    def _block(self, fault: str) -> None:
        self.blocker = Problem(f"{self._folder}/{APP}", f"{fault}. {_WITHHELD}")
        self.problems.append(self.blocker)


def is_pattern(entry: str) -> bool:
    return len(entry) > 2 and entry[0] == entry[-1] == "/"


@cache
def javascript_pattern(entry: str) -> "Regex | None":
    """An entry between slashes, as Obsidian reads it. None if it cannot be compiled."""
    from regress import Regex, RegressError

    try:
        return Regex(entry[1:-1], "i")
    except (RegressError, UnicodeError):
        return None


def _values_in(settings: object, types: dict[str, type]) -> dict[str, Any]:
    if not isinstance(settings, dict):
        raise FormatError("holds no JSON object; correct it")
    values = {key: settings[key] for key in types if settings.get(key) is not None}
    for key, value in values.items():
        is_wrong_list = isinstance(value, list) and not all(isinstance(item, str) for item in value)
        if is_wrong_list or not isinstance(value, types[key]):
            raise FormatError(f"has a `{key}` that Obsidian did not write; set it again in Obsidian")
    return values


def _filters_in_broken(text: str) -> list[str]:
    """The merge that broke the file may also have brought a new exclusion."""
    entries = []
    for string in re.findall(_STRING, "\n".join(_FILTER_LIST.findall(text))):
        with suppress(ValueError):
            entries.append(json.loads(string))
    return entries
