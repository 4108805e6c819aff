import re
from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone

from memory.models import Entry
from pensieve.environment import read_environment
from pensieve.settings import core
from pipeline.actions.memory import add_entry
from pipeline.actions.permissions import operator
from pipeline.actions.workspace import change_setting
from pipeline.llm.settings import ModelSettings
from pipeline.models import Call, Event, Project, Run, Worker
from tests.benchmarks.crowd import fill
from tests.support.model_server import ModelServer

KEY = "sk-ant-the_right-key"
MODEL_PAGE = "/admin/pipeline/configuration/model/"


def test_runs_are_sorted_by_what_they_need_and_titles_stay_text(as_editor):
    fill(5, 7, days=0)
    states = {
        "waiting": {"status": "needs_editor", "halt_reason": "approval"},
        "running": {"status": "running"},
        "scheduled": {"status": "paused", "halt_reason": "scheduled", "publish_at": timezone.now()},
        "finished": {"status": "completed", "ended_at": timezone.now()},
        "nowhere": {"status": "rejected"},
    }
    runs = dict(zip(states, Run.objects.values_list("pk", flat=True), strict=True))
    for place, pk in runs.items():
        Run.objects.filter(pk=pk).update(**states[place])
    Project.objects.update(title="<img src=x>")

    page = as_editor.get("/admin/").text

    del runs["nowhere"]
    assert {place: int(pk) for place, pk in re.findall(r'<li id="(\w+)-(\d+)"', page)} == runs
    assert page.count("&lt;img src=x&gt;") == 4
    assert "<img src=x>" not in page


def test_spending_is_this_months_and_unknown_prices_are_not_free(as_editor):
    fill(1, 3)
    first, second, third = (Call.objects.filter(pk=pk) for pk in Call.objects.values_list("pk", flat=True))
    first.update(cost_usd=50, created_at=timezone.now() - timedelta(days=40))
    second.update(cost_usd=9, created_at=timezone.now())
    third.update(cost_usd=None, input_tokens=1234, created_at=timezone.now())
    change_setting("budget.month", "10", by=operator())

    page = as_editor.get("/admin/").text

    assert "$9.00" in page
    assert "90% of the budget" in page
    assert "1,234 of 30,000,000 tokens" in page


def test_a_worker_counts_as_alive_only_while_it_beats(as_editor):
    Worker.objects.beat("one")
    assert "No worker is alive" not in as_editor.get("/admin/now/").text
    Worker.objects.update(seen_at=timezone.now() - timedelta(minutes=1))
    assert "No worker is alive" in as_editor.get("/admin/now/").text


def test_a_researcher_sees_only_topics(as_researcher):
    page = as_researcher.get("/admin/", follow=True)

    assert page.request["PATH_INFO"] == reverse("admin:pipeline_topic_add")
    assert [link.label for links in page.context["sections"].values() for link, _ in links] == [
        "Inject Topic",
        "Topics",
    ]
    assert as_researcher.get("/admin/now/").status_code == 403


def test_queries_do_not_grow_with_the_rows(as_admin):
    def counts():
        for name in ("pipeline_stage_changelist", "pipeline_stage_charts", "pipeline_event_changelist", "index"):
            Run.objects.filter(pk__in=list(Run.objects.values_list("pk", flat=True))[::2]).update(status="running")
            with CaptureQueriesContext(connection) as queries:
                assert as_admin.get(reverse(f"admin:{name}")).status_code == 200
            yield len(queries)

    fill(2, 3)
    with_few = list(counts())
    fill(30, 3)
    assert list(counts()) == with_few


@pytest.fixture
def service(settings, tmp_path, monkeypatch):
    """A workspace whose .env, as saved on Windows, names a server and no key."""
    with ModelServer(lambda asked: "Yes.", KEY) as server:
        monkeypatch.setattr(core, "environment", core.environment)
        settings.WORKSPACE, settings.MODELS, settings.SEARCH = tmp_path, ModelSettings(), settings.SEARCH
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


def test_memory_that_waits_for_review_is_counted_for_those_who_can_see_it(as_editor, as_admin):
    Entry.objects.filter(pk=add_entry("Storage pays.", kind="fact", by=as_admin.user, owner=as_admin.user).pk).update(
        status="proposed"
    )

    assert "1 Cellar entry" in as_admin.get("/admin/now/").text
    assert "Nothing is waiting for you" in as_editor.get("/admin/").text
