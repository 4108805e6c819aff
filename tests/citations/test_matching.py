import random

import pytest

from pipeline.citations.matching import judge_by_wording
from tests.citations.desk import source, verdicts

TEXT = """11. Patents.
Each contributor grants you a non-exclusive, worldwide patent license. You may not sublicense the work to others.
A "contributor" is a holder who authorizes use, e.g. under section 7. The grant lasts 3 years and doesn't renew.
No court has so far ruled that the clause is void in law.
この契約は特許の利用を認めない。再配布は自由である。"""
SOURCES = {"S1": source(TEXT, title="GNU General Public License, Version 3")}


@pytest.mark.parametrize(
    "claim",
    [
        "You may not sublicense the work to others [S1].",
        "Each contributor grants you a worldwide patent licence [S1].",
        "The GPL says: “You may not sublicense the work to others.” [S1]",
        "The GPL says: “A “contributor” is a holder who authorizes use, e.g. under section 7.” [S1]",
        "“GNU General Public License, Version 3” adds: “The grant lasts 3 years and doesn’t renew.” [S1]",
        '"Each contributor grants you a … patent license," the GPL says [S1].',
        "According to the GPL, you may not sublicense the work [S1].",
        "The GPL says: “a non-exclusive, worldwide patent license. You may not sublicense the work.” [S1]",
        '> A "contributor" is a holder who authorizes use, e.g. under section 7. The grant lasts 3 years. [S1]',
        "> 11\\. Patents. [S1]",
        "「この契約は特許の利用を認めない。」[S1]",
    ],
)
def test_the_sources_own_words_are_supported(claim):
    assert set(verdicts(claim, judge_by_wording, SOURCES)) == {"supported"}


@pytest.mark.parametrize(
    "claim",
    [
        "You may sublicense the work to others [S1].",
        "Each contributor never grants you a non-exclusive, worldwide patent license [S1].",
        "Each contributor grants you an exclusive, worldwide patent license [S1].",
        "You grant each contributor a non-exclusive, worldwide patent license [S1].",
        "Each contributor denies you a non-exclusive, worldwide patent license [S1].",
        "The GPL says: “sublicense the work to others.” [S1]",
        "The GPL does not say: “Each contributor grants you a non-exclusive, worldwide patent license.” [S1]",
        "The GPL falsely says: “You may not sublicense the work to others.” [S1]",
        "The clause is void in law [S1].",
        "The work [S1].",
        "Each contributor grants patent license [S1].",
        "Contributors hand over their patent rights [S1].",
        "Acme was fined for fraud after a long trial and said “You may not sublicense the work” [S1].",
        "この契約は特許の利用を認め[S1]。",
    ],
)
def test_anything_else_is_not(claim):
    assert verdicts(claim, judge_by_wording, SOURCES) == ["unsupported"]


def test_a_negation_added_or_dropped_is_never_supported():
    chance = random.Random(1)
    vocabulary = ["courts", "grant", "patents", "to", "users", "who", "copy", "software", "under", "terms", "freely"]
    for _ in range(100):
        words = chance.sample(vocabulary, 9)
        at = chance.randrange(1, 9)
        plain = " ".join(words).capitalize() + "."
        negated = " ".join([*words[:at], chance.choice(["not", "never", "don't"]), *words[at:]]).capitalize() + "."
        form = chance.choice(["{} [S1]", "It says: “{}” [S1]", "> {} [S1]"])
        for claim in (plain, negated):
            for text in (plain, negated):
                found = verdicts(form.format(claim), judge_by_wording, {"S1": source(text)})
                assert found == ["supported" if claim == text else "unsupported"], (claim, text)
