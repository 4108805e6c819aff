import pytest

from pipeline.flows.catalog import builtin_flow
from pipeline.flows.stops import stop_message

AUDIT = {"claims": 9, "pass_rate": 0.849, "contradicted": 1, "unretrieved": 0, "unconfirmed": 2, "borrowed": 0}


@pytest.mark.parametrize(
    ("step", "facts", "summary", "expected"),
    [
        (
            "ideation",
            {"has_topic": True, "sources": 0},
            "0 distinct sources. 2 searches failed: no answer.",
            "it found no sources and needs at least 3. 2 searches failed: no answer.",
        ),
        (
            "citation_audit",
            AUDIT,
            "7 of 9 claims supported (85%); 1 contradicted.",
            "84.9% of the claims are supported and 85% must be, 1 claim is contradicted by its source, "
            "and 2 claims have an unconfirmed figure or quotation.",
        ),
        ("peer_review", {"score": 5.5}, "Score: 5.5. Thin.", "the score is 5.5 and must be at least 6. Thin."),
        ("formatting", {"valid": False}, "Line 3 is broken.", "it needs valid MDX. Line 3 is broken."),
    ],
)
def test_a_stop_gives_each_figure_once_and_keeps_what_else_was_said(step, facts, summary, expected):
    flow = builtin_flow("research-blog")
    message = stop_message(flow.step(step), {**facts, **flow.parameter_facts}, summary)
    assert message.partition(" stopped the run because ")[2] == expected
