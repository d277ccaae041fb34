"""Starting, finding and stopping the server."""

import socket
import subprocess
import sys

import httpx2
import pytest

from amem.home.home import Home
from amem.web.address import address_file, read_address, read_token, token_file
from amem.web.server import start_server, usual_port
from support import wait_for
from web.web_support import answer, client


def test_address_and_token_are_in_the_home_for_its_owner_alone(box, server):
    home = Home()
    address = read_address(home)
    assert (address.url, address.vault, address.problem) == (server.url, str(box.vault), None)
    assert server.url.startswith("http://127.0.0.1:")
    assert token_file(home).stat().st_mode & 0o777 == 0o600
    assert read_token(home) not in address_file(home).read_text()
    server.stop()
    assert not address_file(home).exists()


def test_a_restart_keeps_port_and_token(server):
    home = Home()
    token = read_token(home)
    with client() as api:
        answer(api.get("/events"))
        server.stop()
        again = start_server(home)
        try:
            assert again.url == server.url or str(usual_port(home)) not in server.url
            assert read_token(home) == token
        finally:
            again.stop()


@pytest.mark.parametrize("damage", [lambda file: file.chmod(0o644), lambda file: file.write_text("")])
def test_an_exposed_or_empty_token_is_replaced(server, damage):
    home = Home()
    before = read_token(home)
    server.stop()
    damage(token_file(home))
    start_server(home).stop()
    assert read_token(home) not in (before, None)
    assert token_file(home).stat().st_mode & 0o777 == 0o600


def test_the_usual_port_gives_way_without_a_word(box, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        monkeypatch.setattr("amem.web.server.usual_port", lambda _: port)
        server = start_server(Home())
        server.stop()
    assert server.problem is None
    assert server.url != f"http://127.0.0.1:{port}"


def test_a_taken_port_is_reported_and_the_watcher_carries_on(box):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        box.configure(http={"port": port})
        box.start_daemon()
        with client() as api:
            box.write("New.md", "# New\n")
            wait_for(lambda: answer(api.get("/status"))["notes"] == 1)
        assert f"Port {port} is taken" in box.run("status").stdout
        assert f"Port {port} is taken" in (box.root / "daemon.log").read_text()


def test_a_killed_daemon_is_not_taken_for_running(box):
    daemon = box.start_daemon()
    wait_for(lambda: read_address(Home()))
    daemon.kill()
    daemon.wait()
    assert address_file(Home()).exists()
    assert read_address(Home()) is None
    assert "amem run" in box.run("ui", code=1).stderr


def test_it_can_be_switched_off(box):
    box.configure(http={"enabled": False})
    server = start_server(Home())
    server.stop()
    assert (server.url, server.problem, read_address(Home())) == (None, None, None)
    assert "http.enabled" in box.run("ui", code=1).stderr


def test_an_impossible_port_is_a_config_error(box):
    box.configure(http={"port": 70000})
    assert "65535" in box.run("ui", code=1).stderr


def test_stopping_ends_open_streams(server, api):
    with api.stream("GET", "/events/stream") as stream:
        lines = stream.iter_lines()
        assert next(lines) == ": waiting"
        server.stop()
        assert read_address(Home()) is None
        assert list(lines) == [""]


def test_the_framework_loads_at_the_first_call_and_heavy_features_not_even_then(box):
    script = """
import sys
from amem.home.home import Home
from amem.web.page_link import page_link
from amem.web.server import start_server
def loaded(): print(*sorted({"fastapi", "uvicorn", "numpy", "trafilatura", "networkx"} & set(sys.modules)))
server = start_server(Home()); loaded(); page_link(Home()); loaded(); server.stop()
"""
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert result.stdout == "\nfastapi uvicorn\n"


def test_ui_opens_a_link_that_works_once_and_holds_no_token(box, server, monkeypatch):
    opened = []
    monkeypatch.setattr("webbrowser.open", opened.append)
    printed = box.run("ui").stdout
    box.run("ui", "--no-open")
    [link] = opened
    assert link in printed
    assert read_token(Home()) not in printed
    headers = {"Authorization": f"Bearer {link.partition('#ticket=')[2]}"}
    with httpx2.Client(base_url=f"{server.url}/v1", headers=headers, trust_env=False) as browser:
        answer(browser.get("/status"), 401)
        assert answer(browser.post("/session")) == {"token": read_token(Home())}
        answer(browser.post("/session"), 401)


def test_a_ticket_expires(api, monkeypatch):
    monkeypatch.setattr("amem.web.context.TICKET_SECONDS", -1)
    ticket = answer(api.post("/tickets"))["url"].partition("#ticket=")[2]
    answer(api.post("/session", headers={"Authorization": f"Bearer {ticket}"}), 401)
