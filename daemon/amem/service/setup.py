"""`amem init`: a home for a vault."""

import json
import os
import shutil
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from amem.errors import AmemError, NotFound
from amem.home.files import write_atomic
from amem.home.home import Home
from amem.home.paths import real_path
from amem.settings.load import read_settings
from amem.vault.other_homes import take_over
from amem.vault.rules import is_note_name
from amem.vault.scan import scan
from vault_schema.yaml_text import dump_yaml

# -P keeps a folder called amem, such as the one in a vault, from being imported.
AMEM_COMMAND = (sys.executable, "-P", "-m", "amem")
SAMPLE_CONTENT_FOLDER = "Writing"
_CONFIG_HEADER = "# amem's settings. docs/configuration.md lists every key.\n"


def bundled(name: str) -> Path:
    """A folder that ships with amem: inside the package in a wheel, at the top of a checkout."""
    package = Path(__file__).resolve().parent.parent
    return next(path for path in (package / "bundled" / name, package.parent.parent / name) if path.is_dir())


def obsidian_vaults() -> list[Path]:
    """The vaults that Obsidian has opened on this machine and that still exist, the most recently used first."""
    config_folders = (
        Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config"),
        Path.home() / ".var/app/md.obsidian.Obsidian/config",  # Flatpak
        Path.home() / "snap/obsidian/current/.config",
        Path.home() / "Library/Application Support",
    )
    listed = [entry for folder in config_folders for entry in _listed_vaults(folder / "obsidian/obsidian.json")]
    existing = [Path(path).resolve() for _, path in sorted(listed, reverse=True) if os.path.isdir(path)]
    return list(dict.fromkeys(existing))


def _listed_vaults(file: Path) -> Iterator[tuple[float, str]]:
    """When each vault was last used, and its path. Obsidian does not document this file, so any of it may be odd."""
    try:
        entries = json.loads(file.read_bytes())["vaults"].values()
    except (OSError, ValueError, KeyError, TypeError, AttributeError, RecursionError):
        return
    for entry in entries:
        match entry:
            case {"path": str(path), "ts": int(used) | float(used)}:
                yield used, path
            case {"path": str(path)}:
                yield 0, path


def init_home(vault: Path | None = None, content: Sequence[Path] = (), sample: bool = False) -> Home:
    """Safe to run again: it adds content folders and keeps every other setting."""
    home = Home()
    root = real_path(vault) if vault else home.vault
    folders = [real_path(folder) for folder in content]
    must_exist = [root, *folders] if vault and not sample else folders
    for folder in must_exist:
        if not folder.is_dir():
            raise NotFound(f"{folder} is not a folder.", "Check the path, or create the folder first.")
    if root != home.vault and home.state_file.exists() and _has_notes(home.vault):
        raise AmemError(
            f"{home.path} already serves the vault {home.vault}.",
            f"Set AMEM_HOME to a new folder for a second vault. If this one has moved, edit {home.config_file}.",
        )
    if sample and _has_notes(root):
        raise AmemError(f"{root} already has notes, so the sample was not copied.", "Set AMEM_HOME to a new folder.")
    home.create()
    if sample:
        shutil.copytree(bundled("sample_vault"), root, dirs_exist_ok=True, copy_function=_copy_if_absent)
        folders.append(root / SAMPLE_CONTENT_FOLDER)
    elif root == home.path / "wiki":
        root.mkdir(exist_ok=True)
    _save_settings(home, root, [folder for folder in dict.fromkeys(folders) if folder not in home.content_folders])
    home = Home()
    take_over(home)
    return home


def _has_notes(root: Path) -> bool:
    return any(is_note_name(path) and not path.endswith("/Suggestions.md") for path in scan(root).signatures)


def _copy_if_absent(source: str, target: str) -> None:
    if not os.path.lexists(target):
        shutil.copyfile(source, target)


def _save_settings(home: Home, root: Path, new_content: list[Path]) -> None:
    def setting(path: Path) -> str:
        return str(path.relative_to(home.path) if path.is_relative_to(home.path) else path)

    with home.lock():
        if home.config_file.exists():
            if root == home.vault and not new_content:
                return
            # Writing YAML drops the user's comments, so keep a backup.
            shutil.copyfile(home.config_file, home.config_file.with_suffix(".yaml.bak"))
        written = read_settings(home.config_file)
        others = {key: value for key, value in written.items() if key.lower() not in ("vault", "content")}
        settings = {"vault": setting(root), "content": [*home.config.content, *map(setting, new_content)], **others}
        write_atomic(home.config_file, _CONFIG_HEADER + dump_yaml(settings))
