"""The review page, in Chromium, against the real daemon."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from amem.home.home import Home
from amem.web import guard
from amem.web.address import read_address, read_token
from http_stand_in import StandIn, html
from support import wait_for
from web.page_support import button, installed, start, visit
from web.web_support import (
    THIRD_NOTE,
    THIRD_TEXT,
    THREE_NOTES,
    TWO_NOTES,
    add_a_step,
)

pytestmark = pytest.mark.needs("chromium")


def test_a_third_note_becomes_a_suggestion_and_then_an_installed_skill(box, page):
    box.write_all(TWO_NOTES)
    visit(box, page)
    expect(page.get_by_role("heading", name="Nothing to review")).to_be_visible()
    expect(page.locator(".empty")).to_contain_text("watching 3 notes")

    box.write(THIRD_NOTE, THIRD_TEXT)
    expect(page.locator(".criteria .met")).to_have_text(
        [re.compile(f"{name} .+") for name in ("Procedural", "Recurring", "Self-contained")]
    )
    expect(page.locator(".score")).to_have_text(re.compile(r"[01]\.\d\dPasses"))
    expect(page.locator(".graph .member")).to_have_count(3)
    expect(page.locator(".graph .neighbour text")).to_have_text("Databases")
    step = page.locator(".step").filter(has=page.locator(".prose", has_text="pg_restore")).first
    expect(step.locator(".passages")).to_contain_text("pg_restore --no-owner")
    assert installed(box) == []

    button(page, "Approve").click()
    expect(page.locator("#toast")).to_contain_text("Installed")
    [skill] = installed(box)
    assert "pg_restore --no-owner" in skill.read_text()
    expect(page.get_by_role("heading", name="Nothing to review")).to_be_visible()

    page.locator("#tabs").get_by_role("button", name="Installed").click()
    expect(page.locator(".skill")).to_contain_text([f"{skill.parent.name}Uses unknown"])
    expect(page.locator(".gauges .score").first).to_have_text(re.compile(r"1 of \d+"))

    add_a_step(box)
    box.run("sync")
    button(page, "See the update").click()
    expect(page.locator(".diff ins", has_text="vacuumdb").first).to_be_visible()
    assert "vacuumdb" not in skill.read_text()
    button(page, "Approve").click()
    expect(page.locator("#toast")).to_contain_text("Updated")
    assert "vacuumdb" in skill.read_text()
    button(page, "Undo the update").click()
    wait_for(lambda: "vacuumdb" not in skill.read_text())


def test_a_draft_that_changes_while_it_is_read_cannot_be_approved_unseen(box, page):
    box.write_all(THREE_NOTES)
    visit(box, page)
    expect(button(page, "Approve")).to_be_enabled()
    add_a_step(box)
    box.run("sync")
    expect(page.get_by_text("This draft has changed")).to_be_visible()
    expect(button(page, "Approve")).to_be_disabled()
    page.keyboard.press("a")
    expect(page.locator(".sheet")).not_to_contain_text("vacuumdb")
    button(page, "Show the new version").click()
    expect(page.locator(".sheet")).to_contain_text("vacuumdb")
    assert installed(box) == []


def test_the_sample_vault_by_keyboard_in_both_themes_and_narrow(box, page):
    box.copy_sample()
    box.run("sync")
    ranked = [cluster["draft"] for cluster in box.json("clusters")["clusters"] if cluster["qualifies"]]
    slugs = [Path(draft).stem for draft in ranked]
    visit(box, page)
    assert [item.get_attribute("data-key") for item in page.locator(".item").all()] == [*slugs, "…"]
    shown = page.locator(".head code")
    page.keyboard.press("PageDown")
    wait_for(lambda: page.locator(".detail").evaluate("element => element.scrollTop"))
    page.keyboard.press("Tab")
    page.keyboard.press("Tab")
    expect(button(page, "Approve")).to_be_focused()

    page.keyboard.press("j")
    expect(shown).to_have_text(slugs[1])
    page.keyboard.press("d")
    expect(page.locator(".item")).to_have_count(len(slugs))
    expect(shown).to_have_text(slugs[0])
    page.keyboard.press("u")
    expect(shown).to_have_text(slugs[1])
    page.locator(".detail").evaluate("element => element.scrollTop = 200")
    page.reload()
    expect(shown).to_have_text(slugs[1])
    expect(page.locator(".detail")).to_have_js_property("scrollTop", 200)
    page.keyboard.press("k")
    expect(shown).to_have_text(slugs[0])
    page.keyboard.type("vv")
    expect(page.locator("pre.file").first).to_contain_text(f"name: {slugs[0]}")
    page.keyboard.down("a")
    expect(shown).to_have_text(slugs[1])
    page.keyboard.down("a")
    page.keyboard.up("a")
    page.keyboard.press("?")
    expect(page.get_by_role("dialog")).to_be_visible()
    page.keyboard.press("Escape")

    body = page.locator("body")
    expect(body).to_have_css("background-color", "rgb(247, 246, 242)")
    page.emulate_media(color_scheme="dark")
    expect(body).to_have_css("background-color", "rgb(21, 24, 23)")
    page.keyboard.press("t")
    page.reload()
    expect(page.locator("#live")).to_have_text("Live")
    expect(body).to_have_css("background-color", "rgb(247, 246, 242)")

    page.set_viewport_size({"width": 300, "height": 700})
    for key in "1234":
        page.keyboard.press(key)
        for scroller in page.locator("html, #tabs, #view, .detail").all():
            assert scroller.evaluate("element => element.scrollWidth <= element.clientWidth")
    assert [path.parent.name for path in installed(box)] == slugs[:1]

    page.keyboard.press("Escape")
    page.keyboard.press("2")
    button(page, "Remove").click()
    expect(page.get_by_role("heading", name="No skills installed yet")).to_be_visible()
    assert installed(box) == []


def test_note_text_is_shown_as_text_and_without_its_secrets(box, page):
    markup = "<img src=x onerror=alert(1)>"
    command = f"pg_restore --no-owner --label '{markup}'"
    for path, text in THREE_NOTES.items():
        box.write(path.replace("Postgres", "Postgres <b>"), text.replace("pg_restore --no-owner", command))
    secret = "ghp_" + "a1B2c3D4e5F6" * 3
    with next(box.vault.glob("Ops/*.md")).open("a") as note:
        note.write(f"\n5. Log in:\n\n   ```bash\n   export GITHUB_TOKEN={secret}\n   ```\n")
    box.run("sync")
    [draft] = box.vault.glob("amem/skill-drafts/*.md")
    draft.write_text(draft.read_text().replace("\n## ", "\n<script>alert(2)</script>\n\nun\u200bseen\n\n## ", 1))
    visit(box, page)
    expect(page.locator(".passages pre", has_text=markup).first).to_be_visible()
    expect(page.locator(".sheet")).to_contain_text("<script>alert(2)</script>")
    expect(page.locator(".sheet")).to_contain_text("un⟨U+200B⟩seen")
    expect(page.locator(".passages a", has_text="<b>").first).to_be_visible()
    expect(page.get_by_text("left out or redacted")).to_be_visible()
    assert secret not in page.content()
    expect(page.locator("#view img, #view script, #view b")).to_have_count(0)


def test_it_says_when_the_daemon_stops_and_when_the_link_is_spent(box, page):
    box.write_all(TWO_NOTES)
    daemon = visit(box, page)
    assert "#" not in page.url
    assert read_token(Home()) not in page.content()
    box.configure(http={"port": int(read_address(Home()).url.rpartition(":")[2])})
    daemon.terminate()
    expect(page.locator("#banner")).to_contain_text(re.compile("amem is not running.*another port, amem ui"))
    daemon.wait()
    box.write(THIRD_NOTE, THIRD_TEXT)
    start(box)
    expect(button(page, "Approve")).to_be_visible()
    expect(page.locator("#banner")).to_be_hidden()

    page.evaluate("sessionStorage.clear()")
    page.reload()
    expect(page.locator(".empty")).to_contain_text("Run amem ui")
    page.keyboard.press("3")
    expect(page.locator(".empty")).to_contain_text("Run amem ui")


def test_in_a_pane_it_takes_obsidians_theme_and_asks_it_to_open_notes(box, server, page, monkeypatch):
    box.write_all(THREE_NOTES)
    box.run("sync")
    with StandIn() as obsidian:
        # Only app://obsidian.md may frame the page, and Chromium has no such scheme.
        origin = guard.OBSIDIAN_ORIGIN.encode()
        headers = [(name, value.replace(origin, obsidian.url().encode())) for name, value in guard._SAFETY_HEADERS]
        monkeypatch.setattr(guard, "_SAFETY_HEADERS", headers)
        frame = f'<iframe src="{box.json("ui")["url"]}&theme=dark" sandbox="allow-scripts allow-same-origin"'
        listener = "<script>onmessage = (event) => document.title = event.data.open</script>"
        page.goto(obsidian.route("/", html(f"{listener}{frame} width=1200 height=700></iframe>")))
        pane = page.frame_locator("iframe")
        pane.locator(".graph .neighbour text").click()
        expect(page).to_have_title("Databases.md")
        expect(pane.locator("html")).to_have_attribute("data-theme", "dark")
        page.evaluate("frames[0].postMessage({theme: 'light'}, '*')")
        expect(pane.locator("html")).to_have_attribute("data-theme", "light")


def test_it_says_what_was_checked_what_is_the_owners_and_that_tasks_are_open(box, page):
    box.write_all(THREE_NOTES)
    draft = Path(box.json("skills", "list")["suggestions"][0]["draft"])
    draft.write_text(draft.read_text().replace("pg_restore --no-owner", "pg_restore --verbose --no-owner", 1))
    visit(box, page)
    expect(page.locator(".facts")).to_contain_text("Outline, commands verified, not reviewed; your edits are unchecked")
    expect(page.locator(".step .yours")).to_contain_text("Your linespg_restore --verbose")
    expect(page.locator(".item").first).to_contain_text("Not judged")
    expect(page.locator(".tasks", has_text="/amem")).to_be_visible()
    expect(button(page, "Approve")).to_be_enabled()


def test_a_broken_config_is_said_once_until_it_is_mended(box, page):
    visit(box, page)
    expect(page.locator(".empty")).to_contain_text(f"watching 0 notes in {box.vault}")
    config = box.home / "config.yaml"
    whole = config.read_text()
    config.write_text(f"{whole}skills: [\n")
    expect(page.locator("#banner")).to_contain_text("config.yaml")
    assert page.locator("body").inner_text().count(str(config)) == 1
    config.write_text(whole)
    expect(page.locator("#banner")).to_be_hidden()
    expect(page.locator("#live")).to_have_text("Live")
