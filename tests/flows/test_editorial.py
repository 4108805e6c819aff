"""The ten stages, their settings, and what reaches each agent."""

import json
import threading

import pytest

from memory.models import Note
from pipeline.actions.controls import execute_all, retry_stage
from pipeline.actions.editing import lock_paragraph
from pipeline.actions.exporting import exported_files
from pipeline.actions.memory import add_entry, add_note
from pipeline.actions.permissions import operator
from pipeline.actions.workspace import save_configuration
from pipeline.errors import BadInput
from pipeline.flows.flow import PauseMode
from pipeline.models import Run
from tests.support.model_server import Say
from tests.support.newsroom import memo
from tests.support.staff import edits

FILES = {
    "topic_refinement": "topic_brief.md",
    "research": "research_notes.md",
    "outline": "outline.md",
    "first_draft": "draft_v1.md",
    "content_review": "content_review.md",
    "fact_check": "fact_check.md",
    "style_review": "style_review.md",
    "revision": "draft_v2.md",
    "final_polish": "final.md",
    "consistency_check": "consistency_report.md",
}
READS = {
    "topic_refinement": [],
    "research": ["topic_brief.md"],
    "outline": ["topic_brief.md", "research_notes.md"],
    "first_draft": ["topic_brief.md", "outline.md", "research_notes.md"],
    "content_review": ["draft_v1.md", "topic_brief.md"],
    "fact_check": ["draft_v1.md", "research_notes.md"],
    "style_review": ["draft_v1.md"],
    "revision": ["draft_v1.md", "content_review.md", "fact_check.md", "style_review.md", "topic_brief.md"],
    "final_polish": ["draft_v2.md"],
    "consistency_check": ["final.md", "topic_brief.md"],
}
OWN_DRAFT = "---\ntitle: My week with a battery\n---\nI did not expect to like it.\n\nIt hums at night.\n"


def write(newsroom, **details):
    usual = {"pause_mode": PauseMode.NONE, "web": False, "sources": [memo(0)]}
    return newsroom.run("editorial", **usual | details)


def done(run):
    return [stage.step for stage in run.own_stages().filter(status="done")]


def read_by(run, step):
    names = dict(run.project.artifacts.values_list("pk", "name"))
    return [names[pk] for pk in run.stages.get(step=step).inputs["artifacts"]]


def text_of(run, name):
    return run.project.newest([name]).text


def test_ten_stages_each_read_their_inputs_and_leave_their_file(newsroom):
    newsroom.model.script("Lessons", [{"entries": [], "topic": "Storage", "summary": "We argued that timing pays."}])

    run = write(newsroom, web=True, sources=[])

    assert (run.status, done(run)) == (Run.Status.COMPLETED, list(FILES))
    assert {step: read_by(run, step) for step in FILES} == READS
    assert all(run.project.artifacts.filter(name=name, stage__step=step) for step, name in FILES.items())
    assert run.project.sources.count() >= 3
    assert run.deliverable().name == "final.md"
    assert (run.publication, newsroom.posts) == (None, [])
    assert "timing pays" in Note.objects.get(title__startswith="Storage", status="proposed").text

    files = exported_files(run)
    assert {"brief.md", *FILES.values()} <= set(files)
    status = json.loads(files["status.json"])
    assert (status["status"], [stage["step"] for stage in status["stages"]]) == ("completed", list(FILES))


def test_voice_cellar_and_language_reach_those_who_need_them(newsroom):
    add_note("voice", "Dry and exact.", by=operator())
    add_entry("Our readers are grid planners.", "fact", by=operator())

    run = write(newsroom, brief="Warum Speicher sich lohnen")

    for stage in run.own_stages().exclude(step="fact_check"):
        for call in stage.calls.filter(kind="model"):
            request = call.asked()
            assert request["system"].startswith("<<CELLAR>>")
            assert "language of the brief" in request["system"]
            assert "Warum Speicher" in request["turns"][0]["text"]
            assert ("Dry and exact." in request["system"]) == (
                stage.step != "content_review" and call.task != "queries"
            )
    assert all("grid planners" not in asked.system for asked in newsroom.model.asked["Verdicts"])


def test_with_no_search_research_uses_topic_memory_and_says_so(newsroom):
    add_note("topic", "Battery storage earns most in winter.", title="Battery storage", by=operator())
    newsroom.model.script(
        "notes", [Say(tool_calls=[("search_topics", {"query": "battery winter"})]), "Winter matters."]
    )

    run = write(newsroom, sources=[])

    first, second = newsroom.model.asked["notes"]
    assert "earns most in winter" in first.prompt
    assert "earns most in winter" in second.tool_results[0]
    assert "web_search" not in [tool["name"] for tool in first.body["tools"]]
    assert text_of(run, "research_notes.md").startswith("The web was not searched.")


def test_agents_can_read_the_projects_files_and_measure_them(newsroom):
    measure = Say(tool_calls=[("text_statistics", {"name": "draft_v1.md"})])
    read = Say(tool_calls=[("read_file", {"name": name, "page": 1}) for name in ("outline.md", "/etc/passwd")])
    newsroom.model.script("Findings", [measure])
    newsroom.model.script("Edits", [read])

    write(newsroom)

    assert json.loads(newsroom.model.asked["Findings"][1].tool_results[0])["sentences"] == 9
    outline, refusal = newsroom.model.asked["Edits"][1].tool_results
    assert "The evening peak." in outline
    assert refusal.startswith("The project has no")


@pytest.mark.parametrize(
    ("details", "left_out", "deliverable"),
    [
        ({"preset": "minimal"}, set(FILES) - {"topic_refinement", "first_draft"}, "draft_v1.md"),
        ({"preset": "quick_draft"}, {"fact_check", "consistency_check"}, "final.md"),
        ({"preset": "fiction"}, {"fact_check"}, "final.md"),
        ({"parameters": {"final_polish.enabled": "false"}}, {"final_polish"}, "draft_v2.md"),
        ({"parameters": {"revision.enabled": "false"}}, {"revision"}, "final.md"),
    ],
)
def test_stages_can_be_left_out_and_inputs_fall_back(newsroom, details, left_out, deliverable):
    run = write(newsroom, **details)

    assert done(run) == [step for step in FILES if step not in left_out]
    assert run.deliverable().name == deliverable
    assert all(not stage.calls.exists() for stage in run.stages.filter(step__in=left_out))
    if "consistency_check" not in left_out:
        assert read_by(run, "consistency_check")[0] == deliverable


def test_each_pass_sees_the_last_and_may_say_that_it_is_finished(newsroom):
    newsroom.model.script("Edits", [edits(), edits(), edits(("replace", 2, "It is all timing.")), edits()])
    better = {"summary": "On second thoughts.", "what_works": [], "findings": []}
    newsroom.model.usual["Improvement"] = lambda asked: {
        "improved": better if "what_works" in str(asked.schema) else None
    }

    run = write(newsroom, preset="thorough")

    passes = dict(run.own_stages().values_list("step", "iterations"))
    assert (passes["topic_refinement"], passes["first_draft"], passes["style_review"]) == (2, 3, 2)
    assert "It is all timing." in newsroom.model.asked["Edits"][3].prompt
    assert run.project.artifacts.filter(name="draft_v1.md").count() == 2
    assert "On second thoughts." in text_of(run, "content_review.md")


def test_the_workspaces_configuration_and_its_own_presets_apply(newsroom):
    config = """
    pipeline:
      fact_check: {enabled: false}
      first_draft: {provider: strong}
    execution: {pause_mode: none}
    memory: {max_identity_tokens: 1000, max_topic_tokens: 1500, topic_summarize_threshold: 4000}
    presets:
      lean:
        description: No outline.
        overrides: {pipeline: {outline: {enabled: false}}}
    """
    save_configuration(config, "config.yaml", by=operator())

    run = newsroom.run("editorial", preset="lean", web=False)

    assert set(FILES) - set(done(run)) == {"fact_check", "outline"}
    assert newsroom.model.asked["first_draft"][0].model in run.tiers["strong"]
    assert newsroom.model.asked["topic_brief"][0].model in run.tiers["default"]


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ("pipeline:\n  first_draft:\n    enabled: false", "config.yaml:3: first_draft is a core step"),
        ("pipeline:\n  fact_chek:\n    enabled: false", "config.yaml:3: .*fact_check.enabled"),
        ("execution:\n  pause_mode: never", "config.yaml:2: execution.pause_mode"),
        ("presets:\n  a:\n    overrides:\n      research: {iterations: 0}", "config.yaml:4: research.iterations"),
        ("schedule: {flow: editorial}", "must be able to choose its own topic"),
    ],
)
def test_a_bad_configuration_is_refused_by_line(db, config, message):
    with pytest.raises(BadInput, match=message):
        save_configuration(config, "config.yaml", by=operator())


def test_the_authors_own_draft_starts_at_the_reviews(newsroom):
    run = write(newsroom, brief="", draft=OWN_DRAFT)

    assert done(run) == list(FILES)[4:]
    assert run.project.title == "My week with a battery"
    assert text_of(run, "final.md").startswith("# My week with a battery\n\nI did not expect to like it.")


def test_the_three_reviews_overlap_and_their_findings_reach_the_reviser(newsroom):
    both = threading.Barrier(2, timeout=20)

    def review(problem, **more):
        finding = {"problem": problem, "repair": "Mend it.", "paragraph": 2}
        return lambda asked: (
            both.wait(),
            {"summary": "Read.", "findings": [finding | more.get("each", {})]} | more.get("all", {}),
        )[1]

    newsroom.model.script("ContentReview", [review("No objection.", each={"about": "missing"}, all={"what_works": []})])
    newsroom.model.script("Findings", [review("Too breezy.")])

    run = write(newsroom)

    revising = newsroom.model.asked["Edits"][0].prompt
    assert all(words in revising for words in ("¶2: No objection.", "¶2: Too breezy.", "claims supported"))
    assert run.stages.get(step="content_review").reviews.get().artifact.name == "draft_v1.md"


def test_a_polish_that_changes_substance_is_shown(newsroom):
    newsroom.model.script("Edits", [edits(), edits(("replace", 2, "I did expect to like it."))])

    run = write(newsroom, draft=OWN_DRAFT)

    assert "1 change of substance" in run.stages.get(step="final_polish").message
    assert "I did expect to like it." in text_of(run, "final_polish_changes.md")


def test_no_agent_can_change_a_locked_paragraph_not_even_on_a_retry(newsroom):
    newsroom.model.usual["Edits"] = lambda asked: edits(("replace", 2, "Rewritten."), ("insert_after", 2, "Added."))
    run = write(newsroom, parameters={"first_draft.pause_after": "true"})
    lock_paragraph(run.pk, "draft_v1.md", 2, version=1, by=operator())

    run = newsroom.act(execute_all, newsroom.act(retry_stage, run))

    assert "It comes down to timing.\n\nAdded." in text_of(run, "final.md")
    assert "Rewritten." not in text_of(run, "final.md")
    assert "locked ¶2" in newsroom.model.asked["Edits"][0].prompt


def test_a_banned_phrase_is_sent_back_to_be_mended(newsroom):
    newsroom.model.script("first_draft", ["# Storage\n\nIt is a testament to timing.\n"])
    newsroom.model.script("Edits", [edits(("replace", 2, "It shows what timing is worth."))])

    run = write(newsroom, preset="minimal")

    assert "testament" in newsroom.model.asked["Edits"][0].prompt.partition("style breaches")[2]
    assert text_of(run, "draft_v1.md") == "# Storage\n\nIt shows what timing is worth.\n"


def test_offline_it_quotes_the_sources(newsroom):
    run = write(newsroom, offline=True)

    assert (run.status, newsroom.server.asked) == (Run.Status.COMPLETED, [])
    assert "[S1]" in text_of(run, "final.md")
