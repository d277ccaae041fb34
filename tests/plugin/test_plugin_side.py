"""The side view, and starting a project from Obsidian."""

import pytest
from playwright.sync_api import expect

from web.web_support import FIRST_NOTES, THIRD_NOTE, THREE_NOTES, answer, client

pytestmark = pytest.mark.needs("chromium")

SAYING = "a loaf that sings as it cools has a crust that will keep for three days"
CLIPPING = f"""\
---
source: https://bakers.example.org/crust
---
# Listening to bread

Bakers judge a bake by ear as well as by eye.

The old rule is that {SAYING} on the shelf.
"""
DRAFT = f"""\
# Why I bake at night

The kitchen is quiet then.

As https://bakers.example.org/crust puts it: "{SAYING.replace("three", "five")} on the shelf."
"""
# Each as the disk spells it, and as Obsidian does.
DRAFT_FILE, DRAFT_NOTE = "Re\u0301cit\u00a01/Pain.md", "Récit 1/Pain.md"
CLIPPING_FILE, CLIPPING_NOTE = "Lu\u00a0a\u0300 part/Crou\u0302te #1.md", "Lu à part/Croûte #1.md"


def section(obsidian, title):
    return obsidian.side.locator("section", has=obsidian.page.get_by_role("heading", name=title))


def test_distilling_asks_for_the_research_and_the_view_then_follows_the_draft(box, obsidian):
    box.write_all({DRAFT_FILE: DRAFT, CLIPPING_FILE: CLIPPING})
    obsidian.start_daemon()
    side, problems = obsidian.side, section(obsidian, "Problems")
    obsidian.command("side-view", DRAFT_NOTE)
    expect(side).to_contain_text("Related notes")

    obsidian.do("folderMenu", "Récit 1")
    expect(obsidian.modal.locator(".suggestion-item")).to_contain_text(["The whole vault", "Lu à part"])
    obsidian.modal.locator("input").press("Escape")
    assert not any(b"/v1/projects" in request.body for request in obsidian.site.requests)
    obsidian.command("distill")
    obsidian.modal.get_by_text("Lu à part").click()
    expect(obsidian.notices).to_contain_text("Récit 1/research.md lists 1 of 1 sources")
    with client() as api:
        [project] = answer(api.get("/projects"))["projects"]
    obsidian.shows("writing", project["id"])

    expect(side.get_by_role("heading")).to_have_text(["Problems", "Sources"])
    assert obsidian.opens(problems.get_by_role("link", name="Misquoted: “five” should be “three”")) == (DRAFT_NOTE, 5)
    assert obsidian.opens(problems.get_by_role("link", name="Listening to bread")) == (CLIPPING_NOTE, 8)
    expect(side).to_contain_text("Related notes")
    obsidian.do("activate", DRAFT_NOTE)

    box.write(DRAFT_FILE, DRAFT.replace("five", "three").replace("then.\n", "then.\n\nNobody calls.\n"))
    expect(problems).to_contain_text("None found")
    assert obsidian.opens(side.get_by_role("link", name="Draft, line 7")) == (DRAFT_NOTE, 7)
    assert obsidian.opens(side.get_by_role("link", name="Listening to bread")) == (CLIPPING_NOTE, 8)
    obsidian.do("activate", DRAFT_NOTE)
    expect(side).to_contain_text("Draft, line 7")

    box.write(
        DRAFT_FILE, DRAFT.replace(SAYING.replace("three", "five"), "nobody should cut into rye before it is a day old")
    )
    expect(problems).to_contain_text("Quotation in no source")
    assert obsidian.opens(problems.get_by_role("link", name="Listening to bread")) == (CLIPPING_NOTE, 1)
    obsidian.do("activate", DRAFT_NOTE)

    box.write(CLIPPING_FILE, CLIPPING.replace("---\n", "---\namem: private\n", 1))
    expect(side).to_contain_text("no use of the research")
    (box.vault / CLIPPING_FILE).unlink()
    (box.vault / CLIPPING_FILE).parent.rmdir()
    expect(side).to_contain_text("does not exist")


def test_for_another_note_it_shows_its_job_and_related_notes(box, obsidian):
    box.write_all({**THREE_NOTES, "Diary.md": "---\namem: private\n---\nSee [[Databases]].\n"})
    box.write("Databases.md", "# Databases\n\nWe run three of them. See [[Diary]].\n")
    obsidian.start_daemon()
    side, job = obsidian.side, section(obsidian, "Skill")
    obsidian.command("side-view")
    expect(side).to_contain_text("Open a note")
    obsidian.do("activate", THIRD_NOTE)
    expect(job).to_contain_text("Suggested")
    expect(section(obsidian, "Related notes").get_by_role("link")).to_have_count(len(FIRST_NOTES))

    with client() as api:
        [suggestion] = answer(api.get("/suggestions"))["suggestions"]
        job.get_by_role("link", name=suggestion["title"]).click()
        obsidian.shows("suggestions", suggestion["slug"])
        answer(api.post(f"/skills/{suggestion['slug']}/approve", json={"hash": suggestion["hash"]}))
    expect(job).to_contain_text("Installed")
    job.get_by_role("link").press("Enter")
    obsidian.shows("installed", suggestion["slug"])

    assert obsidian.opens(section(obsidian, "Linked notes").get_by_role("link")) == ("Databases.md", 1)
    expect(side.get_by_role("link")).to_have_count(3)
    expect(side).not_to_contain_text("Diary")
    box.write("Shopping.md", "Ink, and a book on [[Databases]].\n")
    expect(side).to_contain_text("Shopping")
    obsidian.do("activate", "Diary.md")
    expect(side).to_contain_text("amem has not read this note")
    assert box.json("recall", "--show-log")["queries"] == []
