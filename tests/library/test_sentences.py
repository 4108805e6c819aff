import random

import pytest

from pipeline.library.sentences import quotation_spans, split_sentences


@pytest.mark.parametrize(
    "sentences",
    [
        ["It fell 3.5%.", "Why?", "Nobody knows!"],
        ["Dr. Lee met J. R. R. Tolkien and A. A. Milne on Jan. 5.", "They talked."],
        ["The U.S. Senate met, e.g. Smith et al. (2019), in Brown v. Board.", "See Fig. 3."],
        ["She moved to the U.S.", "The move was hard."],
        ["Acme Inc. sued.", "The answer was no.", "Then it settled in 2019.", "2020 was calm."],
        ["11. Patents.", "A patent is granted under section 2.1.", "It lasts."],
        ["He said, “Go. Now.”", '"Why?" she asked.', "He left."],
        ["It fell.[12]", "iPhones sold (mostly).", "See example.com/a.b today."],
        ['A 5" nail is long.', "The students' nails aren't."],
    ],
)
def test_sentences_are_found(sentences):
    assert split_sentences(" ".join(sentences)) == sentences


def test_chinese_and_japanese_need_no_spaces():
    sentences = ["売上は3.5%減った。", "彼は「行く。今すぐ！」と言った。", "为什么？", "不知道。"]

    assert split_sentences("".join(sentences)) == sentences


def test_a_line_break_ends_a_sentence():
    assert split_sentences("A heading\n\n  Its text.\r\n") == ["A heading", "Its text."]


@pytest.mark.parametrize("unit", ["word ", "あ", "“Go on. ", "."])
def test_no_sentence_is_too_long_to_show(unit):
    assert max(map(len, split_sentences(unit * 5000 + "”"))) <= 1500


def test_only_the_outermost_closed_quotations_count():
    text = """It's “a "b" c” and 'd e' in the '80s, but “f"""

    assert [text[start:end] for start, end in quotation_spans(text)] == ['“a "b" c”', "'d e'"]


def test_nothing_is_lost_or_changed():
    chance = random.Random(1)
    pieces = ["Dr", "a", "B", "3", ".", ". ", "?", " ", "\n", '"', "“", "”", "'", "。", "「", "」", "…", ")", "[1]"]
    for _ in range(500):
        text = "".join(chance.choices(pieces, k=30))
        sentences = split_sentences(text)

        assert "".join("".join(sentences).split()) == "".join(text.split())
        assert all(sentence and sentence in text for sentence in sentences)
