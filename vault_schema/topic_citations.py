"""The Sources section of a topic document, and the rule that cites each source once."""

import html
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from urllib.parse import unquote

from vault_schema.text import FormatError

NONE_FOUND = "None found."
MARKS = ("retracted", "withdrawn")
DETAIL_ORDER = (
    *("doi", "arxiv_id", "openalex_id", "pmid", "issn", "published", "updated", "accessed", "type", "authors"),
    *("publisher", "volume", "issue", "pages", "license", "journal_ref", "primary_category", "oa_status", "pdf_url"),
)
MAX_LINE_CHARS = 5000
_ENTRY = re.compile(
    r"(?:[-*+]|\d++\.)\s++\[(?P<title>.{1,700}?)\]\((?P<url>\S+)\)"
    r"(?:\s++[—–-]\s++tier-(?P<tier>[123])(?:\s++\((?P<suffix>[^()]*+)\))?|(?<=\.md\)))"
    r"(?:\s++[—–-]\s++(?P<venue>.+))?",
    re.I,
)
_DETAIL = re.compile(r"\s++[-*+]\s++([\w-]++):\s*+(.+)")
_URL_PARTS = re.compile(r"(?:[a-z][a-z0-9+.-]*+://)?([^/?#]*+)([^?#]*+)([^#]*+)", re.I)
_BARE_DOMAIN = re.compile(r"[A-Za-z0-9-]++(?:\.[A-Za-z0-9-]++)+")


@dataclass(frozen=True)
class Reference:
    """One entry under Sources. Its texts are Markdown, as written."""

    title: str
    url: str  # for one of the user's notes, its path in the vault, percent-encoded
    tier: int
    venue: str = ""
    details: Mapping[str, str] = field(default_factory=dict)
    marks: tuple[str, ...] = ()
    also: tuple[int, ...] = ()  # the better tiers that other citations gave it

    @property
    def is_note(self) -> bool:
        return "://" not in self.url and self.url.lower().endswith(".md")

    @property
    def note_path(self) -> str:
        return unquote(self.url)

    @property
    def plain_title(self) -> str:
        return html.unescape(self.title)

    @property
    def link(self) -> str:
        return f"[{self.title}]({self.url})"

    @property
    def tier_text(self) -> str:
        """A note has none unless it names a site that is known: it may be official text as well as its owner's."""
        if self.is_note and self.tier == 3:
            return ""
        also = ["also " + ", ".join(f"tier-{tier}" for tier in self.also)] if self.also else []
        return f"tier-{self.tier}" + (f" ({'; '.join([*self.marks, *also])})" if self.marks or also else "")


def parse_references(section: str) -> list[Reference]:
    """Raises FormatError for a list item that is no citation. Text between the items is left alone."""
    entries: list[tuple[re.Match[str], dict[str, str]]] = []
    for line in section.split("\n"):
        if len(line) <= MAX_LINE_CHARS and (entry := _ENTRY.fullmatch(line.rstrip())):
            entries.append((entry, {}))
        elif entries and (detail := _DETAIL.fullmatch(line.rstrip())):
            entries[-1][1][detail[1]] = detail[2]
        elif line.startswith(("- ", "* ", "+ ")):
            raise FormatError(f"source {len(entries) + 1} is not written as `- [Title](url) — tier-N — venue`")
    if not entries and NONE_FOUND.lower().rstrip(".") not in section.lower():
        raise FormatError(f"`## Sources` must list a source or say `{NONE_FOUND}`")
    return [_reference(entry, details) for entry, details in entries]


def _reference(entry: re.Match[str], details: dict[str, str]) -> Reference:
    suffix = (entry["suffix"] or "").lower()
    marks = tuple(mark for mark in MARKS if mark in suffix)
    also = tuple(map(int, re.findall(r"tier-([123])", suffix)))
    tier = int(entry["tier"] or 3)
    return Reference(entry["title"], entry["url"], tier, entry["venue"] or "", details, marks, also)


def render_references(references: Iterable[Reference]) -> str:
    lines = []
    for reference in references:
        lines.append(" — ".join(filter(None, (f"- {reference.link}", reference.tier_text, reference.venue))))
        keys = [key for key in DETAIL_ORDER if key in reference.details]
        keys += sorted(set(reference.details) - set(keys))
        lines += [f"  - {key}: {reference.details[key]}" for key in keys]
    return "\n".join(lines) or NONE_FOUND


def normal_url(url: str) -> str:
    """For telling sources apart, never for printing."""
    found = _URL_PARTS.match(url)
    assert found is not None
    return found[1].lower().removeprefix("www.") + found[2].rstrip("/") + found[3]


def identities(reference: Reference) -> set[str]:
    if reference.is_note:
        return {f"note:{reference.note_path}"}
    url = normal_url(reference.url)
    host, _, path = url.partition("?")[0].partition("/")
    dois = (html.unescape(reference.details.get("doi", "")), unquote(path) if host in ("doi.org", "dx.doi.org") else "")
    return {f"url:{url}", *(f"doi:{doi.lower()}" for doi in dois if doi)}


def cite_once(references: Iterable[Reference]) -> list[Reference]:
    """One entry for each source, in the order in which the sources were first cited."""
    groups: list[tuple[set[str], list[Reference]]] = []
    for reference in references:
        names = identities(reference)
        matching = [group for group in groups if not names.isdisjoint(group[0])]
        if not matching:
            groups.append((names, [reference]))
            continue
        for other in [*matching[1:], (names, [reference])]:
            matching[0][0].update(other[0])
            matching[0][1].extend(other[1])
        groups = [group for group in groups if not any(group is other for other in matching[1:])]
    return [_merged(members) for _, members in groups]


def _order(reference: Reference) -> tuple[int, int, str, str, int, str]:
    venue, url = reference.venue, reference.url
    venue_rank = 2 if not venue else 1 if _BARE_DOMAIN.fullmatch(venue) else 0
    scheme_rank = 0 if url.startswith("https://") else 1 if url.startswith("http://") else 2
    return -reference.tier, venue_rank, venue.casefold(), venue, scheme_rank, url


def _merged(members: list[Reference]) -> Reference:
    first = min(members, key=lambda member: (_order(member), member.title.casefold(), member.title))
    details: dict[str, str] = {}
    carried = [
        (_order(member), value.casefold(), value, key) for member in members for key, value in member.details.items()
    ]
    for *_, value, key in sorted(carried):
        details.setdefault(key, value)
    worst, *others = sorted({tier for member in members for tier in (member.tier, *member.also)}, reverse=True)
    marks = tuple(mark for mark in MARKS if any(mark in member.marks for member in members))
    return replace(first, tier=worst, details=details, marks=marks, also=tuple(others))
