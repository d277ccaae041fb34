"""The HTTP client. It limits size, time and redirects, and keeps untrusted URLs away from private addresses."""

import base64
import re
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC
from email.utils import parsedate_to_datetime
from http.cookiejar import CookieJar

import httpcore2
import httpx2

from amem import __version__
from amem.net.errors import TRUST_PROXY, BadStatus, NetworkSetupError, OverLimit, TooSlow, Unreachable, UrlRefused
from amem.net.guard import is_allowed_host, is_fake_address, is_public_address
from amem.net.proxy import proxy_for
from amem.net.transport import CheckedTransport, addresses_for_proxy, public_addresses
from amem.settings.config import NetworkSettings
from amem.text.escaping import visible
from amem.text.secrets import redact

_HEADERS = {"User-Agent": f"amem/{__version__}", "Accept": "*/*", "Accept-Encoding": "gzip"}
_KEEPS_METHOD = (307, 308)
_HOST = re.compile(rb"[\w.:-]{1,253}")
_STATUS_ADVICE = {
    401: "It needs a login: save the page from your browser and give amem the file.",
    403: "It needs a login or turns programs away: save the page from your browser and give amem the file.",
    404: "Check the URL.",
    410: "Check the URL.",
}


@dataclass(frozen=True)
class HttpReply:
    url: str = field(repr=False)  # after redirects; it may hold a key
    status: int
    headers: Mapping[str, str]  # with lower-case names
    body: bytes = field(repr=False)  # decompressed

    @property
    def media_type(self) -> str:
        return self.headers.get("content-type", "").partition(";")[0].strip().lower()

    @property
    def charset(self) -> str:
        return self.headers.get("content-type", "").lower().partition("charset=")[2].partition(";")[0].strip("\"' ")

    @property
    def retry_after(self) -> float | None:
        """The seconds that `Retry-After` asks for, given as a number or a date."""
        value = self.headers.get("retry-after", "").strip()
        if re.fullmatch(r"[0-9]{1,9}(?:\.[0-9]+)?", value):
            return float(value)
        try:
            moment = parsedate_to_datetime(value)
            return max(0.0, moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() - time.time())
        except (ValueError, OverflowError):
            return None


def fetch(
    url: str,
    settings: NetworkSettings,
    *,
    typed: bool = False,
    method: str = "GET",
    content: bytes | None = None,
    params: Mapping[str, str | int] | None = None,
    headers: Mapping[str, str] | None = None,
    public_headers: Mapping[str, str] | None = None,
    cookies: CookieJar | None = None,
    any_status: bool = False,
) -> HttpReply:
    """Request `url`, or raise a FetchError. `typed` is for a URL that the user typed or configured: it may be local.

    `params` and `headers` may hold keys: no message shows them, and `headers` follow no redirect to another origin.
    `public_headers` follow every redirect.
    """
    first = target = _parse(url)
    if params:
        target = target.copy_merge_params(dict(params))
    deadline = time.monotonic() + settings.timeout_seconds
    jar = httpx2.Cookies(cookies)
    for _ in range(settings.max_redirects + 1):
        may_be_private = (typed and target.host == first.host) or _is_allowed(target, settings)
        transport = CheckedTransport(target, deadline, may_be_private, settings.trust_proxy)
        with _explained(first, settings, transport), transport:
            sent = httpx2.Headers(_HEADERS)
            sent.update(public_headers)
            if _keeps_origin(first, target):
                sent.update(_credentials(first))
                sent.update(headers)
            request = httpx2.Request(method, target, headers=sent, content=content, cookies=jar)
            response = transport.handle_request(request)
            response.request = request
            jar.extract_cookies(response)
            if not response.has_redirect_location:
                if not (any_status or response.is_success):
                    raise _bad_status(first, response.status_code)
                body = b"" if method == "HEAD" else _read(response, first, settings)
                return HttpReply(
                    str(target.copy_with(userinfo=b"")), response.status_code, dict(response.headers), body
                )
        target = _parse(response.headers["location"], target)
        if transport.proxy or is_fake_address(transport.address):
            typed = typed and _keeps_origin(first, target)
        else:
            # A typed URL that began in public cannot be redirected into the private network.
            typed = typed and not is_public_address(transport.address)
        if response.status_code not in _KEEPS_METHOD and method != "HEAD":
            method, content = "GET", None
    raise OverLimit(
        f"{_shown(first)} redirects more than {settings.max_redirects} times.",
        "Give the URL that your browser ends on, or raise `network.max_redirects` in config.yaml.",
    )


@contextmanager
def _explained(url: httpx2.URL, settings: NetworkSettings, transport: CheckedTransport) -> Iterator[None]:
    """Turns the library's errors into FetchErrors, which show no key."""
    try:
        yield
    except (httpx2.ReadTimeout, httpx2.WriteTimeout, httpcore2.ReadTimeout):
        cause = f"{_shown(url)} took longer than {settings.timeout_seconds:g} s."
        raise TooSlow(cause, "Try again, or raise `network.timeout_seconds` in config.yaml.") from None
    except (httpx2.LocalProtocolError, UnicodeError):
        cause = f"The request to {_shown(url)} holds a character that HTTP cannot carry."
        raise UrlRefused(cause, "Check the URL and any key.") from None
    except httpx2.RequestError as error:
        reason = visible(str(error))[:200].rstrip(".") or "no answer came"
        raise _unreachable(url, reason, transport, refused=isinstance(error, httpx2.ProxyError)) from None


def _unreachable(url: httpx2.URL, reason: str, transport: CheckedTransport, *, refused: bool) -> Unreachable:
    if "certificate" in reason.lower():
        advice = "If your company signs it, add its root to the system's store, or name a PEM file in SSL_CERT_FILE."
        return NetworkSetupError(f"{_shown(url)} has a certificate that amem does not trust: {reason}.", advice)
    if not transport.proxy:
        return Unreachable(f"{_shown(url)} cannot be reached: {reason}.", "Check the URL and your connection.")
    cause = f"{_shown(url)} cannot be reached through the proxy {transport.proxy.url.host.decode()}: {reason}."
    advice = "Check the proxy's address and login, or list the host in NO_PROXY."
    if refused and transport.pins_address:
        return NetworkSetupError(cause, f"{advice} It was given an address, not a name. {TRUST_PROXY}")
    return Unreachable(cause, advice)


def check_url(url: str, settings: NetworkSettings) -> None:
    """Raises a FetchError unless an untrusted URL leads to a public or allowed host now.

    For a URL that another program will fetch. It is weaker than `fetch`, since it sees none of the redirects.
    """
    target = _parse(url)
    if _is_allowed(target, settings):
        return
    host = target.raw_host.decode()
    check = addresses_for_proxy if proxy_for(target) else public_addresses
    try:
        check(host, settings.timeout_seconds, settings.trust_proxy)
    except (httpcore2.ConnectError, httpcore2.ConnectTimeout):
        raise Unreachable(f"The name {host} is unknown.", "Check the URL and your connection.") from None


def _parse(url: str, base: httpx2.URL | None = None) -> httpx2.URL:
    try:
        target = base.join(url.strip()) if base else httpx2.URL(url.strip())
        has_host = _HOST.fullmatch(target.raw_host) and target.host and (target.port is None or 0 < target.port < 2**16)
        if target.scheme in ("http", "https") and has_host:
            return target
    except (httpx2.InvalidURL, ValueError):
        pass
    what = f"{_shown(base)} redirects to something that" if base else f"`{redact(visible(url))[:200]}`"
    raise UrlRefused(f"{what} is not a web address.", "Give a URL that starts with https:// or http://.")


def _port(url: httpx2.URL) -> int:
    return url.port or (443 if url.scheme == "https" else 80)


def _is_allowed(url: httpx2.URL, settings: NetworkSettings) -> bool:
    return is_allowed_host(url.host, _port(url), settings.allow_private_hosts)


def _keeps_origin(first: httpx2.URL, target: httpx2.URL) -> bool:
    before, after = (first.scheme, _port(first)), (target.scheme, _port(target))
    return first.host == target.host and (before == after or (before, after) == (("http", 80), ("https", 443)))


def _credentials(url: httpx2.URL) -> dict[str, str]:
    pair = base64.b64encode(f"{url.username}:{url.password}".encode()).decode()
    return {"Authorization": f"Basic {pair}"} if url.userinfo else {}


def _shown(url: httpx2.URL) -> str:
    return redact(str(url.copy_with(userinfo=b"", query=None, fragment=None)))[:200]


def _bad_status(url: httpx2.URL, status: int) -> BadStatus:
    answer = f"{status} {httpx2.codes.get_reason_phrase(status)}".strip()
    return BadStatus(f"{_shown(url)} answered {answer}.", _STATUS_ADVICE.get(status, "Try again later."), status)


def _read(response: httpx2.Response, url: httpx2.URL, settings: NetworkSettings) -> bytes:
    limit = int(settings.max_megabytes * 2**20)
    too_large = OverLimit(
        f"{_shown(url)} is larger than the limit of {settings.max_megabytes:g} MB.",
        "Raise `network.max_megabytes` in config.yaml if you need it.",
    )
    declared = response.headers.get("content-length", "")
    if declared.isdecimal() and int(declared) > limit:
        raise too_large
    coding = response.headers.get("content-encoding", "").strip().lower()
    if coding in ("br", "zstd", "compress", "x-gzip") or "," in coding:
        raise Unreachable(f"{_shown(url)} is compressed in a way that amem did not ask for.", "Save it from a browser.")
    body = bytearray()
    for chunk in response.iter_bytes():
        body += chunk
        if max(len(body), response.num_bytes_downloaded) > limit:
            raise too_large
    return bytes(body)
