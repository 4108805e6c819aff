import re

from django.urls import reverse
from playwright.sync_api import expect

from pipeline.actions.sign_in import set_up_path
from pipeline.admin.settings.program import EXAMPLE
from pipeline.llm.settings import ModelSettings
from tests.benchmarks.crowd import fill
from tests.support.people import PASSWORD

PAGES = {
    "home": "index",
    "lab-log": "pipeline_stage_changelist",
    "program": "pipeline_program_changelist",
    "settings": "pipeline_configuration_changelist",
    "model": "pipeline_configuration_model",
    "search": "pipeline_configuration_search",
    "site": "pipeline_configuration_site",
    "people": "auth_user_changelist",
    "trail": "pipeline_event_changelist",
    "charts": "pipeline_stage_charts",
}


def visit_all(desk, page, state):
    for name, url_name in PAGES.items():
        page.goto(reverse(f"admin:{url_name}"))
        expect(page.locator("h1")).to_be_visible()
        desk.photograph(page, f"{name}-{state}")


def type_in(page, *entries):
    for entry in entries:
        page.keyboard.press("Control+a")
        page.keyboard.type(entry)
        page.keyboard.press("Tab")
    page.keyboard.press("Enter")


def test_a_first_visit_by_keyboard(desk, settings):
    settings.MODELS = ModelSettings()
    page = desk.open(None, set_up_path())
    desk.photograph(page, "set-up")
    type_in(page, "admin", PASSWORD, PASSWORD)
    expect(page.get_by_text("No model is configured")).to_be_visible()
    expect(page.get_by_text("No worker is alive")).to_be_visible()
    visit_all(desk, page, "empty")

    page.get_by_label("Switch between light and dark").press("Enter")
    expect(page.locator("html.dark")).to_be_visible()
    page.set_viewport_size({"width": 390, "height": 800})
    expect(page.get_by_label("Sign out")).to_be_hidden()
    page.get_by_role("button", name="Menu").press("Enter")
    page.get_by_label("Sign out").press("Enter")
    expect(page.get_by_label("Username")).to_be_focused()
    desk.photograph(page, "sign-in")
    type_in(page, "admin", PASSWORD)
    expect(page.get_by_role("heading", name="Today at the desk")).to_be_visible()


def test_home_follows_a_run_without_losing_focus(desk, newsroom, worker):
    page = desk.open("editor")
    link = page.get_by_role("link", name="Where it went")
    link.focus()
    page.evaluate("document.querySelector('#waiting h2').dataset.keep = 'the same node'")

    newsroom.start(brief="Battery <b>storage</b>")

    expect(page.locator("#finished")).to_contain_text("Battery <b>storage</b>", timeout=60_000)
    expect(page.locator("#running")).to_contain_text("No run is under way")
    expect(page.locator("#waiting h2")).to_have_attribute("data-keep", "the same node")
    expect(link).to_be_focused()


def test_focus_goes_where_the_keyboard_needs_it(desk):
    page = desk.open("admin", "admin:pipeline_token_changelist")
    page.set_viewport_size({"width": 390, "height": 800})
    press = page.keyboard.press
    press("Tab")
    expect(page.get_by_role("link", name="Skip to the page")).to_be_in_viewport()
    press("Enter")
    press("Tab")
    expect(page.get_by_role("link", name="Try the API")).to_be_focused()

    menu = page.get_by_role("button", name="Menu")
    menu.press("Enter")
    press("Tab")
    expect(page.get_by_role("link", name="Home")).to_be_focused()
    press("Escape")
    expect(menu).to_be_focused()
    expect(page.get_by_role("link", name="Home")).to_be_hidden()

    page.get_by_label("What it is for").fill("A script")
    press("Enter")
    expect(page.get_by_role("button", name="Copy")).to_be_focused()
    revoke = page.get_by_role("button", name="Revoke").first
    revoke.press("Enter")
    expect(page.get_by_role("dialog")).to_contain_text("“A script”")
    for _ in range(5):
        press("Tab")
        assert page.evaluate("document.activeElement.matches('dialog *, body')")
    page.get_by_role("button", name="Close").press("Escape")
    expect(revoke).to_be_focused()

    page.goto(reverse("admin:pipeline_configuration_site"))
    page.get_by_label("Public address").fill("https://example.com/?page=1")
    press("Enter")
    expect(page.locator("[aria-invalid=true]")).to_be_focused()

    page.goto(reverse("admin:pipeline_stage_changelist"))
    expect(page.get_by_label("Verdict")).to_be_hidden()
    page.get_by_role("button", name="Filters").press("Space")
    press("Tab")
    expect(page.get_by_label("Flow")).to_be_focused()


def test_a_full_desk(desk, newsroom):
    fill(150, 7, days=90)
    newsroom.program(EXAMPLE.replace("Heat pumps", "Tidal power"))
    newsroom.program(EXAMPLE)
    page = desk.open("admin")
    visit_all(desk, page, "full")
    page.wait_for_function("() => Object.keys(Chart.instances).length == 6")

    page.goto(reverse("admin:pipeline_program_history"))
    page.locator(".rows a").first.click()
    expect(page.locator("del")).to_have_text(re.compile("Tidal power"))
    desk.photograph(page, "diff")

    page.goto(reverse("admin:pipeline_configuration_edit"))
    page.get_by_label("config.yaml").fill("budget:\n  run: 2\n  mnth: 5\n")
    page.get_by_role("button", name="Check and save").click()
    expect(page.get_by_role("alert")).to_contain_text("config.yaml:3: Unknown key 'budget.mnth'")
    page.wait_for_load_state()
    selected = "box => box.value.slice(box.selectionStart, box.selectionEnd)"
    assert page.get_by_label("config.yaml").evaluate(selected) == "  mnth: 5"
    desk.photograph(page, "yaml")
