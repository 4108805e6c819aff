from threading import Barrier

import pytest

from pipeline.actions.flows import save_flow, triggered
from pipeline.actions.permissions import operator
from pipeline.flows.catalog import builtin_flow, load_flow, source_files
from tests.support.model_server import Say
from tests.support.newsroom import memo, steps
from tests.support.staff import edits, paragraphs_of, shown_sentences
from tests.support.topologies import DRAFT, EXAMPLES, check_every_sequence_of_verdicts, reviews, write

FLOW, BRIEF = "content-pipeline", "Why queues deliver twice"
THREE = ["researcher", "writer", "reviewer"]


@pytest.fixture
def model(newsroom):
    newsroom.model.usual["writer"] = write
    return newsroom.model


def example(name):
    flow = load_flow(EXAMPLES / f"{name}.at")
    assert flow.notices == ()
    return flow


def tools(asked):
    return {tool["name"] for tool in asked.body.get("tools", [])}


def test_every_sequence_of_verdicts(newsroom):
    check_every_sequence_of_verdicts(newsroom, builtin_flow(FLOW))


def test_each_agent_has_its_own_prompt_model_tools_and_files(newsroom, model):
    model.script("text", ["# Notes\n\nAcknowledgements get lost."])

    run = newsroom.run(*triggered(f"/write {BRIEF}"))

    [researcher], [writer], [reviewer] = (model.asked[role] for role in ("text", "writer", "reviewer"))
    assert (run.flow, run.status, run.project.brief, run.publication) == (FLOW, "completed", BRIEF, None)
    assert [researcher.model, writer.model, reviewer.model] == [
        run.tiers[tier].partition(":")[2] for tier in ("default", "default", "strong")
    ]
    for name, asked in zip(THREE, (researcher, writer, reviewer), strict=True):
        assert f"You are the {name}" in asked.system
        assert f"<brief>\n{BRIEF}\n</brief>" in asked.prompt
        assert {"read_file", "search_files", "list_files"} <= tools(asked)
        assert ("web_search" in tools(asked)) == (name == "researcher")
        assert "[S3]" in asked.system
    assert "Acknowledgements get lost." in writer.prompt
    assert "Acknowledgements get lost." in reviewer.prompt and "¶2 An answer can be lost." in reviewer.prompt
    assert writer.schema["properties"]["confidence"]["enum"] == ["high", "medium", "low"]
    assert run.stages.get(step="writer").metrics["confidence"] == "high"
    assert run.deliverable().text == DRAFT + "\n"
    assert run.deliverable().reviews.get().verdict == "PASS"


def test_the_researcher_searches_the_web_and_the_projects_own_files(newsroom, model):
    page = newsroom.web.url + newsroom.web.results("battery storage")[0]
    searches = [("web_search", {"query": "battery storage"}), ("search_files", {"words": "zeppelin"})]
    reading = [("fetch_url", {"url": page, "looking_for": "storage"}), ("read_file", {"name": "/etc/hosts", "page": 1})]
    model.script("text", [Say(tool_calls=searches), Say(tool_calls=reading)])

    run = newsroom.run(FLOW, sources=[memo(0, text="The zeppelin carried the batteries north. " * 30)])

    found, grepped, fetched, refused = model.asked["text"][-1].tool_results
    assert page in found and "zeppelin carried" in grepped and "<S2 " in fetched and "localhost" not in refused
    assert "<S2 " in model.asked["writer"][0].prompt
    assert run.status == "completed"


def test_a_review_reaches_whoever_must_act_on_it(newsroom, model):
    model.script("reviewer", reviews(["reject", "revise", "approve"]))

    run = newsroom.run(FLOW)

    researching_again, revising = model.asked["Edits"][0].prompt, model.asked["writer"][2].prompt
    assert "Review 1" in researching_again and "Plain words on the subject." in researching_again
    assert "Review 2" in revising and "An answer can be lost." in revising
    assert "Review 2" in model.asked["reviewer"][2].prompt
    assert run.deliverable().text == DRAFT.replace("An answer", "A reply") + "\n"


def test_after_a_third_revise_an_editor_sends_back_or_approves(newsroom, model):
    model.script("reviewer", reviews(["revise"] * 4))
    run = newsroom.run(FLOW)

    run = newsroom.send_back(run, "Name a real queue.")

    assert (run.status, steps(run).count("writer")) == ("needs_editor", 4)
    assert all("Name a real queue." in model.asked[role][-1].prompt for role in ("writer", "reviewer"))
    assert newsroom.approve(run).status == "completed"


def test_offline_it_builds_a_preview_from_the_sources(newsroom):
    run = newsroom.run(FLOW, offline=True, web=False, sources=[memo(0), memo(1)])

    assert (run.status, steps(run), newsroom.server.asked) == ("completed", THREE, [])
    assert "[S1]" in run.deliverable().text


def test_a_human_gate_waits_and_can_send_the_draft_back(newsroom, model):
    run = newsroom.run(example("human-gate"))
    assert (run.status, run.halt_reason, steps(run)) == ("needs_editor", "approval", [*THREE, "sign-off"])

    run = newsroom.send_back(run, "Shorter, please.")

    assert steps(run)[4:] == ["writer", "reviewer", "sign-off"]
    assert "Shorter, please." in model.asked["Edits"][0].prompt
    assert newsroom.approve(run).status == "completed"


def test_an_added_editor_stands_between_writer_and_reviewer(newsroom, model):
    model.script("text", ["Notes.", DRAFT, "# Twice\n\nReplies get lost."])

    run = newsroom.run(example("style-editor"))

    assert steps(run) == ["researcher", "writer", "style-editor", "reviewer"]
    assert "An answer can be lost." in model.asked["text"][2].prompt and not tools(model.asked["text"][2])
    assert "Replies get lost." in model.asked["reviewer"][0].prompt
    assert (run.status, run.deliverable().name) == ("completed", "edited.md")


def test_two_researchers_work_at_once_and_the_writer_waits_for_both(newsroom, model):
    both = Barrier(2, timeout=20)

    def work(asked):
        if "Write the piece" in asked.system:
            return DRAFT
        both.wait()
        return "From the web." if "web_search" in tools(asked) else "From our files."

    model.usual |= {"text": work, "Edits": lambda asked: edits(("insert_after", 1, "And more."))}
    model.script("reviewer", reviews(["reject", "approve"]))

    run = newsroom.run(example("fan-out"))

    assert (run.status, steps(run)) == ("completed", ["web-researcher", "local-researcher", "writer", "reviewer"] * 2)
    last_draft = model.asked["text"][-1].prompt
    assert "From the web.\n\nAnd more." in last_draft and "From our files.\n\nAnd more." in last_draft


def test_a_budget_stops_the_run_until_it_is_raised(newsroom, model):
    model.script("text", ["A costly note on queues.\n\n" * 400] * 2)
    flow = example("budget")
    assert newsroom.start(flow).budget_usd == 0.5

    run = newsroom.run(flow.model_copy(update={"budget_usd": 0.01}))

    assert (run.status, run.halt_reason, model.asked["reviewer"]) == ("needs_editor", "budget", [])
    assert newsroom.resume(run, budget_usd=2).status == "completed"


def test_a_trigger_starts_the_workspaces_flow(newsroom, model):
    save_flow(source_files(EXAMPLES / "trigger.at"), by=operator())

    run = newsroom.run(*triggered("/Explain  heat pumps"))

    assert (run.flow, run.status, run.project.brief) == ("trigger", "completed", "heat pumps")
    assert "{TOPIC} is given in the brief." in model.asked["text"][1].system
    assert triggered("/explains this") is triggered("explain this") is None


def test_a_citation_gate_bounces_a_false_figure_back_to_the_writer(newsroom, model):
    def draft(asked):
        return f"# Storage\n\n{paragraphs_of(shown_sentences(asked)[:4])}\n\nOutput rose by 98765 percent [S1]."

    model.script("text", ["Notes.", draft])
    model.script("Edits", [edits(("delete", 3, ""))])

    run = newsroom.run(example("citation-gate"), sources=[memo(0)])

    assert steps(run) == ["researcher", "writer", "citation-check", "writer", "citation-check", "reviewer"]
    assert "98765" in model.asked["Edits"][0].prompt.partition("<feedback")[2]
    assert run.status == "completed" and "98765" not in run.deliverable().text
