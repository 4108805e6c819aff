"""What each role does at the desk, from start to end, with a worker that really drives the runs."""

from playwright.sync_api import expect

from pipeline.models import Event, Run
from tests.support.staff import decision, edits, review

PATIENT = {"timeout": 30_000}


def press(page, name, role="button"):
    page.get_by_role(role, name=name, exact=True).press("Enter")


def reaches(page, headline):
    expect(page.locator("#headline")).to_have_text(headline, **PATIENT)


def confirm(page, name, reason):
    press(page, name)
    expect(page.get_by_role("dialog").get_by_label("Reason")).to_be_focused()
    page.keyboard.type(reason)
    press(page.get_by_role("dialog"), name)


def test_a_researcher_injects_a_topic_and_it_gets_published(desk, worker, newsroom):
    page = desk.open("researcher", "admin:pipeline_topic_changelist")
    desk.photograph(page, "topics-empty")
    press(page, "Propose one", "link")
    expect(page.get_by_label("Topic", exact=True)).to_be_focused()
    page.keyboard.type("Battery storage at the evening peak")
    page.get_by_label("Web pages").fill(newsroom.web.url + newsroom.web.results("battery storage")[0])
    desk.photograph(page, "inject")
    press(page, "Start it now")

    expect(page.locator("#topics").get_by_text("Published")).to_be_visible(**PATIENT)
    assert [post["title"] for post in newsroom.posts] == ["Why storage pays at the peak"]
    assert page.get_by_role("navigation", name="Desk").get_by_role("link").count() == 2
    desk.photograph(page, "topics-researcher")


def test_an_editor_steps_through_editorial_edits_the_outline_retries_and_publishes(desk, worker, newsroom):
    drafts = [f"# Why storage pays\n\nIt is worth the trouble.\n\n{ending}" for ending in ("So it goes.", "Think on.")]
    newsroom.model.usual["outline"] = "# Outline\n\n- The peak"
    newsroom.model.script("first_draft", drafts)
    newsroom.model.script("Edits", [edits(), edits(("replace", 2, "It is not worth the trouble."))])
    page = desk.open("editor", "admin:pipeline_run_add")
    page.keyboard.type("Why storage pays")
    expect(page.get_by_label("Min words")).to_have_count(1)
    page.get_by_role("radio", name="editorial").check()
    expect(page.get_by_label("Min words")).to_be_disabled()
    desk.photograph(page, "new-project")
    press(page, "Start the project")
    for step in ("Research", "Outline", "First draft"):
        reaches(page, f"Paused before {step}")
        press(page, "Execute Next")
    expect(page.get_by_text("So it goes.")).to_be_visible(**PATIENT)
    expect(page.get_by_role("button", name="Retry Stage")).to_be_enabled()

    press(page, "Artifacts", "link")
    page.get_by_role("link", name="outline.md").press("Enter")
    press(page, "Edit", "link")
    expect(page.get_by_label("outline.md")).to_be_focused()
    page.keyboard.press("Control+End")
    page.keyboard.type("- The sceptics")
    expect(page.get_by_role("region", name="Preview").get_by_role("listitem")).to_have_count(2)
    page.keyboard.press("Control+s")
    expect(page.get_by_text("Saved as version 2.")).to_be_visible()
    press(page, "Overview", "link")
    expect(page.get_by_text("draft_v1.md was made before outline.md was edited.")).to_be_visible()
    desk.photograph(page, "run-paused")
    press(page, "Retry Stage")
    expect(page.get_by_text("Think on.")).to_be_visible(**PATIENT)
    assert "- The sceptics" in newsroom.model.asked["first_draft"][-1].prompt
    expect(page.get_by_role("button", name="Execute Next")).to_be_enabled()
    press(page, "Execute All")
    reaches(page, "Completed")

    press(page, "See what it changed", "link")
    expect(page.locator(".diff ins")).to_have_text("not")
    desk.photograph(page, "polish")
    press(page, "Publish", "link")
    page.get_by_label("Headline").fill("Storage, reconsidered")
    page.get_by_label("Tags").fill("grid, storage")
    press(page, "Publish now")
    expect(page.get_by_role("link", name="See the post")).to_be_visible(**PATIENT)
    expect(page.locator("#situation").get_by_text("Final audit")).to_be_visible()
    assert [(post["slug"], post["tags"]) for post in newsroom.posts] == [("storage-reconsidered", ["grid", "storage"])]
    desk.photograph(page, "run-published")


def test_an_admin_uses_each_override(desk, worker, newsroom):
    newsroom.model.script("PeerReview", [review(4)] * 3)
    newsroom.model.script("EditorialDecision", [decision("revise")] * 2)
    run = newsroom.start()
    page = desk.open("admin", "admin:pipeline_run_change", run.pk)
    reaches(page, "Peer review is still not satisfied")
    desk.photograph(page, "run-waiting")
    confirm(page, "Skip Peer Review", "The reviewer is unfair.")
    reaches(page, "Editorial gate is still not satisfied")
    press(page, "Approve")
    expect(page.locator("#approve [name=stage]")).to_have_value(str(run.stages.get(status="waiting").pk))
    page.keyboard.press("Escape")
    confirm(page, "Manual Reject", "Not for us.")
    reaches(page, "Rejected")

    press(page, "Manual Publish", "link")
    page.get_by_role("link", name="draft.md v1").press("Enter")
    expect(page.get_by_role("button", name="Publish version 1")).to_be_visible()
    expect(page.get_by_text("claims supported")).to_be_visible()
    page.get_by_label("Reason").fill("The first draft was right.")
    desk.photograph(page, "manual-publish")
    press(page, "Publish version 1")
    expect(page.get_by_role("link", name="See the post")).to_be_visible(**PATIENT)

    assert "the heart of it" not in Run.objects.get().publication.markdown
    assert list(Event.objects.filter(actor__username="admin").values_list("kind", "reason")) == [
        ("review_skipped", "The reviewer is unfair."),
        ("rejected", "Not for us."),
        ("publication_forced", "The first draft was right."),
    ]
    press(page, "History", "link")
    expect(page.get_by_text("Not for us.")).to_be_visible()
    desk.photograph(page, "history")
