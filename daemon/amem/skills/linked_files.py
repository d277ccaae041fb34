"""Generated notes that hold wikilinks. Obsidian rewrites those when a note is renamed, and that is no edit."""

import re
from pathlib import Path

from amem.errors import AmemError, NotFound
from amem.home.files import read_text
from amem.vault.generated import Outcome, Written, new_version_path, write_generated
from amem.vault.vault import Vault
from vault_schema.stamp import add_stamp, content_hash, is_unedited, read_stamp, without_stamp

_WIKILINK = re.compile(r"\[\[[^\[\]\n]++\]\]")
_LINK_MARK = re.compile(r"^<!--[ \t]*without-links:([0-9a-f]{16})[ \t]*-->[ \t]*$", re.M)


def text_if_present(path: Path) -> str | None:
    """Empty for a file that is there but cannot be read as text, which makes it nobody's to replace."""
    try:
        return read_text(path)
    except NotFound:
        return "" if path.is_symlink() else None
    except AmemError:
        return ""


def is_edited(path: Path, text: str) -> bool:
    return path.is_symlink() or not (is_unedited(text) or _is_only_relinked(path, text))


def write_note(vault: Vault, path: Path, text: str, kind: str, outcome: Outcome) -> Written:
    with vault.home.lock():
        beside = new_version_path(path)
        if _is_only_relinked(beside, text_if_present(beside) or ""):
            beside.unlink()
        relinked = _is_only_relinked(path, text_if_present(path) or "")
        written = write_generated(vault, path, with_link_mark(text), kind, overwrite=relinked)
    outcome.record(written)
    return written


def remove_note(vault: Vault, path: Path, outcome: Outcome) -> None:
    """Delete this one file, unless it was edited."""
    with vault.home.lock():
        text = text_if_present(path)
        if text is not None and not is_edited(path, text):
            path.unlink(missing_ok=True)
            outcome.removed.append(path)


def remove_empty_folders(folder: Path) -> None:
    if folder.is_dir() and not folder.is_symlink():
        for child in folder.iterdir():
            remove_empty_folders(child)
        if not any(folder.iterdir()):
            folder.rmdir()


def with_link_mark(text: str) -> str:
    """Adds a hash that is blind to links. It is in the file, so that any home can tell a link update from an edit."""
    if not _WIKILINK.search(text):
        return text
    return f"{text.rstrip()}\n\n<!-- without-links:{_hash_without_links(add_stamp(text, 'draft', 1))} -->\n"


def without_marks(text: str) -> str:
    return _LINK_MARK.sub("", without_stamp(text))


def marks_of(text: str) -> str:
    """The lines that `without_marks` takes out, laid out as they end a file."""
    return "".join(f"\n{line}\n" for line in text.splitlines() if line.strip() and not without_marks(line))


def _is_only_relinked(path: Path, text: str) -> bool:
    if read_stamp(text) is None or path.is_symlink() or is_unedited(text):
        return False
    return _LINK_MARK.findall(text) == [_hash_without_links(text)]


def _hash_without_links(text: str) -> str:
    stamp = read_stamp(text)
    assert stamp is not None
    return content_hash(_WIKILINK.sub("[[]]", without_marks(text)), stamp.keys)
