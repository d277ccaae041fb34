"""Cold work, one save, the idle daemon and start-up, at two vault sizes in one run. Linux only."""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from harness import (
    AMEM,
    SAVE_TEXT,
    SHARED,
    Daemon,
    ScratchHome,
    measure,
    percentile,
    scratch_environment,
    seconds_until,
    unique_word,
)

SAVES = 10


def saves(home: ScratchHome, daemon: Daemon) -> tuple[float, float]:
    """The 95th percentile of save to searchable, and the median CPU time of all that a save sets off."""
    delays, costs = [], []
    for word in map(unique_word, range(SAVES)):
        before = daemon.cpu_seconds()
        # A real note with a few more lines, so that it has neighbours to be clustered with.
        model = sorted((SHARED / "data/til/vault/git").glob("*.md"))[len(delays) % 5].read_text("utf-8")
        (home.vault / f"{word}.md").write_text(f"{model}\n{SAVE_TEXT.format(word=word)}")
        delays.append(seconds_until(lambda word=word: home.holds(word)))
        daemon.settle()
        costs.append(daemon.cpu_seconds() - before)
    return percentile(delays, 0.95), statistics.median(costs)


def idle(home: ScratchHome, daemon: Daemon, seconds: float) -> str:
    def stamps() -> dict[Path, int]:
        return {path: path.stat().st_mtime_ns for root in (home.path, home.vault) for path in root.rglob("*")}

    files, cpu = stamps(), daemon.cpu_seconds()
    time.sleep(seconds)
    share = (daemon.cpu_seconds() - cpu) / seconds
    written = len(stamps().items() - files.items())
    return f"{daemon.megabytes():.0f} MB, {share:.3%} of a core over {seconds:.0f} s, {written} files written"


def run_size(root: Path, notes: int, idle_seconds: float) -> dict[str, float]:
    home = ScratchHome(root, root / "vault")
    writer = [sys.executable, str(SHARED / "tools/speed.py"), "--notes", str(notes), "--write", str(home.vault)]
    subprocess.run(writer, check=True)
    os.sync()
    home.run("init", "--vault", home.vault)
    cold, peak = home.run("sync")
    unchanged = min(home.run("sync")[0] for _ in range(3))
    with home.daemon() as daemon:
        delay, cost = saves(home, daemon)
        print(
            f"{notes:,} notes: cold sync {cold:.1f} s, peak {peak:.0f} MB; unchanged sync {unchanged:.2f} s; "
            f"save to searchable p95 {delay * 1000:.0f} ms; one save {cost:.2f} s of CPU",
            flush=True,
        )
        if idle_seconds:
            print(f"  idle daemon: {idle(home, daemon, idle_seconds)}", flush=True)
    return {"cold sync": cold, "save to searchable": delay, "one save": cost}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--notes", type=int, nargs="+", default=[10_000, 100_000])
    parser.add_argument("--idle", type=float, default=60, help="seconds to watch the idle daemon, at the first size")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        environment = scratch_environment(Path(folder))
        commands = ([AMEM, "--help"], [sys.executable, "-c", "pass"])
        amem, python = (min(measure(command, environment)[0] for _ in range(20)) for command in commands)
        print(f"amem --help: {amem * 1000:.0f} ms, {amem / python:.1f} x python -c pass", flush=True)
        first, *others = (
            run_size(Path(folder) / str(notes), notes, arguments.idle if number == 0 else 0)
            for number, notes in enumerate(arguments.notes)
        )
    for notes, figures in zip(arguments.notes[1:], others, strict=True):
        ratios = ", ".join(f"{name} {value / first[name]:.1f} x" for name, value in figures.items())
        print(f"{notes:,} against {arguments.notes[0]:,} notes: {ratios}")


if __name__ == "__main__":
    main()
