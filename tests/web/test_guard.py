"""What the API refuses."""

import re

import pytest
from loguru import logger

from amem.web.guard import MAX_BODY_BYTES
from web.web_support import answer


def test_every_call_needs_the_token(api):
    paths = answer(api.get("/openapi.json"))["paths"]
    del paths["/v1/challenge"]
    calls = [(method, re.sub(r"\{\w+\}", "x", path)) for path, methods in paths.items() for method in methods]
    assert len(calls) > 15
    token = api.headers.pop("Authorization").removeprefix("Bearer ")
    for method, path in [*calls, ("get", "/v1/openapi.json")]:
        for offered in ({}, {"Authorization": "Bearer wrong"}, {"Authorization": f"Basic {token}"}):
            response = api.request(method, path.removeprefix("/v1"), headers=offered, params={"token": token})
            assert "http.token" in answer(response, 401)["advice"]
    answer(api.get("/events", headers={"Authorization": b"Bearer \xe9"}), 401)
    answer(api.get("/events", headers={"Authorization": f"bearer {token}"}))


@pytest.mark.parametrize("header", ["Host", "Origin"])
def test_foreign_hosts_and_origins_are_refused_even_with_the_token(api, server, header):
    port, scheme = api.base_url.port, "http://" if header == "Origin" else ""
    for name in (f"other.test:{port}", f"127.0.0.1.other.test:{port}", f"127.0.0.1:{port + 1}", "localhost"):
        for url in ("/events", f"{server.url}/"):
            assert header in answer(api.get(url, headers={header: scheme + name}), 403)["error"]
    answer(api.get("/events", headers={header: "null"}), 403)
    answer(api.get("/events", headers={header: f"{scheme}localhost:{port}"}))


def test_obsidian_may_call_but_no_page_is_granted_cors(api):
    response = api.get("/events", headers={"Origin": "app://obsidian.md"})
    assert response.status_code == 200
    assert "access-control-allow-origin" not in response.headers


def test_an_oversized_body_is_refused_with_or_without_a_length(api):
    body = b" " * (MAX_BODY_BYTES + 1)
    for content in (body, iter([body[:1000], body[1000:]])):
        assert "1 MB" in answer(api.post("/drafts", content=content), 413)["error"]
    answer(api.post("/drafts", content=body[1:], headers={"Content-Type": "application/json"}), 422)


def test_paths_outside_the_vault_are_refused(box, api):
    outside = box.root / "outside" / "Plans.md"
    outside.parent.mkdir()
    outside.write_text("# Plans\n\nNot for the API.\n")
    box.write("Inside.md", "# Inside\n")
    for path in (str(outside), "../outside/Plans.md", f"{box.vault}/../outside/Plans.md", str(box.root / "missing")):
        for response in (
            *(api.get(route, params={"note": path}) for route in ("/note", "/note/links", "/note/neighbourhood")),
            api.post("/drafts", json={"targets": [path]}),
            api.post("/distill", json={"content": [path]}),
            api.post("/distill", json={"content": ["Inside.md"], "research": path}),
        ):
            assert "outside the vault" in answer(response, 403)["error"]
    (box.vault / "Link").symlink_to(outside.parent)
    answer(api.post("/distill", json={"content": ["Link"]}), 403)
    assert list(outside.parent.iterdir()) == [outside]
    assert answer(api.get("/note", params={"note": str(box.vault / "Inside.md")}))["path"] == "Inside.md"


@pytest.mark.parametrize(
    "content",
    [
        b"{",
        b"\xff\xfe\x00",
        b"[" * 100_000,
        b'{"targets": ["\\ud800"]}',
        b'{"targets": ["a\\u0000"]}',
        b'{"target": "a"}',
    ],
    ids=["cut", "binary", "deep", "surrogate", "nul", "misspelt"],
)
def test_a_malformed_body_gets_a_reason(api, content):
    response = api.post("/drafts", content=content, headers={"Content-Type": "application/json"})
    assert response.status_code in (400, 422)
    assert set(response.json()) == {"error", "advice"}


def test_only_the_pages_own_files_are_served(api, server):
    page = api.get(f"{server.url}/")
    assert "default-src 'none'; script-src 'self'" in page.headers["content-security-policy"]
    assert "unsafe" not in page.headers["content-security-policy"]
    for path in ("/static/%2e%2e/guard.py", "/static/", "/docs", "/v1/nothing"):
        answer(api.get(server.url + path), 404)


def test_a_bug_is_logged_by_place_without_its_message(box, api, monkeypatch):
    text = "words of a note"

    def broken(*_):
        raise KeyError(text)

    monkeypatch.setattr("amem.vault.views.note_links", broken)
    logged = []
    sink = logger.add(logged.append)
    response = api.get("/note/links", params={"note": "x"})
    logger.remove(sink)
    assert "KeyError" in answer(response, 500)["error"]
    assert "in broken" in logged[0]
    assert text not in response.text + logged[0]
