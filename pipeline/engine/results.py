"""Saves what a pass produced, measures it against the gate and queues what follows. The caller holds the run."""

from collections import Counter
from collections.abc import Sequence
from datetime import timedelta

from django.utils import timezone

from memory.prepared import prepared
from pipeline.engine import moves
from pipeline.engine.announcements import announce
from pipeline.flows.describing import title_of
from pipeline.flows.flow import REJECTED, Edge, PauseMode, Step
from pipeline.flows.needs import needs_sentence
from pipeline.flows.routing import Halt, edges_to_follow, gate_shortfalls
from pipeline.flows.stops import stop_message
from pipeline.llm.errors import ModelError
from pipeline.models import Artifact, Event, Review, Run, Stage
from pipeline.models.runs import StageQuerySet
from pipeline.models.writing import insert, update
from pipeline.steps.assignment import Assignment, NeedsEditor, Outcome

NO_ROUTE = "{step} gave a result for which the flow has no next step."
CHANGED_BY_A_PASS = (
    *("status", "verdict", "halt_reason", "message", "live_text", "iterations", "errors", "metrics", "feedback"),
    *("finished_at", "duration"),
)


def save_outcome(run: Run, assignment: Assignment, outcome: Outcome, took: timedelta) -> None:
    stage = _locked(run, assignment, took)
    if stage.status != Stage.Status.RUNNING:  # An editor gave it up meanwhile.
        return
    for name, text in outcome.artifacts.items():
        Artifact.objects.add_version(run.project_id, name, text, stage=stage)
    if outcome.save:
        outcome.save()
    if outcome.published:
        run.refresh_from_db(fields=["publication"])
    stage.iterations += 1
    stage.metrics, stage.message, stage.feedback = outcome.facts, outcome.summary, outcome.feedback
    is_last_pass = outcome.finished or stage.iterations >= assignment.step.iterations
    _pause_if_due(run, assignment.step, is_last_pass=is_last_pass)
    if is_last_pass:
        _finish(run, stage, assignment, outcome)
    else:
        stage.status = Stage.Status.QUEUED
        update(stage, *CHANGED_BY_A_PASS)


def save_failure(run: Run, assignment: Assignment, error: Exception, took: timedelta) -> None:
    stage = _locked(run, assignment, took)
    if stage.status != Stage.Status.RUNNING:
        return
    stage.message = str(error).replace("\0", "")
    if not isinstance(error, NeedsEditor) and stage.errors < assignment.step.retries:
        stage.status, stage.errors = Stage.Status.QUEUED, stage.errors + 1
    elif assignment.step.advisory:
        stage.verdict = Stage.Verdict.FAIL
        moves.skip(run, stage, f"Failed, and the run went on without it. {error}")
        _pause_if_due(run, assignment.step, is_last_pass=True)
    elif isinstance(error, NeedsEditor):
        stage.status, stage.halt_reason = Stage.Status.WAITING, error.halt
    elif isinstance(error, ModelError) and not assignment.offline and assignment.config.offline.on_model_failure:
        stage.status, run.offline = Stage.Status.QUEUED, True
        run.save(update_fields=["offline"])
        run.events.create(kind=Event.Kind.WENT_OFFLINE, subject=stage.step, reason=str(error))
    else:
        stage.status = Stage.Status.FAILED
        stage.halt_reason = Halt.MODEL_ERROR if isinstance(error, ModelError) else Halt.ERROR
    update(stage, *CHANGED_BY_A_PASS)


def _locked(run: Run, assignment: Assignment, took: timedelta) -> Stage:
    if run.crashes:
        run.crashes = 0
        run.save(update_fields=["crashes"])
    [stage] = _locked_stage(assignment.stage.pk)
    stage.duration += took
    stage.live_text = ""
    return stage


@prepared
def _locked_stage(stage_id: int) -> StageQuerySet:
    return Stage.objects.select_for_update(no_key=True).defer("inputs", "feedback_received").filter(pk=stage_id)


def _pause_if_due(run: Run, step: Step, *, is_last_pass: bool) -> None:
    after_the_stage = run.pauses == PauseMode.AFTER_EACH_STAGE or (step.pause_after and run.pace != Run.Pace.ALL)
    if not run.stop_as and (run.pauses == PauseMode.AFTER_EACH_ITERATION or (is_last_pass and after_the_stage)):
        run.stop_as = Run.Status.PAUSED
        run.save(update_fields=["stop_as"])


def _finish(run: Run, stage: Stage, assignment: Assignment, outcome: Outcome) -> None:
    facts = moves.facts_for(run, stage)
    shortfalls = gate_shortfalls(assignment.step, facts)
    route = edges_to_follow(run.plan.edges_from(stage.step), facts, Counter(run.edges_taken), passed=not shortfalls)
    stage.status, stage.finished_at = Stage.Status.DONE, timezone.now()
    stage.verdict = _verdict(route, passed=not shortfalls, published=bool(outcome.published))
    if lacking := needs_sentence(shortfalls):
        stage.feedback = stage.feedback or _said(lacking, outcome.summary)
    if isinstance(route, Halt):
        stage.status, stage.halt_reason = Stage.Status.WAITING, route
        no_route = _said(NO_ROUTE.format(step=title_of(stage.step)), outcome.summary)
        stage.message = stop_message(assignment.step, facts, outcome.summary) if shortfalls else no_route
    update(stage, *CHANGED_BY_A_PASS)
    if judgement := outcome.judgement:
        insert(Review(artifact=assignment.inputs[0], stage=stage, verdict=stage.verdict, **vars(judgement)))
    insert(Event(run=run, kind=Event.Kind.STAGE_FINISHED, subject=stage.step, reason=stage.message))
    if outcome.published:
        announce(run.events.create(kind=Event.Kind.PUBLISHED, subject=outcome.published))
    if not isinstance(route, Halt):
        moves.follow(run, stage, route)


def _said(*sentences: str) -> str:
    return " ".join(filter(None, sentences))


def _verdict(route: Sequence[Edge] | Halt, *, passed: bool, published: bool) -> Stage.Verdict:
    if isinstance(route, Halt):
        return Stage.Verdict.FAIL
    if any(edge.target == REJECTED for edge in route):
        return Stage.Verdict.DISCARDED
    if any(edge.backward and edge.target != edge.source for edge in route):
        return Stage.Verdict.REVISE
    if not passed:
        return Stage.Verdict.FAIL
    return Stage.Verdict.PUBLISHED if published else Stage.Verdict.PASS
