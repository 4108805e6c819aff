"""What only a browser can show: live updates, the editor's keys and spare copy, time zones, and remote images."""

import json
from datetime import UTC, datetime

from django.urls import reverse
from playwright.sync_api import expect

from pipeline.actions.editing import edit_artifact
from pipeline.actions.permissions import operator
from pipeline.models import Run, Stage, Worker
from tests.browser.test_journeys import press
from tests.support.newsroom import memo
from tests.support.staff import review

OWN_DRAFT = "# On storage\n\nIt is worth the trouble.\n\nOthers doubt it.\n"


def test_a_live_update_keeps_scroll_and_typing(desk, newsroom):
    run, text = newsroom.start(), "\n\n".join(f"Paragraph {number} of the draft." for number in range(60))
    Worker.objects.beat("test")
    Run.objects.update(status="running")
    Stage.objects.update(status="running", live_text=text, message="Writing: 300 words so far")
    page = desk.open("admin", "admin:pipeline_run_change", run.pk)
    growing = page.locator("[data-follows]")
    expect(page.get_by_text("Paragraph 59 of")).to_be_in_viewport()
    desk.photograph(page, "run-writing")
    growing.evaluate("box => box.scrollTop = 100")
    press(page, "Manual Reject")
    page.keyboard.type("Half a tho")

    Stage.objects.update(live_text=f"{text}\n\nAnd one more.")
    expect(page.get_by_text("And one more.")).to_be_attached()
    assert growing.evaluate("box => box.scrollTop") == 100
    Run.objects.update(status="failed", halt_reason="model_error", message="The model is overloaded.")
    Stage.objects.update(status="failed", live_text="")
    expect(page.locator("#headline")).to_have_text("The model failed in Ideation")
    page.keyboard.type("ught")
    expect(page.get_by_role("dialog").get_by_label("Reason")).to_have_value("Half a thought")


def test_the_editor_loses_no_text(desk, newsroom):
    run = newsroom.run("editorial", draft=OWN_DRAFT, sources=[memo(0)])
    page = desk.open("editor", f"/admin/pipeline/run/{run.pk}/edit/?paragraph=3")
    page.on("dialog", lambda question: question.accept())
    expect(page.get_by_label("draft_v1.md")).to_be_focused()
    page.keyboard.press("Control+b")
    page.keyboard.type("Some")
    page.keyboard.press("End")
    press(page, "Cite a source")
    press(page, "Cite")
    mine = OWN_DRAFT.replace("Others doubt it.", "**Some**Others doubt it. [S1]")
    expect(page.get_by_label("draft_v1.md")).to_have_value(mine)

    edit_artifact(run.pk, "draft_v1.md", OWN_DRAFT.replace("trouble", "money"), replaces=1, by=operator())
    page.reload()
    press(page, "Bring them back")
    page.keyboard.press("Control+s")
    expect(page.get_by_role("heading", name="changed while you were editing")).to_be_visible()
    expect(page.locator(".diff del").first).to_have_text("money")
    expect(page.get_by_label("draft_v1.md")).to_have_value(mine)
    assert "409" in desk.errors.pop()
    desk.photograph(page, "conflict")
    press(page, "Save as version 3")
    press(page, "Lock paragraph 2")
    expect(page.get_by_label("Unlock paragraph 2")).to_be_visible()
    assert page.evaluate("Object.keys(localStorage).filter(key => key.startsWith('pensieve'))") == []


def test_a_brew_is_edited_part_by_part(desk, newsroom):
    run = newsroom.run("brew", parameters={"type": "strategy"})
    brewed = json.loads(run.deliverable().text)
    page = desk.open("editor", "admin:pipeline_run_edit", run.pk)
    page.on("dialog", lambda question: question.accept())
    expect(page.get_by_label("Options 1, Name")).to_be_focused()
    expect(page.get_by_label("Remove Options 1", exact=True)).to_be_disabled()
    press(page, "Add to Options")
    page.keyboard.type('Lease "it" <b>')
    for pro in ("Dear", "Cheap", "Quick"):
        press(page, "Add to Options 2, Pros")
        page.keyboard.type(pro)
    press(page, "Move Options 2, Pros 3 up")
    press(page, "Remove Options 2, Pros 1")
    expect(page.get_by_label("Options 2, Pros 1", exact=True)).to_be_focused()
    page.keyboard.press("Control+a")
    page.keyboard.press("Control+b")
    expect(page.get_by_role("region", name="Preview").locator("li strong")).to_have_text("Quick")
    desk.photograph(page, "brew-editor")

    edit_artifact(run.pk, "pour.json", json.dumps(brewed | {"tradeoffs": "Money."}), replaces=1, by=operator())
    page.reload()
    press(page, "Bring them back")
    page.keyboard.press("Control+s")
    expect(page.locator(".conflict del")).to_have_text("Money")
    assert "409" in desk.errors.pop()
    page.get_by_label("Tradeoffs").fill("Money.\nAnd time.")
    press(page, "Save as version 3")
    expect(page.get_by_text("Saved as version 3.")).to_be_visible()
    added = {"name": 'Lease "it" <b>', "pros": ["**Quick**", "Cheap"], "cons": []}
    changes = {"options": [*brewed["options"], added], "tradeoffs": "Money.\nAnd time."}
    assert json.loads(run.deliverable().text) == brewed | changes


def tab_to(page, name):
    for _ in range(40):
        page.keyboard.press("Tab")
        if page.evaluate("name => document.activeElement.innerText?.endsWith(name)", name):
            return
    raise AssertionError(f"Tab does not reach {name}")


def test_a_waiting_run_is_answered_by_keyboard_alone(desk, newsroom):
    run = newsroom.run(preset="supervised")
    page = desk.open("editor", "admin:pipeline_run_change", run.pk)
    tab_to(page, "Send back")
    page.keyboard.press("Enter")
    page.keyboard.type("Shorter, please.")
    page.keyboard.press("Escape")
    expect(page.locator("#situation").get_by_role("button", name="Send back")).to_be_focused()
    page.keyboard.press("Enter")
    tab_to(page, "Send back")
    page.keyboard.press("Enter")
    expect(page.locator("#situation")).to_be_focused()
    page.keyboard.press("Tab")
    expect(page.get_by_role("button", name="Pause")).to_be_focused()
    assert run.events.get(kind="sent_back").reason == "Shorter, please."


def test_reading_a_draft_and_setting_its_time(desk, newsroom):
    newsroom.model.script("PeerReview", [review(4)] * 3)
    run = newsroom.run(sources=[memo(0)])
    page = desk.open("editor", "admin:pipeline_run_changelist")
    desk.photograph(page, "projects")
    press(page, "Battery storage", "link")
    press(page, "Read the findings beside the text", "link")
    expect(page.locator("#p2").get_by_text("The objection is not answered.")).to_be_visible()
    desk.photograph(page, "artifact")

    for link in ("Edit", "Close", "Versions", "Sources", "Overview", "Drafting", "Plan"):
        page.get_by_role("main").get_by_role("link", name=link, exact=True).first.press("Enter")
        page.wait_for_load_state()
        desk.photograph(page, link.lower())
    page.context.new_cdp_session(page).send("Emulation.setTimezoneOverride", {"timezoneId": "Asia/Tokyo"})
    press(page, "Publish", "link")
    page.get_by_label("Publish at").fill("2099-05-01T09:00")
    press(page, "Save the details")
    expect(page.get_by_text("It waits for an editor's answer to the run.")).to_be_visible()
    expect(page.get_by_label("Publish at")).to_have_value("2099-05-01T09:00")
    assert Run.objects.get(pk=run.pk).publish_at == datetime(2099, 5, 1, tzinfo=UTC)
    desk.photograph(page, "publish")


def test_markup_stays_text_and_a_remote_image_waits_to_be_asked_for(desk, newsroom):
    image, requested = f"{newsroom.web.url}/pixel.png", []
    run = newsroom.start("editorial", draft=f"# Charts\n\n![A chart]({image}) <img src=x onerror=alert()>")
    page = desk.open("editor", "admin:pipeline_run_changelist")
    page.route(image, lambda route: (requested.append(image), route.fulfill(status=204)))
    for name in ("change", "edit", "artifact"):
        page.goto(reverse(f"admin:pipeline_run_{name}", args=[run.pk]))
        expect(page.locator(".article").get_by_text("<img src=x onerror=alert()>")).to_be_visible()
    assert requested == []
    with page.expect_request(image):
        press(page, "Load remote images", "link")
