"""Fetching, against servers that these tests start on loopback."""

import gzip
import itertools
import time
import tracemalloc
import zlib
from email.utils import formatdate

import pytest

from amem.net import fetch as fetching
from amem.net import transport
from amem.net.errors import BadStatus, OverLimit, Unreachable, UrlRefused
from amem.net.fetch import HttpReply, check_url, fetch
from amem.settings.config import NetworkSettings
from http_stand_in import Answer, StandIn, html, redirect

PLAIN = NetworkSettings()


@pytest.fixture
def site():
    with StandIn() as server:
        server.route("/page", html("<p>café</p>"))
        yield server


@pytest.fixture
def other():
    with StandIn() as server:
        server.route("/page", html("other"))
        yield server


def test_a_typed_url_may_be_local(site):
    reply = fetch(site.route("/old", redirect("/page")), PLAIN, typed=True)
    assert (reply.url, reply.media_type, reply.body.decode()) == (site.url("/page"), "text/html", "<p>café</p>")


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "127.1", "2130706433", "[::ffff:127.0.0.1]"])
def test_any_other_url_may_not(site, host):
    for attempt in (fetch, check_url):
        with pytest.raises(UrlRefused, match="allow_private_hosts"):
            attempt(f"http://{host}:{site.port}/page", PLAIN)
    assert site.requests == []


def test_a_name_is_judged_by_its_addresses_and_looked_up_once(site, monkeypatch):
    asked = []
    monkeypatch.setattr(transport, "resolve", lambda host, *_: asked.append(host) or ["127.0.0.1"])
    url = f"http://pages.test:{site.port}/page"
    with pytest.raises(UrlRefused):
        fetch(url, PLAIN)
    assert site.requests == []
    assert fetch(url, NetworkSettings(allow_private_hosts=("pages.test",))).status == 200
    assert asked == ["pages.test"] * 2
    assert site.requests[0].headers["host"] == f"pages.test:{site.port}"


def test_every_redirect_is_checked(site, other):
    settings = NetworkSettings(allow_private_hosts=(site.host,))
    check_url(site.url("/page"), settings)
    with pytest.raises(UrlRefused):
        fetch(site.route("/out", redirect(other.url("/page"))), settings)
    with pytest.raises(UrlRefused):
        fetch(site.route("/named", redirect(f"http://localhost:{other.port}/page")), PLAIN, typed=True)
    with pytest.raises(UrlRefused, match="redirects to something that is not a web address"):
        fetch(site.route("/file", redirect("file:///page.html")), settings)
    assert other.requests == []


def test_a_typed_url_that_began_in_public_stays_there(site, monkeypatch):
    monkeypatch.setattr(fetching, "is_public_address", lambda _: True)
    with pytest.raises(UrlRefused):
        fetch(site.route("/old", redirect("/page")), PLAIN, typed=True)
    assert [request.path for request in site.requests] == ["/old"]


@pytest.mark.parametrize(
    "url", ["", "page.html", "file:///page.html", "http://", "http://[", "http://a:99999/", "http://\0"]
)
def test_only_web_addresses(url):
    with pytest.raises(UrlRefused, match="not a web address"):
        fetch(url, PLAIN, typed=True)


def test_keys_stay_with_their_origin_and_out_of_messages(site, other):
    fetch(site.route("/out", redirect(other.url("/page"))), PLAIN, typed=True, headers={"X-Token": "hush"})
    assert site.requests[0].headers["x-token"] == "hush"
    assert "x-token" not in other.requests[0].headers
    with pytest.raises(BadStatus, match="404 Not Found") as caught:
        fetch(f"http://me:hush@{site.host}/gone", PLAIN, typed=True, params={"key": "hush"})
    assert "hush" not in str(caught.value)
    assert site.requests[-1].headers["authorization"] == "Basic bWU6aHVzaA=="
    with pytest.raises(UrlRefused) as refused:
        fetch(site.url("/page"), PLAIN, typed=True, headers={"X-Token": "hush\n"})
    assert "hush" not in str(refused.value)


def test_cookies_last_through_the_redirects_of_one_fetch(site):
    fetch(site.route("/in", Answer(status=302, headers={"Location": "/page", "Set-Cookie": "a=1"})), PLAIN, typed=True)
    assert site.requests[-1].headers["cookie"] == "a=1"


def test_redirect_limit(site):
    with pytest.raises(OverLimit, match="more than 3 times"):
        fetch(site.route("/loop", redirect("/loop")), NetworkSettings(max_redirects=3), typed=True)
    assert len(site.requests) == 4


def test_size_limit_counts_what_is_decompressed(site):
    small = NetworkSettings(max_megabytes=0.5)
    packed = Answer(gzip.compress(bytes(40 * 2**20)), headers={"Content-Encoding": "gzip"})
    for answer in (Answer(bytes(2**20)), Answer(itertools.repeat(bytes(8192))), packed):
        tracemalloc.start()
        with pytest.raises(OverLimit, match=r"0\.5 MB"):
            fetch(site.route("/big", answer), small, typed=True)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert peak < 8 * 2**20


def test_compressed_replies(site):
    text = b"words " * 50_000
    for coding, body in [("gzip", gzip.compress(text[:9]) + gzip.compress(text[9:])), ("deflate", zlib.compress(text))]:
        url = site.route("/z", Answer(body, headers={"Content-Encoding": coding}))
        assert fetch(url, PLAIN, typed=True).body == text
    with pytest.raises(Unreachable, match="incomplete"):
        fetch(
            site.route("/z", Answer(gzip.compress(text)[:99], headers={"Content-Encoding": "gzip"})), PLAIN, typed=True
        )


def test_the_time_limit_is_for_the_whole_fetch(site):
    def drip():
        while True:
            time.sleep(0.02)
            yield b"."

    with pytest.raises(OverLimit, match=r"longer than 0\.3 s"):
        fetch(site.route("/slow", Answer(drip())), NetworkSettings(timeout_seconds=0.3), typed=True)


def test_a_reply_that_breaks_off(site):
    with pytest.raises(Unreachable):
        fetch(site.route("/cut", Answer(b"half", headers={"Content-Length": "99"})), PLAIN, typed=True)


def test_retry_after():
    def seconds(value):
        return HttpReply("", 429, {"retry-after": value}, b"").retry_after

    assert (seconds("7"), seconds("soon"), seconds("-1"), seconds(formatdate(0, usegmt=True))) == (7, None, None, 0)
    assert 3000 < seconds(formatdate(time.time() + 3600, usegmt=True)) <= 3600
