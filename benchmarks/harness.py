"""What the vault-wide benchmarks share: a scratch home, a daemon, and a view of its index from outside."""

import json
import os
import sqlite3
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

SHARED = Path(__file__).resolve().parents[2] / "shared"
AMEM = str(Path(sys.executable).with_name("amem"))
SAVE_TEXT = (
    "# Reset the {word} cache\n\nStop the {word} service, then clear its cache:\n\n```bash\nredis-cli flushdb\n```\n"
)


def percentile(samples: list[float], share: float) -> float:
    return sorted(samples)[min(len(samples) - 1, int(share * len(samples)))]


def unique_word(number: int) -> str:
    return "zq" + "".join(chr(ord("a") + int(digit)) for digit in f"{number:04}") + "xv"


def seconds_until(ready: Callable[[], object], limit: float = 1800, pause: float = 0.005) -> float:
    start = time.perf_counter()
    while not ready():
        if time.perf_counter() - start > limit:
            raise TimeoutError(f"nothing happened in {limit} s")
        time.sleep(pause)
    return time.perf_counter() - start


def scratch_environment(root: Path, **more: str) -> dict[str, str]:
    root.mkdir(parents=True, exist_ok=True)
    return {"PATH": os.environ["PATH"], "LANG": "C.UTF-8", "HOME": str(root), **more}


def measure(command: list[str], environment: dict[str, str]) -> tuple[float, float]:
    """Seconds and peak megabytes of one process."""
    start = time.perf_counter()
    process = subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return time.perf_counter() - start, usage.ru_maxrss / 1024


class ScratchHome:
    def __init__(self, root: Path, vault: Path) -> None:
        self.vault = vault
        self.path = root / ".amem"
        self.environment = scratch_environment(root)

    def run(self, *arguments: object) -> tuple[float, float]:
        return measure([AMEM, *map(str, arguments)], self.environment)

    def holds(self, word: str) -> bool:
        """Asks the index itself: a command would first bring it up to date, and so hide the daemon's delay."""
        with closing(sqlite3.connect(f"file:{self.path}/cache/index.db?mode=ro", uri=True)) as db:
            return bool(db.execute("select 1 from fulltext(?)", (word,)).fetchall())

    @contextmanager
    def daemon(self) -> Iterator["Daemon"]:
        process = subprocess.Popen([AMEM, "run"], env=self.environment, stderr=subprocess.DEVNULL)
        record = self.path / "daemon.json"
        try:
            seconds_until(lambda: record.exists() and json.loads(record.read_text())["caught_up"], pause=0.2)
            daemon = Daemon(process.pid)
            daemon.settle()
            yield daemon
        finally:
            process.terminate()
            process.wait()


class Daemon:
    """Figures from /proc, so Linux only."""

    def __init__(self, pid: int) -> None:
        self._proc = Path(f"/proc/{pid}")

    def megabytes(self) -> float:
        return int((self._proc / "statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 2**20

    def cpu_seconds(self) -> float:
        """With that of the workers that have ended."""
        fields = (self._proc / "stat").read_text().rpartition(")")[2].split()
        return sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")

    def has_worker(self) -> bool:
        return any(file.read_text() for file in self._proc.glob("task/*/children"))

    def settle(self) -> None:
        """Wait until no worker has run for longer than the pause in typing that the daemon waits for."""
        quiet_since = time.monotonic()
        while time.monotonic() - quiet_since < 7:
            if self.has_worker():
                quiet_since = time.monotonic()
            time.sleep(0.02)
