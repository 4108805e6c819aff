import pytest

from tests.support.people import signed_in


@pytest.fixture
def as_admin(db):
    return signed_in("admin")


@pytest.fixture
def as_editor(db):
    return signed_in("editor")


@pytest.fixture
def as_researcher(db):
    return signed_in("researcher")
