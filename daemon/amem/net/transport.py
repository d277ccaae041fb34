"""The sockets under httpx2: each goes to an address that was checked, and none outlives the fetch's deadline."""

import socket
import ssl
import threading
import time
from concurrent.futures import Future
from functools import cache
from typing import Any
from urllib.request import getproxies, proxy_bypass

import httpcore2
import httpx2

from amem.net.errors import private_address
from amem.net.guard import is_local_host, is_public_address, parse_address

_CONNECT_SECONDS = 10


def resolve(host: str, port: int, seconds: float) -> list[str]:
    """The host's addresses. The system's resolver has no timeout, so it runs in a thread that can be left behind."""
    answer: Future[list[str]] = Future()

    def look_up() -> None:
        try:
            found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
            answer.set_result(list(dict.fromkeys(str(entry[4][0]) for entry in found)))
        except (OSError, ValueError):
            answer.set_exception(httpcore2.ConnectError("its name is unknown"))

    threading.Thread(target=look_up, daemon=True).start()
    try:
        return answer.result(seconds)
    except TimeoutError:
        raise httpcore2.ConnectTimeout from None


def _left(deadline: float) -> float:
    if (seconds := deadline - time.monotonic()) <= 0:
        raise httpcore2.ReadTimeout
    return seconds


class _DeadlineStream(httpcore2.NetworkStream):
    """A timeout for each read would let a server drip bytes for ever."""

    def __init__(self, stream: httpcore2.NetworkStream, deadline: float) -> None:
        self._stream = stream
        self._deadline = deadline

    def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        return self._stream.read(max_bytes, _left(self._deadline))

    def write(self, buffer: bytes, timeout: float | None = None) -> None:
        self._stream.write(buffer, _left(self._deadline))

    def close(self) -> None:
        self._stream.close()

    def start_tls(
        self, ssl_context: ssl.SSLContext, server_hostname: str | None = None, timeout: float | None = None
    ) -> httpcore2.NetworkStream:
        secured = self._stream.start_tls(ssl_context, server_hostname, _left(self._deadline))
        return _DeadlineStream(secured, self._deadline)

    def get_extra_info(self, info: str) -> Any:
        return self._stream.get_extra_info(info)


class _CheckedBackend(httpcore2.SyncBackend):
    def __init__(self, deadline: float, may_be_private: bool) -> None:
        self._deadline = deadline
        self._may_be_private = may_be_private
        self.address = ""

    def connect_tcp(self, host: str, port: int, *_: Any, **__: Any) -> httpcore2.NetworkStream:
        if not self._may_be_private and is_local_host(host):
            raise private_address(host)
        addresses = resolve(host, port, _left(self._deadline))
        if not self._may_be_private and not all(map(is_public_address, addresses)):
            raise private_address(host)
        # Connect by address, since a second look-up of the name could give one that was not checked.
        for tried, address in enumerate(addresses):
            remaining = len(addresses) - tried
            seconds = min(_CONNECT_SECONDS, _left(self._deadline) / min(remaining, 3))
            try:
                stream = super().connect_tcp(address, port, seconds)
            except (httpcore2.ConnectError, httpcore2.ConnectTimeout):
                if remaining == 1:
                    raise
            else:
                self.address = address
                return _DeadlineStream(stream, self._deadline)
        raise httpcore2.ConnectError("its name has no address")


@cache
def _tls() -> ssl.SSLContext:
    return httpx2.create_ssl_context()


def _proxy_for(url: httpx2.URL) -> httpcore2.Proxy | None:
    """The proxy that the environment names for this URL. Loopback has none."""
    address = parse_address(url.host)
    if url.host == "localhost" or (address and address.is_loopback) or proxy_bypass(url.netloc.decode()):
        return None
    proxies = getproxies()
    named = proxies.get(url.scheme) or proxies.get("all")
    if not named:
        return None
    try:
        proxy = httpx2.Proxy(named if "://" in named else f"http://{named}")
    except (httpx2.InvalidURL, ValueError):
        proxy = None
    if proxy is None or proxy.url.scheme not in ("http", "https"):
        raise httpx2.ProxyError("the proxy that the environment names is no HTTP proxy")
    return httpcore2.Proxy(str(proxy.url), auth=proxy.raw_auth)


class CheckedTransport(httpx2.HTTPTransport):
    """For one request. httpx2 has no option for a network backend, so this hands it a pool that has ours."""

    def __init__(self, url: httpx2.URL, deadline: float, may_be_private: bool, use_proxy: bool) -> None:
        self._backend = _CheckedBackend(deadline, may_be_private)
        tls = _tls() if url.scheme == "https" else None
        # A proxy hides the address, so it is only for a URL that needs no check.
        proxy = _proxy_for(url) if use_proxy and may_be_private else None
        self._pool = httpcore2.ConnectionPool(ssl_context=tls, proxy=proxy, network_backend=self._backend)

    @property
    def address(self) -> str:
        return self._backend.address
