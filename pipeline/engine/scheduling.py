"""Which stages may start now, and what becomes of a run when none can. The caller holds the run."""

from collections.abc import Collection
from uuid import UUID

from django.utils import timezone

from memory.prepared import prepared
from pipeline.agents.services import Services
from pipeline.engine import moves
from pipeline.engine.assignments import assign
from pipeline.engine.suspects import SET_ASIDE_AT
from pipeline.flows.describing import title_of
from pipeline.flows.flow import PauseMode
from pipeline.flows.routing import Halt, is_ready
from pipeline.models import Run, Stage
from pipeline.models.runs import StageQuerySet
from pipeline.models.writing import update
from pipeline.steps.assignment import Assignment

STARTABLE = (Stage.Status.QUEUED, Stage.Status.RUNNING)  # One that runs and is not in flight lost its driver.


def start_ready_stages(run: Run, lease: UUID, in_flight: Collection[int], services: Services) -> list[Assignment]:
    """With nothing in flight and nothing to start, the run stops and the lease is given up."""
    if run.crashes >= SET_ASIDE_AT:
        advice = "Look for the cause in the workspace's pensieve.log, then resume it."
        message = f"The run was set aside, because {run.crashes} workers in a row died on it. {advice}"
        moves.stop(run, Run.Status.FAILED, halt=Halt.CRASHES, message=message)
        return []
    while True:
        unfinished = _unfinished(run.pk) or _epilogue(run)
        ready = _ready(run, unfinished, in_flight)
        if not [stage for stage in ready if _passed_over(run, stage)]:
            break
    if run.stop_as or any(stage.status == Stage.Status.FAILED for stage in unfinished):
        ready = []
    elif run.pauses != PauseMode.NONE:
        ready = [] if in_flight else ready[:1]
    if not ready and not in_flight:
        _come_to_rest(run, unfinished)
    return [_start(run, stage, lease, services) for stage in ready]


@prepared
def _unfinished(run_id: int) -> StageQuerySet:
    return Stage.objects.filter(run=run_id).unfinished()


def _epilogue(run: Run) -> list[Stage]:
    """Once for each version of the result. It is no stage of the flow's own, so no pause comes before it."""
    step = run.plan.epilogue
    if not step or run.offline or run.stop_as == Run.Status.CANCELLED or not (result := run.deliverable()):
        return []
    starts = (visit.started_at for visit in moves.visits_to(run.pk, step=step.name))
    if any(start and start >= result.created_at for start in starts):
        return []
    if run.stop_as:
        run.stop_as = ""
        run.save(update_fields=["stop_as"])
    return [moves.queue(run, step.name)]


def _ready(run: Run, unfinished: list[Stage], in_flight: Collection[int]) -> list[Stage]:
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
    if run.own_draft and run.plan.own_draft and step.name in run.plan.own_draft.replaces and not stage.cycle:
        moves.skip(run, stage, "The author brought a draft.")
    elif step.is_skipped(facts):
        moves.skip(run, stage, "" if step.enabled else "Switched off.")
    elif step.approval and not stage.approved_by_id:
        stage.status, stage.halt_reason = Stage.Status.WAITING, Halt.APPROVAL
        stage.message = f"{title_of(step.name)} waits for an editor's approval. {step.description}".strip()
        stage.save(update_fields=["status", "halt_reason", "message"])
    return stage.status not in STARTABLE


def _start(run: Run, stage: Stage, lease: UUID, services: Services) -> Assignment:
    stage.status, stage.halt_reason = Stage.Status.RUNNING, ""
    stage.message = "Reviewing" if run.plan.step(stage.step).reviews else "Working"
    assignment = assign(run, stage, lease, services)
    stage.started_at = stage.started_at or timezone.now()
    update(stage, "status", "halt_reason", "message", "started_at", "inputs")
    return assignment


def _come_to_rest(run: Run, unfinished: list[Stage]) -> None:
    first = {stage.status: stage for stage in reversed(unfinished)}
    if failed := first.get(Stage.Status.FAILED):
        moves.stop(run, Run.Status.FAILED, halt=failed.halt_reason, message=failed.message)
    elif not unfinished:
        moves.stop(run, Run.Status.COMPLETED, message=_closing_words(run))
    elif run.stop_as != Run.Status.CANCELLED and (waiting := first.get(Stage.Status.WAITING)):
        status = Run.Status.PAUSED if waiting.halt_reason == Halt.SCHEDULED else Run.Status.NEEDS_EDITOR
        moves.stop(run, status, halt=waiting.halt_reason, message=waiting.message)
    else:
        coming, *_ = _ready(run, unfinished, ()) or unfinished
        moves.stop(run, Run.Status(run.stop_as), message=f"Next: {title_of(coming.step)}.")


def _closing_words(run: Run) -> str:
    """The last stage may only have tidied up, so it speaks for the run only if no result waits for an editor."""
    if run.plan.listed and not run.publication_id and (result := run.deliverable()):
        return f"The {'result' if result.name.endswith('.json') else 'text'} is ready to read, edit or publish."
    return run.own_stages().filter(status=Stage.Status.DONE).values_list("message", flat=True).last() or ""
