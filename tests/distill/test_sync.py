import os
import random
import shutil
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

import pytest

from amem.distill import review
from amem.distill.projects import remembered_research, watched_folders
from amem.distill.sync import RESEARCH
from amem.errors import NotFound
from amem.home.events import events_after
from amem.vault.access import is_in_reach
from amem.vault.products import Changes
from distill.bee_set import ARTICLES, DRAFTS
from distill.desk import COMB, FORAGE, MITES, SMOKE, SWARMING
from support import copy_tree, wait_for

PRIVATE = "---\namem: private\n---\n"
BORROWS = "Too much smoke drives the queen off the comb. Amara Okonjo"


def refresh(desk):
    report = desk.box.json("sync")
    written, removed = (
        [Path(path) for path in report[key] if path.endswith("research.md")] for key in ("written", "removed")
    )
    return SimpleNamespace(written=written, removed=removed, problems=report["problems"])


def stored_anywhere(box, word):
    return [path.name for path in box.home.rglob("*") if path.is_file() and word.encode() in path.read_bytes()]


@pytest.fixture
def watched(desk):
    desk.watch()
    desk.draft(BORROWS)
    assert refresh(desk).written == [desk.output]
    return desk


def test_it_follows_the_draft_and_the_research_and_says_so(watched):
    assert refresh(watched).written == []
    watched.draft("Ingrid Halvorsen")
    assert refresh(watched).written == [watched.output]
    watched.change(MITES, summary="Counted anew.")
    assert refresh(watched).written == [watched.output]
    assert "Counted anew." in watched.text
    events = [event for event in events_after(watched.box.open().state, 0) if event.kind == "research_written"]
    assert [(event.data["path"], event.data["used"]) for event in events] == [
        (str(watched.output), n) for n in (2, 1, 1)
    ]
    watched.output.unlink()
    assert refresh(watched).written == [watched.output]


def test_with_nothing_changed_it_loads_no_matcher(watched):
    code = (
        "import sys; from amem.distill.sync import RESEARCH; from amem.vault.vault import Vault;"
        "RESEARCH.catch_up(Vault());"
        "print({'amem.distill.run', 'pyromark', 'httpx2'} & set(sys.modules))"
    )
    wait_for(lambda: subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n", 20)


def test_a_broken_project_keeps_its_file_and_stops_no_other(watched):
    other = watched.folder.with_name("z-post")
    copy_tree(watched.research, other / "research-bees")
    (other / "draft.md").write_text(BORROWS)
    good = watched.text
    watched.put("index.yaml", "sources: [")
    outcome = refresh(watched)
    assert (outcome.written, watched.text) == ([other / "research.md"], good)
    assert "index.yaml:1" in outcome.problems[0]["message"]


def test_a_home_that_only_indexes_writes_nothing(desk):
    desk.box.configure(content=[str(desk.folder)], generate=False)
    desk.draft(BORROWS)
    assert refresh(desk).written == []
    assert [len(project.report.used) for project in review.list_projects(desk.box.open())] == [2]
    assert not desk.output.exists()


def test_it_goes_with_its_last_draft_but_not_with_an_unmounted_disk(watched):
    away = watched.folder.parent.rename(watched.box.root / "away")
    assert refresh(watched).removed == []
    away.rename(watched.folder.parent)
    refresh(watched)
    (watched.folder / "draft.md").unlink()
    assert refresh(watched).removed == [watched.output]


def test_only_a_change_that_can_reach_a_research_md_calls_for_a_pass(desk):
    box = desk.box
    box.write_all({"Essays/a.md": "See [[Seven]].", "Clippings/Seven.md": "Plain.", "Clippings/Swarming.md": "Bees."})
    box.write_all({"Once/a.md": "See [[Old]].", "Shelf/Old.md": "Plain."})
    pairing = {"content": "Essays", "research": "Clippings"}
    box.configure(content=[str(desk.folder.parent)], distill={"projects": [pairing]})
    desk.draft(BORROWS)
    box.run("distill", box.vault / "Once", "--research", box.vault / "Shelf", "--once")

    def is_due(file, text):
        # A file that was written this instant always counts as changed.
        wait_for(lambda: refresh(desk) and not RESEARCH.is_due(box.open(), Changes()))
        file.write_text(text)
        return RESEARCH.is_affected(box.open(), Changes(frozenset([file])))

    assert is_due(desk.folder / "draft.md", "Ingrid Halvorsen")
    assert is_due(desk.research / "raw/comb.md", "Old comb.")
    assert is_due(box.vault / "Clippings/New.md", "Plain.")
    assert is_due(box.vault / "Essays/b.md", "Plain.")
    assert not is_due(box.vault / "Daily.md", "Plain.")
    assert not is_due(box.vault / "Essays/board.canvas", "{}")
    assert not is_due(box.vault / "Clippings/Diary.md", PRIVATE)
    assert not is_due(desk.folder.parent / "loose.md", "In no project.")
    assert not is_due(box.vault / "Shelf/Old.md", "Edited, but no project keeps it current.")
    assert is_due(box.vault / "Shelf/Old.md", PRIVATE)


def test_a_pass_follows_an_original_note_and_skips_other_projects(watched):
    def passed(file):
        return RESEARCH.update(watched.box.open(), Changes(frozenset([file]))).written

    watched.draft("See [[Swarming]].")
    assert passed(watched.box.write("Daily.md", "Plain.")) == []
    assert passed(watched.folder / "draft.md") == [watched.output]
    assert passed(watched.box.write("Clippings/Swarming.md", PRIVATE)) == [watched.output]
    assert SWARMING not in watched.text


def test_a_pass_follows_a_research_directory_that_a_link_leads_to(desk):
    moved = desk.research.rename(desk.box.vault / "Bees")
    desk.research.symlink_to(moved)
    desk.watch()
    desk.draft(BORROWS)
    refresh(desk)
    changes = Changes(frozenset([desk.box.write("Bees/raw/smoke.md", "Rewritten.")]))
    assert RESEARCH.is_affected(desk.box.open(), changes)
    assert RESEARCH.update(desk.box.open(), changes).written == [desk.output]


def test_a_broken_project_calls_for_no_pass_until_it_is_touched(watched):
    index = watched.put("index.yaml", "sources: [")
    refresh(watched)
    saves = [watched.box.write("Daily.md", "Plain."), index]
    assert [RESEARCH.is_affected(watched.box.open(), Changes(frozenset([file]))) for file in saves] == [False, True]


@pytest.mark.parametrize("is_project", [True, False])
@pytest.mark.parametrize("note", ["Clippings/Comb.md", "Clippings/Unused.md", "Essays/diary.md"])
def test_a_private_source_or_draft_is_purged_and_no_cache_is_rebuilt(box, is_project, note):
    notes = {
        "Clippings/Comb.md": "# Comb\n\nOld comb darkens with every brood cycle and harbours spores.\n",
        "Clippings/Unused.md": "# Unused\n\nNothing about bees.\n",
        "Essays/a.md": "See [[Comb]]: old comb darkens with every brood cycle and harbours spores.\n",
        "Essays/diary.md": 'He said "old comb darkens with each brood cycle and harbours spores".\n',
    }
    notes[note] = notes[note].replace("spores", "zqvxword spores").replace("bees", "zqvxword")
    box.write_all(notes)
    if is_project:
        box.configure(distill={"projects": [{"content": "Essays", "research": "Clippings"}]})
    else:
        box.run("distill", box.vault / "Essays", "--research", box.vault / "Clippings", "--once")
    box.run("sync")
    with ExitStack() as held:
        # Held open, so that no new file can get the same inode.
        before = {file: held.enter_context(file.open("rb")) for file in (box.home / "cache").glob("research-*.db")}
        box.write(note, PRIVATE + notes[note])
        box.run("sync")
        assert [file.stat().st_ino for file in before] == [os.fstat(one.fileno()).st_ino for one in before.values()]
    assert (len(before), stored_anywhere(box, "zqvxword")) == (2, [])
    assert "zqvxword" not in (box.vault / "Essays/research.md").read_text()


def test_the_daemon_keeps_to_a_decision(watched):
    watched.distill(None, "--exclude", FORAGE)
    watched.draft(f"{BORROWS} and Ingrid Halvorsen")
    refresh(watched)
    assert (MITES in watched.text, FORAGE in watched.text) == (True, False)


def test_the_review_page_lists_and_decides(watched):
    watched.draft("Dark frames that let no light through should be melted.")
    vault, before = watched.box.open(), watched.text
    (project,) = review.list_projects(vault)
    (borderline,) = project.report.borderline
    assert (project.name, borderline.title, watched.text) == ("post", COMB, before)
    decided = review.decide(vault, project.id, borderline.id, "include")
    assert ([one.title for one in decided.report.used], COMB in watched.text) == ([COMB], True)
    assert review.decide(vault, project.id, COMB, "forget").report.used == []
    with pytest.raises(NotFound):
        review.decide(vault, "unknown", COMB, "include")
    watched.put("index.yaml", "sources: [")
    assert "invalid YAML" in review.list_projects(vault)[0].error


def test_watched_folders_are_the_outermost_ones_outside_the_vault(box):
    pairs = [("Essays", box.root / "papers"), (box.root / "blog/post", "Clippings")]
    projects = [{"content": str(content), "research": str(research)} for content, research in pairs]
    box.configure(content=[str(box.root / "blog"), str(box.vault / "Writing")], distill={"projects": projects})
    assert watched_folders(box.open()) == [box.root / "blog", box.root / "papers"]
    assert [is_in_reach(box.open(), box.root / name) for name in ("papers/a.md", "papers/../home")] == [True, False]


@pytest.mark.parametrize("is_project", [True, False])
@pytest.mark.parametrize("index_is_broken", [True, False])
def test_a_source_that_turns_private_leaves_the_file_and_the_cache(desk, is_project, index_is_broken):
    if is_project:
        desk.watch()
    desk.put("raw/smoke.md", ARTICLES["smoke"].text.replace("taints", "zzyzxifies"))
    desk.distill(BORROWS, "--once")
    refresh(desk)
    assert "zzyzx" in desk.text
    assert remembered_research(desk.box.open(), desk.output) == desk.research
    desk.put("raw/smoke.md", PRIVATE + ARTICLES["smoke"].text.replace("taints", "zzyzxifies"))
    if index_is_broken:
        desk.put("index.yaml", "sources: [")
    refresh(desk)
    if index_is_broken:
        assert not desk.output.exists()
    else:
        assert (FORAGE in desk.text, SMOKE in desk.text, "1 of 11" in desk.text) == (True, False, True)
    assert stored_anywhere(desk.box, "zzyzx") == []


@pytest.mark.parametrize("then", ["nothing", "a sync", "broken index", "output deleted", "refused"])
def test_an_unused_source_that_turns_private_leaves_the_cache_of_a_one_off_run(desk, then):
    desk.put("raw/comb.md", "Old comb zzyzxifies the honey.")
    time.sleep(0.05)  # A file that was written this instant counts as changed, and would be purged at once.
    desk.distill(
        "Ingrid Halvorsen", "--once", *["--include", "no such title"] * (then == "refused"), code=then == "refused"
    )
    if then == "a sync":
        refresh(desk)
    assert stored_anywhere(desk.box, "zzyzx") != []
    desk.put("raw/comb.md", PRIVATE + "Old comb zzyzxifies the honey.")
    if then == "broken index":
        desk.put("index.yaml", "sources: [")
    if then == "output deleted":
        desk.output.unlink()
    refresh(desk)
    assert stored_anywhere(desk.box, "zzyzx") == []


@pytest.mark.parametrize("how", ["private", "excluded"])
def test_a_copy_of_a_vault_note_is_as_private_as_the_note(watched, how):
    watched.box.write("Clippings/Swarming.md", ARTICLES["swarming"].text)
    watched.draft("See [[Swarming]].")
    refresh(watched)
    assert SWARMING in watched.text
    if how == "private":
        watched.box.write("Clippings/Swarming.md", PRIVATE)
    else:
        watched.box.configure(exclude=["Clippings"])
    refresh(watched)
    assert SWARMING not in watched.text


def test_a_private_draft_feeds_nothing(watched):
    secret = 'He said "dry bees survive zzyzx any frost, while wet bees die in a mild one".'
    watched.draft(secret, "diary.md")
    refresh(watched)
    assert "diary.md" in watched.text
    watched.draft(PRIVATE + secret, "diary.md")
    refresh(watched)
    assert ("diary" in watched.text, stored_anywhere(watched.box, "zzyzx")) == (False, [])
    watched.draft(PRIVATE + BORROWS)
    outcome = refresh(watched)
    assert (outcome.removed, outcome.problems) == ([watched.output], [])
    assert "private" in watched.distill(code=1)["advice"]


def test_any_history_of_edits_gives_the_file_that_a_rebuild_gives(watched):
    dice = random.Random(4)
    paragraphs = [part for draft in DRAFTS.values() for part in draft.text.split("\n\n")]
    for step in range(12):
        key = dice.choice(list(ARTICLES))
        if step % 4 == 0:
            watched.put(f"raw/{key}.md", "\n\n".join(dice.sample(ARTICLES[key].text.split("\n\n"), 2)))
        elif step % 4 == 1:
            watched.draft("\n\n".join(dice.sample(paragraphs, 10)))
        elif step % 4 == 2:
            dice.shuffle(watched.sources)
            watched.sources.pop()
            watched.save_index()
        else:
            watched.draft(f"{dice.choice(paragraphs)}\n\n{(watched.folder / 'draft.md').read_text()}")
        refresh(watched)
        if step % 4 >= 2:
            for path in (watched.box.home / "cache").glob("research-*"):
                path.unlink()
            assert refresh(watched).written == []
    shutil.rmtree(watched.box.home / "cache")
    assert refresh(watched).written == []
    assert "<details>" in watched.text
