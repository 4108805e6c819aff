import subprocess
import sys

import pytest

from pipeline.errors import BadInput
from pipeline.llm.costs import price
from pipeline.llm.messages import Request, Stop, Usage, UserTurn
from pipeline.llm.reasoning import answer_so_far, without_reasoning
from tests.llm.clients import LOCAL, LOOK_UP, SONNET, each_provider, request, serving, streamed_or_not
from tests.support.loopback import Response
from tests.support.model_server import Say

PROSE = "Queues deliver twice. 二度届く。 " * 200
REVIEW = {
    "$schema": "https://json-schema.org/draft/2020-12/schema",
    "title": "Review",
    "type": "object",
    "properties": {
        "score": {"type": "number", "minimum": 0, "maximum": 10, "description": "Out of ten."},
        "findings": {"type": "array", "minItems": 2, "maxItems": 5, "items": {"$ref": "#/$defs/finding"}},
        "note": {"oneOf": [{"type": "string", "maxLength": 80}, {"type": "null"}]},
    },
    "$defs": {"finding": {"type": "object", "properties": {"title": {"type": "string", "minLength": 1}}}},
}


@each_provider
@streamed_or_not
def test_only_the_answer_is_kept(model, on_text):
    with serving(Say(f"<think>Let me see.</think>\n\n{PROSE}", thinking="Hmm.")) as (client, server):
        reply = client.send(request(model), on_text)

    assert (reply.text, reply.stop) == (PROSE, Stop.END)
    assert reply.usage.input_tokens > 0
    assert reply.usage.output_tokens > 1000
    assert not reply.usage.estimated
    assert server.asked[0].body.get("stream", False) == bool(on_text)
    assert server.asked[0].model == model.split(":", 1)[1]


@each_provider
def test_a_listener_sees_the_answer_grow_without_the_reasoning(model):
    seen = []
    with serving(f"<think>{'Let me see. ' * 20}</think>{PROSE}") as (client, _):
        client.send(request(model), seen.append)

    assert seen[-1] == PROSE != seen[0]
    assert all(PROSE.startswith(text) for text in seen)


@each_provider
def test_a_listener_that_raises_ends_the_call(model):
    def cancel(text):
        raise ValueError("Cancelled")

    with serving(PROSE, max_calls=1) as (client, server):
        with pytest.raises(ValueError, match="Cancelled"):
            client.send(request(model), cancel)
        assert len(server.asked) == 1
        assert client.send(request(model)).text == PROSE


def test_a_long_reply_is_streamed_with_no_listener():
    with serving("Done.") as (client, server):
        assert client.send(request(max_tokens=64_000)).text == "Done."
    assert server.asked[0].body["stream"]


@streamed_or_not
@pytest.mark.parametrize(
    ("model", "reason", "stop"),
    [
        (SONNET, "stop_sequence", Stop.END),
        (SONNET, "pause_turn", Stop.PAUSED),
        (SONNET, "model_context_window_exceeded", Stop.CONTEXT_FULL),
        (SONNET, "schema_enforcement_failed", Stop.SCHEMA_FAILED),
        *[(model, "max_tokens", Stop.CUT_OFF) for model in (SONNET, LOCAL)],
        *[(model, "refusal", Stop.REFUSED) for model in (SONNET, LOCAL)],
        *[(model, "something_new", Stop.UNKNOWN) for model in (SONNET, LOCAL)],
    ],
)
def test_stop_reasons(model, reason, stop, on_text):
    with serving(Say("Part", stop=reason, tool_calls=[("look_up", {"term": "gpl"})])) as (client, _):
        reply = client.send(request(model, tools=(LOOK_UP,)), on_text)
    assert (reply.stop, reply.tool_calls) == (stop, ())


@each_provider
def test_a_schema_is_sent_in_the_form_that_is_accepted(model):
    with serving({"score": 7}) as (client, server):
        client.send(request(model, output_schema=REVIEW))

    [asked] = server.asked
    assert asked.title == "Review"
    assert "maximum: 10" in asked.schema["properties"]["score"]["description"]
    assert "json-schema.org" not in str(asked.schema)
    assert ("Out of ten." in asked.system) == (model == LOCAL)


@pytest.mark.parametrize("field", [{"type": "object", "additionalProperties": {"type": "string"}}, {}])
def test_a_schema_that_would_change_its_meaning_is_not_sent(field):
    with serving("{}") as (client, server), pytest.raises(BadInput, match="'Notes'"):
        client.send(request(output_schema={"title": "Notes", "type": "object", "properties": {"notes": field}}))
    assert server.received == []


def test_structured_output_is_the_last_text_block_and_prose_is_all_of_them():
    content = [{"type": "text", "text": text} for text in ("Here: ", "{}", "")]
    with serving(Response({"content": content, "stop_reason": "end_turn"})) as (client, _):
        assert client.send(request(output_schema=REVIEW)).text == "{}"
        reply = client.send(request())
    assert reply.text == "Here: {}"
    assert reply.native["content"] == content[:2]


@pytest.mark.parametrize(("name", "config"), [("sonnet-5-6", {"effort": "high"}), ("haiku-4-5", None)])
def test_effort_goes_only_to_models_that_take_it(name, config):
    with serving("Done.") as (client, server):
        client.send(request(f"anthropic:claude-{name}", effort="high"))
    assert server.asked[0].body.get("output_config") == config


@each_provider
@streamed_or_not
def test_a_reply_without_usage_is_estimated(model, on_text):
    with serving(Say(PROSE, usage=False)) as (client, _):
        reply = client.send(request(model, text="word " * 400), on_text)

    assert reply.usage.estimated
    assert 400 < reply.usage.input_tokens < 700
    assert reply.usage.output_tokens > 1000
    assert reply.cost_usd is None if model == LOCAL else reply.cost_usd > 0


def test_each_kind_of_token_has_its_price():
    usage = Usage(input_tokens=1000, cache_write_tokens=2000, cache_read_tokens=10_000, output_tokens=500)
    assert price(SONNET, "", usage) == pytest.approx((1000 * 2 + 2000 * 2.5 + 10_000 * 0.1 + 500 * 10) / 1e6)
    assert price("anthropic:claude-unheard-of", "", usage) is None
    assert price("openai:gpt-4o", "https://api.openai.com/v1", usage) > 0
    assert price("openai:gpt-4o", "http://localhost:8080/v1", usage) is None


def test_a_conversation_survives_being_stored():
    with serving(Say("One moment.", tool_calls=[("look_up", {"term": "gpl"})])) as (client, _):
        reply = client.send(request(tools=(LOOK_UP,)))
    longer = request().model_copy(update={"turns": (UserTurn(text="Write."), reply)})
    assert Request.model_validate_json(longer.model_dump_json()) == longer


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        ("\n<Thinking>a</Thinking>\n<reasoning>b</reasoning> Yes.", "Yes."),
        ("[THINK]a[/THINK]Yes.", "Yes."),
        ("<think>never closed", ""),
        ("The template opened it.\n</think>\n\nYes.", "Yes."),
        ("Models write <think>a</think> first.", None),
        ("They end with:\n```\n</think>\n```", None),
        ("    indented code", None),
    ],
)
def test_reasoning_tags(text, answer):
    assert without_reasoning(text) == (text if answer is None else answer)


def test_half_a_tag_is_not_shown():
    assert [answer_so_far(text) for text in ("<thi", "<think>a</thi", "<table>")] == ["", "", "<table>"]


def test_the_slow_imports_wait_for_the_warm_up():
    script = """
import sys
from pipeline.llm.client import ModelClient, ModelSettings
client = ModelClient(ModelSettings(anthropic_api_key="k", anthropic_base_url="http://127.0.0.1"))
slow = {"anthropic", "genai_prices"}
assert not slow & sys.modules.keys()
client.warm_up()
assert slow <= sys.modules.keys() and "django" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)
