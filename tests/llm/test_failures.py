import traceback

import pytest

from pipeline.llm.errors import ModelError, Outage, TooLarge
from tests.llm.clients import LOCAL, SONNET, client_of, each_provider, request, serving, streamed_or_not
from tests.support.loopback import Hangup, Loopback, Response
from tests.support.model_server import ModelServer, Say, api_error

PROSE = "Queues deliver twice. " * 100


@each_provider
@streamed_or_not
def test_passing_faults_are_waited_out(model, on_text):
    faults = [api_error(429, "rate_limit_error"), api_error(529, "overloaded_error"), Response("<h1>Bad</h1>", 502)]
    with serving(*faults, "Done.") as (client, server):
        assert client.send(request(model), on_text).text == "Done."
    assert len(server.asked) == 4


@each_provider
@pytest.mark.parametrize("breaks", ["error", "hangup", "silence"])
def test_a_broken_stream_starts_over_and_is_paid_for(model, breaks):
    seen = []
    with serving(Say("Lost words. " * 100, breaks=breaks), PROSE) as (client, _):
        reply = client.send(request(model), seen.append)
        unbroken = client.send(request(model))

    assert reply.text == seen[-1] == PROSE
    assert seen[0].startswith("Lost words.")
    assert "" in seen
    assert reply.usage.input_tokens >= 2 * unbroken.usage.input_tokens
    assert reply.usage.output_tokens > unbroken.usage.output_tokens + 100
    assert reply.cost_usd is None if model == LOCAL else reply.cost_usd > unbroken.cost_usd


def test_streams_that_keep_breaking_are_given_up_with_their_cost():
    with serving(Say(PROSE, breaks="error")) as (client, server):
        with pytest.raises(Outage, match=r"Overloaded.*5 tries") as raised:
            client.send(request(), lambda text: None)
        once = client.send(request()).usage.input_tokens

    assert len(server.asked) == 6
    assert raised.value.usage.input_tokens == 5 * once
    assert raised.value.cost_usd > 0


@each_provider
def test_an_outage_ends_at_the_deadline(model):
    overloaded = api_error(529, "overloaded_error")
    with serving(overloaded, retry_deadline=0.05) as (client, _), pytest.raises(Outage, match="Try again later"):
        client.send(request(model))


@pytest.mark.parametrize(
    "headers",
    [{"retry-after": "3600"}, {"retry-after-ms": "3600000"}, {"retry-after": "Fri, 01 Jan 2100 00:00:00 GMT"}],
)
def test_a_wait_beyond_the_deadline_is_reported_and_holds_up_nobody(headers):
    with serving(api_error(429, "rate_limit_error", headers=headers), "Done.") as (client, _):
        with pytest.raises(Outage, match="asks for a wait"):
            client.send(request())
        assert client.send(request()).text == "Done."


@each_provider
@pytest.mark.parametrize(
    ("answer", "advice"),
    [
        (api_error(429, "rate_limit_error", code="enforced_spend_limit_reached"), "spend limit"),
        (api_error(429, "rate_limit_error", code="contract_spend_limit_reached"), "spend limit"),
        (api_error(429, "insufficient_quota"), "add credit"),
        (api_error(400, "invalid_request_error", "Your credit balance is too low."), "add credit"),
        (api_error(402, "billing_error"), "add credit"),
        (api_error(403, "permission_error"), "_API_KEY"),
        (api_error(404, "not_found_error"), "PENSIEVE_MODEL_DEFAULT"),
        (Response({"error": "model 'x' not found"}, 404), "model 'x' not found"),
        (api_error(400, "invalid_request_error", "Needs data retention."), "Needs data retention"),
        (api_error(500, "api_error", headers={"x-should-retry": "false"}), "500"),
        (Response("<h1>Welcome</h1>", headers={"content-type": "text/html"}), "_BASE_URL"),
        (Response({"status": "ok"}), "_BASE_URL"),
    ],
)
@streamed_or_not
def test_lasting_faults_say_what_to_do_and_are_not_resent(model, answer, advice, on_text):
    with serving(answer) as (client, server), pytest.raises(ModelError, match=advice):
        client.send(request(model), on_text)
    assert len(server.asked) == 1


@each_provider
def test_a_prompt_over_the_context_is_sent_once(model):
    with ModelServer(lambda asked: "Done.", context=100) as server, pytest.raises(TooLarge):
        client_of(server).send(request(model, text=PROSE))
    assert len(server.received) == 1


@each_provider
def test_a_proxys_size_limit_is_too_large_as_well(model):
    with serving(Response("<h1>413</h1>", 413)) as (client, _), pytest.raises(TooLarge):
        client.send(request(model))


@pytest.mark.parametrize(("model", "variable"), [(SONNET, "ANTHROPIC_API_KEY"), (LOCAL, "OPENAI_API_KEY")])
def test_a_bad_key_is_named_and_never_shown(model, variable):
    def echo(received):
        return api_error(401, "authentication_error", f"Unknown: {received.headers['authorization']}")

    with Loopback(echo) as server, pytest.raises(ModelError, match=variable) as raised:
        client_of(server).send(request(model))
    assert "test-key" not in "".join(traceback.format_exception(raised.value))


@each_provider
def test_a_server_that_has_never_answered_is_soon_given_up(model):
    def hang_up(received):
        raise Hangup

    with Loopback(hang_up) as server, pytest.raises(Outage, match="_BASE_URL"):
        client_of(server).send(request(model))
    assert len(server.received) == 3


@each_provider
def test_a_server_that_has_answered_before_is_waited_for(model):
    def answer(asked):
        if 1 < len(server.asked) < 7:
            raise Hangup
        return "Done."

    with serving(answer) as (client, server):
        assert [client.send(request(model)).text for _ in range(2)] == ["Done.", "Done."]


@each_provider
def test_a_prompt_that_is_not_text_is_explained(model):
    with serving("Done.") as (client, _), pytest.raises(ModelError, match="UTF-8"):
        client.send(request(model, text="caf\udce9"))


def test_each_key_goes_to_its_own_service_whatever_the_environment_says(monkeypatch):
    with ModelServer(lambda asked: "Claude", key="a") as claude, ModelServer(lambda asked: "Local", key="") as local:
        monkeypatch.setenv("ANTHROPIC_AUTH_TOKEN", "other")
        monkeypatch.setenv("ANTHROPIC_PROFILE", "other")
        monkeypatch.setenv("ANTHROPIC_CUSTOM_HEADERS", "authorization: Bearer other")
        monkeypatch.setenv("ANTHROPIC_BASE_URL", local.url)
        monkeypatch.setenv("HTTP_PROXY", local.url)
        client = client_of(claude, anthropic_api_key="a", openai_api_key="", openai_base_url=local.url)

        assert [client.send(request(model)).text for model in (SONNET, LOCAL)] == ["Claude", "Local"]
    assert [received.headers["authorization"] for received in local.received] == [None]
