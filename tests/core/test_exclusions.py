"""Privacy fails closed, and nothing that is merely out of reach counts as deleted."""

import json
import shutil

import pytest

from support import snapshot

SETTINGS = ".obsidian/app.json"
NOTES = {"Diary/a.md": "A day.\n", "Letters/b.md": "A letter.\n", "c.md": "Bread.\n"}


def excluding(*entries):
    return json.dumps({"userIgnoreFilters": entries})


def indexed(box):
    return sorted(note["path"] for note in box.json("graph")["notes"])


def complaints(box):
    """What status and doctor both say."""
    doctor = box.run("doctor", code=None).stdout
    return " ".join(notice for notice in box.json("status")["notices"] if notice in doctor)


@pytest.mark.parametrize("broken", ["", "{\n<<<<<<< HEAD\n", "[]", '{"userIgnoreFilters": "x"}', b"\xff\xfe{\0", None])
def test_the_last_known_exclusions_outlast_broken_settings_and_the_cache(box, broken):
    box.write_all({**NOTES, SETTINGS: excluding("Diary/")})
    box.run("sync")
    if broken is None:
        (box.vault / SETTINGS).unlink()
    else:
        box.write(SETTINGS, broken)
    shutil.rmtree(box.home / "cache")
    assert indexed(box) == ["Letters/b.md", "c.md"]
    assert SETTINGS in complaints(box)
    box.write(SETTINGS, "{}")
    assert indexed(box) == sorted(NOTES)
    assert not complaints(box)


def test_an_exclusion_that_comes_with_a_merge_conflict_counts(box):
    box.write_all({**NOTES, SETTINGS: "{}"})
    box.run("sync")
    box.write(SETTINGS, '{"userIgnoreFilters": [\n<<<<<<< HEAD\n"Diary/"\n=======\n"Letters/"\n>>>>>>> other\n]}')
    assert indexed(box) == ["c.md"]


def test_settings_that_were_never_readable_withhold_everything(box):
    box.write_all({**NOTES, SETTINGS: "{,"})
    assert "every note is withheld" in box.run("recall", "bread", code=None).stderr
    assert indexed(box) == []
    assert "every note is withheld" in complaints(box)


@pytest.mark.parametrize("pattern", [r"/^(?<top>diary)\//", "/^Diary[^]*$/", r"/(?<=^D\w+)\/a/", r"/^\u{1}?Diary/"])
def test_patterns_are_javascripts(box, pattern):
    box.write_all({**NOTES, SETTINGS: excluding(pattern)})
    assert indexed(box) == ["Letters/b.md", "c.md"]


def test_a_pattern_that_does_not_compile_withholds_everything_and_withdraws_nothing(box):
    box.copy_sample()
    box.run("sync")
    before = snapshot(box.vault / "amem")
    box.write(SETTINGS, excluding("/(Diary/"))
    assert box.json("sync")["notes"] == 0
    assert "/(Diary/" in complaints(box)
    box.write(SETTINGS, excluding("/(Diary)/"))
    assert box.json("sync")["notes"]
    assert snapshot(box.vault / "amem") == before


def test_broken_daily_note_settings_are_kept_and_named(box):
    box.write_all({"Day 04 03 2026.md": "Rain.\n", ".obsidian/daily-notes.json": '{"format": "[Day] DD MM YYYY"}'})
    box.run("sync")
    box.write(".obsidian/daily-notes.json", "{")
    assert [entry.kind for entry in box.open().index.entries()] == ["daily"]
    assert "daily-notes.json" in complaints(box)


@pytest.mark.parametrize("folder", ["~archive", "~root"])
def test_a_tilde_may_start_a_name(box, folder):
    box.write_all({f"{folder}/a.md": "Old.\n", "c.md": "Bread.\n"})
    box.configure(exclude=[folder])
    assert indexed(box) == ["c.md"]


@pytest.mark.parametrize("name", ["~nobody-at-all/x", "loop", "loop/x.md", "x" * 5000], ids=lambda name: name[:20])
def test_no_path_gives_a_traceback(box, monkeypatch, name):
    box.write_all(NOTES)
    monkeypatch.chdir(box.root)
    (box.root / "loop").symlink_to("loop")
    for words in (
        "init --vault",
        "init --content",
        "distill",
        "distill vault/Diary --research",
        "factcheck",
        "pour bread --out",
        "aggregate --out pack",
        "aggregate vault --out",
        "capture",
        "show",
        "compile-skill",
        "compile-skill c.md --project-dir",
        "skills show",
        "topic outline",
    ):
        box.run(*words.split(), name, code=None)
    box.configure(content=[name], exclude=[name])
    for command in ("sync", "status", "doctor"):
        box.run(command, code=None)


def test_files_that_icloud_has_evicted_are_not_deleted(box):
    box.copy_sample()
    box.run("sync")
    evicted = [*(box.vault / "Server").glob("*.md"), *(box.vault / "Writing").rglob("*.md")]
    evicted = [file for file in evicted if file.name != "research.md"]
    evicted += [min((box.vault / "amem/skill-drafts").glob("*.md")), box.vault / "amem/Suggestions.md"]
    for file in evicted:
        file.rename(file.with_name(f".{file.name}.icloud"))
    before = snapshot(box.vault)
    assert "only in iCloud" in box.run("sync").stdout
    assert snapshot(box.vault) == before
