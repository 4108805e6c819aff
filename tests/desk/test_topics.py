"""Inject Topic and the backlog."""

from django.urls import reverse

from pipeline.actions.overrides import reject_run
from pipeline.actions.topics import inject_topic
from pipeline.models import Run, Topic
from tests.desk.test_runs import MARKUP, upload, words
from tests.support.library import report_text
from tests.support.people import person


def at(name, *arguments, **query):
    return reverse(f"admin:pipeline_topic_{name}", args=arguments, query=query)


def test_a_researcher_follows_their_own_topics_and_no_others(newsroom, as_researcher):
    inject_topic("A secret of the editor's", by=person("editor"))
    as_researcher.post(at("add"), {"title": MARKUP, "tier": 3, "uploads": upload("memo.txt", report_text(0))})
    for title in ("Battery storage", "Tidal power"):
        as_researcher.post(at("add"), {"title": title, "tier": 1, "start": ""})
    newsroom.drive(Run.objects.get(project__title="Battery storage"))
    reject_run(Run.objects.get(project__title="Tidal power").pk, by=person("admin"), reason="We covered it in May.")
    newsroom.change("SITE", url="https://example.org")

    page = as_researcher.get(at("changelist"))
    assert all(each in words(page) for each in (MARKUP, "In the backlog", "Published", "We covered it in May."))
    assert 'href="https://example.org/research/notes/why-storage-pays-at-the-peak"' in page.text
    assert not any(each in page.text for each in (MARKUP, "A secret", "/pipeline/run/", "Start now"))
    assert len(Topic.objects.get(tier=3).sources) == 1


def test_a_refused_topic_keeps_its_notes(as_researcher):
    given = {"title": "Heat", "notes": "My angle", "tier": 2, "addresses": "file:///etc/passwd"}
    shown = words(as_researcher.post(at("add"), given))
    assert "is not a web address" in shown and "My angle" in shown
    assert not Topic.objects.exists()


def test_an_editor_orders_starts_and_drops_topics(as_editor):
    first, second, third = (inject_topic(title, by=person("researcher")) for title in ("One", "Two", "Three"))
    as_editor.post(at("tier", third.pk), {"tier": 1})
    assert list(as_editor.get(at("changelist", show="backlog")).context["page"]) == [third, first, second]

    as_editor.post(at("start", first.pk))
    as_editor.post(at("drop", second.pk))
    assert "already been taken up" in words(as_editor.post(at("drop", first.pk), follow=True))
    assert list(Topic.objects.values_list("title", "project__runs__status")) == [("Three", None), ("One", "ready")]
