"""Installed skills on the review page, in Chromium, against the real daemon."""

import shutil

import pytest
from playwright.sync_api import expect

from skills.workflows import LOGS
from support import wait_for
from web.page_support import button, click_twice, fill_vault, installed, restart, settle
from web.web_support import THREE_NOTES, add_a_step

pytestmark = pytest.mark.needs("chromium")


def approve(box, page, count):
    button(page, "Approve").click()
    wait_for(lambda: len(installed(box)) == count)
    expect(page.locator(".shield")).to_have_count(0)


def test_a_full_budget_has_a_way_on_and_a_removed_skill_a_way_back(box, page):
    box.configure(skills={"max_installed": 1})
    daemon = fill_vault(box, page, {**THREE_NOTES, **LOGS})
    approve(box, page, 1)
    expect(button(page, "Approve")).to_be_disabled()
    button(page, "Look over your skills").click()
    button(page, "Keep them all").click()
    expect(button(page, "Keep them all")).to_have_count(0)
    page.keyboard.press("1")
    approve(box, page, 2)

    page.keyboard.press("2")
    cards = page.locator(".skill")
    click_twice(page, button(page, "Remove").first, lambda: expect(cards).to_have_count(1))
    assert len(installed(box)) == 1
    restart(box, page, daemon)
    page.reload()
    button(page, "Keep them all").click()
    button(page, "Install again").click()
    expect(cards).to_have_count(2)

    shutil.rmtree(installed(box)[0].parent)
    expect(cards).to_have_count(1)


def test_a_skill_shows_its_text_path_notes_history_and_what_is_stale(box, page):
    fill_vault(box, page, THREE_NOTES)
    approve(box, page, 1)
    [skill] = installed(box)
    page.keyboard.press("2")
    button(page, "Details").click()
    card = page.locator(".skill")
    for text in (str(skill), "after the outage", "No passage that it cites has changed", "pg_restore --no-owner"):
        expect(card).to_contain_text(text)

    add_a_step(box)
    settle(box, page)
    button(page, "See the update").click()
    button(page, "Dismiss").click()
    expect(page.locator("#toast")).to_contain_text("Dismissed this update")
    page.keyboard.press("2")
    button(page, "Offer the dismissed update again").click()
    button(page, "Approve").click()
    wait_for(lambda: "vacuumdb" in skill.read_text())

    page.keyboard.press("2")
    page.get_by_text("What that would change").click()
    expect(card.locator(".diff del", has_text="vacuumdb")).to_be_visible()
    go_back = button(page, "Go back to this version")
    click_twice(page, go_back, lambda: expect(card.locator(".sheet")).not_to_contain_text("vacuumdb"))
    assert "vacuumdb" not in skill.read_text()
    go_back.click()
    wait_for(lambda: "vacuumdb" in skill.read_text())

    for note in box.vault.glob("Ops/*.md"):
        note.write_text(note.read_text().replace("createdb", "createdb --echo"))
    expect(card.locator(".caution").first).to_contain_text("Step 2")
    skill.write_text(skill.read_text().replace("vacuumdb", "vacuumdb --quiet"))
    expect(card).to_contain_text("Edited by you")
    settle(box, page)
    page.keyboard.press("1")
    expect(page.locator(".notice")).to_contain_text("was edited, so it is kept")
    expect(button(page, "Approve")).to_be_disabled()

    button(page, "Open it").click()
    for note in box.vault.glob("Ops/*.md"):
        note.write_text(f"---\namem: private\n---\n{note.read_text()}")
    expect(card).to_contain_text("still holds text from a note that is private")
    expect(card).not_to_contain_text("pg_restore")
