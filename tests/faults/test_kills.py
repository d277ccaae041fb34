"""SIGKILL at seeded random points. KILLS=200 makes it the long run."""

import json
import os
import random
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from faults.outcome import assert_notes_untouched, assert_nothing_half_written, outcome

KILLS = int(os.environ.get("KILLS", "12"))
COMPILE = ["compile-skill", "Server/Find what fills the disk.md", "--recurring"]
# What is done beforehand, and what is killed.
STAGES = {
    "indexing": ([], ["graph", "--json"]),
    "drafting": ([["graph", "--json"]], ["sync"]),
    "installing": ([["sync"]], COMPILE),
    "removing": ([["sync"], [*COMPILE, "--name", "disk"]], ["skills", "remove", "disk"]),
}


def run_until(kind, number, arguments):
    command = [sys.executable, Path(__file__).with_name("killer.py"), kind, str(number), *arguments]
    return subprocess.run(command, capture_output=True, text=True)


@pytest.mark.timeout(60 * KILLS)
@pytest.mark.parametrize("stage", STAGES)
def test_a_kill_leaves_nothing_half_written_and_the_next_run_mends_it(box, stage):
    preparation, victim = STAGES[stage]

    def start_over():
        for folder in (box.vault, box.home, box.claude):
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
        box.copy_sample()
        for command in preparation:
            box.run(*command)

    start_over()
    counts = json.loads(run_until("", 0, victim).stdout.splitlines()[-1])
    expected = outcome(box)
    rng, kills = random.Random(stage), 0
    while kills < KILLS / len(STAGES):
        kind = rng.choice(sorted(counts))
        number = rng.randint(1, counts[kind])
        start_over()
        status = run_until(kind, number, victim).returncode
        assert status in (0, -signal.SIGKILL)
        kills += status != 0
        assert_nothing_half_written(box)
        if stage != "removing" or box.json("skills", "list")["installed"]:
            box.run(*victim)
        assert outcome(box) == expected, (kind, number)
        assert_notes_untouched(box)
