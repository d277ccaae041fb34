import shutil
import signal
import subprocess
import sys
from itertools import count

from skills.workflows import LOGS, change_logs, installed, with_long_reference
from support import snapshot

# Runs the CLI, and is killed just before its Nth rename or deletion in Claude Code's folder.
KILLED_AT = """
import os, signal, sys
from amem.cli.main import main
left = int(sys.argv.pop(1))
def watch(event, args):
    global left
    if event in ("os.rename", "os.remove") and str(args[0]).startswith(os.environ["CLAUDE_CONFIG_DIR"]):
        left -= 1
        if not left:
            os.kill(os.getpid(), signal.SIGKILL)
sys.addaudithook(watch)
main()
"""


def files(box):
    return {path: data for path, (_, data) in snapshot(box.claude).items() if not path.name.startswith(".")}


def test_a_kill_at_any_point_of_an_update_leaves_a_whole_skill_or_none(box):
    slug, skill = installed(box, with_long_reference(LOGS))
    old = files(box)
    change_logs(box)
    change_logs(box, "rate=149r", "rate=999r")
    shown = box.json("skills", "show", slug)["hash"]
    box.json("skills", "approve", slug, "--hash", shown)
    new = files(box)
    for point in count(1):
        box.json("skills", "undo", slug)
        assert files(box) == old
        run = subprocess.run([sys.executable, "-c", KILLED_AT, str(point), "skills", "approve", slug, "--hash", shown])
        if run.returncode != -signal.SIGKILL:
            break
        assert files(box) in (old, new) or not skill.exists()
        box.json("sync")
        assert files(box) == new == {path: data for path, (_, data) in snapshot(box.claude).items()}
    assert point > 4 and run.returncode == 0


def test_an_install_that_fails_half_way_leaves_the_old_skill(box):
    _, skill = installed(box)
    old = skill.read_bytes()
    box.write_all(with_long_reference(LOGS))
    skill.with_name("references").write_text("A file where the folder belongs.\n")
    assert "references" in box.json("compile-skill", *LOGS, code=1)["error"]
    assert skill.read_bytes() == old
    assert box.json("sync")["problems"] == [] and skill.read_bytes() == old


def test_a_skill_deleted_by_hand_is_a_draft_again(box):
    slug, skill = installed(box)
    shutil.rmtree(skill.parent)
    assert box.json("skills", "list")["installed"] == []
    assert box.json("compile-skill", slug)["status"] == "installed"
