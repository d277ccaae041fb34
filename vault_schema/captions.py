"""Subtitles in SubRip or WebVTT form."""

import html
import re
from typing import NamedTuple

from vault_schema.text import squeeze

_TIME = r"(?:(\d{1,3}):)?(\d\d?):(\d\d?)(?:[.,:](\d{1,3}))?"
_TIMING = re.compile(rf"[ \t]*+{_TIME}[ \t]*+-{{1,2}}>[ \t]*+{_TIME}")
_VOICE = re.compile(r"<v(?:\.[\w.]++)? ([^<>]{1,60})>")
_MARKUP = re.compile(r"</?(?:[biucv]|font|ruby|rt|lang)(?:[ .][^<>]{0,200})?>|<[\d:.]{5,14}>|\{\\[^{}]{0,200}\}", re.I)
_ROLLING_GAP_SECONDS = 0.3
_MOST_ROLLING_LINES = 5


class Cue(NamedTuple):
    start: float  # seconds
    end: float
    text: str


def parse_captions(text: str) -> list[Cue]:
    """In order of time. Automatic captions repeat lines as they roll, or grow word by word; each is kept once."""
    cues: list[Cue] = []
    shown: list[str] = []
    shown_until = 0.0
    for start, end, lines in sorted(_raw_cues(text), key=lambda cue: cue[0]):
        is_rolling = start - shown_until <= _ROLLING_GAP_SECONDS
        if said := " ".join(_new_lines(shown, lines) if is_rolling else lines):
            cues.append(Cue(start, end, said))
        shown, shown_until = lines or shown, end
    return cues


def _new_lines(shown: list[str], lines: list[str]) -> list[str]:
    for kept in range(min(len(shown), len(lines), _MOST_ROLLING_LINES), 0, -1):
        last = lines[kept - 1]
        if lines[: kept - 1] == shown[-kept:-1] and f"{last} ".startswith(f"{shown[-1]} "):
            return list(filter(None, [last[len(shown[-1]) :].strip(), *lines[kept:]]))
    return lines


def _raw_cues(text: str) -> list[tuple[float, float, list[str]]]:
    cues: list[tuple[float, float, list[str]]] = []
    lines = text.split("\n")
    is_open = False
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        if timing := _TIMING.match(line):
            cues.append((_seconds(*timing.groups()[:4]), _seconds(*timing.groups()[4:]), []))
            is_open = True
        elif not line:
            # Some tools put an empty line between a cue's timing and its text.
            is_open = is_open and not cues[-1][2] and not following.startswith(("NOTE", "STYLE"))
        elif is_open and not (_TIMING.match(following) and line.strip().isdigit()):
            said = squeeze(html.unescape(_MARKUP.sub("", _VOICE.sub(r"\1: ", line))))
            cues[-1][2].extend([said] if said else [])
    return cues


def _seconds(hours: str | None, minutes: str, seconds: str, fraction: str | None) -> float:
    return int(hours or 0) * 3600 + int(minutes) * 60 + float(f"{seconds}.{fraction or 0}")
