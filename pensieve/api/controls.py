"""The runtime controls, an editor's answers, and an admin's overrides. Each returns the run as it then stands."""

from django.contrib.auth.models import User
from pydantic import Field

from pensieve.api.given import Given, Id, Name, ReasonIn
from pensieve.api.routes import route
from pensieve.api.uploads import Sources, read_sources
from pensieve.shapes import RunOut
from pipeline.actions import answers, controls, overrides

CONTROL, OVERRIDE = "pipeline.control_run", "pipeline.override_run"


class ResumeIn(Given):
    budget_usd: float | None = None
    offline: bool = False


class RetryIn(Given):
    step: Name = Field(default="", description="Instead of the failed or the last finished stage.")


class AnswerIn(Given):
    stage_id: Id | None = Field(default=None, description="The waiting stage that you saw. 409 if another waits now.")


class ApprovalIn(ReasonIn, AnswerIn):
    pass


class SendBackIn(AnswerIn):
    note: str = Field(description="What should change. Every agent from here on reads it.")
    sources: Sources = []
    research: bool = Field(default=False, description="Begin with a round of research.")


class PublishIn(Given):
    artifact_id: Id | None = Field(default=None, description="An earlier version, instead of the newest.")
    hold: bool = Field(default=False, description="Wait for approval after the audit.")


class OverrideIn(ReasonIn):
    stage_id: Id | None = Field(default=None, description="The stage at which you saw the run. 409 if it has moved on.")


class ForceIn(OverrideIn, PublishIn):
    pass


AS_IT_WAS, THE_LAST, WHATEVER_WAITS = ResumeIn(), RetryIn(), AnswerIn()  # For a request with no body.


@route("POST /runs/{run_id}/next", CONTROL)
def execute_next(by: User, run_id: Id) -> RunOut:
    """One stage, or one iteration where the run pauses after each."""
    return RunOut.of(controls.execute_next(run_id, by=by))


@route("POST /runs/{run_id}/all", CONTROL)
def execute_all(by: User, run_id: Id) -> RunOut:
    """To the end, whatever the pause mode. A human gate or a budget still stops it."""
    return RunOut.of(controls.execute_all(run_id, by=by))


@route("POST /runs/{run_id}/pause", CONTROL)
def pause_run(by: User, run_id: Id) -> RunOut:
    """The work in flight is finished and kept first, so the status may change a little later."""
    return RunOut.of(controls.pause_run(run_id, by=by))


@route("POST /runs/{run_id}/cancel", CONTROL)
def cancel_run(by: User, run_id: Id) -> RunOut:
    """As a pause, but the run no longer asks for an editor. It can still be resumed."""
    return RunOut.of(controls.cancel_run(run_id, by=by))


@route("POST /runs/{run_id}/resume", CONTROL)
def resume_run(by: User, run_id: Id, body: ResumeIn = AS_IT_WAS) -> RunOut:
    """Go on with a run that is paused, cancelled, failed or out of money."""
    return RunOut.of(controls.resume_run(run_id, by=by, **dict(body)))


@route("POST /runs/{run_id}/retry", CONTROL)
def retry_stage(by: User, run_id: Id, body: RetryIn = THE_LAST) -> RunOut:
    """Do a stage again, on the latest inputs."""
    return RunOut.of(controls.retry_stage(run_id, by=by, step=body.step))


@route("POST /runs/{run_id}/approve", CONTROL)
def approve_run(by: User, run_id: Id, body: ApprovalIn) -> RunOut:
    """Pass the gate at which the run waits. At the last gate, this makes the post public."""
    return RunOut.of(answers.approve_run(run_id, by=by, **dict(body)))


@route("POST /runs/{run_id}/send-back", CONTROL)
def send_back_run(by: User, run_id: Id, body: SendBackIn) -> RunOut:
    """Have a waiting run's draft revised."""
    sources, rest = read_sources(body.sources, by), body.model_dump(exclude={"sources"})
    return RunOut.of(answers.send_back_run(run_id, by=by, sources=sources, **rest))


@route("POST /runs/{run_id}/cut-claims", CONTROL)
def cut_claims(by: User, run_id: Id, body: AnswerIn = WHATEVER_WAITS) -> RunOut:
    """Send it back to have the claims that failed the audit cut."""
    return RunOut.of(answers.cut_failing_claims(run_id, by=by, **dict(body)))


@route("POST /runs/{run_id}/research-claims", CONTROL)
def research_claims(by: User, run_id: Id, body: AnswerIn = WHATEVER_WAITS) -> RunOut:
    """Send it back to have sources found for the claims that failed the audit."""
    return RunOut.of(answers.research_failing_claims(run_id, by=by, **dict(body)))


@route("POST /runs/{run_id}/force-publish", OVERRIDE)
def force_publish(by: User, run_id: Id, body: ForceIn) -> RunOut:
    """Manual Publish: pass over every judgement, though never over formatting."""
    return RunOut.of(overrides.force_publish(run_id, by=by, **dict(body)))


@route("POST /runs/{run_id}/reject", OVERRIDE)
def reject_run(by: User, run_id: Id, body: OverrideIn) -> RunOut:
    """End a run for good."""
    return RunOut.of(overrides.reject_run(run_id, by=by, **dict(body)))


@route("POST /runs/{run_id}/skip-review", OVERRIDE)
def skip_review(by: User, run_id: Id, body: OverrideIn) -> RunOut:
    """Skip Peer Review: that step only."""
    return RunOut.of(overrides.skip_review(run_id, by=by, **dict(body)))
