import pytest

from pipeline.flows.conditions import Condition
from pipeline.flows.needs import need, needs_sentence


@pytest.mark.parametrize(
    ("conditions", "expected"),
    [
        (["words >= $min_words"], "It needs at least 1,500 words."),
        (
            ["pass_rate >= 0.85", "borrowed == 0"],
            "It needs at least 85% of the claims supported, and quote marks round a source's own words.",
        ),
        (["words <= 800"], "It needs words to be at most 800 (it is 900)."),
        (["ready == true"], "It needs ready to be true (it is unknown)."),
        ([], ""),
    ],
)
def test_a_gate_says_what_it_needs(conditions, expected):
    facts = {"words": 900, "$min_words": 1500}
    assert needs_sentence([need(Condition.parse(each), facts) for each in conditions]) == expected
