"""Reading a URL."""

import dataclasses
import html
import re
from contextlib import suppress
from pathlib import PurePosixPath
from urllib.parse import unquote, urljoin, urlsplit, urlunsplit

from amem.capture.documents import VIDEO_SUFFIXES, read_document
from amem.capture.material import Material, NoContent
from amem.errors import AmemError
from amem.settings.config import Config
from amem.text.secrets import redact
from vault_schema.captions import Cue
from vault_schema.origin import canonical_url

_VIDEO_PAGE = re.compile(
    r"youtube\.com/(?:watch\?|shorts/|live/)|vimeo\.com/\d|dailymotion\.com/video/|bilibili\.com/video/"
    r"|ted\.com/talks/|loom\.com/share/|twitch\.tv/videos/"
)
_LOGIN_PATH = re.compile(r"/(?:log-?in|sign[-_]?in|sso|oauth2?/authorize|sessions?/new)(?:\.\w+)?/?$", re.I)
_STUB_BYTES = 4096
_META = re.compile(r"<meta[^<>]*+>", re.I)
_REFRESH = re.compile(r"""content=["']?[0-5] ?; ?url=['"]?([^"'\s>]+)""", re.I)
_CREDENTIAL = re.compile(r"(?:access_|auth_|id_)?token|api_?key|password|secret|sig|signature|x-amz-.*|jwt", re.I)


def clean_url(url: str) -> str:
    """As it is written into a note: without a login, a key, tracking parameters or a place in the page."""
    try:
        parts = urlsplit(url.strip())
    except ValueError:
        raise AmemError("That is not a web address.", "Give a URL that starts with https:// or http://.") from None
    kept = [
        pair
        for pair in parts.query.split("&")
        if "?" in canonical_url(f"//{parts.netloc}?{pair}")
        and not _CREDENTIAL.fullmatch(pair.partition("=")[0])
        and redact(pair) == pair
    ]
    route = parts.fragment if parts.fragment.startswith(("/", "!/")) else ""
    path = parts.path.replace(" ", "%20")
    return urlunsplit((parts.scheme, parts.netloc.rpartition("@")[2], path, "&".join(kept), route))


def is_video_page(url: str) -> bool:
    return _VIDEO_PAGE.match(canonical_url(url)) is not None


def _forwarding_address(body: bytes, url: str) -> str | None:
    """Static sites cannot redirect, and leave a stub that refreshes to the page's new address."""
    if len(body) > _STUB_BYTES or b"<noscript" in body.lower():
        return None
    tags = (tag for tag in _META.findall(body.decode("utf-8", "replace")) if "refresh" in tag.lower())
    found = next(filter(None, map(_REFRESH.search, tags)), None)
    with suppress(ValueError):
        return urljoin(url, html.unescape(found[1])) if found else None
    return None


def read_url(
    url: str, config: Config, *, typed: bool, video: bool | None, cues: list[Cue] | None, whole: bool
) -> Material:
    from amem.net.fetch import fetch

    is_media = urlsplit(url).path.lower().endswith(VIDEO_SUFFIXES)
    if not is_media and (is_video_page(url) or cues is not None if video is None else video):
        from amem.capture.video import read_web_video

        return read_web_video(url, cues, config, typed=typed, known=is_video_page(url))
    limits = config.network
    if is_media:
        settings = config.capture
        limits = dataclasses.replace(
            limits, max_megabytes=settings.max_video_megabytes, timeout_seconds=settings.max_seconds
        )
    reply = fetch(url, limits, typed=typed)
    if onward := _forwarding_address(reply.body, reply.url):
        reply = fetch(onward, limits, typed=typed and urlsplit(onward)[:2] == urlsplit(url)[:2])
    asked, reached = urlsplit(clean_url(url)), urlsplit(reply.url)
    name = redact(unquote(asked._replace(query="", fragment="").geturl()))
    if _LOGIN_PATH.search(reached.path) and not _LOGIN_PATH.search(asked.path):
        raise NoContent(f"{name} leads to a login page.", "Save the page from your browser, and capture that file.")
    # A download often ends at a signed address that lasts for minutes.
    address = reached._replace(fragment=asked.fragment).geturl() if "html" in reply.media_type else url
    if reply.media_type.startswith("video/") or (is_media and "html" not in reply.media_type):
        from amem.capture.video import read_video_bytes

        material = read_video_bytes(reply.body, name, PurePosixPath(name).stem, cues, config)
    else:
        material = read_document(
            reply.body,
            name,
            config.capture,
            url=address,
            media_type=reply.media_type,
            charset=reply.charset,
            whole=whole,
        )
    return dataclasses.replace(
        material, page=dataclasses.replace(material.page, url=material.page.url if material.kind == "page" else address)
    )
