"""What the desk says of runs whose post is not simply out."""

from datetime import timedelta
from pathlib import Path

import pytest
from django.urls import reverse
from django.utils import timezone

from pipeline.actions.answers import send_back_run
from pipeline.actions.controls import execute_next
from pipeline.actions.permissions import operator
from pipeline.actions.posts import withdraw_post
from pipeline.actions.publishing import set_publication_time
from pipeline.flows.catalog import load_flow
from pipeline.flows.describing import title_of
from publishing.models import Publication


def overview(client, run):
    return client.get(reverse("admin:pipeline_run_change", args=[run.pk])).context


def test_a_scheduled_run_shows_its_draft_and_a_withdrawn_one_says_why(newsroom, as_editor):
    run = newsroom.start()
    run = newsroom.act(set_publication_time, run, timezone.now() + timedelta(days=1))
    scheduled = overview(as_editor, run)
    assert (scheduled["headline"], scheduled["artifact"].name) == ("Scheduled", "draft.md")

    run = newsroom.act(set_publication_time, run, None)
    withdraw_post(run.publication.slug, by=operator(), reason="A figure was wrong.")

    assert overview(as_editor, run)["why"].endswith("was withdrawn by operator: A figure was wrong.")
    finished = as_editor.get(reverse("admin:now")).text.split('id="finished"')[1]
    assert "Withdrawn" in finished and "Published" not in finished


def test_a_post_that_could_not_be_deployed_leads_to_its_run_and_its_retries(newsroom, as_editor):
    newsroom.change("SITE", deploy_command="false")
    newsroom.configure("publishing.unattended", "true")
    run = newsroom.run()

    shown = overview(as_editor, run)
    post = as_editor.get(reverse("admin:publishing_publication_change", args=[Publication.objects.get().pk]))

    assert shown["headline"] == "The post is not deployed"
    assert shown["why"].startswith("Publication stopped the run because it could not deploy the post. The files")
    assert [visit for _, visit, _ in shown["log"][-3:]] == ["", "retry 1", "retry 2"]
    assert post.context["run"] == run


def test_a_paused_run_names_the_one_stage_that_comes_next_and_the_review_that_can_be_skipped(newsroom, as_admin):
    run = newsroom.run("editorial", draft="# An essay\n\nIt is short.", pause_mode="after_each_stage")
    shown = overview(as_admin, run)
    assert "This skips Content review" in shown["skipping"]

    done = set(run.stages.filter(status="done").values_list("pk", flat=True))
    newsroom.act(execute_next, run)

    coming = title_of(run.stages.filter(status="done").exclude(pk__in=done).get().step)
    assert (shown["headline"], run.message) == (f"Paused before {coming}", f"Next: {coming}.")


def test_a_human_step_tells_the_editor_what_to_look_for(newsroom, as_editor):
    newsroom.model.usual["Reviewer"] = lambda asked: {"text": "Sound.", "verdict": "approve"}
    run = newsroom.run(load_flow(Path(__file__).parents[2] / "examples" / "human-gate.at"))
    asked = "An editor reads the draft that the reviewer approved."

    assert overview(as_editor, run)["why"] == asked
    assert run.message.endswith(asked)
    newsroom.act(send_back_run, run, note="Shorter.")
    assert run.stages.filter(step="sign-off").first().message.startswith("Sent back by ")


@pytest.mark.parametrize(("preset", "said"), [("", "Publishing audits it first"), ("minimal", "goes out unchecked")])
def test_the_publish_page_says_whether_the_text_will_be_audited(newsroom, as_editor, preset, said):
    run = newsroom.run("editorial", preset=preset, pause_mode="none")

    assert said in as_editor.get(reverse("admin:pipeline_run_publish", args=[run.pk])).text
