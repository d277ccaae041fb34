"""A capture's file name and text, with the properties that Obsidian Web Clipper writes."""

import hashlib
import re
import unicodedata
from collections.abc import Iterable, Sequence
from datetime import date
from typing import Any

from amem.capture.material import Material, loss_nouns
from amem.capture.transcript import render_transcript, timestamp
from amem.text.escaping import escaped, visible, wikilink
from amem.text.secrets import redact
from vault_schema.note import LOST_PROPERTY, MAX_TITLE_CHARS, RELATED_PROPERTY
from vault_schema.text import squeeze
from vault_schema.yaml_text import dump_yaml

FINGERPRINT_PROPERTY = "amem_fingerprint"
_NAME_BYTES = 150
# Characters that wikilinks, Windows or Android do not allow in a file name.
_NOT_IN_NAMES = re.compile(r'[\\/:*?"<>|#^\[\]`%$]+')
_RESERVED_NAME = re.compile(r"con|prn|aux|nul|com\d|lpt\d", re.I)
_NOT_IN_TAGS = re.compile(r"[^\w/-]+")
# In a property, these would make a link or a template.
_ACTIVE_PAIR = re.compile(r"\[(?=\[)|\](?=\()|\{(?=\{)|<(?=%)")
_EMPTY_VALUE = re.compile(r"^(\w+): (?:null|\[\])$", re.M)


def plain_line(text: str) -> str:
    return _ACTIVE_PAIR.sub(r"\g<0> ", squeeze(redact(visible(text))))[:MAX_TITLE_CHARS]


def file_stem_for(title: str) -> str:
    name = squeeze(_NOT_IN_NAMES.sub(" ", unicodedata.normalize("NFC", title)))
    name = name.encode()[:_NAME_BYTES].decode("utf-8", "ignore").strip(". ") or "Untitled"
    return f"{name} page" if _RESERVED_NAME.fullmatch(name) else name


def frame_paths(folder: str, stem: str, material: Material) -> list[str]:
    """The hash keeps a frame from ever taking the name of another file."""
    return [
        f"{folder}attachments/{stem} {timestamp(seconds).replace(':', '.')} {hashlib.sha256(jpeg).hexdigest()[:6]}.jpg"
        for seconds, jpeg in material.frames
    ]


def render_body(material: Material, frames: Sequence[str], url: str) -> str:
    if material.kind != "video":
        return material.page.markdown
    pictures = [(seconds, f"!{wikilink(path)}") for (seconds, _), path in zip(material.frames, frames, strict=True)]
    return render_transcript(material.cues, pictures, url)


def render_note(
    material: Material, title: str, body: str, source: str, fingerprint: str, tags: Iterable[str], related: list[str]
) -> str:
    page = material.page
    authors = (squeeze(_NOT_IN_NAMES.sub(" ", plain_line(author))) for author in page.authors)
    properties: dict[str, Any] = {
        "title": title,
        "source": plain_line(source) if not source.startswith("http") else redact(source),
        "author": [f"[[{author}]]" for author in authors if author],
        "published": date.fromisoformat(page.published) if page.published else None,
        "created": date.today(),
        "description": plain_line(page.description) or None,
        "tags": list(dict.fromkeys(filter(None, (_NOT_IN_TAGS.sub("-", tag).strip("-/") for tag in tags)))),
    }
    extras = {
        "duration": timestamp(material.seconds) if material.seconds else "",
        LOST_PROPERTY: loss_nouns(page.lost),
        RELATED_PROPERTY: [wikilink(path) for path in related],
        FINGERPRINT_PROPERTY: fingerprint,
    }
    block = _EMPTY_VALUE.sub(r"\1:", dump_yaml(properties | {key: value for key, value in extras.items() if value}))
    return f"---\n{block}---\n# {escaped(title)}\n\n{body}\n"
