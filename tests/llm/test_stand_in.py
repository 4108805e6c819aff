"""Every other test leans on the stand-in's refusals, so each is shown to happen."""

import httpx2
import pytest

from tests.llm.api_rules import VERSION
from tests.support.model_server import ModelServer, Say

MARK = {"cache_control": {"type": "ephemeral"}}
ASK = {"role": "user", "content": "Write."}
RESULT = {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "toolu_1_0", "content": "Found."}]}


@pytest.fixture(scope="module")
def post():
    answer = Say(tool_calls=[("look_up", {})])
    with ModelServer(lambda asked: answer) as server, httpx2.Client(base_url=server.url, trust_env=False) as http:

        def post(key="test-key", version=VERSION, **changes):
            body = {"model": "claude-sonnet-5-6", "max_tokens": 100, "messages": [ASK]} | changes
            headers = {"authorization": f"Bearer {key}", "anthropic-version": version}
            return http.post("/v1/messages", json=body, headers=headers).json()

        yield post


def schema(**keywords):
    return {"output_config": {"format": {"type": "json_schema", "schema": keywords}}}


@pytest.mark.parametrize(
    ("changes", "complaint"),
    [
        ({"key": "other"}, "Invalid API key"),
        ({"version": "2020-01-01"}, "anthropic-version"),
        ({"model": "claude-3-opus"}, "model:"),
        ({"temperature": 0}, "temperature"),
        ({"messages": [ASK, {"role": "assistant", "content": "{"}]}, "prefill"),
        ({"tool_choice": {"type": "any"}}, "tool_choice"),
        ({"thinking": {"type": "disabled"}}, "thinking"),
        ({"model": "claude-haiku-4-5", "output_config": {"effort": "low"}}, "effort"),
        (schema(type="integer", minimum=1), "minimum"),
        (schema(type="array", items={"type": "object"}), "additionalProperties"),
        (schema(**{"$ref": "#/$defs/a", "$defs": {"a": {"$ref": "#/$defs/a"}}}), "recursive"),
        ({"system": [{"type": "text", "text": "a", **MARK}] * 4, **MARK}, "maximum of 4"),
        ({"messages": [{"role": "user", "content": ""}]}, "text content blocks"),
        ({"messages": [RESULT]}, "unexpected tool_use_id"),
    ],
)
def test_requests_that_are_refused(post, changes, complaint):
    assert complaint in post(**changes)["error"]["message"]


def test_a_turn_must_come_back_whole_and_answered(post):
    thinking, call = post()["content"]

    def go_on(content, then=RESULT, **changes):
        return post(messages=[ASK, {"role": "assistant", "content": content}, then], **changes)

    assert go_on([thinking, call])["type"] == "message"
    assert "tool_result" in go_on([thinking, call], ASK)["error"]["message"]
    assert "dropped" in go_on([call])["error"]["message"]
    assert "different conversation" in go_on([thinking | {"thinking": "New."}, call])["error"]["message"]
    assert "different conversation" in go_on([thinking, call], system="New.")["error"]["message"]


def test_the_cache_hits_only_on_a_marked_prefix_that_is_long_enough(post):
    def reads_again(text, mark, **changes):
        system = [{"type": "text", "text": text, **mark}]
        post(system=system)
        return post(system=system, **changes)["usage"]["cache_read_input_tokens"] > 0

    assert reads_again("a " * 2000, MARK)
    assert not reads_again("b " * 2000, {})
    assert not reads_again("c " * 20, MARK)
    assert not reads_again("d " * 2000, MARK, **schema(type="string"))
