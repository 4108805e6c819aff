"""Which stages may start now, and what becomes of a run when none can."""

from collections.abc import Collection
from uuid import UUID

from django.utils import timezone

from pipeline.agents.services import Services
from pipeline.engine import moves
from pipeline.engine.assignments import assign
from pipeline.engine.leases import held_run
from pipeline.flows.flow import PauseMode
from pipeline.flows.routing import Halt, edges_onward, is_ready
from pipeline.models import Run, Stage
from pipeline.models.connections import in_transaction
from pipeline.steps.assignment import Assignment

MAX_CRASHES = 5
STARTABLE = (Stage.Status.QUEUED, Stage.Status.RUNNING)  # One that runs and is not in flight lost its driver.


@in_transaction
def start_ready_stages(run_id: int, lease: UUID, in_flight: Collection[int], services: Services) -> list[Assignment]:
    """With nothing in flight and nothing to start, the run stops and the lease is given up."""
    run = held_run(run_id, lease)
    if run.crashes >= MAX_CRASHES:
        message = f"The run was set aside, because {run.crashes} workers in a row died on it. See the log, then resume."
        moves.stop(run, Run.Status.FAILED, halt=Halt.CRASHES, message=message)
        return []
    ready = _ready(run, in_flight)
    while [stage for stage in ready if _passed_over(run, stage)]:
        ready = _ready(run, in_flight)
    if run.stop_as or run.stages.filter(status=Stage.Status.FAILED).exists():
        ready = []
    elif run.pause_mode != PauseMode.NONE:
        ready = [] if in_flight else ready[:1]
    if not ready and not in_flight:
        _come_to_rest(run)
    return [assign(run, _started(stage), lease, services) for stage in ready]


def _ready(run: Run, in_flight: Collection[int]) -> list[Stage]:
    unfinished = list(run.stages.unfinished())
    steps = {stage.step for stage in unfinished}
    earliest_visits = {stage.step: stage for stage in reversed(unfinished)}.values()
    return [
        stage
        for stage in sorted(earliest_visits, key=lambda stage: stage.pk)
        if stage.status in STARTABLE and stage.pk not in in_flight and is_ready(run.plan, stage.step, steps)
    ]


def _passed_over(run: Run, stage: Stage) -> bool:
    """Deals with a stage that takes no work: one that is skipped, or that a person must first allow."""
    step = run.plan.step(stage.step)
    facts = moves.facts_for(run, stage) if step.skip_when or not step.enabled else {}
    if step.is_skipped(facts):
        stage.status, stage.finished_at = Stage.Status.SKIPPED, timezone.now()
        stage.save(update_fields=["status", "finished_at"])
        moves.follow(run, stage, edges_onward(run.plan.edges_from(step.name), facts))
    elif step.approval and not stage.approved_by_id:
        stage.status, stage.halt_reason = Stage.Status.WAITING, Halt.APPROVAL
        stage.message = f"An editor must approve before {step.name} goes ahead."
        stage.save(update_fields=["status", "halt_reason", "message"])
    return stage.status not in STARTABLE


def _started(stage: Stage) -> Stage:
    stage.status, stage.halt_reason, stage.message = Stage.Status.RUNNING, "", ""
    stage.started_at = stage.started_at or timezone.now()
    stage.save(update_fields=["status", "halt_reason", "message", "started_at"])
    return stage


def _come_to_rest(run: Run) -> None:
    unfinished = run.stages.unfinished()
    if failed := unfinished.filter(status=Stage.Status.FAILED).first():
        moves.stop(run, Run.Status.FAILED, halt=failed.halt_reason, message=failed.message)
    elif not unfinished.exists():
        last = run.stages.filter(status=Stage.Status.DONE).last()
        moves.stop(run, Run.Status.COMPLETED, message=last.message if last else "")
    elif run.stop_as != Run.Status.CANCELLED and (waiting := unfinished.filter(status=Stage.Status.WAITING).first()):
        moves.stop(run, Run.Status.NEEDS_EDITOR, halt=waiting.halt_reason, message=waiting.message)
    else:
        moves.stop(run, Run.Status(run.stop_as))
