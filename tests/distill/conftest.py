import pytest

from distill.desk import Desk


@pytest.fixture
def desk(box):
    return Desk(box)
