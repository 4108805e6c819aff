from datetime import date

import pytest

from publishing.errors import BadArticle
from publishing.files import file_key, opening, read_article


@pytest.fixture
def read(tmp_path):
    def read(content):
        file = tmp_path / "post.md"
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_article(file)

    return read


HEADER = "title: Rain\ndescription: Wet.\ndate: 2021-02-03\ntags: [a, b c]\nauthor: Ada\nslug: old-rain\nlayout: x\n"


@pytest.mark.parametrize(
    "text",
    [
        f"---\n{HEADER}---\nBody",
        f"\ufeff---\n{HEADER}---\nBody".replace("\n", "\r\n"),
        f"\n--- \n# A comment\n\n{HEADER}...\n# Rain\nBody",
        "---\n  Title: 'Rain'\n  summary: >\n    Wet.\n  pubDate: Feb 3rd, 2021\n  tags:\n  - a\n  - b c\n"
        "  authors:\n  \t- name: Ada\n  slug: old-rain # As before.\n---\nBody",
        '+++\ntitle = "Rain"\nsummary = "Wet."\ndate = 2021-02-03T23:00:00-05:00\ntags = ["a", "b c"]\n'
        'author = "Ada"\nslug = "old-rain"\n+++\nBody',
    ],
)
def test_one_header_in_many_spellings(read, text):
    article = read(text)
    assert (article.title, article.description, article.published) == ("Rain", "Wet.", date(2021, 2, 3))
    assert (article.tags, article.author, article.slug, article.body) == (("a", "b c"), "Ada", "old-rain", "Body")
    assert not article.checked


@pytest.mark.parametrize("title", ["A: B", "Bug #7", "[WIP]", "'Tis so", '"A" or "B"', "null", "007", "*x", ">5% off"])
def test_a_title_is_taken_as_written(read, title):
    assert read(f"---\ntitle: {title}\n---\nBody").title == title


@pytest.mark.parametrize(
    ("written", "title"), [('"A \\"b\\" \\ud83d\\ude00"', 'A "b" 😀'), ("'It''s'", "It's"), ("A\n  b", "A b")]
)
def test_yaml_quoting_is_understood(read, written, title):
    assert read(f"---\ntitle: {written}\n---\nBody").title == title


@pytest.mark.parametrize("tags", ["a, b", "#a #b", '["a", "b"]', "[a, b", "\n- a\n- b"])
def test_tags(read, tags):
    assert read(f"---\ntitle: T\ntags: {tags}\n---\n").tags == ("a", "b")


@pytest.mark.parametrize(
    ("text", "title", "body"),
    [
        ("# Using [S3] *well*\nBody", "Using [S3] well", "Body"),
        ("## Small\nBody", "Small", "Body"),
        ("![](logo.png)\n# Late\nBody", "Late", "![](logo.png)\nBody"),
        ("---\ntitle: One\n---\n# Two\n", "One", "# Two\n"),
        ("---\n---\n# T\nBody", "T", "Body"),
        ("---\n# T\n---\nBody", "T", "---\n---\nBody"),
        ("---\n\nNote: a rule.\n\n---\n# T\n", "T", "---\n\nNote: a rule.\n\n---\n"),
        ("---js\n{title: run()}\n---\n# T\nBody", "T", "Body"),
    ],
)
def test_title_and_body(read, text, title, body):
    article = read(text)
    assert (article.title, article.body) == (title, body)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no title"),
        ("```\n# Code\n```", "no title"),
        ("# Café".encode("cp1252"), "not UTF-8"),
        ("# Rain".encode("utf-16-le"), "not UTF-8"),
        ("---\ntitle: T\n\nBody", "never closed"),
        ("---\ntitle: T\n\nThe first part.\n\n---\nThe second.", "Line 4"),
        ("---\ntitle: T\ndate: 01/02/2024\n---\n", "'01/02/2024'.*year first"),
        ("---\ntitle: T\ndate: 2024-02-30\n---\n", "2024-02-30"),
        ("+++\ntitle = T\n+++\n", "not valid TOML"),
    ],
)
def test_a_refusal_names_the_file_and_the_cause(read, content, message):
    with pytest.raises(BadArticle, match=rf"post\.md.*{message}"):
        read(content)


def test_a_missing_file(tmp_path):
    with pytest.raises(BadArticle, match="Cannot read"):
        read_article(tmp_path / "none.md")


def test_a_key_belongs_to_one_file(tmp_path):
    assert file_key(tmp_path / "a/../post.md") == file_key(tmp_path / "post.md") != file_key(tmp_path / "a/post.md")


@pytest.mark.parametrize(
    ("markdown", "description"),
    [
        ("## A\n\n[![CI](a.svg)](/ci)\n\n> Quote\n\nIt *rained* [S1].\nA lot.\n\nMore.", "It rained. A lot."),
        ("- Only a list", "Only a list"),
        ("```\ncode\n```", ""),
        ("It rained all day long. " * 20, ("It rained all day long. " * 8).strip()),
        ("drip " * 100, "drip " * 38 + "drip…"),
        ("雨が降った。" * 50, "雨が降った。" * 33),
    ],
)
def test_opening(markdown, description):
    assert opening(markdown) == description


@pytest.mark.parametrize(
    "header",
    ["---\ntitle: A\ndraft: true\n---", "---\ntitle: A\npublished: false\n---", '+++\ntitle = "A"\ndraft = true\n+++'],
)
def test_a_file_marked_as_a_draft_is_refused(read, header):
    with pytest.raises(BadArticle, match="marks it as a draft"):
        read(f"{header}\nBody")
    assert (
        read(f"{header}\nBody".replace("true", "no").replace("false", "true").replace("= no", "= false")).title == "A"
    )
