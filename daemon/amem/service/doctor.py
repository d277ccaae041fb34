"""Set-up faults, each with its fix. Nothing here changes the vault or uses the network."""

import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from amem.errors import AmemError, explain
from amem.home.home import Home, claude_path
from amem.home.paths import expanded
from amem.home.state import damaged_files, is_sound
from amem.service.daemon_record import running_daemon
from amem.service.user_service import service_manager
from amem.vault.other_homes import other_home_notice
from amem.vault.reconcile import require_vault
from amem.vault.scan import is_hidden
from amem.vault.vault import Vault

_LOW_DISK_BYTES = 200 * 2**20
_WATCH_LIMIT_FILE = Path("/proc/sys/fs/inotify/max_user_watches")


@dataclass(frozen=True)
class Diagnosis:
    subject: str
    level: Literal["ok", "warning", "fault"]
    message: str
    fix: str = ""


def diagnose() -> list[Diagnosis]:
    try:
        home = Home()
    except (AmemError, OSError) as error:
        return [_fault("config", error)]
    findings = [Diagnosis("config", "ok", str(home.config_file) if home.config_file.exists() else "defaults")]
    for subject, check in (
        ("SQLite", _sqlite),
        ("home", _home),
        ("vault", _vault),
        ("content", _content),
        ("skills", _skills),
        ("watching", _watch_limit),
        ("model", _model),
        ("daemon", _daemon),
    ):
        try:
            findings += (Diagnosis(subject, *found) for found in check(home))
        except (AmemError, OSError, sqlite3.Error) as error:
            findings.append(_fault(subject, error))
    return findings


_Results = Iterator[tuple[Literal["ok", "warning", "fault"], str, str]]


def _fault(subject: str, error: Exception) -> Diagnosis:
    known = explain(error) or AmemError(str(error))
    return Diagnosis(subject, "fault", known.cause, known.advice)


def _is_writable(path: Path) -> bool:
    nearest = next(folder for folder in (path, *path.parents) if folder.exists())
    return nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK)


def _sqlite(home: Home) -> _Results:
    with closing(sqlite3.connect(":memory:")) as db:
        try:
            db.execute("create virtual table probe using fts5(text)")
            db.execute("select * from json_each('[]')")
        except sqlite3.OperationalError:
            yield "fault", "This Python's SQLite lacks FTS5 or JSON.", "Install amem with a Python from python.org."
        else:
            yield "ok", sqlite3.sqlite_version, ""


def _home(home: Home) -> _Results:
    if not _is_writable(home.path):
        yield "fault", f"{home.path} is not writable.", "Correct its permissions, or set AMEM_HOME to another folder."
        return
    home.create()
    yield "ok", str(home.path), ""
    if home.state_file.exists() and not is_sound(home.state_file):
        yield "fault", f"{home.state_file} is damaged.", "Run `amem sync`: it restores the last backup."
    for file in damaged_files(home):
        yield "warning", f"A damaged state.db was set aside as {file}.", "Delete it once nothing seems to be missing."
    if home.path.is_relative_to(home.vault) and not is_hidden(str(home.path.relative_to(home.vault))):
        yield "warning", "The home lies inside the vault, so its token may be synced or published.", "Move it out."
    if shutil.disk_usage(home.path).free < _LOW_DISK_BYTES:
        yield "warning", f"The disk of {home.path} is nearly full.", "Free some space."


def _vault(home: Home) -> _Results:
    with Vault(home) as vault:
        require_vault(vault)
    yield "ok", str(home.vault), ""
    for problem in vault.rules.problems:
        yield "fault" if problem is vault.rules.blocker else "warning", f"{problem}.", ""
    if notice := other_home_notice(home):
        yield "warning", notice, ""
    if home.config.generate and not _is_writable(home.output):
        fix = "Correct its permissions, name another `output` folder, or set `generate: false`."
        yield "fault", f"{home.output} is not writable, so no draft can be saved.", fix
    for entry in home.config.exclude:
        is_pattern = any(mark in entry for mark in "*?[")
        if not is_pattern and not any(_exists_in_any_case(home.vault, name) for name in (entry, f"{entry}.md")):
            yield "warning", f"`exclude` names {entry}, which is not in the vault.", "Check its spelling."


def _exists_in_any_case(root: Path, entry: str) -> bool:
    path = root / expanded(entry.replace("\\", "/"))
    with suppress(OSError):
        return path.name.lower() in (name.lower() for name in os.listdir(path.parent))
    return False


def _content(home: Home) -> _Results:
    for folder in home.content_folders:
        if folder.is_dir():
            yield "ok", str(folder), ""
        else:
            yield "fault", f"{folder} is not a folder.", f"Mount its disk, or correct `content` in {home.config_file}."


def _skills(home: Home) -> _Results:
    folder = claude_path() / "skills"
    if not _is_writable(folder):
        yield "fault", f"{folder} is not writable.", "Correct its permissions, or set CLAUDE_CONFIG_DIR."
    else:
        yield "ok", str(folder), ""


def _watch_limit(home: Home) -> _Results:
    if home.config.watch.mode == "poll" or not _WATCH_LIMIT_FILE.exists():
        return
    limit = int(_WATCH_LIMIT_FILE.read_text())
    folders = sum(1 for _ in os.walk(home.vault))
    if folders > limit / 2:
        fix = "Run `sudo sysctl fs.inotify.max_user_watches=524288`; until then amem may have to poll."
        yield "warning", f"The vault has {folders:,} folders, and all your programs share {limit:,} watches.", fix


def _model(home: Home) -> _Results:
    model = home.config.model
    if model.key_env and not os.environ.get(model.key_env):
        fix = "Export it. A service reads no shell profile, so give it `model.key_command` instead."
        yield "warning", f"The variable {model.key_env}, which holds the model's key, is not set.", fix


def _daemon(home: Home) -> _Results:
    manager = service_manager(home)
    if daemon := running_daemon(home):
        yield "ok", f"running as process {daemon.pid}", ""
        for notice in daemon.notices.values():
            yield "warning", notice, ""
    elif manager.file.exists():
        fix = f"See {manager.log_hint}, then run `amem service install` again."
        yield "fault", f"The service {manager.name} is installed but does not run.", fix
    else:
        yield "warning", "amem is not running, so saves make no drafts.", "Run `amem service install`, or `amem run`."
