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

from faults.outcome import OWN_WORDS, assert_notes_untouched, assert_nothing_half_written, outcome
from skills.workflows import LOGS, add_own_sentence, change_logs, drafted
from tasks.answers import SKILL, answer, job, only_task, open_tasks

KILLS = int(os.environ.get("KILLS", "12"))
COMPILE = ["compile-skill", "Server/Find what fills the disk.md", "--recurring"]
STAGES = ("indexing", "drafting", "installing", "removing", "answering", "merging")


def prepare(box, stage):
    """Returns the command to kill, and its input."""
    if stage == "indexing":
        return ["graph", "--json"], ""
    if stage == "drafting":
        box.run("graph")
        return ["sync"], ""
    box.run("sync")
    if stage == "installing":
        return COMPILE, ""
    if stage == "removing":
        box.run(*COMPILE, "--name", "disk")
        return ["skills", "remove", "disk"], ""
    if stage == "answering":
        box.write_all(LOGS)
        (task,) = open_tasks(box, "judge")
        answer(box, task, {"jobs": [job(task, list(LOGS))]})
        return ["tasks", "answer", only_task(box, "write")["id"]], json.dumps(SKILL)
    add_own_sentence(drafted(box))
    change_logs(box)
    return ["sync"], ""


def is_done(box, stage, victim):
    """These commands refuse to run twice."""
    if stage == "answering":
        return victim[-1] not in [task["id"] for task in open_tasks(box)]
    return stage == "removing" and not box.json("skills", "list")["installed"]


def run_until(kind, number, arguments, stdin=""):
    command = [sys.executable, Path(__file__).with_name("killer.py"), kind, str(number), *arguments]
    return subprocess.run(command, input=stdin, capture_output=True, text=True)


@pytest.mark.timeout(60 * KILLS)
@pytest.mark.parametrize("stage", STAGES)
def test_a_kill_leaves_nothing_half_written_and_the_next_run_mends_it(box, stage):
    def start_over():
        for folder in (box.vault, box.home, box.claude):
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
        box.copy_sample()
        return prepare(box, stage)

    victim, stdin = start_over()
    whole_run = run_until("", 0, victim, stdin)
    assert whole_run.returncode == 0, whole_run.stderr
    counts, expected = json.loads(whole_run.stdout.splitlines()[-1]), outcome(box)
    if stage == "merging":
        assert any(OWN_WORDS in text and "head -50" in text for text in expected["files"].values())
    rng, kills = random.Random(stage), 0
    while kills < KILLS / len(STAGES):
        kind = rng.choice(sorted(counts))
        number = rng.randint(1, counts[kind])
        victim, stdin = start_over()
        status = run_until(kind, number, victim, stdin).returncode
        assert status in (0, -signal.SIGKILL)
        kills += status != 0
        assert_nothing_half_written(box, edits=int(stage == "merging"))
        if not is_done(box, stage, victim):
            box.run(*victim, stdin=stdin)
        assert outcome(box) == expected, (kind, number)
        assert_notes_untouched(box)
