import re
from datetime import timedelta

from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone

from memory.models import Entry
from pipeline.actions.memory import add_entry
from pipeline.actions.permissions import operator
from pipeline.actions.workspace import change_setting
from pipeline.models import Call, Project, Run, Worker
from tests.benchmarks.crowd import fill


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


def test_memory_that_waits_for_review_is_counted_for_those_who_can_see_it(as_editor, as_admin):
    Entry.objects.filter(pk=add_entry("Storage pays.", kind="fact", by=as_admin.user, owner=as_admin.user).pk).update(
        status="proposed"
    )

    assert "1 Cellar entry" in as_admin.get("/admin/now/").text
    assert "Nothing is waiting for you" in as_editor.get("/admin/").text
