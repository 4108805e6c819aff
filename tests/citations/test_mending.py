"""Finding one sentence in Markdown, and changing nothing else."""

import pytest

from pipeline.citations.mending import Manuscript
from pipeline.errors import BadInput


def at(text, words, **options):
    manuscript = Manuscript(text, **options)
    return manuscript, [number for number, piece in enumerate(manuscript.pieces) if words in piece.text][-1]


@pytest.mark.parametrize(
    ("before", "sentence", "after"),
    [
        ("Dr. Ito came. ", "It *rose* 4.5% [S1].", " Then it fell."),
        ("It fell. [S2] ", "It rose. [S1]", " Then it fell."),
        ("It rose [S1]. ", "It rose [S2].", ""),
        ("It fell. ", "It rose, [a study](https://a.example/x_(1).html) says ([source](https://b.example)).", " Fine."),
        ("It fell. ", "It rose, [they][r] say.[^1]", " So.[^1]\n\n[r]: https://a.example\n\n[^1]: https://b.example"),
        ("> It fell. ", "It rose\n> again [S1].", " Fine."),
        ("- One\n    - Two\n    - ", "It rose [S1]", "\n- Three"),
        ("| Year | Trend |\n|---|---|\n", "| 2020 | It rose [S1] |", "\n| 2021 | flat |"),
        ("## ", "It rose 40%", "\n\nText."),
        ("It fell. ", "**It rose**, “and then. Some” said `a. B` [S1].", " Fine."),
        ("価格は下がった。", "需要は rose した[S1]。", "以上です。"),
    ],
)
def test_a_sentence_is_found_with_its_markup_and_citations(before, sentence, after):
    manuscript, number = at(f"# Title\n\n{before}{sentence}{after}\n", "rose")

    assert manuscript.written(number) == sentence
    assert manuscript.reworded(number, "New.") == f"# Title\n\n{before}New.{after}\n"


def test_front_matter_and_components_are_left_alone():
    sentence = 'It rose, <a href="https://a.example">they</a> say.'
    text = f"---\ntitle: It rose.\n---\n\n<Note>\n  It fell. {sentence}\n</Note>\n"
    manuscript, number = at(text, "rose", by_anyone=True)

    assert manuscript.written(number) == sentence


@pytest.mark.parametrize("text", ["**It fell. It rose.** Fine.", "[It rose. It fell](https://a.example) a lot."])
def test_a_sentence_that_shares_its_markup_is_refused(text):
    manuscript, number = at(text, "rose")

    assert manuscript.written(number) is None
    with pytest.raises(BadInput, match="in the editor"):
        manuscript.without(number)


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("One. It rose [S1]. Two.\n", "One. Two.\n"),
        ("One. It rose.\n\nTwo.\n", "One.\n\nTwo.\n"),
        ("One.\n\nIt rose.\n\nTwo.\n", "One.\n\nTwo.\n"),
        ("One.\nIt rose.\nTwo.\n", "One.\nTwo.\n"),
        ("- One\n- It rose\n- Two\n", "- One\n- Two\n"),
        ("- It rose.\n  Two.\n", "- Two.\n"),
        ("| A | B |\n|---|---|\n| rose | 1 |\n| fell | 2 |\n", "| A | B |\n|---|---|\n| fell | 2 |\n"),
        ("One. It rose.[^a]\n\n[^a]: https://a.example\n", "One.\n\n"),
    ],
)
def test_a_cut_leaves_no_gap(text, left):
    manuscript, number = at(text, "rose")

    assert manuscript.without(number) == left


@pytest.mark.parametrize(
    ("text", "alone", "cited"),
    [
        ("It rose [S1, S2].", True, "It rose [S9]."),
        ("It rose [S1].", False, "It rose [S1] [S9]."),
        ("It rose ([source](https://a.example)).", True, "It rose [S9]."),
        ("It rose (says [a study](https://a.example)).", True, "It rose (says a study) [S9]."),
        ("She said “it rose a lot.” [S1]", True, "She said “it rose a lot.” [S9]"),
        ("It rose, as `xs[1]` shows.", True, "It rose, as `xs[1]` shows [S9]."),
        ("| A | B |\n|---|---|\n| rose | 1 [S1] |", True, "| A | B |\n|---|---|\n| rose | 1 [S9] |"),
    ],
)
def test_a_new_citation_changes_no_word(text, alone, cited):
    manuscript, number = at(text, "rose")

    assert manuscript.citing(number, "[S9]", alone=alone) == cited
