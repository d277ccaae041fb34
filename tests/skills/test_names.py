"""One job has one title, answers to its cluster's slug, and keeps no name that only a private note gave it."""

import shutil

import pytest

from skills.workflows import (
    DATABASE,
    FOURTH_LOG,
    LOGS,
    VIDEO,
    add_own_sentence,
    approve,
    drafted,
    drafts,
    edit,
    installed,
    skill_files,
    state,
    suggestions,
)
from vault_schema.skill import parse_skill

WORD = "zqvxkestrel"
NAMER = "Logs/Mine.md"


def named_after_one_note(box):
    """A cluster of four, whose slug comes from the heading of one: it began as that note and a copy of it."""
    text = next(iter(FOURTH_LOG.values())).replace("# Rank the busiest", f"# Rank the busiest {WORD}")
    box.write_all({NAMER: text, "Logs/Copy.md": text})
    (cluster,) = box.json("clusters", "--all")["clusters"]
    (box.vault / "Logs/Copy.md").write_text(next(iter(LOGS.values())))
    box.json("sync")
    box.write_all(dict(list(LOGS.items())[1:]))
    box.json("sync")
    assert WORD in cluster["slug"] and [draft.stem for draft in drafts(box)] == [cluster["slug"]]
    return cluster["slug"]


def turn_private(box):
    edit(box.vault / NAMER, "source:", "amem: private\nsource:")
    assert WORD not in box.run("sync").output


def traces(box, *folders):
    files = [path for folder in folders or (box.home, box.vault / "amem") for path in folder.rglob("*")]
    return [path for path in files if WORD in path.name or (path.is_file() and WORD.encode() in path.read_bytes())]


@pytest.mark.parametrize("before", ["drafted", "requested", "dismissed", "removed", "state lost"])
def test_a_name_from_a_private_note_leaves_no_trace(box, before):
    old = named_after_one_note(box)
    if before == "requested":
        box.json("compile-skill", old, "--draft")
    elif before == "dismissed":
        box.json("skills", "dismiss", old)
    elif before == "removed":
        approve(box, old)
        box.json("skills", "remove", old)
    elif before == "state lost":
        for file in box.home.glob("state*"):
            file.unlink()
    box.open()  # as a running daemon does, this keeps the write-ahead log from being deleted
    turn_private(box)
    assert traces(box) == []
    (cluster,) = box.json("clusters")["clusters"]
    if before == "dismissed":
        assert drafts(box) == []
        box.json("skills", "undo", cluster["slug"])
    assert [draft.stem for draft in drafts(box)] == [cluster["slug"]]
    assert box.json("skills", "list")["suggestions"][0]["requested"] == (before == "requested")


def test_an_installed_skill_loses_a_private_name_with_its_next_update(box):
    old = named_after_one_note(box)
    approve(box, old)
    turn_private(box)
    assert traces(box, box.vault / "amem") == [] and [file.parent.name for file in skill_files(box)] == [old]
    assert approve(box, old)["status"] == "updated"
    assert len(skill_files(box)) == 1 and traces(box, box.home, box.claude) == []


def test_a_skill_whose_only_note_was_private_for_a_while_gets_its_name_back(box):
    text = next(iter(FOURTH_LOG.values())).replace("# Rank the busiest", f"# Rank the busiest {WORD}")
    slug, _ = installed(box, {NAMER: text}, "--recurring")
    turn_private(box)
    assert WORD in slug and traces(box, box.vault / "amem") == []
    box.write(NAMER, text)
    assert state(box, slug) == "installed"


def test_an_edited_draft_keeps_its_name_until_it_is_deleted(box):
    named_after_one_note(box)
    (draft,) = drafts(box)
    add_own_sentence(draft)
    edit(box.vault / NAMER, "source:", "amem: private\nsource:")
    box.json("sync")
    assert "Ask Mara" in draft.read_text()
    draft.unlink()
    box.json("sync")
    assert len(drafts(box)) == 1 and traces(box) == []


def test_a_name_that_other_notes_back_survives_a_private_note(box):
    draft = drafted(box, {**LOGS, **FOURTH_LOG})
    edit(box.vault / next(iter(FOURTH_LOG)), "source:", "amem: private\nsource:")
    box.json("sync")
    assert drafts(box) == [draft]


def test_a_clusters_slug_works_wherever_a_drafts_does(box):
    box.write_all(LOGS)
    box.json("compile-skill", *LOGS, "--draft", "--name", "top-talkers")
    slug = box.json("clusters")["clusters"][0]["slug"]
    assert slug != "top-talkers"
    assert box.json("skills", "diff", slug)["slug"] == "top-talkers"
    assert box.json("skills", "approve", slug)["status"] == "installed"
    assert box.json("compile-skill", slug)["status"] == "unchanged"
    box.json("factcheck", slug)
    for verb in ("remove", "undo", "remove", "dismiss", "undo"):
        assert box.json("skills", verb, slug)["slug"] == "top-talkers"


def test_a_name_without_a_draft_gets_its_own_advice(box):
    box.configure(skills={"max_drafts": 1})
    box.write_all({**LOGS, **DATABASE, **dict(list(VIDEO.items())[:2])})
    best, queued, short = (cluster["slug"] for cluster in box.json("clusters", "--all")["clusters"])
    assert f"compile-skill {queued} --draft" in box.json("skills", "show", queued, code=1)["advice"]
    assert "Not recurring" in box.json("skills", "show", short, code=1)["advice"]
    assert best in box.json("skills", "show", best[:-2], code=1)["advice"]
    box.json("skills", "dismiss", best)
    assert f"undo {best}" in box.json("skills", "approve", best, code=1)["advice"]


def test_one_job_has_one_title(box):
    for notes in (LOGS, DATABASE, VIDEO, FOURTH_LOG):
        box.write_all(notes)
        listed = {item["cluster"]: item["title"] for item in box.json("skills", "list")["suggestions"]}
        for cluster in box.json("clusters")["clusters"]:
            heading = parse_skill((box.vault / cluster["draft"]).read_text()).title
            assert cluster["name"] == listed[cluster["id"]] == heading
            assert f". {heading}\n" in suggestions(box)


def test_a_renamed_draft_is_still_the_draft_of_its_installed_skill(box):
    slug, skill = installed(box)
    (draft,) = drafts(box)
    renamed = draft.rename(draft.with_stem("top-talkers"))
    box.json("sync")
    assert drafts(box) == [renamed] and state(box, "top-talkers") == "installed"
    assert box.json("compile-skill", slug)["status"] == "unchanged" and skill_files(box) == [skill]


def test_a_new_home_compiles_a_one_note_skill_by_its_name(box):
    slug, _ = installed(box, FOURTH_LOG, "--recurring")
    shutil.rmtree(box.home / "cache")
    for file in box.home.glob("state*"):
        file.unlink()
    assert box.json("compile-skill", slug)["status"] == "unchanged"
