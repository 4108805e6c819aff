import pytest

from pipeline.steps.authorship import own_words

AGENTS = "The fleet recieved 40 batteries [S1]. It grew."


@pytest.mark.parametrize(
    ("edited", "own"),
    [
        ("The fleet received 40 batteries [S1]. It grew.", ""),
        ("The fleet recieved 40 batteries [S2]. It grew.", ""),
        ("The fleet recieved 40 batteries. It grew.", ""),
        ("The fleet recieved 41 batteries. It grew.", "The fleet recieved 41 batteries."),
        (f"{AGENTS} I paid $400.", "I paid $400."),
    ],
)
def test_only_what_the_editor_really_said_is_theirs(edited, own):
    assert own_words(edited, AGENTS, [AGENTS]) == own
