"""Independent origins: a page clipped twice, its summaries, its near-copies and its sync-conflict copies are one."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

from amem.skills.find.profile import MAX_CHARS, StepFacts
from amem.skills.find.sources import SUMMARY_WORD
from amem.skills.find.vectors import SAME, Vector, likeness
from amem.text.copies import contained_share, word_runs
from amem.text.words import terms
from amem.vault.index import Entry, Index
from vault_schema.links import fold_path, name_key
from vault_schema.note import file_stem
from vault_schema.origin import without_conflict_suffix

COPIED_SHARE = 0.7
_MAY_BE_COPY = 0.4 * SAME  # spares most pairs from having their texts read
_FEWEST_RUNS = 15
_FENCE = re.compile(r"\n[ \t>]*+(?:```|~~~)[^\n]*+")
_FOLDER_PAGES = ("readme", "index", "_index")


@dataclass(frozen=True, eq=False)
class Member:
    """A note, as the checks see it."""

    entry: Entry
    facts: StepFacts
    vector: Vector
    index: Index
    _likenesses: dict[int, int] = field(default_factory=dict)

    def likeness(self, other: "Member") -> int:
        """A pair is compared in finding copies, in grouping and in the verdict."""
        if (known := self._likenesses.get(other.entry.key)) is None:
            known = likeness(self.vector, other.vector)
            self._likenesses[other.entry.key] = other._likenesses[self.entry.key] = known
        return known

    @cached_property
    def body(self) -> str:
        return next(self.index.bodies([self.entry.key]), (0, "", 0))[1][:MAX_CHARS]

    @cached_property
    def prose_runs(self) -> set[int]:
        return _wording("\n".join(_FENCE.split(f"\n{self.body}")[::2]))


class Copy(NamedTuple):
    note: Member
    relation: str  # reads between the two paths
    other: Member


class Origins(NamedTuple):
    groups: list[list[Member]]  # each with the original first
    copies: list[Copy]  # why there are fewer groups than notes


def find_origins(members: Sequence[Member]) -> Origins:
    # A copy's name is the original's with something added.
    members = sorted(members, key=lambda m: (bool(m.facts.sources), len(m.entry.path), m.entry.path))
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
        if groups[a] is not groups[b] and a.likeness(b) >= _MAY_BE_COPY and _is_copy(a, b):
            join(Copy(b, "is nearly a copy of", a))
    return Origins(list({id(group): group for group in groups.values()}.values()), copies)


def _declared(members: Sequence[Member]) -> Iterator[Copy]:
    """What names and properties give away. A note with several sources goes with one, and does not unite them."""
    first_with: dict[str, Member] = {}
    for member in members:
        for key, relation in _own_keys(member):
            if (first := first_with.setdefault(key, member)) is not member:
                yield Copy(member, relation, first)
    summaries = {member for member in members if SUMMARY_WORD.search(member.entry.title.lower())}
    titled = {_title_key(m.entry.title): m for m in members if m not in summaries} if summaries else {}
    for member in members:
        if member in summaries and (page := titled.get(_title_key(member.entry.title))):
            yield Copy(member, "sums up", page)
        sources = list(_source_keys(member))
        if original := next((first_with[key] for key in sources if first_with.get(key, member) is not member), None):
            yield Copy(member, "is made from the same source as", original)
        elif sources:
            first_with[sources[0]] = member


def _own_keys(member: Member) -> Iterator[tuple[str, str]]:
    path, pages = member.entry.path, member.facts.pages
    name = fold_path(without_conflict_suffix(file_stem(path)))
    yield f"file {fold_path(path.rpartition('/')[0])}/{name}", "is a sync-conflict copy of"
    if len(pages) == 1:
        yield f"page {pages[0]}", "comes from the same page as"
    elif name not in _FOLDER_PAGES:
        # One file that a tool keeps in every project is not that many captures.
        yield f"name {name}", "has the same name as"


def _source_keys(member: Member) -> Iterator[str]:
    index = member.index
    for target in member.facts.sources:
        path = index.resolve(target, member.entry.path)
        source = index.by_path(path) if path else None
        if source and "/" in source.origin:
            yield f"page {source.origin}"
        # `[[Stack Overflow]]` or an author is the source of many notes, and no origin.
        elif len(terms(target)) > 3 or set(terms(target)) & member.vector.keys() & set(terms(member.entry.title)):
            yield f"name {name_key(target)}"
    if len(member.facts.pages) > 1:
        yield from (f"page {page}" for page in member.facts.pages)


def _title_key(title: str) -> str:
    return " ".join(sorted(set(terms(SUMMARY_WORD.sub(" ", title.lower())))))


def _is_copy(a: Member, b: Member) -> bool:
    """Independent notes do share their commands, so the prose decides wherever there is enough of it."""
    if min(len(a.prose_runs), len(b.prose_runs)) >= _FEWEST_RUNS:
        return contained_share(a.prose_runs, b.prose_runs) >= COPIED_SHARE
    return a.prose_runs == b.prose_runs and (
        a.body == b.body or contained_share(_wording(a.body), _wording(b.body)) >= COPIED_SHARE
    )


def _wording(text: str) -> set[int]:
    """Without numbers: notes from one template differ in little else."""
    return word_runs(text, numbers=False)
