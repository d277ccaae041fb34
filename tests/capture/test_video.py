"""Real videos made with ffmpeg, from disk and through yt-dlp from a loopback server."""

import sys

import numpy as np
import pytest

from amem.capture.capture import capture
from amem.capture.from_web import is_video_page
from amem.capture.media import distinct_shots
from amem.capture.transcript import render_transcript
from amem.errors import AmemError
from capture.capture_samples import SUBRIP, WEBVTT, ffmpeg, main_colour, make_video, read_note, vault_files
from http_stand_in import Answer, StandIn, html
from vault_schema.captions import Cue, parse_captions

SAID = ["First we stop the server.", "Then we renew the certificate.", "Last, we start it & check the log."]


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    return make_video(tmp_path_factory.mktemp("video") / "talk.mp4").read_bytes()


@pytest.fixture
def talk(box, video):
    (box.root / "talk.mp4").write_bytes(video)
    return box.root / "talk.mp4"


def assert_transcript_and_frames(box, done):
    blocks = read_note(box, done).body.strip().split("\n\n")[2:]
    assert [main_colour(box.vault / path) for path in done["attachments"]] == ["red", "green", "blue"]
    assert blocks[0::2] == [f"![[{path}]]" for path in done["attachments"]]
    assert [block.partition(" ")[2] for block in blocks[1::2]] == SAID
    assert all(time in block for time, block in zip(["00:00", "00:02", "00:04"], blocks[1::2], strict=True))
    assert vault_files(box) == sorted([done["path"], *done["attachments"]])


@pytest.mark.parametrize("captions", ["beside", "named", "inside"])
@pytest.mark.needs("ffmpeg")
def test_a_video_file_yields_its_transcript_and_distinct_frames(box, talk, captions):
    subtitles = box.root / ("talk.en.srt" if captions == "beside" else "words.srt")
    subtitles.write_bytes(SUBRIP.replace("\n", "\r\n").encode("utf-8-sig"))
    if captions == "inside":
        ffmpeg("-i", talk, "-i", subtitles, "-c:v", "copy", talk := box.root / "both.mkv")
    done = box.json("capture", talk, *(["--subtitles", subtitles] if captions == "named" else []))
    assert_transcript_and_frames(box, done)
    assert read_note(box, done).properties["duration"] == "00:08"
    assert box.json("links", done["path"])["unresolved"] == []
    assert box.json("capture", talk)["status"] == "exists"


@pytest.mark.needs("ffmpeg")
def test_slides_that_differ_a_little_are_told_apart(box):
    bullets = ",".join(f"drawbox=40:{40 * line}:160:8:black:fill:enable='gte(t,{2 * line})'" for line in (1, 2))
    ffmpeg(
        "-f",
        "lavfi",
        "-i",
        f"color=white:s=480x270:r=2:d=6,{bullets},noise=alls=6:allf=t",
        "-c:v",
        "mpeg4",
        box.root / "s.mp4",
    )
    (box.root / "s.srt").write_text(SUBRIP)
    assert len(box.json("capture", "s.mp4")["attachments"]) == 3


def test_a_moving_picture_gives_few_frames_spread_over_time():
    samples = np.random.default_rng(1).integers(0, 256, (100, 400, 3), np.uint8)
    starts = [shot.start for shot in distinct_shots(samples, 4)]
    assert len(starts) == 4
    assert starts[-1] - starts[0] > 50
    assert distinct_shots(np.zeros((5, 400, 3), np.uint8), 4) == []


@pytest.mark.needs("ffmpeg")
def test_no_captions_or_no_video_gives_a_message_and_no_note(box, talk):
    failure = box.json("capture", talk, code=1)
    assert "no captions" in failure["error"]
    assert "--subtitles" in failure["advice"]
    (box.root / "list.mp4").write_text("ffconcat version 1.0\nfile talk.mp4\n")
    (box.root / "list.srt").write_text(SUBRIP)
    assert "cannot be read as a video" in box.json("capture", "list.mp4", code=1)["error"]
    assert vault_files(box) == []


@pytest.mark.needs("ffmpeg")
def test_without_ffmpeg_the_transcript_is_still_kept(box, talk, monkeypatch):
    monkeypatch.setenv("PATH", str(box.root))
    assert "ffmpeg" in box.json("capture", talk, code=1)["advice"]
    (box.root / "talk.vtt").write_text(WEBVTT)
    done = box.json("capture", talk)
    assert (done["attachments"], "Install ffmpeg" in done["notices"][0]) == ([], True)


def test_a_subtitle_file_alone(box):
    (box.root / "Talk.vtt").write_text(WEBVTT)
    assert (
        read_note(box, box.json("capture", "Talk.vtt")).body
        == f"# Talk\n\n## Transcript\n\n**00:00** {' '.join(SAID)}\n"
    )


def player(site, video, captions="/talk.vtt"):
    site.route("/talk.mp4", Answer(video, content_type="video/mp4"))
    site.route("/talk.vtt", Answer(WEBVTT, content_type="text/vtt"))
    track = f'<track kind="subtitles" srclang="en" src="{captions}">' if captions else ""
    return site.route("/watch", html(f'<title>A talk</title><video><source src="/talk.mp4">{track}</video>'))


@pytest.mark.needs("ffmpeg")
def test_a_video_on_a_page_through_yt_dlp(box, site, video):
    url = player(site, video)
    done = box.json("capture", url, "--video")
    assert (done["title"], done["source"], done["notices"]) == ("A talk", url, [])
    assert_transcript_and_frames(box, done)
    assert f"[00:02]({url}#t=2)" in read_note(box, done).body


@pytest.mark.needs("ffmpeg")
def test_a_link_to_a_video_file(box, site, video):
    player(site, video)
    (box.root / "words.srt").write_text(SUBRIP)
    assert_transcript_and_frames(box, box.json("capture", site.url("/talk.mp4"), "--subtitles", "words.srt"))


@pytest.mark.needs("ffmpeg")
def test_a_video_without_captions_is_not_downloaded(box, site, video):
    assert "no captions" in box.json("capture", player(site, video, ""), "--video", code=1)["error"]
    assert "yt-dlp" in box.json("capture", site.route("/text", html("<p>Hi</p>")), "--video", code=1)["error"]
    assert (site.requests_to("/talk.mp4"), vault_files(box)) == ([], [])


@pytest.mark.needs("ffmpeg")
def test_a_video_over_the_limit_keeps_its_transcript(box, site, video):
    box.configure(capture={"max_video_megabytes": 0.001})
    done = box.json("capture", player(site, video), "--video")
    assert (done["attachments"], "larger than" in done["notices"][0]) == ([], True)
    assert SAID[1] in read_note(box, done).body


@pytest.mark.needs("ffmpeg")
def test_a_page_cannot_send_yt_dlp_to_another_local_address(box, site, video):
    box.configure(network={"allow_private_hosts": [site.host]})
    with StandIn() as other:
        url = player(site, video, other.route("/inner.vtt", Answer(WEBVTT)))
        with pytest.raises(AmemError, match="local or private"):
            capture(box.open(), url, typed_by_user=False, video=True)
        assert other.requests == []


def test_a_missing_extra_is_named(box, site, monkeypatch):
    monkeypatch.setitem(sys.modules, "yt_dlp", None)
    assert "`video` extra" in box.json("capture", site.url("/watch"), "--video", code=1)["advice"]


def test_which_addresses_are_videos():
    assert all(map(is_video_page, ["https://youtu.be/abc", "https://m.youtube.com/watch?v=a", "https://vimeo.com/1"]))
    others = ["https://youtube.com/about", "https://example.org/youtube.com/watch?v=a", "https://vimeo.com.example/1"]
    assert not any(map(is_video_page, others))


def test_rolling_captions_say_each_line_once():
    text = (
        "WEBVTT\nKind: captions\n\nNOTE made by a machine\n\n"
        "00:01.000 --> 00:03.000 align:start\n \nopen<00:00:01.500><c> the</c><c> file</c>\n\n"
        "00:03.000 --> 00:03.010\nopen the file\n \n\n"
        "third-cue\n00:03.010 --> 00:05.000\nopen the file\nand save it\n\n"
        "1:00:00.000 --> 1:00:02.000\n<v Ada>42</v>\n"
    )
    assert parse_captions(text) == [Cue(1, 3, "open the file"), Cue(3.01, 5, "and save it"), Cue(3600, 3602, "Ada: 42")]


@pytest.mark.parametrize(
    "screens",
    [
        ["one", "one\ntwo", "one\ntwo\nthree", "two\nthree\nfour"],
        ["one", "one two", "one two\nthree", "one two\nthree four"],
    ],
)
def test_captions_that_roll_up_or_grow(screens):
    text = "".join(f"00:0{at}.200 --> 00:0{at + 1}.000\n{screen}\n\n" for at, screen in enumerate(screens))
    assert [cue.text for cue in parse_captions(text)] == ["one", "two", "three", "four"]


def test_a_transcript_is_paragraphs_of_plain_text_with_links_to_their_moments():
    cues = [Cue(3600 + 5 * step, 3605 + 5 * step, "See [[this]].") for step in range(8)]
    first, second = render_transcript(cues, url="https://www.youtube.com/watch?v=a").split("\n\n")[1:]
    assert first.startswith("[1:00:00](https://www.youtube.com/watch?v=a&t=3600s) See \\[\\[this\\]\\].")
    assert second.startswith("[1:00:20]")
