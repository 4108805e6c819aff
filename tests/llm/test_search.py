import pytest

from pipeline.llm.errors import ModelError
from pipeline.llm.messages import WebHit
from tests.llm.clients import HAIKU, LOCAL, serving
from tests.support.model_server import Say, api_error

A, B, C = ({"url": f"https://example.org/{name}", "title": name, "page_age": "May 2026"} for name in "abc")
FOUND = Say("done", search_results=[A, A, B, C])


def search(client, model=HAIKU, **options):
    return client.search_web("patent clauses", model=model, limit=2, **options)


def test_a_search_gives_hits_and_costs_its_fee():
    with serving(FOUND) as (client, server):
        found = search(client, blocked_domains=("example.com",))

    assert found.hits == tuple(WebHit(url=hit["url"], title=hit["title"], age="May 2026") for hit in (A, B))
    assert found.usage.web_searches == 1
    assert 0.01 < found.cost_usd < 0.011
    [asked] = server.asked
    assert asked.search_query == "patent clauses"
    assert asked.body["tools"][0]["blocked_domains"] == ["example.com"]


def test_haiku_searches_for_a_local_model():
    with serving(FOUND) as (client, server):
        assert search(client, LOCAL).hits
    assert server.asked[0].model == "claude-haiku-5-5"


def test_finding_nothing_is_not_a_failure():
    with serving(Say("done", search_results=[])) as (client, _):
        assert search(client).hits == ()


@pytest.mark.parametrize("stop", ["pause_turn", "max_tokens"])
def test_results_are_enough_however_the_reply_ends(stop):
    with serving(Say(search_results=[A], stop=stop)) as (client, server):
        assert search(client).hits
    assert len(server.asked) == 1


@pytest.mark.parametrize(
    "first", [Say(search_error="too_many_requests"), Say(search_error="unavailable"), Say(stop="pause_turn"), "I know."]
)
def test_a_search_recovers_and_counts_every_reply(first):
    with serving(first, FOUND) as (client, _):
        found, at_once = search(client), search(client)

    assert found.hits == at_once.hits
    assert found.usage.input_tokens >= 2 * at_once.usage.input_tokens
    assert found.usage.web_searches == 1


@pytest.mark.parametrize(
    ("answer", "message", "requests"),
    [
        (Say(search_error="query_too_long"), "query_too_long", 1),
        (Say(search_error="unavailable"), "unavailable", 6),
        ("I know this already.", "did not", 2),
        (Say(stop="pause_turn"), "did not", 8),
        (Say(stop="refusal"), "refused", 1),
        (api_error(400, "invalid_request_error", "Web search is not enabled for this organization"), "turn on", 1),
    ],
)
def test_a_failed_search_is_an_error(answer, message, requests):
    with serving(answer) as (client, server), pytest.raises(ModelError, match=f"{message}.*PENSIEVE_SEARCH"):
        search(client)
    assert len(server.asked) == requests
