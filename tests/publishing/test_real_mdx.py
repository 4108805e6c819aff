"""What the serialiser writes, compiled by @mdx-js/mdx and rendered by React."""

import re

import pytest

from publishing.article import Article, Reference
from publishing.markdown import parse
from publishing.mdx import article_body, front_matter
from tests.publishing.random_markdown import random_markdown
from tests.support.mdx import SITES, render

SOURCES = {
    "S1": Reference(title="1. {a} <b> [c]", url="https://example.com/a b_(c)?d&copy;", publisher="import *"),
    "S2": Reference(title="# An upload", url="javascript:alert(1)"),
}
SHOWN_AS_WRITTEN = [
    "Dear {name}, x<y and Vec<u8> cost $3 or $4, 1~2 or 3~4 each.",
    "export default function Page() {}",
    "<iframe src=//example.com></iframe>",
    "See www.example.com/<b> and https://example.com/{a} or a@example.com<i>",
    "[run](javascript:alert(1))",
]
HTML = {
    "**a *b* c**\n\n~~d~~": "<p><strong>a <em>b</em> c</strong></p>\n<p><del>d</del></p>",
    "un*believ*able": "un<em>believ</em>able",
    "`a`<!-- -->`{b}`": "<code>a</code> <code>{b}</code>",
    "``` js {1} live\n`{a}`\n\t```\n```": '<code class="language-js">`{a}`\n\t```\n</code>',
    "<!-- -->[`a]: b`](/c)": '<a href="/c"><code>a]: b</code></a>',
    "[call](tel:123)": "<p>call (tel:123)</p>",
    '![a *{b}*](c.png "d \\"e\\"")': '<img src="c.png" alt="a {b}" title="d &quot;e&quot;"/>',
    "| a |\n|-|\n| `{b}\\\\|` |": "<code>{b}\\|</code>",
    "## C \\#": "<h2>C #</h2>",
    "2024\\. A year": "<p>2024. A year</p>",
    "A[^x]\n\n[^x]: Word": '<sup><a href="#note-a">a</a></sup></p>\n<hr/>\n<p><sup id="note-a">a</sup> Word</p>',
    "Wow![S1]": 'Wow!<a href="https://example.com/a%20b_(c)?d&amp;copy;">[1]</a>',
    "[a [S1]](/b)": '<a href="/b">a [1]</a>',
    "A [S1] [S2]": ">1. {a} &lt;b&gt; [c]</a>, import *</li>\n<li># An upload</li>",
}
TITLES = ["1e3", "no", "2024-03-01", 'A: "b" #c', "a --- b -----", "{1} <b>", "\\ \x7f\x85\u2028 😀 日本"]
SEEDS = range(200)
MATH = "Costs $5.\n\nHere $a_{1}\\,b$.\n\n| a |\n|-|\n| $P(x\\|y_{1})$ |\n\n$$\n- \\frac{1}{2}\n$$"


def convert(text, **options):
    return article_body(Article(title="T", body=text, references=SOURCES), **options)


@pytest.fixture(scope="module")
def pages():
    files = {text: convert(text) for text in [*SHOWN_AS_WRITTEN, *HTML]}
    files |= {seed: convert(random_markdown(seed)) for seed in SEEDS}
    files |= {title: front_matter({"title": title, "tags": [title]}) for title in TITLES}
    return render(files | {MATH: convert(MATH, math=True)})


def everywhere(pages, name):
    for site in SITES:
        assert not pages[name, site].error, (name, site)
    return [pages[name, site] for site in SITES]


def test_code_like_prose_is_shown_as_written(pages):
    for text in SHOWN_AS_WRITTEN:
        assert {page.text for page in everywhere(pages, text)} == {text}


def test_markup_keeps_its_meaning(pages):
    for text, html in HTML.items():
        for page in everywhere(pages, text):
            assert html in page.html


def test_awkward_titles_are_read_back(pages):
    for title in TITLES:
        assert everywhere(pages, title)[0].header == {"title": title, "tags": [title]}


def test_math_reaches_the_sites_renderer(pages):
    formulas = re.findall(r'class="language-math[^>]*>([^<]*)', pages[MATH, "math"].html)
    assert formulas == [r"a_{1}\,b", r"P(x\vert y_{1})", "- \\frac{1}{2}\n"]


def test_random_markdown_renders_and_keeps_its_text(pages):
    for seed in SEEDS:
        for page in everywhere(pages, seed):
            shown = "".join(page.text.split())
            assert [words for words in visible(parse(random_markdown(seed))) if words not in shown] == [], seed


def visible(node):
    if node.type in ("text", "code_inline", "fence", "code_block"):
        yield "".join(node.content.removeprefix("[x] ").split())
    for child in node.children if node.type != "image" else ():
        yield from visible(child)
