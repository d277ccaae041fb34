"""The installed plugin in Chromium, against the real daemon. Obsidian and Node's modules are stand-ins."""

import hashlib
import hmac
import json
import os
import re
import sys
from pathlib import Path

import httpx2
from playwright.sync_api import expect

from http_stand_in import Answer, as_json, html

WINDOW = """<!doctype html><meta charset="utf-8"><style>.amem-pane { height: 700px }</style>
<body class="theme-dark"><div id="status"></div><div id="notices"></div><div id="modal"></div>
<div id="amem-side"></div><div id="amem-review"></div><script src="/obsidian.js"></script>"""
# Only app://obsidian.md may frame the page, and Chromium has no such scheme.
DAEMON = """
import sys
from amem.cli.main import main
from amem.web import guard
ours, theirs = guard.OBSIDIAN_ORIGIN.encode(), sys.argv[1].encode()
guard._SAFETY_HEADERS[:] = [(name, value.replace(ours, theirs)) for name, value in guard._SAFETY_HEADERS]
main(["run"])
"""
expect.set_options(timeout=60_000)


class Obsidian:
    def __init__(self, box, page, site):
        self.box, self.page, self.site = box, page, site
        self.status, self.notices, self.modal, self.side, self.pane = (
            page.locator(f"#{name}") for name in ("status", "notices", "modal", "amem-side", "amem-review")
        )
        self.review = page.frame_locator("iframe")
        (box.root / "Vault link").symlink_to(box.vault)
        self._system = system_calls(box.root / "Vault link")
        script = Path(__file__).with_name("obsidian_stand_in.js").read_text("utf-8")
        site.route("/obsidian.js", Answer(script, content_type="text/javascript"))
        site.route("/system", self._answer)
        page.goto(site.route("/", html(WINDOW)))

    def _answer(self, request):
        name, *values = json.loads(request.body)
        try:
            return as_json(self._system[name](*values))
        except (OSError, httpx2.TransportError) as error:
            return Answer(repr(error), 500)

    def start_daemon(self):
        daemon = self.box.start_daemon([sys.executable, "-c", DAEMON, self.site.url()])
        expect(self.status).to_have_attribute("title", "Open the review pane")
        return daemon

    def do(self, action, *values):
        return self.page.evaluate(f"(values) => {action}(...values)", values)

    def command(self, name, note=None):
        if note:
            self.do("activate", note)
        return self.do("command", name)

    def recall(self, query):
        self.command("recall")
        self.modal.locator("input").fill(query)

    def shows(self, section, item):
        """Waits until the pane has the page, at that place."""
        expect(self.pane.locator("iframe")).to_have_attribute("src", re.compile(f"&section={section}&item={item}$"))
        expect(self.review.locator("#live")).to_have_text("Live")
        expect(self.review.locator("#tabs [aria-current=page]")).to_contain_text(section, ignore_case=True)

    def opens(self, link):
        """Clicks it, and returns the note that opens and its line, counted from 1."""
        self.page.evaluate("opened.length = 0")
        link.click()
        self.page.wait_for_function("opened.length", polling=50)
        [[path, line]] = self.page.evaluate("opened")
        return path, line + 1


def system_calls(vault):
    def paths(is_wanted):
        found = (path.relative_to(vault) for path in vault.rglob("*") if is_wanted(path))
        return [str(path) for path in found if not str(path).startswith(".")]

    return {
        "vault": lambda: str(vault),
        "files": lambda: paths(Path.is_file),
        "folders": lambda: paths(Path.is_dir),
        "plugin": lambda name: (vault / ".obsidian/plugins/amem" / name).read_text("utf-8"),
        "request": request_url,
        "home": lambda: str(Path.home()),
        "read": lambda path, encoding: Path(path).read_text(encoding),
        "list": os.listdir,
        "realpath": lambda path: os.path.realpath(path, strict=True),
        "join": lambda *parts: os.path.normpath("/".join(parts)),
        "relative": lambda start, path: os.path.relpath(path, start),
        "sha256": lambda text: hashlib.sha256(text.encode()).hexdigest(),
        "hmac": lambda text, key: hmac.new(key.encode(), text.encode(), "sha256").hexdigest(),
    }


def request_url(request):
    assert request["url"].startswith("http://127.0.0.1:")
    headers = {**request.get("headers", {}), "Content-Type": request.get("contentType", "text/plain")}
    with httpx2.Client(headers=headers, trust_env=False, timeout=120) as client:
        response = client.request(request.get("method", "GET"), request["url"], content=request.get("body"))
    return {"status": response.status_code, "text": response.text}
