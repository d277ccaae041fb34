"""The messages between the pane and the page, and the page's links to Obsidian."""

from urllib.parse import unquote, urlsplit

import pytest
from playwright.sync_api import expect

from web.page_support import visit
from web.web_support import THIRD_NOTE, THIRD_TEXT, TWO_NOTES, answer, client

pytestmark = pytest.mark.needs("chromium")


def test_messages_go_both_ways_in_any_window(box, obsidian):
    box.write_all({**TWO_NOTES, "Ops/Cafe\u0301\u00a0#2 & dump.md": THIRD_TEXT})
    box.run("sync")
    obsidian.start_daemon()
    obsidian.status.click()
    page = obsidian.page

    def exchange(window, theme):
        review = window.frame_locator("iframe")
        expect(review.locator("#live")).to_have_text("Live")
        obsidian.do("switchTheme")
        expect(review.locator("html")).to_have_attribute("data-theme", theme)
        link = review.locator("a[href*='%232']:not(svg a):visible").first
        assert obsidian.opens(link)[0] == "Ops/Café #2 & dump.md"

    exchange(page, "light")
    # Dragged within its window, the frame loads its used link again. Here it has lost its token too.
    used_link = obsidian.pane.locator("iframe").get_attribute("src")
    page.frames[1].evaluate("sessionStorage.clear()")
    page.evaluate("movePane(window)")
    expect(page.locator("iframe")).not_to_have_attribute("src", used_link)
    exchange(page, "dark")

    with page.expect_popup() as popup:
        page.evaluate("movePane(open('about:blank'))")
    expect(popup.value.locator("iframe")).to_be_visible()
    exchange(popup.value, "light")
    page.evaluate("movePane(window)")
    exchange(page, "dark")

    # Only the page is listened to, and a note that is open gets no second tab.
    page.evaluate("postMessage({open: 'Databases.md'}, '*')")
    page.frames[1].evaluate("parent.postMessage({open: 'Gone.md'}, '*')")
    expect(obsidian.notices).to_contain_text("Gone.md is not in this vault.")
    assert page.evaluate("app.workspace.getLeavesOfType('markdown').length") == 1


def as_obsidian_reads(uri):
    """By its help page on URIs: `+` is no space, and `.md` is optional."""
    parts = urlsplit(uri)
    assert (parts.scheme, parts.fragment) == ("obsidian", "")
    values = dict(map(unquote, pair.split("=")) for pair in parts.query.split("&"))
    return parts.netloc, {name: value.removesuffix(".md") for name, value in values.items()}


def test_links_name_the_vault_and_the_file_as_obsidian_knows_them(box, page):
    vault = "Études & co #1"
    box.vault = box.vault.rename(box.root / vault)
    box.configure(vault=str(box.vault))
    links = {
        THIRD_NOTE: ("open", {"file": THIRD_NOTE.removesuffix(".md")}),
        "Q&A/a=b + 50% (more?).md": ("open", {"file": "Q&A/a=b + 50% (more?)"}),
        "E\u0301te\u0301/Oui\u00a0ou non\u202f!.md": ("open", {"file": "Été/Oui ou non !"}),
        "C# notes.md": ("search", {"query": 'path:"C# notes.md"'}),
    }
    box.write_all(dict.fromkeys(links, "Some words.\n"))
    visit(box, page)
    with client() as api:
        for path, (action, values) in links.items():
            on_page = page.evaluate("async (path) => (await import('/static/host.js')).noteUrl(path)", path)
            for uri in (on_page, answer(api.get("/note", params={"note": path}))["link"]):
                assert as_obsidian_reads(uri) == (action, {"vault": vault, **values})
