"""The daemon's state in daemon.json, read by `amem status` and `amem service install`."""

import json
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path

from amem.home.files import write_atomic
from amem.home.home import Home
from amem.home.lock import is_locked

DAEMON_LOCK = "daemon"
_HARMLESS_NOTICES = {"HTTP API", "model"}


@dataclass
class DaemonRecord:
    pid: int
    started_at: float
    as_service: bool = False
    mode: str = "events"
    watching: list[str] = field(default_factory=list)
    vault_readable: bool | None = None  # None until the daemon has tried
    caught_up: bool = False  # its first full pass is done
    notices: dict[str, str] = field(default_factory=dict)  # what is wrong now, by subject


def write_record(home: Home, record: DaemonRecord) -> None:
    write_atomic(home.path / "daemon.json", json.dumps(asdict(record), indent=1))


def remove_record(home: Home) -> None:
    (home.path / "daemon.json").unlink(missing_ok=True)


def running_daemon(home: Home) -> DaemonRecord | None:
    """The lock tells whether a daemon is alive; a killed one leaves its record behind."""
    try:
        values = json.loads((home.path / "daemon.json").read_bytes())
        record = DaemonRecord(**{item.name: values[item.name] for item in fields(DaemonRecord) if item.name in values})
    except (OSError, ValueError, TypeError):
        return None
    return record if is_locked(home.lock_file(DAEMON_LOCK)) else None


def backlog_file(home: Home) -> Path:
    """It exists from a file event until the daemon has indexed that change."""
    return home.lock_file("backlog")


def is_watched(home: Home) -> bool:
    """True if a healthy daemon has indexed every change that it has heard of."""
    daemon = None if backlog_file(home).exists() else running_daemon(home)
    return bool(
        daemon and daemon.caught_up and daemon.mode == "events" and not daemon.notices.keys() - _HARMLESS_NOTICES
    )
