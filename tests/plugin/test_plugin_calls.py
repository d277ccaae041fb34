"""The built plugin, as installed, under Node.js against the real daemon. Obsidian itself is a stand-in."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from amem.home.home import Home
from amem.web.address import address_file, read_address, read_token, token_file
from http_stand_in import StandIn
from support import snapshot, wait_for
from web.web_support import THIRD_NOTE, THIRD_TEXT, TWO_NOTES, add_a_step, answer, client

pytestmark = pytest.mark.needs("node")


class Obsidian:
    def __init__(self, vault):
        command = [shutil.which("node"), Path(__file__).with_name("obsidian_stand_in.cjs"), vault]
        # A desktop program does not get the shell's AMEM_HOME.
        environment = {"HOME": os.environ["HOME"]}
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=environment
        )

    def do(self, *action):
        print(json.dumps(action), file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline())

    def sees(self, part, text):
        """Waits until that part of the window shows `text`, and returns all that the window shows."""
        try:
            wait_for(lambda: text in str(self.do("state")[part]))
        except AssertionError:
            pytest.fail(f"no {text!r} in {self.do('state')}")
        return self.do("state")


@pytest.fixture
def obsidian(box):
    box.run("plugin", "install")
    (box.root / "Vault link").symlink_to(box.vault)
    obsidian = Obsidian(box.root / "Vault link")
    yield obsidian
    obsidian.process.communicate()


def test_it_says_that_amem_is_not_running(box, obsidian):
    assert "amem run" in obsidian.sees("status", "amem: not running")["tooltip"]
    assert "not running" in obsidian.do("recall", "anything")
    obsidian.do("command", "make-skill", "A.md")
    obsidian.sees("notices", "not running")
    obsidian.do("clickStatus")
    obsidian.sees("pane", "not running")
    assert obsidian.do("command", "make-skill", "Picture.png") is False


@pytest.mark.parametrize("fault", ["killed", "other vault"])
def test_the_token_goes_only_to_a_living_daemon_of_this_vault(box, obsidian, fault):
    ended = subprocess.Popen(["true"])
    ended.wait()
    token_file(Home()).write_text("t" * 43)
    with StandIn() as successor:
        address = {"url": successor.url(), "pid": os.getpid(), "vault": str(box.vault)}
        wrong = {"pid": ended.pid} if fault == "killed" else {"vault": str(box.root)}
        address_file(Home()).write_text(json.dumps(address | wrong))
        assert "not running" in obsidian.do("recall", "anything")
        assert successor.requests == []
        address_file(Home()).write_text(json.dumps(address))
        obsidian.do("recall", "anything")
        assert successor.requests_to("/v1/search")


def test_a_save_gives_a_notice_and_the_pane_follows_the_daemon(box, obsidian):
    box.write_all(TWO_NOTES)
    obsidian.sees("status", "not running")
    daemon = box.start_daemon()
    obsidian.sees("tooltip", "Open the review pane")
    box.write(THIRD_NOTE, THIRD_TEXT)
    obsidian.sees("notices", "amem suggests a skill: ")
    obsidian.sees("status", "amem: 1 to review")

    with client() as api:
        [suggestion] = answer(api.get("/suggestions"))["suggestions"]
        obsidian.do("clickNotice")
        link = obsidian.sees("pane", f"theme=dark&item={suggestion['slug']}")["pane"]
        assert link.startswith(f"{read_address(Home()).url}/#ticket=")
        answer(api.post(f"/skills/{suggestion['slug']}/approve", json={"hash": suggestion["hash"]}))
    wait_for(lambda: obsidian.do("state")["status"] == "amem")
    add_a_step(box)
    obsidian.sees("notices", "amem has an update for ")

    obsidian.do("message", {"open": "Databases.md", "line": 1}, False)
    obsidian.do("message", {"open": THIRD_NOTE, "line": 5}, True)
    assert obsidian.do("state")["opened"] == [[THIRD_NOTE, 4]]
    token = read_token(Home()).encode()
    assert not any(token in content for _, content in snapshot(box.vault).values())
    daemon.terminate()
    obsidian.sees("status", "not running")
    obsidian.sees("pane", "not running")


def test_the_commands(box, obsidian):
    box.copy_sample()
    box.run("sync")
    box.start_daemon()
    obsidian.sees("status", "to review")

    assert "Notes/Overnight focaccia.md:" in obsidian.do("recall", "focaccia & dough?")
    obsidian.sees("opened", "Notes/Overnight focaccia.md")

    obsidian.do("command", "make-skill", "Server/Find what fills the disk.md")
    state = obsidian.sees("notices", "The draft is ready")
    assert state["saves"] == 1
    assert (box.vault / "amem/skill-drafts" / f"{state['pane'].partition('item=')[2]}.md").is_file()
    assert not list(box.claude.rglob("SKILL.md"))
    obsidian.do("command", "make-skill", "Notes/Journal.md")
    obsidian.sees("notices", "not among the notes that amem reads")

    obsidian.do("command", "distill", "Writing/backup-essay/draft.md")
    obsidian.sees("notices", "Writing/backup-essay/research.md lists ")
    obsidian.sees("opened", "Writing/backup-essay/research.md")
    obsidian.do("folderMenu", "Gone")
    obsidian.sees("notices", "`Gone` does not exist")
