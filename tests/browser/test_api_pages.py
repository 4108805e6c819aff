from playwright.sync_api import expect


def test_a_token_from_the_desk_works_in_the_interactive_documentation(desk):
    page = desk.open("admin", "admin:pipeline_token_changelist")
    page.get_by_label("What it is for").fill("Trying it out")
    page.get_by_role("button", name="Make the token").click()
    secret = page.get_by_label("The new token").input_value()
    desk.photograph(page, "tokens")

    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.get_by_role("link", name="Try the API").click()
    page.get_by_role("button", name="Authorize", exact=True).click()
    page.locator(".auth-container input").fill(secret)
    page.locator(".auth-container button.authorize").click()
    page.locator(".auth-container button.btn-done").click()
    page.get_by_text("Who am i").click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute", exact=True).click()

    expect(page.locator(".live-responses-table")).to_contain_text('"role": "researcher"', timeout=20_000)
    assert all(url.startswith((desk.url, "data:")) for url in asked)
