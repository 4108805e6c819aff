from datetime import date

from playwright.sync_api import expect

from pipeline.actions.overrides import publish_articles
from pipeline.actions.permissions import operator
from pipeline.actions.posts import Correction, correct_post
from publishing.article import Article

OLD_POST = """Queues deliver twice, and *that is by design*.[^why] Call `ack()` **last**.

[^why]: The alternative is to deliver some messages never.

## What to do

- [x] Make handlers safe to repeat
- [ ] Keep a log

> Exactly once is at least once, with a good memory.

| Broker | Guarantee | Seconds |
|---|---|--:|
| The database | At least once | 120 |
| In memory | At most once | 0 |

```python
def handle(message):  # A line that is long enough to need scrolling on a phone.
    save(message)
```
"""


def test_a_reader_opens_evidence_and_an_editor_corrects_and_withdraws(desk, newsroom):
    old = Article(title="Why queues deliver twice", body=OLD_POST, author="The Grid Desk", published=date(2020, 3, 1))
    publish_articles([("old", old)], by=operator(), reason="Imported")
    correct_post("why-queues-deliver-twice", Correction("An earlier version gave 60 seconds."), by=operator())
    newsroom.model.usual["section"] = lambda asked: newsroom.model.section(asked, sentences=3)
    post = newsroom.run(parameters={"min_words": 0}).publication
    newsroom.configure("blog.public", "true")

    reader = desk.open(None, "blog")
    desk.photograph(reader, "blog")
    reader.get_by_role("link", name=old.title).click()
    desk.photograph(reader, "blog-old-post")
    reader.go_back()
    reader.get_by_role("link", name=post.title).click()
    desk.photograph(reader, "blog-post")
    reader.get_by_role("button", name="Evidence from source 1").first.press("Enter")
    expect(reader.get_by_role("dialog")).to_contain_text("Supported")
    desk.photograph(reader, "blog-evidence")
    reader.keyboard.press("Escape")
    expect(reader.get_by_role("dialog")).to_have_count(0)

    editor = desk.open("editor", "admin:publishing_publication_changelist")
    desk.photograph(editor, "posts")
    editor.get_by_role("link", name=post.title).click()
    editor.get_by_role("link", name="Correct").click()
    editor.get_by_label("Note to readers").fill("We misnamed a substation.")
    desk.photograph(editor, "post-correction")
    editor.get_by_role("button", name="Publish this version").click()
    expect(editor.locator(".article")).to_contain_text("We misnamed a substation.")
    desk.photograph(editor, "post")
    editor.get_by_role("button", name="Withdraw").click()
    editor.get_by_role("dialog").get_by_role("textbox").fill("It cannot be mended.")
    editor.get_by_role("dialog").get_by_role("button", name="Withdraw").click()
    expect(editor.get_by_role("button", name="Publish again")).to_be_visible()
    assert reader.request.get(reader.url).status == 410

    reader.goto("/help/")
    desk.photograph(reader, "help")
    reader.get_by_role("link", name="Publishing", exact=True).first.click()
    desk.photograph(reader, "help-page")
