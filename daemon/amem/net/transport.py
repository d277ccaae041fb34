"""The sockets under httpx2: each goes to an address that was checked, and none outlives the fetch's deadline."""

import socket
import ssl
import threading
import time
from concurrent.futures import Future
from typing import Any

import httpcore2
import httpx2

from amem.net.certificates import tls_context
from amem.net.errors import TRUST_PROXY, NetworkSetupError, private_address
from amem.net.guard import is_fake_address, is_local_host, is_public_address, parse_address
from amem.net.proxy import Tunnel, proxy_for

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


def public_addresses(host: str, seconds: float, trust_proxy: bool) -> list[str]:
    """The addresses of a host that an untrusted URL names. Raises a FetchError unless all may be asked."""
    if is_local_host(host):
        raise private_address(host)
    addresses = resolve(host, 0, seconds)
    if not all(is_public_address(address) or is_fake_address(address) for address in addresses):
        raise private_address(host)
    if any(map(is_fake_address, addresses)):
        if _is_bare_name(host):
            raise private_address(host)
        if not trust_proxy:
            raise NetworkSetupError(f"{host} has a proxy's fake address, so amem cannot check it.", TRUST_PROXY)
    return addresses


def addresses_for_proxy(host: str, seconds: float, trust_proxy: bool) -> list[str]:
    """As `public_addresses`, but empty for a name that only a trusted proxy can look up."""
    if _is_bare_name(host):
        raise private_address(host)
    try:
        return public_addresses(host, min(seconds / 2, _CONNECT_SECONDS), trust_proxy)
    except (httpcore2.ConnectError, httpcore2.ConnectTimeout):
        if trust_proxy:
            return []
        raise NetworkSetupError(f"The name {host} is unknown here, so amem cannot check it.", TRUST_PROXY) from None


def _is_bare_name(host: str) -> bool:
    """A proxy would find a name without a dot in its own network."""
    return "." not in host.rstrip(".") and parse_address(host) is None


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
    def __init__(self, deadline: float, may_be_private: bool, trust_proxy: bool) -> None:
        self._deadline = deadline
        self._may_be_private = may_be_private
        self._trust_proxy = trust_proxy
        self.address = ""

    def connect_tcp(self, host: str, port: int, *_: Any, **__: Any) -> httpcore2.NetworkStream:
        if self._may_be_private:
            addresses = resolve(host, port, _left(self._deadline))
        else:
            addresses = public_addresses(host, _left(self._deadline), self._trust_proxy)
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


class CheckedTransport(httpx2.HTTPTransport):
    """For one request. httpx2 has no option for a network backend, so this hands it a pool that has ours."""

    def __init__(self, url: httpx2.URL, deadline: float, may_be_private: bool, trust_proxy: bool) -> None:
        self._url, self._deadline = url, deadline
        self._may_be_private, self._trust_proxy = may_be_private, trust_proxy
        self.proxy = proxy = proxy_for(url)
        # The proxy's own look-up could give a private address, so it is told the address that was checked.
        self.pins_address = bool(proxy) and not (may_be_private or trust_proxy)
        self._backend = _CheckedBackend(deadline, may_be_private or bool(proxy), trust_proxy)
        tls = tls_context() if url.scheme == "https" else None
        if proxy and self.pins_address and proxy.url.scheme.startswith(b"http"):
            self._pool = httpcore2.ConnectionPool(ssl_context=tls, network_backend=Tunnel(proxy, self._backend))
        else:
            self._pool = httpcore2.ConnectionPool(ssl_context=tls, proxy=proxy, network_backend=self._backend)

    def handle_request(self, request: httpx2.Request) -> httpx2.Response:
        if self.proxy and not self._may_be_private:
            host = self._url.raw_host.decode()
            addresses = addresses_for_proxy(host, _left(self._deadline), self._trust_proxy)
            if self.pins_address:
                # IPv4 first: the proxy may have no other.
                url = request.url.copy_with(host=min(addresses, key=lambda address: ":" in address))
                request = httpx2.Request(
                    request.method,
                    url,
                    headers=request.headers,
                    stream=request.stream,
                    extensions={"sni_hostname": host},
                )
        return super().handle_request(request)

    @property
    def address(self) -> str:
        return self._backend.address
