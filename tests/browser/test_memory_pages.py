from playwright.sync_api import expect

from memory import cellar, notes
from memory.models import Entry


def test_an_editor_reviews_the_cellar_and_teaches_the_voice(desk):
    page = desk.open("editor", "admin:memory_entry_changelist")
    desk.photograph(page, "cellar-empty")
    edits = [{"before": "We utilise the tide in order to make power.", "after": "We use the tide to make power."}]
    waits = {"status": "proposed", "origin": "project:1", "reason": "An editor's edits suggest it."}
    cellar.add([cellar.new_entry("Prefer the shorter of two words.", "preference", edits=edits, **waits)])
    notes.add([notes.new_note("topic", "Tidal power", "Steady, but costly.", status="flagged")], "Written")

    page.get_by_label("One sentence").fill("Use British spelling.")
    page.get_by_role("button", name="Add").click()
    page.get_by_role("button", name="Pin").click()
    expect(page.get_by_role("button", name="Unpin")).to_be_visible()
    desk.photograph(page, "cellar")
    page.get_by_role("link", name="To review").click()
    expect(page.locator("del")).to_contain_text("We utilise")
    desk.photograph(page, "cellar-waiting")
    page.get_by_role("button", name="Approve").click()
    expect(page.get_by_text("Nothing to review")).to_be_visible()

    page.get_by_role("link", name="Import and export").click()
    guide = {"name": "style_guide.md", "mimeType": "text/markdown", "buffer": b'Use "to", not "in order to".'}
    page.get_by_label("Files").set_input_files(guide)
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_text("1 added")).to_be_visible()
    desk.photograph(page, "memory-files")
    page.get_by_role("link", name="Voice and notes").click()
    expect(page.get_by_text("“to”, not “in order to”")).to_be_visible()
    desk.photograph(page, "voice")
    page.get_by_role("link", name="Topic notes").click()
    desk.photograph(page, "topic-notes")
    page.get_by_role("link", name="Tidal power").click()
    desk.photograph(page, "topic-note")
    page.get_by_role("button", name="Forget").click()
    page.get_by_role("dialog").get_by_role("button", name="Forget").click()

    expect(page.get_by_text("No topic notes yet")).to_be_visible()
    assert set(Entry.objects.values_list("status", "pinned")) == {("active", True), ("active", False)}


def test_pinning_far_down_the_cellar_keeps_the_place_and_shows_the_answer(desk):
    Entry.objects.bulk_create(cellar.new_entry(f"Turbine {number} is in service.", "fact") for number in range(30))
    page = desk.open("editor", "admin:memory_entry_changelist")

    page.get_by_role("button", name="Pin").nth(25).click()

    expect(page.get_by_text("It comes first")).to_be_in_viewport()
    expect(page.locator(".rows > li").nth(25)).to_be_in_viewport()
    expect(page.locator(".rows > li").nth(25).get_by_role("button", name="Pin")).to_be_focused()
