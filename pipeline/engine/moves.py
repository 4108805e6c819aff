"""The moves of a run through its flow, for the driver and for people's actions. The caller has locked the run."""

from collections.abc import Collection, Sequence

from django.contrib.auth.models import User
from django.utils import timezone
from django_q.tasks import async_task

from memory.prepared import prepared
from memory.provenance import project_origin
from pipeline.engine.announcements import announce
from pipeline.flows.conditions import Scalar
from pipeline.flows.flow import DONE, EPILOGUE, REJECTED, Edge
from pipeline.flows.graph import reachable
from pipeline.flows.routing import edges_onward
from pipeline.models import Event, Run, Stage
from pipeline.models.runs import StageQuerySet
from pipeline.models.writing import insert, update
from publishing.models import Publication
from publishing.provisional import take_back


def facts_for(run: Run, stage: Stage) -> dict[str, Scalar]:
    """The stage's own metrics, the latest of every step as `step.fact`, and the parameters as `$name`."""
    latest = {}
    if run.plan.looks_back(stage.step):
        latest = {each.step: each.metrics for each in _done_besides(run.pk, stage.pk)}
    latest[stage.step] = stage.metrics
    named = {f"{step}.{fact}": value for step, metrics in latest.items() for fact, value in metrics.items()}
    return {**stage.metrics, **named, **{f"${name}": value for name, value in run.plan.values.items()}}


@prepared
def _done_besides(run_id: int, stage_id: int) -> StageQuerySet:
    return Stage.objects.filter(run=run_id, status=Stage.Status.DONE).exclude(pk=stage_id).only("step", "metrics")


@prepared
def visits_to(run_id: int, *, step: str) -> StageQuerySet:
    return Stage.objects.filter(run=run_id, step=step).only("run", "status", "started_at", "cycle")


def queue(run: Run, step: str) -> Stage:
    """Branches that arrive at one step share its stage."""
    visits = visits_to(run.pk, step=step)
    for visit in visits:
        if visit.status == Stage.Status.QUEUED and not visit.started_at:
            return visit
    last_cycle = max((visit.cycle for visit in visits), default=-1)
    return insert(Stage(run=run, step=step, agent=run.plan.step(step).agent, cycle=last_cycle + 1))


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
    if any(edge.limit is not None for edge in edges):
        run.save(update_fields=["edges_taken"])


def skip(run: Run, stage: Stage, message: str) -> None:
    stage.status, stage.halt_reason, stage.message = Stage.Status.SKIPPED, "", message
    stage.finished_at = timezone.now()
    stage.save(update_fields=["status", "halt_reason", "message", "finished_at"])
    follow(run, stage, edges_onward(run.plan.edges_from(stage.step), facts_for(run, stage)))


def give_up(stages: StageQuerySet) -> None:
    """A stage that only waited for an answer has done its work, and keeps its verdict."""
    unfinished = stages.unfinished()
    unfinished.exclude(finished_at=None).update(status=Stage.Status.DONE, halt_reason="")
    unfinished.update(status=Stage.Status.CANCELLED, halt_reason="", live_text="")


def rewind(run: Run, steps: Collection[str]) -> None:
    """Queue steps that have been done, in place of whatever was to follow from them."""
    forward = [edge for edge in run.plan.edges if not edge.backward]
    later = reachable(forward, steps)
    run.stages.filter(step__in=later, status=Stage.Status.QUEUED, started_at=None).delete()
    give_up(run.stages.filter(step__in={*later, *steps, EPILOGUE}))
    reopen(run, steps)
    for step in steps:
        if step not in later:
            queue(run, step)


def reopen(run: Run, steps: Collection[str]) -> None:
    """The run goes back to these steps, so what it had got ready for the site no longer stands."""
    added = added_steps(run)
    if set(steps) - added:
        give_up(run.stages.filter(step__in=added))
        run.publisher = None  # They have not seen what will come of it.
        run.save(update_fields=["publisher"])
    if any(run.plan.step(step).kind != "publish" for step in steps):
        take_back_post(run)


def added_steps(run: Run) -> set[str]:
    """Those that publish a result on request. No edge of the flow leads to them."""
    own = {*run.plan.starts, *reachable(run.plan.edges, run.plan.starts)}
    return {step.name for step in run.plan.steps} - own


def take_back_post(run: Run) -> list[Publication]:
    """A version whose deployment failed would otherwise go out with the next one of any other post."""
    posts = take_back(project_origin(run.project_id))
    for post in posts:
        async_task("pipeline.tasks.sites.settle_post", post.pk, timeout=-1, save=False)
    return posts


def reject(run: Run, *, by: User | None, reason: str) -> list[Publication]:
    """Returns the posts that were taken back."""
    give_up(run.stages.all())
    stop(run, Run.Status.REJECTED, by=by, message=reason)
    return take_back_post(run)


def stop(run: Run, status: Run.Status, *, by: User | None = None, halt: str = "", message: str = "") -> None:
    run.status, run.halt_reason, run.message = status, halt, message
    run.ended_at = timezone.now() if run.has_ended else None
    update(run, "status", "halt_reason", "message", "ended_at")
    let_go(run)
    announce(insert(Event(run=run, kind=Event.Kind(status.value), actor=by, reason=message)))


def let_go(run: Run) -> None:
    """A driver saves only while it holds the lease, so a late reply changes nothing."""
    run.stop_as, run.lease, run.lease_ends = "", None, None
    update(run, "stop_as", "lease", "lease_ends")
    run.stages.filter(status=Stage.Status.RUNNING).update(status=Stage.Status.QUEUED, live_text="")
