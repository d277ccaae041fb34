import json
import os

import pytest

from skills.workflows import DATABASE, LOGS, VIDEO, change_logs, installed, skill_files


def uses(box):
    return {skill["name"]: skill["uses"] for skill in box.json("skills", "list")["installed"]}


def hook_call(box, event):
    assert box.run("skills", "record-use", stdin=event if isinstance(event, str) else json.dumps(event)).output == ""


def model_call(name, key):
    return {"hook_event_name": "PreToolUse", "tool_name": "Skill", "tool_input": {"skill": name}, "tool_use_id": key}


def transcript_line(name, key):
    block = {"type": "tool_use", "id": key, "name": "Skill", "input": {"skill": name}}
    return json.dumps({"type": "assistant", "timestamp": "2026-03-01T10:00:00.000Z", "message": {"content": [block]}})


def write_transcript(box, text):
    file = box.claude / "projects/-work/session.jsonl"
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)
    return file


def test_past_the_count_each_addition_needs_a_review(box):
    box.configure(skills={"max_installed": 1})
    box.json("skills", "review")
    installed(box)
    box.write_all({**DATABASE, **VIDEO})
    refused = box.json("compile-skill", *DATABASE, code=1)
    assert refused["status"] == "draft" and "amem skills review" in refused["advice"]
    change_logs(box)
    assert box.json("compile-skill", *LOGS)["status"] == "updated"
    box.json("skills", "list")
    box.json("compile-skill", *DATABASE, code=1)

    box.json("skills", "review")
    box.json("compile-skill", *DATABASE)
    box.json("compile-skill", *VIDEO, code=1)
    assert len(skill_files(box)) == 2


def test_the_description_budget_counts_everyones_skills(box):
    theirs = box.claude / "skills/baking/SKILL.md"
    theirs.parent.mkdir(parents=True)
    theirs.write_text(f"---\nname: baking\ndescription: {'Bake bread. ' * 80}\n---\n")
    box.configure(skills={"description_budget": 1000})
    box.write_all(LOGS)
    assert "the budget is 1,000" in box.json("compile-skill", *LOGS, code=1)["error"]
    assert box.json("skills", "list")["budget"]["skills"] == 0


def test_unknown_is_not_zero(box):
    slug, skill = installed(box)
    assert uses(box) == {slug: None} and "uses unknown" in box.run("skills", "review").stdout
    transcript = write_transcript(box, "{}\n")
    os.utime(transcript, (0, skill.stat().st_mtime - 60))
    assert uses(box) == {slug: None}
    os.utime(transcript, (0, skill.stat().st_mtime + 60))
    assert uses(box) == {slug: 0}
    box.configure(skills={"read_transcripts": False})
    assert uses(box) == {slug: None}
    box.json("skills", "hook", "--install")
    assert uses(box) == {slug: 0}


def test_review_lists_the_least_used_first_and_counts_a_use_once(box):
    logs, database, video = (installed(box, notes)[0] for notes in (LOGS, DATABASE, VIDEO))
    for key in ("a", "b"):
        hook_call(box, model_call(logs, key))
    hook_call(box, {"hook_event_name": "UserPromptExpansion", "command_name": video, "command_args": "secret words"})
    lines = [transcript_line(logs, "b"), '"Skill" not JSON', '["Skill"]', transcript_line(logs, "c")]
    transcript = write_transcript(box, "\n".join(lines)[:-9])
    assert [(s["name"], s["uses"]) for s in box.json("skills", "review")["skills"]] == [
        (database, 0),
        (video, 1),
        (logs, 2),
    ]
    transcript.write_text("\n".join(lines) + "\n")
    assert uses(box)[logs] == 3
    transcript.unlink()
    assert uses(box)[logs] == 3


@pytest.mark.parametrize("event", ["", "not json", "[]", '{"tool_name": "Skill"}', '{"command_name": 3}', "[" * 2000])
def test_the_hook_is_silent_whatever_it_gets(box, event):
    box.json("sync")
    hook_call(box, event)
    (box.home / "config.yaml").write_text("no such key: 1\n")
    hook_call(box, model_call("any", "a"))


def test_the_hook_leaves_the_rest_of_the_settings(box):
    file = box.claude / "settings.json"
    theirs = {"model": "opus", "hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [{"command": "lint"}]}]}}
    box.claude.mkdir()
    file.write_text(json.dumps(theirs), "utf-8-sig")
    assert not box.json("skills", "hook")["installed"]
    assert [box.json("skills", "hook", "--install")["changed"] for _ in range(2)] == [True, False]
    assert len(json.loads(file.read_text())["hooks"]["PreToolUse"]) == 2
    box.json("skills", "hook", "--remove")
    assert json.loads(file.read_text()) == theirs
    file.write_text("{ broken")
    assert str(file) in box.json("skills", "hook", "--install", code=1)["error"] and file.read_text() == "{ broken"
