import pytest

from amem.home.home import Home
from amem.web.server import start_server
from web.web_support import FENCE, client


@pytest.fixture
def server(box):
    server = start_server(Home())
    yield server
    server.stop()


@pytest.fixture
def api(server, monkeypatch):
    """The real server in this process, which can reach nothing but that server."""
    with client() as api, FENCE.around(monkeypatch, api.base_url.port):
        yield api
