"""An editor works through an article's problems, by mouse and keyboard, on a wide screen and a narrow one."""

from django.urls import reverse
from playwright.sync_api import expect

from pipeline.actions.permissions import operator
from pipeline.tasks.rechecks import recheck_now
from tests.flows.test_rechecks import published
from tests.support.library import report_page
from tests.support.loopback import Response
from tests.support.web_server import article_html

PAGES = {
    "/review": article_html(
        "Northgate grid review",
        [
            "The review covers the first full year of the Northgate storage park. Its batteries delivered 3,100 "
            "megawatt hours during evening peaks. Most of that energy had been stored around noon. Peak wholesale "
            "prices were 14% lower than a year earlier. The operator credits storage with much of the fall.",
            "Gas plants were started on 40 fewer evenings. No cell has needed replacing so far.",
        ],
    ),
    "/survey": article_html(
        "What a battery costs",
        [
            "The survey asked buyers what they paid. An installed battery now costs $190 for each kilowatt hour. "
            "Connection queues remain the longest delay. Developers wait 26 months on average for a grid connection."
        ],
    ),
}
ARTICLE = """# Why storage pays at the peak

A battery earns its keep in a few hours of the day.

In its first year, the Northgate park sent out 3,100 megawatt hours in evening peaks ([source]({url}/review)).
Peak wholesale prices were 41% below a year earlier ([source]({url}/review)).

## What it costs

Buyers now pay $190 a kilowatt hour for an installed battery ([source]({url}/survey)).
Developers wait for a grid connection for 26 months on average ([source]({url}/review)).
Insurers have doubled their premiums since 2022.

## What follows

On 40 evenings, gas plants that would once have been started stayed off ([source]({url}/review)). That is the case for
building more, and for building it close to where people live.
"""


def test_from_a_pasted_article_to_every_claim_accounted_for(desk, worker, newsroom):
    newsroom.web.pages |= PAGES
    page = desk.open("editor", "admin:pipeline_run_check")
    page.get_by_label("The article").fill(ARTICLE.format(url=newsroom.web.url))
    desk.photograph(page, "check")
    page.get_by_role("button", name="Check the article").click()
    expect(page.locator("#outcome")).to_have_text("3 claims need your attention", timeout=30_000)
    desk.photograph(page, "evidence")
    panel = page.locator(".claim")

    page.locator(".article mark", has_text="3,100").click()
    expect(panel.locator("mark")).to_contain_text("Its batteries delivered 3,100")
    page.keyboard.press("Escape")
    expect(page.locator(".ruling:focus")).to_have_text("Supported")
    page.keyboard.press("n")
    expect(panel).to_contain_text("14% lower")
    desk.photograph(page, "claim")
    panel.get_by_text("Fix the sentence").click()
    box = panel.get_by_label("The sentence in Markdown")
    box.fill(box.input_value().replace("41%", "14%"))
    box.press("Control+Enter")

    expect(panel).to_contain_text("26 months")
    panel.get_by_text("Choose another source").click()
    expect(panel.locator(".offer mark")).to_contain_text("Developers wait 26 months")
    desk.photograph(page, "sources")
    panel.locator(".offer button").click()

    expect(panel).to_contain_text("Insurers")
    page.set_viewport_size({"width": 390, "height": 800})
    panel.get_by_text("Vouch for it").click()
    panel.get_by_label("How do you know?").fill("I have the renewal notices.")
    panel.get_by_role("button", name="Vouch", exact=True).click()
    expect(page.locator(".ruling", has_text="Changed, not yet checked")).to_have_count(2)
    desk.photograph(page, "changed")
    page.get_by_role("button", name="Check again").click()
    expect(page.locator("#outcome")).to_have_text("Every claim is accounted for", timeout=30_000)


def test_a_finding_leads_from_home_to_old_and_new_wording(desk, newsroom):
    published(newsroom)
    newsroom.web.pages |= {"/report-0": report_page(0).replace("3001", "2750"), "/report-1": Response("", status=404)}
    recheck_now(by=operator())
    page = desk.open("editor")

    page.get_by_role("link", name="Sources of published posts have changed").click()

    expect(page.locator(".was del:visible")).to_have_text("3001")
    expect(page.locator(".now ins:visible")).to_have_text("2750")
    desk.photograph(page, "findings")
    page.get_by_role("button", name="Dismiss").first.click()
    page.get_by_label("Reason").fill("The post gives the date of its figure.")
    page.get_by_role("dialog").get_by_role("button", name="Dismiss").click()
    expect(page.get_by_text("No findings")).to_be_visible()
    assert page.url.endswith(reverse("admin:pipeline_finding_changelist"))
