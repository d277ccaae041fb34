"""What yt-dlp may reach on behalf of an agent."""

import dataclasses

import pytest
from yt_dlp import YoutubeDL
from yt_dlp.networking import Request
from yt_dlp.networking.exceptions import HTTPError

from amem.capture.capture import capture
from amem.capture.video_site import WebVideo, open_checked
from amem.errors import AmemError
from amem.settings.config import NetworkSettings
from capture.capture_samples import WEBVTT, make_video, read_note
from http_stand_in import Answer, StandIn, html, redirect


@pytest.fixture
def video_site(box, site, monkeypatch):
    """The loopback server takes a video site's place, with the extractor for plain players."""
    options = WebVideo._options
    monkeypatch.setattr("amem.capture.from_web.is_video_page", lambda url: True)
    monkeypatch.setattr(WebVideo, "_options", lambda self, known: options(self, False))
    box.configure(network={"allow_private_hosts": [site.host]})
    site.route("/v.mp4", Answer(make_video(box.root / "v.mp4").read_bytes(), content_type="video/mp4"))
    return site.route("/watch", html('<video><source src="/v.mp4"><track kind="subtitles" src="/v.vtt"></video>'))


@pytest.mark.needs("ffmpeg")
def test_an_agent_captures_from_a_video_site(box, site, video_site):
    site.route("/v.vtt", redirect(site.route("/moved.vtt", Answer(WEBVTT))))
    done = capture(box.open(), video_site, typed_by_user=False)
    assert len(done.attachments) == 3
    assert "renew the certificate" in read_note(box, {"path": done.path}).body


@pytest.mark.needs("ffmpeg")
def test_a_video_site_cannot_redirect_an_agent_to_a_local_address(box, site, video_site):
    with StandIn() as other:
        site.route("/v.vtt", redirect(other.route("/inner.vtt", Answer(WEBVTT))))
        with pytest.raises(AmemError, match="local or private"):
            capture(box.open(), video_site, typed_by_user=False)
        assert other.requests == []


def test_posts_cookies_errors_and_limits(site):
    limits = NetworkSettings(allow_private_hosts=(site.host,))
    with YoutubeDL({"cachedir": False}) as downloader:
        open_checked(downloader, site.route("/in", Answer(headers={"Set-Cookie": "seen=1"})), limits)
        api = site.route("/api", Answer("x" * 2000))
        assert open_checked(downloader, Request(api, b"{}", {"X-Client": "7"}), limits).read() == b"x" * 2000
        sent = site.requests[-1]
        assert (sent.method, sent.body) == ("POST", b"{}")
        assert (sent.headers["cookie"], sent.headers["x-client"]) == ("seen=1", "7")
        with pytest.raises(HTTPError, match="403"):
            open_checked(downloader, site.route("/no", Answer(status=403)), limits)
        with pytest.raises(AmemError, match="redirects"):
            open_checked(downloader, site.route("/loop", redirect("/loop")), limits)
        with pytest.raises(AmemError, match="larger"):
            open_checked(downloader, api, dataclasses.replace(limits, max_megabytes=0.001))


def test_a_redirect_to_another_site_keeps_plain_headers_and_drops_the_login_and_the_post(site):
    with StandIn() as other, YoutubeDL({"cachedir": False}) as downloader:
        url = site.route("/out", redirect(other.route("/in", Answer("x"))))
        request = Request(url, b"{}", {"range": "bytes=0-", "authorization": "Bearer hush"})
        open_checked(downloader, request, NetworkSettings(allow_private_hosts=(site.host, other.host)))
        [sent] = other.requests
    assert site.requests[0].headers["authorization"] == "Bearer hush"
    assert (sent.method, sent.headers["range"], sent.headers.get("authorization")) == ("GET", "bytes=0-", None)
