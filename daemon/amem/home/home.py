"""One home serves one vault."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from amem.home.files import load_record
from amem.home.lock import file_lock
from amem.home.paths import expanded, real_path
from amem.settings.load import load_config

WRITE_LOCK_SECONDS = 120
LONG_WORK_SECONDS = 3600


def home_path() -> Path:
    return real_path(os.environ.get("AMEM_HOME") or "~/.amem")


def claude_path() -> Path:
    """Claude Code's personal folder."""
    return expanded(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude").absolute()


def claude_environment() -> dict[str, str]:
    """For a process that starts elsewhere. Even set to its default, the variable moves `.claude.json`."""
    return {"CLAUDE_CONFIG_DIR": str(claude_path())} if os.environ.get("CLAUDE_CONFIG_DIR") else {}


class Home:
    """Paths and settings. Making one reads config.yaml and creates nothing."""

    def __init__(self, path: Path | None = None) -> None:
        self.path = path or home_path()
        self.config_file = self.path / "config.yaml"
        self.config = load_config(self.config_file)
        self.cache = self.path / "cache"
        self.state_file = self.path / "state.db"
        self.false_alarms_file = self.path / "false-alarms.json"
        self.logs = self.path / "logs"
        self.vault = self.expand(self.config.vault)
        self.output = self.vault / self.config.output
        self.content_folders = [self.expand(folder) for folder in self.config.content]

    @property
    def named_folders(self) -> set[Path]:
        """The content folders, and both folders of each project in the config."""
        settings = [name for pair in self.config.distill.projects for name in (pair.content, pair.research)]
        return {*self.content_folders, *(real_path(name, self.vault) for name in settings)}

    @property
    def false_alarms(self) -> list[str]:
        """Fingerprints of the values that the owner says are no secrets."""
        return sorted(load_record(self.false_alarms_file))

    @property
    def label(self) -> str:
        """Tells this home from others in the name of a service or a server."""
        return hashlib.sha256(os.fsencode(self.path)).hexdigest()[:8]

    def expand(self, setting: str) -> Path:
        """A path from the config: `~` works, and a relative one starts at the home."""
        return real_path(setting, self.path)

    def create(self) -> None:
        # The index holds the text of the notes, so the home is for its owner alone.
        self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.cache.mkdir(mode=0o700, exist_ok=True)

    def lock_file(self, name: str) -> Path:
        return self.path / "locks" / f"{name}.lock"

    def lock(self) -> AbstractContextManager[None]:
        """The write lock. Hold it for a short batch, and never across a network call."""
        return file_lock(self.lock_file("write"), WRITE_LOCK_SECONDS)

    @contextmanager
    def turn(self, job: str, timeout: float = LONG_WORK_SECONDS) -> Iterator[None]:
        """Keeps two processes from doing the same long job at once. Take it before the write lock, never inside."""
        with file_lock(self.lock_file(job), timeout):
            yield
