import pytest

from tests.api.callers import Caller


@pytest.fixture
def admin():
    return Caller("admin")


@pytest.fixture
def editor():
    return Caller("editor")


@pytest.fixture
def researcher():
    return Caller("researcher")
