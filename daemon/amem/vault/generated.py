"""Every file that amem generates goes through here: stamped, atomic, quiet, and never over a person's work."""

from dataclasses import dataclass, field
from pathlib import Path

from amem.errors import Conflict, Problem
from amem.home.files import bytes_if_present, file_signature, is_evicted, replace_if_unchanged
from amem.text.escaping import inert
from amem.vault.vault import Vault
from vault_schema.properties import render_document, split_document
from vault_schema.stamp import Stamp, add_stamp, added_properties, is_unedited, read_stamp
from vault_schema.text import FormatError, decode
from vault_schema.yaml_text import dump_yaml

_ATTEMPTS = 3
# Obsidian never opens these, and a skill must stay the text that was approved.
_FOR_CLAUDE_CODE = ("skill", "guide")


@dataclass(frozen=True)
class Written:
    path: Path  # where the text is: the path asked for, or the `.new` file beside it
    changed: bool  # a file was written
    kept: bool  # the file at the path asked for was edited or is not amem's, and stays as it is


@dataclass
class Outcome:
    """What one product's part of a pass did."""

    written: list[Path] = field(default_factory=list)
    removed: list[Path] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    signatures: dict[Path, object] = field(default_factory=dict)  # of the written files, as amem left them

    def record(self, written: Written) -> None:
        if written.changed:
            self.written.append(written.path)
            self.signatures[written.path] = file_signature(written.path)

    def add(self, other: "Outcome") -> None:
        self.written += other.written
        self.removed += other.removed
        self.problems += other.problems


def new_version_path(path: Path) -> Path:
    return path.with_name(f"{path.stem}.new{path.suffix}")


def write_generated(
    vault: Vault, path: Path, text: str, kind: str, version: int = 1, *, overwrite: bool = False
) -> Written:
    """Write `text` with a stamp, unless the file already says the same.

    A `Generated:` or `Date:` line and the `generated` and `last_updated` properties are no change.
    Properties that someone added are carried over. Pass `overwrite` only when the user has asked for it.
    """
    if path.suffix != ".tsv" and kind not in _FOR_CLAUDE_CODE:
        text = inert(text)
    stamped = add_stamp(text, kind, version, tsv=path.suffix == ".tsv")
    with vault.home.lock():
        for _ in range(_ATTEMPTS - 1):
            try:
                return _write(vault, path, stamped, overwrite)
            except Conflict:
                continue
        return _write(vault, path, stamped, overwrite)


def _write(vault: Vault, path: Path, stamped: str, overwrite: bool) -> Written:
    wanted = read_stamp(stamped)
    assert wanted is not None
    beside = new_version_path(path)
    current = _OnDisk(path)
    if current.data is None and is_evicted(path):
        # It may hold an edit, and writing would make iCloud keep two files.
        return Written(path, changed=False, kept=True)
    is_current = current.stamp == wanted and (current.unedited or not overwrite)
    if is_current or overwrite or current.may_be_replaced_by(wanted):
        if not is_current:
            replace_if_unchanged(path, current.with_added_properties(stamped), current.data)
        _remove_if_unedited(beside)
        return Written(path, changed=not is_current, kept=is_current and not current.unedited)
    waiting = _OnDisk(beside)
    changed = waiting.stamp != wanted and waiting.may_be_replaced_by(wanted)
    if changed:
        replace_if_unchanged(beside, waiting.with_added_properties(stamped), waiting.data)
    vault.index.db.execute("insert or ignore into new_versions values (?, ?)", (str(beside), str(path)))
    return Written(beside, changed, kept=True)


def remove_generated(vault: Vault, path: Path) -> bool:
    """Delete a generated file and the new version beside it, unless they were edited. True if `path` was deleted."""
    with vault.home.lock():
        _remove_if_unedited(new_version_path(path))
        return _remove_if_unedited(path)


def waiting_versions(vault: Vault) -> list[tuple[Path, Path]]:
    """(kept file, its new version) for each pair that the user has yet to settle."""
    rows = vault.index.db.execute("select beside, path from new_versions order by path").fetchall()
    return [(Path(kept), Path(new)) for kept, new in rows if Path(new).exists()]


def _remove_if_unedited(path: Path) -> bool:
    if not _OnDisk(path).unedited:
        return False
    path.unlink(missing_ok=True)
    return True


class _OnDisk:
    def __init__(self, path: Path) -> None:
        self.data = bytes_if_present(path)
        try:
            self._text = decode(self.data or b"")
        except FormatError:
            self._text = ""
        self.stamp = read_stamp(self._text)
        self.unedited = not path.is_symlink() and is_unedited(self._text)

    def may_be_replaced_by(self, wanted: Stamp) -> bool:
        if self.data is None:
            return True
        return self.unedited and self.stamp is not None and self.stamp.version <= wanted.version

    def with_added_properties(self, stamped: str) -> str:
        new = split_document(stamped)
        added = {key: value for key, value in added_properties(self._text).items() if key not in new.properties}
        if not added:
            return stamped
        return f"---\n{new.block}{dump_yaml(added)}---\n{new.body}" if new.block else render_document(added, stamped)
