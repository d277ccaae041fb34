"""What the tests of the review page share."""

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
