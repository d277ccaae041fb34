from pathlib import Path

import pytest
from skills_ref import validate

from amem.evidence.claims import Unverified
from amem.skills.commands.compile import compile_skill
from amem.skills.commands.select import select_notes
from amem.skills.drafts.compose import writer_evidence
from skills.workflows import (
    DATABASE,
    FOURTH_LOG,
    LOGS,
    add_own_sentence,
    approve,
    change_logs,
    drafted,
    drafts,
    drafts_citing,
    edit,
    installed,
    make_private,
    properties,
    skill_files,
    state,
    with_long_reference,
)
from support import snapshot

FIRST, SECOND, THIRD = LOGS
TOKEN = "ghp_" + "k3J9mQ2vX8pL5nR7tW1yB4cD6fH0aZsE2uGi"


def test_compile_installs_a_valid_skill_and_is_idempotent(box):
    _, skill = installed(box, with_long_reference(LOGS))
    assert skill_files(box) == [skill] and validate(skill.parent) == []
    assert set(properties(skill)) == {"name", "description"}
    assert "zone149" in next(skill.parent.glob("references/*.md")).read_text()
    before = snapshot(box.claude) | snapshot(box.vault)
    assert box.json("compile-skill", *reversed(LOGS))["status"] == "unchanged"
    assert snapshot(box.claude) | snapshot(box.vault) == before


def test_a_cluster_a_tag_a_folder_and_notes_give_the_same_skill(box):
    box.write_all({path: text.replace("source:", "tags: [ops/logs]\nsource:") for path, text in LOGS.items()})
    box.write_all({**DATABASE, "Logs/2025-03-04.md": "- [ ] read the logs #ops\n"})
    cluster = next(c for c in box.json("clusters")["clusters"] if FIRST in c["notes"])
    slug = box.json("compile-skill", cluster["id"])["slug"]
    names = [Path(note).stem for note in LOGS]
    for targets in (["#ops"], ["tag:OPS/logs"], ["ops"], ["Logs"], [box.vault / "Logs"], names, [slug]):
        result = box.json("compile-skill", *targets)
        assert (result["status"], result["slug"], result["notes"]) == ("unchanged", slug, sorted(LOGS))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["nothing-like-it"], "No cluster, folder, tag or note"),
        (["#absent"], "No note has the tag"),
        ([""], "nothing to compile"),
        (["Logs", "--project-dir", "absent"], "is not a folder"),
        (["Logs", "--name", "../Up"], "cannot be a skill's name"),
        (["Many"], "101 notes"),
    ],
)
def test_bad_arguments_are_named(box, arguments, message):
    box.write_all({**LOGS, **{f"Many/{n}.md": "A note.\n" for n in range(101) if "Many" in arguments}})
    assert message in box.json("compile-skill", *arguments, code=1)["error"]
    assert not skill_files(box)


def test_a_rejection_names_the_criterion_and_writes_nothing(box):
    box.write(FIRST, LOGS[FIRST])
    before = snapshot(box.vault)
    result = box.json("compile-skill", FIRST, code=1)
    assert result["status"] == "rejected" and result["reasons"][0].startswith("Not recurring")
    assert "Not recurring" in box.run("compile-skill", FIRST, code=1).stderr
    assert snapshot(box.vault) == before


def test_the_users_word_makes_one_note_enough_and_is_remembered(box):
    slug, skill = installed(box, {FIRST: LOGS[FIRST]}, "--recurring")
    assert box.json("compile-skill", FIRST)["status"] == "unchanged"
    box.write_all(LOGS)
    box.json("sync")
    assert state(box, slug) == "update_waiting" and len(drafts(box)) == 1 and skill_files(box) == [skill]


def test_a_note_that_was_left_out_stays_out(box):
    box.write_all(FOURTH_LOG)
    slug, _ = installed(box)
    box.json("sync")
    assert state(box, slug) == "installed" and not drafts_citing(box, *FOURTH_LOG)


def test_recompiling_matches_through_renames_and_new_members(box):
    slug, skill = installed(box)
    for number, note in enumerate(LOGS):
        (box.vault / note).rename(box.vault / f"{number}.md")
    box.write_all(FOURTH_LOG)
    result = box.json("compile-skill", "0.md", "1.md", *FOURTH_LOG)
    assert (result["status"], result["slug"]) == ("updated", slug)
    assert skill_files(box) == [skill] and "[[0]]" in skill.read_text()


def test_a_new_home_recognises_the_skill_by_its_footer(box):
    _, skill = installed(box, LOGS, "--name", "top-talkers")
    for file in [*box.home.glob("state*"), *drafts(box)]:
        file.unlink()
    change_logs(box)
    assert box.json("compile-skill", *LOGS)["status"] == "updated"
    assert skill_files(box) == [skill] and len(drafts(box)) == 1


def test_a_project_skill_is_updated_where_it_is(box):
    project = box.root / "shop"
    project.mkdir()
    slug, skill = installed(box, LOGS, "--project-dir", project)
    assert skill == project / ".claude/skills" / slug / "SKILL.md"
    change_logs(box)
    assert box.json("compile-skill", *LOGS)["path"] == str(skill)
    assert "head -50" in skill.read_text() and not skill_files(box)


def test_a_draft_remembers_its_project(box):
    box.write_all(LOGS)
    slug = box.json("compile-skill", *LOGS, "--draft", "--project-dir", box.root)["slug"]
    assert approve(box, slug)["path"] == str(box.root / ".claude/skills" / slug / "SKILL.md")


def test_below_the_threshold_it_lands_as_a_draft_with_reasons(box):
    box.write_all(LOGS)
    box.configure(skills={"threshold": 1})
    result = box.json("compile-skill", *LOGS, code=1)
    assert result["status"] == "draft" and result["score"] < 1 and "threshold" in result["reasons"][0]
    assert "threshold" in properties(Path(result["path"]))["amem_reasons"][0]
    assert not skill_files(box)


def test_a_secret_is_refused_by_place_and_redacted_on_request(box):
    box.write_all(LOGS)
    edit(box.vault / FIRST, "gunzip --keep", f"GITHUB_TOKEN={TOKEN} gunzip --keep")
    line = (box.vault / FIRST).read_text().partition(TOKEN)[0].count("\n") + 1
    refused = box.run("compile-skill", *LOGS, "--json", code=1)
    assert f"{FIRST}:{line}" in refused.stdout and f"{FIRST}:{line}" in refused.stderr
    assert TOKEN not in refused.output and not skill_files(box)

    edit(box.vault / FIRST, f"GITHUB_TOKEN={TOKEN} gunzip", "gunzip")
    change_logs(box, "gunzip --keep", f"GITHUB_TOKEN={TOKEN} gunzip --keep")
    for option in ("--draft", "--redact"):
        assert "vault get GITHUB_TOKEN" in Path(box.json("compile-skill", *LOGS, option)["path"]).read_text()
    written = snapshot(box.claude) | snapshot(box.vault / "amem")
    assert skill_files(box) and not any(TOKEN.encode() in data for _, data in written.values())


def test_a_skill_that_amem_did_not_write_is_kept(box):
    slug = drafted(box).stem
    theirs = box.claude / "skills" / slug / "SKILL.md"
    theirs.parent.mkdir(parents=True)
    theirs.write_text("---\nname: mine\ndescription: Bake bread.\n---\nMine.\n")
    before = snapshot(box.claude)
    result = box.json("compile-skill", *LOGS, code=1)
    assert result["status"] == "draft" and "--name" in result["advice"]
    box.json("skills", "remove", slug, code=1)
    assert snapshot(box.claude) == before
    assert box.json("compile-skill", *LOGS, "--name", "top-talkers")["path"].endswith("top-talkers/SKILL.md")


@pytest.mark.parametrize("change", [("## Steps", "My way.\n\n## Steps"), ("name:", "allowed-tools: Bash\nname:")])
def test_an_edited_skill_is_kept(box, change):
    slug, skill = installed(box)
    edit(skill, *change)
    mine = skill.read_bytes()
    assert state(box, slug) == "installed"
    change_logs(box)
    assert "was edited" in box.json("compile-skill", *LOGS, code=1)["error"]
    assert "was edited" in approve(box, slug, code=1)["error"]
    assert skill.read_bytes() == mine

    box.json("skills", "remove", slug)
    assert not skill.parent.exists()
    box.json("skills", "undo", slug)
    assert skill.read_bytes() == mine


def test_compile_does_not_choose_between_an_edited_draft_and_its_own_text(box):
    draft = drafted(box)
    add_own_sentence(draft)
    assert "You edited" in box.json("compile-skill", *LOGS, code=1)["error"]
    assert drafts(box) == [draft] and not skill_files(box)
    approve(box, draft.stem)
    assert box.json("compile-skill", *LOGS)["status"] == "unchanged"
    assert "Ask Mara" in skill_files(box)[0].read_text()


def test_an_agents_text_is_verified_and_kept_until_a_source_goes(box):
    box.write_all({**LOGS, **FOURTH_LOG})
    vault = box.open()
    evidence = writer_evidence(vault, select_notes(vault, ["Logs"]).entries, None)
    written = {"description": evidence.description, "draft": True}
    with pytest.raises(Unverified):
        compile_skill(vault, ["Logs"], body=evidence.draft.replace("gunzip --keep", "rm --force"), **written)
    body = "# Clients in the access log\n" + evidence.draft.partition("\n")[2]
    draft = Path(compile_skill(vault, ["Logs"], body=body, **written).path)

    (box.vault / FIRST).rename(box.vault / "Moved.md")
    box.json("sync")
    assert "# Clients in the access log" in draft.read_text() and drafts_citing(box, "Moved.md") == [draft]
    make_private(box, SECOND)
    box.json("sync")
    assert "# Clients in the access log" not in draft.read_text() and not drafts_citing(box, SECOND)


@pytest.mark.parametrize("mark", ["", "---\namem: procedure\n---\n"])
def test_the_owner_can_say_that_prose_is_a_procedure(box, mark):
    prose = "Die Wolle liegt zuerst eine Stunde in lauwarmem Wasser.\n\nDanach trocknet sie flach auf einem Tuch.\n"
    box.write("Wolle waschen.md", prose)
    assert "--procedure" in box.json("compile-skill", "Wolle waschen.md", "--recurring", code=1)["reasons"][0]
    box.write("Wolle waschen.md", mark + prose)
    result = box.json("compile-skill", "Wolle waschen.md", "--recurring", *["--procedure"] * (not mark))
    assert "2. Danach trocknet" in Path(result["path"]).read_text()
