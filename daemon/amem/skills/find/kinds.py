"""Notes that look like how-tos and are not: records of one day, plans for one project, and agents' own files."""

import re
from typing import Literal

from amem.skills.find.orders import is_order
from amem.vault.index import Entry
from vault_schema.dates import has_date
from vault_schema.properties import find_property
from vault_schema.yaml_text import as_list

# A `log` or a `skill` is never part of a job. The rule leaves out a `dated` note or a `plan`, but a judge sees them.
NoteKind = Literal["note", "dated", "plan", "log", "skill"]

_LOG_WORD = re.compile(
    r"(?<![a-z])(?:daily|dailies|weekly|journals?|diary|logs?|meetings?|sessions?|conversations?|stand-?ups?|retro"
    r"|dziennik|tagebuch|réunions?)(?![a-z])|日记|日志|周报|日报|会议|日誌|日報|議事録|일기|회의록"
)
_PLAN_WORD = re.compile(r"\b(?:plans?|roadmap|spec|specification|phase|backlog|adr|prd|proposal|strategy|to-?dos?)\b")
_SKILL_FILES = ("skill.md", "claude.md", "agents.md")
_AGENT_PROPERTIES = ("allowed-tools", "argument-hint", "disable-model-invocation")
_FEWEST_TO_DOS = 5
_TO_DO = re.compile(r"\n[ \t>]*+[-*+] \[[ xX]\] ")


def note_kind(entry: Entry, title: str, body: str, steps: int) -> NoteKind:
    if _is_for_an_agent(entry, body):
        return "skill"
    # What was clipped, or says how to do something, is about its subject, whatever its folder and date.
    if entry.url or title.lower().startswith("how ") or (is_order(title) and not _LOG_WORD.match(title.lower())):
        return "note"
    if has_date(f"{entry.path}\n{entry.title}"):
        labels = " ".join([entry.path, entry.title, *entry.tags, *as_list(find_property(entry.properties, "type"))])
        return "log" if _LOG_WORD.search(labels.lower()) else "dated"
    to_dos = len(_TO_DO.findall(f"\n{body}"))
    return "plan" if _PLAN_WORD.search(title.lower()) or to_dos > max(steps, _FEWEST_TO_DOS - 1) else "note"


def _is_for_an_agent(entry: Entry, body: str) -> bool:
    properties = entry.properties
    if entry.url:
        return False
    return (
        entry.path.rpartition("/")[2].lower() in _SKILL_FILES
        or find_property(properties, *_AGENT_PROPERTIES) is not None
        or (
            "description" in properties and ("name" in properties or "$ARGUMENTS" in body) and "title" not in properties
        )
    )
