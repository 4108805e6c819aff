import pytest

from pipeline.web.documents import read_document

STORY = "The council raised the fee by 14% in March, after a debate that ran late into the night."


def read(html):
    return read_document(html.encode(), name="page.html")


def test_text_holds_everything_and_main_text_the_article():
    document = read(
        f"<nav><a href='/'>Home</a></nav><article><h1>Fees</h1><p>{STORY}</p></article>"
        "<footer>Published by the Courier.</footer><script>track()</script><style>p {}</style>"
    )

    assert document.text.split("\n") == ["Home", "Fees", STORY, "Published by the Courier."]
    assert document.main_text.split("\n") == ["Fees", STORY]


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("<p>Fees\n  ro<b>se</b><br>sharply.</p>", "Fees rose sharply."),
        ("<p>One.<br>\n<br>Two.</p>", "One.\nTwo."),
        ("<table><tr><th>Year<th>Fee<tr><td><p>2024</p><td><p>5</p><p>net</p></table>", "Year | Fee\n2024 | 5 net"),
        ("<table><tr><td><h1>News</h1><p>One.</p><p>Two.</p></table>", "News\nOne.\nTwo."),
        ("<p>10<sup>6</sup> in 2019<sup><a href='#n'>3</a></sup>, the 1<sup>st</sup></p>", "10^6 in 2019[3], the 1st"),
        ("<details><summary>Why?</summary>Costs.</details>", "Why?\nCosts."),
        ("<h3><button>Why?</button></h3><p>Costs.</p>", "Why?\nCosts."),
        ("<pre>The council raised the fee in\nMarch.</pre>", "The council raised the fee in March."),
    ],
)
def test_each_block_is_one_line(html, text):
    assert read(html).text == text


@pytest.mark.parametrize(
    "head",
    [
        '<meta property="og:title" content="Fees"><title>Fees | Courier</title><meta name="author" content="Ann Lee">'
        '<meta property="og:site_name" content="Courier">'
        '<meta property="article:published_time" content="2024-03-05T23:00:00-05:00">',
        '<title>Fees</title><script type="application/ld+json">{broken</script><script type="application/ld+json">'
        '{"@graph": [{"@type": "WebSite"}, {"author": [{"name": "Ann Lee"}], "publisher": {"name": "Courier"},'
        '"datePublished": "2024-03-05"}]}</script>',
    ],
)
def test_a_page_gives_its_title_author_publisher_and_date(head):
    page = read(f"<head>{head}</head><p>{STORY}</p>")

    assert (page.title, page.author, page.publisher, page.published) == ("Fees", "Ann Lee", "Courier", "2024-03-05")


def test_a_page_too_large_to_parse_in_this_process_reads_the_same():
    document = read("<title>Café</title><table>" + "<tr><td>2024<td>£5" * 4000)

    assert (document.title, document.text.split("\n")) == ("Café", ["2024 | £5"] * 4000)


def test_a_page_is_decoded_as_it_declares():
    html = '<!doctype html><meta charset="shift_jis"><h1>特許について</h1>'

    document = read_document(html.encode("shift_jis"), name="page")

    assert (document.kind, document.title) == ("html", "特許について")
