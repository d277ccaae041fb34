"""The Moment.js formats that name daily and other periodic notes, such as `YYYY/MM-MMMM/YYYY-MM-DD-dddd`."""

import re
from contextlib import suppress
from datetime import date

from vault_schema.dates import find_date
from vault_schema.links import fold_path

_TOKEN = re.compile(r"\[([^\[\]]*)\]|(Do|Mo|[YyMDdWwGgQEe])\2{0,3}|.", re.S)
_WORD = r"[^\W\d_]+\.?"
_PARTS = {"YYYY": "year", "MM": "month", "M": "month", "MMM": "month", "MMMM": "month", "DD": "day", "D": "day"}


def format_pattern(folder: str, date_format: str) -> str:
    """A regular expression for the folded paths that this setting gives. Names of months and days may be any word."""
    pattern, named = "", set()
    for token in _TOKEN.finditer(date_format.strip("/").removesuffix(".md")):
        if not token[2]:
            pattern += re.escape(fold_path(token[0] if token[1] is None else token[1]))
            continue
        is_word = token[0].startswith(("MMM", "dd"))
        shape = rf"(?:\d\d?)?{_WORD}" if is_word else r"\d{4}" if len(token[0]) == 4 else r"\d{1,3}"
        part = _PARTS.get(token[0].removesuffix("o"))
        pattern += f"(?P<{part}>{shape})" if part and part not in named else shape
        pattern += r"[^\W\d_]{0,2}\.?" if token[0].endswith("o") else ""
        named.add(part)
    prefix = re.escape(fold_path(folder.strip("/")) + "/") if folder.strip("/") else ""
    return rf"{prefix}{pattern}\.md"


def date_in(found: re.Match[str]) -> date | None:
    """The day of a path that matched a `format_pattern`, if it names one."""
    year, month, day = map(found.groupdict().get, ("year", "month", "day"))
    if year and month and day:
        with suppress(ValueError):
            return date(int(year), int(month), int(day)) if month.isdigit() else find_date(f"{day} {month} {year}")
    return None
