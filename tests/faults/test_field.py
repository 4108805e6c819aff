"""Faults that users of similar tools report, most through whole runs. The others have tests beside their subjects."""

import re
from types import SimpleNamespace

import pytest

from pipeline.citations.prose import body_words
from pipeline.models import Run
from pipeline.reports.result import CheckOut
from tests.citations.desk import check
from tests.support.library import facts
from tests.support.loopback import Response
from tests.support.model_server import Say, in_turn
from tests.support.newsroom import memo
from tests.support.staff import in_own_words, plan, verdicts
from tests.support.web_server import article_html

TOPIC, TITLE = "蓄電池と送電網", "蓄電池が夕方の需要を支える理由"
PLACES = ["北海道", "九州地方", "四国と中国", "関東平野"]


def sentence(place, number):
    return (
        f"{PLACES[place]}の蓄電池は夕方の需要を支え、{1000 * (place + 1) + number}メガワットの電力を送電網に供給した。"
    )


def retold(asked):
    """Each figure that was shown, in other words, with no space anywhere."""
    blocks = re.findall(r"<(S\d+)\b[^>]*>\n(.*?)\n</\1>", asked.prompt, re.DOTALL)
    found = [
        (cite, *each) for cite, text in blocks for each in re.findall(r"([^\s。]+?)の蓄電池は[^。]*?(\d+)メガ", text)
    ]
    return [f"{place}では、蓄電池から{number}メガワットが届いた[{cite}]。" for cite, place, number in found]


def judged(asked):
    """The usual judge looks for shared words, so it is shown the figures as words."""
    spaced = re.sub(r"(\d+)メガ", r" \1 メガ", asked.prompt)
    return verdicts(SimpleNamespace(prompt=spaced))


@pytest.mark.parametrize("flow", ["research-blog", "editorial"])
def test_a_japanese_topic_is_searched_written_counted_and_checked_in_japanese(newsroom, flow):
    newsroom.search_with_searxng()
    newsroom.web.pages = {
        f"/{place}": article_html(
            f"{name}の報告", ["".join(sentence(place, at + row) for at in range(10)) for row in range(0, 50, 10)]
        )
        for place, name in enumerate(PLACES)
    }
    sections = [plan()["sections"][0] | {"heading": heading, "words": 800} for heading in ("", "送電網")]
    newsroom.model.script("Queries", [{"queries": ["蓄電池 夕方の需要"], "language": "ja"}])
    newsroom.model.usual |= {
        "Queries": {"queries": [], "language": "ja"},
        "ArticlePlan": plan(title=TITLE, description="夕方の話。", references_heading="参考文献", sections=sections),
        "section": lambda asked: "".join(retold(asked)),
        "Verdicts": judged,
        "first_draft": lambda asked: f"# {TITLE}\n\n{''.join(retold(asked))}",
        "Edits": {"edits": []},
    }

    run = newsroom.run(flow, TOPIC, pause_mode="none")

    assert run.status == Run.Status.COMPLETED, run.message
    text, claims = run.deliverable().text, CheckOut.of(run).claims
    assert len(text) > 4000 and body_words(text) >= 1500
    assert len(claims) == text.count("]。") and {claim.verdict for claim in claims} == {"supported"}
    assert {request.query["language"] for request in newsroom.web.received if request.path == "/search"} == {"ja"}
    writers = newsroom.model.asked["section"] + newsroom.model.asked["first_draft"]
    assert all(TOPIC in asked.prompt and "language" in asked.system for asked in writers)
    if flow == "research-blog":
        post = newsroom.settings.SITE.post_file(run.publication.slug).read_text()
        assert TITLE in post and "参考文献" in post and "References" not in post


def test_a_link_that_no_search_gave_and_a_neighbours_citation_are_not_published(newsroom):
    url, true = newsroom.web.url, in_own_words(facts(1)[0][:-1])
    newsroom.model.add_to_first_section(f"{true} [S1].\n\n{true} ([report]({url}/report-1-2025)).")

    run = newsroom.run(web=False, sources=[memo(0), memo(1), memo(2)], parameters={"min_words": 500})

    assert run.status == Run.Status.NEEDS_EDITOR and not newsroom.posts and not newsroom.web.paths
    assert [
        claim.verdict for claim in CheckOut.of(run).claims if "3100" in claim.text and claim.verdict != "supported"
    ] == ["unsupported", "unreachable"]


def test_a_marker_with_no_reference_is_flagged_and_code_is_not():
    references = "\n".join(f"{number}. Lee. https://example.org/a" for number in (1, 2, 3))

    result = check(f"Sales fell [1] [3] [5].\n\nIt is in `xs[0]` and `xs[4]`.\n\n## References\n\n{references}")

    assert [target for claim in result.claims for target in claim.unretrieved] == ["[5]"]


def test_a_review_that_says_do_not_publish_approves_nothing(newsroom):
    newsroom.model.usual["EditorialDecision"] = Say("Do not PUBLISH.")

    run = newsroom.run()

    assert run.status == Run.Status.FAILED and not newsroom.posts


def test_reasoning_never_reaches_the_post(newsroom):
    newsroom.model.usual["section"] = lambda asked: Say(
        f"<think>I wonder.</think>\n\n{newsroom.model.section(asked)}", thinking="I wonder."
    )

    run = newsroom.run()

    assert "wonder" not in newsroom.settings.SITE.post_file(run.publication.slug).read_text()


def test_a_rate_limit_is_waited_out_and_a_long_query_is_cut_to_fit(newsroom):
    newsroom.search_with_searxng()
    busy = Response("Slow down", 429, {"retry-after": "0"})
    newsroom.web.results = in_turn(busy, busy, list(newsroom.web.pages))
    newsroom.model.script("Queries", [{"queries": [brief := "Battery storage at the peak. " * 21], "language": "en"}])

    run = newsroom.run(brief=brief)

    assert run.status == Run.Status.COMPLETED and run.stages.first().metrics["failed_searches"] == 0
    assert len(newsroom.web.queries) == 3 and max(map(len, newsroom.web.queries)) < 400
