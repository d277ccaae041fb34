import subprocess
import sys
from pathlib import Path

import pytest

from amem.home.events import events_after
from amem.skills.commands.views import draft_paths
from amem.skills.drafts.status import waiting
from skills.workflows import (
    DATABASE,
    FOURTH_LOG,
    LOGS,
    VIDEO,
    add_own_sentence,
    change_logs,
    drafted,
    drafts,
    drafts_citing,
    edit,
    installed,
    make_private,
    skill_files,
    state,
    suggestions,
    with_long_reference,
)
from support import snapshot

FIRST, SECOND, THIRD = LOGS


def delete_cache(box):
    box.close()
    for file in (box.home / "cache").iterdir():
        file.unlink()


def test_a_sync_drafts_each_workflow_and_installs_nothing(box):
    box.write_all({**LOGS, **DATABASE})
    written = box.json("sync")["written"]
    assert len(drafts(box)) == 2
    assert {str(draft) for draft in drafts(box)} <= set(written)
    assert all(f"amem skills approve {draft.stem} --hash" in suggestions(box) for draft in drafts(box))
    assert not box.claude.exists()
    assert sorted(draft_paths(box.open()).values()) == drafts(box)


def test_with_nothing_changed_nothing_is_written_or_composed(box):
    drafted(box)
    before = snapshot(box.vault)
    program = (
        "import sys; from amem.vault.session import with_vault; from amem.skills.drafts.sync import refresh_skills;"
        "print(with_vault(lambda vault: refresh_skills(vault)).written,"
        "[name for name in ('amem.skills.drafts.compose', 'numpy') if name in sys.modules])"
    )
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout == "[] []\n"
    delete_cache(box)
    assert box.json("sync")["written"] == []
    assert snapshot(box.vault) == before


def test_only_the_best_get_a_draft_but_all_are_ranked(box):
    box.configure(skills={"max_drafts": 2})
    box.write_all({**LOGS, **DATABASE, **VIDEO})
    ranked = box.json("skills", "list")["suggestions"]
    assert [item["state"] for item in ranked] == ["draft", "draft", "queued"]
    assert len(drafts(box)) == 2
    assert f"amem compile-skill {ranked[2]['cluster']} --draft" in suggestions(box)

    box.json("skills", "approve", ranked[0]["slug"], "--hash", ranked[0]["hash"])
    assert state(box, ranked[2]["slug"]) == "draft"


def test_a_draft_follows_joins_renames_and_leaves_also_without_the_cache(box):
    draft = drafted(box)
    assert drafted(box, FOURTH_LOG) == draft
    (box.vault / FIRST).rename(box.vault / "Moved.md")
    (box.vault / SECOND).unlink()
    delete_cache(box)
    box.json("sync")
    assert drafts(box) == drafts_citing(box, "Moved.md") == [draft]
    assert not drafts_citing(box, SECOND)


def test_links_that_obsidian_updates_are_no_edit(box):
    draft = drafted(box)
    (box.vault / FIRST).rename(box.vault / "Logs/Moved.md")
    for file in (draft, box.vault / "amem/Suggestions.md"):
        edit(file, f"[[{FIRST.removesuffix('.md')}", "[[Moved")
    box.json("sync")
    assert drafts_citing(box, "Logs/Moved.md") == [draft]
    assert not list(box.vault.rglob("*.new.md"))


def test_a_draft_is_withdrawn_with_its_references(box):
    draft = drafted(box, with_long_reference(LOGS))
    assert any("zone149" in reference.read_text() for reference in draft.with_suffix("").glob("references/*.md"))
    (box.vault / FIRST).unlink()
    assert str(draft) in box.json("sync")["removed"]
    assert not list(draft.parent.iterdir())
    assert "## Nearly there" in suggestions(box) and "Not recurring" in suggestions(box)


def test_an_edited_draft_is_not_withdrawn(box):
    draft = drafted(box)
    add_own_sentence(draft)
    mine = draft.read_bytes()
    box.json("sync")
    assert drafts(box) == [draft]
    (box.vault / FIRST).unlink()
    box.json("sync")
    assert drafts(box) == [draft] and draft.read_bytes() == mine


def test_deleting_an_edited_draft_takes_the_new_version(box):
    draft = drafted(box)
    add_own_sentence(draft)
    change_logs(box)
    box.json("sync")
    draft.unlink()
    box.json("sync")
    assert drafts(box) == [draft] and "head -50" in draft.read_text()


def test_a_draft_that_was_asked_for_stays_until_it_is_deleted(box):
    box.write_all(LOGS)
    draft = Path(box.json("compile-skill", *LOGS, "--draft")["path"])
    for note in LOGS:
        (box.vault / note).unlink()
        box.json("sync")
        assert drafts(box) == [draft]
    draft.unlink()
    box.json("sync")
    assert drafts(box) == []


def test_a_users_file_in_the_drafts_folder_is_left_alone(box):
    name = drafted(box).name
    for note in LOGS:
        (box.vault / note).unlink()
    box.json("sync")
    mine = box.write(f"amem/skill-drafts/{name}", "My own idea.\n")
    assert drafted(box) != mine and mine.read_text() == "My own idea.\n"


@pytest.mark.parametrize("how", ["suggested", "requested", "installed"])
def test_a_private_note_leaves_drafts_suggestions_and_the_home(box, how):
    notes = {**LOGS, **FOURTH_LOG}
    notes[FIRST] += "4. Block the worst client:\n\n```bash\nufw deny from zanzibarhost\n```\n"
    draft = drafted(box, notes)
    if how != "suggested":
        box.json("compile-skill", *notes, *["--draft"] * (how == "requested"))
    if how == "installed":
        change_logs(box)
        assert box.json("compile-skill", *notes)["status"] == "updated"
    assert "zanzibarhost" in draft.read_text()
    make_private(box, FIRST)
    box.json("sync")
    (draft,) = drafts(box)
    assert not drafts_citing(box, FIRST)
    assert FIRST.removesuffix(".md") not in suggestions(box)
    shown = "".join(box.run("skills", *args, "--json").stdout for args in (["list"], ["diff", draft.stem]))
    assert "zanzibarhost" not in shown
    for folder in (box.vault / "amem", box.home):
        assert [path for path, (_, data) in snapshot(folder).items() if b"zanzibarhost" in data] == []


def test_an_edited_draft_of_a_private_note_is_neither_shown_nor_installed(box):
    draft = drafted(box, {**LOGS, **FOURTH_LOG})
    add_own_sentence(draft)
    shown = box.json("skills", "show", draft.stem)["hash"]
    make_private(box, FIRST)
    assert "private" in box.json("skills", "show", draft.stem, code=1)["error"]
    assert "private" in box.json("skills", "approve", draft.stem, "--hash", shown, code=1)["error"]
    assert not skill_files(box)


def test_a_first_run_offers_single_how_tos(box):
    box.write(FIRST, LOGS[FIRST])
    box.json("sync")
    assert f"amem compile-skill --recurring --draft '{FIRST}'" in suggestions(box)


def test_titles_stay_text_in_suggestions(box):
    box.write(FIRST, LOGS[FIRST].replace("# Find", "# Find <img src=x> [[Other]] #tag and"))
    box.json("sync")
    assert "img src=x" in suggestions(box)
    assert "<img" not in suggestions(box) and "[[Other]]" not in suggestions(box) and " #tag" not in suggestions(box)


def test_news_is_announced_once(box):
    slug = drafted(box).stem
    change_logs(box, "head -20", "head -30")
    box.json("compile-skill", *LOGS)
    for old, new in (("head -30", "head -40"), ("head -40", "head -50")):
        change_logs(box, old, new)
        box.json("sync")
    news = [(event.kind, event.data["slug"]) for event in events_after(box.open().state, 0) if "slug" in event.data]
    assert news == [("suggestion", slug), ("update_waiting", slug)]


def test_the_status_summary(box):
    slug, _ = installed(box)
    draft = drafted(box, DATABASE)
    change_logs(box)
    box.json("sync")
    delete_cache(box)
    summary = waiting(box.open())
    assert (summary.drafts, summary.updates, summary.installed) == ([draft.stem], [slug], 1)
    assert not (box.home / "cache/clusters.db").exists()


def test_a_home_that_only_indexes_writes_nothing_but_can_install(box, monkeypatch):
    draft = drafted(box)
    box.home = box.root / "laptop"
    box.home.mkdir()
    monkeypatch.setenv("AMEM_HOME", str(box.home))
    box.configure(generate=False)
    box.write_all(DATABASE)
    before = snapshot(box.vault)
    box.json("sync")
    box.json("skills", "approve", draft.stem, "--hash", box.json("skills", "show", draft.stem)["hash"])
    assert box.json("compile-skill", *DATABASE)["status"] == "installed"
    assert "generate: false" in box.json("compile-skill", *DATABASE, "--draft", code=1)["error"]
    assert snapshot(box.vault) == before and len(skill_files(box)) == 2


def test_a_missing_vault_withdraws_nothing(box):
    draft = drafted(box)
    box.vault.rename(box.root / "away")
    box.json("sync", code=1)
    box.json("skills", "list")
    assert not box.vault.exists()
    (box.root / "away").rename(box.vault)
    assert box.json("sync")["written"] == [] and drafts(box) == [draft]


def test_saving_an_unrelated_note_reads_no_draft(box):
    drafted(box)
    box.write("Thoughts.md", "Autumn came early this year.\n")
    program = (
        "import sys; from amem.cli.main import main; main(['sync'], standalone_mode=False);"
        "print('amem.skills.drafts.files' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout.endswith("False\n")
