"""The moves of a run through its flow, for the driver and for people's actions. The caller has locked the run."""

from collections.abc import Sequence

from django.contrib.auth.models import User
from django.utils import timezone

from pipeline.flows.conditions import Scalar
from pipeline.flows.flow import DONE, REJECTED, Edge
from pipeline.models import Event, Run, Stage


def facts_for(run: Run, stage: Stage) -> dict[str, Scalar]:
    """The stage's own metrics, the latest of every step as `step.fact`, and the parameters as `$name`."""
    latest = dict(run.stages.exclude(pk=stage.pk).filter(status=Stage.Status.DONE).values_list("step", "metrics"))
    latest[stage.step] = stage.metrics
    named = {f"{step}.{fact}": value for step, metrics in latest.items() for fact, value in metrics.items()}
    return {**stage.metrics, **named, **{f"${name}": value for name, value in run.plan.values.items()}}


def queue(run: Run, step: str) -> Stage:
    """Branches that arrive at one step share its stage."""
    visits = run.stages.filter(step=step)
    if waiting_to_start := visits.filter(status=Stage.Status.QUEUED, started_at=None).first():
        return waiting_to_start
    return run.stages.create(step=step, agent=run.plan.step(step).agent, cycle=visits.count())


def send_back(run: Run, stage: Stage, step: str) -> Stage:
    """Queue an earlier step, with what this stage has to say to it."""
    target = queue(run, step)
    target.feedback_received.append({"sender": stage.agent, "text": stage.feedback})
    target.save(update_fields=["feedback_received"])
    return target


def retry(run: Run, stage: Stage) -> None:
    """Queue the same step again. Whoever allowed it once need not be asked twice."""
    again = send_back(run, stage, stage.step)
    again.approved_by_id = stage.approved_by_id
    again.save(update_fields=["approved_by"])


def follow(run: Run, stage: Stage, edges: Sequence[Edge]) -> None:
    if any(edge.target == REJECTED for edge in edges):
        reject(run, by=None, reason=stage.message)
        return
    for edge in edges:
        if edge.limit is not None:
            run.edges_taken[edge.key] = run.edges_taken.get(edge.key, 0) + 1
        if edge.target == stage.step:
            retry(run, stage)
        elif edge.backward or (edge.on_failure and edge.target != DONE):
            send_back(run, stage, edge.target)
        elif edge.target != DONE:
            queue(run, edge.target)
    run.save(update_fields=["edges_taken"])


def reject(run: Run, *, by: User | None, reason: str) -> None:
    run.stages.unfinished().update(status=Stage.Status.CANCELLED, halt_reason="", live_text="")
    stop(run, Run.Status.REJECTED, by=by, message=reason)


def stop(run: Run, status: Run.Status, *, by: User | None = None, halt: str = "", message: str = "") -> None:
    """Let go of the run. A driver saves only while it holds the lease, so a late reply changes nothing."""
    run.status, run.halt_reason, run.message = status, halt, message
    run.stop_as, run.lease, run.lease_ends = "", None, None
    run.ended_at = timezone.now() if run.has_ended else None
    run.save(update_fields=["status", "halt_reason", "message", "stop_as", "lease", "lease_ends", "ended_at"])
    run.stages.filter(status=Stage.Status.RUNNING).update(status=Stage.Status.QUEUED)
    run.events.create(kind=Event.Kind(status.value), actor=by, reason=message)
