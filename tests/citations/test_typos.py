import pytest

from pipeline.citations.typos import is_typo

SENTENCE = "The firm in Leeds hired 40 people, and its exports increased after the “long cold winter” ended."


@pytest.mark.parametrize(
    ("right", "wrong"),
    [("The", "Teh"), ("increased", "incresed"), ("people,", "poeple"), ("after the", "after the the"),
     ("and its", "andits"), ("its", "it's"), ("ended.", "ended")],
)  # fmt: skip
def test_a_slip_of_the_pen_is_a_typo(right, wrong):
    assert is_typo(SENTENCE.replace(right, wrong), SENTENCE)


@pytest.mark.parametrize(
    ("now", "was"),
    [("increased", "decreased"), ("hired", "fired"), ("exports", "experts"), ("exports", "xports"), ("40", "400"),
     ("40", "-40"), ("Leeds", "Leads"), ("hired", "never hired"), ("cold", "cld"), ("after", "before"),
     ("hired", "nearly hired"), ("ended.", "ended?"), ("firm", "farm")],
)  # fmt: skip
def test_another_word_figure_name_or_quotation_is_not(now, was):
    assert not is_typo(SENTENCE.replace(now, was), SENTENCE)


def test_spelling_is_known_only_in_english():
    assert not is_typo(
        "Die Zahl der Kunden wuchs fast überall schneller.", "Die Zahl der Kunden wuchs fest überall schneller."
    )
