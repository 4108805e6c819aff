import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.web.documents import Unreadable, read_document
from pipeline.web.readers.wrapping import unwrap

MEMO = """\
Café prices

The café raised its prices by 14% in March, and señor Müller
didn’t agree with the fee of £5.
"""
OPENING = "The board met on a wet Tuesday and agreed, after a long talk, to"


def read(text, name):
    return read_document(text.encode(), name=name)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("name", ["memo.txt", "memo.md"])
def test_text_reads_the_same_however_it_was_saved(encoding, newline, name):
    document = read_document(MEMO.replace("\n", newline).encode(encoding), name=name)

    assert document.text.split("\n") == [
        "Café prices",
        "The café raised its prices by 14% in March, and señor Müller didn’t agree with the fee of £5.",
    ]
    assert document.main_text == ""


@pytest.mark.parametrize(
    ("text", "encoding"),
    [(MEMO, "cp1252"), ("Plain words. " * 500 + "£5", "cp1252"), ("Привет, мир", "cp1251"), (MEMO, "utf-16-le")],
)
def test_an_encoding_that_nothing_declares_is_refused_and_not_guessed(text, encoding):
    with pytest.raises(Unreadable, match=r"memo\.txt cannot be read: .* again as UTF-8"):
        read_document(text.encode(encoding), name="memo.txt")


def test_the_encoding_that_a_server_declares_is_used():
    document = read_document(MEMO.encode("cp1252"), name="memo", content_type="text/plain; charset=iso-8859-1")

    assert "señor Müller didn’t" in document.text


@pytest.mark.parametrize("name", ["log.txt", "log.md"])
def test_control_characters_and_colour_codes_are_dropped(name):
    assert read("The \x1b[31mﬁnal\x1b[0m\0 ver\xadsion\u202e.\x07", name).text == "The final version."


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ([OPENING, "raise the fee.", "Nobody objected."], [f"{OPENING} raise the fee.", "Nobody objected."]),
        ([OPENING, "Ann Lee's plan."], [f"{OPENING} Ann Lee's plan."]),
        (["Minutes", "=======", OPENING, "wait."], ["Minutes", f"{OPENING} wait."]),
        ([OPENING, "act:", "- sell", "- buy"], [f"{OPENING} act:", "- sell", "- buy"]),
        ([OPENING, "act:", "a) sell;", "b) buy"], [f"{OPENING} act:", "a) sell;", "b) buy"]),
        ([f"{OPENING} section", f"10. {OPENING}", "wait."], [f"{OPENING} section 10. {OPENING} wait."]),
        ([f"{OPENING} a royalty-", "free deal."], [f"{OPENING} a royalty-free deal."]),
        ([f"*  {OPENING}  *", "*  wait.   *", "*********"], [f"{OPENING} wait."]),
        (['1.1. "Fee"', "    means money.", "", OPENING, "wait."], ['1.1. "Fee" means money.', f"{OPENING} wait."]),
        (
            ["この法律は特許を受ける権利について定めるもの", "であり、来年から施行される。"],
            ["この法律は特許を受ける権利について定めるものであり、来年から施行される。"],
        ),
    ],
)
def test_hard_wraps_are_joined(lines, expected):
    assert unwrap("\n".join(lines)) == expected


@pytest.mark.parametrize(
    "lines",
    [
        ["Sales fell by 14% in the north.", "Sales rose by 41% in the south."],
        ["region,first quarter,second quarter", "north,1200,1400", "south,900,950"],
        ["region        first quarter", "north         1200"],
        ["apples", "pears"],
    ],
)
def test_lines_that_were_never_wrapped_stay_apart(lines):
    assert unwrap("\n".join(lines)) == lines


@pytest.mark.parametrize(
    ("name", "text", "title"),
    [
        ("GPL-3", "  PUBLIC LICENCE\n  Version 3, June 2007\n\nAll may copy it.", "PUBLIC LICENCE, Version 3"),
        ("/home/ann/Apache-2.0", "All may copy it.", "Apache-2.0"),
        ("C:\\Users\\Ann\\NOTES.TXT", "It rained.\n\nWe left.", "NOTES"),
        ("memo.txt", "To: All staff\n\nWe moved.", "memo"),
    ],
)
def test_plain_text_is_titled_by_its_heading_or_its_name(name, text, title):
    document = read(text, name)

    assert (document.kind, document.title) == ("text", title)


def test_markdown_is_reduced_to_what_a_reader_sees():
    document = read(
        "---\ntitle: 1984\nauthor: [Ann, Bo]\ndate: 2024-03-05T10:00:00Z\n---\n"
        "# Fees\n\nThey **rose** by [14%](https://example.org/a)\nin `March`.[^n]\n\n<!-- unseen -->\n\n"
        "| Year | Fee |\n|---|---|\n| 2024 | 5 |\n\n- one\n- two\n\n[^n]: Before tax.\n",
        "fees.md",
    )

    assert (document.title, document.author, document.published) == ("1984", "Ann; Bo", "2024-03-05")
    assert document.text == "Fees\nThey rose by 14% in March.[1]\nYear | Fee\n2024 | 5\none\ntwo\nBefore tax."


def test_markdown_between_rules_is_not_taken_for_front_matter():
    document = read("---\n\nFees rose.\n\n---\n\n# Report\n", "a.md")

    assert (document.title, document.text) == ("Report", "Fees rose.\nReport")


@pytest.mark.parametrize(
    ("written", "published"),
    [("March 5, 2024", "2024-03-05"), ("2024/3/5", "2024-03-05"), ("01/02/2024", ""), ("2024-13-45", "")],
)
def test_a_date_is_kept_only_when_it_is_beyond_doubt(written, published):
    assert read(f"---\ndate: {written}\n---\nText.", "a.md").published == published


@settings(deadline=None, database=None, derandomize=True)
@given(st.lists(st.sampled_from([OPENING, "word", "- ", "1. ", "\n", "\n\n", " ", "\t", "*", "権利", "\x0c", "."])))
def test_unwrapping_loses_no_letter(pieces):
    text = "".join(pieces)

    assert list(filter(str.isalnum, "".join(unwrap(text)))) == list(filter(str.isalnum, text))
