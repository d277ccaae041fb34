"""The index follows the disk."""

import json
import os
import random
import shutil
import sys
import threading
import unicodedata
import uuid

import networkx as nx
import pytest

from amem.home.home import Home
from amem.home.worker import WORTHWHILE_NOTES
from amem.vault.graph import LinkGraph
from amem.vault.reconcile import reconcile
from amem.vault.vault import Vault
from amem.vault.views import graph_notes
from support import SHARED_DATA, needs_shared_data, snapshot, wait_for

LONG_TEXT = "".join(f"This is line number {number} of the note.\n" for number in range(12))


def notes(box):
    return {note["path"]: note for note in box.json("graph")["notes"]}


def matching(vault, word):
    rows = vault.index.db.execute("select path from fulltext(?) join notes on key = fulltext.rowid", (word,))
    return sorted(row[0] for row in rows.fetchall())


def test_links_change_target_as_notes_come_move_and_go(box):
    box.write("a/Start.md", "[[Tasks]]")
    assert notes(box)["a/Start.md"]["unresolved"] == ["Tasks"]
    for path in ("far/away/Tasks.md", "a/tasks.md", "Tasks.md"):
        box.write(path, "x")
        assert notes(box)["a/Start.md"]["links"] == [path]
    (box.vault / "Tasks.md").rename(box.vault / "Other.md")
    assert notes(box)["a/Start.md"]["links"] == ["a/tasks.md"]


def test_links_command(box):
    box.write_all({"A.md": "[[B]]\n[[Nowhere]] ![[p.png]]", "B.md": "\n\n[[A]]", "p.png": "x"})
    found = box.json("links", "a")
    assert found["out"] == [{"path": "B.md", "line": 1}, {"path": "p.png", "line": 2}]
    assert found["back"] == [{"path": "B.md", "line": 3}]
    assert found["unresolved"] == [{"target": "Nowhere", "line": 2}]
    assert "B.md:3" in box.run("links", "A.md").stdout


def test_show_by_path_title_alias_id_and_lines(box):
    file = box.write("dir/n.md", "---\naliases: [Other]\n---\n# Heading\nlast\n")
    note_id = notes(box)["dir/n.md"]["id"]
    for reference in ("dir/n.md", "n", "[[n]]", "heading", "Other", note_id, f"[Entry {note_id[:8]}]", file):
        assert box.json("show", reference)["path"] == "dir/n.md"
    assert box.json("show", "n:L4-5")["text"] == "# Heading\nlast"
    assert "No note is called" in box.json("show", "missing", code=1)["error"]


def test_graph_summary_and_graphml(box):
    box.write_all({"A.md": "[[Hub]]", "B & <c>.md": "[[Hub]]", "Hub.md": "", "Alone.md": ""})
    summary = box.run("graph").stdout
    assert "4 notes, 2 links" in summary
    assert "Hub.md (2 backlinks)" in summary
    exported = nx.parse_graphml(box.run("graph", "--graphml").stdout)
    assert set(exported.edges) == {("A.md", "Hub.md"), ("B & <c>.md", "Hub.md")}


def test_ids_follow_renames_even_with_an_edit_and_no_cache(box):
    box.write_all({"one.md": "short", "two.md": LONG_TEXT})
    before = notes(box)
    shutil.rmtree(box.home / "cache")
    (box.vault / "one.md").rename(box.vault / "uno.md")
    (box.vault / "two.md").unlink()
    box.write("dos.md", LONG_TEXT + "And one more line at the end.\n")
    after = notes(box)
    assert (after["uno.md"]["id"], after["dos.md"]["id"]) == (before["one.md"]["id"], before["two.md"]["id"])
    box.write("one.md", "another note")
    assert notes(box)["one.md"]["id"] != before["one.md"]["id"]


def test_an_id_property_counts_only_while_it_is_unique(box):
    claimed = str(uuid.uuid4())
    box.write("a.md", f"---\nid: {claimed.upper()}\n---\n")
    assert notes(box)["a.md"]["id"] == claimed
    copy = box.write("b.md", f"---\nid: {claimed}\n---\ncopy")
    assert claimed not in {note["id"] for note in notes(box).values()}
    copy.unlink()
    assert notes(box)["a.md"]["id"] == claimed


def test_short_ids_grow_where_eight_characters_are_ambiguous(box):
    ids = [f"550e8400-{digit}29b-41d4-a716-446655440000" for digit in "12"]
    box.write_all({f"{note_id[9]}.md": f"---\nid: {note_id}\n---\n" for note_id in ids})
    assert box.open().index.short_id(ids[0]) == "550e8400-1"
    assert "could be any of" in box.json("show", "550e8400", code=1)["error"]


def test_kinds_and_own_output(box):
    box.write(".obsidian/templates.json", '{"folder": "Forms"}')
    box.write_all(
        {"Forms/a.md": "", "b.md": "---\nc: {{date}}\n---\n", "14-03-2025.md": "", "2025-03-14 deploy.md": ""}
    )
    box.write_all({"amem/skill-drafts/x.md": "x", "amem/Suggestions.md": "x"})
    kinds = {entry.path: entry.kind for entry in box.open().index.entries()}
    assert kinds == {
        "Forms/a.md": "template",
        "b.md": "template",
        "14-03-2025.md": "daily",
        "2025-03-14 deploy.md": "note",
    }


@pytest.mark.parametrize("entry", ["Diary", "diary/", "/Diary", "Diary/*", "**/s.md", "D*"])
def test_excluded_notes_only_resolve_links(box, entry):
    box.write_all({"Diary/s.md": "[[Open]]", "Open.md": "[[s]]", "x/Diary notes.md": ""})
    box.configure(exclude=[entry])
    found = notes(box)
    assert set(found) == {"Open.md", "x/Diary notes.md"}
    assert found["Open.md"]["links"] == ["Diary/s.md"]


def test_obsidians_excluded_files(box):
    box.write_all({"Archive/a.md": "", "b.draft.md": "", "c.md": ""})
    assert len(notes(box)) == 3
    box.write(".obsidian/app.json", json.dumps({"userIgnoreFilters": ["archive/", r"/\.draft\.md$/"]}))
    assert set(notes(box)) == {"c.md"}


def test_bad_files_are_named_and_the_rest_goes_on(box):
    box.write_all({"good.md": "[[Unwritten]]", "broken.md": "---\na: 1\nb: c: d\n---\n[[good]]"})
    box.write_all({"binary.md": bytes(range(256)) * 9, "Templates/t.md": "---\na: {{x}}: y\n---\n[[{{y}}]]"})
    os.truncate(box.write("huge.md", ""), 17 * 2**20)
    os.mkfifo(box.vault / "pipe.md")
    (box.vault / "loop").symlink_to(box.vault)
    (box.vault / "dangling").symlink_to(box.root / "nothing")
    report = box.json("check")
    assert [(problem["path"], problem["line"]) for problem in report["problems"]] == [
        ("binary.md", None),
        ("broken.md", 3),
        ("dangling", None),
        ("huge.md", None),
        ("loop", None),
        ("pipe.md", None),
    ]
    assert report["unwritten"]["most_wanted"] == [{"target": "Unwritten", "links": 1}]
    assert "broken.md:3: invalid YAML" in box.run("check").stdout
    assert notes(box)["broken.md"]["links"] == ["good.md"]


@pytest.mark.skipif(os.uname().sysname != "Linux", reason="other systems refuse such names")
def test_a_name_that_is_not_utf8_is_reported(box):
    box.write_all({os.fsdecode(b"caf\xe9.md"): "x", "ok.md": ""})
    assert [problem["path"] for problem in box.json("sync")["problems"]] == ["caf?.md"]


def test_a_linked_folder_is_part_of_the_vault(box):
    (box.root / "elsewhere").mkdir()
    (box.root / "elsewhere/n.md").write_text("x")
    (box.root / "elsewhere/again").symlink_to(box.root / "elsewhere")
    (box.vault / "linked").symlink_to(box.root / "elsewhere")
    assert set(notes(box)) == {"linked/n.md"}


def test_an_edit_that_keeps_size_and_mtime(box):
    file = box.write("n.md", "[[aaa]]")
    vault = box.open()
    wait_for(lambda: reconcile(vault) and vault.index.db.execute("select signature from files").fetchone()[0])
    before = file.stat()
    file.write_text("[[bbb]]")
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert notes(box)["n.md"]["unresolved"] == ["bbb"]


def test_a_reader_answers_stale_while_another_process_indexes(box):
    box.write("old.md", "")
    assert box.json("graph")["stale"] is False
    box.write("new.md", "")
    held, done = threading.Event(), threading.Event()

    def hold():
        with Home().turn("index"):
            held.set()
            done.wait()

    holder = threading.Thread(target=hold)
    holder.start()
    held.wait()
    answer = box.json("graph")
    done.set()
    holder.join()
    assert (answer["stale"], [note["path"] for note in answer["notes"]]) == (True, ["old.md"])


NAMES = ["A", "a", "B", "Café", "笔记", "x.y"]
FOLDERS = ["", "p/", "p/q/", "r/"]
WORDS = ["alder", "birch", "cedar"]


def random_text(rng):
    head = rng.choice(
        ["", "", "---\namem: private\n---\n", "---\na: b: c\n---\n", f"---\nid: {uuid.UUID(int=1)}\n---\n"]
    )
    links = (f"[[{rng.choice(['', '', 'q/', '../', '/p/'])}{rng.choice(NAMES)}]]" for _ in range(rng.randrange(5)))
    return f"{head}{' '.join(links)} #{rng.choice(WORDS)} {rng.choice(WORDS)}\n"


def random_change(rng, box):
    """Returns the paths that a watcher would hear of."""
    files = sorted(path.relative_to(box.vault).as_posix() for path in box.vault.rglob("*.md"))
    path, action = f"{rng.choice(FOLDERS)}{rng.choice(NAMES)}.md", rng.choice("wwwwrrdf")
    if action == "w" or not files:
        box.write(path, random_text(rng))
        return [path]
    old = rng.choice(files)
    if action == "r":
        (box.vault / path).parent.mkdir(parents=True, exist_ok=True)
        (box.vault / old).replace(box.vault / path)
        return [old, path]
    if action == "f" and (box.vault / "p").exists():
        shutil.rmtree(box.vault / "r", ignore_errors=True)
        (box.vault / "p").rename(box.vault / "r")
        return ["p", "r"]
    (box.vault / old).unlink()
    return [old]


@pytest.mark.parametrize("seed", range(6))
def test_any_history_of_changes_equals_a_rebuild(box, seed):
    rng, vault, graph = random.Random(seed), box.open(), LinkGraph()
    for step in range(60):
        reconcile(vault, [path for _ in range(rng.randint(1, 3)) for path in random_change(rng, box)])
        graph.catch_up(vault.index)
        if step % 10 == 9:
            shutil.rmtree(box.root / "copy", ignore_errors=True)
            shutil.copytree(box.home, box.root / "copy", ignore=shutil.ignore_patterns("cache", "*-shm"))
            untouched = snapshot(box.vault)
            with Vault(Home(box.root / "copy")) as rebuilt:
                reconcile(rebuilt)
                assert graph_notes(vault) == graph_notes(rebuilt)
                assert vault.index.problems() == rebuilt.index.problems()
                assert [matching(vault, word) for word in WORDS] == [matching(rebuilt, word) for word in WORDS]
                assert nx.utils.graphs_equal(graph.graph, LinkGraph().catch_up(rebuilt.index).graph)
            assert snapshot(box.vault) == untouched


@needs_shared_data
def test_the_shared_link_cases(box):
    for number, case in enumerate(json.loads((SHARED_DATA / "links/cases.json").read_text("utf-8"))):
        box.vault = box.root / f"case{number}"
        box.configure(vault=str(box.vault))
        for name, spec in case["files"].items():
            spec = spec if isinstance(spec, dict) else {"text": spec}
            box.write(name, spec["text"].replace("\n", spec.get("newline", "\n")).encode(spec.get("encoding", "utf-8")))
        found = json.loads(unicodedata.normalize("NFC", json.dumps(notes(box), ensure_ascii=False)))
        for name, expected in case["expect"].items():
            for key, values in expected.items():
                assert set(found[name][key]) == {unicodedata.normalize("NFC", value) for value in values}, case["name"]


DYING_READER = """
import itertools, pickle, sys
_, function, arguments = pickle.load(sys.stdin.buffer)
sys.stdout.buffer.write(b"".join(map(pickle.dumps, itertools.islice(function(*arguments), 2)))[:-9])
"""


@pytest.mark.parametrize("second_process", ["works", "cannot start", "dies"])
def test_many_notes_are_all_indexed_whatever_becomes_of_the_second_process(box, monkeypatch, second_process):
    count = WORTHWHILE_NOTES + 1
    box.write_all({f"{number}.md": f"[[{(number + 1) % count}]] {WORDS[number % 3]} tree" for number in range(count)})
    if second_process != "works":
        script = box.root / "python"
        if second_process == "dies":
            script.write_text(f"#!{sys.executable}\n{DYING_READER}")
            script.chmod(0o755)
        monkeypatch.setattr(sys, "executable", str(script))
    assert [len(note["links"]) for note in notes(box).values()] == [1] * count
