"""What amem takes for a secret in the notes, and the owner's word that it is none. No value is shown or stored."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date

from amem.errors import AmemError, NotFound
from amem.home.files import load_record, save_record
from amem.text.secrets import find_suspects, fingerprint
from amem.vault.index import Entry
from amem.vault.vault import Vault


@dataclass(frozen=True)
class Suspect:
    place: str  # `path:line:column`
    key: str
    cleared: bool


def list_suspects(vault: Vault, note: str | None) -> list[Suspect]:
    entries = [vault.find(note)] if note else sorted(vault.index.entries(), key=lambda entry: entry.path)
    return [suspect for entry in entries for suspect, _ in _suspects(vault, entry)]


def set_false_alarm(vault: Vault, place: str, *, cleared: bool) -> Suspect:
    """It holds for that value wherever it stands, once the vault is opened again."""
    if not (parts := re.fullmatch(r"(.+?)((?::\d+){1,2})", place)):
        raise AmemError(f"`{place}` names no line.", "Give NOTE:LINE, as `amem secrets list` prints it.")
    entry = vault.find(parts[1])
    found = [pair for pair in _suspects(vault, entry) if f"{pair[0].place}:".startswith(f"{entry.path}{parts[2]}:")]
    if not found:
        raise NotFound(f"Nothing at {place} is taken for a secret.", "`amem secrets list` shows what is.")
    if len({mark for _, mark in found}) > 1:
        places = ", ".join(suspect.place for suspect, _ in found)
        raise AmemError(f"{place} holds more than one.", f"Give one of {places}.")
    suspect, mark = found[0]
    with vault.home.lock():
        others = {key: day for key, day in load_record(vault.home.false_alarms_file).items() if key != mark}
        save_record(vault.home.false_alarms_file, {**others, mark: date.today().isoformat()} if cleared else others)
    return Suspect(suspect.place, suspect.key, cleared)


def _suspects(vault: Vault, entry: Entry) -> Iterator[tuple[Suspect, str]]:
    """Each with its fingerprint."""
    text = vault.index.text(entry.key)
    for secret in find_suspects(text):
        column = secret.start - text.rfind("\n", 0, secret.start)
        mark = fingerprint(text[secret.start : secret.end])
        yield Suspect(f"{entry.path}:{secret.line}:{column}", secret.key, mark in vault.home.false_alarms), mark
