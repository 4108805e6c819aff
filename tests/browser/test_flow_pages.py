from pathlib import Path

from playwright.sync_api import expect

EXAMPLE = Path(__file__).parents[2] / "examples" / "fan-out.at"


def test_an_admin_uploads_a_flow_mends_it_by_its_line_and_saves_it(desk):
    text = EXAMPLE.read_text()
    faulty = text.replace("== revise", "== revize").replace("[WebSearch]", "[Bash]")
    page = desk.open("admin", "admin:pipeline_storedflow_changelist")
    desk.photograph(page, "flows-empty")
    page.get_by_role("link", name="Add a flow").click()
    page.get_by_label("Upload").set_input_files({"name": "a.at", "mimeType": "text/plain", "buffer": faulty.encode()})
    page.get_by_role("button", name="Save").click()

    expect(page.get_by_role("alert")).to_contain_text("Did you mean 'revise'?")
    page.get_by_role("alert").get_by_role("link").last.click()
    box = page.get_by_label("The flow", exact=True)
    assert "revize" in box.evaluate("box => box.value.slice(box.selectionStart, box.selectionEnd)").splitlines()[0]
    desk.photograph(page, "flow-faulty")

    box.fill(text.replace("model: opus", "model: opus\n    temperature: 0.2"))
    page.get_by_role("button", name="Check").click()
    expect(page.get_by_role("img", name="Web researcher: default model")).to_be_visible()
    desk.photograph(page, "flow-checked")
    page.get_by_role("button", name="Save").click()

    expect(page.get_by_role("heading", name="fan-out", exact=True)).to_be_visible()
    expect(page.get_by_text("'temperature' is ignored")).to_be_visible()
    desk.photograph(page, "flow")
