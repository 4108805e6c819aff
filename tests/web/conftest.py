import pytest

from pipeline.web import exchange


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr(exchange, "FIRST_WAIT_SECONDS", 0.001)
