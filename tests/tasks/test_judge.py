import json
import shutil

import pytest

from amem.skills.find import batches
from clusters.cluster_notes import ESSAYS, SAME_TOOL
from skills.workflows import DATABASE, FOURTH_LOG, LOGS, VIDEO, drafted, edit, make_private, suggestions
from support import snapshot
from tasks.answers import answer, job, judge, only_task, open_tasks, shown, suggested

FIRST, SECOND, THIRD = LOGS
SECRET = "ghp_" + "Qk3vT9bLw2ZpRn8dHs5YcJ7mXa4EuG6fNi1B"


def install_foreign_skill(box, name="top-talkers", root=None):
    file = (root or box.claude) / "skills" / name / "SKILL.md"
    file.parent.mkdir(parents=True)
    file.write_text(f"---\nname: {name}\ndescription: Shows who calls the site most.\n---\nAsk the dashboard.\n")
    return file


def test_a_judge_names_ranks_and_rejects_what_the_rule_had_guessed(box):
    box.write_all({**LOGS, **DATABASE, **VIDEO})
    before = {frozenset(c["notes"]): c for c in box.json("clusters")["clusters"]}
    assert not any(c["judged"] for c in before.values()) and "Not judged" in suggestions(box)
    assert "/amem" in suggestions(box) and box.json("status")["tasks"]["open"] == 1

    judge(box, (list(LOGS), {"worth": 2}), (list(VIDEO), {"slug": "make-a-gif", "worth": 5, "why": "Two passes."}))
    gif, logs = box.json("clusters")["clusters"]
    assert (gif["name"], gif["worth"], gif["why"], set(logs["notes"])) == ("Make a gif", 5, "Two passes.", set(LOGS))
    assert [logs[key] for key in ("id", "slug")] == [before[frozenset(LOGS)][key] for key in ("id", "slug")]
    assert "name: rank-log-clients" in box.json("skills", "show", logs["slug"])["text"]
    assert "Worth 5 of 5: Two passes." in suggestions(box) and open_tasks(box, "judge") == []


def test_amem_counts_origins_itself_and_takes_the_judges_word_on_steps(box):
    copy = {"Logs/Copy.md": LOGS[FIRST] + "Clipped again.\n"}
    box.write_all({FIRST: LOGS[FIRST], SECOND: LOGS[SECOND], **copy, **ESSAYS})
    judge(box, [FIRST, SECOND, *copy], (list(ESSAYS), {"slug": "apply-stoicism"}))
    prose, logs = box.json("clusters", "--all")["clusters"]
    assert prose["qualifies"] and "A judge read" in prose["checks"]["procedural"]["reason"]
    assert not logs["qualifies"] and "Only 2 independent" in logs["checks"]["recurring"]["reason"]


def test_a_single_runbook_is_offered_on_the_owners_word(box):
    box.write_all(SAME_TOOL)
    judge(box, (["Docker disk usage.md"], {"slug": "free-docker-disk", "why": "Their own routine."}))
    board = box.json("skills", "list")
    assert board["suggestions"] == [] and [found["why"] for found in board["how_tos"]] == ["Their own routine."]
    assert box.json("compile-skill", "Docker disk usage.md", "--recurring")["status"] == "installed"


@pytest.mark.parametrize(
    ("given", "reason"),
    [
        ("Sure! Here are the jobs.", "not JSON"),
        ("[" * 100_000, "not JSON"),
        ('{"jobs": [{"name": "x"}]}', "required"),
        ({"notes": [1, 99]}, "there is no note 99"),
        ({"notes": []}, "has no notes"),
        ({"worth": 9}, "9"),
        ({"covered_by": "nobody"}, "no installed skill is called `nobody`"),
        ({"why": SECRET}, "secret"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_wrong_answer_is_refused_with_the_reason_and_the_task_stays(box, given, reason):
    box.write_all(LOGS)
    task = only_task(box, "judge")
    text = given if isinstance(given, str) else json.dumps({"jobs": [{**job(task, LOGS), **given}]})
    error = box.json("tasks", "answer", task["id"], stdin=text, code=1)["error"]
    assert reason in error and SECRET not in error and only_task(box, "judge") == task


def test_an_answer_outlives_other_saves_but_not_a_change_to_its_cards(box):
    box.write_all(LOGS)
    first = only_task(box, "judge")
    shown(box, first)
    edit(box.vault / FIRST, "# Find the", "# Spot the")
    assert "has changed" in answer(box, first, {"jobs": []}, code=1)["error"]
    second = only_task(box, "judge")
    shown(box, second)
    box.write_all(DATABASE)
    answer(box, second, {"jobs": [job(second, LOGS)]})
    assert "answered already" in answer(box, second, {"jobs": []}, code=1)["error"]


def test_answers_survive_the_cache_renames_and_edits_that_leave_a_card_alone(box):
    box.write_all(LOGS)
    judge(box, list(LOGS))
    edit(box.vault / FIRST, "hammering", "flooding")
    (box.vault / "Old").mkdir()
    (box.vault / SECOND).rename(box.vault / SECOND.replace("Logs", "Old"))
    assert open_tasks(box, "judge") == []
    shutil.rmtree(box.home / "cache")
    assert open_tasks(box, "judge") == [] and [(s["judged"], len(s["notes"])) for s in suggested(box)] == [(True, 3)]


def test_a_new_how_to_makes_one_small_task_and_joins_its_job(box):
    box.write_all({**LOGS, **DATABASE, **VIDEO, **SAME_TOOL})
    judge(box, list(LOGS))
    box.write_all(FOURTH_LOG)
    task = only_task(box, "judge")
    notes, neighbours = shown(box, task).split("\nNeighbours:\n")
    assert "\n2. " not in notes and "job: rank-log-clients" in neighbours and task["tokens"] < 1200
    judge(box, [*FOURTH_LOG, FIRST])
    assert [set(s["notes"]) for s in suggested(box)] == [{*LOGS, *FOURTH_LOG}]


def test_a_job_whose_notes_fall_in_two_batches_is_suggested_once(box, monkeypatch):
    monkeypatch.setattr(batches, "BATCH_CARDS", 2)
    monkeypatch.setattr(batches, "_GROUP_SIZES", (2,))
    notes = {**LOGS, **FOURTH_LOG}
    box.write_all(notes)
    tasks = open_tasks(box, "judge")
    assert len(tasks) == 2
    for task, slug in zip(tasks, ("rank-clients", "count-requests"), strict=True):
        answer(box, task, {"jobs": [job(task, notes, slug)]})
    assert [set(s["notes"]) for s in suggested(box)] == [set(notes)]


def test_no_secret_or_private_text_is_shown_and_an_answer_goes_with_a_private_note(box):
    box.write_all({**LOGS, **FOURTH_LOG, "Diary.md": "---\namem: private\n---\n# Quokka\n\n`git gc --auto`\n"})
    edit(box.vault / SECOND, "gunzip --keep", f"gunzip --token {SECRET}")
    edit(box.vault / THIRD, "# List top", "# List zanzibar")
    text = shown(box, only_task(box, "judge"))
    assert "zanzibar" in text and "Qk3v" not in text and "Quokka" not in text
    judge(box, ([*LOGS, *FOURTH_LOG], {"why": "Knows of zanzibar."}))
    assert "zanzibar" in shown(box, only_task(box, "write")) and "Qk3v" not in shown(box, only_task(box, "write"))
    make_private(box, THIRD)
    assert THIRD not in only_task(box, "judge")["notes"]
    files = snapshot(box.home) | snapshot(box.vault / "amem")
    assert [path for path, (_, data) in files.items() if b"zanzibar" in data] == []


def test_a_job_that_a_skill_covers_is_shown_as_covered_while_that_skill_is_there(box):
    box.write_all(LOGS)
    file = install_foreign_skill(box)
    assert "top-talkers: Shows who calls" in shown(box, only_task(box, "judge"))
    judge(box, (list(LOGS), {"covered_by": "top-talkers"}))
    assert suggested(box) == [] and "top-talkers does this" in suggestions(box)
    file.unlink()
    assert len(suggested(box)) == 1


def test_a_plugins_skill_that_comes_later_is_held_against_the_jobs(box):
    box.write_all(LOGS)
    judge(box, list(LOGS))
    install_foreign_skill(box, root=box.root / "plugin")
    (box.claude / "plugins").mkdir(parents=True)
    plugins = {"version": 2, "plugins": {"ops@market": [{"scope": "user", "installPath": str(box.root / "plugin")}]}}
    (box.claude / "plugins/installed_plugins.json").write_text(json.dumps(plugins))
    assert open_tasks(box, "cover") == []
    (box.claude / "settings.json").write_text('{"enabledPlugins": {"ops@market": true}}')
    answer(box, only_task(box, "cover"), {"covered": [{"job": 1, "skill": "top-talkers"}]})
    assert suggested(box) == [] and open_tasks(box) == []


def test_a_dismissal_outranks_the_judge(box):
    box.json("skills", "dismiss", drafted(box).stem)
    judge(box, (list(LOGS), {"worth": 5}))
    assert suggested(box) == [] and open_tasks(box) == []


@pytest.mark.parametrize("best", LOGS)
def test_the_outline_follows_the_note_that_the_judge_puts_first(box, best):
    draft = drafted(box)
    judge(box, sorted(LOGS, key=lambda note: note != best))
    assert box.json("skills", "show", draft.stem)["steps"][0]["sources"][0]["path"] == best
