"""What a note says that it was made from."""

import re
from typing import Any

from amem.vault.index import Entry
from vault_schema.links import wikilink_targets
from vault_schema.origin import canonical_url, find_urls
from vault_schema.properties import find_properties, find_property
from vault_schema.yaml_text import as_list

SUMMARY_WORD = re.compile(
    r"summar(?:y|ies|i[sz]ed)|tl;? ?dr|highlights|takeaways|digest|translat(?:ion|ed)|notes (?:on|from)"
    r"|résumé|zusammenfassung|resumen|podsumowanie|摘要|总结|译文|요약|要約"
)
_SOURCE_KEYS = ("source", "sources", "source_note", "source_file", "original", "summary_of", "based_on", "来源")
_SOURCE_LABEL = re.compile(r"\b(?:source|original)\W*:|来源|原文")
_HEAD_CHARS = 600
_MOST_SOURCES = 20


def read_sources(entry: Entry, body: str) -> tuple[list[str], list[str]]:
    """Pages and notes, from its properties and first lines. Any other link is a reference, unless it is a summary's."""
    cited = [text for value in find_properties(entry.properties, *_SOURCE_KEYS) for text in _texts(value)]
    labels = [entry.path, entry.title, *entry.tags, *as_list(find_property(entry.properties, "type"))]
    is_summary = SUMMARY_WORD.search(" ".join(labels).lower())
    for line in body[:_HEAD_CHARS].split("\n"):
        if "[[" in line or "://" in line:
            start = line[:50].lower().partition("[")[0].partition("http")[0]
            if is_summary or SUMMARY_WORD.search(start) or _SOURCE_LABEL.search(start):
                cited.append(line)
    text = "\n".join(cited)
    pages = [entry.origin] if entry.origin else map(canonical_url, find_urls(text))
    notes = wikilink_targets(text)
    notes += [path for path in cited if path.endswith(".md") and "://" not in path]
    # A site's front page is where many articles come from.
    return [page for page in pages if "/" in page or "?" in page][:_MOST_SOURCES], notes[:_MOST_SOURCES]


def _texts(value: Any) -> list[str]:
    """Without quotes, YAML reads a wikilink as a list in a list."""
    if not isinstance(value, list):
        return as_list(value)
    texts = []
    for item in value:
        texts += [f"[[{name}]]" for name in _innermost(item)] if isinstance(item, list) else as_list(item)
    return texts


def _innermost(value: Any) -> list[str]:
    return [name for item in value for name in _innermost(item)] if isinstance(value, list) else as_list(value)
