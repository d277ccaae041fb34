import pytest

from http_stand_in import StandIn


@pytest.fixture
def site():
    with StandIn() as site:
        yield site
