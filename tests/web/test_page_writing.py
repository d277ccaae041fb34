"""The review page's Writing section, in Chromium, against the real daemon."""

import pytest
from playwright.sync_api import expect

from web.page_support import button, visit

pytestmark = pytest.mark.needs("chromium")


def test_a_borderline_source_is_included_and_reset(box, page):
    box.copy_sample()
    project = box.vault / "Writing/backup-essay"
    with (project / "draft.md").open("a") as draft:
        draft.write("\nA number with no reference list is only a hint [4].\n")
    [source, *_] = box.json("distill", project)["borderline"]
    visit(box, page)
    page.keyboard.press("3")
    row = page.locator("li:visible", has_text=source["title"])
    row.get_by_role("button", name="Include").click()
    expect(page.locator("#toast")).to_contain_text("Included")
    assert source["title"] in [used["title"] for used in box.json("distill", project)["used"]]
    button(page, "Undo").click()
    row.get_by_role("button", name="Exclude").click()
    expect(page.get_by_text("Excluded (1)")).to_be_visible()
