"""Telling a note that turned private or excluded from one that was deleted."""

from amem.vault.vault import Vault
from vault_schema.links import name_key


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


def withheld_count(vault: Vault) -> int:
    return vault.index.db.execute("select count(*) from files where withheld is not null").fetchone()[0]
