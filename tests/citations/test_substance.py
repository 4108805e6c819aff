import pytest

from pipeline.citations.substance import changes_of_substance

OLD = """# Storage

Exports fell 14% in 2023 [S1]. The plant did not reopen, said Siemens [S2].

Prices went from 10 to 20 dollars. The owner said “we will build it again next year”.
"""


@pytest.mark.parametrize(
    ("old", "new", "kind", "line"),
    [
        ("14%", "41%", "figure", 3),
        ("14%", "over 14%", "figure", 3),
        ("from 10 to 20", "from 20 to 10", "figure", 5),
        ("Siemens", "Alstom", "name", 3),
        ("did not reopen", "did reopen", "negation", 3),
        ("[S2]", "[S3]", "citation", 3),
        ("build it again", "build it anew", "quotation", 5),
    ],
)
def test_a_change_of_substance_is_named_with_its_sentences(old, new, kind, line):
    (change,) = changes_of_substance(OLD, OLD.replace(old, new))

    assert (change.kind, change.line) == (kind, line)
    assert change.before != change.after or kind == "citation"
    assert str(change).startswith(f"Line {line}, {kind}: ")


def test_moving_joining_and_rewording_change_nothing():
    new = """# Storage

Prices climbed from 10 to 20 dollars, and the owner said “we will build it again next year”.

In 2023, exports dropped by fourteen per cent [S1]. Siemens said that the plant never reopened [S2].
"""
    assert changes_of_substance(OLD, new) == []


def test_a_cut_or_added_sentence_shows_what_went_or_came_with_it():
    cut = changes_of_substance(OLD, OLD.replace("Prices went from 10 to 20 dollars. ", ""))
    added = changes_of_substance(OLD, f"{OLD}\nIt employs 300 people.\n")

    assert "Line 3, figure: 10, 20 was dropped. Cut: “Prices went from 10 to 20 dollars.”" in map(str, cut)
    assert [(change.kind, change.before, change.gained, change.line) for change in added] == [
        ("figure", "", ("300",), 7)
    ]


@pytest.mark.parametrize("opening", ["Taken together,", "Given that,", "Perhaps"])
def test_a_common_opening_is_no_name(opening):
    assert changes_of_substance("The plant was a success.", f"{opening} the plant was a success.") == []
