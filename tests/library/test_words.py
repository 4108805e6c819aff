import pytest

from memory.words import count_words, terms
from pipeline.threads import side_by_side


@pytest.mark.parametrize(
    ("text", "count"),
    [("", 0), ("It's a well-known 3.5% — so—what?", 6), ("日本" * 2000, 2000), ("GPLの特許。", 3), ("Это два", 2)],
)
def test_words_are_counted(text, count):
    assert count_words(text) == count


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("The licences of the patent", "licensed patents"),
        ("organisation colours centre", "organization color centers"),
        ("Québec ﬁles", "quebec file"),
        ("1,234", "１２３４"),
    ],
)
def test_spellings_of_one_word_give_one_term(one, other):
    assert terms(one) == terms(other) != []


def test_a_word_is_found_in_text_without_spaces():
    assert set(terms("特許")) < set(terms("GPLは特許をどう扱うか"))
    assert "gpl" in terms("GPLは特許をどう扱うか")


def test_threads_get_the_same_terms():
    texts = [f"running{chr(97 + number)}ations granted" for number in range(16)]

    assert side_by_side(terms, texts) == [terms(text) for text in texts]
