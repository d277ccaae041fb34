"""Independent origins: a page clipped twice, its summaries, its near-copies and its sync-conflict copies are one."""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple, TypeVar

from amem.evidence.words import terms
from amem.skills.find.member import Member
from amem.skills.find.similarity import cosine
from amem.skills.find.vectors import SAME
from vault_schema.links import fold_path, name_key, wikilink_target
from vault_schema.note import file_stem
from vault_schema.origin import canonical_url, find_urls, without_conflict_suffix
from vault_schema.properties import find_property
from vault_schema.yaml_text import as_list

T = TypeVar("T")
COPIED_SHARE = 0.7
_MAY_BE_COPY = 0.4 * SAME
_FEWEST_RUNS = 15
_HEAD_CHARS = 600
_SOURCE_KEYS = ("source", "sources", "source_note", "original", "origin", "summary_of", "based_on", "clipping", "来源")
_WIKILINK = re.compile(r"\[\[([^\[\]\n]{1,300}+)\]\]")
_SUMMARY_WORDS = (
    r"summar(?:y|ies|i[sz]ed)|tl;? ?dr|highlights|takeaways|key points|digest|recap|excerpts?|translat(?:ion|ed)"
    r"|notes (?:on|from)|literature|résumé|zusammenfassung|resumen|podsumowanie|streszczenie|摘要|总结|要点|译文|요약|要約"
)
_SUMMARY = re.compile(_SUMMARY_WORDS, re.I)
_SOURCE_LINE = re.compile(
    rf"^[^\n]{{0,40}}?(?:{_SUMMARY_WORDS}|\b(?:source|original)\W*:|来源|原文)[^\n]*+", re.I | re.M
)


class Copy(NamedTuple):
    path: str
    relation: str  # reads between the two paths
    other: str


class Origins(NamedTuple):
    groups: list[list[Member]]
    copies: list[Copy]  # why there are fewer groups than notes


def find_origins(members: Sequence[Member]) -> Origins:
    groups = {member: [member] for member in members}
    copies = []
    for a, b, relation in _related(members):
        if groups[a] is not groups[b]:
            groups[a] += groups[b]
            groups.update(dict.fromkeys(groups[b], groups[a]))
            copies.append(Copy(b.entry.path, relation, a.entry.path))
    return Origins(list({id(group): group for group in groups.values()}.values()), copies)


def _related(members: Sequence[Member]) -> Iterator[tuple[Member, Member, str]]:
    first_with: dict[tuple[str, str], Member] = {}
    names = {name_key(member.entry.path) for member in members}
    for member in members:
        for key in _keys(member, names):
            if (first := first_with.setdefault(key, member)) is not member:
                yield first, member, _RELATIONS[key[0]]
    for summary in members:
        if _SUMMARY.search(summary.entry.title) and (page := _summarised(summary, members)):
            yield page, summary, "sums up"
    for a, b in combinations(members, 2):
        if cosine(a.vector, b.vector) >= _MAY_BE_COPY and (relation := _copied(a, b)):
            yield a, b, relation


_RELATIONS = {
    "page": "comes from the same page as",
    "file": "is a sync-conflict copy of",
    "note": "has the same source as",
}


def _keys(member: Member, names: set[str]) -> Iterator[tuple[str, str]]:
    """What the note is, and what it says it was made from. Notes that share one have one origin."""
    entry = member.entry
    folder, _, name = entry.path.rpartition("/")
    stem = without_conflict_suffix(file_stem(name))
    yield "file", fold_path(f"{folder}/{stem}")
    if entry.origin and _is_page(entry.origin):
        yield "page", entry.origin
    is_summary = _SUMMARY.search(" ".join([entry.title, folder, *entry.tags, *_property(member, "type")]))
    # Of namesakes in different folders, only what refers to the name shares it.
    if member.index.resolve(stem) in (entry.path, None):
        yield "note", fold_path(stem)
    head = member.body[:_HEAD_CHARS]
    cited = "\n".join([*_property(member, *_SOURCE_KEYS), *_SOURCE_LINE.findall(head), head if is_summary else ""])
    yield from (("page", url) for url in map(canonical_url, find_urls(cited)[:1]) if _is_page(url))
    for target in map(wikilink_target, _WIKILINK.findall(cited)[:3]):
        yield from _source_note(member, target, names)


def _summarised(summary: Member, members: Sequence[Member]) -> Member | None:
    """The note whose title this one has, but for a word like "summary"."""
    wanted = _title_words(summary)
    for other in members if len(wanted) > 1 else ():
        is_other_page = summary.entry.origin and other.entry.origin and summary.entry.origin != other.entry.origin
        if other is not summary and not is_other_page and _title_words(other) == wanted:
            return other
    return None


def _title_words(member: Member) -> set[str]:
    return set(terms(_SUMMARY.sub(" ", member.entry.title))) - {"ai"}


def _source_note(member: Member, target: str, names: set[str]) -> Iterator[tuple[str, str]]:
    """`[[YouTube]]` or an author is a source of many notes, and no origin."""
    path = member.index.resolve(target, member.entry.path)
    source = member.index.by_path(path) if path else None
    if source and source.origin and _is_page(source.origin):
        yield "page", source.origin
    if name_key(target) in names or len(member.vector.weights.keys() & terms(target)) >= 2 or len(terms(target)) > 2:
        yield "note", name_key(target)


def _property(member: Member, *keys: str) -> list[str]:
    value = find_property(member.entry.properties, *keys) if member.entry.properties else None
    # Without quotes, YAML reads a wikilink as a list in a list.
    if isinstance(value, list) and value and isinstance(value[0], list):
        return [f"[[{name}]]" for name in as_list(value[0])]
    return as_list(value)


def _is_page(origin: str) -> bool:
    """A site's front page is where many articles come from."""
    return "/" in origin or "?" in origin


def _copied(a: Member, b: Member) -> str:
    # Independent notes do share their commands, so the prose decides wherever there is enough of it.
    if min(len(a.prose_runs), len(b.prose_runs)) >= _FEWEST_RUNS:
        is_copy = _share(a.prose_runs, b.prose_runs) >= COPIED_SHARE
    else:
        is_copy = len(a.runs & b.runs) >= COPIED_SHARE * max(len(a.runs), len(b.runs), 1) or a.body == b.body
    if is_copy:
        return "is nearly a copy of"
    is_listed = min(len(a.list_items), len(b.list_items)) >= 3
    return "has the very steps of" if is_listed and _share(a.list_items, b.list_items) >= COPIED_SHARE else ""


def _share(a: set[T], b: set[T]) -> float:
    return len(a & b) / min(len(a), len(b))
