"""How far a run has come, as pictures of its flow."""

from collections.abc import Iterator, Sequence
from typing import Any

from django.urls import reverse
from django.utils.safestring import SafeString

from pipeline.flows.flow import DONE, EPILOGUE, Flow
from pipeline.flows.graph import reachable
from pipeline.flows.picture import svg
from pipeline.models import Run, Stage

FINISHED = (Stage.Status.DONE, Stage.Status.SKIPPED)
REFUSALS = (Stage.Verdict.FAIL, Stage.Verdict.REVISE, Stage.Verdict.DISCARDED)


def progress_of(run: Run, stages: Sequence[Stage]) -> dict[str, Any]:
    latest = {stage.step: stage for stage in stages if stage.step != EPILOGUE}
    links = {step: reverse("admin:pipeline_run_stage", args=[run.pk, stage.pk]) for step, stage in latest.items()}
    states = {step: _state(stage) for step, stage in latest.items()}
    steps = [step.name for step in run.plan.steps if step.enabled]

    def picture(part: Flow) -> SafeString:
        visits = [states[step.name] for step in part.steps if step.name in states]
        is_through = all(state in FINISHED for state in visits) and (
            len(visits) == len(part.steps) or (run.status == Run.Status.COMPLETED and not run.publication_id)
        )
        end = {DONE: Stage.Status.DONE.value} if is_through else {}
        return SafeString(svg(part, states | end, run.edges_taken, links=links))

    return {
        "pictures": [picture(part) for part in _parts(run.plan)],
        "has_gates": any(step.gate for step in run.plan.steps),
        "has_loops": any(edge.limit for edge in run.plan.edges),
        "steps": len(steps),
        "steps_done": sum(step in latest and latest[step].status in FINISHED for step in steps),
    }


def _parts(plan: Flow) -> Iterator[Flow]:
    """The flow itself, and then each chain of steps that a person added to the run, such as its publication."""
    left, starts = {step.name for step in plan.steps}, plan.starts
    while starts:
        names = {*starts, *reachable(plan.edges, starts)} & left
        steps = tuple(step for step in plan.steps if step.name in names)
        edges = tuple(edge for edge in plan.edges if edge.source in names)
        yield plan.model_copy(update={"starts": starts, "steps": steps, "edges": edges})
        left -= names
        starts = tuple(step.name for step in plan.steps if step.name in left)[:1]


def _state(stage: Stage) -> str:
    """A tick must not stand for a stage that finished and did not pass."""
    is_refused = stage.status == Stage.Status.DONE and stage.verdict in REFUSALS and not stage.approved_by_id
    return Stage.Status.FAILED if is_refused else stage.status
