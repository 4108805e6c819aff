"""Which changes to a page concern a claim."""

import pytest

from pipeline.citations.drift import drift_of
from pipeline.citations.sources import NumberedText
from pipeline.citations.verdicts import Evidence

CLAIM = "Prices of storage fell 14% in Northgate, which the operator called “a lasting shift”."
WAS = "Storage prices in Northgate went down 14% across 30 sites, a lasting shift according to the operator."


def change(now, claim=CLAIM, was=WAS, main=""):
    page = NumberedText("A new title", f"Home\nSale: 50% off\n{now}\nThe weather was mild.", main)
    drift = drift_of(claim, [Evidence(source="S1", number=7, text=was)], page)
    return drift and drift.kind


@pytest.mark.parametrize(
    ("old", "new", "kind"),
    [
        ("", "", None),
        ("14%", "14 per cent", None),
        ("30 sites", "31 sites", None),
        ("Storage prices in Northgate", "In Northgate, storage prices", None),
        ("operator.", "regional operator.", None),
        ("sites, a", "sites. It is a", None),
        ("14%", "41%", "figure"),
        ("14%", "14.4%", "figure"),
        ("14%", "41%, revised from 14%,", "figure"),
        ("lasting", "passing", "quotation"),
        ("went", "never went", "negation"),
        ("Storage", "It is not true that storage", "negation"),
        ("down", "up", "wording"),
        ("Northgate", "Eastfield", "wording"),
        (WAS, "Storage is for sale.", "removed"),
    ],
)
def test_only_a_change_to_the_evidence_counts(old, new, kind):
    assert change(WAS.replace(old, new)) == kind


def test_figures_that_change_places_or_feed_a_sum_count():
    was = "The fleet grew from 120 units to 180 units."

    assert change("The fleet grew from 180 units to 120 units.", "It went from 120 to 180 units.", was) == "figure"
    assert change("The fleet grew from 130 units to 180 units.", "The fleet grew by 50%.", was) == "figure"


def test_old_words_in_a_comment_do_not_hide_a_correction():
    corrected = WAS.replace("14%", "41%")

    assert change(f"{corrected}\n{WAS}", main=corrected) == "figure"
    assert change(WAS, main="The weather was mild.") is None


def test_japanese():
    claim, was = "蓄電池の価格は14%下がった。", "調査によると、蓄電池の価格は昨年14%下落した。"

    assert (change(was, claim, was), change(was.replace("14", "41"), claim, was)) == (None, "figure")
