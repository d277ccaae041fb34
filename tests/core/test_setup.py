"""init, the config, doctor and start-up."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from amem.cli.main import COMMANDS
from amem.home.home import Home
from support import AMEM, REPOSITORY, copy_tree, snapshot


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("exlude: [a]", "unknown key `exlude`; the nearest known key is `exclude`"),
        ("quiet_seconds: 1", "the nearest known key is `watch.quiet_seconds`"),
        ("watch: {mode: fast}", "`watch.mode` must be one of events, poll"),
        ("watch: {poll_seconds: soon}", "`watch.poll_seconds` must be a number"),
        ("watch: {poll_seconds: 0}", "`watch.poll_seconds` must be more than 0"),
        ("generate: maybe", "`generate` must be true or false"),
        ("output: ../out", "`output` must be a visible folder inside the vault"),
        ("vault: a\ncontent: b: c", "config.yaml:2: invalid YAML"),
    ],
)
def test_a_bad_config_names_the_key(box, text, message):
    (box.home / "config.yaml").write_text(text)
    assert message in box.run("sync", code=1).stderr
    assert message in box.json("doctor", code=1)["findings"][0]["message"]


def test_a_config_as_people_save_it(box):
    (box.home / "config.yaml").write_text("Exclude: Diary\r\nGenerate: No\r\nwatch:\r\ncontent: ~\r\n", "utf-8-sig")
    config = Home().config
    assert (config.exclude, config.generate, config.content) == (("Diary",), False, ())


def test_a_config_with_pasted_spaces_and_tabs(box):
    (box.home / "config.yaml").write_text("output:\xa0Agent\nwatch:\n\tmode:\xa0poll\n")
    assert (Home().config.output, Home().config.watch.mode) == ("Agent", "poll")


def test_no_settings_at_all(tmp_path):
    wiki = Path.home() / ".amem/wiki"
    copy_tree(REPOSITORY / "sample_vault", wiki)
    environment = {"HOME": str(Path.home()), "PATH": os.environ["PATH"]}
    subprocess.run([*AMEM, "sync"], env=environment, check=True)
    assert len(list((wiki / "amem/skill-drafts").glob("*.md"))) == 2
    assert not (Path.home() / ".claude").exists()


def test_the_sample_shows_the_main_job(box):
    (box.home / "config.yaml").unlink()
    wiki = Path(box.json("init", "--sample")["vault"])
    before = snapshot(wiki)
    assert box.json("sync")["problems"] == []
    assert before.items() <= snapshot(wiki).items()
    clusters = box.json("clusters", "--all")["clusters"]
    drafts = [Path(cluster["draft"]).read_text() for cluster in clusters if cluster["qualifies"]]
    assert sorted(("certbot --nginx" in draft, "定时" in draft) for draft in drafts) == [(False, True), (True, False)]
    for word, criterion in (("PDF", "recurring"), ("firmware", "self_contained")):
        (cluster,) = (cluster for cluster in clusters if word in cluster["notes"][0])
        assert not cluster["checks"][criterion]["ok"]
    research = (wiki / "Writing/backup-essay/research.md").read_text()
    assert "Sources used: 3 of 4" in research
    assert box.json("sync")["written"] == []


def test_the_sample_never_enters_a_vault_with_notes(box):
    box.write("mine.md", "x")
    assert "already has notes" in box.run("init", "--sample", code=1).stderr
    assert [file.name for file in box.vault.rglob("*.md")] == ["mine.md"]


def test_init_again_keeps_the_settings(box):
    box.configure(exclude=["Diary"])
    (box.root / "essays").mkdir()
    box.run("init", "--content", "essays")
    home = Home()
    assert (home.vault, home.content_folders, home.config.exclude) == (box.vault, [box.root / "essays"], ("Diary",))


def test_init_refuses_a_missing_folder_and_a_second_vault(box):
    assert "is not a folder" in box.run("init", "--vault", "typo", code=1).stderr
    box.write("n.md", "x")
    box.run("sync")
    (box.root / "second").mkdir()
    assert "Set AMEM_HOME" in box.run("init", "--vault", "second", code=1).stderr


def test_doctor(box):
    assert box.json("doctor")["ok"]
    box.configure(content=["gone"], exclude=["Dairy"])
    findings = {(item["subject"], item["level"]): item for item in box.json("doctor", code=1)["findings"]}
    assert "correct `content`" in findings["content", "fault"]["fix"]
    assert "Dairy" in findings["vault", "warning"]["message"]


def test_wrong_usage_exits_2(box):
    assert "No such command" in box.run("dance", code=2).stderr


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_help(box, name):
    assert "Usage:" in box.run(name, "--help").stdout


HEAVY = {"fastapi", "httpx2", "loguru", "mcp", "networkx", "numpy", "watchdog"}


def imported_by(*arguments):
    command = [sys.executable, "-X", "importtime", "-m", "amem", *arguments]
    report = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    return {line.rpartition("|")[2].strip().partition(".")[0] for line in report.splitlines()}


def test_heavy_imports_wait_until_they_are_needed(box):
    assert not imported_by("--help") & {*HEAVY, "yaml", "sqlite3"}
    box.copy_sample()
    box.run("sync")
    box.run("sync")
    assert not imported_by("sync") & HEAVY
    assert not imported_by("status") & HEAVY
