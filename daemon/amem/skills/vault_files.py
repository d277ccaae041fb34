"""Generated notes that hold wikilinks. Obsidian rewrites those when a note is renamed, and that is no edit."""

import re
from pathlib import Path

from amem.errors import AmemError, NotFound
from amem.home.files import read_text
from amem.vault.generated import Outcome, Written, new_version_path, write_generated
from amem.vault.vault import Vault
from vault_schema.stamp import add_stamp, content_hash, is_unedited, read_stamp, without_stamp

_WIKILINK = re.compile(r"\[\[[^\[\]\n]++\]\]")


def text_if_present(path: Path) -> str | None:
    """Empty for a file that is there but cannot be read as text, which makes it nobody's to replace."""
    try:
        return read_text(path)
    except NotFound:
        return "" if path.is_symlink() else None
    except AmemError:
        return ""


def is_edited(vault: Vault, path: Path, text: str) -> bool:
    return path.is_symlink() or not (is_unedited(text) or _is_only_relinked(vault, path, text))


def write_note(vault: Vault, path: Path, text: str, kind: str, outcome: Outcome) -> Written:
    with vault.home.lock():
        beside = new_version_path(path)
        if _is_only_relinked(vault, beside, text_if_present(beside) or ""):
            beside.unlink()
        relinked = _is_only_relinked(vault, path, text_if_present(path) or "")
        written = write_generated(vault, path, text, kind, overwrite=relinked)
        row = (_key(vault, written.path), _hash_without_links(add_stamp(text, kind, 1)))
        if not vault.state.execute("select 1 from skill_files where path = ? and without_links = ?", row).fetchone():
            vault.state.execute("insert or replace into skill_files values (?, ?)", row)
    outcome.record(written)
    return written


def remove_note(vault: Vault, path: Path, outcome: Outcome) -> None:
    """Delete this one file, unless it was edited."""
    with vault.home.lock():
        text = text_if_present(path)
        if text is not None and not is_edited(vault, path, text):
            path.unlink(missing_ok=True)
            vault.state.execute("delete from skill_files where path = ?", (_key(vault, path),))
            outcome.removed.append(path)


def remove_empty_folders(folder: Path) -> None:
    if folder.is_dir() and not folder.is_symlink():
        for child in folder.iterdir():
            remove_empty_folders(child)
        if not any(folder.iterdir()):
            folder.rmdir()


def _is_only_relinked(vault: Vault, path: Path, text: str) -> bool:
    if read_stamp(text) is None or path.is_symlink() or is_unedited(text):
        return False
    row = vault.state.execute("select without_links from skill_files where path = ?", (_key(vault, path),)).fetchone()
    return row is not None and row[0] == _hash_without_links(text)


def _hash_without_links(text: str) -> str:
    stamp = read_stamp(text)
    assert stamp is not None
    return stamp.hash + content_hash(_WIKILINK.sub("[[]]", without_stamp(text)), stamp.keys)


def _key(vault: Vault, path: Path) -> str:
    return path.relative_to(vault.root).as_posix()
