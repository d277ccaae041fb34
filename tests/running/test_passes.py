"""Which saves make the daemon start a worker, and what marking a note private costs."""

import sys
import time

import pytest

from mcp_server.client import connected
from running.daemons import THIRD_NOTE, indexed, query, start
from support import wait_for

PAUSE = 1.0
COUNTING = """
from amem.daemon import scheduler
from amem.cli.main import main
start_worker, is_pass_due = scheduler.worker, scheduler.is_pass_due
def log(word):
    with open("started.log", "a") as file:
        print(word, file=file)
def worker(job, *arguments):
    log(job.__name__)
    return start_worker(job, *arguments)
def asked(*arguments):
    if not (is_due := is_pass_due(*arguments)):
        log("nothing")
    return is_due
scheduler.worker, scheduler.is_pass_due = worker, asked
main(["run"])
"""


@pytest.fixture
def decisions(box):
    """A daemon on the sample vault. The function waits until it finds nothing to do, and gives the jobs before that."""
    log = box.root / "started.log"

    def take():
        wait_for(lambda: log.read_text().endswith("nothing\n"))
        words = log.read_text().split()
        log.write_text("")
        return [word for word in words if word != "nothing"]

    box.copy_sample()
    box.write("Diary.md", "---\namem: private\n---\nDear diary\n")
    box.configure(watch={"pause_seconds": PAUSE})
    start(box, command=[sys.executable, "-c", COUNTING])
    assert take() == ["index", "derive"]
    return take


def test_typing_is_indexed_at_once_and_derived_once(box, decisions):
    title, _, rest = (box.vault / THIRD_NOTE).read_text().partition("\n# ")
    for count in range(1, 9):
        box.write(THIRD_NOTE, title + "\n" + "A thought.\n\n" * count + "# " + rest)
        wait_for(lambda count=count: indexed(box)[THIRD_NOTE].count("A thought.") == count)
        time.sleep(PAUSE / 5)
    assert decisions() == ["derive"]
    assert box.json("sync")["written"] == []


def test_a_save_that_can_change_no_output_starts_no_worker(box, decisions):
    box.write("Diary.md", "---\namem: private\n---\nDear diary, again\n")
    box.write("Secrets.md", "---\namem: private\n---\nNew, and private from the start\n")
    box.write("Plans/board.canvas", "{}")
    box.write("2026-03-04.md", "A daily note.\n")
    assert decisions() == []
    assert "2026-03-04.md" in indexed(box)


def test_an_edit_to_a_draft_is_not_taken_for_amems_own_write(box, decisions):
    draft = next((box.vault / "amem/skill-drafts").glob("*.md"))
    draft.write_text(draft.read_text().replace("\n## ", "\nMy own line.\n\n## ", 1))
    assert decisions() == ["derive"]
    assert "edited by you" in (box.vault / "amem/Suggestions.md").read_text()


def test_marking_a_note_private_rebuilds_no_cache(box):
    def caches():
        return {file.name: file.stat().st_ino for file in (box.home / "cache").glob("*.db")}

    box.copy_sample()
    box.write("Diary.md", "# Diary\n\nzqvxword\n")
    box.run("sync")
    # Held open, so that no new file can get the same inode.
    before, held = caches(), [file.open("rb") for file in (box.home / "cache").glob("*.db")]
    box.write("Diary.md", "---\namem: private\n---\n# Diary\n\nzqvxword\n")
    box.run("sync")
    assert caches() == before
    for file in held:
        file.close()
    assert not [file for file in box.home.rglob("*") if file.is_file() and b"zqvxword" in file.read_bytes()]


def test_a_word_that_only_private_notes_share_leaves_every_cache(box):
    box.write_all({f"Note {n}.md": f"On subject{n % 40} and topic{n % 23}.\n" for n in range(350)})
    notes = {f"Ward {n}.md": f"Take zqvxword with subject{n}.\n" for n in range(5)}
    box.write_all(notes)
    box.run("sync")
    box.write_all({path: f"---\namem: private\n---\n{text}" for path, text in notes.items()})
    box.run("sync")
    assert not [file for file in box.home.rglob("*") if file.is_file() and b"zqvxword" in file.read_bytes()]


def test_mcp_trusts_the_index_only_while_a_daemon_has_no_backlog(box):
    # A linked file's edits send no event, so only a comparison with the disk finds them.
    target = box.root / "target.md"
    target.write_text("before")
    (box.vault / "link.md").symlink_to(target)
    box.configure(watch={"quiet_seconds": 0.9})
    daemon = start(box)
    backlog = box.home / "locks/backlog.lock"
    with connected() as agent:
        wait_for(lambda: "Suggestions.md" in str(query(box, "select path from files")) and not backlog.exists())
        assert agent.call("read", note="link.md")["text"] == "before"
        target.write_text("unheard")
        assert agent.call("read", note="link.md")["text"] == "before"
        box.write("new.md", "just saved")
        wait_for(backlog.exists)
        assert agent.call("read", note="new.md")["text"] == "just saved"
        daemon.kill()
        daemon.wait()
        backlog.unlink(missing_ok=True)
        target.write_text("with no daemon")
        assert agent.call("read", note="link.md")["text"] == "with no daemon"
