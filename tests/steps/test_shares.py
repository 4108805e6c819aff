import pytest

from pipeline.agents.briefing import Feedback
from pipeline.steps.paragraphs import Paragraphs
from pipeline.steps.writing.shares import shares_of


@pytest.mark.parametrize(
    ("words", "faulted"),
    [
        ([150, 150, 150, 150], [[2], [4], [6], [8]]),
        ([300, 100, 100, 300], [[2], [4, 6], [8]]),
        ([20, 20, 20, 20], [[2, 4], [6, 8]]),
    ],
)
def test_revisers_with_little_to_write_are_merged_unless_that_slows_the_revision(words, faulted):
    text = "\n\n".join(f"## Part\n\n{'word ' * count}" for count in words)

    shares = shares_of(Paragraphs(text), [Feedback("reviewer", "Mend ¶2, ¶4, ¶6 and ¶8.")])

    assert [list(share.faulted) for share in shares] == faulted
    assert [number for share in shares for number in share.paragraphs] == list(range(1, 9))
