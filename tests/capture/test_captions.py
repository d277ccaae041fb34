"""Captions as video sites offer them. yt-dlp's own extractors read a stand-in's replies, on loopback."""

import pytest
from yt_dlp import YoutubeDL
from yt_dlp.extractor.common import InfoExtractor
from yt_dlp.extractor.vimeo import VimeoIE
from yt_dlp.networking.exceptions import CertificateVerifyError

from amem.capture.transcript import preferred_language
from amem.capture.video import read_web_video
from amem.errors import AmemError
from http_stand_in import Answer

MASTER = """#EXTM3U
#EXT-X-MEDIA:TYPE=SUBTITLES,GROUP-ID="subs",NAME="English",LANGUAGE="en",URI="subs/en.m3u8"
#EXT-X-STREAM-INF:BANDWIDTH=1000,RESOLUTION=640x360,SUBTITLES="subs"
video.m3u8
"""
PLAYLIST = "#EXTM3U\n#EXT-X-TARGETDURATION:6\n#EXTINF:6,\n0.vtt\n#EXTINF:6,\n1.vtt\n#EXT-X-ENDLIST\n"
HEAD = "WEBVTT\nX-TIMESTAMP-MAP=MPEGTS:0,LOCAL:00:00:00.000\n\n"
FIRST, SECOND = "00:04.000 --> 00:07.000\nStop the server.\n\n", "00:08.000 --> 00:09.000\nRenew it.\n"
SAID = ["Stop the server.", "Renew it."]


@pytest.fixture
def said(box, site, monkeypatch):
    """What amem reads of a video, given what an extractor finds."""
    box.configure(network={"allow_private_hosts": [site.host]}, capture={"key_frames": 0})
    site.route("/en.vtt", Answer(HEAD + FIRST + SECOND))

    def said(extract, typed=False):
        monkeypatch.setattr(YoutubeDL, "extract_info", lambda client, *_, **__: {"title": "Talk", **extract(client)})
        material = read_web_video(site.url("/watch"), None, box.open().config, typed=typed, known=True)
        return [cue.text for cue in material.cues]

    return said


def vimeo(site, tracks):
    site.route("/master.m3u8", Answer(MASTER))
    site.route("/subs/en.m3u8", Answer(PLAYLIST))
    # A cue that spans two segments is in both.
    site.route("/subs/0.vtt", Answer(HEAD + FIRST))
    site.route("/subs/1.vtt", Answer(HEAD + FIRST + SECOND))
    files = {"hls": {"cdns": {"one": {"url": site.url("/master.m3u8")}}}}
    config = {"video": {"title": "Talk"}, "request": {"files": files, "text_tracks": tracks}}
    return lambda client: VimeoIE(client)._parse_config(config, "1")


def test_vimeos_plain_track_is_preferred_to_its_playlist(site, said):
    assert said(vimeo(site, [{"lang": "en", "url": site.url("/en.vtt")}])) == SAID
    assert not site.requests_to("/subs/en.m3u8")


def test_a_playlist_alone_is_read_part_by_part_behind_the_guard(site, said):
    extract = vimeo(site, [])
    assert said(extract) == SAID
    site.route("/subs/en.m3u8", Answer(f"#EXTM3U\n#EXTINF:6,\nhttp://localhost:{site.port}/en.vtt\n"))
    with pytest.raises(AmemError, match="local or private"):
        said(extract)


def youtube(site):
    return lambda _: {"subtitles": {"en": [{"ext": "vtt", "url": site.url("/en.vtt"), "impersonate": True}]}}


def test_a_track_that_needs_a_browser_is_asked_for_as_one(site, said):
    assert said(youtube(site), typed=True) == SAID
    assert "sec-ch-ua" in site.requests[0].headers


def test_a_certificate_that_yt_dlp_refuses_is_left_to_amems_own_client(site, said, monkeypatch):
    def refuse(*_):
        raise CertificateVerifyError("unable to get local issuer certificate")

    monkeypatch.setattr(YoutubeDL, "urlopen", refuse)
    assert said(youtube(site), typed=True) == SAID


@pytest.mark.parametrize(
    ("warning", "advice"),
    [
        ("There are missing subtitles languages because a PO token was not provided.", "PO token plugins"),
        ("No supported JavaScript runtime could be found.", "install Deno"),
        ("Some formats were skipped.", "has no captions"),
    ],
)
def test_withheld_captions_are_not_called_missing(said, warning, advice):
    with pytest.raises(AmemError, match=advice):
        said(lambda client: InfoExtractor(client).report_warning(warning) or {})


def test_an_empty_track_is_not_called_missing(site, said):
    site.route("/en.vtt", Answer(""))
    with pytest.raises(AmemError, match="handed over none"):
        said(youtube(site))


@pytest.mark.parametrize(
    ("wanted", "chosen"),
    [("de", "ger"), ("es", "spa"), ("ja", "jpn"), ("zh", "chi"), ("fra", "fr-CA"), ("et", "est"), ("xx fi", "fin")],
)
def test_a_language_is_found_under_any_of_its_codes(wanted, chosen):
    offered = ["", "live_chat", "jav", "fil", "est", "ger", "spa", "jpn", "chi", "fr-CA", "fin"]
    assert preferred_language(offered, wanted.split()) == chosen
