import pytest

from publishing.errors import BadArticle
from publishing.markdown import parse, plain_text, split_title


def nodes(text, kind, **options):
    return [node for node in parse(text, **options).walk() if node.type == kind]


@pytest.mark.parametrize("written", ["[S1, S22]", "[S1; S22]", "[S1][S22]", "[S1,S22][S1]"])
def test_a_run_of_ids_is_one_citation(written):
    [citation] = nodes(f"It fell {written}.", "citation")
    assert (citation.meta["ids"], citation.content) == (["S1", "S22"], written)


@pytest.mark.parametrize("text", ["`[S1]`", "    [S1]", "[S1](https://example.com)", r"\[S1]", "[S]", "[S1 bus]"])
def test_what_only_looks_like_a_citation(text):
    assert not nodes(text, "citation")


def test_citations_and_links_can_touch():
    text = "[S1][S2](/a) and [a study [S3]](/b)"
    assert [node.content for node in nodes(text, "citation")] == ["[S1]", "[S3]"]
    assert [node.attrs["href"] for node in nodes(text, "link")] == ["/a", "/b"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("It *fell* [S1], then\nrose[^1].\n\n[^1]: A note.", "It fell, then rose.\nA note."),
        ("a<BR/>b<!-- gone --> c", "a b c"),
        ("<!-- gone\n\nstill gone -->\n\nkept", "kept"),
        ("<!-- gone --> kept <!-- gone -->", "kept"),
        ("<!-- never closed", "<!-- never closed"),
        ("| a | b |\n|-|-|\n| one | two | three |", "a\nb\none\ntwo | three"),
        ("| a | b |\n|-|-|\n| `x|y` | either |", "a\nb\nx|y\neither"),
        ("[^1]: unused\n\n[^2]: itself[^2]\n\n[^2]: twice", "unused\nitself\ntwice"),
        ("[Update]: cancelled.\n\n[注]: 这是说明。", "[Update]: cancelled.\n[注]: 这是说明。"),
        ("[a page][1]\n\n[1]: page.html", "a page"),
        (">" * 40 + " deep", "deep"),
    ],
)
def test_plain_text(text, words):
    assert plain_text(parse(text)) == words


@pytest.mark.parametrize("text", [">" * 500 + " a", "- " * 500 + "a", "*" * 3000 + "a" + "*" * 3000, "[^a]: " * 500])
def test_nesting_past_the_limit_is_refused(text):
    with pytest.raises(BadArticle, match="Line 3 nests"):
        parse(f"Fine.\n\n{text}")


def test_blocks_keep_their_lines():
    text = "<!-- a\n\nb -->\r\n\r\nOne[^n]\n\n[^n]: Note\n\nTwo\nlines"
    assert [node.map for node in nodes(text, "paragraph")] == [(4, 5), (6, 7), (8, 10)]


def test_math_is_read_only_on_request_and_prices_never():
    text = "From $5 to $50.\n\nHere $x^2$ grows."
    assert not nodes(text, "math_inline")
    assert [node.content for node in nodes(text, "math_inline", math=True)] == ["x^2"]


@pytest.mark.parametrize(
    ("text", "title", "rest"),
    [
        ("# A *b* `c` [S1]\r\n\r\nBody \r\n", "A b c", "\r\nBody \r\n"),
        ("\ufeff\n# A\u2028B\nBody", "A\u2028B", "Body"),
        ("Title\n===\nBody", "Title", "Body"),
        ("[a]: /a\n# Title\n[a]", "Title", "[a]: /a\n[a]"),
        ("## Section\nBody", "", "## Section\nBody"),
        ("Body\n\n# Late", "", "Body\n\n# Late"),
        ("", "", ""),
    ],
)
def test_split_title(text, title, rest):
    assert split_title(text) == (title, rest)


def test_a_text_is_parsed_once_however_the_default_is_asked_for():
    assert parse("It costs $1+1$.") is parse("It costs $1+1$.", math=False)
    assert parse("It costs $1+1$.") is not parse("It costs $1+1$.", math=True)
