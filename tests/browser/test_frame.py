from playwright.sync_api import expect

from tests.support.people import PASSWORD, person


def test_signing_in_and_out_by_keyboard(desk):
    person("editor")
    page = desk.open()
    desk.photograph(page, "sign-in")
    expect(page.get_by_label("Username")).to_be_focused()
    page.keyboard.type(f"editor\t{PASSWORD}\n")
    expect(page.get_by_role("link", name="Home")).to_have_attribute("aria-current", "page")
    desk.photograph(page, "home-empty")

    page.get_by_label("Switch between light and dark").press("Enter")
    expect(page.locator("html.dark")).to_be_visible()
    page.get_by_label("Sign out").press("Enter")
    expect(page.get_by_role("heading", name="Sign in")).to_be_visible()
