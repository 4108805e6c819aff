"""What an editor can do with a run that waits."""

from pathlib import Path

import pytest
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied

from pipeline.actions.answers import approve_run, send_back_run
from pipeline.actions.controls import resume_run
from pipeline.actions.overrides import reject_run
from pipeline.actions.permissions import operator
from pipeline.errors import BadInput, InvalidTransition
from pipeline.flows.routing import Halt
from pipeline.models import Review, Run
from pipeline.models.connections import in_transaction
from tests.support.newsroom import steps, verdicts_of
from tests.support.staff import decision, review

pytestmark = pytest.mark.usefixtures("short_articles")


@pytest.fixture
def waiting(newsroom):
    newsroom.model.script("PeerReview", [review(3)] * 3)
    return newsroom.run()


def test_approval_passes_one_gate_and_later_gates_still_run(newsroom, waiting):
    newsroom.model.script("EditorialDecision", [decision("reject")])

    run = newsroom.approve(waiting, "The reviewer is too harsh.")

    assert run.status == Run.Status.REJECTED
    event = run.events.get(kind="approved")
    assert (event.actor.username, event.subject, event.reason) == (
        "operator",
        "peer_review",
        "The reviewer is too harsh.",
    )
    assert Review.objects.get(person=operator()).artifact == run.deliverable()


def test_a_post_approved_over_a_failed_audit_does_not_claim_to_be_checked(newsroom):
    newsroom.model.add_to_first_section("Prices fell by 41% in a year.")

    run = newsroom.approve(newsroom.run())

    assert "checked: false" in Path(run.publication.path).read_text()


def test_a_note_reaches_the_reviser_and_the_reviewers(newsroom, waiting):
    run = newsroom.send_back(waiting, "November is missing")

    assert run.status == Run.Status.COMPLETED
    for role in ("Edits", "PeerReview", "EditorialDecision"):
        assert "<editor_note>\nNovember is missing" in newsroom.model.asked[role][-1].prompt
    assert "The objection is not answered." in newsroom.model.asked["Edits"][-1].prompt


def test_sending_back_gives_one_more_cycle_only(newsroom, waiting):
    newsroom.model.script("PeerReview", [review(3)])

    run = newsroom.send_back(waiting)

    assert verdicts_of(run, "peer_review") == ["REVISE", "REVISE", "FAIL", "FAIL"]
    assert run.status == Run.Status.NEEDS_EDITOR


def test_a_second_click_is_refused(waiting):
    approve_run(waiting.pk, by=operator(), reason="Fine.")

    with pytest.raises(InvalidTransition, match="not waiting"):
        approve_run(waiting.pk, by=operator(), reason="Fine.")
    assert steps(waiting).count("editorial_gate") == 1


def test_resuming_is_no_answer(waiting):
    with pytest.raises(InvalidTransition):
        resume_run(waiting.pk, by=operator())


def test_an_answer_needs_words_and_a_right(waiting):
    stranger = User.objects.create_user("stranger")

    with pytest.raises(BadInput):
        approve_run(waiting.pk, by=operator(), reason=" ")
    for action, words in [(approve_run, "reason"), (send_back_run, "note"), (reject_run, "reason")]:
        with pytest.raises(PermissionDenied):
            action(waiting.pk, by=stranger, **{words: "Because."})


def test_a_supervised_run_asks_before_publishing(newsroom):
    run = newsroom.run(preset="supervised")

    assert (run.halt_reason, newsroom.posts) == (Halt.APPROVAL, [])

    run = newsroom.send_back(run, "Shorten the opening.")

    assert steps(run)[7:] == steps(run)[1:7]
    assert (run.halt_reason, newsroom.posts) == (Halt.APPROVAL, [])
    assert newsroom.approve(run).status == Run.Status.COMPLETED
    assert len(newsroom.posts) == 1


def test_rejection_discards_a_reply_that_is_on_its_way(newsroom):
    run, admin = newsroom.start(), operator()

    def reject_then_answer(asked):
        in_transaction(reject_run)(run.pk, by=admin, reason="Overtaken by events.")
        return decision("publish")

    newsroom.model.script("EditorialDecision", [reject_then_answer])
    run = newsroom.drive(run)

    assert run.status == Run.Status.REJECTED
    assert run.stages.last().status == "cancelled"
    assert run.stages.last().calls.count() == 1  # It was paid for, so it is on the books.
    assert newsroom.posts == []
