"""The address check alone. Nothing here opens a socket."""

import pytest

from amem.net.guard import is_allowed_host, is_local_host, is_public_address

NOT_PUBLIC = """
127.0.0.1 127.8.9.1 0.0.0.0 10.1.2.3 172.16.0.1 172.31.255.255 192.168.1.1 169.254.10.10 100.64.0.1 192.0.0.9
198.18.0.1 224.0.0.1 240.0.0.1 255.255.255.255 :: ::1 fe80::1%eth0 fc00::1 fec0::1 ff02::1 ff0e::1 ::ffff:127.0.0.1
::ffff:10.0.0.1 ::10.0.0.1 64:ff9b::a00:1 64:ff9b:1::1 2002:7f00:1:: 2001::1 2001:db8::1
127.1 2130706433 0x7f000001 0177.0.0.1 127.0.0.1. [::1]
"""


@pytest.mark.parametrize("address", NOT_PUBLIC.split())
def test_local_private_and_reserved_addresses_are_not_public(address):
    assert not is_public_address(address)
    assert is_local_host(address)


@pytest.mark.parametrize(
    "address", ["93.184.215.14", "172.32.0.1", "2606:2800::1", "::ffff:5db8:d70e", "64:ff9b::5db8:d70e"]
)
def test_public_addresses(address):
    assert is_public_address(address)
    assert not is_local_host(address)


def test_names():
    assert all(map(is_local_host, ["localhost", "LOCALHOST.", "a.localhost", "printer.local", "db.internal"]))
    assert not any(map(is_local_host, ["example.org", "notlocal", "local.example.org"]))
    assert not is_public_address("example.org")


def test_an_allowed_host_is_matched_whole_and_by_port():
    allowed = ["Wiki.corp", "10.0.0.5:8080", "::1", "[fd00::2]:81", "bad:port"]
    for host, port in [("wiki.corp", 443), ("10.0.0.5", 8080), ("::1", 80), ("fd00::2", 81)]:
        assert is_allowed_host(host, port, allowed)
    for host, port in [("a.wiki.corp", 443), ("10.0.0.5", 80), ("fd00::2", 80), ("bad", 80)]:
        assert not is_allowed_host(host, port, allowed)
