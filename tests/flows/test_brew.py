import json

import pytest

from pipeline.actions.memory import add_entry
from pipeline.actions.permissions import operator
from pipeline.actions.publishing import publish_run
from pipeline.actions.recipes import recipes
from pipeline.errors import BadInput
from pipeline.models import Run
from pipeline.steps.readable import readable
from tests.support.newsroom import memo, steps

KEYS = {
    "research": "overview key_findings patterns risks next_actions social_post",
    "prompt": "variants comparison best_blend tasting_notes",
    "strategy": "options tradeoffs recommendation action_plan",
    "cleanse": "summary memory_pack open_questions contradictions next_steps reusable_context",
    "critique": "revised_draft diff_summary strengths remaining_risks one_line_pitch",
}
RECIPE = {
    "recipe_name": "Build or buy",
    "reusable_steps": ["List what is given up."],
    "memory_pack": "We chose to buy.",
}
STRATEGY = {
    "options": [{"name": "Buy", "pros": ["Quick"], "cons": ["Dear"]}],
    "tradeoffs": "Time against money.",
    "recommendation": "Buy it.",
    "action_plan": ["Ask for a price."],
}


def keys_of(run, name):
    return " ".join(json.loads(run.project.newest([name]).text))


@pytest.mark.parametrize("offline", [False, True])
@pytest.mark.parametrize("kind", KEYS)
def test_each_type_has_its_own_keys_and_takes_one_call_a_stage(newsroom, kind, offline):
    draft = "My draft, as it stands." if kind == "critique" else ""

    run = newsroom.run("brew", parameters={"type": kind}, draft=draft, offline=offline)

    assert (run.status, steps(run)) == (Run.Status.COMPLETED, ["leaves", "steep", "taste", "pour", "archive"])
    assert [stage.calls.count() for stage in run.own_stages()] == [1, int(kind != "critique"), 1, 1, 1]
    assert (run.deliverable().name, keys_of(run, "pour.json")) == ("pour.json", KEYS[kind])
    assert keys_of(run, "leaves.json") == "framing subtopics assumptions open_questions"
    assert keys_of(run, "taste.json") == "strengths weaknesses missing score"
    assert keys_of(run, "recipe.json") == "recipe_name reusable_steps memory_pack"
    assert bool(newsroom.server.asked) != offline


def test_a_critique_skips_steep_and_works_on_the_draft(newsroom):
    with pytest.raises(BadInput, match="draft of yours"):
        newsroom.start("brew", parameters={"type": "critique"})

    run = newsroom.run("brew", parameters={"type": "Critique"}, draft="My draft, as it stands.")

    assert run.stages.get(step="steep").status == "skipped"
    assert all("My draft, as it stands." in newsroom.model.asked[role][0].prompt for role in ("Taste", "CritiqueBrew"))


def test_the_order_the_cellar_and_the_critic_reach_the_refiner_and_a_low_score_stops_nothing(newsroom):
    add_entry("We sell to hospitals.", "fact", by=operator())
    newsroom.model.script("Taste", [{"strengths": [], "weaknesses": ["Too vague."], "missing": [], "score": 1}])
    order = {"goal": "A {{ board }} paper", "context": "Two staff", "tone": "Blunt"}

    run = newsroom.run("brew", parameters=order, sources=[memo(0)])

    pouring = newsroom.model.asked["ResearchBrew"][1]
    assert run.status == Run.Status.COMPLETED
    assert all(words in pouring.system for words in order.values())
    assert "Too vague." in pouring.prompt
    assert "<S1 " in pouring.prompt
    assert all(asked.system.startswith("<<CELLAR>>") for asked in newsroom.server.asked[:5])
    assert all(name in newsroom.model.asked["Lessons"][0].prompt for name in ("pour.json", "recipe.json"))


def test_invalid_json_gets_one_repair_and_then_the_stage_fails(newsroom):
    newsroom.model.script("Leaves", [{"framing": "Only this."}] * 2)

    run = newsroom.run("brew")

    assert (run.status, steps(run), len(newsroom.server.asked)) == (Run.Status.FAILED, ["leaves"], 2)


def test_a_new_brew_starts_from_a_recipe(newsroom):
    newsroom.model.script("Archive", [RECIPE])
    first = newsroom.run("brew", parameters={"type": "strategy", "goal": "Last year's paper"})
    newsroom.run("brew", offline=True)

    assert [(each.run_id, each.name) for each in recipes()] == [(first.pk, "Build or buy")]
    with pytest.raises(BadInput, match="Build or buy"):
        newsroom.start("brew", recipe="Built or buy")
    with pytest.raises(BadInput, match="takes no recipe"):
        newsroom.start("editorial", recipe="Build or buy")

    second = newsroom.run("brew", brief="A payroll system", recipe="build or buy")

    assert (second.plan.values["type"], second.plan.values["goal"]) == ("strategy", "")
    assert "List what is given up." in newsroom.model.asked["Leaves"][-1].prompt


def test_a_result_reads_as_a_page_and_can_be_published(newsroom):
    newsroom.model.usual["StrategyBrew"] = lambda asked: STRATEGY
    run = newsroom.run("brew", parameters={"type": "strategy"})

    page = readable("pour.json", run.deliverable().text, run.project.title)
    run = newsroom.act(publish_run, run)

    assert page.startswith("# Battery storage\n\n## Options\n\n### Buy\n\n**Pros**\n\n- Quick\n")
    assert "## Action plan\n\n- Ask for a price." in run.publication.markdown


def test_a_part_without_a_name_is_not_shown_as_json():
    options = '{"options": [{"name": "", "pros": ["Quick"]}], "risks": [{"what": "Cost", "signs": ["Late", "Dear"]}]}'

    page = readable("pour.json", options)

    assert "### Unnamed\n\n**Pros**\n\n- Quick\n" in page
    assert "- Cost\n  - Signs: Late; Dear\n" in page
