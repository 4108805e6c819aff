"""Who is let in, bad input, repeats and limits."""

import re
import threading
from types import SimpleNamespace

import pytest
from django.db import connection
from django.test import Client

from pensieve.api import limits, runs
from pensieve.api.catalog import CALLS
from pipeline.models import Run, Topic
from pipeline.threads import side_by_side

BLOG = {"flow": "research-blog", "brief": "Battery storage"}
KEY = {"Idempotency-Key": "monday"}
RESEARCHERS = {
    "list_runs",
    "get_run",
    "list_moves",
    "inject_topic",
    "list_topics",
    "get_topic",
    "upload_file",
    "who_am_i",
}
ADMINS = re.compile(
    r"/(force-publish|reject|skip-review|users|tokens|webhooks|deliveries|configuration)|(PUT|DELETE) /(flows|program)"
)


def test_every_call_takes_a_token_and_its_role(db, researcher, editor):
    editor("GET /me")
    for name, call in CALLS.items():
        line = f"{call.method} {re.sub('{.*?}', '0', call.path)}"
        editor(line, gives=401, Authorization="Bearer pensieve_wrong")
        assert (researcher.send(line).status_code == 403) == (name not in RESEARCHERS), line
        assert (editor.send(line).status_code == 403) == bool(ADMINS.search(line)), line
    assert Client().get("/api/v1/runs")["WWW-Authenticate"] == "Bearer"


def test_bad_requests_are_explained_and_make_nothing(db, editor):
    refusals = [
        ("GET /nothing", None, 404, "docs"),
        ("GET /", None, 404, "docs"),
        ("POST /runs/", BLOG, 404, "slash"),
        ("GET /runs/7", None, 404, "no run 7"),
        ("DELETE /runs", None, 405, "POST"),
        ("GET /runs?status=done", None, 422, "status: Input should be 'ready'"),
        ("GET /runs?q=%00", None, 422, "NUL"),
        (f"GET /runs/{10**30}", None, 422, "run_id"),
        ("POST /runs", None, 422, "body"),
        ("POST /runs", b'{"flow": ', 422, "not JSON"),
        ("POST /runs", b"[" * 100_000, 422, "not JSON"),
        ("POST /runs", b'{"flow": "\\ud800"}', 422, "not JSON"),
        ("POST /runs", b'{"flow": "research-blog", "budget_usd": 1e999}', 422, "budget_usd"),
        ("POST /runs", BLOG | {"parameters": {"a": "\0"}}, 422, "NUL"),
        ("POST /runs", BLOG | {"breif": ""}, 422, "breif"),
        ("POST /runs", BLOG | {"parameters": {"nope": 1}}, 422, "no setting 'nope'"),
        ("POST /runs", {"flow": "pipeline/flows/builtin/research_blog/flow.yaml"}, 422, "no flow"),
        ("POST /runs", {"flow": "check", "draft": "A text."}, 422, "listed"),
        ("POST /topics", {"title": "A", "sources": [__file__]}, 422, "not a web address"),
        ("POST /topics", {"title": " "}, 422, "title"),
        ("POST /runs", b" " * 10_000_001, 413, "uploads"),
    ]
    for line, body, status, words in refusals:
        assert words in editor(line, body, gives=status)["detail"], line
    assert not Run.objects.exists()
    assert not Topic.objects.exists()
    assert (
        editor("POST /runs", b'\xef\xbb\xbf{"flow": "research-blog", "brief": "\\\\u0000"}', 201)["title"] == "\\u0000"
    )


def test_a_private_address_is_no_source(newsroom, researcher):
    newsroom.settings.FETCH_ALLOW = ()
    topic = {"title": "Inside", "sources": [f"{newsroom.web.url}/report-0"]}
    assert "private address" in researcher("POST /topics", topic, gives=422)["detail"]


def test_a_fault_tells_the_caller_nothing_of_the_server(db, editor, monkeypatch):
    monkeypatch.setattr(runs, "find_flow", lambda name: {}["/srv/secret"])
    assert "secret" not in str(editor("POST /runs", BLOG, gives=500))


@pytest.mark.django_db(transaction=True)
def test_a_repeated_key_starts_one_run_even_at_once(editor, admin, monkeypatch):
    editor("POST /runs", BLOG | {"preset": "none such"}, gives=422, **KEY)  # A refusal does not use the key up.
    everyone = threading.Barrier(4)

    def post(_):
        try:
            return editor("POST /runs", BLOG, gives=201, **KEY)["id"]
        finally:
            connection.close()

    with monkeypatch.context() as patch:  # All have looked for the key in vain before any goes on.
        patch.setattr(runs, "read_sources", lambda *_: [] * everyone.wait(30))
        ids = side_by_side(post, range(4))

    assert set(ids) == {editor("POST /runs", dict(reversed(BLOG.items())), gives=201, **KEY)["id"]}
    editor("POST /runs", BLOG | {"brief": "Tides"}, gives=422, **KEY)
    editor("POST /topics", {"title": "Tides"}, gives=422, **KEY)
    assert Run.objects.count() == 1
    assert admin("POST /runs", BLOG, gives=201, **KEY)["id"] not in ids


def test_a_token_that_asks_too_fast_is_slowed_and_no_other(db, editor, admin, monkeypatch):
    clock = SimpleNamespace(monotonic=lambda: 0.0)
    monkeypatch.setattr(limits, "time", clock)
    monkeypatch.setattr(limits.CHANGES, "burst", 2)

    replies = [editor.send("POST /runs/0/pause") for _ in range(3)]

    assert [reply.status_code for reply in replies] == [404, 404, 429]
    editor("GET /runs")
    admin("POST /runs/0/pause", gives=404)
    clock.monotonic = lambda: float(replies[-1]["Retry-After"])
    editor("POST /runs/0/pause", gives=404)
