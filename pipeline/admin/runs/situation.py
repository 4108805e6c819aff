"""Where a run stands, in an editor's words."""

from collections.abc import Sequence
from itertools import takewhile

from django.utils import timezone
from django.utils.formats import date_format

from pipeline.flows.describing import title_of
from pipeline.flows.routing import Halt, is_ready
from pipeline.models import Event, Run, Stage

Status = Run.Status
HALTS: dict[str, str] = {
    Halt.RETRY_LIMIT: "{step} still falls short",
    Halt.LOOP_LIMIT: "{step} is still not satisfied",
    Halt.GATE_FAILED: "Stopped at {step}",
    Halt.NO_ROUTE: "Stopped at {step}",
    Halt.NO_SOURCES: "There are no sources to work from",
    Halt.APPROVAL: "{step} needs your approval",
    Halt.SCHEDULED: "Scheduled",
    Halt.BUDGET: "The budget is spent",
    Halt.MODEL_ERROR: "The model failed in {step}",
    Halt.ERROR: "{step} failed",
    Halt.CRASHES: "The worker kept crashing",
}
TONES: dict[str, str] = {
    Status.READY: "busy",
    Status.RUNNING: "busy",
    Status.PAUSED: "warn",
    Status.NEEDS_EDITOR: "warn",
    Status.FAILED: "bad",
    Status.REJECTED: "bad",
    Status.COMPLETED: "good",
}


def tone(run: Run) -> str:
    if run.halt_reason == Halt.SCHEDULED:
        return "busy"
    is_withdrawn = run.status == Status.COMPLETED and run.publication and run.publication.is_withdrawn
    return "" if is_withdrawn else TONES.get(run.status, "")


def headline(run: Run, stages: Sequence[Stage]) -> str:
    waiting = (run.plan.step(stage.step).kind for stage in stages if stage.status == Stage.Status.WAITING)
    if run.halt_reason == Halt.RETRY_LIMIT and "publish" in waiting:
        return "The post is not deployed"
    if run.halt_reason:
        return HALTS[run.halt_reason].format(step=_steps(stages, Stage.Status.WAITING, Stage.Status.FAILED) or "A step")
    if run.stop_as:
        return f"{'Cancelling' if run.stop_as == Status.CANCELLED else 'Pausing'} once the work in flight is saved"
    if run.is_under_way:
        return f"{working} at work" if (working := _steps(stages, Stage.Status.RUNNING)) else "Starting"
    if run.status == Status.REJECTED and (stage := rejecting(stages)):
        return f"Rejected at {title_of(stage.step)}"
    if run.status == Status.COMPLETED and (post := run.publication) and not post.offline:
        return title_of(post.status)
    if run.status == Status.PAUSED and (coming := _coming(run, stages)):
        return f"Paused {'between iterations of' if coming.iterations else 'before'} {title_of(coming.step)}"
    return title_of(run.status)


def _coming(run: Run, stages: Sequence[Stage]) -> Stage | None:
    """The one that Execute Next would do."""
    queued = [stage for stage in stages if stage.status == Stage.Status.QUEUED]
    steps = {stage.step for stage in queued}
    return next((stage for stage in queued if is_ready(run.plan, stage.step, steps)), None)


def rejecting(stages: Sequence[Stage]) -> Stage | None:
    return next((stage for stage in stages if stage.verdict == Stage.Verdict.DISCARDED), None)


def explanation(run: Run) -> str:
    """What the headline and the time of publication leave unsaid."""
    if run.status == Status.COMPLETED and (post := run.publication):
        if post.is_withdrawn and (event := run.events.filter(kind=Event.Kind.WITHDRAWN).last()):
            return f"“{post.title}” was withdrawn{f' by {event.actor}' if event.actor else ''}: {event.reason}"
        return f"The preview of “{post.title}” is ready." if post.offline else f"“{post.title}” is {post.status}."
    if run.halt_reason == Halt.APPROVAL:
        waiting = run.stages.filter(status=Stage.Status.WAITING).values_list("step", flat=True)
        return " ".join(run.plan.step(step).description for step in waiting).strip()
    is_said = run.halt_reason == Halt.SCHEDULED or run.message.startswith("Next: ")
    return "" if is_said else run.message


def outcome(stage: Stage, run: Run) -> str:
    """One word. Only a stage with a gate can be said to have passed."""
    if stage.status != Stage.Status.DONE or not stage.verdict:
        return stage.status
    if stage.verdict == Stage.Verdict.FAIL and stage.approved_by_id:
        return "approved"
    return stage.status if stage.verdict == Stage.Verdict.PASS and not run.plan.step(stage.step).gate else stage.verdict


def visit(stage: Stage, stages: Sequence[Stage]) -> str:
    """A step that is done again at once, because its gate failed, is retried. Any other return to it is a cycle."""
    before = takewhile(lambda each: each.step == stage.step, reversed(stages[: stages.index(stage)]))
    retries = len(list(takewhile(lambda each: each.verdict == Stage.Verdict.FAIL, before)))
    return f"retry {retries}" if retries else f"cycle {stage.cycle}" if stage.cycle else ""


def timing(run: Run) -> str:
    """What a post with a set time still waits for, so that no date passes in silence."""
    if not run.publish_at:
        return ""
    time = date_format(timezone.localtime(run.publish_at), "j M Y, H:i e")
    is_due = run.publish_at <= timezone.now()
    if run.halt_reason == Halt.SCHEDULED:
        return f"The post was due on {time}, and waits for a worker." if is_due else f"The post goes out on {time}."
    opening = f"The post was due on {time}, and has not gone out" if is_due else f"The post is set for {time}"
    return f"{opening}. {_obstacle(run)}"


def _obstacle(run: Run) -> str:
    publishes = run.publisher_id or _publishes_by_itself(run)
    if run.status == Status.REJECTED:
        return "The run was rejected, so only Manual Publish can put it out."
    if run.status == Status.COMPLETED:
        return "A time alone publishes nothing: it waits for an editor to publish it."
    then = "" if publishes else " An editor must then publish it."
    if run.is_under_way:
        return f"It waits for the run to finish its steps.{then}"
    if run.status == Status.NEEDS_EDITOR:
        return f"It waits for an editor's answer to the run.{then}"
    return f"The run is {run.status}, and the post waits for it to be resumed.{then}"


def _publishes_by_itself(run: Run) -> bool:
    return any(step.kind == "publish" and step.enabled for step in run.plan.steps)


def _steps(stages: Sequence[Stage], *statuses: str) -> str:
    return ", ".join(title_of(stage.step) for stage in stages if stage.status in statuses)
