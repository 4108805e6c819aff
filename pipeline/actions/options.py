"""What can be done with a run as it stands, so that the terminal, the desk and the API offer the same."""

from django.contrib.auth.models import User

from pipeline.actions.answers import can_approve, steps_to_return_to
from pipeline.actions.controls import can_resume, stage_to_retry
from pipeline.actions.overrides import skippable_reviews
from pipeline.actions.runs import has_just_published, is_publishing
from pipeline.flows.routing import Halt
from pipeline.models import Run, Stage

OVERRIDES = ("force-publish", "reject", "skip-review")


def open_moves(run: Run, user: User) -> list[str]:
    """By the names that commands and the API give them."""
    if not user.has_perm("pipeline.control_run"):
        return []
    waiting = run.stages.filter(status=Stage.Status.WAITING).first() if run.status == Run.Status.NEEDS_EDITOR else None
    answerable = waiting if waiting and waiting.halt_reason != Halt.BUDGET else None
    returnable = answerable and steps_to_return_to(run, answerable)
    at_an_audit = answerable and returnable and run.plan.step(answerable.step).kind == "audit"
    resumable, has_text = can_resume(run) and run.halt_reason != Halt.SCHEDULED, run.deliverable() is not None
    going_out = is_publishing(run)
    possible = {
        "resume": resumable,
        "next": resumable,
        "all": resumable or (run.is_under_way and (run.pauses != "none" or run.stop_as)),
        "pause": run.is_under_way and not run.stop_as,
        "cancel": not run.has_ended and Run.Status.CANCELLED not in (run.status, run.stop_as),
        "retry": not (run.has_ended or run.is_under_way) and stage_to_retry(run),
        "approve": answerable and can_approve(run, answerable),
        "send-back": returnable,
        "cut-claims": at_an_audit,
        "research-claims": at_an_audit and any(step.kind == "research" and step.enabled for step in run.plan.steps),
        "publish": run.status == Run.Status.COMPLETED and has_text and run.plan.listed,
        "force-publish": has_text and run.plan.listed and not (going_out or (run.is_under_way and run.publisher_id)),
        "reject": not (run.has_ended or going_out or has_just_published(run)),
        "skip-review": not run.has_ended and skippable_reviews(run),
    }
    may_override = user.has_perm("pipeline.override_run")
    return [move for move, is_open in possible.items() if is_open and (may_override or move not in OVERRIDES)]
