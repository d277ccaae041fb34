"""Which proxy a request goes through, and a tunnel through it."""

from typing import Any
from urllib.request import getproxies, proxy_bypass

import httpcore2
import httpx2

from amem.net.certificates import tls_context
from amem.net.errors import NetworkSetupError
from amem.net.guard import is_local_host


def proxy_for(url: httpx2.URL) -> httpcore2.Proxy | None:
    """The proxy that the environment or the system names for this URL. A host that is plainly local has none."""
    proxies = getproxies()
    named = proxies.get(url.scheme) or proxies.get("all")
    if not named or is_local_host(url.host) or proxy_bypass(url.netloc.decode()):
        return None
    if "://" not in named:
        named = f"http://{named}"
    try:
        # GNOME writes `socks://` for SOCKS5.
        proxy = httpx2.Proxy(named.replace("socks://", "socks5://", 1))
    except (httpx2.InvalidURL, ValueError):
        variable = f"{url.scheme if proxies.get(url.scheme) else 'all'}_proxy".upper()
        raise NetworkSetupError(
            f"{variable} names no proxy that amem can use.", "Give an http://, https:// or socks5:// address."
        ) from None
    tls = tls_context() if proxy.url.scheme == "https" else None
    return httpcore2.Proxy(str(proxy.url), auth=proxy.raw_auth, ssl_context=tls)


class Tunnel(httpcore2.NetworkBackend):
    """Connects through an HTTP proxy's CONNECT, which httpcore2 itself uses only for https."""

    def __init__(self, proxy: httpcore2.Proxy, backend: httpcore2.NetworkBackend) -> None:
        self._proxy = proxy
        self._pool = httpcore2.ConnectionPool(ssl_context=proxy.ssl_context, network_backend=backend)

    def connect_tcp(self, host: str, port: int, *_: Any, **__: Any) -> httpcore2.NetworkStream:
        target = (f"[{host}]:{port}" if ":" in host else f"{host}:{port}").encode()
        at = self._proxy.url
        url = httpcore2.URL(scheme=at.scheme, host=at.host, port=at.port, target=target)
        request = httpcore2.Request("CONNECT", url, headers=[(b"Host", target), *self._proxy.headers])
        response = self._pool.handle_request(request)
        if not 200 <= response.status < 300:
            self._pool.close()
            raise httpcore2.ProxyError(f"it answered {response.status}")
        return response.extensions["network_stream"]
