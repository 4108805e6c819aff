from contextlib import contextmanager

import pytest

from pipeline.llm.client import ModelClient, ModelSettings
from pipeline.llm.messages import Request, Tool, UserTurn
from tests.support.model_server import ModelServer, in_turn

SONNET, HAIKU, LOCAL = "anthropic:claude-sonnet-5-6", "anthropic:claude-haiku-5-5", "openai:llama3.2:3b"
LOOK_UP = Tool(
    name="look_up",
    description="Finds a term.",
    input_schema={"type": "object", "properties": {"term": {"type": "string", "minLength": 2}}, "required": ["term"]},
)

each_provider = pytest.mark.parametrize("model", [SONNET, LOCAL])
streamed_or_not = pytest.mark.parametrize("on_text", [None, lambda text: None], ids=["whole", "streamed"])


def request(model=SONNET, text="Write.", shared="", **fields):
    return Request(model=model, system="You write.", turns=(UserTurn(text=text, shared=shared),), **fields)


def client_of(server, **settings):
    keys = {"anthropic_api_key": "test-key", "openai_api_key": "test-key"}
    urls = {"anthropic_base_url": server.url, "openai_base_url": f"{server.url}/v1"}
    return ModelClient(ModelSettings(**keys | urls | {"first_retry_wait": 0.001, "retry_deadline": 30} | settings))


@contextmanager
def serving(*answers, **settings):
    """A client and its server, which gives these answers in turn, or asks the one function given."""
    with ModelServer(answers[0] if callable(answers[0]) else in_turn(*answers)) as server:
        yield client_of(server, **settings), server
    assert server.refused == []
