"""Constant edits under a running daemon: memory stays flat, logs stay bounded, and the end equals a rebuild."""

import argparse
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from harness import AMEM, SHARED, ScratchHome

MOST_GROWTH = 1.1
MOST_LOG_BYTES = 5_000_000


def edit(rng: random.Random, vault: Path, notes: dict[Path, bytes], originals: list[bytes]) -> None:
    path, action = rng.choice(list(notes)), rng.random()
    new = vault / f"note-{rng.randrange(10**9)}.md"
    if action < 0.1:
        notes[path.rename(new)] = notes.pop(path)
        return
    if action < 0.2:
        path.unlink()
        del notes[path]
        path = new
    text = notes.get(path) or rng.choice(originals)
    notes[path] = text[:20_000] + f"\nSee [[{rng.choice(list(notes)).stem}]].\n".encode()
    path.write_bytes(notes[path])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=20)
    minutes = parser.parse_args().minutes
    with tempfile.TemporaryDirectory() as folder:
        home = ScratchHome(Path(folder), Path(folder) / "vault")
        home.vault.mkdir()
        originals = [path.read_bytes() for path in sorted((SHARED / "data/til/vault").rglob("*.md"))]
        notes = {home.vault / f"{number}.md": text for number, text in enumerate(originals)}
        for path, text in notes.items():
            path.write_bytes(text)
        home.run("init", "--vault", home.vault)
        rng, memory = random.Random(1), []
        with home.daemon() as daemon:
            end = time.monotonic() + minutes * 60
            while time.monotonic() < end:
                edit(rng, home.vault, notes, originals)
                memory.append(daemon.megabytes())
                time.sleep(rng.uniform(0, 0.4))
            daemon.settle()
        graph = [AMEM, "graph", "--json"]
        kept_up = subprocess.check_output(graph, env=home.environment)
        shutil.rmtree(home.path / "cache")
        equal = kept_up == subprocess.check_output(graph, env=home.environment)
        untouched = all(path.read_bytes() == text for path, text in notes.items())
        logs = list((home.path / "logs").iterdir())
        log_bytes = sum(path.stat().st_size for path in logs)
        failures = sum(path.read_text().count("Traceback") for path in logs)
    quarter = len(memory) // 4
    early, late = statistics.median(memory[quarter : 2 * quarter]), statistics.median(memory[-quarter:])
    print(
        f"{len(memory):,} edits in {minutes:g} min: {early:.0f} MB in the second quarter, {late:.0f} MB in the last; "
        f"logs {log_bytes / 1000:.0f} kB with {failures} failures; equals a rebuild: {equal}; notes intact: {untouched}"
    )
    flat_and_bounded = late <= early * MOST_GROWTH and log_bytes <= MOST_LOG_BYTES
    return 0 if equal and untouched and flat_and_bounded and not failures else 1


if __name__ == "__main__":
    sys.exit(main())
