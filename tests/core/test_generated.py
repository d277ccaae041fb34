"""Generated files are quiet, and never replace a person's work."""

import pytest

from amem.home import files
from amem.vault.generated import remove_generated, waiting_versions, write_generated
from vault_schema.stamp import is_unedited

FIRST = "---\nname: a\napprove: false\nlist: [x, y]\n---\n> Generated: 2030-01-01T00:00:00\n\n- [ ] one\n- two\n"
SECOND = FIRST.replace("two", "three")


@pytest.fixture
def write(box):
    vault = box.open()
    return lambda text, **options: write_generated(vault, box.vault / "out.md", text, "draft", **options)


def test_a_new_timestamp_alone_is_no_change(write):
    assert write(FIRST).changed
    assert not write(FIRST.replace("2030", "2031")).changed
    assert write(SECOND).changed


def test_what_linters_and_obsidian_do_is_no_edit(write):
    path = write(FIRST).path
    linted = path.read_text().replace("[x, y]", "\n  - 'x'\n  - \"y\"\nrating: 5").replace("false", "true")
    path.write_bytes(linted.replace("- [ ]", "* [x]").replace("\n\n", "  \n\n\n").replace("\n", "\r\n").encode())
    assert not write(FIRST).changed
    assert write(SECOND).path == path
    assert "three" in path.read_text()
    assert "rating: '5'" in path.read_text()
    assert "approve: false" in path.read_text()
    assert is_unedited(path.read_text())


@pytest.mark.parametrize("edit", [("two", "mine"), ("name: a", "name: b"), ("<!-- amem", "<!-- gone")])
def test_an_edited_file_is_kept_with_one_new_version_beside_it(box, write, edit):
    path = write(FIRST).path
    path.write_text(edited := path.read_text().replace(*edit))
    write(SECOND)
    latest = write(FIRST.replace("two", "four"))
    assert (latest.kept, path.read_text()) == (True, edited)
    assert sorted(file.name for file in box.vault.glob("*.md")) == ["out.md", "out.new.md"]
    assert "four" in latest.path.read_text()
    assert waiting_versions(box.open()) == [(path, latest.path)]
    assert "see out.new.md" in box.run("status").stdout
    assert not remove_generated(box.open(), path)


def test_no_new_version_while_amem_has_nothing_new_to_say(box, write):
    path = write(FIRST).path
    path.write_text(path.read_text().replace("two", "mine"))
    assert not write(FIRST).changed
    assert not (box.vault / "out.new.md").exists()


def test_deleting_the_kept_file_settles_it(box, write):
    box.write("out.md", "mine")
    write(FIRST)
    (box.vault / "out.md").unlink()
    write(FIRST)
    assert [file.name for file in box.vault.glob("*.md")] == ["out.md"]


def test_a_file_of_a_newer_format_is_kept(write):
    write(FIRST, version=2)
    assert write(SECOND, version=1).kept


def test_a_save_during_regeneration_wins(box, write, monkeypatch):
    path = write(FIRST).path
    flush = files.os.fsync

    def save_meanwhile(descriptor):
        flush(descriptor)
        path.write_text("saved just now")

    monkeypatch.setattr(files.os, "fsync", save_meanwhile)
    assert write(SECOND).kept
    assert path.read_text() == "saved just now"
    assert sorted(file.name for file in box.vault.iterdir()) == [".obsidian", "out.md", "out.new.md"]


def test_a_table_keeps_its_rows(box):
    written = write_generated(box.open(), box.vault / "t.tsv", "id\tpath\nS1\ta.md\n", "sources")
    header, row = written.path.read_text().splitlines()
    assert (header.split("\t")[:2], row) == (["id", "path"], "S1\ta.md\t")
    assert is_unedited(written.path.read_text())
