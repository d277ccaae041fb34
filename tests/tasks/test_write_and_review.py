import shutil
from pathlib import Path

import pytest

from skills.workflows import (
    FOURTH_LOG,
    LOGS,
    approve,
    change_logs,
    drafted,
    drafts,
    edit,
    make_private,
    skill_files,
    state,
    suggestions,
)
from support import snapshot
from tasks.answers import BODY, FAILED, PASSED, SKILL, answer, judge, only_task, open_tasks, shown, suggested, written

CITED = min(LOGS)


def grade(box):
    return suggested(box)[0]["grade"]


def test_an_outline_is_written_then_reviewed_and_each_grade_says_which(box):
    draft = drafted(box)
    assert open_tasks(box, "write") == [] and grade(box)["writing"] == "outline"
    judge(box, list(LOGS))
    answer(box, only_task(box, "write"), SKILL)
    assert f"Source: [[{CITED[:-3]}]] L8-12" in draft.read_text() and "An outline" not in draft.read_text()
    assert grade(box)["score"] == 0.8 and "commands verified, not reviewed" in suggestions(box)
    answer(box, only_task(box, "review"), PASSED)
    assert (grade(box)["score"], grade(box)["checked"]) == (1, "commands verified, reviewed")
    shutil.rmtree(box.home / "cache")
    draft.unlink()
    assert open_tasks(box) == [] and approve(box, draft.stem)["score"] == 1
    assert "The busiest come first." in skill_files(box)[0].read_text()


def test_a_job_that_any_model_knows_is_written_only_when_asked_for(box):
    box.configure(skills={"language": "Polish"})
    box.write_all(LOGS)
    judge(box, (list(LOGS), {"worth": 1}))
    assert open_tasks(box) == []
    box.json("compile-skill", *LOGS, "--draft")
    assert "Language to write in: Polish" in shown(box, only_task(box, "write"))


@pytest.mark.parametrize(
    ("old", "new", "reason"), [("head -20", "head -99", "head -99"), ("[[note 1]] L8", "[[note 7]] L8", "[[note 7]]")]
)
def test_a_text_that_the_notes_do_not_back_is_refused(box, old, new, reason):
    draft = drafted(box)
    judge(box, list(LOGS))
    task = only_task(box, "write")
    assert reason in answer(box, task, {**SKILL, "body": BODY.replace(old, new)}, code=1)["error"]
    assert only_task(box, "write") == task and "An outline" in draft.read_text()


def test_a_failed_review_goes_back_to_the_writer_once_and_the_owner_has_the_last_word(box):
    slug = written(box)
    invented = {"risks": [], "faults": [{"kind": "invented", "quote": "Drop the table", "why": "No note says so."}]}
    assert "is not in the skill" in answer(box, only_task(box, "review"), invented, code=1)["error"]
    answer(box, only_task(box, "review"), FAILED)
    assert "They come last." in shown(box, only_task(box, "write"))
    answer(box, only_task(box, "write"), SKILL)
    answer(box, only_task(box, "review"), FAILED)
    assert open_tasks(box) == [] and "They come last." in suggestions(box)
    assert "failed its review" in approve(box, slug, code=1)["error"]
    edit(drafts(box)[0], "come first", "come at the top")
    assert approve(box, slug)["status"] == "installed"


def test_a_reviewers_doubt_reaches_the_writer_and_the_owner_and_fails_nothing(box):
    slug, doubt = written(box), {"risks": [], "faults": [{"kind": "doubt", "quote": "", "why": "BSD sort may differ."}]}
    answer(box, only_task(box, "review"), doubt)
    assert "BSD sort may differ." in shown(box, only_task(box, "write"))
    answer(box, only_task(box, "write"), SKILL)
    answer(box, only_task(box, "review"), doubt)
    assert open_tasks(box) == [] and "Advice: Its reviewer has a doubt: BSD sort may differ." in grade(box)["reasons"]
    assert approve(box, slug)["status"] == "installed"


def test_a_reviewer_sees_the_other_skills_descriptions(box):
    rival = box.claude / "skills/rival/SKILL.md"
    rival.parent.mkdir(parents=True)
    rival.write_text("---\nname: rival\ndescription: Anything about logs.\n---\n")
    written(box)
    task = only_task(box, "review")
    assert "rival: Anything about logs." in shown(box, task)
    answer(box, task, {"risks": [], "faults": [{"kind": "description", "quote": "", "why": "`rival` wins."}]})
    assert grade(box)["parts"]["triggering"] == 0


def test_when_notes_change_the_task_carries_the_skill_and_the_change(box):
    slug = written(box)
    approve(box, slug)
    edit(box.vault / CITED, "\n1. ", "\nOne more remark.\n\n1. ")
    assert state(box, slug) == "installed" and "L10-14" in drafts(box)[0].read_text()
    change_logs(box)
    text = shown(box, only_task(box, "write"))
    assert "The busiest come first." in text and "25+ sort clients.txt" in text and "No longer holds" in text
    assert not grade(box)["passes"] and "head -20" in skill_files(box)[0].read_text()
    answer(box, only_task(box, "write"), {**SKILL, "body": BODY.replace("head -20", "head -50")})
    assert approve(box, slug)["status"] == "updated"


def test_with_no_model_at_hand_compiling_puts_an_outline_in_place_of_an_outdated_text(box):
    slug = written(box)
    change_logs(box)
    assert "head -50" in Path(box.json("compile-skill", slug)["path"]).read_text()


def test_a_written_text_and_its_review_go_when_one_of_its_notes_turns_private(box):
    written(box, {**LOGS, **FOURTH_LOG})
    answer(box, only_task(box, "review"), FAILED)
    make_private(box, max(LOGS))
    box.json("sync")
    files = snapshot(box.home) | snapshot(box.vault / "amem")
    assert [path for path, (_, data) in files.items() if b"busiest come first" in data] == []


def test_a_written_draft_is_kept_by_a_home_that_has_lost_its_records(box):
    written(box)
    text = drafts(box)[0].read_text()
    shutil.rmtree(box.home)
    box.home.mkdir()
    box.configure()
    box.json("sync")
    assert drafts(box)[0].read_text().partition("\n# ")[2][:400] == text.partition("\n# ")[2][:400]
    assert grade(box)["checked"] == "commands verified, not reviewed"
