"""What the desk says of runs whose post is not simply out."""

from datetime import timedelta

from django.urls import reverse
from django.utils import timezone

from pipeline.actions.permissions import operator
from pipeline.actions.posts import withdraw_post
from pipeline.actions.publishing import set_publication_time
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
