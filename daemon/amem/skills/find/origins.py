"""Independent origins: a page clipped twice, its summaries, its near-copies and its sync-conflict copies are one."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import combinations
from typing import NamedTuple, TypeVar

from amem.skills.find.member import SAMPLES, Member
from amem.skills.find.similarity import cosine
from amem.skills.find.sources import SUMMARY_WORD, is_page
from amem.skills.find.titles import job_terms
from amem.skills.find.vectors import SAME, Vector
from vault_schema.links import fold_path, name_key
from vault_schema.note import file_stem
from vault_schema.origin import without_conflict_suffix

T = TypeVar("T")
COPIED_SHARE = 0.7
_MAY_BE_COPY = 0.45 * SAME
_COPIED_TERMS = 0.35
_FEWEST_WORDS = 18
_RELATIONS = {
    "file": "is a sync-conflict copy of",
    "page": "comes from the same page as",
    "note": "has the same source as",
}


class Copy(NamedTuple):
    note: Member
    relation: str  # reads between the two paths
    other: Member


class Origins(NamedTuple):
    groups: list[list[Member]]
    copies: list[Copy]  # why there are fewer groups than notes

    def among(self, members: Collection[Member]) -> "Origins":
        groups = ([member for member in group if member in members] for group in self.groups)
        copies = [copy for copy in self.copies if copy.note in members or copy.other in members]
        return Origins(list(filter(None, groups)), copies)


def find_origins(members: Sequence[Member]) -> Origins:
    # A copy's name is the original's with something added.
    members = sorted(members, key=lambda member: (len(member.entry.path), member.entry.path))
    groups = {member: [member] for member in members}
    copies = []

    def join(copy: Copy) -> None:
        kept, joined = groups[copy.other], groups[copy.note]
        if kept is not joined:
            kept += joined
            groups.update(dict.fromkeys(joined, kept))
            copies.append(copy)

    for copy in _declared(members):
        join(copy)
    for a, b in combinations(members, 2):
        if groups[a] is not groups[b] and _may_be_copy(a.vector, b.vector) and (relation := _copied(a, b)):
            join(Copy(b, relation, a))
    return Origins(list({id(group): group for group in groups.values()}.values()), copies)


def _may_be_copy(a: Vector, b: Vector) -> bool:
    """Spares most pairs from having their texts read."""
    shared = len(a.weights.keys() & b.weights.keys())
    return shared >= _COPIED_TERMS * min(len(a.weights), len(b.weights)) and cosine(a, b) >= _MAY_BE_COPY


def _declared(members: Sequence[Member]) -> Iterator[Copy]:
    """What names, properties and titles give away."""
    first_with: dict[tuple[str, str], Member] = {}
    names = Counter(name_key(member.entry.path) for member in members)
    for member in members:
        for key in _keys(member, names):
            if (first := first_with.setdefault(key, member)) is not member:
                yield Copy(member, _RELATIONS[key[0]], first)
        if SUMMARY_WORD.search(member.entry.title.lower()) and (page := _summarised(member, members)):
            yield Copy(member, "sums up", page)


def _keys(member: Member, names: Counter[str]) -> Iterator[tuple[str, str]]:
    """What the note is, and what it was made from. Notes that share one have one origin."""
    path = member.entry.path
    yield "file", fold_path(f"{path.rpartition('/')[0]}/{without_conflict_suffix(file_stem(path))}")
    if names[name_key(path)] == 1:
        yield "note", name_key(path)
    page, target = member.facts.sources
    if page:
        yield "page", page
    if not target:
        return
    source = member.index.by_path(member.index.resolve(target, path) or "")
    if source and is_page(source.origin):
        yield "page", source.origin
    # `[[Stack Overflow]]` or an author is the source of many notes, and no origin.
    words = job_terms(target)
    if (
        name_key(target) in names
        or len(words) > 3
        or len(member.vector.title.keys() & words) >= min(2, len(words) or 1)
    ):
        yield "note", name_key(target)


def _summarised(summary: Member, members: Sequence[Member]) -> Member | None:
    """The note whose title this one has, but for a word like "summary"."""
    wanted = _title_words(summary)
    for other in members if len(wanted) > 1 else ():
        pages = {summary.facts.sources.page, other.facts.sources.page} - {""}
        if other is not summary and len(pages) < 2 and _title_words(other) == wanted:
            return other
    return None


def _title_words(member: Member) -> set[str]:
    return set(job_terms(SUMMARY_WORD.sub(" ", member.entry.title.lower()))) - {"ai"}


def _copied(a: Member, b: Member) -> str:
    # Independent notes do share their commands, so the prose decides wherever there is enough of it.
    shorter, longer = (a, b) if len(a.prose_words) <= len(b.prose_words) else (b, a)
    if len(shorter.prose_words) >= _FEWEST_WORDS:
        is_likely = sum(map(longer.prose_line.__contains__, shorter.samples)) >= SAMPLES / 3
        is_copy = is_likely and _share(a.prose_runs, b.prose_runs) >= COPIED_SHARE
    else:
        is_copy = a.prose_runs == b.prose_runs and (a.body == b.body or _share(a.runs, b.runs) >= COPIED_SHARE)
    if is_copy:
        return "is nearly a copy of"
    is_listed = min(len(a.list_items), len(b.list_items)) >= 3
    return "has the very steps of" if is_listed and _share(a.list_items, b.list_items) >= COPIED_SHARE else ""


def _share(a: set[T], b: set[T]) -> float:
    return len(a & b) / (min(len(a), len(b)) or 1)
