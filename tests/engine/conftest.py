import pytest


@pytest.fixture
def newsroom(newsroom):
    """These tests count a flow's own calls."""
    newsroom.configure("memory.enabled", "false")
    return newsroom
