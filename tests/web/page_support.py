"""What the tests of the review page share."""

import time

from playwright.sync_api import expect

from amem.home.home import Home
from amem.web.address import read_address
from support import wait_for

expect.set_options(timeout=60_000)


def start(box):
    daemon = box.start_daemon()
    wait_for(lambda: read_address(Home()))
    return daemon


def visit(box, page):
    daemon = start(box)
    page.goto(box.json("ui")["url"])
    expect(page.locator("#live")).to_have_text("Live")
    return daemon


def installed(box):
    return sorted(box.claude.glob("skills/*/SKILL.md"))


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def fill_vault(box, page, notes):
    """Opens the page on an empty vault, and then saves the notes."""
    daemon = visit(box, page)
    expect(page.get_by_role("heading", name="Your vault is empty")).to_be_visible()
    box.write_all(notes)
    settle(box, page)
    return daemon


def settle(box, page):
    """Waits until the page shows the last of the drafts that a burst of saves gives."""
    box.run("sync")
    page.reload()
    expect(page.locator("#live")).to_have_text("Live")


def click_twice(page, control, once):
    """The second click comes at the same place, `once` the page has drawn what the first did."""
    control.hover()
    # It has no box at the moment when a refresh draws it anew.
    place = wait_for(control.bounding_box)
    middle = place["x"] + place["width"] / 2, place["y"] + place["height"] / 2
    # The page's clock stands still, so that a busy machine cannot turn a double click into two clicks.
    page.clock.install()
    page.clock.pause_at(time.time() + 60)
    page.mouse.click(*middle)
    once()
    page.mouse.click(*middle)
    page.clock.resume()
    expect(page.locator(".shield")).to_have_count(0)


def restart(box, page, daemon):
    box.configure(http={"port": int(read_address(Home()).url.rpartition(":")[2])})
    daemon.terminate()
    expect(page.locator("#live")).to_have_text("Offline")
    daemon.wait()
    start(box)
    expect(page.locator("#live")).to_have_text("Live")
