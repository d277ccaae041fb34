"""The plugin's commands and notices, and whom it trusts with the token."""

import json
import os

import httpx2
import pytest
from playwright.sync_api import expect

from amem.home.home import Home
from amem.web.address import address_file, read_address, read_token
from http_stand_in import StandIn, as_json
from support import snapshot
from web.web_support import THIRD_NOTE, THIRD_TEXT, THREE_NOTES, TWO_NOTES, add_a_step, answer, client

pytestmark = pytest.mark.needs("chromium")


def test_it_says_that_amem_is_not_running(obsidian):
    expect(obsidian.status).to_have_text("amem: not running")
    obsidian.recall("anything")
    obsidian.command("make-skill", "A.md")
    obsidian.command("side-view")
    obsidian.status.click()
    for part in (obsidian.modal, obsidian.notices, obsidian.side, obsidian.pane):
        expect(part).to_contain_text("Start it in a terminal with: amem run")
    assert obsidian.command("make-skill", "Picture.png") is False


def test_the_token_goes_only_to_this_vaults_daemon_and_not_to_a_stranger_on_its_old_port(box, obsidian):
    box.write_all(THREE_NOTES)
    obsidian.start_daemon()
    url, token = read_address(Home()).url, read_token(Home())

    def relayed(request):
        return as_json(answer(httpx2.get(url + request.path, params=request.query, trust_env=False)))

    def recall_at(address, vault=box.vault):
        address_file(Home()).write_text(json.dumps({"url": address, "pid": os.getpid(), "vault": str(vault)}))
        obsidian.recall("postgres")
        return expect(obsidian.modal)

    with StandIn() as stranger:
        for reply in (as_json({}), as_json(None), as_json({}, 404), relayed):
            stranger.route("/v1/*", reply)
            recall_at(stranger.url()).to_contain_text("not running")
    assert {request.path for request in stranger.requests} == {"/v1/challenge"}
    assert len({request.query["nonce"] for request in stranger.requests}) == len(stranger.requests)
    assert token not in repr(stranger.requests)
    recall_at(url, vault=box.root).to_contain_text("not running")
    recall_at(url).to_contain_text(THIRD_NOTE)


def test_a_save_gives_a_notice_and_the_pane_follows_the_daemon(box, obsidian):
    box.write_all(TWO_NOTES)
    daemon = obsidian.start_daemon()
    box.write(THIRD_NOTE, THIRD_TEXT)
    expect(obsidian.notices).to_contain_text("amem suggests a skill: ")
    expect(obsidian.status).to_have_text("amem: 1 to review")
    obsidian.notices.get_by_text("Review").click()
    with client() as api:
        [suggestion] = answer(api.get("/suggestions"))["suggestions"]
        obsidian.shows("suggestions", suggestion["slug"])
        answer(api.post(f"/skills/{suggestion['slug']}/approve", json={"hash": suggestion["hash"]}))
    expect(obsidian.status).to_have_text("amem")
    add_a_step(box)
    expect(obsidian.notices).to_contain_text("amem has an update for ")
    token = read_token(Home()).encode()
    assert not any(token in content for _, content in snapshot(box.vault).values())

    daemon.terminate()
    expect(obsidian.pane).to_contain_text("not running")
    daemon.wait()
    obsidian.start_daemon()
    expect(obsidian.review.locator("#live")).to_have_text("Live")


def test_recall_and_making_a_skill(box, obsidian):
    box.copy_sample()
    # On disk the accent stands apart and the space does not break. Obsidian knows neither.
    (box.vault / "Server/Find what fills the disk.md").rename(box.vault / "Server/Disque\u00a0sature\u0301.md")
    box.run("sync")
    obsidian.start_daemon()

    obsidian.recall("focaccia on the moons of Neptune by submarine")
    expect(obsidian.modal).to_contain_text("Nothing close.")
    obsidian.modal.locator("input").fill("focaccia & dough?")
    expect(obsidian.modal).not_to_contain_text("Nothing close.")
    assert obsidian.opens(obsidian.modal.locator(".suggestion-item").first)[0] == "Notes/Overnight focaccia.md"

    obsidian.command("make-skill", "Server/Disque saturé.md")
    expect(obsidian.notices).to_contain_text("The draft is ready")
    assert obsidian.page.evaluate("saves") == 1
    [slug] = (one["slug"] for one in box.json("skills", "list")["suggestions"] if one["requested"])
    obsidian.shows("suggestions", slug)
    assert not list(box.claude.rglob("SKILL.md"))
    obsidian.command("make-skill", "Notes/Journal.md")
    expect(obsidian.notices).to_contain_text("not among the notes that amem reads")
