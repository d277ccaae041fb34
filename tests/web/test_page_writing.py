"""The review page's Writing section, in Chromium, against the real daemon."""

import re

import pytest
from playwright.sync_api import expect

from amem.home.home import Home
from amem.web.address import read_address
from distill.desk import COMB, Desk
from support import wait_for
from web.page_support import button, start, visit

pytestmark = pytest.mark.needs("chromium")

PRIVATE = "---\namem: private\n---\n"
TRUE = "the ferry left the harbour before the storm reached the outer islands"
WRONG = TRUE.replace("the storm", "a storm")
CLIPPINGS = {
    "Clippings/Ferry.md": f"# The last ferry\n\nThat year {TRUE}.\n",
    "Clippings/Bread.md": "# Overnight bread\n\nKnead the dough and leave it in a cold place until morning.\n",
    "Clippings/Chain.md": "# Chain care\n\nOil the bicycle chain after every wet ride, and wipe it dry.\n",
    "Clippings/Tea.md": "# Green tea\n\nLet the kettle cool before you pour.\n",
}
DRAFT = f'# Crossing\n\nAs [[Ferry]] says, "{WRONG}".\n\nSee [[Bread]] and [[Chain]].\n'


def open_writing(box, page):
    daemon = visit(box, page)
    page.keyboard.press("3")
    return daemon


def row(page, title):
    return page.locator(".project li:visible", has=page.locator(".actions"), has_text=title)


def press(scope, name):
    """As a person does: not while the page still guards against the second half of a double click."""
    expect(scope.page.locator(".shield, .acting")).to_have_count(0)
    scope.get_by_role("button", name=name).click()


def test_from_an_empty_vault_to_a_live_project_by_keyboard_at_300_px(box, page):
    page.set_viewport_size({"width": 300, "height": 700})
    daemon = open_writing(box, page)
    expect(page.locator(".writing")).to_contain_text(f"no notes in {box.vault}")
    box.write_all({**CLIPPINGS, "Essays/Crossing.md": DRAFT, "Essays/Diary.md": PRIVATE})
    expect(page.get_by_role("radio", name="Crossing")).to_be_visible()
    assert "Diary" not in page.content()

    page.keyboard.press("Tab")
    page.keyboard.type("cross")
    expect(page.get_by_role("radio", name="Crossing")).to_be_checked()
    box.write("Shelf/New.md", "A save while the writer types.")
    expect(page.get_by_role("radio", name="Shelf")).to_be_visible()
    page.keyboard.press("Tab")
    page.keyboard.press("Tab")
    page.keyboard.type("clip")
    expect(page.get_by_role("radio", name="Clippings")).to_be_checked()
    page.keyboard.press("Enter")

    card = page.get_by_role("region", name="Crossing in Essays")
    expect(card).to_be_focused()
    expect(card.locator(".badge")).to_have_text("1 problem")
    expect(page.locator("#tabs [aria-current] .badge")).to_have_text("1")
    ours, theirs = card.locator("figure").all()
    assert 'before <mark class="">a</mark> storm' in ours.inner_html()
    assert 'the harbour before <mark class="">the</mark> storm' in theirs.inner_html()
    expect(ours.get_by_role("link", name="line 3")).to_have_attribute("href", re.compile("file=Essays%2FCrossing.md"))
    expect(theirs.get_by_role("link", name="line 3")).to_have_attribute("href", re.compile("file=Clippings%2FFerry.md"))
    expect(row(page, "Chain care").get_by_role("link", name="line 5 of the draft")).to_be_visible()
    assert page.evaluate("view.scrollWidth <= view.clientWidth")

    box.configure(http={"port": int(read_address(Home()).url.rpartition(":")[2])})
    daemon.terminate()
    daemon.wait()
    box.write("Essays/Crossing.md", DRAFT.replace(WRONG, TRUE) + "\nAnd [[Tea]].\n")
    start(box)
    expect(card).to_contain_text("Used (4 of 4)")
    expect(card.locator(".badge")).to_have_count(0)
    wait_for(lambda: "Green tea" in (box.vault / "Essays/Crossing.research.md").read_text())

    row(page, "Green tea").get_by_role("button", name="Exclude").press("Enter")
    expect(card).to_contain_text("Excluded (1)")
    expect(card.locator(":focus")).to_have_count(1)


def test_each_choice_acts_once_and_can_be_taken_back(box, page):
    box.write_all({**CLIPPINGS, "Essays/Crossing.md": DRAFT.replace(WRONG, TRUE)})
    box.run("distill", box.vault / "Essays", "--research", box.vault / "Clippings")
    open_writing(box, page)
    card, toast = page.locator(".project"), page.locator("#toast")
    card.get_by_role("button", name="Exclude").first.dblclick(delay=175)
    card.get_by_text("Include a source that amem missed").click()
    card.get_by_role("searchbox").fill("tea")
    press(row(page, "Green tea"), "Include")
    expect(card).to_contain_text("No unused source matches")
    expect(row(page, "Green tea")).to_contain_text("Included by you")
    expect(card).to_contain_text("Excluded (1)")
    expect(card.get_by_role("searchbox")).to_have_value("tea")

    press(row(page, "Green tea"), "Exclude")
    press(toast, "Undo excluding it")
    expect(toast).to_contain_text("“Green tea” is included again")
    assert "Green tea" in (box.vault / "Essays/research.md").read_text()

    press(card, "Stop")
    expect(button(page, "Start project")).to_be_visible()
    press(toast, "Undo stopping it")
    expect(card).to_contain_text("Excluded (1)")
    press(card, "Stop")
    page.get_by_text("Stopped (1)").click()
    press(page.locator(".projects"), "Resume")
    expect(row(page, "Green tea")).to_contain_text("Included by you")

    (box.vault / "Essays/research.md").write_text("Mine now.")
    expect(card).to_contain_text("rename or delete it")
    (box.vault / "Essays/research.md").unlink()
    expect(card.locator(".notice")).to_have_count(0)
    wait_for((box.vault / "Essays/research.md").exists)


def test_a_borderline_source_shows_both_passages_and_the_card_follows_the_disk(box, page):
    desk = Desk(box)
    desk.distill("Dark frames that let no light through should be melted.")
    box.write_all({**CLIPPINGS, "Other/post/p.md": "See [[Tea]]."})
    box.run("distill", box.vault / "Other/post", "--research", box.vault / "Clippings")
    open_writing(box, page)
    expect(page.get_by_role("region", name="post in Other/post/")).to_contain_text("In Other/post")
    card = page.locator(".project", has_text=str(desk.folder.parent))
    expect(row(page, COMB).locator("figure")).to_have_text(
        [re.compile("draft, line 1Dark frames that"), re.compile(r"source, lines? \d.*light", re.S)]
    )
    desk.put("index.yaml", "sources: [")
    expect(card).to_contain_text("invalid YAML")
    desk.save_index()
    (box.home / "config.yaml").write_text("vault: [")
    expect(page.locator("body")).to_contain_text("config.yaml")
    box.configure()
    expect(page.locator("body")).not_to_contain_text("config.yaml")
    press(row(page, COMB), "Include")
    expect(card).to_contain_text("Used (1 of")
    moved = desk.folder.rename(desk.folder.with_name("published"))
    expect(card.get_by_role("heading", level=2)).to_have_text("published")
    expect(card).to_contain_text("Used (1 of")
    (moved / "draft.md").write_text(PRIVATE)
    expect(card).to_contain_text("1 draft here is private")
