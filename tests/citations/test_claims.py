import pytest

from pipeline.citations.claims import find_claims
from pipeline.citations.prose import body_words

A, B = "https://example.org/a", "https://example.org/b"


@pytest.mark.parametrize(
    ("markdown", "expected"),
    [
        ("It fell [S1]. It rose [S2, S3].", [("It fell.", "S1"), ("It rose.", "S2", "S3")]),
        ("It fell. [S1] It rose.[S2]", [("It fell.", "S1"), ("It rose.", "S2")]),
        ("It fell ([S1], [S2]).", [("It fell.", "S1", "S2")]),
        ("売上は減った[S1]。輸出は増えた。[S2]", [("売上は減った。", "S1"), ("輸出は増えた。", "S2")]),
        (f"It fell, [they say]({A}). It rose.", [("It fell, they say.", A), ("It rose.",)]),
        (f"It fell, [they say][r].\n\n[r]: {A}", [("It fell, they say.", A)]),
        (f"It fell [1].\n\n[1]: {A}", [("It fell.", A)]),
        (f"It fell. ([Source]({A}))", [("It fell.", A)]),
        (f"It fell ({A}).", [(f"It fell ({A}).", A)]),
        (f"It fell.[^a]\n\n[^a]: [Report]({A}), [S2]", [("It fell.", A, "S2")]),
        ("It fell.[^a]\n\n[^a]: This is often missed.", [("It fell.",), ("This is often missed.",)]),
        ("It fell.[^a]\n\n[^a]: Smith, J. (2019). Falling.", [("It fell.", "[^a]")]),
        ("It fell.[^gone]", [("It fell.", "[^gone]")]),
        (f"It fell [1-2].\n\n## References\n\n1. One. {A}\n2. [Two]({B})", [("It fell.", A, B)]),
        (f"It fell [2] [5].\n\n[1] One, {A}\n[2] Two, {B}", [("It fell.", B, "[5]")]),
        ("Read `xs[1]` first.\n\n```\nys[2] = 5\n```", [("Read xs[1] first.",)]),
        ("It says “ten fell.[12] Two rose.” [S1]", [("It says “ten fell.[12] Two rose.”", "S1")]),
        ("# Title\n\n- One [S1]\n- Two\n\n1. Three", [("One", "S1"), ("Two",), ("Three",)]),
        ("| Area | Fall |\n|-|-|\n| North | 14% [S1] |", [("North | 14%", "S1")]),
        ("## Sources\n\nOur sources disagree.", [("Our sources disagree.",)]),
    ],
)
def test_claims_and_what_they_cite(markdown, expected):
    assert [(claim.text, *claim.cites) for claim in find_claims(markdown)] == expected


@pytest.mark.parametrize(
    ("markdown", "expected"),
    [
        ("One. Two [S1]. Three. [S2]", [("S2",), (), ()]),
        ("One. Two [S1] and more.", [(), ()]),
        ("One.\n\nTwo [S1].", [(), ()]),
        ("- One\n- Two [S1]", [(), ()]),
        ("It lists these [S1]:\n\n- One\n- Two", [(), ("S1",), ("S1",)]),
        ("> One.\n>\n> Two. [S1]", [("S1",), ()]),
        ("> One.\n>\n> — The director [S1]", [("S1",)]),
        ("> One.\n\n[S1]", [("S1",)]),
        ("| a | b |\n|-|-|\n| One | Two |\n\nSource: [S1]", [("S1",)]),
        ("| a | b [S1] |\n|-|-|\n| One | Two |", [("S1",)]),
    ],
)
def test_what_a_citation_covers(markdown, expected):
    assert [claim.covered_by for claim in find_claims(markdown)] == expected


def test_a_claim_knows_its_line_and_surroundings():
    first, second, row = find_claims("# Title\n\nOne fell. [S1]\nTwo *rose*.\n\n| a | b |\n|-|-|\n| c | d |")

    assert (first.line, second.line, row.line) == (3, 4, 8)
    assert (second.context, second.before, row.before) == ("One fell. Two rose.", "One fell.", "a | b")


def test_only_body_prose_is_counted():
    article = (
        f"# A title\n\nOne two [three]({A}) [S1].\n\n```\ncode\n```\n\n- four `five`\n\n## References\n\n1. Six {B}"
    )

    assert body_words(article) == 4
    assert body_words("これは日本語の文章です。" * 334) >= 1500
