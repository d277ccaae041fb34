"""A note's entry type, project and author. Few notes state them, so they are derived."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache

from amem.settings.config import Config
from amem.vault.index import Entry
from amem.vault.vault import Vault
from vault_schema.dates import find_date
from vault_schema.folding import fold
from vault_schema.links import wikilink_targets
from vault_schema.note import file_stem
from vault_schema.properties import find_property
from vault_schema.text import squeeze
from vault_schema.yaml_text import as_list

CURATED_TYPES = frozenset({"session", "bookmark", "minutes", "reference", "idea", "digest"})
UNCURATED_TYPES = frozenset({"meeting", "inbox", "person", "project", "github", "feed", "entity"})
_CLIPPING_MARKS = frozenset({"clipping", "clippings", "readwise"})
_AUTHOR_LINE = re.compile(r"^[-*] \**Authors?\**::?\** *(.+)", re.M)
_AFFILIATION = re.compile(r"(?<=\S) \([^()]*\[\[[^()]*\)")
_SORTING_PREFIX = re.compile(r"^[\W\d_]+(?=[^\W\d_])")
_SEPARATORS = re.compile(r"[\s_-]+")
_HEAD_CHARS = 2000


@dataclass(frozen=True, slots=True)
class Facts:
    type: str  # the `type` property; else `feed` for a clipping, `digest` for a pack and `note` for own writing
    curated: bool
    clipping: bool
    projects: tuple[str, ...]
    authors: tuple[str, ...]
    date: str | None

    @property
    def project(self) -> str | None:
        return self.projects[0] if self.projects else None

    @property
    def author(self) -> str | None:
        return ", ".join(self.authors) or None


def note_facts(vault: Vault, entry: Entry) -> Facts:
    facts = stated_facts(vault.config, entry)
    if facts.clipping and not facts.authors:
        # Readwise names the author in a list near the top.
        line = _AUTHOR_LINE.search(vault.index.text(entry.key)[:_HEAD_CHARS])
        return replace(facts, authors=_authors([line[1]] if line else []))
    return facts


def stated_facts(config: Config, entry: Entry) -> Facts:
    """What follows from path, tags and properties, without reading the text."""
    settings, properties = config.search, entry.properties
    clipping = entry.kind == "note" and _is_clipping(config, entry)
    stated = [name.lower() for name in _names(as_list(find_property(properties, "entry_type", "type")))]
    derived = "feed" if clipping else "digest" if entry.kind == "pack" else "note"
    entry_type = stated[0] if stated else derived
    projects = [
        *(value for name in settings.project_properties for value in as_list(find_property(properties, name))),
        *_subfolders(entry.path, settings.project_folders, or_file=True),
        *(tag.split("/")[1] for tag in entry.tags if tag.startswith(("project/", "projects/"))),
    ]
    authors = as_list(find_property(properties, *settings.author_properties))
    authors = authors or _subfolders(entry.path, settings.author_folders) or ([] if clipping else [settings.own_name])
    curated = entry_type in CURATED_TYPES or not (clipping or entry_type in UNCURATED_TYPES)
    return Facts(entry_type, curated, clipping, _names(projects), _authors(authors), entry.date)


def states_its_date(entry: Entry, stem: str = "") -> bool:
    """It gives the day of its writing or publication, and not only that on which its file was made."""
    value = find_property(entry.properties, "published_at", "published", "published_date", "date")
    return any(find_date(text[:200], day_first=True) for text in (*as_list(value), stem))


def is_dated_by_clipping(entry: Entry, facts: Facts) -> bool:
    """Its date is the day on which the page was saved, which may be years after it was written."""
    return facts.clipping and bool(entry.date) and not states_its_date(entry)


def comparable_name(name: str) -> str:
    """`Site Redesign`, `site-redesign` and `[[Site redesign]]` are one name."""
    return _SEPARATORS.sub("-", fold(next(iter(_names([name])), "")))


def _is_clipping(config: Config, entry: Entry) -> bool:
    sources = (value.lower() for value in as_list(find_property(entry.properties, "source")))
    return (
        bool(entry.url)
        or not _CLIPPING_MARKS.isdisjoint((*entry.tags, *sources))
        or bool(_subfolders(entry.path, config.search.clipping_folders, or_file=True))
    )


def _subfolders(path: str, parents: Iterable[str], *, or_file: bool = False) -> list[str]:
    """What lies right under any of `parents` on this path. `Projects` also means `Work/01 Projects`."""
    *folders, name = path.split("/")
    plain = list(map(_plain_folder, folders))
    found = []
    for parent in parents:
        wanted = [_plain_folder(part) for part in parent.split("/") if part]
        children = [*folders, file_stem(name)] if or_file and wanted else folders
        ends = (end for end in range(len(wanted), len(children)) if plain[end - len(wanted) : end] == wanted)
        if (end := next(ends, None)) is not None:
            found.append(children[end])
    return found


@lru_cache(maxsize=1000)
def _plain_folder(name: str) -> str:
    return _SORTING_PREFIX.sub("", fold(name))


def _authors(values: Iterable[str]) -> tuple[str, ...]:
    """A link in brackets after a name is to an employer or a publication."""
    return _names(_AFFILIATION.sub("", value) for value in values)


def _names(values: Iterable[str]) -> tuple[str, ...]:
    names: dict[str, str] = {}
    for value in values:
        for name in [file_stem(target) for target in wikilink_targets(value)] or [value]:
            names.setdefault(_SEPARATORS.sub("-", fold(name)), squeeze(name))
    return tuple(filter(None, names.values()))
