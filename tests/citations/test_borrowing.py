import pytest

from tests.citations.desk import check, source

COPIED = "the committee found that cheap storage lets small towns keep their clinics running through winter blackouts"
NAME = "the Office for the Coordination of Humanitarian Affairs and the International Committee of the Red Cross"
TITLE = "Why cheap storage will change how small towns plan, build and pay for their power lines"
STOCK = "it is not at all clear that this is what they would have had to do"
JAPANESE = "委員会は安価な蓄電池によって小さな町でも冬の停電の間に診療所を動かし続けられると結論づけた"
SOURCES = {
    "S1": source(f"In the end {COPIED}.\nFunds came from {NAME} last year.\nAnd {STOCK}.\n{JAPANESE}。", "S1", TITLE),
    "S2": source("Exports rose.", "S2"),
}


def borrowed(markdown):
    return [(each.source, each.words) for claim in check(markdown, sources=SOURCES).claims for each in claim.borrowed]


def test_a_long_run_is_flagged_with_its_words_and_source_whatever_it_cites():
    assert borrowed(f"Remarkably, {COPIED} [S2].") == [("S1", COPIED)]
    assert borrowed(f"Remarkably, *{COPIED.replace('small ', 'small* ')}.") == [("S1", COPIED)]
    assert borrowed(f"報告によれば、{JAPANESE}[S1]。") == [("S1", JAPANESE)]
    assert check(f"Remarkably, {COPIED} [S1].", sources=SOURCES).facts()["borrowed"] == 1


def test_a_full_stop_does_not_hide_a_run():
    assert len(borrowed(f"So {COPIED.replace(' keep', '. Keep')} [S1].")) == 2


@pytest.mark.parametrize(
    "markdown",
    [
        f"It says “{COPIED}” [S1].",
        f"> {COPIED} [S1]",
        f"報告は「{JAPANESE}」と述べる[S1]。",
        f"Money came from {NAME} last year [S1].",
        f"Read {TITLE.lower()} for more [S1].",
        f"Still, {STOCK}.",
        "The committee found that cheap storage lets small towns stay lit [S1].",
    ],
)
def test_quotations_names_titles_and_stock_phrases_are_not_borrowed(markdown):
    assert borrowed(markdown) == []
