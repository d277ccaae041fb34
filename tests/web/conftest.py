import pytest
from playwright.sync_api import sync_playwright

from amem.home.home import Home
from amem.web.server import start_server
from web.web_support import FENCE, client, launch_chromium


@pytest.fixture
def server(box):
    server = start_server(Home())
    yield server
    server.stop()


@pytest.fixture
def api(server, monkeypatch):
    """The real server in this process, which can reach nothing but that server."""
    with client() as api, FENCE.around(monkeypatch, api.base_url.port):
        yield api


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield launch_chromium(playwright)


@pytest.fixture
def page(browser):
    """Fails the test on a script error, a breach of the content security policy, or a request to another host."""
    page = browser.new_page(viewport={"width": 1400, "height": 900})
    page.set_default_timeout(60_000)
    faults = []
    page.on("pageerror", faults.append)
    page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
    page.on("request", lambda request: request.url.startswith("http://127.0.0.1:") or faults.append(request.url))
    yield page
    page.close()
    assert faults == []
