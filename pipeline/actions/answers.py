"""An editor's answers to a run that waits."""

from collections.abc import Sequence

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from pipeline.actions.options import can_approve, steps_to_return_to
from pipeline.actions.permissions import require_permission
from pipeline.actions.runs import attach, locked_run, set_going
from pipeline.actions.typed import require_words
from pipeline.engine import moves
from pipeline.errors import InvalidTransition
from pipeline.flows.routing import Halt, edges_onward
from pipeline.library.given import GivenSource, kept
from pipeline.models import Event, Review, Run, Stage

CUT = "Cut each claim that the citation audit could not support, and mend the text around it."
RESEARCH = "Find sources for the claims that the citation audit could not support. Cut any for which none is found."


@transaction.atomic
def approve_run(run_id: int, *, by: User, reason: str, stage_id: int | None = None) -> Run:
    """Pass the gate at which the run waits. Later gates still run."""
    require_permission(by, "pipeline.control_run")
    reason = require_words(reason, "a reason for the approval")
    run = locked_run(run_id)
    stage = _waiting_stage(run, stage_id)
    if not can_approve(run, stage):
        raise InvalidTransition(f"Approval cannot help run {run.pk}. {stage.message}")

    stage.approved_by, stage.halt_reason = by, ""
    stage.status = Stage.Status.DONE if stage.finished_at else Stage.Status.QUEUED
    stage.save(update_fields=["approved_by", "halt_reason", "status"])
    if stage.finished_at:
        moves.follow(run, stage, edges_onward(run.plan.edges_from(stage.step), moves.facts_for(run, stage)))
    set_going(run)
    _record(run, stage, Event.Kind.APPROVED, Stage.Verdict.PASS, by, reason)
    return run


@transaction.atomic
def send_back_run(
    run_id: int,
    *,
    by: User,
    note: str,
    sources: Sequence[GivenSource] = (),
    research: bool = False,
    stage_id: int | None = None,
) -> Run:
    """One more cycle, with a round of research first if asked. Every agent from here on reads the note."""
    require_permission(by, "pipeline.control_run")
    note = require_words(note, "a note that says what should change")
    run = locked_run(run_id)
    stage = _waiting_stage(run, stage_id)
    if not (steps := steps_to_return_to(run, stage)):
        raise InvalidTransition(f"Run {run.pk} has made nothing to send back. Edit it, approve it or reject it.")
    targets = dict.fromkeys([*(_research_steps(run) if research else []), *steps])

    attach(run, kept(sources), by=by)
    stage.status, stage.halt_reason = Stage.Status.DONE, ""
    stage.message = stage.message if stage.finished_at else f"Sent back by {by}."  # It only said that it waited.
    stage.verdict, stage.finished_at = stage.verdict or Stage.Verdict.REVISE, stage.finished_at or timezone.now()
    stage.save(update_fields=["status", "halt_reason", "message", "verdict", "finished_at"])
    moves.reopen(run, targets)
    for step in targets:
        moves.send_back(run, stage, step)
    set_going(run)
    _record(run, stage, Event.Kind.SENT_BACK, Stage.Verdict.REVISE, by, note)
    return run


@transaction.atomic
def cut_failing_claims(run_id: int, *, by: User, stage_id: int | None = None) -> Run:
    _require_an_audit(run_id, by)
    return send_back_run(run_id, by=by, note=CUT, stage_id=stage_id)


@transaction.atomic
def research_failing_claims(run_id: int, *, by: User, stage_id: int | None = None) -> Run:
    _require_an_audit(run_id, by)
    return send_back_run(run_id, by=by, note=RESEARCH, research=True, stage_id=stage_id)


def _waiting_stage(run: Run, seen: int | None = None) -> Stage:
    """`seen` is the stage that the editor was looking at. An answer to it must not pass any other."""
    stage = run.stages.filter(status=Stage.Status.WAITING).first()
    if run.status != Run.Status.NEEDS_EDITOR or not stage:
        raise InvalidTransition(f"Run {run.pk} is not waiting for an editor; its status is {run.status}.")
    if seen not in (None, stage.pk):
        raise InvalidTransition(f"Run {run.pk} has moved on, so your answer was not used. Now: {stage.message}")
    if stage.halt_reason == Halt.BUDGET:
        raise InvalidTransition(f"Run {run.pk} is waiting for money, not for a judgement. {stage.message}")
    return stage


def _require_an_audit(run_id: int, by: User) -> None:
    require_permission(by, "pipeline.control_run")
    run = locked_run(run_id)
    if run.plan.step(_waiting_stage(run).step).kind != "audit":
        raise InvalidTransition(f"Run {run.pk} is not waiting at an audit. Send it back with a note instead.")


def _research_steps(run: Run) -> list[str]:
    steps = [step.name for step in run.plan.steps if step.kind == "research" and step.enabled]
    if not steps:
        raise InvalidTransition(f"Run {run.pk} has no research step. Send it back with a source instead.")
    return steps[:1]


def _record(run: Run, stage: Stage, kind: Event.Kind, verdict: Stage.Verdict, by: User, words: str) -> None:
    run.events.create(kind=kind, actor=by, subject=stage.step, reason=words)
    if deliverable := run.deliverable():
        Review.objects.create(artifact=deliverable, stage=stage, person=by, verdict=verdict, summary=words)
