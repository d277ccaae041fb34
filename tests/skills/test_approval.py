import re

import pytest

from amem.cli import output
from skills.workflows import (
    DATABASE,
    FOURTH_LOG,
    LOGS,
    add_own_sentence,
    approve,
    change_logs,
    drafted,
    drafts,
    edit,
    installed,
    properties,
    skill_files,
    state,
    suggestions,
    tick,
    with_long_reference,
)
from support import snapshot, wait_for
from vault_schema.stamp import without_stamp

FIRST, SECOND, THIRD = LOGS


def test_the_command_in_suggestions_installs_exactly_what_show_shows(box):
    slug = drafted(box).stem
    detail = box.json("skills", "show", slug)
    assert "gunzip --keep" in detail["steps"][0]["sources"][0]["passage"]
    command = re.search(r"`amem (skills approve .*?)`", suggestions(box))[1]
    assert box.json(*command.split())["status"] == "installed"
    assert without_stamp(skill_files(box)[0].read_text()).strip() == detail["text"].strip()
    assert f"(`{slug}`): installed" in suggestions(box)


@pytest.mark.parametrize("changed", ["note", "draft", "spacing", "reference"])
def test_a_stale_approval_is_refused(box, changed):
    draft = drafted(box, with_long_reference(LOGS))
    shown = box.json("skills", "show", draft.stem)["hash"]
    if changed == "note":
        change_logs(box)
    elif changed == "draft":
        add_own_sentence(draft)
    elif changed == "spacing":
        edit(draft, "access.log.2 >", "access.log. 2 >")
    else:
        edit(next(draft.with_suffix("").rglob("*.md")), "zone149", "zone148")
    assert "stale" in box.json("skills", "approve", draft.stem, "--hash", shown, code=1)["error"]
    assert "stale" in box.json("skills", "approve", draft.stem, code=1)["error"]
    assert not skill_files(box)


def test_without_a_hash_it_approves_only_what_was_shown(box):
    slug = drafted(box).stem
    assert "has not been shown" in box.json("skills", "approve", slug, code=1)["error"]
    assert "gunzip --keep" in box.run("skills", "show", slug).stdout
    assert "Installed" in box.run("skills", "approve", slug).stdout


def test_on_a_terminal_it_shows_the_text_and_asks(box, monkeypatch):
    slug = drafted(box).stem
    monkeypatch.setattr(output, "may_prompt", lambda: True)
    assert "gunzip --keep" in box.run("skills", "approve", slug, stdin="n\n", code=1).stdout
    assert not skill_files(box)
    box.run("skills", "approve", slug, stdin="y\n")
    assert skill_files(box)


def test_how_a_draft_is_saved_changes_nothing(box):
    draft = drafted(box)
    shown = box.json("skills", "show", draft.stem)["hash"]
    draft.write_text(
        draft.read_text().replace("amem_draft:", "tags: [review]\namem_draft:"), "utf-8-sig", newline="\r\n"
    )
    box.json("skills", "approve", draft.stem, "--hash", shown)
    assert set(properties(skill_files(box)[0])) == {"name", "description"}


def test_a_draft_saved_in_another_encoding_is_named_and_kept(box):
    draft = drafted(box)
    shown = box.json("skills", "show", draft.stem)["hash"]
    draft.write_text(draft.read_text(), "utf-16")
    saved = draft.read_bytes()
    assert any("is not UTF-8" in problem["message"] for problem in box.json("sync")["problems"])
    box.run("skills", "approve", draft.stem, "--hash", shown, code=1)
    for note in box.vault.rglob("*.md"):
        if not note.is_relative_to(draft.parent):
            note.unlink()
    box.json("sync")
    assert draft.read_bytes() == saved


@pytest.mark.parametrize(
    "damage",
    [
        ("## Steps", "!`touch x`\n\n## Steps"),
        ("amem_draft:", "allowed-tools: Bash\namem_draft:"),
        ("amem_draft:", "broken: [\namem_draft:"),
        ("name: ", "name: ../"),
        ("## Steps", "Use ghp_" + "k3J9mQ2vX8pL5nR7tW1yB4cD6fH0aZsE2uGi\n\n## Steps"),
    ],
)
def test_an_edit_cannot_add_a_secret_or_what_claude_code_would_act_on(box, damage):
    draft = drafted(box)
    edit(draft, *damage)
    result = approve(box, draft.stem, code=1)
    assert result["status"] == "draft" and result["reasons"] and not box.claude.exists()
    assert state(box, draft.stem) == "refused" and "Why it was refused" in suggestions(box)
    assert "k3J9mQ" not in suggestions(box) + box.run("skills", "show", draft.stem).stdout


def test_an_update_waits_with_a_diff_and_can_be_undone(box):
    slug, skill = installed(box)
    first = skill.read_bytes()
    assert "no previous version" in box.json("skills", "undo", slug, code=1)["error"]
    change_logs(box)
    box.json("sync")
    assert skill.read_bytes() == first and "Update waiting" in suggestions(box)
    assert re.search(r"^-.*head -20\n\+.*head -50$", box.run("skills", "diff", slug).stdout, re.M)
    assert box.json("skills", "approve", slug)["status"] == "updated"
    second = skill.read_bytes()
    change_logs(box, "head -50", "head -70")
    approve(box, slug)
    for earlier in (second, first):
        box.json("skills", "undo", slug)
        assert skill.read_bytes() == earlier
    assert state(box, slug) == "update_waiting"


def test_editing_the_name_renames_the_skill(box):
    slug, skill = installed(box)
    edit(drafts(box)[0], f"name: {slug}", "name: top-talkers")
    assert approve(box, slug)["status"] == "updated"
    assert [file.parent.name for file in skill_files(box)] == ["top-talkers"]
    box.json("skills", "undo", "top-talkers")
    assert skill_files(box) == [skill]


def test_remove_keeps_the_users_files_and_can_erase_the_history(box):
    slug, skill = installed(box, with_long_reference(LOGS))
    script = skill.with_name("run.sh")
    script.write_text("true\n")
    before = {path: data for path, (_, data) in snapshot(box.claude).items()}
    box.json("skills", "remove", slug)
    assert list(skill.parent.iterdir()) == [script] and state(box, slug) == "draft"
    box.json("skills", "undo", slug)
    assert {path: data for path, (_, data) in snapshot(box.claude).items()} == before
    box.json("skills", "remove", slug, "--forget")
    box.json("skills", "undo", slug, code=1)


def test_a_dismissal_lasts_and_covers_clusters_that_share_half(box):
    slug = drafted(box, {**LOGS, **FOURTH_LOG}).stem
    other = drafted(box, DATABASE)
    box.json("skills", "dismiss", slug)
    assert drafts(box) == [other]
    (box.vault / FIRST).unlink()
    (box.vault / SECOND).rename(box.vault / "Moved.md")
    for file in (box.home / "cache").iterdir():
        file.unlink()
    box.json("sync")
    assert drafts(box) == [other] and "Moved" not in suggestions(box) and f"- `{slug}`" in suggestions(box)
    box.json("skills", "undo", slug)
    assert state(box, slug) == "draft"


def test_compiling_lifts_a_dismissal(box):
    box.json("skills", "dismiss", drafted(box).stem)
    box.json("compile-skill", *LOGS, "--draft")
    assert len(drafts(box)) == 1 and box.json("skills", "list")["dismissed"] == []


def test_a_single_how_to_can_be_dismissed(box):
    box.write(FIRST, LOGS[FIRST])
    assert box.json("skills", "list")["how_tos"]
    box.json("skills", "dismiss", FIRST)
    assert box.json("skills", "list")["how_tos"] == []


def test_dismissing_an_update_skips_only_that_one(box):
    slug, _ = installed(box)
    assert "no update waits" in box.json("skills", "dismiss", slug, code=1)["error"]
    change_logs(box)
    box.json("skills", "dismiss", slug)
    assert state(box, slug) == "installed"
    change_logs(box, "head -50", "head -70")
    assert state(box, slug) == "update_waiting"


def test_a_tick_does_nothing_unless_opted_in(box):
    draft = drafted(box)
    edit(draft, "amem_draft:", "approve: true\namem_draft:")
    box.json("sync")
    assert not skill_files(box) and "approve_in_vault" in suggestions(box)


def test_a_clipping_cannot_approve_itself(box):
    box.configure(skills={"approve_in_vault": True})
    notes = {
        path: text.replace("source:", "approve: true\nsource:") + "\napprove: true\n" for path, text in LOGS.items()
    }
    draft = drafted(box, notes)
    box.json("sync")
    assert properties(draft)["approve"] == "false" and not skill_files(box)


def test_a_tick_installs_the_text_that_was_ticked(box):
    draft = drafted(box)
    box.configure(skills={"approve_in_vault": True})
    box.json("sync")
    add_own_sentence(draft)
    tick(draft, "approve")
    change_logs(box, "# ", "# Now: ")
    box.json("sync")
    (skill,) = skill_files(box)
    assert "Ask Mara" in skill.read_text() and "Now:" not in skill.read_text() and "approve" not in properties(skill)
    assert properties(draft)["approve"] == "false" and "Update waiting" in suggestions(box)


def test_a_refused_tick_says_why_without_this_machines_paths(box):
    box.configure(skills={"approve_in_vault": True})
    draft = drafted(box)
    edit(draft, "gunzip --keep", "cat @notes.txt")
    tick(draft, "approve")
    box.json("sync")
    assert not skill_files(box) and properties(draft)["approve"] == "false"
    assert "**Refused**" in suggestions(box) and "would read a file" in suggestions(box)
    assert str(box.root) not in suggestions(box)
    edit(draft, "cat @notes.txt", "gunzip --keep")
    assert state(box, draft.stem) == "draft"


def test_a_tick_on_an_old_copy_is_refused(box):
    box.configure(skills={"approve_in_vault": True})
    draft = drafted(box)
    on_the_phone = draft.read_text()
    drafted(box, FOURTH_LOG)
    draft.write_text(on_the_phone.replace("approve: false", "approve: true"))
    box.json("sync")
    assert not skill_files(box) and "older copy" in suggestions(box)
    tick(draft, "approve")
    box.json("sync")
    assert next(iter(FOURTH_LOG)).removesuffix(".md") in skill_files(box)[0].read_text()


def test_ticking_dismiss_or_both(box):
    box.configure(skills={"approve_in_vault": True})
    draft = drafted(box)
    tick(draft, "dismiss")
    tick(draft, "approve")
    box.json("sync")
    assert "Both" in suggestions(box) and not skill_files(box)
    tick(draft, "dismiss")
    box.json("sync")
    assert drafts(box) == [] and "## Dismissed" in suggestions(box)


def test_a_tick_from_before_opting_in_approves_no_later_text(box):
    draft = drafted(box)
    edit(draft, "amem_draft:", "approve: true\namem_draft:")
    change_logs(box)
    box.json("sync")
    box.configure(skills={"approve_in_vault": True})
    box.json("sync")
    assert "head -50" in draft.read_text() and not skill_files(box)


def test_the_running_daemon_acts_on_a_tick(box):
    box.configure(skills={"approve_in_vault": True})
    box.write_all(LOGS)
    box.start_daemon()
    wait_for((box.vault / "amem/Suggestions.md").exists)
    (draft,) = wait_for(lambda: drafts(box))
    tick(draft, "approve")
    wait_for(lambda: "## Installed" in suggestions(box))
    assert [file.parent.name for file in skill_files(box)] == [draft.stem]


def test_a_linter_brings_no_update(box):
    slug, _ = installed(box)
    edit(drafts(box)[0], "\n- [[", "\n\n* [[")
    assert state(box, slug) == "installed"
