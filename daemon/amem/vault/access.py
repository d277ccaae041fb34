"""What amem may read, and where a caller may point it. Every note and outside file is opened here."""

from pathlib import Path

from amem.errors import AmemError, NotText
from amem.home.files import read_text
from amem.home.paths import expanded, real_path
from amem.text.document import Document
from amem.vault.index import Entry
from amem.vault.vault import Vault
from vault_schema.links import name_key
from vault_schema.note import is_private


class Withheld(AmemError):
    def __init__(self, name: str | Path) -> None:
        super().__init__(f"{name} is private or excluded.", "amem does not read it.")


def note_document(vault: Vault, entry: Entry) -> Document:
    """The index holds no private or excluded note."""
    return Document(entry.path, vault.index.text(entry.key))


def open_document(vault: Vault, file: Path, name: str = "") -> Document:
    """A file as it is on disk; citations call it `name`. Raises Withheld, or an AmemError if it cannot be read."""
    name = name or str(file)
    if is_excluded(vault, file) or is_private(text := read_text(file)):
        raise Withheld(name)
    return Document(name, text)


def is_file_withheld(vault: Vault, file: Path) -> bool:
    try:
        open_document(vault, file)
    except AmemError as error:
        return isinstance(error, Withheld | NotText)
    return False


def is_excluded(vault: Vault, file: Path) -> bool:
    """By its own path, and by where a symbolic link leads."""
    spellings = (file.absolute(), real_path(file.parent) / file.name, real_path(file))
    inside = (place.relative_to(vault.root) for place in spellings if place.is_relative_to(vault.root))
    return any(path.parts and vault.rules.is_excluded(path.as_posix()) for path in inside)


def is_in_reach(vault: Vault, path: Path) -> bool:
    """Where an agent or a plugin may point: the visible part of the vault and of the folders that the config names."""
    place = real_path(path)
    return any(
        place.is_relative_to(root) and not any(part.startswith(".") for part in place.relative_to(root).parts)
        for root in (vault.root, *vault.home.named_folders)
    )


def given_path(vault: Vault, path: str | Path, *, typed_by_user: bool) -> Path:
    """A relative path starts at the terminal's folder for the user, and at the vault for any other caller."""
    if "\0" in str(path):
        raise AmemError("A path cannot hold a NUL character.", "Check the path.")
    if typed_by_user:
        return expanded(path).absolute()
    if not is_in_reach(vault, vault.root / path):
        raise AmemError(f"{path} is not in the vault or a content folder.", "Give a path inside one of them.")
    return vault.root / path


def is_withheld(vault: Vault, path: str) -> bool:
    """For a note that has left the index: True if it is private or excluded now, rather than deleted."""
    unread = (found for found in vault.index.namesakes(name_key(path)) if not vault.index.by_path(found))
    return any(not found.startswith(f"{vault.config.output.strip('/')}/") for found in unread)


def is_note_withheld(vault: Vault, note_id: str, last_path: str = "") -> bool:
    if vault.index.by_id(note_id):
        return False
    last_seen = vault.state.execute("select path from note_ids where id = ?", (note_id,)).fetchone()
    path = last_seen[0] if last_seen else last_path
    return not path or is_withheld(vault, path)


class PrivateNotes:
    """The ids of the notes that amem has read, and that are private or excluded now."""

    def __init__(self, vault: Vault) -> None:
        self._vault = vault

    def __contains__(self, note_id: str) -> bool:
        return is_note_withheld(self._vault, note_id)
