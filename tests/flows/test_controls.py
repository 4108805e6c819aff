"""Pause modes, the five runtime controls, and edits between stages."""

import pytest
from django.core.exceptions import PermissionDenied

from pipeline.actions.controls import cancel_run, execute_all, execute_next, pause_run, retry_stage
from pipeline.actions.editing import Conflict, edit_artifact, lock_paragraph, restore_version
from pipeline.actions.options import open_moves
from pipeline.actions.permissions import operator
from pipeline.engine.staleness import stale_artifacts
from pipeline.errors import BadInput, InvalidTransition
from pipeline.flows.flow import PauseMode
from pipeline.flows.routing import Halt
from pipeline.models import Run
from tests.support.model_server import api_error
from tests.support.newsroom import memo
from tests.support.people import person
from tests.support.staff import edits


def start(newsroom, **details):
    return newsroom.run("editorial", web=False, sources=[memo(0)], **details)


def done(run):
    return [stage.step for stage in run.own_stages().filter(status="done")]


def edit(run, name, text, replaces=None):
    return edit_artifact(run.pk, name, text, replaces=replaces, by=operator())


def test_by_default_it_pauses_after_each_stage_and_next_does_one(newsroom):
    run = start(newsroom)
    seen = [len(done(run))]
    assert (run.message, open_moves(run, person("editor"))) == (
        "Next: Research.",
        ["resume", "next", "all", "cancel", "retry"],
    )

    while run.status == Run.Status.PAUSED:
        run = newsroom.act(execute_next, run)
        seen.append(len(done(run)))

    assert (seen, run.status) == (list(range(1, 11)), Run.Status.COMPLETED)
    assert run.stages.last().step == "memory"
    with pytest.raises(InvalidTransition):
        execute_next(run.pk, by=operator())


def test_after_each_iteration_next_does_one_pass(newsroom):
    settings = {"topic_refinement.iterations": 3}
    newsroom.model.script("Edits", [edits(("insert_after", 1, "Sharper.")), edits()])

    run = start(newsroom, pause_mode=PauseMode.AFTER_EACH_ITERATION, parameters=settings)
    passes = [run.stages.first().iterations]
    for _ in range(2):
        run = newsroom.act(execute_next, run)
        passes.append(run.stages.first().iterations)

    assert (passes, done(run), len(newsroom.server.asked)) == ([1, 2, 3], ["topic_refinement"], 3)


def test_guided_pauses_only_after_the_outline(newsroom):
    run = start(newsroom, preset="guided")

    assert (run.status, done(run)[-1]) == (Run.Status.PAUSED, "outline")
    assert newsroom.resume(run).status == Run.Status.COMPLETED


def test_all_ignores_the_pause_mode_but_not_a_human_gate_or_a_budget(newsroom):
    run = newsroom.act(execute_all, start(newsroom, parameters={"first_draft.approval": "true"}))

    assert (run.halt_reason, done(run)[-1]) == (Halt.APPROVAL, "outline")
    with pytest.raises(InvalidTransition, match="needs an answer"):
        execute_all(run.pk, by=operator())

    Run.objects.update(budget_usd=0.000001)
    run = newsroom.act(execute_all, newsroom.approve(run))

    assert (run.halt_reason, done(run)[-1]) == (Halt.BUDGET, "outline")


@pytest.mark.parametrize(("control", "status"), [(pause_run, "paused"), (cancel_run, "cancelled")])
def test_pause_and_cancel_keep_the_work_in_flight_and_can_be_resumed(newsroom, control, status):
    run = newsroom.start("brew")

    def stopped_meanwhile(asked):
        newsroom.meanwhile(control, run)
        return {"strengths": [], "weaknesses": [], "missing": [], "score": 5}

    newsroom.model.script("Taste", [stopped_meanwhile])
    run = newsroom.drive(run)

    assert (run.status, done(run)) == (status, ["leaves", "steep", "taste"])
    assert done(newsroom.act(execute_next, run))[-1] == "pour"
    assert len(newsroom.model.asked["Taste"]) == 1


def test_a_run_that_no_worker_has_taken_stops_at_once_and_a_second_click_is_refused(newsroom):
    run = newsroom.start("brew")

    assert pause_run(run.pk, by=operator()).status == Run.Status.PAUSED
    assert execute_next(run.pk, by=operator()).status == Run.Status.READY
    for control in (execute_next, retry_stage):
        with pytest.raises(InvalidTransition):
            control(run.pk, by=operator())
    with pytest.raises(PermissionDenied):
        cancel_run(run.pk, by=person("researcher"))


def test_retry_does_the_last_stage_again_on_what_the_editor_changed(newsroom):
    run = start(newsroom, pause_mode=PauseMode.NONE, parameters={"first_draft.pause_after": "true"})
    edit(run, "outline.md", "# My own order\r\n\r\nBegin with winter.")

    assert stale_artifacts(run.project) == {"draft_v1.md": "outline.md"}

    run = newsroom.act(retry_stage, run)

    assert "Begin with winter." in newsroom.model.asked["first_draft"][1].prompt
    assert (run.status, stale_artifacts(run.project)) == (Run.Status.PAUSED, {})
    run = newsroom.act(execute_all, run)
    assert (run.status, done(run).count("content_review")) == (Run.Status.COMPLETED, 1)

    edit(run, "topic_brief.md", "Another angle.")
    assert {"outline.md", "draft_v1.md", "final.md"} <= set(stale_artifacts(run.project))

    run = newsroom.act(execute_all, newsroom.act(retry_stage, run, step="research"))
    assert (run.status, stale_artifacts(run.project)) == (Run.Status.COMPLETED, {})


def test_retry_of_a_failed_stage_replays_nothing(newsroom):
    newsroom.model.script("Taste", [api_error(400, "invalid_request_error")])
    run = newsroom.run("brew")

    run = newsroom.act(retry_stage, run)

    assert run.status == Run.Status.COMPLETED
    assert [stage.status for stage in run.stages.filter(step="taste")] == ["cancelled", "done"]
    with pytest.raises(InvalidTransition):
        retry_stage(run.pk, by=operator())


def test_an_edit_is_a_version_and_only_its_new_sentences_are_the_editors(newsroom):
    run = start(newsroom, preset="minimal", pause_mode=PauseMode.NONE)
    first = run.deliverable()

    second = edit(run, first.name, first.text.replace("to timing.", "to timing. I paid $400."), replaces=1)
    with pytest.raises(Conflict) as conflict:
        edit(run, first.name, "Written from version 1.", replaces=1)
    third = restore_version(run.pk, first.name, 1, replaces=2, by=operator())

    assert (second.version, second.written, conflict.value.current) == (2, "I paid $400.", second)
    assert (third.version, third.text, third.written) == (3, first.text, "")


def test_a_lock_follows_the_editors_own_change(newsroom):
    run = start(newsroom, preset="minimal", pause_mode=PauseMode.NONE)
    lock_paragraph(run.pk, "draft_v1.md", 2, version=1, by=operator())

    edit(run, "draft_v1.md", run.deliverable().text.replace("It comes", "It all comes"))

    assert [lock.text for lock in run.project.locked_paragraphs.all()] == ["It all comes down to timing."]


def test_what_cannot_be_edited_is_refused(newsroom):
    run = newsroom.run("brew", pause_mode=PauseMode.AFTER_EACH_STAGE)

    for name, text, message in [
        ("leaves.json", "{}", "“Framing” is missing"),
        ("leaves.json", " ", "empty"),
        ("leafs.json", "{}", "leaves"),
    ]:
        with pytest.raises(BadInput, match=message):
            edit(run, name, text)
    execute_next(run.pk, by=operator())
    with pytest.raises(InvalidTransition, match="Pause it"):
        edit(run, "leaves.json", "{}")


def test_an_error_can_be_retried_or_passed_over_where_the_flow_says_so(newsroom):
    text = (
        "name: f\ndeliverable: a.md\nsteps:\n  a: {prompt: work.md, retries: 1}\n  b: {prompt: work.md, advisory: true}"
    )
    refusal = api_error(400, "invalid_request_error")
    newsroom.model.script("text", [refusal, "Words.", refusal])

    run = newsroom.run(newsroom.flow(text))

    assert (run.status, [stage.status for stage in run.own_stages()]) == (Run.Status.COMPLETED, ["done", "skipped"])
    assert run.stages.get(step="b").message.startswith("Failed, and the run went on")
