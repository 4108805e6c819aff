import pytest

from pipeline.agents.output import InvalidOutput, read_output

VERDICT = {"enum": ["publish", "revise"]}
REVIEW = {
    "type": "object",
    "properties": {
        "verdict": VERDICT,
        "score": {"type": "number", "minimum": 0, "maximum": 10},
        "note": {"type": "string", "maxLength": 100},
        "earlier": {"type": "array", "items": {"anyOf": [{"$ref": "#/$defs/verdict"}, {"type": "null"}]}},
    },
    "required": ["verdict"],
    "$defs": {"verdict": VERDICT},
}
REVISE = '{"verdict": "revise"}'


@pytest.mark.parametrize(
    "text",
    [
        REVISE,
        f"```json\n{REVISE}\n```",
        f"Here is my review [1]:\n{REVISE}",
        f"{REVISE}\n\nI hope that {{this}} helps.",
        f"{REVISE} Once more: {REVISE}",
        '{"verdict": "REVISE"}',
    ],
)
def test_what_has_one_reading_is_read(text):
    assert read_output(text, REVIEW) == {"verdict": "revise"}


def test_case_is_mended_at_any_depth_and_only_in_enums():
    text = '{"verdict": "Publish", "note": "Publish\n```{}```", "earlier": [null, "Revise"]}'
    assert read_output(text, REVIEW) == {"verdict": "publish", "note": "Publish\n```{}```", "earlier": [None, "revise"]}


def test_values_other_than_objects():
    assert read_output("```\n[1, 2]\n```", {"type": "array"}) == [1, 2]
    assert read_output('"Revise"', VERDICT) == "revise"
    with pytest.raises(InvalidOutput):
        read_output('"Us"', {"enum": ["US", "us"]})


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("Do not PUBLISH.", "no JSON"),
        ("{}", "'verdict' is a required property"),
        ('{"verdict": "do not publish"}', r"\$.verdict"),
        ('{"verdict": "revise", "note": "\\d"}', "not valid JSON"),
        ('{"earlier": [{"verdict": "publish"}], "verdict": "rev', "not valid JSON"),
        (f'{{"verdict": "publish"}} On second thought: {REVISE}', "more than one"),
        ('{"verdict": "revise", "score": 11}', r"\$.score: 11 is greater"),
        ('{"verdict": "revise", "score": NaN}', "NaN"),
        ('{"verdict": "revise", "note": "\\ud83d"}', "Unicode"),
        ('{"verdict": "revise", "earlier": [3]}', r"earlier\[0\]: 3 is not one of"),
        (f'{{"verdict": "revise", "note": "{"a" * 500}"}}', r"^\$.note: the value is too long \(maxLength is 100\)$"),
    ],
)
def test_the_rest_is_refused_with_a_reason(text, problem):
    with pytest.raises(InvalidOutput, match=problem):
        read_output(text, REVIEW)
