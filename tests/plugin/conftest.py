import pytest

from http_stand_in import StandIn
from plugin.obsidian_support import Obsidian
from web.conftest import browser, page  # noqa: F401


@pytest.fixture
def obsidian(box, page):  # noqa: F811
    box.run("plugin", "install")
    with StandIn() as site:
        yield Obsidian(box, page, site)
