"""When a post may go out, and what happens when it cannot."""

import shlex
import sys
from pathlib import Path

import pytest

from pipeline.actions.permissions import operator
from pipeline.actions.posts import Correction, correct_post
from pipeline.actions.publishing import describe_post
from pipeline.flows.catalog import builtin_flow
from pipeline.flows.endings import EXTRA_AUDIT, with_extra_audit, with_publication
from pipeline.flows.overrides import apply
from pipeline.flows.routing import Halt
from pipeline.models import Run
from publishing.article import LONGEST
from tests.support.newsroom import memo, verdicts_of

pytestmark = pytest.mark.usefixtures("short_articles")


@pytest.fixture
def deployments(newsroom):
    """A deploy command that notes each try, and fails as often as the file `failures` says."""
    log = newsroom.folder / "deployed"
    script = (
        "import pathlib; log = pathlib.Path('../deployed'); log.open('a').write('x'); "
        "raise SystemExit(len(log.read_text()) <= int(pathlib.Path('../failures').read_text()))"
    )
    (newsroom.folder / "failures").write_text("0")
    newsroom.change("SITE", deploy_command=shlex.join([sys.executable, "-c", script]))
    return lambda: len(log.read_text()) if log.exists() else 0


def test_a_post_that_would_be_public_at_once_waits(newsroom, deployments):
    run = newsroom.run()

    assert run.halt_reason == Halt.APPROVAL
    assert not newsroom.settings.SITE.root.exists()
    assert newsroom.approve(run).status == Run.Status.COMPLETED
    assert deployments() == 1


@pytest.mark.parametrize(("public", "status"), [(True, Run.Status.COMPLETED), (False, Run.Status.NEEDS_EDITOR)])
def test_unattended_publishing_still_holds_a_post_that_draws_on_a_private_upload(newsroom, deployments, public, status):
    newsroom.configure("publishing.unattended", "true")

    run = newsroom.run(sources=[memo(5, public=public)])

    assert (run.status, deployments()) == (status, int(public))


def test_a_failed_deployment_is_tried_again_without_asking_again(newsroom, deployments):
    (newsroom.folder / "failures").write_text("2")

    run = newsroom.approve(newsroom.run())

    assert verdicts_of(run, "publication") == ["FAIL", "FAIL", "PUBLISHED"]
    assert len(newsroom.posts) == 1


def test_a_deployment_that_keeps_failing_waits_and_can_be_resumed(newsroom, deployments):
    (newsroom.folder / "failures").write_text("3")

    run = newsroom.approve(newsroom.run())

    assert (run.halt_reason, run.publication, deployments()) == (Halt.RETRY_LIMIT, None, 3)
    assert "could not deploy" in run.message
    assert newsroom.resume(run).status == Run.Status.COMPLETED
    assert len(newsroom.posts) == 1


def test_an_unwritable_site_loses_nothing(newsroom):
    newsroom.configure("memory.enabled", "false")
    newsroom.settings.SITE.root.write_text("A file is in the way.")

    run = newsroom.run()
    paid_for = len(newsroom.server.asked)

    assert run.status == Run.Status.FAILED
    assert "PENSIEVE_SITE_DIR" in run.message

    newsroom.change("SITE", root=newsroom.folder / "elsewhere")
    run = newsroom.resume(run)

    assert Path(run.publication.path).is_relative_to(newsroom.folder / "elsewhere")
    assert len(newsroom.server.asked) == paid_for


def test_two_articles_with_one_title_are_two_posts(newsroom):
    newsroom.configure("publishing.author", "The Grid Desk")

    newsroom.run()
    newsroom.run()

    assert [post["slug"] for post in newsroom.posts] == [
        "why-storage-pays-at-the-peak-2",
        "why-storage-pays-at-the-peak",
    ]
    assert newsroom.posts[0]["author"] == "The Grid Desk"


def test_checking_again_does_not_turn_fact_checking_on_for_the_post():
    publication = builtin_flow("publication")
    flow = builtin_flow("editorial")
    audit = next(step.name for step in flow.steps if step.kind == "audit")
    checked_again = with_extra_audit(apply(flow, {f"{audit}.enabled": False}), publication, "draft.md")

    plan = with_publication(checked_again, publication, "draft.md", forced=False, held=False)

    assert checked_again.step(EXTRA_AUDIT).enabled
    assert not plan.step(publication.starts[0]).enabled


def test_whatever_a_correction_accepts_can_be_published_again(newsroom):
    run = newsroom.run()
    longest = Correction(title="T" * LONGEST["title"], description="D" * LONGEST["description"])

    correct_post(run.publication.slug, longest, by=operator())

    details = Run.objects.get(pk=run.pk).project.post_details | {"author": "The desk"}
    assert describe_post(run.pk, details, by=operator()).project.post_details["title"] == longest.title
