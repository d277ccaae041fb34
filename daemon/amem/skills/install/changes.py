"""Changes to installed skills, with history.

Each change is recorded before it starts and finished by the next run if amem is killed. SKILL.md is replaced in one
step. When references change too, it is taken away first and put back last, so Claude Code never loads a mixture.
"""

import json
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path

from amem.errors import Conflict
from amem.home.database import transaction
from amem.home.files import bytes_if_present, replace_if_unchanged
from amem.home.state import scrub_state
from amem.skills.install.installed import Install
from amem.skills.linked_files import remove_empty_folders, text_if_present
from amem.skills.provenance import SourceNote, any_withheld, load_sources
from amem.skills.version import SKILL_FILE, Version
from amem.vault.generated import new_version_path
from amem.vault.vault import Vault
from vault_schema.stamp import is_unedited

KEPT_VERSIONS = 10


@dataclass(frozen=True)
class FolderChange:
    slug: str
    folder: str
    project: str | None
    after: dict[str, str]  # no files: the skill is removed
    sources: list[SourceNote]
    before: dict[str, str] = field(default_factory=dict)
    earlier_sources: list[SourceNote] = field(default_factory=list)
    was_edited: bool = False
    restores: int | None = None  # the batch of history that this brings back


@dataclass(frozen=True)
class Earlier:
    batch: int  # when it was replaced, in nanoseconds
    folder: Path
    project: str | None
    sources: list[SourceNote]
    files: dict[str, str]

    @cached_property
    def version(self) -> Version:
        return Version.of_files(self.files)


def changes_for(
    slug: str,
    folder: Path,
    project: str | None,
    files: dict[str, str],
    sources: list[SourceNote],
    current: Install | None,
    restores: int | None = None,
) -> list[FolderChange]:
    """What puts `files` in `folder` in place of `current`, which may have had another name."""
    if current is None:
        return [FolderChange(slug, str(folder), project, files, sources, restores=restores)]
    earlier = (current.files, current.sources, current.edited)
    if current.folder == folder:
        return [FolderChange(slug, str(folder), project, files, sources, *earlier, restores)]
    return [
        FolderChange(slug, str(folder), project, files, sources, restores=restores),
        FolderChange(slug, str(current.folder), project, {}, [], *earlier, restores),
    ]


def make_changes(vault: Vault, changes: Sequence[FolderChange]) -> None:
    """All of them, or none."""
    with vault.home.lock():
        with transaction(vault.state) as state:
            rows = [(json.dumps(asdict(change)),) for change in changes]
            state.executemany("insert into skill_changes (change) values (?)", rows)
        finish_changes(vault)


def finish_changes(vault: Vault) -> None:
    if not vault.state.execute("select 1 from skill_changes").fetchone():
        return
    with vault.home.lock():
        rows = vault.state.execute("select change from skill_changes order by id").fetchall()
        changes = [FolderChange(**json.loads(row[0])) for row in rows]
        try:
            for change in changes:
                _replace_files(Path(change.folder), change.before, change.after)
        except (OSError, Conflict):
            # If the disk is too full even for this, the record stays and a later run finishes the change.
            for change in changes:
                with suppress(Conflict):
                    _replace_files(Path(change.folder), change.after, change.before)
            vault.state.execute("delete from skill_changes")
            raise
        with transaction(vault.state) as state:
            batch = time.time_ns()
            for change in changes:
                _record(vault, change, batch)
            state.execute("delete from skill_changes")


def _replace_files(folder: Path, before: dict[str, str], after: dict[str, str]) -> None:
    found = {name: text_if_present(folder / name) for name in {**before, **after}}
    for name, text in found.items():
        if text not in (None, before.get(name), after.get(name)):
            raise Conflict(f"{folder / name} is not as amem left it, and was kept.", "Move it away and try again.")
    references = [name for name, text in found.items() if name != SKILL_FILE and text != after.get(name)]
    if references and found[SKILL_FILE] is not None:
        (folder / SKILL_FILE).unlink()
        found[SKILL_FILE] = None
    for name in (*references, SKILL_FILE):
        path = folder / name
        if name in after and found[name] != after[name]:
            replace_if_unchanged(path, after[name], None if found[name] is None else bytes_if_present(path))
        elif name not in after and found[name] is not None:
            path.unlink()
    if is_unedited(text_if_present(beside := new_version_path(folder / SKILL_FILE)) or ""):
        beside.unlink()
    remove_empty_folders(folder / "references" if after else folder)


def _record(vault: Vault, change: FolderChange, batch: int) -> None:
    state = vault.state
    if change.after:
        install = (change.folder, change.slug, change.project, json.dumps(change.sources))
        state.execute("insert or replace into skill_installs values (?, ?, ?, ?)", install)
    else:
        state.execute("delete from skill_installs where folder = ?", (change.folder,))
    if change.restores is not None:
        state.execute("delete from skill_history where slug = ? and batch = ?", (change.slug, change.restores))
    elif change.before:
        sources, files = json.dumps(change.earlier_sources), json.dumps(change.before)
        version = Version.of_files(change.before).hash
        state.execute(
            "insert into skill_history values (null, ?, ?, ?, ?, ?, ?, ?, ?)",
            (batch, change.slug, change.folder, change.project, sources, files, version, change.was_edited),
        )
        state.execute(
            "delete from skill_history where id in (select id from skill_history"
            " where slug = ? and not edited order by id desc limit -1 offset ?)",
            (change.slug, KEPT_VERSIONS),
        )
    elif change.after:
        # The text that was removed is back, so undoing its removal would change nothing.
        row = (change.folder, Version.of_files(change.after).hash)
        state.execute("delete from skill_history where folder = ? and hash = ?", row)


def previous_versions(vault: Vault, slug: str) -> list[Earlier]:
    """What the last update or removal replaced: one for each place where the skill was installed."""
    kept = kept_versions(vault, slug)
    return [old for old in reversed(kept) if old.batch == kept[0].batch]


def kept_versions(vault: Vault, slug: str) -> list[Earlier]:
    """Newest first."""
    query = "select batch, folder, project, sources, files from skill_history where slug = ? order by id desc"
    rows = vault.state.execute(query, (slug,)).fetchall()
    return [
        Earlier(batch, Path(folder), project, load_sources(sources), json.loads(files))
        for batch, folder, project, sources, files in rows
    ]


def earlier_hashes(vault: Vault, slug: str) -> set[str]:
    return {row[0] for row in vault.state.execute("select hash from skill_history where slug = ?", (slug,)).fetchall()}


def purge_private_history(vault: Vault) -> None:
    """Forget the versions made from a note that has turned private. A person's own edits are kept."""
    rows = vault.state.execute("select id, sources from skill_history where not edited").fetchall()
    _erase(vault, [row_id for row_id, sources in rows if any_withheld(vault, load_sources(sources))])


def forget_history(vault: Vault, slug: str) -> None:
    rows = vault.state.execute("select id from skill_history where slug = ?", (slug,)).fetchall()
    _erase(vault, [row[0] for row in rows])


def _erase(vault: Vault, history_ids: list[int]) -> None:
    if history_ids:
        vault.state.executemany("delete from skill_history where id = ?", [(row_id,) for row_id in history_ids])
        scrub_state(vault.home, vault.state)
