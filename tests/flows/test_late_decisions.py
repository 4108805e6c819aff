"""What was decided in sight of one stage is not done at another."""

import pytest

from pipeline.actions.overrides import force_publish, reject_run, skip_review
from pipeline.actions.permissions import operator
from pipeline.errors import InvalidTransition
from pipeline.models import Run
from tests.api.callers import Caller

TWO_GATES = """
name: two-gates
deliverable: text.md
steps:
  write: {prompt: work.md, writes: text.md}
  first: {kind: human, approval: true}
  second: {kind: human, approval: true}
  review: {prompt: work.md, reads: text.md, writes: review.md, skippable: true}
"""


@pytest.fixture
def moved_on(newsroom):
    """A run, the stage at which it was seen, and the one at which it waits now."""
    run = newsroom.run(newsroom.flow(TWO_GATES), offline=True)
    seen = run.stages.get(status="waiting").pk
    return newsroom.approve(run), seen, run.stages.get(status="waiting").pk


def test_an_override_is_refused_once_the_run_has_left_the_stage_that_it_names(moved_on):
    run, seen, now = moved_on
    for override in (reject_run, skip_review, force_publish):
        with pytest.raises(InvalidTransition, match=rf"moved on to stage {now} \(second\)"):
            override(run.pk, by=operator(), reason="Late.", stage_id=seen)
    for move in ("reject", "skip-review", "force-publish"):
        body = {"reason": "Late.", "stage_id": seen}
        reply = Caller("admin").client.post(f"/api/v1/runs/{run.pk}/{move}", body, content_type="application/json")
        assert reply.status_code == 409

    assert reject_run(run.pk, by=operator(), reason="In time.", stage_id=now).status == Run.Status.REJECTED
    assert force_publish(run.pk, by=operator(), reason="After all.", stage_id=now).is_under_way
