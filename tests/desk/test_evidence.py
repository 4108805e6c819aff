"""The evidence view and checking an article, as an editor's browser asks for them."""

import json
import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from pipeline.actions.editing import edit_artifact
from pipeline.actions.publishing import publish_run
from pipeline.models import Run
from tests.flows.test_evidence import told
from tests.support.library import facts, report_text
from tests.support.model_server import Say
from tests.support.newsroom import memo
from tests.support.staff import claims_in

FLOW = """
name: audited
deliverable: draft.md
steps:
  write: {prompt: work.md, writes: draft.md}
  audit:
    kind: audit
    reads: draft.md
    writes: audit.md
    gate: {require: [pass_rate >= %s]}
  format: {kind: format, reads: draft.md, writes: post.json, enabled: %s}
  publish: {kind: publish, reads: post.json, enabled: %s}
"""
WRONG = told(0, 1, "[S1]").replace("3001", "9001")
DRAFT = f"""# Storage

{told(0, 0, "[S1]")} {WRONG}

{told(1, 2, "[S1]")} The fleet employs 77 people <b> [S1].

It has 88 trucks [S1].

{facts(0)[5][:-1]} [S1].
"""


def drafted(newsroom, pass_rate=0.8, publishes="true", **details):
    newsroom.model.script("text", [DRAFT])
    return newsroom.run(newsroom.flow(FLOW % (pass_rate, publishes, publishes)), sources=[memo(0), memo(1)], **details)


class View:
    def __init__(self, client, run, name="draft.md"):
        self.client, self.run, self.name = client, run, name

    def url(self, page="evidence", *more):
        return f"{reverse(f'admin:pipeline_run_{page}', args=[self.run.pk, *more])}?artifact={self.name}"

    @property
    def page(self):
        return self.client.get(self.url()).text

    @property
    def verdicts(self):
        return re.findall(r'class="ruling [^>]*>([^<]*)', self.page)

    @property
    def text(self):
        return self.run.project.newest([self.name]).text

    def panel(self, words, page="evidence_claim"):
        number = re.search(rf'<mark [^>]*data-claim="(\d+)">[^<]*{words}', self.page)[1]
        return self.client.get(self.url(page, number)).text

    def form(self, words):
        return dict(re.findall(r'name="(version|claim|check)" value="(\d+)"', self.panel(words)))

    def mend(self, words, remedy, **typed):
        return self.client.post(self.url(), self.form(words) | {"remedy": remedy} | typed)

    def check(self, newsroom):
        self.client.post(self.url("evidence_check"))
        assert "data-live" in self.client.get(self.url("evidence_progress")).text
        return newsroom.drive(self.run)


def judged(newsroom):
    return sum(len(claims_in(asked)) for asked in newsroom.model.asked["Verdicts"])


def test_four_repairs_in_a_row_and_one_check_of_what_changed(newsroom, as_editor):
    view = View(as_editor, drafted(newsroom))
    assert view.verdicts == ["Supported", *["Unsupported"] * 4, "Borrowed wording"]
    assert "5 claims need your attention" in view.page and "people <b>" not in view.page
    assert re.search(
        rf"{facts(0)[1]}.*<mark>{facts(0)[0]}</mark>|<mark>{facts(0)[0]}</mark>.*{facts(0)[1]}", view.panel("3000")
    )
    assert "borrows this wording" in view.panel("3005")
    assert f"<mark>{facts(1)[2]}</mark>" in view.panel("3102", "evidence_sources")

    assert "&claim=" in view.mend("9001", "reword", markdown=told(0, 1, "[S1]")).url
    view.mend("3102", "cite", source=2)
    view.mend("trucks", "cut")
    view.mend("77 people", "vouch", reason="I counted them.")

    changed = "Changed, not yet checked"
    assert view.verdicts == ["Supported", changed, changed, "Vouched for", "Borrowed wording"]
    assert "The audit is of an older version (1)" in view.page
    assert told(1, 2, "[S2]") in view.text and "trucks" not in view.text
    before = judged(newsroom)

    run = view.check(newsroom)

    assert view.verdicts == [*["Supported"] * 3, "Vouched for", "Borrowed wording"]
    assert 2 <= judged(newsroom) - before <= 4  # The two, and those whose sentence before has changed.
    assert (run.status, newsroom.posts) == (Run.Status.PAUSED, [])
    before = judged(newsroom)
    assert newsroom.resume(run).publication.checked
    assert judged(newsroom) == before


@pytest.mark.parametrize("state", ["waiting", "completed", "published", "asked to publish"])
def test_a_check_leaves_the_run_as_it_was_and_publishes_nothing(newsroom, as_editor, state):
    run = drafted(newsroom, 0.8 if state == "waiting" else 0, "true" if state == "published" else "false")
    if state == "asked to publish":
        run = newsroom.act(publish_run, run)
    view, posts = View(as_editor, run), newsroom.posts
    if state != "waiting":
        newsroom.act(edit_artifact, run, "draft.md", told(0, 9, "[S1]"), replaces=None)
    status = Run.objects.get(pk=run.pk).status

    assert view.check(newsroom).status == view.check(newsroom).status == status
    assert "The audit is of" not in view.page and "Changed, not yet checked" not in view.verdicts
    assert newsroom.posts == posts and len(posts) == (state == "published")


def test_a_text_with_no_audit_says_so_and_a_failed_check_says_why(newsroom, as_editor):
    newsroom.model.script("text", [DRAFT])
    flow = newsroom.flow("name: plain\ndeliverable: draft.md\nsteps:\n  write: {prompt: work.md, writes: draft.md}")
    view = View(as_editor, newsroom.run(flow, sources=[memo(0)]))
    assert "has not been checked" in view.page and view.verdicts == []

    usual, newsroom.model.usual["Verdicts"] = newsroom.model.usual["Verdicts"], Say("Not JSON")
    assert view.check(newsroom).status == Run.Status.COMPLETED
    assert "The check did not finish" in view.page

    newsroom.model.usual["Verdicts"] = usual
    view.check(newsroom)
    assert "Supported" in view.verdicts and "did not finish" not in view.page


def test_a_refused_repair_changes_nothing_and_keeps_what_was_typed(newsroom, as_editor, as_researcher):
    view = View(as_editor, drafted(newsroom))
    stale = view.form("9001") | {"remedy": "reword", "markdown": "My careful words."}
    assert as_researcher.post(view.url(), stale).status_code == 403
    assert "404" in view.mend("9001", "cite", address=f"{newsroom.web.url}/gone").text
    assert "not a web address" in view.mend("9001", "cite", address="notes/memo.txt").text
    assert view.text.strip() == DRAFT.strip()

    view.mend("3000", "cut")
    refused = as_editor.post(view.url(), stale).text

    assert "is now at version 2" in refused and "My careful words." in refused
    assert "careful" not in view.text


def test_an_article_from_elsewhere_is_checked_mended_and_downloaded(newsroom, as_editor):
    url, form = newsroom.web.url, reverse("admin:pipeline_run_check")
    sentences = [told(0, 0, f"([source]({url}/report-0))"), told(1, 0, f"([source]({url}/gone))"), told(5, 0)]
    saved = "\ufeff---\r\ntitle: Café storage\r\n---\r\n\r\n" + "\r\n\r\n".join(sentences)
    assert "Paste the article or upload it" in as_editor.post(form, {"text": " "}).text

    started = as_editor.post(form, {"file": SimpleUploadedFile("post.mdx", saved.encode("utf-8"))}, follow=True)
    assert 'id="checking"' in started.text
    view = View(as_editor, newsroom.drive(Run.objects.get()), "article.md")
    assert view.verdicts == ["Supported", "Source unreachable", "No source"]

    view.mend("3100", "cite", address=f"{url}/report-1")
    view.mend("3500", "cite", upload=SimpleUploadedFile("memo.txt", report_text(5).encode()))
    view.check(newsroom)

    assert view.verdicts == ["Supported"] * 3
    html, result, text = (
        as_editor.get(f"{view.url('evidence_download')}&as={kind}") for kind in ("html", "json", "markdown")
    )
    assert "attachment" in html["Content-Disposition"] and "Café storage" in html.text
    assert json.loads(result.text)["passed"]
    assert text.text.startswith("---\ntitle: Café") and "/report-1" in text.text and "/gone" not in text.text
