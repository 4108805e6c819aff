import pytest

from publishing import escaping
from publishing.article import Article, Reference
from publishing.errors import BadArticle
from publishing.mdx import article_body, correction_notices, front_matter, verify_inert

SOURCES = {
    "S1": Reference(title="Memo"),
    "S2": Reference(title="Rain", url="https://example.com/rain", publisher="Met Office", published="2024"),
    "S3": Reference(title="Never cited"),
}


def body(text, **fields):
    return article_body(Article(title="T", body=text, **fields))


def test_sources_are_numbered_by_first_use_and_only_those_cited_are_listed():
    assert body("Wet [S2]. Wetter [S1, S2].", references=SOURCES, references_heading="Quellen") == (
        "Wet [\\[1\\]](https://example.com/rain). Wetter \\[2\\][\\[1\\]](https://example.com/rain).\n\n"
        "## Quellen\n\n"
        "1. [Rain](https://example.com/rain), Met Office, 2024\n"
        "2. Memo\n"
    )


def test_an_article_that_cites_nothing_has_no_list():
    assert body("Plain.", references=SOURCES) == "Plain.\n"


@pytest.mark.parametrize("text", ["Wet [S9].", "![Wet [S9]](a.png)", "[^1]: Wet [S9]."])
def test_an_unknown_source_is_refused(text):
    with pytest.raises(BadArticle, match=r"\[S9\]"):
        body(text, references=SOURCES)


def test_without_references_an_id_is_text():
    assert body("Buckets [S3].") == "Buckets \\[S3\\].\n"


def test_ordinary_markdown_stays_readable():
    text = "## A *b*\n\nOne **two**, snake_case.\n\n- a\n  1. b\n- [x] c\n\n> q\n\n| a |\n| --: |\n| `b` |\n"
    assert body(text) == text


@pytest.mark.parametrize("span", ["`` `a ``", "`` a` ``", "`  a  `", "`  `"])
def test_a_code_span_keeps_its_edges(span):
    assert body(span) == f"{span}\n"


def test_notes_are_lettered_when_numbers_stand_for_sources():
    assert '<sup id="note-a">a</sup> Note' in body("Wet[^1] [S1]\n\n[^1]: Note", references=SOURCES)


def test_what_stands_around_the_body_is_escaped_too():
    assert r"## \{1\}" in body("Wet [S1].", references=SOURCES, references_heading=" {1}")
    assert correction_notices([{"date": "2025-03-31", "note": "A\n\n{1}"}]).endswith("** A  \\{1\\}\n\n")
    assert front_matter({"title": "{<---"}) == '---\ntitle: "\\u007b\\u003c--\\u002d"\n---\n'


def test_docusaurus_finds_no_fence_to_unwrap():
    assert "mdx-code-block\n" not in body("```mdx-code-block\n{1}\n```\n\n````\n```mdx-code-block\n{1}\n```\n````")


@pytest.mark.parametrize(
    "mdx",
    [
        "a {1}",
        r"a \\{1}",
        "# {1}",
        "    {1}",
        "![{1}](a.png)",
        "$x^{2}$",
        "<script>1</script>",
        "<Chart />",
        '<sup onClick="x">1</sup>',
        "<em>open",
        "closed</em>",
        "> " * 100 + "{1}",
        "<em><strong>crossed</em></strong>",
        "<https://example.com>",
        "import x from 'y'",
        "## Trade\nexport const a = 1",
        "[a](javascript:alert(1))",
        "![a](data:text/html,x)",
        "```\n    ```\n{1}\n```",
        "| a |\n|-|\n| `{1}|` |",
        r"www.example.com/\<b>",
        "````\n```mdx-code-block\n{1}\n```\n````",
    ],
)
def test_the_gate_refuses(mdx):
    with pytest.raises(BadArticle, match="not safe to publish"):
        verify_inert(mdx)


@pytest.mark.parametrize(
    "mdx", [r"\{1} \<b>", "`{1}`", "```\nimport x\n<b>\n```", "- import x", "# import x", "&#123;1}", "a<br />b"]
)
def test_the_gate_passes(mdx):
    verify_inert(mdx)


def test_a_fault_in_the_serialiser_is_caught(monkeypatch):
    monkeypatch.setattr(escaping, "text", str)
    with pytest.raises(BadArticle, match=r"an expression at '\{name\}' on line 3"):
        body("Fine.\n\nHello {name}")
    with pytest.raises(BadArticle, match="an expression"):
        correction_notices([{"date": "2025-03-31", "note": "{name}"}])
