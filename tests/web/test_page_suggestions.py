"""Correcting suggestions on the review page, in Chromium, against the real daemon."""

import re
import threading

import pytest
from playwright.sync_api import expect

from model_stand_in import ModelStandIn
from skills.workflows import LOGS
from support import wait_for
from tasks.answers import PASSED, SKILL, job, only_task, suggested
from web.page_support import button, click_twice, fill_vault, installed, restart, settle
from web.web_support import THIRD_NOTE, THIRD_TEXT, THREE_NOTES, TWO_NOTES

pytestmark = pytest.mark.needs("chromium")


def change_notes(box, old, new):
    for note in box.vault.glob("Ops/*.md"):
        note.write_text(note.read_text().replace(old, new))
    box.run("sync")


def start_editing(page, old, new):
    page.locator(".step .part", has_text=old).first.get_by_role("button", name="Edit").click()
    field = page.get_by_label("Markdown")
    field.fill(field.input_value().replace(old, new))


def answer_dialog(page, opener, choice, label):
    button(page, opener).click()
    page.get_by_role("dialog").get_by_label(choice).check()
    button(page, label).click()


def test_an_edit_is_made_in_place_and_outlasts_a_restart_an_update_and_a_conflict(box, page):
    daemon = fill_vault(box, page, THREE_NOTES)
    start_editing(page, "pg_restore --no-owner", "pg_restore --verbose --no-owner")
    expect(page.locator(".step", has=page.get_by_label("Markdown"))).to_contain_text("pg_restore --no-owner")
    expect(button(page, "Approve")).to_be_disabled()
    restart(box, page, daemon)
    page.reload()
    click_twice(page, button(page, "Save"), expect(page.locator(".step .yours")).to_be_visible)
    expect(page.locator(".step .yours pre")).to_have_text(re.compile("^pg_restore --verbose.*dump$"))
    button(page, "Approve").click()
    [skill] = wait_for(lambda: installed(box))
    assert "--verbose" in skill.read_text()

    change_notes(box, "systemctl stop", "systemctl stop --no-block")
    settle(box, page)
    expect(page.locator(".diff ins", has_text="--no-block").first).to_be_visible()
    button(page, "Approve").click()
    wait_for(lambda: "--no-block" in skill.read_text())
    assert "--verbose" in skill.read_text()

    change_notes(box, "pg_restore --no-owner", "pg_restore --jobs 4 --no-owner")
    settle(box, page)
    expect(page.locator(".conflict figure")).to_contain_text(["--verbose", "--jobs 4"])
    expect(button(page, "Approve")).to_be_disabled()
    button(page, "Keep mine").click()
    expect(page.locator(".conflict")).to_have_count(0)
    button(page, "Undo this edit").click()
    button(page, "Take the notes'").click()
    button(page, "Approve").click()
    wait_for(lambda: "--jobs 4" in skill.read_text())
    assert "--verbose" not in skill.read_text()
    assert "<<<" not in skill.read_text()


def test_typed_text_is_kept_when_the_draft_changes_meanwhile(box, page):
    fill_vault(box, page, THREE_NOTES)
    start_editing(page, "pg_restore --no-owner", "pg_restore --verbose --no-owner")
    change_notes(box, "systemctl stop", "systemctl stop --no-block")
    button(page, "Save").click()
    expect(page.locator("#toast")).to_contain_text("your edit was not saved")
    button(page, "Show the new version").click()
    expect(page.locator(".sheet")).to_contain_text("--no-block")
    page.get_by_label("Markdown").press("Control+Enter")
    expect(page.locator(".yours")).to_contain_text("--verbose")

    button(page, "SKILL.md").click()
    button(page, "Edit").first.click()
    field = page.get_by_label("Markdown")
    text = field.input_value()
    field.fill(text.replace("description:", "description: [", 1))
    button(page, "Save").click()
    expect(page.locator("#toast")).to_contain_text("Mend that line")
    field.fill(
        re.sub("(?s)description:.*?\n---", "description: Restores a dump. Use when one is lost.\n---", text, count=1)
    )
    button(page, "Save").click()
    expect(page.locator(".description")).to_have_text("Restores a dump. Use when one is lost.")


def test_notes_are_dropped_added_split_and_merged_and_the_job_renamed(box, page):
    fill_vault(box, page, THREE_NOTES)
    members, titles = page.locator(".graph .member"), page.locator(".item .title")
    answer_dialog(page, "Drop…", THIRD_NOTE, "Drop")
    expect(members).to_have_count(2)
    button(page, "Add…").click()
    page.get_by_label("Search your notes").fill("failed disk")
    page.get_by_role("dialog").locator("li", has_text=THIRD_NOTE).get_by_role("button").click()
    expect(members).to_have_count(3)

    answer_dialog(page, "Split…", THIRD_NOTE, "Split")
    expect(members).to_have_count(1)
    expect(titles).to_have_count(3)
    button(page, "Undo: merge them again").click()
    expect(members).to_have_count(3)
    answer_dialog(page, "Split…", THIRD_NOTE, "Split")
    expect(members).to_have_count(1)
    answer_dialog(page, "Merge…", re.compile("Postgres"), "Merge")
    expect(members).to_have_count(3)

    button(page, "Rename…").click()
    page.keyboard.type("Bring a database back\n")
    expect(titles).to_have_text(["Bring a database back", "More"])
    expect(page.locator(".head code")).to_have_text("bring-database-back")
    assert [(item["slug"], len(item["notes"])) for item in suggested(box)] == [("bring-database-back", 3)]


def test_a_near_miss_and_any_note_are_drafted_and_come_back_after_a_dismissal(box, page):
    page.set_viewport_size({"width": 300, "height": 700})
    fill_vault(box, page, {**TWO_NOTES, **LOGS, "Kettle.md": "# Kettle\n\nVinegar takes the limescale off.\n"})
    more = page.get_by_role("button", name="More")
    more.click()
    page.locator("section", has_text="Nearly there").get_by_role("button", name="I do this often").click()
    expect(page.locator(".sheet")).to_contain_text("pg_restore")
    title = page.locator(".head h1").inner_text()

    click_twice(page, button(page, "Dismiss"), lambda: expect(page.locator(".sheet")).to_contain_text("gunzip"))
    expect(page.locator("#toast")).to_contain_text(f"Dismissed “{title}”")
    assert len(box.json("skills", "list")["dismissed"]) == 1
    more.click()
    button(page, "Bring back").click()
    expect(page.locator(".head h1")).to_have_text(title)

    more.click()
    button(page, "Draft a skill from any note").click()
    page.get_by_label("Search your notes").fill("limescale")
    page.get_by_role("dialog").get_by_role("button", name="I do this often").first.click()
    button(page, "Draft it anyway").click()
    expect(page.locator(".head h1")).to_have_text("Kettle")


def test_a_suggestion_that_went_elsewhere_is_not_replaced_under_the_pointer(box, page):
    fill_vault(box, page, {**THREE_NOTES, **LOGS})
    expect(button(page, "Approve")).to_be_enabled()
    box.run("skills", "dismiss", page.locator(".head code").inner_text())
    expect(page.get_by_role("heading", name="This suggestion no longer waits")).to_be_visible()
    expect(button(page, "Approve")).to_have_count(0)


def test_the_configured_model_is_run_with_its_cost_and_progress_shown(box, page):
    fill_vault(box, page, LOGS)
    tasks, task = page.get_by_role("region", name="Tasks"), only_task(box, "judge")
    expect(tasks).to_contain_text(re.compile(r"1 to judge notes.* about [\d,]+ tokens\. Type /amem"))
    expect(page.locator(".item").first).to_contain_text(re.compile("3 independent captures.*Not judgedOutline"))
    may_answer = threading.Event()
    with ModelStandIn(box) as model:
        model.reply({"jobs": [job(task, list(LOGS))]}, lambda _: may_answer.wait(60) and SKILL, PASSED)
        click_twice(page, button(page, "Run with stand-in"), expect(button(page, "Stop")).to_be_visible)
        expect(tasks).to_contain_text("stand-in has answered 1 of 2")
        button(page, "Stop").click()
        expect(tasks).to_contain_text("It stops after this one")
        may_answer.set()
        expect(tasks).to_contain_text("1 to review")
        expect(page.locator(".item").first).to_contain_text("The owner's pipeline.Written")
        button(page, "Run with stand-in").click()
        expect(tasks).to_be_hidden()
        expect(page.locator(".item").first).to_contain_text("Reviewed")
        assert len(model.requests) == 3


def test_a_question_finds_a_passage_that_opens_in_obsidian_and_can_become_a_skill(box, page):
    fill_vault(box, page, {THIRD_NOTE: THIRD_TEXT})
    page.keyboard.press("4")
    page.keyboard.type("a dromedary at 1 oasis")
    expect(page.get_by_text("Nothing close was found")).to_be_visible()
    page.get_by_role("searchbox").fill("failed disk")
    expect(page.locator(".hit mark")).to_have_text(["failed", "disk"])
    page.reload()
    expect(page.locator(".hit a")).to_have_attribute("href", re.compile(r"^obsidian://open\?.*after%20the%20outage"))
    assert "failed disk" not in box.run("recall", "--show-log").stdout

    button(page, "Draft a skill").click()
    button(page, "Approve").click()
    wait_for(lambda: installed(box))
    button(page, "Undo the install").click()
    expect(page.locator("#toast")).to_contain_text("is no longer installed")
    expect(button(page, "Approve")).to_be_enabled()
    assert installed(box) == []
