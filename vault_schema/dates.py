"""Dates as people write them in properties and file names."""

import re
from collections.abc import Mapping
from datetime import date
from typing import Any

from vault_schema.properties import find_properties
from vault_schema.yaml_text import as_list

# In order of trust: when the thing happened or was published, then when the note was made.
DATE_KEYS = ("published_at", "published", "published_date", "date", "created", "created_at", "date_created", "clipped")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = (
    r"(?<![a-z])(jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\.?"
)
_YEAR = r"((?:19|20)\d\d)"
_DAY = r"(\d\d?)(?:st|nd|rd|th|\.)?"
_YEAR_FIRST = re.compile(
    rf"(?<!\d){_YEAR}(?:[-/._年년] ?(\d\d?)[-/._月월] ?(\d\d?)(?!\d)|(\d\d)(\d\d)(?:\d\d){{0,3}}(?!\d))"
)
_YEAR_LAST = re.compile(rf"(?<!\d)(\d\d?)[-/._](\d\d?)[-/._]{_YEAR}(?!\d)")
_DAY_THEN_MONTH = re.compile(rf"(?<!\d){_DAY}[ -](?:of )?{_MONTH},?[ -]{_YEAR}", re.I)
_MONTH_THEN_DAY = re.compile(rf"{_MONTH}[ -]{_DAY},?[ -]{_YEAR}", re.I)


def find_date(text: str, day_first: bool | None = None) -> date | None:
    """The date in a short text. `03-04-2025` is ambiguous, and gives None unless `day_first` settles it."""
    if found := _YEAR_FIRST.search(text):
        year, month, day = found[1], found[2] or found[4], found[3] or found[5]
    elif found := _YEAR_LAST.search(text):
        first, second, year = found.groups()
        if max(int(first), int(second)) > 12 or int(first) == int(second):
            day_first = int(first) > 12
        if day_first is None:
            return None
        day, month = (first, second) if day_first else (second, first)
    elif found := _DAY_THEN_MONTH.search(text):
        day, month, year = found.groups()
    elif found := _MONTH_THEN_DAY.search(text):
        month, day, year = found.groups()
    else:
        return None
    try:
        return date(int(year), int(month) if month.isdigit() else _MONTHS.index(month[:3].lower()) + 1, int(day))
    except ValueError:
        return None


def is_day_first(date_format: str) -> bool | None:
    """What a Moment.js format such as `DD-MM-YYYY` says of a date with the year last."""
    found = re.search(r"(?:(D+)\W*M+|M+\W*D+)\W*Y", date_format, re.I)
    return bool(found[1]) if found else None


def note_date(stem: str, properties: Mapping[str, Any], day_first: bool | None = None) -> date | None:
    """A note's effective date, from its properties or else its file name. Never its modification time."""
    values = as_list(find_properties(properties, *DATE_KEYS))
    return next((found for text in (*values, stem) if (found := find_date(text[:200], day_first))), None)


def has_date(text: str) -> bool:
    """True if a day is spelt out in it. A bare run of digits does not count, since many use one as an id."""
    if "20" not in text and "19" not in text:
        return False
    found = _YEAR_FIRST.search(text)
    return bool((found and found[2]) or any(p.search(text) for p in (_YEAR_LAST, _DAY_THEN_MONTH, _MONTH_THEN_DAY)))
