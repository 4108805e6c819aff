"""The engine on flows that it has never heard of."""

import threading

import pytest
from django.db import IntegrityError

from pipeline.flows.routing import Halt
from pipeline.models import Artifact, Run
from tests.support.model_server import Say
from tests.support.newsroom import steps

FAN_OUT = """
name: fan-out
deliverable: join.md
steps:
  first: {prompt: work.md, next: [short, long]}
  short: {prompt: branch.md, next: join}
  long: {prompt: branch.md, next: longer}
  longer: {prompt: work.md, next: join}
  join: {prompt: work.md, reads: ["short.md?", longer.md]}
"""
CHOICE = """
name: choice
deliverable: write.md
steps:
  write: {prompt: work.md}
  check:
    prompt: work.md
    reads: write.md
    output: check.json
    next:
      - {when: verdict == again, to: write, max: 1}
      - {when: verdict == fine, to: done}
"""
CHECK = {
    "title": "Check",
    "type": "object",
    "properties": {"verdict": {"type": "string", "enum": ["fine", "again", "unsure"]}},
    "required": ["verdict"],
}


@pytest.fixture
def fan_out(newsroom):
    return newsroom.flow(FAN_OUT, branch_md="Take a branch.")


def test_branches_overlap_and_a_join_waits_for_them_all(newsroom, fan_out):
    both = threading.Barrier(2, timeout=20)

    def answer(asked):
        if "Take a branch." in asked.system:
            both.wait()
        return "Words."

    newsroom.model.usual["text"] = answer

    run = newsroom.run(fan_out)

    assert sorted(steps(run)) == ["first", "join", "long", "longer", "short"]
    assert newsroom.server.asked[-1].prompt.count("<artifact") == 2


def test_a_disabled_step_is_skipped_and_blocks_no_join(newsroom, fan_out):
    run = newsroom.run(fan_out, parameters={"short.enabled": "false"})

    assert run.stages.get(step="short").status == "skipped"
    assert run.status == Run.Status.COMPLETED


def test_a_pausing_run_takes_one_stage_at_a_time(newsroom, fan_out):
    run = newsroom.run(fan_out, parameters={"execution.pause_mode": "after_each_stage"})
    calls = [len(newsroom.server.asked)]
    while run.status == Run.Status.PAUSED:
        run = newsroom.resume(run)
        calls.append(len(newsroom.server.asked))

    assert (calls, run.status) == ([1, 2, 3, 4, 5], Run.Status.COMPLETED)


def test_a_failed_branch_does_not_lose_its_sibling(newsroom, fan_out):
    newsroom.model.script("text", ["First.", Say(stop="refusal")])

    run = newsroom.run(fan_out)

    assert run.status == Run.Status.FAILED
    assert newsroom.resume(run).status == Run.Status.COMPLETED
    assert len(newsroom.server.asked) == 6


@pytest.mark.parametrize(
    ("answers", "halt"),
    [(["fine"], ""), (["again", "fine"], ""), (["again"] * 2, Halt.LOOP_LIMIT), (["unsure"], Halt.NO_ROUTE)],
)
def test_fields_of_an_answer_choose_the_edge(newsroom, answers, halt):
    newsroom.model.script("Check", [{"verdict": answer} for answer in answers])

    run = newsroom.run(newsroom.flow(CHOICE, check_json=CHECK))

    assert (steps(run), run.halt_reason) == (["write", "check"] * len(answers), halt)
    if halt:
        assert newsroom.approve(run).status == Run.Status.COMPLETED


def test_a_backward_edge_carries_feedback_and_the_previous_output(newsroom):
    newsroom.model.script("text", ["My first try."])
    newsroom.model.script("Check", [{"verdict": "again"}, {"verdict": "fine"}])

    newsroom.run(newsroom.flow(CHOICE, check_json=CHECK))

    prompt = newsroom.model.asked["Edits"][0].prompt
    assert "My first try." in prompt
    assert '<feedback sender="check">\nverdict: again' in prompt


def test_a_human_step_waits_and_can_send_the_work_back(newsroom):
    flow = newsroom.flow(
        "name: gated\ndeliverable: write.md\nsteps:\n  write: {prompt: work.md}\n  read: {kind: human}"
    )

    run = newsroom.send_back(newsroom.run(flow), "Warmer, please.")

    assert (steps(run), run.halt_reason) == (["write", "read"] * 2, Halt.APPROVAL)
    assert "Warmer, please." in newsroom.server.asked[-1].prompt
    assert newsroom.approve(run).status == Run.Status.COMPLETED


def test_a_run_keeps_the_flow_and_prompts_that_it_started_with(newsroom, fan_out):
    run = newsroom.start(fan_out)
    (newsroom.folder / "work.md").write_text("Something else.")
    newsroom.configure("pipeline.drafting.iterations", "2")

    newsroom.drive(run)

    assert newsroom.server.asked[0].system.startswith("Do the work.")


def test_an_agent_can_search_fetch_and_cite_but_not_choose_an_address(newsroom):
    flow = newsroom.flow(
        "name: tools\ndeliverable: look.md\nsteps:\n"
        "  look: {prompt: work.md, tools: [web_search, fetch_url, search_sources]}"
    )
    fetches = [
        ("fetch_url", {"url": newsroom.web.url + path, "looking_for": "storage"}) for path in ("/report-1", "/leak")
    ]
    turns = [[("web_search", {"query": "storage"})], fetches, [("search_sources", {"query": "winter"})]]
    newsroom.model.script("text", [*(Say(tool_calls=calls) for calls in turns), "Storage pays [S1]."])

    run = newsroom.run(flow)

    _, fetched, refused, passages = newsroom.model.asked["text"][-1].tool_results
    assert "<S1 " in fetched
    assert "Only an address from a search result" in refused
    assert "winter" in passages
    assert "/leak" not in newsroom.web.paths
    assert (run.deliverable().text, newsroom.server.refused) == ("Storage pays [S1].\n", [])


def test_artifacts_never_change_and_a_project_has_one_active_run(newsroom):
    run = newsroom.run(preset="supervised")

    with pytest.raises(TypeError):
        Artifact.objects.first().save()
    run.pk = None
    with pytest.raises(IntegrityError):
        run.save()
