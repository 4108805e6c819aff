"""Sources that change after a post is out."""

import json
import re
import threading
from datetime import timedelta

import pytest
from django.db import connection
from django.db.models import F
from django.urls import reverse, reverse_lazy

from pipeline.actions.overrides import publish_articles
from pipeline.actions.permissions import operator
from pipeline.actions.posts import Correction, correct_post, withdraw_post
from pipeline.actions.rechecks import open_findings
from pipeline.library.given import read_addresses
from pipeline.models import Event
from pipeline.models.rechecks import Finding, WatchedPage
from pipeline.models.webhooks import Delivery, Webhook
from pipeline.tasks import rechecks
from pipeline.tasks.rechecks import recheck_due, recheck_now
from pipeline.threads import side_by_side
from publishing.article import Article
from tests.api.callers import Caller
from tests.desk.test_evidence import FLOW
from tests.flows.test_evidence import pensieve, told  # noqa: F401
from tests.support.library import facts, report_page
from tests.support.loopback import Response
from tests.support.people import signed_in

FINDINGS = reverse_lazy("admin:pipeline_finding_changelist")


def published(newsroom, title="Storage"):
    newsroom.model.script("text", [f"# {title}\n\n{told(0, 0, '[S1]')} {told(0, 1, '[S1]')}\n\n{told(1, 0, '[S2]')}"])
    sources = read_addresses([f"{newsroom.web.url}/report-{number}" for number in range(3)])
    post = newsroom.run(newsroom.flow(FLOW % (1, "true", "true")), sources=sources).publication
    newsroom.web.received.clear()
    return post


def after(days):
    """A tick of the clock, so many days on."""
    times = ("read_at", "failing_since", "retry_at")
    WatchedPage.objects.update(**{name: F(name) - timedelta(days) for name in times})
    recheck_due()


def fetched(newsroom):
    return sorted(path for path in newsroom.web.paths if path != "/robots.txt")


def announced():
    return Event.objects.filter(kind=Event.Kind.SUPPORT_LOST).count()


def test_a_changed_figure_is_told_once_and_a_correction_closes_it(newsroom):
    first, second = published(newsroom), published(newsroom, "Second")
    Webhook.objects.create(url=f"{newsroom.web.url}/hook", kinds=["support_lost"])
    recheck_due()
    assert fetched(newsroom) == []
    newsroom.web.pages["/report-0"] = report_page(0).replace("3001", "2750")
    newsroom.web.pages["/report-1"] = (
        report_page(1).replace("<body>", "<body><nav>Sale: 50% off</nav>").replace("3107", "1")
    )

    after(31)

    assert fetched(newsroom) == ["/report-0", "/report-1"]
    finding = open_findings().get(post=first)
    assert (finding.kind, finding.claims) == ("figure", [told(0, 1)])
    assert (finding.was, finding.now) == (facts(0)[1], facts(0)[1].replace("3001", "2750"))
    after(31)
    assert announced() == Delivery.objects.count() == Finding.objects.count() == 2
    editor = signed_in("editor")
    assert "2 findings" in editor.get(reverse("admin:index")).text
    assert re.search("<del> ?3001 ?</del><ins> ?2750", editor.get(FINDINGS).text)

    correct_post(first.slug, Correction(body=first.markdown.replace("coastal", "coastl")), by=operator())
    after(31)
    assert "coastl" in open_findings().get(pk=finding.pk).claims[0] and announced() == 2
    correct_post(
        first.slug, Correction("The figure was revised.", first.markdown.replace("3001", "2750")), by=operator()
    )
    assert Finding.objects.get(post=first).status == Finding.Status.CORRECTED
    assert [each.post for each in open_findings()] == [second]
    withdraw_post(second.slug, by=operator(), reason="Outdated.")
    assert not open_findings()


@pytest.mark.parametrize(("status", "days", "kind"), [(404, 1, "link"), (403, 3, "unreadable")])
def test_a_passing_outage_is_no_lost_link(newsroom, status, days, kind):
    post = published(newsroom)
    pages, page = newsroom.web.pages, newsroom.web.pages["/report-0"]
    recheck_due()
    pages["/report-0"] = Response("No", status=status)
    after(31)
    recheck_now(by=operator())
    pages["/report-0"] = page
    after(1)
    pages["/report-0"] = Response("No", status=status)
    after(31)
    for _ in range(days):
        assert not Finding.objects.exists()
        after(1)

    finding = open_findings().get()
    assert (finding.kind, len(finding.claims), announced()) == (kind, 2, 1)
    correct_post(post.slug, Correction(body=post.markdown.replace("megawatt", "kilowatt")), by=operator())
    assert open_findings().get() == finding
    pages["/report-0"] = page
    after(31)
    assert Finding.objects.get().status == Finding.Status.RESTORED


def test_a_dismissed_finding_returns_only_if_the_source_changes_further(newsroom, pensieve):  # noqa: F811
    post, editor = published(newsroom), Caller("editor")
    assert pensieve("recheck").exit_code == 0
    assert pensieve("recheck", "no-such-post").exit_code != 0
    newsroom.web.pages["/report-1"] = report_page(1).replace("3100", "2750")

    found = pensieve("recheck", post.slug)

    assert found.exit_code == 3 and "A figure changed" in found.stdout and "2750" in found.stdout
    [finding] = editor("GET /findings")["items"]
    assert json.loads(pensieve("recheck", "--json").stdout)["findings"] == [finding]
    Caller("researcher")(f"POST /findings/{finding['id']}/dismiss", {"reason": "No."}, gives=403)
    assert editor(f"POST /findings/{finding['id']}/dismiss", {"reason": "Dated."})["status"] == "dismissed"
    editor(f"POST /findings/{finding['id']}/dismiss", {"reason": "Dated."}, gives=409)
    assert pensieve("recheck").exit_code == 0
    assert "by editor: Dated." in signed_in("editor").get(f"{FINDINGS}?show=closed").text

    newsroom.web.pages["/report-1"] = report_page(1).replace("3100", "1200")
    assert pensieve("recheck").exit_code == 3
    address = reverse("admin:pipeline_finding_dismiss", args=[open_findings().get().pk])
    signed_in("editor").post(address, {"reason": "Dated."})
    assert not open_findings()


def by_hand(newsroom, paths):
    body = "\n\n".join(f"It is [so]({newsroom.web.url}{path})." for path in paths)
    publish_articles([("key", Article(title="By hand", body=body))], by=operator(), reason="Mine.")
    recheck_due()


def test_ticks_are_small_and_share_out_the_pages_and_can_be_turned_off(newsroom):
    paths = [f"/report-{number}" for number in range(4)]
    by_hand(newsroom, paths)
    newsroom.configure("rechecks.every_days", "0")
    after(31)
    assert fetched(newsroom) == []
    newsroom.configure("rechecks.every_days", "30")

    side_by_side(lambda _: (recheck_due(), connection.close()), range(2))

    assert fetched(newsroom) == paths
    after(31)
    assert len(fetched(newsroom)) == len(paths) + rechecks.PAGES_A_HOST


def test_a_page_that_hangs_does_not_hold_the_tick(newsroom, monkeypatch):
    by_hand(newsroom, ["/report-0"])
    monkeypatch.setattr(rechecks, "FETCHING_SECONDS", 0.1)
    released, respond = threading.Event(), newsroom.web.respond
    monkeypatch.setattr(newsroom.web, "respond", lambda request: released.wait(20) and respond(request))

    after(31)
    released.set()

    assert "no answer" in WatchedPage.objects.exclude(retry_at=None).get().problem
