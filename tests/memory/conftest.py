import pytest

from tests.support.people import person


@pytest.fixture
def editor(db):
    return person("editor")


@pytest.fixture
def colleague(db):
    return person("editor", "colleague")
