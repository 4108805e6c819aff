"""Publishing a run's result, the overrides, and the clock."""

from datetime import timedelta
from pathlib import Path

import pytest
from django.core.exceptions import PermissionDenied
from django.utils import timezone

from pipeline.actions.answers import research_failing_claims
from pipeline.actions.editing import edit_artifact
from pipeline.actions.overrides import force_publish, reject_run, skip_review
from pipeline.actions.permissions import operator
from pipeline.actions.publishing import describe_post, publish_run, set_publication_time
from pipeline.actions.runs import visible_runs
from pipeline.actions.schedule import release_due_posts, schedule_state, start_daily_run
from pipeline.actions.topics import inject_topic
from pipeline.errors import BadInput, InvalidTransition
from pipeline.flows.flow import PauseMode
from pipeline.flows.routing import Halt
from pipeline.models import Event, Run
from tests.support.model_server import api_error
from tests.support.newsroom import memo, steps
from tests.support.people import person
from tests.support.staff import decision, review

INVENTED = "The fleet saved 987 lives [S1]."


def editorial(newsroom, **details):
    return newsroom.run("editorial", web=False, sources=[memo(0)], pause_mode=PauseMode.NONE, **details)


def article(newsroom, start=False, **details):
    """A short research-blog run."""
    newsroom.model.usual["section"] = lambda asked, write=newsroom.model.section: write(asked, 3)
    brief = {"web": False, "sources": [memo(0)], "parameters": {"min_words": 50, "min_sources": 1}}
    return (newsroom.start if start else newsroom.run)(**brief | details)


def add_to_draft(run, words):
    draft = run.deliverable()
    return edit_artifact(run.pk, draft.name, f"{draft.text}\n{words}\n", replaces=draft.version, by=operator())


def test_a_finished_piece_is_audited_as_it_stands_and_then_published(newsroom):
    run = editorial(newsroom)
    describe_post(
        run.pk, {"title": "Timing", "author": "The desk", "tags": ["grid"], "slug": "on-timing"}, by=operator()
    )
    add_to_draft(run, INVENTED)

    run = newsroom.act(publish_run, run)

    assert (run.halt_reason, newsroom.posts) == (Halt.GATE_FAILED, [])

    edit_artifact(run.pk, "final.md", run.deliverable().text.replace(INVENTED, ""), replaces=2, by=operator())
    run = newsroom.resume(run)

    assert (run.status, run.publication.checked) == (Run.Status.COMPLETED, True)
    assert [(post["slug"], post["title"], post["author"]) for post in newsroom.posts] == [
        ("on-timing", "Timing", "The desk")
    ]

    add_to_draft(run, "That is all that I have to say.")
    run = newsroom.act(publish_run, run)

    assert "all that I have to say" in Path(run.publication.path).read_text()
    assert len(newsroom.posts) == 1


@pytest.mark.parametrize(
    ("details", "checked"), [({"preset": "fiction"}, False), ({"draft": "# Why\n\nI like it."}, True)]
)
def test_an_essay_passes_and_only_a_flow_without_fact_checking_skips_the_audit(newsroom, details, checked):
    run = newsroom.act(publish_run, editorial(newsroom, **details))

    assert run.stages.get(step="final_audit").status == ("done" if checked else "skipped")
    assert run.publication.checked is checked


def test_an_edit_after_the_audit_passes_every_gate_again(newsroom):
    run = article(newsroom, preset="supervised")
    with pytest.raises(BadInput, match="made by code"):
        edit_artifact(run.pk, "post.json", "{}", replaces=None, by=operator())

    add_to_draft(run, "I for one am convinced.")
    with pytest.raises(InvalidTransition):
        newsroom.approve(run)
    run = newsroom.approve(newsroom.resume(run))

    assert steps(run)[-5:] == ["citation_audit", "peer_review", "editorial_gate", "formatting", "publication"]
    assert "I for one am convinced." in run.publication.markdown


def test_manual_publish_takes_any_version_of_a_rejected_draft_and_says_that_it_is_unchecked(newsroom):
    newsroom.model.script("EditorialDecision", [decision("reject")])
    run = article(newsroom)
    chosen = add_to_draft(run, INVENTED)
    add_to_draft(run, "A later thought.")

    with pytest.raises(InvalidTransition):
        publish_run(run.pk, by=operator())
    with pytest.raises(PermissionDenied):
        force_publish(run.pk, by=person("editor"), reason="Please.")
    run = newsroom.act(force_publish, run, reason="The board insists.", artifact_id=chosen.pk)

    assert (run.status, run.publication.checked) == (Run.Status.COMPLETED, False)
    assert "987" in run.publication.markdown
    assert "later thought" not in run.publication.markdown
    assert run.events.get(kind=Event.Kind.PUBLICATION_FORCED).reason == "The board insists."


def test_manual_publish_needs_no_model_but_never_passes_formatting(newsroom):
    newsroom.model.usual["Verdicts"] = lambda asked: api_error(401, "authentication_error")
    run = article(newsroom)
    good = run.deliverable()
    add_to_draft(run, "See the note [S77].")

    run = newsroom.act(force_publish, run, reason="It is late.")
    assert (run.status, steps(run)[-1], newsroom.posts) == (Run.Status.NEEDS_EDITOR, "final_formatting", [])

    run = newsroom.act(force_publish, run, reason="It is late.", artifact_id=good.pk)
    assert (run.status, run.publication.checked) == (Run.Status.COMPLETED, False)


@pytest.mark.parametrize("when", ["before", "during", "after"])
def test_skipping_peer_review_skips_that_step_only_and_invents_no_score(newsroom, when):
    run = article(newsroom, start=True)
    newsroom.model.usual["PeerReview"] = lambda asked: review(2)
    if when == "during":
        newsroom.model.script(
            "PeerReview", [lambda asked: newsroom.meanwhile(skip_review, run, reason="News.") and review(2)]
        )
    if when != "before":
        run = newsroom.drive(run)

    run = newsroom.drive(run) if when == "during" else newsroom.act(skip_review, run, reason="News.")

    last = run.stages.filter(step="peer_review").last()
    assert (run.status, last.status, last.metrics) == (Run.Status.COMPLETED, "skipped", {})
    assert "peer_review.json" not in newsroom.model.asked["EditorialDecision"][0].prompt


def test_a_run_cannot_be_rejected_or_changed_while_its_files_are_being_written(newsroom, monkeypatch):
    run, refusals = article(newsroom, start=True), []
    attempts = {
        reject_run: {"reason": "No."},
        force_publish: {"reason": "Now."},
        describe_post: {"given": {"title": "Timing"}},
        set_publication_time: {"time": None},
    }

    def deploy(*_):
        for action, details in attempts.items():
            with pytest.raises(InvalidTransition, match="publishing its post") as refusal:
                newsroom.meanwhile(action, run, **details)
            refusals.append(refusal)

    monkeypatch.setattr("pipeline.steps.posts.publish.release", deploy)

    assert (newsroom.drive(run).status, len(refusals)) == (Run.Status.COMPLETED, len(attempts))


def test_failing_claims_can_be_researched_and_the_draft_is_then_revised(newsroom):
    run = article(newsroom, start=True, parameters={"min_words": 50, "min_sources": 1})
    usual = newsroom.model.usual["section"]
    newsroom.model.usual["section"] = lambda asked: f"{usual(asked)}\n\n{INVENTED}"
    run = newsroom.drive(run)
    before = len(steps(run))

    run = newsroom.act(research_failing_claims, run)

    assert steps(run)[before : before + 3] == ["ideation", "drafting", "citation_audit"]
    assert "987" in newsroom.model.asked["Queries"][-1].prompt
    assert len(newsroom.model.asked["ArticlePlan"]) == 1


def test_a_time_approves_nothing_and_an_approved_post_waits_for_it(newsroom):
    run = article(newsroom, preset="supervised")
    set_publication_time(run.pk, timezone.now() + timedelta(days=1), by=operator())

    run = newsroom.approve(run)
    release_due_posts()

    assert (run.status, run.halt_reason, newsroom.posts) == (Run.Status.PAUSED, Halt.SCHEDULED, [])
    assert not Run.objects.under_way()

    Run.objects.update(publish_at=timezone.now())
    release_due_posts()

    assert newsroom.drive(run).status == Run.Status.COMPLETED
    assert len(newsroom.posts) == 1


def test_a_researcher_starts_a_topic_with_its_sources_and_sees_only_that_run(newsroom):
    researcher = person("researcher")
    newsroom.start("brew")

    topic = inject_topic("Storage", notes="In winter.", sources=[memo(0)], start=True, by=researcher)

    (run,) = visible_runs(researcher)
    assert (run.project, run.project.brief) == (topic.project, "Storage\n\nIn winter.")
    assert (run.flow, run.project.sources.count()) == ("research-blog", 1)


def test_the_daily_run_starts_once_never_overlaps_and_rests_while_three_drafts_wait(newsroom):
    def next_day():
        for run in Run.objects.order_by("pk"):
            Run.objects.filter(pk=run.pk).update(scheduled_for=run.scheduled_for - timedelta(days=5))

    newsroom.configure("schedule.hour", "0")
    assert start_daily_run() is None
    newsroom.configure("schedule.enabled", "true")

    for _ in range(3):
        assert start_daily_run().events.first().actor.username == "scheduler"
        assert start_daily_run() is None
        next_day()
        assert start_daily_run() is None
        Run.objects.update(status=Run.Status.NEEDS_EDITOR)

    assert (start_daily_run(), Run.objects.count()) == (None, 3)
    assert "3 of its drafts" in schedule_state()
