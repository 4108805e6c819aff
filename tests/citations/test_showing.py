from pipeline.citations.sources import NumberedText
from pipeline.reports.context import among_neighbours
from pipeline.reports.marking import Marker, with_marks


def test_evidence_stands_among_its_neighbours_in_unbroken_passages():
    snapshot = NumberedText("Title", "\n".join(f"Line {number}." for number in range(1, 12)))

    passages = among_neighbours(snapshot, {1, 3, 11, 99}, reach=1)

    assert [[each.number for each in passage] for passage in passages] == [[1, 2, 3, 4], [10, 11]]
    assert [each.text for passage in passages for each in passage if each.is_evidence] == [
        "Line 1.",
        "Line 3.",
        "Line 11.",
    ]


def test_a_claim_is_marked_across_tags_and_its_badge_follows_its_citation():
    html = '<p>It <em>fell</em> [2] by 4% &amp; more [1]. See <a href="/x">this now</a>. Calm.</p>'
    markers = [
        Marker("It fell by 4% & more.", "<mark>", "(A)"),
        Marker("See this", "<mark>", "(B)"),
        Marker("Gone", "", "(C)"),
    ]

    marked = with_marks(html, markers)

    assert marked.startswith("<p><mark>It </mark><em><mark>fell</mark></em><mark> [2] by 4% &amp; more [1].</mark>(A) ")
    assert marked.endswith("<mark>this now</mark></a><mark>.</mark>(B) Calm.</p>(C)")
