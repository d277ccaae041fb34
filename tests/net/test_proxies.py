"""Proxies and company certificates. Every name and address here leads to a server that the test started."""

import ipaddress
import ssl
import subprocess

import httpcore2
import pytest

from amem.model import ModelError, open_model
from amem.net import guard, transport
from amem.net.certificates import CERTIFICATE_VARIABLES, tls_context
from amem.net.errors import NetworkSetupError, Unreachable, UrlRefused
from amem.net.fetch import check_url, fetch
from amem.settings.config import NetworkSettings
from http_stand_in import StandIn, html, redirect
from model_stand_in import ModelStandIn
from net.proxies import ProxyStandIn

PLAIN = NetworkSettings()
TRUSTING = NetworkSettings(trust_proxy=True)
# The first counts as public here.
NAMES = {"pages.test": "127.0.0.2", "inner.test": "127.0.0.1", "127.0.0.1": "127.0.0.1"}


@pytest.fixture(autouse=True)
def names(monkeypatch):
    def resolve(host, *_):
        if host not in NAMES:
            raise httpcore2.ConnectError("its name is unknown")
        return [NAMES[host]]

    monkeypatch.setattr(transport, "resolve", resolve)
    monkeypatch.setattr(transport, "is_public_address", lambda address: address == NAMES["pages.test"])
    for variable in CERTIFICATE_VARIABLES:
        monkeypatch.delenv(variable, raising=False)
    tls_context.cache_clear()
    yield
    tls_context.cache_clear()


@pytest.fixture
def site():
    with StandIn() as server:
        server.route("/page", html("hello"))
        yield server


@pytest.fixture(params=["http", "socks5", "socks5h", "socks"])
def proxy(request, site, monkeypatch):
    with ProxyStandIn(site.port) as proxy:
        monkeypatch.setenv("ALL_PROXY", f"{request.param}://me:hush@{proxy.host}")
        yield proxy


@pytest.fixture
def company_site(tmp_path):
    """Its root is `root.pem`, which states no key usage, like those of many company proxies."""
    key = "-newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes"
    (tmp_path / "names.cnf").write_text("subjectAltName=DNS:pages.test,DNS:inner.test")
    for command in (
        f"req -x509 {key} -keyout root.key -out root.pem -subj /CN=Company",
        f"req {key} -keyout site.key -out site.csr -subj /CN=pages.test",
        "x509 -req -in site.csr -CA root.pem -CAkey root.key -set_serial 1 -extfile names.cnf -out site.pem",
    ):
        subprocess.run(["openssl", *command.split()], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain("site.pem", "site.key")
    with StandIn(context) as site:
        site.route("/page", html("secure"))
        yield site


def page(site, name, scheme="http"):
    return f"{scheme}://{name}:{site.port}/page"


def test_a_typed_url_goes_by_name(site, proxy):
    url = site.route("/old", redirect("/page")).replace("127.0.0.1", "unknown.test")
    assert fetch(url, PLAIN, typed=True).body == b"hello"
    assert proxy.asked == ["unknown.test"] * 2
    assert proxy.logins[0] in (b"bWU6aHVzaA==", (b"me", b"hush"))


def test_local_and_listed_hosts_go_direct(site, proxy, monkeypatch):
    monkeypatch.setenv("NO_PROXY", "inner.test")
    for name in ("127.0.0.1", "inner.test"):
        assert fetch(page(site, name), PLAIN, typed=True).body == b"hello"
    assert proxy.asked == []


def test_a_link_goes_to_the_address_that_was_checked(site, proxy):
    reply = fetch(page(site, "pages.test"), PLAIN)
    assert (reply.url, reply.body, proxy.asked) == (page(site, "pages.test"), b"hello", ["127.0.0.2"])
    assert site.requests[0].headers["host"] == f"pages.test:{site.port}"
    assert proxy.logins and "proxy-authorization" not in site.requests[0].headers


@pytest.mark.parametrize("settings", [PLAIN, TRUSTING])
def test_a_proxy_is_no_way_to_a_private_address(site, proxy, settings):
    for name in ("inner.test", "127.0.0.1", "localhost", "intranet"):
        for attempt in (fetch, check_url):
            with pytest.raises(UrlRefused, match="local or private"):
                attempt(page(site, name), settings)
    assert proxy.asked == []
    site.route("/page", redirect(page(site, "inner.test")))
    with pytest.raises(UrlRefused):
        fetch(page(site, "pages.test"), settings, typed=True)
    assert proxy.asked == ["pages.test"]


def test_a_name_that_only_the_proxy_knows_needs_trust(site, proxy):
    with pytest.raises(NetworkSetupError, match="trust_proxy"):
        fetch(page(site, "unknown.test"), PLAIN)
    assert proxy.asked == []
    assert fetch(page(site, "unknown.test"), TRUSTING).body == b"hello"
    assert proxy.asked == ["unknown.test"]


def test_a_proxy_that_refuses_is_named_without_its_login(site, proxy):
    proxy.refuses = True
    with pytest.raises(Unreachable, match=r"through the proxy 127\.0\.0\.1.*trust_proxy") as caught:
        fetch(page(site, "pages.test"), PLAIN)
    assert "hush" not in str(caught.value)


def test_fake_addresses_need_trust_and_count_only_for_names(site, monkeypatch):
    assert all(map(guard.is_fake_address, ["198.18.0.84", "fdfe:dcba:9876::b4", "fc00::7"]))
    assert not any(map(guard.is_fake_address, ["198.20.0.1", "10.0.0.1", "fd00::1"]))
    monkeypatch.setattr(guard, "_FAKE", [ipaddress.ip_network("127.0.0.1/32")])
    with pytest.raises(NetworkSetupError, match="trust_proxy"):
        fetch(page(site, "inner.test"), PLAIN)
    with pytest.raises(UrlRefused):
        fetch(page(site, "127.0.0.1"), TRUSTING)
    assert site.requests == []
    assert fetch(page(site, "inner.test"), TRUSTING).body == b"hello"


def test_a_model_is_reached_through_socks(box, monkeypatch):
    with ModelStandIn() as server, ProxyStandIn(int(server.url.rpartition(":")[2])) as proxy:
        box.configure(model={**server.settings, "url": server.url.replace("127.0.0.1", "model.test")})
        server.always({"answer": 1})
        monkeypatch.setenv("ALL_PROXY", f"socks5://{proxy.host}")
        assert open_model(box.open()).ask("Answer.", "a", {}) == {"answer": 1}
        monkeypatch.setenv("ALL_PROXY", f"socks4://{proxy.host}")
        with pytest.raises(ModelError, match=r"ALL_PROXY names no proxy.*socks5://"):
            open_model(box.open()).ask("Answer.", "a", {})
        assert proxy.asked == ["model.test"]


@pytest.mark.needs("openssl")
@pytest.mark.parametrize("variable", ["SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"])
def test_a_company_certificate(company_site, monkeypatch, variable):
    url = page(company_site, "inner.test", "https")
    with pytest.raises(NetworkSetupError, match=r"does not trust.*SSL_CERT_FILE"):
        fetch(url, PLAIN, typed=True)
    tls_context.cache_clear()
    monkeypatch.setenv(variable, "gone.pem")
    with pytest.raises(NetworkSetupError, match=f"{variable} names gone.pem"):
        fetch(url, PLAIN, typed=True)
    monkeypatch.setenv(variable, "root.pem")
    assert fetch(url, PLAIN, typed=True).body == b"secure"


@pytest.mark.needs("openssl")
@pytest.mark.parametrize("scheme", ["http", "socks5"])
def test_tls_checks_the_name_although_the_proxy_is_given_an_address(company_site, monkeypatch, scheme):
    monkeypatch.setenv("SSL_CERT_FILE", "root.pem")
    monkeypatch.setitem(NAMES, "other.test", NAMES["pages.test"])
    with ProxyStandIn(company_site.port) as proxy:
        monkeypatch.setenv("HTTPS_PROXY", f"{scheme}://{proxy.host}")
        assert fetch(page(company_site, "pages.test", "https"), PLAIN).body == b"secure"
        assert fetch(page(company_site, "inner.test", "https"), PLAIN, typed=True).body == b"secure"
        with pytest.raises(NetworkSetupError, match="mismatch"):
            fetch(page(company_site, "other.test", "https"), PLAIN)
        assert proxy.asked == ["127.0.0.2", "inner.test", "127.0.0.2"]


@pytest.mark.needs("openssl")
def test_tls_checks_the_name_although_the_connection_is_by_address(company_site, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", "root.pem")
    monkeypatch.setitem(NAMES, "other.test", "127.0.0.1")
    with pytest.raises(NetworkSetupError, match="mismatch"):
        fetch(page(company_site, "other.test", "https"), PLAIN, typed=True)
