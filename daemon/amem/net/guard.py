"""Which addresses are on the public internet. Pure checks: nothing here opens a socket or looks up a name."""

import ipaddress
import socket
from collections.abc import Iterable
from urllib.parse import urlsplit

IpAddress = ipaddress.IPv4Address | ipaddress.IPv6Address

# Not public, whatever `is_global` says in this version of Python.
_SPECIAL = tuple(
    map(ipaddress.ip_network, ("192.0.0.0/24", "192.88.99.0/24", "168.63.129.16/32", "2001::/23", "3fff::/20"))
)
_GLOBAL_UNICAST = ipaddress.ip_network("2000::/3")
_NAT64 = ipaddress.ip_network("64:ff9b::/96")
# What Clash, Surge and sing-box answer for every name in fake-IP mode.
_FAKE = tuple(map(ipaddress.ip_network, ("198.18.0.0/15", "2001:2::/48", "fc00::/18", "fdfe:dcba:9876::/48")))
_LOCAL_SUFFIXES = (".localhost", ".local", ".internal", ".home.arpa", ".localdomain")


def is_public_address(address: str) -> bool:
    """False for loopback, private, link-local, shared, multicast and reserved addresses, and for a name."""
    parsed = parse_address(address)
    return parsed is not None and _is_public(parsed)


def is_fake_address(address: str) -> bool:
    """True for an address that stands for a name, which a proxy will look up later."""
    parsed = parse_address(address)
    return parsed is not None and any(parsed in block for block in _FAKE)


def _is_public(address: IpAddress) -> bool:
    if isinstance(address, ipaddress.IPv6Address):
        if address in _NAT64:
            return _is_public(ipaddress.IPv4Address(int(address) & 0xFFFFFFFF))
        if inner := address.ipv4_mapped or address.sixtofour:
            return _is_public(inner)
        if address not in _GLOBAL_UNICAST:
            return False
    return address.is_global and not address.is_multicast and not any(address in block for block in _SPECIAL)


def parse_address(host: str) -> IpAddress | None:
    """The address that a host spells, also in the forms that resolvers take (`127.1`, `0x7f000001`); else None."""
    host = host.strip("[]").partition("%")[0].removesuffix(".")
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        pass
    try:
        return ipaddress.IPv4Address(socket.inet_aton(host))
    except (OSError, ValueError):
        return None


def is_local_host(host: str) -> bool:
    """True if the host is known not to be public without a look-up."""
    if (address := parse_address(host)) is not None:
        return not _is_public(address)
    return f".{host.lower().rstrip('.')}".endswith(_LOCAL_SUFFIXES)


def is_allowed_host(host: str, port: int, allowed: Iterable[str]) -> bool:
    """True if `allowed` names this host, either alone or with this port."""
    host = host.strip("[]").lower().rstrip(".")
    for entry in allowed:
        try:
            parts = urlsplit(f"//[{entry}]" if entry.count(":") > 1 and "[" not in entry else f"//{entry}")
            if (parts.hostname or "").rstrip(".") == host and parts.port in (None, port):
                return True
        except ValueError:
            continue
    return False
