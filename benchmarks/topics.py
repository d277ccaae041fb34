"""How much faster `amem topic conduct` is with four workers than with one, on slow loopback stand-ins.

    python benchmarks/topics.py

It times the real command, start-up included, and checks from the server's side that arXiv's pacing held.
"""

import itertools
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import yaml

# In place of this folder, where this very file would be taken for the `topics` package.
sys.path[0] = str(Path(__file__).resolve().parent.parent / "tests")

from topics.services import CAFFEINE, STORAGE, WATER, Services  # noqa: E402

SEARCH_SECONDS = 2
ARXIV_PAUSE_SECONDS = 3
LEAST_SPEED_UP = 3
QUESTIONS = [
    *(f"{question} — profiles: web, openalex, arxiv" for question in (STORAGE, WATER, CAFFEINE)),
    *(f"How does storage affect green tea of grade {grade}? — profiles: web, openalex" for grade in range(12)),
]


def timed_run(concurrency: int) -> tuple[float, float, int]:
    """Seconds taken, the shortest pause between two arXiv requests, and the number of findings."""
    with tempfile.TemporaryDirectory() as scratch, Services(delay=SEARCH_SECONDS) as services:
        home = Path(scratch)
        (home / "wiki").mkdir()
        settings = services.settings(breadth=len(QUESTIONS), arxiv={"pause_seconds": ARXIV_PAUSE_SECONDS})
        (home / "config.yaml").write_text(yaml.safe_dump(settings))

        def topic(*args: str) -> None:
            environment = {**os.environ, "AMEM_HOME": scratch, "HOME": scratch}
            subprocess.run(
                [sys.executable, "-m", "amem", "topic", *args], env=environment, check=True, capture_output=True
            )

        topic("brief", "Tea", "--profile", "web,openalex,arxiv", *(f"--question={text}" for text in QUESTIONS))
        topic("outline", "tea")
        started = time.monotonic()
        topic("conduct", "tea", "--concurrency", str(concurrency))
        seconds = time.monotonic() - started
        pairs = itertools.pairwise(services.requests_to("/api/query"))
        pause = min(later.started - earlier.answered for earlier, later in pairs)
        return seconds, pause, len(list(home.glob("wiki/**/findings/*.md")))


def main() -> int:
    runs = {concurrency: timed_run(concurrency) for concurrency in (1, 4)}
    for concurrency, (seconds, pause, findings) in runs.items():
        print(f"concurrency {concurrency}: {findings} findings in {seconds:.1f} s; least arXiv pause {pause:.2f} s")
    speed_up = runs[1][0] / runs[4][0]
    print(f"speed-up: {speed_up:.2f}x")
    is_paced = all(pause >= ARXIV_PAUSE_SECONDS for _, pause, _ in runs.values())
    return 0 if speed_up >= LEAST_SPEED_UP and is_paced and runs[1][2] == runs[4][2] else 1


if __name__ == "__main__":
    sys.exit(main())
