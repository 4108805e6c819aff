"""What the desk may write to .env: a model's key, the search services and the site's address."""

from dataclasses import replace

import pytest
from django_q.signals import pre_execute

from pensieve.environment import read_environment
from pensieve.reloading import refresh_services
from pensieve.settings import core
from pipeline.actions.search import SERVICES
from pipeline.actions.site_address import save_site_address
from pipeline.llm.settings import ModelSettings
from pipeline.models import Event
from tests.support.loopback import Loopback, Response
from tests.support.model_server import ModelServer

KEY = "sk-ant-the_right-key"
MODEL_PAGE = "/admin/pipeline/configuration/model/"
SEARCH_PAGE = "/admin/pipeline/configuration/search/"
SITE_PAGE = "/admin/pipeline/configuration/site/"
SEARCH_KEY = "tvly-the-right-key"


@pytest.fixture
def service(settings, tmp_path, monkeypatch):
    """A workspace whose .env, as saved on Windows, names a server and no key."""
    with ModelServer(lambda asked: "Yes.", KEY) as server:
        monkeypatch.setattr(core, "environment", core.environment)
        settings.WORKSPACE, settings.MODELS, settings.SEARCH = tmp_path, ModelSettings(), settings.SEARCH
        settings.SITE = settings.SITE  # So that it is put back.
        lines = f"\ufeffANTHROPIC_API_KEY=\r\n# Café\r\nANTHROPIC_BASE_URL={server.url}"
        (tmp_path / ".env").write_bytes(lines.encode())
        yield server


def test_a_key_is_tested_saved_privately_used_at_once_and_never_shown(as_admin, service, settings, caplog):
    file = settings.WORKSPACE / ".env"
    assert "No model is configured" in as_admin.get("/admin/").text

    home = as_admin.post(MODEL_PAGE, {"provider": "anthropic", "key": f" {KEY}\n"}, follow=True).text

    assert "No model is configured" not in home
    assert (settings.MODELS.anthropic_api_key, settings.SEARCH.services) == (KEY, ("anthropic",))
    assert file.stat().st_mode & 0o777 == 0o600
    assert file.read_text("utf-8-sig") == f"ANTHROPIC_API_KEY={KEY}\n# Café\nANTHROPIC_BASE_URL={service.url}"
    assert len(service.asked) == 1
    tested = as_admin.post(MODEL_PAGE + "test/", {"next": MODEL_PAGE}, follow=True).text
    assert "Answered: anthropic:" in tested
    assert KEY not in home + tested + caplog.text + str(Event.objects.values())


def test_a_key_that_cannot_work_changes_nothing(as_admin, as_editor, service, settings, monkeypatch):
    before = (settings.WORKSPACE / ".env").read_bytes()
    refusals = {
        "a-wrong-key": "Invalid API key",
        f"{KEY}\nPENSIEVE_CONTACT=x": "no key has",
        "${PENSIEVE_SECRET_KEY}": "no key has",
    }
    for key, cause in refusals.items():
        page = as_admin.post(MODEL_PAGE, {"provider": "anthropic", "key": key}).text
        assert cause in page
        assert key not in page
    assert "Name the model" in as_admin.post(MODEL_PAGE, {"provider": "openai", "key": KEY}).text
    assert as_editor.post(MODEL_PAGE, {"provider": "anthropic", "key": KEY}).status_code == 403
    monkeypatch.setenv("ANTHROPIC_API_KEY", "from-the-environment")
    assert "outranks .env" in as_admin.post(MODEL_PAGE, {"provider": "anthropic", "key": KEY}).text

    assert (settings.WORKSPACE / ".env").read_bytes() == before


def test_an_openai_key_is_saved_with_its_model(as_admin, service, settings):
    (settings.WORKSPACE / ".env").write_text(f"OPENAI_BASE_URL={service.url}/v1")

    as_admin.post(MODEL_PAGE, {"provider": "openai", "key": KEY, "model": "llama3.2:3b"}, follow=True)

    assert set(settings.MODELS.models().values()) == {"openai:llama3.2:3b"}
    assert read_environment(settings.WORKSPACE).openai_api_key == KEY


def test_a_broken_env_leaves_the_desk_as_it_was(as_admin, service, settings):
    as_admin.get("/admin/")
    (settings.WORKSPACE / ".env").write_text("PENSIEVE_MAX_CALLS=many")

    assert as_admin.get("/admin/").status_code == 200
    assert settings.MODELS.anthropic_base_url == service.url


@pytest.fixture
def choose(as_admin, service, settings):
    """Sends the search form, with a stand-in for every service. It answers as Tavily does."""

    def answer(request):
        is_known = request.headers.get("authorization") == f"Bearer {SEARCH_KEY}"
        return Response({"results": []}) if is_known else Response({"detail": {"error": "Unauthorized"}}, 401)

    def send(*services, **keys):
        refresh_services()
        settings.SEARCH = replace(settings.SEARCH, endpoints=dict.fromkeys(SERVICES, tavily.url))
        return as_admin.post(SEARCH_PAGE, {"services": services, **keys}, follow=True).text

    with Loopback(answer) as tavily:
        send.received = tavily.received
        yield send


def test_a_search_service_is_tested_used_at_once_and_switched_off(choose, settings):
    page = choose("tavily", tavily_key=SEARCH_KEY)

    assert "Research searches with Tavily" in page
    assert (settings.SEARCH.services, settings.SEARCH.tavily_api_key) == (("tavily",), SEARCH_KEY)
    assert SEARCH_KEY not in page + str(Event.objects.values())
    assert "One is saved" in choose("tavily")
    assert len(choose.received) == 1
    assert "No search service is chosen" in choose()
    assert "Research searches with Tavily" in choose("tavily")


def test_a_search_service_that_cannot_work_changes_nothing(choose, settings, monkeypatch):
    before = (settings.WORKSPACE / ".env").read_bytes()

    assert "Tavily search failed" in choose("tavily", tavily_key="a-wrong-key")
    assert "no key has" in choose("tavily", tavily_key=f"{SEARCH_KEY}\nPENSIEVE_CONTACT=x")
    assert "Tavily needs a key" in choose("tavily")
    assert "Choose Tavily as well" in choose(tavily_key=SEARCH_KEY)
    assert "needs a Claude key" in choose("anthropic")
    assert "SearXNG needs its address" in choose("searxng")
    monkeypatch.setenv("PENSIEVE_SEARCH", "none")
    assert "outranks .env" in choose("tavily", tavily_key=SEARCH_KEY)
    settings.SEARCH = replace(settings.SEARCH, services=("tavily",), search_api_key=SEARCH_KEY)
    assert "Brave needs a key" in choose("brave")

    assert (settings.WORKSPACE / ".env").read_bytes() == before


def test_the_sites_address_reaches_the_desk_and_a_workers_next_task(as_admin, service, settings):
    page = as_admin.post(SITE_PAGE, {"url": "https://Example.com/blog/"}, follow=True).text
    assert "https://example.com/blog/research/notes/a-post" in page

    refusals = {
        "example.com": "Write the address",
        "/srv/site": "Write the address",
        "https://example.com/\nPENSIEVE_CONTACT=x": "Write the address",
        "https://example.com/$HOME": "nothing after it",
        "https://editor:secret@example.com": "nothing after it",
        "http://127.0.0.1": "private address",
    }
    for url, cause in refusals.items():
        assert cause in as_admin.post(SITE_PAGE, {"url": url}).text
    assert read_environment(settings.WORKSPACE).pensieve_site_url == "https://example.com/blog"

    save_site_address("", by=as_admin.user)
    pre_execute.send(sender="django_q", func=None, task={})
    assert settings.SITE.url == ""
