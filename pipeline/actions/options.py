"""What can be done with a run as it stands. The actions ask here too, so that what is offered is what is allowed."""

from django.contrib.auth.models import User

from pipeline.actions.runs import has_just_published, is_publishing
from pipeline.engine import moves
from pipeline.flows.graph import reachable
from pipeline.flows.kinds import KINDS
from pipeline.flows.routing import Halt, edges_back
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


def can_resume(run: Run) -> bool:
    """A run that waits for a judgement needs an answer instead."""
    if run.status == Run.Status.NEEDS_EDITOR:
        return any(can_run_again(run, stage) for stage in run.stages.filter(status=Stage.Status.WAITING))
    return run.status in (Run.Status.PAUSED, Run.Status.CANCELLED, Run.Status.FAILED)


def can_run_again(run: Run, stage: Stage) -> bool:
    if stage.status == Stage.Status.FAILED or stage.halt_reason in (Halt.BUDGET, Halt.SCHEDULED):
        return True
    return bool(stage.finished_at) and not KINDS[run.plan.step(stage.step).kind].approvable


def stage_to_retry(run: Run) -> Stage | None:
    begun = run.own_stages().exclude(started_at=None).exclude(status=Stage.Status.CANCELLED)
    begun = begun.exclude(step__in=spent_steps(run))
    stuck = begun.filter(status__in=(Stage.Status.FAILED, Stage.Status.WAITING)).first()
    half_done = begun.filter(status=Stage.Status.QUEUED, iterations__gt=0).first()
    return stuck or half_done or begun.exclude(finished_at=None).order_by("finished_at", "pk").last()


def spent_steps(run: Run) -> set[str]:
    """Each publication has its own terms. A retry must not inherit those of one that an admin forced."""
    return set() if run.publisher_id else moves.added_steps(run)


def can_approve(run: Run, stage: Stage) -> bool:
    """Only a matter of judgement can be approved: not a spent budget, nor MDX that does not compile."""
    if stage.finished_at:
        return KINDS[run.plan.step(stage.step).kind].approvable
    return stage.halt_reason == Halt.APPROVAL


def steps_to_return_to(run: Run, stage: Stage) -> list[str]:
    """Round the stage's own loop if it has one, or else to whoever made what the editor has just read."""
    if stage.halt_reason == Halt.NO_SOURCES:
        return [stage.step]
    loop = edges_back(run.plan.edges_from(stage.step), moves.facts_for(run, stage))
    if loop and stage.finished_at and can_approve(run, stage):
        return [edge.target for edge in loop]
    checks = [step.name for step in run.plan.steps if KINDS[step.kind].binding]
    makers = run.stages.exclude(artifacts=None).exclude(step__in=checks)
    if maker := makers.filter(artifacts__name__in=run.plan.deliverable.names).last():
        return [maker.step]
    own = run.deliverable()  # The author's draft goes to the step that would have written it.
    writers = [step.name for step in run.plan.steps if own and step.writes == own.name and step.name not in checks]
    return writers[:1] or [maker.step for maker in makers.reverse()[:1]]


def skippable_reviews(run: Run) -> list[str]:
    unfinished = {stage.step for stage in run.stages.unfinished().only("step", "run")}
    ahead = unfinished | reachable(run.plan.forward_edges, unfinished)
    return [step.name for step in run.plan.steps if step.skippable and step.enabled and step.name in ahead]
