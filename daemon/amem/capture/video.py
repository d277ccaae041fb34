"""A video as its captions and key frames. The media file itself is never kept."""

import tempfile
import time
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from amem.capture.material import Material, NoContent, Page
from amem.capture.media import MediaFile
from amem.capture.transcript import preferred_language
from amem.capture.video_site import WebVideo
from amem.errors import AmemError, Unavailable
from amem.settings.config import Config
from vault_schema.captions import Cue, parse_captions
from vault_schema.dates import find_date
from vault_schema.text import FormatError, decode, squeeze

_DESCRIPTION_CHARS = 300


def read_cues(captions: bytes | None, name: str) -> list[Cue]:
    try:
        cues = parse_captions(decode(captions or b""))
    except FormatError:
        cues = []
    if not cues:
        advice = "Make a .srt or .vtt file, for example with whisper, and pass it with --subtitles."
        raise NoContent(f"{name} has no captions.", advice)
    return cues


def read_video_file(path: Path, name: str, title: str, cues: list[Cue] | None, config: Config) -> Material:
    """Without `cues`, the file's own subtitle track is used."""
    settings = config.capture
    try:
        media = MediaFile(path, name, time.monotonic() + settings.max_seconds)
    except Unavailable as error:
        if not cues:
            raise
        return Material("video", Page(title, ""), cues, notices=[f"No key frames were taken. {error}"])
    if cues is None:
        tracks = media.subtitle_tracks()
        captions = media.subtitles(tracks[preferred_language(tracks, settings.caption_languages)]) if tracks else None
        cues = read_cues(captions, name)
    page = Page(media.tags.get("title") or title, "", authors=tuple(filter(None, [media.tags.get("artist")])))
    return Material("video", page, cues, media.key_frames(settings.key_frames), media.seconds)


def read_video_bytes(data: bytes, name: str, title: str, cues: list[Cue] | None, config: Config) -> Material:
    with tempfile.TemporaryDirectory(prefix="amem-") as folder:
        (path := Path(folder) / "video").write_bytes(data)
        return read_video_file(path, name, title, cues, config)


def read_web_video(url: str, cues: list[Cue] | None, config: Config, *, typed: bool, known: bool) -> Material:
    """A video without captions is not downloaded. If the download fails, the captions are still saved."""
    settings, name = config.capture, "The video"
    deadline = time.monotonic() + settings.max_seconds
    with (
        tempfile.TemporaryDirectory(prefix="amem-") as folder,
        closing(WebVideo(url, config, Path(folder), deadline, typed=typed, known=known)) as video,
    ):
        details = video.details
        published = find_date(details.get("upload_date") or "")
        page = Page(
            # yt-dlp numbers the players on a page.
            title=(details.get("title") or url).removesuffix("" if known else " (1)"),
            markdown="",
            url=(details.get("webpage_url") or url) if known else url,
            authors=tuple(filter(None, [details.get("channel") or details.get("uploader")])),
            published=published.isoformat() if published else "",
            description=squeeze((details.get("description") or "").partition("\n\n")[0])[:_DESCRIPTION_CHARS],
        )
        material = Material("video", page, cues or read_cues(video.captions(), name), [], details.get("duration") or 0)
        if not settings.key_frames:
            return material
        try:
            media = MediaFile(video.download(), name, deadline)
            return replace(material, frames=media.key_frames(settings.key_frames), seconds=media.seconds)
        except AmemError as error:
            return replace(material, notices=[f"No key frames were taken. {error}"])
