"""`amem run` as a real process."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile

import pytest

from running.daemons import THIRD_NOTE, indexed, query, record, start
from support import AMEM, snapshot, wait_for


def test_saves_become_a_draft_and_a_research_md(box):
    box.copy_sample()
    third = (box.vault / THIRD_NOTE).rename(box.root / "held.md")
    project = shutil.move(box.vault / "Writing", box.root / "Writing") / "backup-essay"
    box.configure(content=[str(project.parent)])
    daemon = start(box)
    drafts = box.vault / "amem/skill-drafts"
    assert len(list(drafts.glob("*.md"))) == 1
    third.rename(box.vault / THIRD_NOTE)
    wait_for(lambda: len(list(drafts.glob("*.md"))) == 2)
    (project / "outline.md").write_text('Mention "Tape Storage in the Home".')
    wait_for(lambda: "4 of 4" in (project / "research.md").read_text())
    state = box.json("status")
    assert state["daemon"]["watching"] == sorted([str(box.vault), str(project.parent)])
    assert len(state["waiting"]["drafts"]) == 2
    daemon.terminate()
    assert daemon.wait(20) == 0
    assert box.json("sync")["written"] == []
    assert box.json("status")["daemon"] is None
    assert not box.claude.exists()


@pytest.mark.parametrize("mode", ["events", "poll"])
def test_every_way_of_saving(box, mode):
    box.configure(watch={"mode": mode, "poll_seconds": 0.2})
    note = box.write("n.md", "first")
    start(box)
    (first_id,) = query(box, "select id from notes")

    box.write(".n.tmp", "atomic").replace(note)
    wait_for(lambda: indexed(box) == {"n.md": "atomic"})
    note.rename(box.vault / "n.md~")
    note.write_text("vim")
    (box.vault / "n.md~").unlink()
    wait_for(lambda: indexed(box) == {"n.md": "vim"})
    assert query(box, "select id from notes") == [first_id]

    (box.root / "outside/deep").mkdir(parents=True)
    (box.root / "outside/deep/m.md").write_text("moved in")
    (box.root / "outside").rename(box.vault / "in")
    wait_for(lambda: indexed(box).get("in/deep/m.md") == "moved in")
    (box.vault / "in").rename(box.vault / "renamed")
    box.write("renamed/deep/m.md", "edited after the rename")
    wait_for(lambda: indexed(box) == {"n.md": "vim", "renamed/deep/m.md": "edited after the rename"})
    (box.vault / "renamed").rename(box.root / "out again")
    box.write_all({".git/x.md": "hidden", "n.sync-conflict-20300102-030405-ABCDEFG.md": "theirs"})
    wait_for(lambda: indexed(box) == {"n.md": "vim", "n.sync-conflict-20300102-030405-ABCDEFG.md": "theirs"})


def test_a_linked_folder_is_watched(box):
    (box.root / "elsewhere").mkdir()
    (box.vault / "linked").symlink_to(box.root / "elsewhere")
    box.configure(watch={"poll_seconds": 0.2})
    start(box)
    wait_for(lambda: len(record(box)["watching"]) == 2)
    (box.root / "elsewhere/n.md").write_text("x")
    wait_for(lambda: "linked/n.md" in indexed(box))


def test_a_vault_that_goes_pauses_work_and_withdraws_nothing(box):
    box.copy_sample()
    box.configure(watch={"poll_seconds": 0.2})
    start(box)
    notes, files = indexed(box), snapshot(box.vault)
    box.vault.rename(box.root / "unmounted")
    wait_for(lambda: "is missing" in record(box)["notices"].get("vault", ""))
    box.vault.mkdir()
    wait_for(lambda: "suddenly empty" in record(box)["notices"].get("vault", ""))
    assert "paused" in box.run("sync", code=1).stderr
    assert box.json("recall", "certbot")["stale"]
    assert (indexed(box), list(box.vault.iterdir())) == (notes, [])
    (box.root / "unmounted").replace(box.vault)
    wait_for(lambda: record(box)["vault_readable"])
    box.write("back.md", "again")
    wait_for(lambda: "back.md" in indexed(box))
    assert files.items() <= snapshot(box.vault).items()


def test_a_new_config_and_a_deleted_cache_are_noticed(box):
    box.configure(watch={"poll_seconds": 0.2})
    box.write_all({"Diary/d.md": "", "n.md": ""})
    start(box)
    box.configure(exlude=["Diary"])
    wait_for(lambda: "exlude" in str(record(box)["notices"]))
    (box.home / "config.yaml").write_text(f"vault: {box.vault}\nexclude: [Diary]\nwatch: {{poll_seconds: 0.2}}")
    wait_for(lambda: set(indexed(box)) == {"n.md"} and not record(box)["notices"])
    (box.home / "cache").rename(box.root / "deleted")
    wait_for(lambda: set(indexed(box)) == {"n.md"})


def test_the_rescan_finds_what_sends_no_event(box):
    target = box.root / "target.md"
    target.write_text("before")
    (box.vault / "link.md").symlink_to(target)
    box.configure(watch={"rescan_minutes": 0.02})
    start(box)
    target.write_text("after")
    wait_for(lambda: indexed(box) == {"link.md": "after"})


def test_one_daemon_per_home(box):
    first = start(box)
    second = subprocess.run([*AMEM, "run"], capture_output=True, text=True, timeout=60)
    assert (second.returncode, f"process {first.pid}" in second.stderr) == (1, True)
    first.kill()
    first.wait()
    assert box.json("status")["daemon"] is None
    start(box)


def test_the_notify_protocol(box):
    # A socket's path may be about 100 bytes at most.
    with tempfile.TemporaryDirectory() as folder, socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
        manager.bind(f"{folder}/notify")
        manager.settimeout(60)
        daemon = box.start_daemon(env={**os.environ, "NOTIFY_SOCKET": f"{folder}/notify", "WATCHDOG_USEC": "200000"})
        assert [manager.recv(100) for _ in range(3)] == [b"READY=1", b"WATCHDOG=1", b"WATCHDOG=1"]
        daemon.terminate()
        wait_for(lambda: manager.recv(100) == b"STOPPING=1")
    assert daemon.wait(20) == 0


@pytest.mark.skipif(sys.platform != "linux", reason="inotify")
@pytest.mark.needs("git")
def test_a_checkout_of_ten_thousand_files_overflows_the_queue_while_suspended(box):
    def git(*arguments):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "gc.auto=0"]
        subprocess.run(["git", *identity, *arguments], cwd=box.vault, check=True, capture_output=True)

    git("init", "-b", "small")
    git("commit", "--allow-empty", "-m", "empty")
    git("checkout", "-b", "large")
    box.write_all({f"{number}.md": f"[[{number + 1}]]" for number in range(10_000)})
    git("add", ".")
    git("commit", "-m", "notes")
    git("checkout", "small")
    daemon = start(box)
    daemon.send_signal(signal.SIGSTOP)
    git("checkout", "large")
    daemon.send_signal(signal.SIGCONT)
    wait_for(lambda: query(box, "select count(destination), count(*) from links") == [(9_999, 10_000)], 200)


def start_patched(box, patch):
    """The daemon with one thing replaced that a test cannot change on the machine."""
    return start(box, command=[sys.executable, "-c", f"{patch}\nfrom amem.cli.main import main\nmain(['run'])"])


@pytest.mark.skipif(sys.platform != "linux", reason="inotify")
@pytest.mark.parametrize("free_watches", [0, 4])
def test_at_the_watch_limit_it_polls_and_says_so(box, free_watches):
    box.configure(watch={"poll_seconds": 0.2})
    start_patched(
        box,
        "import ctypes, errno, itertools\n"
        "from watchdog.observers import inotify_c\n"
        "add, calls = inotify_c.inotify_add_watch, itertools.count()\n"
        "def limited(*arguments):\n"
        f"    if next(calls) < {free_watches}: return add(*arguments)\n"
        "    ctypes.set_errno(errno.ENOSPC)\n"
        "    return -1\n"
        "inotify_c.inotify_add_watch = limited",
    )
    for number in range(6):
        (box.vault / str(number)).mkdir()
    wait_for(lambda: record(box)["mode"] == "poll")
    assert "max_user_watches" in box.run("status").stdout
    box.write("5/n.md", "seen")
    wait_for(lambda: indexed(box) == {"5/n.md": "seen"})


@pytest.mark.parametrize("jump", [-86_400, 86_400])
def test_after_a_clock_jump_it_catches_up(box, jump):
    target, trigger = box.root / "target.md", box.root / "jump"
    target.write_text("before")
    (box.vault / "link.md").symlink_to(target)
    box.configure(watch={"poll_seconds": 0.2})
    start_patched(
        box,
        "import datetime, os, time\n"
        "real = time.time\n"
        f"time.time = lambda: real() + {jump} * os.path.exists({str(trigger)!r})\n"
        "class Jumping(datetime.datetime):\n"
        "    now = classmethod(lambda cls, tz=None: cls.fromtimestamp(time.time(), tz))\n"
        "datetime.datetime = Jumping",
    )
    target.write_text("after")
    trigger.touch()
    wait_for(lambda: indexed(box) == {"link.md": "after"})
    box.write("n.md", "still watching")
    wait_for(lambda: "n.md" in indexed(box))


def test_the_log_is_bounded_and_holds_no_secret(box):
    secret = "ghp_" + "Qk3vT9bLw2ZpRn8dHs5YcJ7mXa4EuG6fNi1B"
    script = (
        "import sys\nfrom loguru import logger\nfrom amem.daemon.logs import start_logging\n"
        "from amem.home.home import Home\nstart_logging(Home())\n"
        "for _ in range(800): logger.info('{}', 'x ' * 5000)\n"
        "try: raise ValueError(sys.argv[1])\nexcept ValueError: logger.exception('failed')"
    )
    subprocess.run([sys.executable, "-c", script, secret], stderr=subprocess.DEVNULL, check=True)
    logs = [file.read_text() for file in (box.home / "logs").iterdir()]
    assert sum(map(len, logs)) < 4_100_000
    assert "ValueError: $(vault get GITHUB_TOKEN)" in "".join(logs)
    assert secret not in "".join(logs)
