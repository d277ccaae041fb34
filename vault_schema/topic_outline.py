"""A topic's outline, which its owner edits too. Every change here is to single lines; the rest stays as it is."""

import hashlib
import html
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from vault_schema.markdown import parse_blocks
from vault_schema.properties import split_document
from vault_schema.text import squeeze
from vault_schema.topic import question_key

_ROUND = re.compile(r"\W{0,3}round ?(\d{1,6})(?!\d)", re.I)
_MARKER = re.compile(r"([ \t]*+(?:[-*+]|\d{1,9}[.)])[ \t]++)(?:\[(.)\](?:[ \t]++|$))?")
_PROFILES = re.compile(r"(?:[—–(]|(?<!\S)--?) ?profiles?: ?", re.I)
_PROPOSED = re.compile(r"<!-- amem:proposed((?: [0-9a-f]{8}:[0-9a-f]{4})*+) -->")


@dataclass(frozen=True)
class FocusArea:
    question: str
    profiles: tuple[str, ...] = ()  # as named; none means `web`
    round: int = 0
    line: int = 0
    annotated: bool = False  # the user wrote something under it

    @property
    def signature(self) -> str:
        return f"{question_digest(self.question)}:{_digest(self.question + ','.join(self.profiles))[:4]}"


@dataclass(frozen=True)
class Outline:
    areas: list[FocusArea]
    rounds: dict[int, int]  # the line of each round's heading
    # What amem has put forward. One that is gone from the list was deleted or reworded by the user.
    proposed: frozenset[str]
    strays: list[int]  # the lines of checklist items that stand under no round


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode("utf-8", "replace")).hexdigest()


def question_digest(question: str) -> str:
    return _digest(question_key(question))[:8]


def parse_focus_area(text: str) -> FocusArea:
    """From `question — profiles: web, arxiv`."""
    question, *named = _PROFILES.split(squeeze(text), maxsplit=1)
    profiles = (name for name in re.findall(r"[\w-]+", "".join(named).lower()) if name != "and")
    return FocusArea(html.unescape(re.sub(r"^\\(?=\W)", "", question)).strip(), tuple(dict.fromkeys(profiles)))


def parse_outline(text: str) -> Outline:
    text = text.replace("\xa0", " ")
    document = split_document(text)
    lines = text.split("\n")
    areas, strays, current = [], [], 0
    rounds: dict[int, int] = {}
    for block in parse_blocks(_without_comments(document.body), document.body_line):
        if block.kind == "heading" and not block.quoted and not block.depth:
            if found := _ROUND.match(squeeze(block.text)):
                current = int(found[1])
                rounds[current] = block.first_line
            elif block.level <= 2:
                current = 0
        elif block.kind == "item" and block.depth == 1 and not block.quoted:
            marker = _MARKER.match(lines[block.first_line - 1])
            area = parse_focus_area(block.text if block.task else re.sub(r"^\[.\]\s", "", block.text))
            # `[-]` and a struck-out line are how people cancel a task.
            if not marker or marker[2] == "-" or not area.question or area.question.startswith("~~"):
                continue
            if not current:
                strays += [block.first_line] if block.task else []
                continue
            following = next((line for line in lines[block.first_line : block.first_line + 3] if line.strip()), "")
            annotated = block.last_line > block.first_line or following[:1] in (" ", "\t")
            areas.append(FocusArea(area.question, area.profiles, current, block.first_line, annotated))
    proposed = _PROPOSED.search(text)
    return Outline(areas, rounds, frozenset(proposed[1].split() if proposed else ()), strays)


def _without_comments(body: str) -> str:
    parts = body.split("%%")
    return "".join(
        "\n" * part.count("\n") if number % 2 and number < len(parts) - 1 else part for number, part in enumerate(parts)
    )


def set_boxes(text: str, ticks: Mapping[int, bool]) -> str:
    """`ticks` is by line. An item without a box gets one when it is ticked."""
    lines = text.split("\n")
    for number, ticked in ticks.items():
        marker = _MARKER.match(lines[number - 1].replace("\xa0", " "))
        if marker and (marker[2] in ("x", "X")) != ticked:
            lines[number - 1] = f"{marker[1]}[{'x' if ticked else ' '}] {lines[number - 1][marker.end() :]}"
    return "\n".join(lines)


def render_item(markdown: str, profiles: Iterable[str]) -> str:
    return f"- [ ] {markdown} — profiles: {', '.join(profiles)}"


def change_round(text: str, number: int, drop: Iterable[FocusArea], add: list[str]) -> str:
    """Takes items out of a round and puts lines at its end. A round that is not there yet is appended."""
    outline = parse_outline(text)
    lines = text.rstrip("\n").split("\n")
    if number not in outline.rounds:
        return "\n".join([*lines, "", f"## Round {number}", *([""] if add else []), *add, ""])
    own = [area.line for area in outline.areas if area.round == number]
    end = max(own, default=outline.rounds[number])
    # Past whatever the user wrote under the last item.
    for position in range(end, len(lines)) if own else ():
        line = lines[position]
        if line[:1] in (" ", "\t") or (position == end and line[:1].isalnum()):
            end = position + 1
        elif line:
            break
    if add:
        lines[end:end] = [*([] if own else [""]), *add, *([""] if lines[end : end + 1] not in ([], [""]) else [])]
    dropped = {area.line for area in drop}
    return "".join(f"{line}\n" for position, line in enumerate(lines, 1) if position not in dropped)


def proposed_comment(signatures: Iterable[str]) -> str:
    return " ".join(["<!-- amem:proposed", *sorted(signatures), "-->"])


def set_proposed(text: str, signatures: Iterable[str]) -> str:
    comment = proposed_comment(signatures)
    return _PROPOSED.sub(comment, text, count=1) if _PROPOSED.search(text) else f"{text.rstrip()}\n\n{comment}\n"
