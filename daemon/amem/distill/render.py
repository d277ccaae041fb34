"""research.md as text. Whatever a source or a draft holds stays text in it."""

import json
import re
import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from amem.distill.corpus import ResearchSource
from amem.distill.excerpts import STRUCTURAL_TAG, SourceExcerpt
from amem.distill.pointers import Pointer
from amem.distill.report import Discrepancy
from amem.text.document import Citation
from amem.text.escaping import code_span, escaped, inline, tag_value, visible
from vault_schema.research_index import SourceRecord
from vault_schema.research_md import HEADING, RETOLD
from vault_schema.yaml_text import as_text

FORMAT_VERSION = 1
UNAVAILABLE = "Source body unavailable; see <match_reason> for citation context"
_ALWAYS = ("uri_highlights", "uri_full", "uri_source_page", "original_path", "origin", "relevance_score", "tags")
_ORIGIN_PREFIXES = {"readwise_": "readwise", "nlm_": "notebooklm", "github_": "github"}
# Any other name of one word might be an HTML element, such as `style`.
_SAFE_NAMES = frozenset({"authors", "publication", "assets", "aliases", "citekey", "doi"})


@dataclass(frozen=True)
class SourceBlock:
    source: ResearchSource
    reason: str
    excerpts: list[SourceExcerpt]
    pointers: list[Pointer]
    citation: str  # stands in for the claims where the draft only cites the source
    link: str  # to its note, as Markdown; empty if there is none


def render(research: str, content: list[str], total: int, blocks: list[SourceBlock], check: list[Discrepancy]) -> str:
    header = [
        f"{HEADING}\n",
        f"> Distilled from {_code(research)}",
        f"> Content: {_code(', '.join(content))}",
        f"> Generated: {time.strftime('%Y-%m-%dT%H:%M:%S')}",
        f"> Sources used: {len(blocks)} of {total} total",
    ]
    if check:
        header += ["\n## Check the draft\n", *(line for one in check for line in _discrepancy(one))]
    return "\n\n---\n\n".join(["\n".join(header), *("\n".join(_block(block)) for block in blocks)]) + "\n"


def _discrepancy(one: Discrepancy) -> Iterator[str]:
    difference = one.difference(lambda words: f"**{escaped(words)}**")
    yield f"- {one.label} at {_code(one.draft)}" + (f": {difference}" if difference else "")
    yield f"  - Draft: “{_text(one.quoted)}”"
    if one.source:
        yield f"  - Source: “{_text(one.wording)}” ({_text(one.title)}, {_code(one.source)})"
    else:
        yield f"  - Credited to: {_text(one.title)}"


def _block(block: SourceBlock) -> Iterator[str]:
    record = block.source.record
    is_repository = record.origin == "github"
    title = f"{record.title} — GitHub repo" if is_repository else record.title
    yield f"<details>\n<summary>{tag_value(title)} (score: {record.score:.2f})</summary>\n"
    # A line that starts with <summary> opens raw HTML. The tags before it are still read as Markdown.
    for name in _ALWAYS:
        yield f"<{name}>{tag_value(_core_field(record, name)).replace('`', '&#96;')}</{name}>"
    yield _tag("summary", record.text("summary") or "null")
    yield from (_tag(name, value) for name, value in _other_fields(record))
    yield _tag("match_reason", block.reason)
    if block.link:
        yield f"\n{block.link}"
    claims, quotes, nuances = (
        [item for item in block.excerpts if item.kind == kind] for kind in ("claim", "quote", "nuance")
    )
    no_body = block.source.layers[0].role == "summary"
    bullets = [_bullet(block.source, claim) for claim in claims]
    sections = {
        f"Relevant {'Contracts' if is_repository and not no_body else 'Claims'}": bullets
        or [f"- {UNAVAILABLE if no_body else _text(block.citation)}"],
        "Verbatim Quotes": ["\n\n".join(_quote(block.source, quote) for quote in quotes)] if quotes else [],
        "Nuances": [_bullet(block.source, nuance) for nuance in nuances],
        f"{'Module' if is_repository else 'Wiki'} Pointers": [
            f"- {_text(pointer.path)} — {_text(pointer.reason)}" for pointer in block.pointers
        ],
    }
    for heading, lines in sections.items():
        if lines:
            yield "\n".join([f"\n### {heading}", *lines])
    yield "\n</details>"


def _core_field(record: SourceRecord, name: str) -> str:
    if name == "relevance_score":
        return repr(record.score)
    if name == "tags":
        return ", ".join(record.texts(name))
    return record.origin if name == "origin" else record.text(name) or "null"


def _other_fields(record: SourceRecord) -> Iterator[tuple[str, str]]:
    for key, value in record.fields.items():
        origin = next((origin for prefix, origin in _ORIGIN_PREFIXES.items() if key.startswith(prefix)), None)
        name = re.sub(r"\W", "_", key, flags=re.A)
        if key in (*_ALWAYS, "title", "summary", "match_reason") or origin not in (None, record.origin):
            continue
        if (text := _as_written(value)) or key == "github_files":
            yield (name if name in _SAFE_NAMES or re.match(r"[a-z]\w*_", name) else f"x_{name}"), text


def _as_written(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(filter(None, map(_as_written, value)))
    return json.dumps(value, ensure_ascii=False) if value and isinstance(value, dict) else as_text(value)


def _tag(name: str, value: str) -> str:
    return f"<{name}>{tag_value(value)}</{name}>"


def _text(text: str) -> str:
    shown = inline(text.replace("`", "") if STRUCTURAL_TAG.search(text) else text)
    # At the start of a bullet, `1.` would open a list and `[x]` a checkbox.
    return re.sub(r"^(\d+)([.)] )", lambda found: f"{found[1]}&#{ord(found[2][0])}; ", re.sub(r"^\[", "&#91;", shown))


def _code(text: str) -> str:
    """A path between single backticks, as `parse_research` expects it. Dataview would run one that starts with `=`."""
    shown = visible(text).strip().replace("`", "%60")
    return code_span(f"./{shown}" if shown.startswith(("=", "$=")) else shown)


def _place(source: ResearchSource, item: SourceExcerpt) -> str:
    return _code(str(Citation(source.layers[item.layer].path, item.first_line, item.last_line)))


def _bullet(source: ResearchSource, item: SourceExcerpt) -> str:
    layer = source.layers[item.layer]
    if layer.role == "summary":
        return f"- {_text(item.text)}"
    is_contract = source.record.origin == "github" and item.kind == "claim"
    module = "overview" if item.module is None else source.layers[item.module].path.rpartition("/")[2][:-3]
    label = f"**{_text(module.replace('*', ''))}:** " if is_contract else ""
    return f"- {label}{_text(item.text)} ({RETOLD if item.is_retold else ''}{_place(source, item)})"


def _quote(source: ResearchSource, item: SourceExcerpt) -> str:
    return "\n".join(f"> {line}" for line in (*f'"{item.text}"'.split("\n"), f"— {_place(source, item)}"))
