"""A schema's refusal names the field as the form does."""

import pytest

from pipeline.actions.breaches import in_words
from pipeline.agents.output import InvalidOutput, validated

OPTION = {"type": "object", "properties": {"pros": {"type": "array", "items": {"type": "string"}, "minItems": 1}}}
SCHEMA = {
    "type": "object",
    "properties": {
        "score": {"type": "number", "maximum": 10},
        "action_plan": {"enum": ["buy", "wait"]},
        "options": {"type": "array", "items": OPTION},
    },
    "required": ["score"],
    "additionalProperties": False,
}


@pytest.mark.parametrize(
    ("data", "said"),
    [
        ({"score": 11}, "“Score” must be at most 10."),
        ({"score": "high", "action_plan": "?"}, "“Score” must be a number. “Action plan” must be one of: buy, wait."),
        ({"extra": 1}, "“Score” is missing. “Extra” does not belong here."),
        ({"score": 1, "options": [{"pros": []}]}, "“Options 1, Pros” must have at least 1 item."),
        ({"score": 1, "options": [{}, {"pros": [7]}]}, "“Options 2, Pros 1” must be text."),
    ],
)
def test_each_breach_is_a_sentence(data, said):
    with pytest.raises(InvalidOutput) as refusal:
        validated(data, SCHEMA)

    assert in_words(refusal.value.breaches) == said
