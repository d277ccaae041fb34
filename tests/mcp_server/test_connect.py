import json

import pytest
from skills_ref import validate

from claude_code import needs_claude_code, run_claude

OTHER = {"theme": "dark", "mcpServers": {"other": {"command": "other"}}}


def test_connect_shows_its_changes_and_can_be_undone(box):
    box.claude.mkdir()
    settings = box.claude / ".claude.json"
    settings.write_text(json.dumps(OTHER))
    assert "add the server" in box.run("connect", "claude", "--dry-run").stdout
    assert json.loads(settings.read_text()) == OTHER
    changes = box.json("connect", "claude", "--hook")["changes"]
    assert [(change["action"], change["what"]) for change in changes] == [
        ("add", "server"),
        ("add", "skill"),
        ("add", "command"),
        ("add", "subagent"),
        *[("add", "command")] * 3,
        ("add", "hook"),
    ]
    assert json.loads(settings.read_text())["mcpServers"]["amem"]["env"]["AMEM_HOME"] == str(box.home)
    assert validate(box.claude / "skills/amem-notes") == []
    assert box.json("skills", "list")["installed"] == []
    assert box.json("connect", "claude")["changes"] == []
    assert len(box.json("connect", "claude", "--undo")["changes"]) == 8
    assert json.loads(settings.read_text()) == OTHER
    assert list((box.claude / "skills").iterdir()) == []
    assert "amem" not in (box.claude / "settings.json").read_text()


def test_what_is_not_amems_is_kept(box):
    skill = box.claude / "skills/amem-notes/SKILL.md"
    skill.parent.mkdir(parents=True)
    skill.write_text("mine")
    (box.claude / ".claude.json").write_text('{"mcpServers": {"amem": {"command": "another program"}}}')
    for options in ([], ["--undo"]):
        box.run("connect", "claude", *options)
        assert skill.read_text() == "mine"
        assert "another program" in (box.claude / ".claude.json").read_text()


def test_broken_settings_are_named_and_left(box):
    box.claude.mkdir()
    (box.claude / ".claude.json").write_text("{broken")
    assert ".claude.json is not valid JSON" in box.run("connect", "claude", code=1).stderr
    assert [path.name for path in box.claude.iterdir()] == [".claude.json"]


@needs_claude_code
def test_claude_code_connects_and_recalls(box):
    box.copy_sample()
    box.run("connect", "claude")
    tool = "mcp__amem__amem_recall"
    conversation = run_claude(
        box, "What fills my disk?", calls=[(tool, {"query": "disk full"})], options=["--allowedTools", tool]
    )
    assert "amem-notes" in conversation.text(0)
    assert "Find what fills the disk.md" in conversation.tool_results()[0]


@needs_claude_code
@pytest.mark.parametrize(
    ("command", "tool", "arguments", "result"),
    [
        ("pour", "pour", {"topic": "disk", "evidence": True}, "Find what fills the disk.md"),
        ("aggregate", "recall", {"query": "disk full"}, "Find what fills the disk.md"),
        ("research", "topic", {"action": "list"}, '"topics"'),
    ],
)
def test_a_writing_command_takes_a_whole_sentence_and_may_call_its_tools(box, command, tool, arguments, result):
    box.copy_sample()
    box.run("connect", "claude")
    sentence = "what's filling the disk on my NAS, and why?"
    conversation = run_claude(box, f"/amem-{command} {sentence}", calls=[(f"mcp__amem__amem_{tool}", arguments)])
    assert f": {sentence}\n\nIf I have named nothing" in conversation.text(0)
    assert result in conversation.tool_results()[0]
