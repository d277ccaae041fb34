"""Each route gives what its command gives."""

from pathlib import Path

import pytest

from http_stand_in import StandIn, html
from web.web_support import FENCE, FIRST_NOTES, THIRD_NOTE, THREE_NOTES, add_a_step, answer


@pytest.mark.parametrize(
    ("command", "path"),
    [
        (["status"], "/status"),
        (["recall", "renew certificate", "--limit", "3", "--graph"], "/search?q=renew+certificate&limit=3&graph=true"),
        (["recall", "证书", "--tag", "nginx"], "/search?q=证书&tag=nginx"),
        (["recall", "https", "--also", "certbot", "--also", "证书"], "/search?q=https&also=certbot&also=证书"),
        (["show", "Home server:2-4"], "/note?note=Home+server&first=2&last=4"),
        (["links", "Home server"], "/note/links?note=Home+server"),
        (["clusters", "--all"], "/clusters?all=true"),
    ],
    ids=lambda value: value[0] if isinstance(value, list) else "",
)
def test_an_answer_equals_the_commands_json(box, api, command, path):
    box.copy_sample()
    box.run("sync")
    assert box.json(*command) == answer(api.get(path))


def test_a_call_sees_the_disk_as_it_is_unless_it_trusts_the_watcher(box, api):
    box.write("Plans.md", "# Plans\n\nBuy a kayak.\n")
    assert len(answer(api.get("/search?q=kayak&fresh=false"))["results"]) == 1
    box.write("Trip.md", "# Trip\n")
    answer(api.get("/note?note=Trip&fresh=false"), 404)
    answer(api.get("/note?note=Trip"))
    box.write("Plans.md", "---\namem: private\n---\n# Plans\n\nBuy a kayak.\n")
    assert answer(api.get("/search?q=kayak"))["results"] == []
    assert "kayak" not in str(answer(api.get("/note?note=Plans"), 404))


def test_a_neighbourhood_follows_links_both_ways(box, api):
    private = "---\namem: private\ntitle: Hidden title\n---\n[[E]]"
    box.write_all(
        {"A.md": "[[B]] [[P]]", "B.md": "[[C]]", "C.md": "[[A]]", "D.md": "[[C]]", "E.md": "", "P.md": private}
    )

    def around(query):
        found = answer(api.get(f"/note/neighbourhood?note=A&{query}"))
        assert "Hidden" not in str(found)
        nodes = " ".join(f"{node['path'][0]}{node['depth']}" for node in found["nodes"])
        return nodes, " ".join(source[0] + target[0] for source, target in found["edges"])

    assert around("hops=1") == ("A0 B1 C1 P1", "AB AP BC CA")
    assert around("hops=3") == ("A0 B1 C1 P1 D2", "AB AP BC CA DC")
    assert around("hops=3&limit=2") == ("A0 B1", "AB")


def test_a_skills_life(box, api):
    box.write_all(THREE_NOTES)
    [suggestion] = answer(api.get("/suggestions"))["suggestions"]
    skill = f"/skills/{suggestion['slug']}"
    assert set(suggestion["notes"]) == {*FIRST_NOTES, THIRD_NOTE}
    answer(api.post(f"{skill}/dismiss"))
    assert answer(api.get("/suggestions"))["dismissed"] == [suggestion["slug"]]
    answer(api.post(f"{skill}/undo"))

    first = answer(api.get(skill))
    answer(api.post(f"{skill}/approve", json={}), 422)
    file = Path(answer(api.post(f"{skill}/approve", json={"hash": first["hash"]}))["path"])
    assert file == box.claude / "skills" / suggestion["slug"] / "SKILL.md"
    original = file.read_text()
    assert answer(api.get("/skills"))["budget"]["skills"] == 1

    add_a_step(box)
    answer(api.post(f"{skill}/approve", json={"hash": first["hash"]}), 409)
    assert file.read_text() == original
    update = answer(api.get(skill))
    assert any(line.startswith("+") and "vacuumdb" in line for line in update["diff"].splitlines())
    assert answer(api.post(f"{skill}/approve", json={"hash": update["hash"]}))["status"] == "updated"
    answer(api.post(f"{skill}/undo"))
    assert file.read_text() == original
    answer(api.post(f"{skill}/remove"))
    assert not file.exists()
    kinds = {event["kind"] for event in answer(api.get("/events?after=0"))["events"]}
    assert {"suggestion", "update_waiting"} <= kinds


def test_drafting_never_installs(box, api):
    box.write_all(THREE_NOTES)
    made = answer(api.post("/drafts", json={"targets": ["Ops"]}))
    assert made["status"] == "draft"
    assert Path(made["path"]).is_relative_to(box.vault / "amem")
    assert not box.claude.exists()


def test_distill_reaches_a_content_folder_outside_the_vault(box, api):
    box.copy_sample()
    writing = (box.vault / "Writing").rename(box.root / "Writing")
    box.configure(content=[str(writing)])
    report = answer(api.post("/distill", json={"content": [str(writing / "backup-essay")]}))
    assert report["used"][0]["title"] in (writing / "backup-essay/research.md").read_text()
    assert "research_written" in [event["kind"] for event in answer(api.get("/events?after=0"))["events"]]
    [project] = answer(api.get("/projects"))["projects"]
    decision = {"source": report["used"][0]["id"], "decision": "exclude"}
    after = answer(api.post(f"/projects/{project['id']}/sources", json=decision))["report"]
    assert [source["id"] for source in after["excluded"]] == [decision["source"]]


def test_pour(box, api):
    box.copy_sample()
    poured = answer(api.post("/pour", json={"topic": "photo library database", "sources": True}))
    assert "[Entry " in poured["markdown"]
    assert poured["markdown"] == box.json("pour", "photo library database", "--sources")["markdown"]


def test_capture_takes_only_addresses_that_are_public_or_allowed(box, api):
    paragraphs = (
        "<p>Sourdough rises slowly in a cold kitchen, so mix the dough in the evening and leave it until morning.</p>"
        "<p>Feed the starter twice on the day before. It is ready when a spoonful of it floats in a glass of water.</p>"
        '<p><img src="data:image/png;base64,AAAA" alt="The crumb"></p>'
        "<p>Bake in a covered pot for twenty minutes, then take off the lid and wait until the crust is deep brown.</p>"
        "<p>Let the loaf rest for an hour before you cut it, or the crumb will be wet and stick to the knife.</p>"
    )
    with StandIn() as site:
        FENCE.ports.add(site.port)
        url = site.route("/bread", html(f"<html><title>Bread</title><body><article>{paragraphs}</article></html>"))
        answer(api.post("/capture", json={"url": url}), 403)
        assert site.requests == []
        box.configure(network={"allow_private_hosts": [site.host]})
        captured = answer(api.post("/capture", json={"url": url, "tags": ["baking"]}))
        answer(api.post("/capture", json={"url": site.url("/gone")}), 424)
        url = site.route("/again", html(f"<title>Again</title><body>{paragraphs}<footer>Ask the baker</footer>"))
        whole = answer(api.post("/capture", json={"url": url, "whole": True}))
    assert "Ask the baker" in (box.vault / whole["path"]).read_text()
    assert captured["lost"] == [{"kind": "image", "what": "The crumb"}]
    assert "cold kitchen" in (box.vault / captured["path"]).read_text()
    answer(api.post("/capture", json={"url": str(box.home / "http.token")}), 422)


def test_a_missing_vault_is_reported_and_not_an_error_of_the_server(box, api):
    box.write("A.md", "# A\n")
    answer(api.get("/note?note=A"))
    box.vault.rename(box.root / "away")
    assert answer(api.get("/note?note=A"))["stale"] is True
    assert answer(api.get("/status"))["vault_available"] is False
    assert "missing" in answer(api.post("/skills/x/dismiss"), 503)["error"]
