"""The six documents of a topic research set: their properties, their sections and what makes one valid."""

import json
import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from vault_schema.markdown import parse_blocks
from vault_schema.properties import find_property, split_document
from vault_schema.stamp import without_stamp
from vault_schema.text import FormatError, squeeze
from vault_schema.topic_citations import parse_references
from vault_schema.yaml_text import as_list, as_text

TYPE = "topic-research"
SCHEMA_VERSION = 1
STATES = ("briefed", "outlined", "researching", "synthesised", "complete")
PROFILES = ("web", "openalex", "arxiv", "vault")
MAX_FOLLOW_UP_CHARS = 300
SECTIONS = {
    "manifest": ("Set", "Status"),
    "brief": ("Subject", "Motivation", "Scope", "Questions", "Success Criteria"),
    "outline": ("Focus Areas",),
    "finding": ("Question", "Findings", "Sources"),
    "level-note": ("Question", "Findings", "Sources"),
    "synthesis": ("Overview", "Findings", "Open Threads", "Sources"),
}
_COMMON_KEYS = ("id", "title", "date", "author", "producer", "status", "tags", "last_updated", "last_updated_by")
_OWN_KEYS = {
    "manifest": ("slug", "primary"),
    "brief": ("source_profiles",),
    "finding": ("question", "source_profile"),
    "level-note": ("question", "source_profile"),
}
# Each with its least value.
_NUMBERS = {
    "manifest": {"round_count": 0, "finding_count": 0},
    "finding": {"round": 1},
    "level-note": {"round": 1, "level": 1, "depth": 1},
    "synthesis": {"rounds_covered": 0},
}
_STATUSES = {"manifest": STATES, "brief": ("draft", "complete")}
# Also what the guard against live text would alter: its backslash would break a double-quoted string.
_UNSAFE_IN_YAML = re.compile(r"[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff`]|<(?=%|/?(?:code|script|iframe))", re.I)


@dataclass(frozen=True)
class TopicDocument:
    properties: dict[str, Any]
    sections: dict[str, str]  # by lower-case H2
    error: FormatError | None

    @property
    def kind(self) -> str:
        return self.text("kind").lower()

    def text(self, key: str) -> str:
        return as_text(find_property(self.properties, key))

    def texts(self, key: str) -> list[str]:
        return as_list(find_property(self.properties, key))

    def number(self, key: str) -> int | None:
        return int(text) if re.fullmatch(r"[0-9]{1,9}", text := self.text(key)) else None


def parse_document(text: str) -> TopicDocument:
    """Never raises: `violations` says what is wrong."""
    document = split_document(text.lstrip("\n"))
    body = without_stamp(document.body)
    lines = body.split("\n")
    headings = [block for block in parse_blocks(body) if block.level == 2 and not block.quoted and not block.depth]
    ends = [heading.first_line - 1 for heading in headings[1:]] + [len(lines)]
    sections: dict[str, str] = {}
    for heading, end in zip(headings, ends, strict=False):
        name = squeeze(heading.text).lower().rstrip(":")
        sections[name] = f"{sections.get(name, '')}\n\n" + "\n".join(lines[heading.last_line : end])
    return TopicDocument(document.properties, {name: part.strip() for name, part in sections.items()}, document.error)


def violations(document: TopicDocument, kind: str) -> list[str]:
    """Why this is no valid document of `kind`. Added properties and sections are no fault."""
    if document.error:
        return [f"line {document.error.line}: {document.error.message}"]
    if document.text("type").lower() != TYPE or document.kind != kind:
        return [f"its properties must say `type: {TYPE}` and `kind: {kind}`"]
    faults = [f"`{key}` is missing" for key in (*_COMMON_KEYS, *_OWN_KEYS.get(kind, ())) if not document.texts(key)]
    if document.number("schema_version") != SCHEMA_VERSION:
        faults.append(f"`schema_version` must be {SCHEMA_VERSION}")
    statuses = _STATUSES.get(kind, ("complete",))
    if document.text("status").lower() not in ("", *statuses):
        faults.append(f"`status` must be {' or '.join(statuses)}")
    for key, least in _NUMBERS.get(kind, {}).items():
        if (number := document.number(key)) is None or number < least:
            faults.append(f"`{key}` must be a whole number, {least} or more")
    for key in document.properties:
        if key in ("revision", "repository"):
            faults.append(f"`{key}` does not belong in a topic document")
        elif key in ("parent", "relates_to") and not document.texts(key):
            faults.append(f"`{key}` is empty; leave it out")
    faults += [
        f"the section `## {name}` is missing" for name in SECTIONS[kind] if name.lower() not in document.sections
    ]
    if kind == "finding" and not document.text("title").startswith("Finding: "):
        faults.append("`title` must start with `Finding: `")
    faults += filter(None, map(follow_up_fault, document.texts("follow_ups")))
    if "sources" in document.sections and "Sources" in SECTIONS[kind]:
        try:
            parse_references(document.sections["sources"])
        except FormatError as error:
            faults.append(error.message)
    return faults


def follow_up_fault(question: str) -> str | None:
    if "\n" in question or not 0 < len(question.strip()) <= MAX_FOLLOW_UP_CHARS:
        return f"a follow-up must be one line of at most {MAX_FOLLOW_UP_CHARS} characters"
    return "a follow-up may hold no URL" if re.search(r"://|\bwww\.", question, re.I) else None


def follow_up_cap(level: int) -> int:
    return {1: 4, 2: 2}.get(level, 1)


def render_topic_document(
    kind: str, name: str, title: str, own: Mapping[str, Any], sections: Mapping[str, str], *, author: str, now: str
) -> str:
    """`title` and `sections` are Markdown. `own` may also set `status`, `date` and the plain `title`."""
    properties = {
        "type": TYPE,
        "id": name,
        "title": title,
        "date": now,
        "author": author,
        "producer": "research-topic",
        "status": "complete",
        "kind": kind,
        **own,
        "tags": ["research", TYPE, kind],
        "last_updated": now,
        "last_updated_by": author,
        "schema_version": SCHEMA_VERSION,
    }
    body = "".join(f"\n## {heading}\n" + (f"\n{text}\n" if text else "") for heading, text in sections.items())
    return f"{render_properties(properties)}\n# {title}\n{body}"


def render_properties(properties: Mapping[str, Any]) -> str:
    return "---\n" + "".join(_property_line(key, value) for key, value in properties.items()) + "---\n"


def _property_line(key: str, value: Any) -> str:
    # JSON is YAML, with the double-quoted strings that this format asks for.
    written = _UNSAFE_IN_YAML.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(value, ensure_ascii=False))
    return f"{key}: {written}\n"


def set_properties(text: str, changes: Mapping[str, Any]) -> str:
    """The document with these scalar properties changed or added, and every other line as it was."""
    document = split_document(text.lstrip("\n"))
    block = document.block
    for key, value in changes.items():
        line = _property_line(key, value)
        found = re.search(rf"^[\"']?{key.replace('_', '[-_ ]?')}[\"']?[ \t]*:.*\n(?:[ \t-].*\n)*", block, re.M | re.I)
        block = block[: found.start()] + line + block[found.end() :] if found else block + line
    return f"---\n{block}---\n{document.body}"


def question_key(question: str) -> str:
    """Equal for two spellings of one question."""
    return squeeze(unicodedata.normalize("NFKC", question).casefold().replace("’", "'")).rstrip("?.!。 ")


def question_slug(question: str) -> str:
    return _cut("-".join(re.findall(r"[a-z0-9]+", question.lower()))) or "focus-area"


def subject_slug(subject: str) -> str:
    """A folder name. Unlike a finding's name it has no number to tell it apart, so it keeps letters of any script."""
    plain = unicodedata.normalize("NFC", re.sub(r"[\u0300-\u036f]", "", unicodedata.normalize("NFKD", subject)))
    return _cut("-".join(re.findall(r"[^\W_]+", plain.lower())))


def _cut(slug: str) -> str:
    if len(slug) <= 60:
        return slug
    at_word = slug[:61].rpartition("-")[0]
    return at_word if len(at_word) >= 41 else slug[:60].rstrip("-")
