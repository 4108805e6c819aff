import pytest

from pipeline.agents.briefing import Feedback
from pipeline.steps.paragraphs import Paragraphs
from pipeline.steps.writing.shares import Share, shares_of


@pytest.mark.parametrize(
    ("words", "faulted"),
    [
        ([150, 150, 150, 150], [[2], [4], [6], [8]]),
        ([300, 100, 100, 300], [[2], [4, 6], [8]]),
        ([100, 300, 300, 100], [[2, 8], [4], [6]]),
        ([20, 20, 20, 20], [[2, 4], [6, 8]]),
    ],
)
def test_revisers_with_little_to_write_are_merged_unless_that_slows_the_revision(words, faulted):
    text = "\n\n".join(f"## Part\n\n{'word ' * count}" for count in words)

    shares = shares_of(Paragraphs(text), [Feedback("reviewer", "Mend ¶2, ¶4, ¶6 and ¶8.")])

    assert [list(share.faulted) for share in shares] == faulted
    assert sorted(number for share in shares for number in share.paragraphs) == list(range(1, 9))


def test_a_share_names_each_stretch_that_it_holds():
    assert str(Share([1, 2, 3, 4, 7, 9, 10], faulted=[2, 7, 9])) == "¶1 to ¶4 and ¶7 to ¶7 and ¶9 to ¶10"
