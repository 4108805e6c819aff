"""Two things at once, on real threads with a connection each. PostgreSQL is where locks can cross."""

import re
import threading
import time
from collections import Counter
from datetime import timedelta
from functools import partial

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.urls import reverse
from django.utils import timezone

from pipeline.actions import answers, controls, editing, mending, overrides, posts, publishing, schedule, topics
from pipeline.actions.permissions import operator
from pipeline.errors import BadInput, InvalidTransition
from pipeline.flows.flow import PauseMode
from pipeline.flows.routing import Halt
from pipeline.models import Event, Run, Topic
from pipeline.models.webhooks import Delivery, Webhook
from pipeline.steps.posts import releasing
from pipeline.threads import side_by_side
from publishing.article import Article
from publishing.errors import DeployError
from publishing.models import Publication
from tests.faults.storm import SMALL
from tests.support.newsroom import memo, steps
from tests.support.people import signed_in
from tests.support.shell import eventually
from tests.support.staff import review

ONE_STEP = "name: one\ndeliverable: one.md\nsteps:\n  one: {prompt: work.md}"


@pytest.fixture
def newsroom(newsroom):
    newsroom.configure("memory.enabled", "false")
    newsroom.model.usual["section"] = lambda asked: newsroom.model.section(asked, 1)
    return newsroom


def article(newsroom, **details):
    return newsroom.start(parameters=SMALL, sources=[memo(0)], web=False, **details)


def at_once(*works):
    """What each returned, or None where it was refused. A deadlock, like any other error, fails the test."""
    ready = threading.Barrier(len(works))

    def run(work):
        try:
            ready.wait()
            return work()
        except InvalidTransition, BadInput:
            return None
        finally:
            connection.close()

    return side_by_side(run, works)


def later(seconds, action, *arguments, **details):
    return lambda: time.sleep(seconds) or action(*arguments, by=operator(), **details)


def site_text(newsroom):
    return "".join(file.read_text() for file in newsroom.settings.SITE.root.rglob("*") if file.is_file())


def fail(*_):
    raise DeployError("The host is away.")


def test_a_double_click_on_any_action_acts_once(newsroom):
    def twice(action, *arguments, **details):
        known = list(Event.objects.values_list("pk", flat=True))
        at_once(*[later(0, action, run.pk, *arguments, **details)] * 2)
        kinds = Counter(Event.objects.exclude(pk__in=known).values_list("kind", flat=True))
        assert set(kinds.values()) == {1}, action

    newsroom.model.usual["PeerReview"] = lambda asked: review(2)
    run = article(newsroom, preset="supervised")
    twice(controls.pause_run)
    twice(controls.execute_next)
    assert newsroom.drive(run).stages.exclude(finished_at=None).count() == 1
    twice(controls.cancel_run)
    twice(controls.retry_stage)
    twice(overrides.skip_review, reason="News.")
    twice(controls.execute_all)
    newsroom.drive(run)
    twice(answers.send_back_run, note="Again.")
    twice(editing.edit_artifact, "draft.md", f"{newsroom.drive(run).deliverable().text}\nI agree.", replaces=None)
    twice(controls.resume_run)
    newsroom.drive(run)
    twice(answers.approve_run, reason="Read.")
    newsroom.drive(run)
    twice(publishing.publish_run)
    newsroom.drive(run)
    twice(overrides.force_publish, reason="Now.")
    twice(overrides.reject_run, reason="No.")

    assert len(newsroom.posts) == 1


def test_a_form_that_is_sent_twice_acts_once_even_if_the_first_is_done_with(newsroom):
    desk = signed_in("editor")

    def form_of(page, *arguments):
        html = desk.get(reverse(f"admin:pipeline_{page}", args=arguments)).text
        return {"csrfmiddlewaretoken": re.search(r'"csrfmiddlewaretoken" value="(\w+)"', html)[1]}

    def sending(page, fields):
        client, upload = signed_in("editor"), SimpleUploadedFile("notes.txt", b"Storage pays at the peak. " * 20)
        return partial(client.post, reverse(f"admin:pipeline_{page}"), fields | {"uploads": upload})

    topic = form_of("topic_add") | {"title": "Storage", "tier": 2}
    project = form_of("run_add") | {"brief": "Storage", "flow": "brew"}
    at_once(*(sending(*each) for each in [("topic_add", topic), ("run_add", project)] * 2))
    assert (Topic.objects.count(), Run.objects.count()) == (1, 1)

    run = newsroom.run("editorial", web=False, sources=[memo(0)])
    click = form_of("run_change", run.pk)
    for fields, finished in [(click, 2), (click, 2), (form_of("run_change", run.pk), 3)]:
        desk.post(reverse("admin:pipeline_run_next", args=[run.pk]), fields)
        assert newsroom.drive(run).stages.exclude(finished_at=None).count() == finished


def test_reject_against_publish_leaves_a_post_or_a_rejection_and_never_both(newsroom):
    for delay in (0, 0.03, 0.1):
        run = newsroom.drive(article(newsroom, preset="supervised"))
        answers.approve_run(run.pk, by=operator(), reason="Read.")
        before = len(newsroom.posts)

        at_once(partial(newsroom.drive, run), later(delay, overrides.reject_run, run.pk, reason="No."))

        run.refresh_from_db()
        assert (run.status, len(newsroom.posts) - before) in [(Run.Status.REJECTED, 0), (Run.Status.COMPLETED, 1)]


def test_a_run_whose_post_is_out_cannot_be_rejected_while_memory_learns_from_it(newsroom):
    newsroom.configure("memory.enabled", "true")
    run, results = article(newsroom), []

    def answer(asked):
        if newsroom.posts:
            results.extend(at_once(later(0, overrides.reject_run, run.pk, reason="No.")))
        return newsroom.model(asked)

    newsroom.server.answer = answer

    assert (newsroom.drive(run).status, set(results)) == (Run.Status.COMPLETED, {None})


def test_a_post_that_is_rejected_after_a_failed_deployment_does_not_go_out_with_the_next(newsroom, monkeypatch):
    monkeypatch.setattr(releasing, "deploy", fail)
    run = newsroom.drive(article(newsroom))
    assert "storage pays" in site_text(newsroom)

    overrides.reject_run(run.pk, by=operator(), reason="No.")
    monkeypatch.undo()
    overrides.publish_articles([("rain", Article(title="Rain", body="Wet."))], by=operator(), reason="Imported")

    assert "storage pays" not in site_text(newsroom)
    assert [post.slug for post in Publication.objects.standing()] == ["rain"]


def test_an_update_that_is_rejected_after_a_failed_deployment_leaves_the_post_as_it_was(newsroom, monkeypatch):
    run = newsroom.drive(article(newsroom))
    before = site_text(newsroom)
    editing.edit_artifact(run.pk, "draft.md", f"{run.deliverable().text}\nI agree.", replaces=None, by=operator())
    publishing.describe_post(run.pk, {"title": "Another", "correction": "Reworded."}, by=operator())
    with monkeypatch.context() as broken:
        broken.setattr(releasing, "deploy", fail)
        newsroom.act(publishing.publish_run, run)
    assert "I agree." in site_text(newsroom)

    overrides.reject_run(run.pk, by=operator(), reason="No.")

    assert (site_text(newsroom), Publication.objects.get().status) == (before, Publication.Status.PUBLISHED)


@pytest.mark.parametrize("forced_first", [False, True])
def test_a_retry_of_a_late_step_takes_no_text_past_the_audit(newsroom, forced_first):
    run = newsroom.drive(article(newsroom))
    if forced_first:
        newsroom.act(overrides.force_publish, run, reason="Now.")
    invented = f"{run.deliverable().text}\nIt saved 987 lives [S1]."
    editing.edit_artifact(run.pk, "draft.md", invented, replaces=None, by=operator())

    if forced_first:
        with pytest.raises(InvalidTransition):
            controls.retry_stage(run.pk, by=operator(), step="final_audit")
    run = newsroom.act(controls.retry_stage, run, step="formatting")

    assert (run.status, steps(run)[-1]) == (Run.Status.NEEDS_EDITOR, "citation_audit")
    assert "987" not in site_text(newsroom)


def test_neither_force_nor_an_old_date_outlives_a_change_to_a_scheduled_post(newsroom):
    run = newsroom.drive(article(newsroom, preset="supervised"))
    tomorrow = timezone.now() + timedelta(days=1)
    publishing.set_publication_time(run.pk, tomorrow, by=operator())
    newsroom.act(overrides.force_publish, run, reason="Tomorrow.")
    invented = f"{run.deliverable().text}\nIt saved 987 lives [S1]."
    editing.edit_artifact(run.pk, "draft.md", invented, replaces=None, by=operator())

    assert newsroom.resume(run).halt_reason == Halt.GATE_FAILED
    assert newsroom.approve(run).halt_reason == Halt.SCHEDULED

    mending.audit_again(run.pk, "draft.md", by=operator())

    assert newsroom.act(publishing.set_publication_time, run, None).status == Run.Status.COMPLETED


def test_the_authors_own_draft_is_sent_back_to_the_writer(newsroom):
    draft = newsroom.drive(article(newsroom)).deliverable().text
    run = newsroom.drive(article(newsroom, preset="supervised", draft=draft))

    assert steps(answers.send_back_run(run.pk, by=operator(), note="Shorter."))[-1] == "drafting"


def test_pause_against_finish_keeps_the_result(newsroom):
    flow = newsroom.flow(ONE_STEP)
    for delay in (0, 0.02, 0.05, 0.1):
        run = newsroom.start(flow)

        at_once(partial(newsroom.drive, run), later(delay, controls.pause_run, run.pk))

        run.refresh_from_db()
        run = newsroom.resume(run) if run.status == Run.Status.PAUSED else run
        assert (run.status, run.stop_as, run.project.artifacts.count()) == (Run.Status.COMPLETED, "", 1)
    assert len(newsroom.server.asked) == 4


def test_edit_against_revise_is_refused_or_is_what_gets_revised(newsroom):
    for delay in (0, 0.05):
        run = newsroom.drive(article(newsroom, preset="supervised"))
        draft = run.deliverable()
        edit = later(0.02, editing.edit_artifact, run.pk, draft.name, f"{draft.text}\nI agree.", replaces=draft.version)

        edited, _ = at_once(edit, later(delay, answers.send_back_run, run.pk, note="Again."))

        assert ("I agree." in newsroom.drive(run).deliverable().text) == bool(edited)


def test_skipping_one_review_does_not_pay_again_for_those_beside_it(newsroom):
    run = newsroom.start("editorial", web=False, sources=[memo(0)], pause_mode=PauseMode.NONE)
    reviewing, skipped = [], threading.Event()

    def answer(asked):
        if "first_draft" in newsroom.model.asked and not skipped.is_set():
            reviewing.append(asked)
            skipped.wait(30)
        return newsroom.model(asked)

    def skip():
        eventually(lambda: len(reviewing) == 3)
        overrides.skip_review(run.pk, by=operator(), reason="News.")
        skipped.set()

    newsroom.server.answer = answer
    run, _ = at_once(partial(newsroom.drive, run), skip)

    assert (run.status, run.stages.filter(step="content_review").last().status) == (Run.Status.COMPLETED, "skipped")
    assert [newsroom.server.asked.count(asked) for asked in reviewing] == [1, 1, 1]
    assert not run.project.artifacts.filter(name="content_review.md")


def test_a_correction_against_an_update_does_not_deadlock(newsroom):
    run = newsroom.drive(article(newsroom))
    for number in range(4):
        body = f"{Publication.objects.get().markdown}\nI agree{'!' * number}"
        correct = later(0, posts.correct_post, run.publication.slug, posts.Correction(body=body))

        at_once(correct, later(0.01 * number, publishing.publish_run, run.pk))

        assert newsroom.drive(run).status == Run.Status.COMPLETED
        assert Publication.objects.get().mdx in site_text(newsroom)


def test_posts_with_one_title_at_once_get_a_slug_each_and_only_a_few_are_announced(newsroom):
    def importing(*keys):
        articles = [(key, Article(title="Rain", body=f"Wet, says {key}.")) for key in keys]
        return later(0, overrides.publish_articles, articles, reason="Imported")

    Webhook.objects.create(url=newsroom.web.url, kinds=[Event.Kind.PUBLISHED])

    at_once(*map(importing, "abcd"))
    assert sorted(post["slug"] for post in newsroom.posts) == ["rain", "rain-2", "rain-3", "rain-4"]
    assert all(f"says {key}." in site_text(newsroom) for key in "abcd")

    importing(*"efghij")()
    assert (len(newsroom.posts), Delivery.objects.count()) == (10, 4)


def test_two_schedulers_start_one_run_and_take_one_topic(newsroom):
    newsroom.configure("schedule.hour", "0")
    newsroom.configure("schedule.enabled", "true")
    for title in ("Storage", "Wind"):
        topics.inject_topic(title, by=operator())

    at_once(*[schedule.start_daily_run] * 4)
    assert (Run.objects.count(), Topic.objects.filter(project=None).count()) == (1, 1)

    at_once(*[later(0, topics.start_topic, Topic.objects.get(project=None).pk)] * 2)
    assert Run.objects.count() == 2
