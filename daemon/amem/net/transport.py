"""The sockets under httpx: each goes to an address that was checked, and none outlives the fetch's deadline."""

import socket
import ssl
import threading
import time
from concurrent.futures import Future
from functools import cache
from typing import Any

import httpcore
import httpx

from amem.net.errors import private_address
from amem.net.guard import is_local_host, is_public_address


def resolve(host: str, port: int, seconds: float) -> list[str]:
    """The host's addresses. The system's resolver has no timeout, so it runs in a thread that can be left behind."""
    answer: Future[list[str]] = Future()

    def look_up() -> None:
        try:
            found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
            answer.set_result(list(dict.fromkeys(str(entry[4][0]) for entry in found)))
        except (OSError, ValueError):
            answer.set_exception(httpcore.ConnectError("its name is unknown"))

    threading.Thread(target=look_up, daemon=True).start()
    try:
        return answer.result(seconds)
    except TimeoutError:
        raise httpcore.ConnectTimeout from None


def _left(deadline: float) -> float:
    if (seconds := deadline - time.monotonic()) <= 0:
        raise httpcore.ReadTimeout
    return seconds


class _DeadlineStream(httpcore.NetworkStream):
    """A timeout for each read would let a server drip bytes for ever."""

    def __init__(self, stream: httpcore.NetworkStream, deadline: float) -> None:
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
    ) -> httpcore.NetworkStream:
        secured = self._stream.start_tls(ssl_context, server_hostname, _left(self._deadline))
        return _DeadlineStream(secured, self._deadline)

    def get_extra_info(self, info: str) -> Any:
        return self._stream.get_extra_info(info)


class _CheckedBackend(httpcore.SyncBackend):
    def __init__(self, deadline: float, may_be_private: bool) -> None:
        self._deadline = deadline
        self._may_be_private = may_be_private
        self.address = ""

    def connect_tcp(self, host: str, port: int, *_: Any, **__: Any) -> httpcore.NetworkStream:
        if not self._may_be_private and is_local_host(host):
            raise private_address(host)
        addresses = resolve(host, port, _left(self._deadline))
        if not self._may_be_private and not all(map(is_public_address, addresses)):
            raise private_address(host)
        # Connecting by address leaves the name no chance to point elsewhere after the check.
        for tried, address in enumerate(addresses):
            remaining = len(addresses) - tried
            try:
                stream = super().connect_tcp(address, port, _left(self._deadline) / min(remaining, 3))
            except (httpcore.ConnectError, httpcore.ConnectTimeout):
                if remaining == 1:
                    raise
            else:
                self.address = address
                return _DeadlineStream(stream, self._deadline)
        raise httpcore.ConnectError("its name has no address")


@cache
def _tls() -> ssl.SSLContext:
    return httpx.create_ssl_context()


class CheckedTransport(httpx.HTTPTransport):
    """For one request. httpx has no option for a network backend, so this hands it a pool that has ours."""

    def __init__(self, url: httpx.URL, deadline: float, may_be_private: bool) -> None:
        self._backend = _CheckedBackend(deadline, may_be_private)
        tls = _tls() if url.scheme == "https" else None
        self._pool = httpcore.ConnectionPool(ssl_context=tls, network_backend=self._backend)

    @property
    def address(self) -> str:
        return self._backend.address
