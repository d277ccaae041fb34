"""Which notes a search may answer with."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from amem.errors import AmemError
from amem.search.facts import comparable_name, stated_facts
from amem.vault.index import Entry
from amem.vault.vault import Vault
from vault_schema.dates import find_date
from vault_schema.links import fold_path

_YEAR_OR_MONTH = re.compile(r"(\d{4})(?:[-/.](0?[1-9]|1[0-2]))?")
_FIRST_BATCH = 8
_LARGEST_BATCH = 2048


@dataclass(frozen=True, slots=True)
class Filters:
    project: str = ""
    tags: tuple[str, ...] = ()  # all of them; a tag includes those nested under it
    types: tuple[str, ...] = ()  # any of them: an entry type, `curated`, or a kind such as `daily`
    folders: tuple[str, ...] = ()  # any of them
    since: str = ""  # a year, a month or a day; both ends count
    until: str = ""
    kinds: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()


class Sieve:
    """Applies filters to a ranking, reading only as many notes as it takes."""

    def __init__(self, vault: Vault, filters: Filters) -> None:
        self._vault = vault
        self._since = _bound(filters.since, vault.rules.day_first, "01", "01")
        self._until = _bound(filters.until, vault.rules.day_first, "12", "31")
        if self._since and self._until and self._since > self._until:
            raise AmemError(f"No date lies from {filters.since} until {filters.until}.", "Swap the two.")
        self._project = comparable_name(filters.project or "")
        self._tags = [fold_path(tag.strip("#/ ")) + "/" for tag in filters.tags]
        self._types = set(map(comparable_name, filters.types))
        self._folders = tuple(_folder_prefix(vault, folder) for folder in filters.folders)
        self._kinds, self._paths = set(filters.kinds), set(filters.paths)
        self._seen: dict[int, Entry | None] = {}
        self.is_open = filters == Filters()

    def entries(self, keys: Iterable[int]) -> Iterator[Entry]:
        """The notes that pass, in the order of `keys`."""
        remaining, size = iter(keys), _FIRST_BATCH
        while batch := list(islice(remaining, size)):
            unseen = [key for key in batch if key not in self._seen]
            self._seen.update(dict.fromkeys(unseen))
            found = self._vault.index.by_keys(unseen) if unseen else {}
            self._seen.update((key, entry) for key, entry in found.items() if self._admits(entry))
            yield from filter(None, map(self._seen.get, batch))
            size = min(2 * size, _LARGEST_BATCH)

    def _admits(self, entry: Entry) -> bool:
        if (
            (self._kinds and entry.kind not in self._kinds)
            or (self._paths and entry.path not in self._paths)
            or (self._folders and not fold_path(entry.path).startswith(self._folders))
            or (self._since and (entry.date or "") < self._since)
            or (self._until and (entry.date or "~") > self._until)
            or not all(any(f"{fold_path(tag)}/".startswith(wanted) for tag in entry.tags) for wanted in self._tags)
        ):
            return False
        if not self._project and not self._types:
            return True
        facts = stated_facts(self._vault.config, entry)
        types = {comparable_name(facts.type), "curated" if facts.curated else "", entry.kind.removeprefix("note")}
        if facts.clipping and not facts.curated:
            types.add("feed")
        return (not self._types or bool(self._types & types - {""})) and (
            not self._project or self._project in map(comparable_name, facts.projects)
        )


def _folder_prefix(vault: Vault, folder: str) -> str:
    inside = folder.removeprefix(f"{vault.root}/").replace("\\", "/")
    return "".join(f"{fold_path(part)}/" for part in inside.split("/") if part not in ("", "."))


def _bound(text: str, day_first: bool | None, month: str, day: str) -> str:
    if not text:
        return ""
    if found := _YEAR_OR_MONTH.fullmatch(text.strip()):
        return f"{found[1]}-{found[2] or month:0>2}-{day}"
    if date := find_date(text[:100], day_first):
        return date.isoformat()
    raise AmemError(f"`{text}` is not a date, or could be two.", "Write it as 2025, 2025-03 or 2025-03-14.")
