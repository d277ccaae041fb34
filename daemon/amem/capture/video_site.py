"""A video on the web, through yt-dlp: its details, its captions, and a small copy to take frames from."""

import dataclasses
import io
import re
import time
from pathlib import Path
from types import SimpleNamespace
from typing import Any
from urllib.parse import urljoin, urlsplit

from amem.capture.material import NoContent
from amem.capture.media import too_slow
from amem.capture.transcript import preferred_language
from amem.errors import AmemError, Unavailable
from amem.net.errors import NetworkSetupError, TooSlow, Unreachable
from amem.net.fetch import check_url, fetch
from amem.settings.config import Config, NetworkSettings
from amem.text.escaping import visible
from amem.text.secrets import redact
from vault_schema.text import squeeze

_CAPTION_FORMATS = ("vtt", "srt")
# A whole file is better than an HLS playlist of its parts.
_CAPTION_PROTOCOLS = (None, "https", "http", "m3u8_native", "m3u8")
# Warnings that explain missing captions.
_WITHHELD = {
    "po token": "The site asks for a proof-of-origin (PO) token: install one of yt-dlp's PO token plugins",
    "javascript runtime": "yt-dlp needs a JavaScript runtime for this site: install Deno or a current Node.js",
}
# Only what yt-dlp downloads itself: other protocols are handed to programs whose requests amem cannot check.
_FORMAT = "bv*[height<=?720][protocol^=http]/wv*[protocol^=http]"
_KEY_HEADERS = ("Authorization", "Cookie")
_COLOURS = re.compile(r"\x1b\[[\d;]*m")


class WebVideo:
    def __init__(self, url: str, config: Config, folder: Path, deadline: float, *, typed: bool, known: bool) -> None:
        """`known`: the URL is of a video site that has its own extractor, rather than of any page with a player."""
        try:
            import yt_dlp
        except ImportError:
            advice = "Install amem with its `video` extra, or capture a subtitle file."
            raise Unavailable("Capturing a video from the web needs yt-dlp.", advice) from None
        self._url, self._config, self._folder, self._deadline, self._typed = url, config, folder, deadline, typed
        self._name = redact(url.partition("?")[0] if not known else url)
        self._limits = config.network
        self._failure: AmemError | None = None
        self._warnings: list[str] = []
        self._client = yt_dlp.YoutubeDL(self._options(known))
        # `captions` chooses the track; yt-dlp's own choice fails on one that names no language.
        self._client.process_subtitles = lambda *_: None
        # yt-dlp's own client suits these sites best, but follows any redirect, so only the user's own URLs get it.
        self._direct = self._client.urlopen if known and typed else None
        self._client.urlopen = self._open
        self.details: dict[str, Any] = self._call(self._client.extract_info, url, download=False) or {}
        if "entries" in self.details:
            self.details = next(filter(None, self.details["entries"]), {})
        if not self.details or self.details.get("is_live"):
            raise NoContent(f"{self._name} has no finished video.", "Give the address of one video.")

    def _options(self, known: bool) -> dict[str, Any]:
        return {
            "allowed_extractors": ["default", "-generic"] if known else ["generic", "html5"],
            "logger": SimpleNamespace(warning=self._warnings.append, debug=lambda _: None, error=lambda _: None),
            "js_runtimes": {"deno": {}, "node": {}, "quickjs": {}},
            "noprogress": True,
            "noplaylist": True,
            "playlist_items": "1",
            "cachedir": False,
            "retries": 1,
            "fragment_retries": 1,
            "socket_timeout": self._config.network.timeout_seconds,
            "format": _FORMAT,
            "ignore_no_formats_error": True,
            "fixup": "never",
            # Many extractors look for captions only if these are set.
            "writesubtitles": True,
            "writeautomaticsub": True,
            "outtmpl": str(self._folder / "video").replace("%", "%%"),
            "progress_hooks": [self._keep_limits],
        }

    def close(self) -> None:
        self._client.close()

    def captions(self) -> bytes | None:
        """Prefers written captions. Of automatic ones, it prefers those in the spoken language."""
        wanted = (*self._config.capture.caption_languages, self.details.get("language") or "en")
        written, automatic = (
            {
                language or "": min(usable, key=lambda track: _CAPTION_PROTOCOLS.index(track.get("protocol")))
                for language, tracks in (self.details.get(kind) or {}).items()
                if (usable := list(filter(_is_readable, tracks)))
            }
            for kind in ("subtitles", "automatic_captions")
        )
        tracks = written or {name: track for name, track in automatic.items() if name.endswith("-orig")} or automatic
        captions = self._call(self._read_track, tracks[preferred_language(tracks, wanted)]) if tracks else None
        warned = "\n".join(self._warnings).lower()
        remedy = next((remedy for sign, remedy in _WITHHELD.items() if sign in warned), None)
        if not captions and (tracks or remedy):
            advice = f"{remedy or 'Upgrade yt-dlp'}, or pass a .srt or .vtt file with --subtitles."
            raise NoContent(f"{self._name} may have captions, but the site handed over none.", advice)
        return captions

    def _read_track(self, track: dict[str, Any]) -> bytes:
        from yt_dlp.networking import Request

        if "data" in track:
            return track["data"].encode()
        target, _ = self._client._parse_impersonate_targets(track.get("impersonate"))
        extensions = {} if target is None else {"impersonate": target}
        headers = track.get("http_headers") or self.details.get("http_headers")
        limit = int(self._limits.max_megabytes * 2**20)

        def read(url: str) -> tuple[bytes, str]:
            with self._client.urlopen(Request(url, headers=headers, extensions=extensions)) as reply:
                return reply.read(limit), reply.url

        body, address = read(track["url"])
        if not body.startswith(b"#EXTM3U"):
            return body
        # Not yt-dlp's own HLS downloader, which may hand the playlist to ffmpeg.
        parts = bytearray()
        for line in map(str.strip, body.decode("utf-8", "replace").splitlines()):
            if line and not line.startswith("#"):
                parts += read(urljoin(address, line))[0] + b"\n\n"
            if len(parts) > limit:
                raise NoContent(f"The captions of {self._name} are larger than `network.max_megabytes`.", "Raise it.")
        return bytes(parts)

    def download(self) -> Path:
        settings = self._config.capture
        self._limits = dataclasses.replace(
            self._limits, max_megabytes=settings.max_video_megabytes, timeout_seconds=self._deadline - time.monotonic()
        )
        if not str(self.details.get("protocol")).startswith("http"):
            raise Unavailable(f"{self._name} is only streamed, so it cannot be downloaded.")
        self._client.params.update(writesubtitles=False, writeautomaticsub=False)
        self._call(self._client.process_info, self.details)
        return self._folder / "video"

    def _call(self, action: Any, *arguments: Any, **options: Any) -> Any:
        from yt_dlp.utils import YoutubeDLError

        try:
            return action(*arguments, **options)
        except YoutubeDLError as error:
            said = squeeze(redact(visible(_COLOURS.sub("", str(error))))).removeprefix("ERROR: ")[:300].rstrip(".")
            failure = NoContent(f"yt-dlp cannot read {self._name}: {said}.", "Check the address, or upgrade yt-dlp.")
            raise self._failure or failure from None

    def _keep_limits(self, progress: dict[str, Any]) -> None:
        limit = self._config.capture.max_video_megabytes
        if max(progress.get("downloaded_bytes") or 0, progress.get("total_bytes") or 0) > limit * 2**20:
            self._failure = AmemError(f"{self._name} is larger than `capture.max_video_megabytes` ({limit:g}).")
            raise self._failure
        if time.monotonic() > self._deadline:
            self._failure = too_slow(self._name)
            raise self._failure

    def _open(self, request: Any) -> Any:
        from yt_dlp.networking.exceptions import CertificateVerifyError

        self._keep_limits({})
        url = request if isinstance(request, str) else request.url
        try:
            if self._direct:
                check_url(url, self._config.network)
                try:
                    return self._direct(request)
                except CertificateVerifyError:
                    # yt-dlp knows neither the system's store nor a company's root, and amem's client does.
                    self._direct = None
            is_typed = self._typed and urlsplit(url)[:2] == urlsplit(self._url)[:2]
            return open_checked(self._client, request, self._limits, typed=is_typed)
        except AmemError as error:
            self._failure = error
            raise


def _is_readable(track: dict[str, Any]) -> bool:
    return track.get("ext") in _CAPTION_FORMATS and track.get("protocol") in _CAPTION_PROTOCOLS


def open_checked(downloader: Any, request: Any, limits: NetworkSettings, *, typed: bool = False) -> Any:
    """`downloader.urlopen` through amem's own client, so that no page or redirect leads to a private address."""
    from yt_dlp.networking import Request, Response
    from yt_dlp.networking.exceptions import HTTPError, TransportError

    request = Request(request) if isinstance(request, str) else request
    headers = {**downloader.params["http_headers"], **request.headers, "Accept-Encoding": "identity"}
    keys = {name: headers.pop(name) for name in _KEY_HEADERS if name in headers}
    try:
        reply = fetch(
            request.url,
            limits,
            typed=typed,
            method=request.method,
            content=request.data.read() if hasattr(request.data, "read") else request.data,
            headers=keys,
            public_headers=headers,
            cookies=downloader.cookiejar,
            any_status=True,
        )
    except NetworkSetupError:
        raise
    except (Unreachable, TooSlow) as error:
        # Extractors go on without a request that they do not need, if it fails with yt-dlp's own error.
        raise TransportError(error.cause) from None
    response = Response(io.BytesIO(reply.body), reply.url, reply.headers, reply.status)
    if reply.status >= 400:
        raise HTTPError(response)
    return response
