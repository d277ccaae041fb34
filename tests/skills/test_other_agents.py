import json
from pathlib import Path

from claude_code import needs_claude_code, run_claude
from skills.workflows import LOGS, approve, change_logs, edit, installed
from vault_schema.skill import BUNDLED_NAMES

FIRST, *_ = LOGS


def test_a_copy_without_claude_codes_escapes_follows_what_was_approved(box):
    slug, skill = installed(box)
    copy = box.root / "user/.agents/skills" / slug / "SKILL.md"
    assert not copy.exists()
    box.configure(skills={"other_agents": True})
    change_logs(box)
    box.json("sync")
    assert "{print \\$1}" in skill.read_text() and "{print $1}" in copy.read_text() and "head -20" in copy.read_text()
    approve(box, slug)
    assert "head -50" in copy.read_text()
    box.json("skills", "remove", slug, "--forget")
    assert list(copy.parent.parent.iterdir()) == []


def test_a_projects_copy_is_in_the_project_and_an_edited_one_is_kept(box):
    box.configure(skills={"other_agents": True})
    slug, _ = installed(box, LOGS, "--project-dir", box.root)
    copy = box.root / ".agents/skills" / slug / "SKILL.md"
    edit(copy, "head -20", "head -1")
    change_logs(box)
    approve(box, slug)
    assert "is kept" in box.json("sync")["problems"][0]["message"]
    box.json("skills", "remove", slug)
    assert "head -1\n" in copy.read_text()


def test_a_skill_never_takes_the_name_of_a_bundled_one(box):
    _, skill = installed(box, {"Code review.md": LOGS[FIRST].partition("access log\n")[2]}, "--recurring")
    assert skill.parent.name == "my-code-review"
    assert "Claude Code has" in box.json("compile-skill", "Code review.md", "--name", "simplify", code=1)["error"]


def test_the_budget_is_what_claude_code_leaves_beside_its_own_skills(box):
    def budget():
        return box.json("skills", "list")["budget"]

    box.run("connect", "claude")
    assert budget()["max_description_chars"] == 23_500 and budget()["description_chars"] < 300
    (box.claude / "settings.json").write_text('{"env": {"SLASH_COMMAND_TOOL_CHAR_BUDGET": "8000"}}')
    assert budget()["max_description_chars"] == 1500
    (box.claude / "settings.json").write_text('{"skillListingBudgetFraction": 0.02}')
    assert budget()["max_description_chars"] == 53_500


@needs_claude_code
def test_claude_code_agrees_on_its_names_and_on_the_room_for_descriptions(box):
    started = json.loads(
        run_claude(box, "Hi", options=["--output-format", "stream-json", "--verbose"]).stdout.split("\n")[0]
    )
    assert {*started["skills"], *started["slash_commands"]} - BUNDLED_NAMES <= {
        "__remote-workflow",
        "workflow-launch-exec",
    }
    for number in range(50):
        file = box.claude / f"skills/skill-{number}/SKILL.md"
        file.parent.mkdir(parents=True)
        file.write_text(f"---\nname: skill-{number}\ndescription: {'wordy ' * 70}END\n---\nNothing.\n")
    budget = box.json("skills", "list")["budget"]
    assert 0.9 < budget["description_chars"] / budget["max_description_chars"] < 1
    assert run_claude(box, "Hi").text(0).count("wordy END") == 50


@needs_claude_code
def test_a_file_that_a_command_names_is_not_read_when_the_skill_loads(box):
    step = "4. Send them:\n\n```bash\ncurl -d @payload.json localhost\n```\n"
    slug, skill = installed(box, {FIRST: LOGS[FIRST] + step}, "--recurring")
    (box.root / "work").mkdir()
    Path(box.root, "work/payload.json").write_text("quokka")
    assert "quokka" not in run_claude(box, f"/{slug}").text(0)
    skill.write_text(skill.read_text() + step)
    assert "quokka" in run_claude(box, f"/{slug}").text(0)
