"""Stopping a run and setting it going again."""

from uuid import UUID

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction

from pipeline.actions.permissions import require_permission
from pipeline.actions.runs import locked_run, set_going
from pipeline.actions.starting import checked_budget
from pipeline.engine import moves
from pipeline.errors import InvalidTransition
from pipeline.flows.kinds import KINDS
from pipeline.flows.routing import Halt
from pipeline.models import Configuration, Event, Run, Stage


def can_resume(run: Run) -> bool:
    """A run that waits for a judgement needs an answer instead."""
    if run.status == Run.Status.NEEDS_EDITOR:
        return any(_can_run_again(run, stage) for stage in run.stages.filter(status=Stage.Status.WAITING))
    return run.status in (Run.Status.PAUSED, Run.Status.CANCELLED, Run.Status.FAILED)


@transaction.atomic
def resume_run(run_id: int, *, by: User, budget_usd: float | None = None, offline: bool = False) -> Run:
    """Go on from where the run stopped, with the models that are configured now. Finished calls are replayed."""
    require_permission(by, "pipeline.control_run")
    run = locked_run(run_id)
    if not can_resume(run):
        raise InvalidTransition(f"Run {run.pk} cannot be resumed while its status is {run.status}.")

    run.offline = run.offline or offline
    run.tiers = run.tiers if run.offline else settings.MODELS.models()
    run.budget_usd = run.budget_usd if budget_usd is None else checked_budget(budget_usd)
    run.budget_tokens = Configuration.current().budget.run_tokens
    for stage in run.stages.filter(status__in=(Stage.Status.FAILED, Stage.Status.WAITING)):
        if _can_run_again(run, stage):
            _run_again(run, stage)
    set_going(run)
    run.events.create(kind=Event.Kind.RESUMED, actor=by, reason="Offline from here on." if offline else "")
    return run


@transaction.atomic
def interrupt_run(run_id: int, lease: UUID, *, by: User) -> None:
    """For a driver that is about to exit. The calls in flight are given up, and all before them are kept."""
    require_permission(by, "pipeline.control_run")
    run = locked_run(run_id)
    if run.lease == lease:
        moves.stop(run, Run.Status.PAUSED, by=by, message="Interrupted.")


def _can_run_again(run: Run, stage: Stage) -> bool:
    if stage.status == Stage.Status.FAILED or stage.halt_reason == Halt.BUDGET:
        return True
    return bool(stage.finished_at) and not KINDS[run.plan.step(stage.step).kind].approvable


def _run_again(run: Run, stage: Stage) -> None:
    stage.status = Stage.Status.DONE if stage.finished_at else Stage.Status.QUEUED
    stage.halt_reason = ""
    stage.save(update_fields=["status", "halt_reason"])
    if stage.finished_at:
        moves.retry(run, stage)
