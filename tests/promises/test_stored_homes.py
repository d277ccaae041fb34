"""A home that any release wrote opens whole in this one. RECORD_HOME=1 adds the home of a new state format."""

import json
import os
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from amem.home.state import STATE_VERSION
from support import REPOSITORY, copy_tree
from tasks.answers import PASSED, REPLAYED, answer, judge, only_task, open_tasks, suggested
from vault_schema.stamp import is_unedited, read_stamp

HOMES = Path(__file__).with_name("homes")
ROOT = "{ROOT}"
DISK = "Server/Find what fills the disk.md"
KEPT_NOTES = ("Server/*", "Decisions/*", "Clippings/*certificate*", "Clippings/*rsync*", "Writing/**/*.*")


def observed(box):
    """What only the stored state can tell."""
    box.run("sync")
    skills = box.json("skills", "list")
    return {
        "ids": {note["path"]: note["id"] for note in box.json("graph")["notes"] if note["path"].startswith("Server/")},
        "clusters": sorted([item["id"], item["slug"]] for item in box.json("clusters")["clusters"]),
        "installed": [[item["slug"], item["uses"], item["can_undo"], item["edited"]] for item in skills["installed"]],
        "written": [[s["title"], s["worth"], s["grade"]["score"]] for s in skills["suggestions"] if s["judged"]],
        "dismissed": skills["dismissed"],
        "queries": [item["query"] for item in box.json("recall", "--show-log")["queries"]],
        "included": [item["title"] for item in box.json("distill", box.vault / "Writing/backup-essay")["used"]],
        "topic": box.json("topic", "outstanding", "backups")["status"],
    }


def use_every_feature(box):
    sample = REPOSITORY / "sample_vault"
    box.write_all({path.relative_to(sample): path.read_bytes() for glob in KEPT_NOTES for path in sample.glob(glob)})
    box.configure(content=[str(box.vault / "Writing")])
    box.run("sync")
    (box.vault / "Server/Home server.md").rename(box.vault / "Server/The server.md")
    box.run("recall", "photo library database")
    box.run("skills", "dismiss", next(c["slug"] for c in box.json("clusters")["clusters"] if "rsync" in c["notes"][0]))
    for addition in ("", "\n4. Clear the package cache:\n\n   ```bash\n   sudo apt clean\n   ```\n"):
        box.write(DISK, (box.vault / DISK).read_text() + addition)
        box.run("compile-skill", DISK, "--recurring", "--name", "disk")
    use = {"tool_name": "Skill", "tool_input": {"skill": "disk"}, "tool_use_id": "1"}
    box.run("skills", "record-use", stdin=json.dumps(use))
    slug = next(item["slug"] for item in suggested(box) if "certbot" in item["slug"])
    notes = box.json("skills", "show", slug)["notes"]
    judge(box, (notes, {"slug": "get-certificate"}))
    answer(box, next(task for task in open_tasks(box, "write") if task["notes"] == notes), REPLAYED["write"]["certbot"])
    answer(box, only_task(box, "review"), PASSED)
    box.run("skills", "rename", slug, "Get a certificate")
    box.run("distill", box.vault / "Writing/backup-essay", "--include", "Tape Storage in the Home")
    box.run("pour", "photo library backups", "--out", box.vault / "pour.md")
    box.run("aggregate", box.vault / "Decisions", "--out", box.vault / "pack", code=None)
    box.run("topic", "brief", "Backups", "--profile", "vault", "--question", "How long are photo library backups kept?")
    for verb in ("outline", "conduct", "synthesise"):
        box.run("topic", verb, "backups")


def record(box, target):
    """As text, with the one path that depends on the machine taken out."""
    use_every_feature(box)
    expected = observed(box)
    for name in ("vault", "claude"):
        copy_tree(box.root / name, target / name)
    with closing(sqlite3.connect(box.home / "state.db")) as db:
        dump = "\n".join([*db.iterdump(), f"pragma user_version = {STATE_VERSION};\n"])
    for name, text in (("state.sql", dump), ("config.yaml", (box.home / "config.yaml").read_text())):
        (target / name).write_text(text.replace(str(box.root), ROOT))
    (target / "expected.json").write_text(json.dumps(expected, indent=1, ensure_ascii=False) + "\n")


def test_the_current_format_has_a_stored_home(box):
    target = HOMES / str(STATE_VERSION)
    if os.environ.get("RECORD_HOME") and not target.exists():
        record(box, target)
    assert (target / "state.sql").exists()


@pytest.mark.parametrize("stored", sorted(HOMES.glob("*")), ids=lambda path: path.name)
def test_a_stored_home_opens_whole(box, stored):
    def text(name):
        return (stored / name).read_text().replace(ROOT, str(box.root))

    for name in ("vault", "claude"):
        copy_tree(stored / name, box.root / name)
    (box.home / "config.yaml").write_text(text("config.yaml"))
    with closing(sqlite3.connect(box.home / "state.db")) as db:
        db.executescript(text("state.sql"))
    generated = [content for file in stored.rglob("*.md") if read_stamp(content := file.read_text())]
    assert len(generated) > 10
    assert all(map(is_unedited, generated))
    assert observed(box).items() >= json.loads(text("expected.json")).items()
    assert box.json("status")["kept"] == []
    for target in ("disk", box.vault / "pour.md", box.vault / "pack", box.vault / "Writing/backup-essay/research.md"):
        assert box.json("factcheck", target)["ok"]
    box.run("topic", "finalise", "backups")
    box.run("skills", "undo", "disk")
    assert "apt clean" not in (box.claude / "skills/disk/SKILL.md").read_text()
