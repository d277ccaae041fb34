"""The stamp on a generated file: its kind, its format version and a hash that tells whether it was edited."""

import hashlib
import json
import re
from dataclasses import dataclass
from typing import Any

from vault_schema.properties import split_document
from vault_schema.yaml_text import as_bool

_STAMP = re.compile(
    r"(?:^<!--[ \t]*|\t)amem:([a-z-]{1,40})/(\d{1,6}) hash:([0-9a-f]{16})(?: keys:([\w,-]*+))?[ \t]*(?:-->)?[ \t]*$",
    re.M,
)
_LISTABLE_KEY = re.compile(r"\w+(?:-\w+)*")
_TIME_LINE = re.compile(r"^((?:> ?)?(?:Generated|Date):) \d{4}-\d\d-\d\d\S*[ \t]*$", re.M)
_TIME_KEYS = frozenset({"generated", "last_updated"})
_BULLET = re.compile(r"^[ \t>]*+(?:[-*+]|\d+[.)])(?:[ \t]++|$)(?:\[[ xX]\])?", re.M)
_TABLE_RULE = re.compile(r"-{3,}")


@dataclass(frozen=True, slots=True)
class Stamp:
    kind: str
    version: int
    hash: str
    keys: tuple[str, ...]  # the properties that amem wrote; any others were added later


def add_stamp(text: str, kind: str, version: int, *, tsv: bool = False) -> str:
    """Markdown ends with the stamp as a comment. A TSV table gets it as the name of one more, empty, column."""
    text = without_stamp(text)
    keys = tuple(key for key in split_document(text).properties if _LISTABLE_KEY.fullmatch(key))
    label = f"amem:{kind}/{version} hash:{content_hash(text, keys)}" + (f" keys:{','.join(keys)}" if keys else "")
    if tsv:
        header, *rows = text.rstrip("\n").split("\n")
        return "".join([f"{header}\t{label}\n", *(f"{row}\t\n" for row in rows)])
    return f"{text.rstrip()}\n\n<!-- {label} -->\n"


def read_stamp(text: str) -> Stamp | None:
    if "amem:" not in text or not (found := _STAMP.findall(text)):
        return None
    kind, version, digest, keys = found[-1]
    return Stamp(kind, int(version), digest, tuple(filter(None, keys.split(","))))


def without_stamp(text: str) -> str:
    return _STAMP.sub("", text) if "amem:" in text else text


def is_unedited(text: str) -> bool:
    """True if amem wrote this text and nobody has changed what it says."""
    stamp = read_stamp(text)
    return stamp is not None and content_hash(without_stamp(text), stamp.keys) == stamp.hash


def added_properties(text: str) -> dict[str, Any]:
    """Those that someone gave a generated file."""
    stamp = read_stamp(text)
    return {key: value for key, value in split_document(text).properties.items() if stamp and key not in stamp.keys}


def content_hash(text: str, keys: tuple[str, ...]) -> str:
    """Blind to whitespace, list markers, ticked boxes, YAML style, timestamps and properties outside `keys`."""
    document = split_document(text)
    own = {key: _plain(document.properties.get(key, "")) for key in keys if key not in _TIME_KEYS}
    body = _TABLE_RULE.sub("---", _BULLET.sub("-", _TIME_LINE.sub(r"\1", document.body)))
    content = json.dumps(own, sort_keys=True) + (document.block if document.error else "") + "".join(body.split())
    return hashlib.sha256(content.encode("utf-8", "replace")).hexdigest()[:16]


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()} or ""
    if isinstance(value, list):
        return [_plain(item) for item in value] or ""
    is_box_or_null = value.lower() == "null" or (as_bool(value) is not None and not value.isdigit())
    return "" if is_box_or_null else "".join(value.split())
