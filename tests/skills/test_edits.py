"""The owner's edits are theirs: shown as such, never refused for having no source, and merged with what follows."""

from pathlib import Path

from amem.skills.jobs import load_jobs, save_job
from skills.workflows import (
    LOGS,
    add_own_sentence,
    approve,
    change_logs,
    drafted,
    drafts,
    edit,
    properties,
    skill_files,
    state,
    suggestions,
    with_long_reference,
)
from tasks.answers import BODY, SKILL, answer, only_task, written

FIRST, SECOND, THIRD = LOGS


def test_edit_approve_change_edit_again_and_change_again_loses_nothing(box):
    draft = drafted(box)
    edit(draft, "gunzip --keep", "gunzip --keep --force")
    detail = box.json("skills", "show", draft.stem)
    assert detail["yours"] == ["gunzip --keep --force access.log.2.gz"] and detail["grade"]["reasons"] == []
    approve(box, draft.stem)

    change_logs(box)
    assert (
        state(box, draft.stem) == "update_waiting" and "--force" not in box.json("skills", "diff", draft.stem)["diff"]
    )
    add_own_sentence(draft)
    edit(draft, "Use when", "Mine. Use when")
    approve(box, draft.stem)

    change_logs(box, "> clients.txt", ">> clients.txt")
    assert approve(box, draft.stem)["status"] == "updated"
    (skill,) = skill_files(box)
    assert all(kept in skill.read_text() for kept in ("--force", "Ask Mara", "Mine. ", "head -50", ">> clients.txt"))
    assert drafts(box) == [draft] and box.json("sync")["written"] == []
    assert [step["status"] for step in box.json("factcheck", draft.stem)["steps"]] == ["yours", "ok", "ok"]


def test_a_conflict_shows_both_sides_and_waits_for_the_owner(box):
    draft = drafted(box)
    edit(draft, "head -20", "head -5")
    change_logs(box)
    assert "conflict" in approve(box, draft.stem, code=1)["reasons"][0] and "conflict" in suggestions(box)
    line = "sort clients.txt | uniq -c | sort -rn | head -"
    conflict = f"<<<<<<< your edit\n{line}5\n=======\n{line}50\n>>>>>>> from the notes"
    edit(draft, conflict, f"{line}5")
    change_logs(box, "gunzip --keep", "gunzip -k")
    approve(box, draft.stem)
    assert f"{line}5\n" in skill_files(box)[0].read_text() and "gunzip -k" in skill_files(box)[0].read_text()


def test_neighbouring_lines_indentation_and_references_are_merged_too(box):
    draft = drafted(box, with_long_reference(LOGS))
    (reference,) = draft.with_suffix("").glob("references/*.md")
    edit(reference, "rate=7r", "rate=700r")
    edit(draft, "\ngunzip", "\n  gunzip")
    change_logs(box, "rate=8r", "rate=800r")
    approve(box, draft.stem)
    (skill,) = skill_files(box)
    assert "rate=700r/s;\nlimit_req_zone zone8 rate=800r" in (skill.parent / "references" / reference.name).read_text()
    assert "\n  gunzip" in skill.read_text()


def test_obsidians_link_updates_and_added_properties_cause_no_conflict(box):
    draft = drafted(box)
    add_own_sentence(draft)
    edit(draft, "amem_draft:", "tags: [mine]\namem_draft:")
    (box.vault / FIRST).rename(box.vault / "Logs/Moved.md")
    edit(draft, f"[[{FIRST[:-3]}", "[[Moved")
    box.json("sync")
    assert "<<<" not in draft.read_text() and "[[Logs/Moved]]" in draft.read_text()
    assert properties(draft)["tags"] == ["mine"] and "Ask Mara" in draft.read_text()


def test_an_edit_survives_a_models_update(box):
    slug = written(box)
    edit(drafts(box)[0], "The busiest come first.", "The busiest come first. Ask Mara.")
    change_logs(box)
    answer(box, only_task(box, "write"), {**SKILL, "body": BODY.replace("head -20", "head -50")})
    text = Path(approve(box, slug)["path"]).read_text()
    assert "Ask Mara." in text and "head -50" in text


def test_an_edit_whose_base_is_unknown_is_kept_beside_the_new_text_which_goes_on_being_merged(box):
    draft = drafted(box)
    add_own_sentence(draft)
    vault = box.open()
    (job,) = load_jobs(vault).values()
    job.generated = {}
    save_job(vault, job)
    mine, beside = draft.read_bytes(), draft.with_suffix(".new.md")
    approve(box, draft.stem)
    change_logs(box)
    assert state(box, draft.stem) == "update_waiting" and "without your edits" in suggestions(box)
    add_own_sentence(beside)
    approve(box, draft.stem)
    change_logs(box, "head -50", "head -70")
    text = Path(approve(box, draft.stem)["path"]).read_text()
    assert draft.read_bytes() == mine and "Ask Mara" in text and "head -70" in text


def test_a_merge_that_was_not_recorded_is_not_made_twice(box):
    draft = drafted(box)
    edit(draft, "head -20", "head -5")
    (before,) = load_jobs(box.open()).values()
    change_logs(box)
    box.json("sync")
    merged = draft.read_text()
    save_job(box.open(), before)
    box.json("sync")
    assert drafts(box) == [draft] and draft.read_text() == merged
