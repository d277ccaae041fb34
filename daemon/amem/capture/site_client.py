"""yt-dlp's requests to a video site, sent over amem's checked sockets, so that no redirect leads to a private address.

`net.fetch` will not do here: these sites need POST, cookies and the extractor's own headers.
"""

import io
import time
from contextlib import ExitStack
from typing import Any

import httpx
from yt_dlp.networking import Request, Response
from yt_dlp.networking.exceptions import HTTPError, TransportError

from amem.net.errors import OverLimit
from amem.net.guard import is_allowed_host
from amem.net.transport import CheckedTransport
from amem.settings.config import NetworkSettings


class _EachChecked(httpx.BaseTransport):
    def __init__(self, limits: NetworkSettings) -> None:
        self._allowed = limits.allow_private_hosts
        self._deadline = time.monotonic() + limits.timeout_seconds
        self._opened = ExitStack()

    def handle_request(self, request: httpx.Request) -> httpx.Response:
        url = request.url
        allowed = is_allowed_host(url.host, url.port or (443 if url.scheme == "https" else 80), self._allowed)
        return self._opened.enter_context(CheckedTransport(url, self._deadline, allowed)).handle_request(request)

    def close(self) -> None:
        self._opened.close()

    def __exit__(self, *_: object) -> None:
        self.close()


def open_checked(downloader: Any, request: Any, limits: NetworkSettings) -> Any:
    """In place of `downloader.urlopen`."""
    request = Request(request) if isinstance(request, str) else request
    headers = httpx.Headers(dict(downloader.params["http_headers"]))
    headers.update({**request.headers, "Accept-Encoding": "identity"})
    content = request.data.read() if hasattr(request.data, "read") else request.data
    client = httpx.Client(transport=_EachChecked(limits), cookies=downloader.cookiejar, trust_env=False)
    try:
        with client:
            sent = client.build_request(request.method, request.url, headers=headers, content=content)
            reply = _follow(client, sent, limits)
            body = _read(reply, limits)
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise TransportError(cause=error) from None
    response = Response(body, str(reply.url), dict(reply.headers), reply.status_code)
    if reply.is_error:
        raise HTTPError(response)
    return response


def _follow(client: httpx.Client, request: httpx.Request, limits: NetworkSettings) -> httpx.Response:
    """httpx's own loop would read the body of each redirect, whatever its size."""
    for _ in range(limits.max_redirects + 1):
        reply = client.send(request, stream=True)
        if reply.next_request is None:
            return reply
        reply.close()
        request = reply.next_request
    raise httpx.TooManyRedirects("too many redirects")


def _read(reply: httpx.Response, limits: NetworkSettings) -> io.BytesIO:
    body = io.BytesIO()
    for chunk in reply.iter_raw():
        body.write(chunk)
        if body.tell() > limits.max_megabytes * 2**20:
            cause = f"A reply of {reply.url.host} is larger than the limit of {limits.max_megabytes:g} MB."
            raise OverLimit(cause, "Raise that limit in config.yaml if you need it.")
    body.seek(0)
    return body
