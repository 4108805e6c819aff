import re
from html.parser import HTMLParser

import pytest

from pipeline.steps.paragraphs import Paragraphs
from publishing.article import Article, Reference
from publishing.html import render, render_blocks
from publishing.mdx import article_body

SOURCES = {"S1": Reference(title="One <b>", url="https://one.example/a"), "S2": Reference(title="A memo")}
TEXT = """# Title

First [S2] and a note.[^n]

[^n]: It cites [S1].

<!-- unseen -->

- [x] done
- two

| a | b |
|---|--:|
| 1 | 2 [S2, S1] |

```
<script>
```
"""


def test_blocks_are_numbered_as_reviewers_number_them():
    blocks = render_blocks(TEXT, SOURCES)
    numbers = [re.match(r'<\w+ data-paragraph="(\d+)"', block)[1] for block in blocks[:-1]]
    assert numbers == [str(number + 1) for number in range(len(Paragraphs(TEXT)))]
    assert "It cites" in blocks[2] and 'class="references"' in blocks[-1]


def test_sources_and_notes_have_the_marks_of_the_mdx():
    html, mdx = render(TEXT, SOURCES), article_body(Article(title="T", body=TEXT, references=SOURCES))
    assert re.findall(r"\[(\d)\]", html) == re.findall(r"\\\[(\d)\\\]", mdx) == ["1", "1", "2", "2"]
    assert html.index("<table>") < html.index('id="note-a"') < html.index('<li id="source-1">A memo</li>')
    assert 'href="#source-1"' in html and "One &lt;b&gt;" in html


def test_a_draft_with_faults_can_still_be_read():
    assert "[S9]</mark>" in render("Said [S9].", SOURCES)
    assert "too deeply" in render("> " * 60 + "<deep>") and "&lt;deep&gt;" in render("> " * 60 + "<deep>")


def test_images_load_only_when_asked():
    text = "![A chart](https://pics.example/c.png) ![](//pics.example/d.png)"
    assert "<img" not in render(text) and "Image: A chart</a>" in render(text)
    assert render(text, remote_images=True).count("<img") == 2


@pytest.mark.parametrize(
    "text",
    [
        '<img src=x onerror="a()"> <script>a()</script>',
        '[x](javascript:a()) [y](JaVa&#83;cript:a()) <vbscript:a> [z](/a "\\" onclick=\\"a()")',
        '![" onload="a()](https://a.example/"x) ![a](data:image/png;base64,AA) [S1]',
        "![<b>](https://a.example/c.png) ![<b>](mailto:a@a.example) ![<b>](tel:<b>) [<b>](tel:<b>) ![a <b>](tel:1)",
        '# " onclick="a()\n\n```" onclick="a()\n</code><b>\n```\n\n`<b>` $<b>$',
    ],
)
def test_markup_stays_text(text):
    class Tags(HTMLParser):
        def handle_starttag(self, tag, attributes):
            assert tag not in ("script", "b")
            for name, value in attributes:
                assert not name.startswith("on")
                assert name not in ("href", "src") or value.startswith(("/", "#", "https:", "mailto:"))

    hostile = {"S1": Reference(title='" onclick="a()', url="javascript:a()")}
    for remote_images in (True, False):
        Tags().feed(render(text, hostile, math=True, remote_images=remote_images, anchors=True))


def test_a_link_keeps_its_address_and_title_and_holds_no_other():
    html = render('[Said [S1]](HTTPS://a.example/?a=1&amp;copy;=2 "A note")', SOURCES).partition("</p>")[0]

    assert re.findall(r"<a ([^>]*)>", html) == [
        'href="HTTPS://a.example/?a=1&amp;copy;=2" title="A note" rel="noreferrer"'
    ]
