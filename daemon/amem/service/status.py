"""What is watched, how fresh the index is, and what waits for the user."""

from dataclasses import dataclass
from pathlib import Path

from amem.distill.report import DraftCheck
from amem.distill.sync import draft_checks
from amem.errors import Unavailable
from amem.home.state import damaged_files
from amem.service.daemon_record import DaemonRecord, running_daemon
from amem.service.tasks import TaskCount, count_tasks
from amem.skills.drafts.status import waiting
from amem.skills.results import Waiting
from amem.vault.generated import waiting_versions
from amem.vault.other_homes import other_home_notice
from amem.vault.reconcile import require_vault
from amem.vault.vault import Vault


@dataclass(frozen=True)
class KeptFile:
    path: Path  # edited, or not amem's
    new_version: Path


@dataclass(frozen=True)
class HomeStatus:
    home: Path
    vault: Path
    vault_available: bool
    content: list[Path]
    generate: bool
    daemon: DaemonRecord | None
    notes: int
    problems: int
    indexed_at: float | None  # when the index last changed
    stale: bool
    waiting: Waiting
    tasks: TaskCount
    research: list[DraftCheck]
    kept: list[KeptFile]
    notices: list[str]


def status(vault: Vault) -> HomeStatus:
    home = vault.home
    daemon = running_daemon(home)
    notices = dict(daemon.notices) if daemon else {}
    try:
        require_vault(vault)
        available = True
    except Unavailable as error:
        available, notices["vault"] = False, str(error)
    notices |= {str(problem): f"{problem}." for problem in vault.rules.problems}
    if notice := other_home_notice(home):
        notices["other home"] = notice
    for file in damaged_files(home):
        notices[file.name] = (
            f"state.db was damaged and set aside as {file}; its last backup, if any, took its place. "
            "Recent dismissals and searches may be missing. Delete that file to clear this notice."
        )
    return HomeStatus(
        home=home.path,
        vault=vault.root,
        vault_available=available,
        content=home.content_folders,
        generate=vault.generates,
        daemon=daemon,
        notes=vault.index.count(),
        problems=len(vault.index.problems()),
        indexed_at=vault.index.meta("updated_at"),
        stale=vault.stale or not available,
        waiting=waiting(vault),
        tasks=count_tasks(vault),
        research=draft_checks(vault),
        kept=[KeptFile(*pair) for pair in waiting_versions(vault)],
        # Several jobs may fail for one cause.
        notices=list(dict.fromkeys(notices.values())),
    )
