"""The runtime controls: stopping a run, and setting it going again."""

from uuid import UUID

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction

from pipeline.actions.options import can_resume, can_run_again, spent_steps, stage_to_retry
from pipeline.actions.permissions import require_permission
from pipeline.actions.runs import has_a_driver, locked_run, require_at_rest, set_going
from pipeline.actions.starting import checked_budget
from pipeline.engine import moves
from pipeline.engine.staleness import unmet_checks
from pipeline.errors import BadInput, InvalidTransition
from pipeline.models import Configuration, Event, Run, Stage
from pipeline.wording import suggestion


@transaction.atomic
def resume_run(run_id: int, *, by: User, budget_usd: float | None = None, offline: bool = False, pace: str = "") -> Run:
    """Go on from where the run stopped, with the models that are configured now. Finished calls are replayed."""
    require_permission(by, "pipeline.control_run")
    run = locked_run(run_id)
    if not can_resume(run):
        advice = " It needs an answer: approve it or send it back." if run.status == Run.Status.NEEDS_EDITOR else ""
        raise InvalidTransition(f"Run {run.pk} cannot be resumed while its status is {run.status}.{advice}")

    run.offline, run.pace = run.offline or offline, Run.Pace.ALL if run.publisher_id else pace
    run.budget_usd = run.budget_usd if budget_usd is None else checked_budget(budget_usd)
    for stage in run.stages.filter(status__in=(Stage.Status.FAILED, Stage.Status.WAITING)):
        if can_run_again(run, stage):
            _run_again(run, stage)
    take_current_models(run)
    set_going(run)
    reason = "Offline from here on." if offline else ""
    run.events.create(kind=Event.Kind.RESUMED, actor=by, subject=pace, reason=reason)
    return run


def execute_next(run_id: int, *, by: User) -> Run:
    """One stage, or one iteration where the run pauses after each."""
    return resume_run(run_id, by=by, pace=Run.Pace.NEXT)


@transaction.atomic
def execute_all(run_id: int, *, by: User) -> Run:
    """To the end, whatever the pause mode. A human gate or a budget still stops it."""
    require_permission(by, "pipeline.control_run")
    run = locked_run(run_id)
    if not run.is_under_way:
        return resume_run(run_id, by=by, pace=Run.Pace.ALL)

    if run.pace != Run.Pace.ALL or run.stop_as:
        run.pace, run.stop_as = Run.Pace.ALL, ""
        run.save(update_fields=["pace", "stop_as"])
        run.events.create(kind=Event.Kind.RESUMED, actor=by, subject=run.pace)
    return run


@transaction.atomic
def pause_run(run_id: int, *, by: User) -> Run:
    """The iteration in flight finishes, and is kept."""
    require_permission(by, "pipeline.control_run")
    run = locked_run(run_id)
    if not run.is_under_way:
        raise InvalidTransition(f"Run {run.pk} is not at work; its status is {run.status}.")
    if run.stop_as == Run.Status.CANCELLED:
        raise InvalidTransition(f"Run {run.pk} is already being cancelled.")

    return _stop_soon(run, Run.Status.PAUSED, by)


@transaction.atomic
def cancel_run(run_id: int, *, by: User) -> Run:
    """As a pause, but the run leaves the list of what needs an editor. It can still be resumed."""
    require_permission(by, "pipeline.control_run")
    run = locked_run(run_id)
    if run.has_ended or run.status == Run.Status.CANCELLED:
        raise InvalidTransition(f"Run {run.pk} is already {run.status}.")

    return _stop_soon(run, Run.Status.CANCELLED, by)


@transaction.atomic
def retry_stage(run_id: int, *, by: User, step: str = "") -> Run:
    """Do the failed or the last finished stage again, on the latest inputs. Nothing is replayed.

    A step may be named instead, on a completed run too. What follows it is then done again as well.
    """
    require_permission(by, "pipeline.control_run")
    run = locked_run(run_id)
    require_at_rest(run, "retry a stage")
    if run.status == Run.Status.REJECTED or (run.has_ended and not step):
        raise InvalidTransition(f"Run {run.pk} is already {run.status}.")
    stage = _latest_visit(run, step) if step else stage_to_retry(run)
    if not stage:
        raise InvalidTransition(f"Run {run.pk} has done nothing yet that could be retried.")
    if stage.step in spent_steps(run):
        raise InvalidTransition(f"{stage.step} belongs to a publication that is over. Publish run {run.pk} again.")

    # What the stage had sent back, or had led to, is for its new visit to decide.
    loops = [edge.target for edge in run.plan.edges_from(stage.step) if edge.backward]
    run.stages.filter(step__in=loops, pk__gt=stage.pk, started_at=None, status=Stage.Status.QUEUED).delete()
    moves.rewind(run, [stage.step, *unmet_checks(run, stage.step)])
    run.stages.filter(step=stage.step, started_at=None).update(feedback_received=stage.feedback_received)
    run.pace = Run.Pace.ALL if run.publisher else ""
    take_current_models(run)
    set_going(run)
    run.events.create(kind=Event.Kind.RETRIED, actor=by, subject=stage.step)
    return run


def take_current_models(run: Run) -> None:
    if not run.offline:
        run.tiers = settings.MODELS.models() if settings.MODELS.configured else run.tiers
    run.budget_tokens = Configuration.current().budget.run_tokens


@transaction.atomic
def interrupt_run(run_id: int, lease: UUID, *, by: User) -> None:
    """For a driver that is about to exit. The calls in flight are given up, and all before them are kept."""
    require_permission(by, "pipeline.control_run")
    run = locked_run(run_id)
    if run.lease == lease:
        moves.stop(run, Run.Status.PAUSED, by=by, message="Interrupted.")


def _stop_soon(run: Run, status: Run.Status, by: User) -> Run:
    if not has_a_driver(run):
        moves.stop(run, status, by=by)
    elif run.stop_as != status:
        run.stop_as = status
        run.save(update_fields=["stop_as"])
        run.events.create(kind=Event.Kind.STOP_ASKED, actor=by, subject=status)
    return run


def _latest_visit(run: Run, step: str) -> Stage:
    visits = {stage.step: stage for stage in run.own_stages().exclude(started_at=None)}
    if step not in visits:
        raise BadInput(f"Run {run.pk} has not done a step '{step}'. {suggestion(step, visits)}")
    return visits[step]


def _run_again(run: Run, stage: Stage) -> None:
    stage.status = Stage.Status.DONE if stage.finished_at else Stage.Status.QUEUED
    stage.halt_reason = ""
    stage.save(update_fields=["status", "halt_reason"])
    if stage.finished_at:
        moves.retry(run, stage)
