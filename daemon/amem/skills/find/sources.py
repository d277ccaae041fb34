"""What a note says it was made from."""

import re
from typing import Any, NamedTuple

from amem.vault.index import Entry
from vault_schema.links import wikilink_target
from vault_schema.origin import canonical_url, find_urls
from vault_schema.yaml_text import as_list

_HEAD_CHARS = 600
_SOURCE_KEYS = frozenset(
    {"source", "sources", "sourcenote", "original", "origin", "summaryof", "basedon", "clipping", "来源"}
)
_NOT_IN_KEY = re.compile(r"[-_ ]")
_WIKILINK = re.compile(r"\[\[([^\[\]\n]{1,300}+)\]\]")
SUMMARY_WORD = re.compile(
    r"summar(?:y|ies|i[sz]ed)|tl;? ?dr|highlights|takeaways|key points|digest|recap|excerpts?|translat(?:ion|ed)"
    r"|notes (?:on|from)|literature|résumé|zusammenfassung|resumen|podsumowanie|streszczenie"
    r"|摘要|总结|要点|译文|요약|要約"
)
_SOURCE_LABEL = re.compile(r"\b(?:source|original)\W*:|来源|原文")


class Sources(NamedTuple):
    page: str  # a canonical URL, or empty
    note: str  # a link's target, or empty


def read_sources(entry: Entry, body: str) -> Sources:
    """From its properties and its first lines. A link in the running text is a reference, unless it is a summary's."""
    cited, labels = [], [entry.path, entry.title, *entry.tags]
    for key, value in entry.properties.items():
        if (name := _NOT_IN_KEY.sub("", key.lower())) in _SOURCE_KEYS:
            cited += _texts(value)
        elif name == "type":
            labels += as_list(value)
    is_summary = SUMMARY_WORD.search(" ".join(labels).lower())
    for line in body[:_HEAD_CHARS].split("\n"):
        if "[[" in line or "://" in line:
            start = line[:50].lower().partition("[")[0].partition("http")[0]
            if is_summary or SUMMARY_WORD.search(start) or _SOURCE_LABEL.search(start):
                cited.append(line)
    text = "\n".join(cited)
    page = entry.origin or next(map(canonical_url, find_urls(text)), "")
    link = _WIKILINK.search(text)
    return Sources(page if is_page(page) else "", wikilink_target(link[1]) if link else "")


def is_page(origin: str) -> bool:
    """A site's front page is where many articles come from."""
    return "/" in origin or "?" in origin


def _texts(value: Any) -> list[str]:
    # Without quotes, YAML reads a wikilink as a list in a list.
    if isinstance(value, list) and value and isinstance(value[0], list):
        return [f"[[{name}]]" for name in as_list(value[0])]
    return as_list(value)
