import shutil

import pytest

from skills.workflows import (
    DATABASE,
    FOURTH_LOG,
    LOGS,
    add_own_sentence,
    approve,
    drafted,
    drafts,
    installed,
    skill_files,
)
from tasks.answers import judge, open_tasks, suggested, written

FIRST, SECOND, THIRD = LOGS
(FOURTH,) = FOURTH_LOG


def jobs(box):
    """As they are after the cache has gone."""
    box.close()
    shutil.rmtree(box.home / "cache")
    return {item["slug"]: set(item["notes"]) for item in suggested(box)}


def test_added_and_dropped_notes_outrank_the_judge_and_later_notes_still_join(box):
    slug = drafted(box).stem
    box.write("Daily/2026-01-02.md", "Blocked one with `ufw deny from 203.0.113.7`.\n")
    box.json("skills", "add", slug, "Daily/2026-01-02.md")
    box.json("skills", "drop", slug, SECOND)
    box.write_all(FOURTH_LOG)
    judge(box, [*LOGS, FOURTH])
    assert jobs(box) == {slug: {FIRST, THIRD, FOURTH, "Daily/2026-01-02.md"}}
    assert "ufw deny" in drafts(box)[0].read_text()
    box.json("skills", "add", slug, SECOND)
    assert SECOND in jobs(box)[slug]


@pytest.mark.parametrize("moved", [[FOURTH], [SECOND, THIRD, FOURTH]])
def test_a_split_lasts_and_a_merge_takes_it_back(box, moved):
    notes = {*LOGS, FOURTH}
    slug = drafted(box, {**LOGS, **FOURTH_LOG}).stem
    assert box.json("skills", "split", slug, *moved, "--name", "Rank visitors")["slug"] == "rank-visitors"
    judge(box, list(notes))
    assert jobs(box) == {slug: notes - set(moved), "rank-visitors": set(moved)}
    box.json("skills", "merge", "rank-visitors", slug)
    assert jobs(box) == {"rank-visitors": notes} and [draft.stem for draft in drafts(box)] == ["rank-visitors"]


def test_a_suggestion_with_no_draft_can_be_corrected(box):
    box.configure(skills={"max_drafts": 0})
    box.write_all({**LOGS, **DATABASE})
    first, second = (item["slug"] for item in suggested(box))
    box.json("skills", "merge", first, second)
    assert jobs(box) == {first: {*LOGS, *DATABASE}}


def test_a_rename_keeps_what_was_written_and_reaches_the_installed_skill_as_an_update(box):
    slug = written(box)
    approve(box, slug)
    assert box.json("skills", "rename", slug, "Catch the crawler")["slug"] == "catch-crawler"
    assert list(jobs(box)) == ["catch-crawler"] and open_tasks(box, "write") == []
    approve(box, "catch-crawler")
    (skill,) = skill_files(box)
    assert skill.parent.name == "catch-crawler" and "# Catch the crawler\n\n### 1. Unpack" in skill.read_text()


def test_a_rename_is_merged_into_an_edited_draft(box):
    draft = drafted(box)
    add_own_sentence(draft)
    box.json("skills", "rename", draft.stem, "top-talkers")
    assert "name: top-talkers" in draft.read_text() and "Ask Mara" in draft.read_text()


def test_a_correction_that_cannot_be_made_says_why_and_changes_nothing(box):
    other, _ = installed(box, DATABASE)
    slug = drafted(box).stem
    before = jobs(box)
    for words, reason in [
        (["drop", slug, *LOGS], "no note"),
        (["split", slug, next(iter(DATABASE))], "is not part of"),
        (["add", slug, "Nowhere.md"], "Nowhere.md"),
        (["merge", slug, slug], "Both"),
        (["merge", slug, other], "is installed"),
        (["rename", slug, other], "another draft or skill"),
        (["rename", slug, "Code review"], "Claude Code has"),
        (["rename", slug, " "], "1 to 100"),
    ]:
        assert reason in box.json("skills", *words, code=1)["error"]
    assert jobs(box) == before
