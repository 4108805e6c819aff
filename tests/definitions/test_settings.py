import pytest

from pipeline.errors import BadInput
from pipeline.flows.catalog import builtin_flow
from pipeline.flows.conditions import Condition
from pipeline.flows.configuration import configured, parse_config
from pipeline.flows.overrides import apply
from pipeline.flows.program import parse_program

FLOW = builtin_flow("research-blog")


@pytest.mark.parametrize(
    ("text", "holds"),
    [
        ("score >= 6", True),
        ("score > $mark", False),
        ("verdict != revise", True),
        ('verdict == "fine"', True),
        ("verdict > 3", False),
        ("done == true", True),
        ("unmeasured != 1", False),
    ],
)
def test_conditions(text, holds):
    assert Condition.parse(text).holds({"score": 6.0, "$mark": 6, "verdict": "fine", "done": True}) == holds


def test_settings_apply_in_the_order_flow_workspace_preset_project():
    config = parse_config(
        "parameters: {min_words: 1, min_score: 1, min_sources: 1}\n"
        "presets:\n  mine: {overrides: {min_score: 2, min_sources: 2}}",
        "config.yaml",
        [FLOW],
    )

    values = configured(FLOW, config, {}, "mine", {"min_sources": "4"}).values

    assert [values[name] for name in ("min_pass_rate", "min_words", "min_score", "min_sources")] == [0.85, 1, 2, 4]


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        ("min_pass_rate", "85", "the most is 1"),
        ("min_pass_rate", "nan", "the least is 0"),
        ("min_words", "lots", "min_words cannot be 'lots'"),
        ("drafting", "hole", "Did you mean 'whole'?"),
        ("pipeline.drafting.enabled", "false", "drafting is a core step"),
        ("ideation.iterations", "0", "ideation.iterations cannot be '0'"),
    ],
)
def test_a_bad_setting_is_named(key, value, message):
    with pytest.raises(BadInput) as raised:
        apply(FLOW, {key: value})

    assert message in str(raised.value)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("budget:\n  run: lots", "config.yaml:2: budget.run"),
        (
            "pipeline:\n  peer_review:\n    enbled: false",
            "config.yaml:3: No flow has the setting 'pipeline.peer_review.enbled'",
        ),
        ("a: &a [*a]", "nested or repeated too many times"),
    ],
)
def test_a_bad_configuration_is_named_with_its_line(text, message):
    with pytest.raises(BadInput, match=message):
        parse_config(text, "config.yaml", [FLOW])


def test_a_program_has_typed_settings_priorities_and_constraints():
    text = (
        "---\nthresholds:\n  min_words: 900\nsources:\n  block: [https://Example.com/news]\n---\n"
        "## Tier 1\n- Budget constraints in cities\n"
        "## Constraints for all agents\nBe brief.\n### Tone\nDry.\n## Tier 2\n- Tides"
    )

    program = parse_program(text, "program.md", [FLOW])

    assert (program.thresholds, program.sources.block) == ({"min_words": 900}, ("example.com",))
    assert program.constraints == "Be brief.\n### Tone\nDry."
    assert program.priorities == "## Tier 1\n- Budget constraints in cities\n## Tier 2\n- Tides"


def test_a_bad_threshold_is_named_with_its_line():
    with pytest.raises(BadInput, match=r"program\.md:3: min_score cannot be 60"):
        parse_program("---\nthresholds:\n  min_score: 60\n---\n", "program.md", [FLOW])
