"""The numbers, dates and versions in a sentence, comparable however they are written."""

import re
from itertools import pairwise
from typing import Literal, NamedTuple

from vault_schema.dates import find_date

_MONTHS = "January February March April May June July August September October November December".split()
_MONTH = "(?-i:" + "|".join(f"{month[:3]}(?:{month[3:]})?" for month in _MONTHS) + "|Sept)"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_WEEKDAY = r"(?:mon|tues|wednes|thurs|fri|satur|sun)day"
_SMALL = "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen"
_NUMBER_WORDS = {word: number for number, word in enumerate([*_SMALL.split(), "eighteen", "nineteen"], 1)} | {
    word: 10 * tens for tens, word in enumerate("twenty thirty forty fifty sixty seventy eighty ninety".split(), 2)
}
_WORD = rf"(?:{'|'.join(_NUMBER_WORDS)})\b"
# As a transcript has it: `eight hundred and sixty-three`.
_SPELT = rf"{_WORD}(?:[ -]{_WORD}| hundred(?: and(?= {_WORD}))?| thousand(?: and)?(?= {_WORD})){{0,8}}"
_UNITS = {
    name: (measure, factor)
    for measure, names, factor in (
        ("time", "ms millisecond", 0.001),
        ("time", "s sec second 秒", 1),
        ("time", "min minute 分钟", 60),
        ("time", "h hr hour 小时 个小时", 3600),
        ("time", "day 天", 86_400),
        ("time", "week 周", 604_800),
        ("time", "month 个月", 2_628_000),
        ("time", "year", 31_536_000),
        ("size", "kb kib kilobyte", 2**10),
        ("size", "mb mib megabyte", 2**20),
        ("size", "gb gib gigabyte", 2**30),
        ("size", "tb tib terabyte", 2**40),
        ("share", "% percent", 1),
        ("times", "x × 倍", 1),
        ("$", "dollar usd 美元", 1),
        ("€", "euro eur", 1),
    )
    for name in names.split()
}
_SCALES = {"k": 1e3, "thousand": 1e3, "m": 1e6, "million": 1e6, "bn": 1e9, "billion": 1e9, "万": 1e4, "亿": 1e8}
VALUE = re.compile(
    r"(?<![A-Za-z0-9_.,/#@-])(?:"
    rf"(?P<date>(?:{_WEEKDAY},? )?(?:\d{{4}}[-/]\d\d?[-/]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{{4}}"
    rf"|{_DAY} (?:of )?{_MONTH}(?:,? \d{{4}})?|{_MONTH}\.? {_DAY}(?:,? \d{{4}})?|{_MONTH} \d{{4}})"
    rf"|(?<=[a-z] ){_MONTH}|\d{{4}}年\d\d?月\d\d?日)"
    rf"|(?P<weekday>{_WEEKDAY})s?|(?P<quarter>Q[1-4])"
    r"|(?P<clock>\d\d?:\d\d(?: ?[ap]m)?|\d\d? ?[ap]m)"
    r"|(?P<version>v\d{1,9}(?:\.\d{1,9}){0,3}|\d{1,9}(?:\.\d{1,9}){2,3})"
    rf"|(?P<currency>[$€£¥])?(?P<number>\d{{1,15}}(?:,\d{{3}}){{0,5}}(?:\.\d{{1,9}})?|{_SPELT})"
    rf"(?: ?(?P<scale>(?-i:k|K|M|bn)|thousand|million|billion|万|亿))?(?:[ -]?(?P<unit>{'|'.join(_UNITS)})s?)?"
    r")(?![A-Za-z0-9_]|[.,/-]\d)",
    re.I,
)
_ROUGHLY = re.compile(r"(?:about |around |roughly |approximately |nearly |almost |[~≈约] ?)$", re.I)
_AT_LEAST = re.compile(r"(?:over |more than |at least |(?:[>≥]|超过) ?)$", re.I)
_HYPHEN_RANGE = re.compile(r"(?<![\w.-])(\d{1,3}(?:\.\d+)?)-(?=\d{1,3}(?![\d-]))")
_SPACED_THOUSANDS = re.compile(r"(?<![\w.,])\d{1,3}(?:[ \u00a0\u202f]\d{3}){1,4}(?!\w)")
_UP_TO = re.compile(r" ?(?:[–~到]|to) ?")
_AND = re.compile(" and ")
_CITATION = re.compile(r"\[(?:[\d,;:\s–-]{1,40}|(?:\^|[^\[\]]{0,30}(?:@|\bpp?\. ))[^\[\]]{1,40})\]")
_ROUGH_SHARE, _ROUNDED_SHARE = 0.15, 0.06
_AFTER_NAME = re.compile(r"(?:\b[Vv]ersion|\b(?!The\b|A\b|An\b|All\b|Only\b)[A-Z][\w.+#]*) $")
_IN_YEAR = re.compile(r"\b(?:in|since|until|by|from) $", re.I)


class Value(NamedTuple):
    kind: Literal["number", "date", "version"]
    measure: str  # only values of one measure are compared
    parts: tuple[float | str | None, ...]  # None is a part that is not given
    shown: str
    rough: bool = False
    at_least: bool = False
    in_range: bool = False

    def agrees_with(self, other: "Value") -> bool:
        mine, theirs = self.parts[0], other.parts[0]
        if self.kind == other.kind == "number" and isinstance(mine, float) and isinstance(theirs, float):
            # 30 days are a month, and 1,000 MB a gigabyte.
            converted = self.shown.split()[-1].lstrip("0123456789.,") != other.shown.split()[-1].lstrip("0123456789.,")
            slack = _ROUGH_SHARE if self.rough or other.rough else 0.025 if converted and self.measure else 1e-9
            return abs(mine - theirs) <= slack * max(mine, theirs)
        return all(a is None or b is None or a == b for a, b in zip(self.parts, other.parts, strict=False))

    def is_fair_for(self, original: "Value") -> bool:
        """A writer may round a figure, cut it short, give a round lower bound, or leave out its unit."""
        mine, theirs = self.parts[0], original.parts[0]
        is_comparable = self.measure == original.measure and self.kind == "number"
        if not (is_comparable and isinstance(mine, float) and isinstance(theirs, int | float)):
            return mine == theirs and (self.measure == original.measure or not (self.measure and original.measure))
        own, other = (significant_digits(value.shown) or "1" for value in (self, original))
        is_cut = (self.at_least or len(own) > 1) and mine <= theirs < mine + mine / int(own)
        # `1.31M` may have been cut short too.
        if is_cut or ((original.at_least or len(other) > 2) and theirs <= mine < theirs + theirs / int(other)):
            return True
        half_a_step = 0.5 / min(int(own), int(other))
        slack = _ROUGH_SHARE if self.rough else min(_ROUNDED_SHARE, half_a_step)
        return abs(mine - theirs) <= slack * max(mine, theirs)


def significant_digits(written: str) -> str:
    return re.sub(r"\D", "", written).strip("0")


def values_in(text: str) -> list[Value]:
    return [read_value(found) for found in VALUE.finditer(text)]


def placed_values(text: str) -> dict[int, Value]:
    """By where each starts. The low end of `10-20 GB` has its unit too, and the citation `[3]` is no value."""
    # Each change keeps the length, so that places stay true.
    plain = _HYPHEN_RANGE.sub(r"\1–", _CITATION.sub(lambda found: " " * len(found[0]), text))
    plain = _SPACED_THOUSANDS.sub(lambda found: re.sub(r"\s", ",", found[0]), plain)
    matches = list(VALUE.finditer(plain))
    values = {found.start(): read_value(found) for found in matches}
    for low, high in pairwise(matches):
        is_bare = low["number"] and not (low["unit"] and "to" in plain[low.end() : high.start()])
        joint = _AND if plain.endswith("etween ", 0, low.start()) else _UP_TO
        if is_bare and high["number"] and joint.fullmatch(plain, low.end(), high.start()):
            whole = VALUE.fullmatch(low[0] + plain[high.end("number") : high.end()]) or low
            values[low.start()] = read_value(whole)._replace(shown=low[0], in_range=True)
            values[high.start()] = values[high.start()]._replace(in_range=True)
    return {start: value._replace(shown=text[start : start + len(value.shown)]) for start, value in values.items()}


def read_value(found: re.Match[str]) -> Value:
    shown, before = found[0], found.string[max(0, found.start() - 30) : found.start()]
    if found["date"]:
        return _date(shown)
    for measure in ("weekday", "quarter"):
        if found[measure]:
            return Value("date", measure, (found[measure].lower(),), shown)
    if found["clock"]:
        hour, minute = [*map(int, re.findall(r"\d+", shown)), 0][:2]
        return Value("date", "clock", (hour % 12, minute), shown)
    bare = not (found["currency"] or found["scale"] or found["unit"]) and shown.replace(".", "").isdigit()
    if found["version"] or (bare and _AFTER_NAME.search(before)):
        return Value("version", "", tuple(map(int, re.findall(r"\d+", shown))), shown)
    if bare and re.fullmatch(r"(?:1[89]|20)\d\d", shown) and _IN_YEAR.search(before):
        return Value("date", "date", (int(shown), None, None), shown)
    measure, factor = _UNITS.get((found["unit"] or "").lower(), (found["currency"] or "", 1))
    number = _number(found["number"])
    amount = float(number * factor * _SCALES.get((found["scale"] or "").lower(), 1))
    at_least = bool(_AT_LEAST.search(before)) or found.string.startswith("+", found.end())
    return Value("number", measure, (amount,), shown, bool(_ROUGHLY.search(before)), at_least)


def _number(written: str) -> float:
    if written[0].isdigit():
        return float(written.replace(",", ""))
    thousands = rest = 0
    for word in re.findall(r"\w+", written.casefold()):
        if word == "thousand":
            thousands, rest = rest, 0
        else:
            rest = rest * 100 if word == "hundred" else rest + _NUMBER_WORDS.get(word, 0)
    return 1000 * thousands + rest


def _date(shown: str) -> Value:
    if date := find_date(shown):
        return Value("date", "date", (date.year, date.month, date.day), shown)
    month = next((number for number, name in enumerate(_MONTHS, 1) if name[:3] in shown), None)
    numbers = [int(digits) for digits in re.findall(r"\d+", shown)]
    if month is None:
        return Value("date", "ambiguous date", tuple(numbers), shown)
    year, day = max(numbers, default=0), min(numbers, default=99)
    return Value("date", "date", (year if year > 31 else None, month, day if day <= 31 else None), shown)
