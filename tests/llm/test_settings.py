import pytest

from pipeline.errors import BadInput
from pipeline.llm.client import ModelSettings

HAIKU, SONNET, OPUS = (f"anthropic:claude-{name}" for name in ("haiku-5-5", "sonnet-5-6", "opus-5-6"))
SMALL, LARGE = "openai:llama3.2:3b", "openai:llama3.3:70b"
CLAUDE, SERVER = {"anthropic_api_key": "secret"}, {"openai_base_url": "http://localhost:11434/v1"}


@pytest.mark.parametrize(
    ("given", "models"),
    [
        (CLAUDE, [HAIKU, SONNET, OPUS]),
        (CLAUDE | {"strong": "sonnet"}, [HAIKU, SONNET, SONNET]),
        (CLAUDE | {"strong": "sonnet", "default": "opus"}, [HAIKU, OPUS, SONNET]),
        (CLAUDE | {"default": "anthropic:haiku"}, [HAIKU, HAIKU, OPUS]),
        (CLAUDE | SERVER | {"fast": SMALL}, [SMALL, SONNET, OPUS]),
        (SERVER | {"fast": SMALL}, [SMALL, SMALL, SMALL]),
        (SERVER | {"fast": SMALL, "strong": LARGE}, [SMALL, LARGE, LARGE]),
        (SERVER | {"fast": SMALL, "default": "haiku", "strong": LARGE}, [SMALL, SMALL, LARGE]),
    ],
)
def test_tiers(given, models):
    assert ModelSettings(**given).models() == dict(zip(["fast", "default", "strong"], models, strict=True))


@pytest.mark.parametrize(
    ("given", "variable"),
    [
        (SERVER, "PENSIEVE_MODEL_DEFAULT"),
        (SERVER | {"default": SONNET}, "ANTHROPIC_API_KEY"),
        ({"default": "sonnet"}, "ANTHROPIC_API_KEY"),
        ({"default": SMALL}, "OPENAI_BASE_URL"),
        (SERVER | {"strong": "llama3.2:3b"}, "PENSIEVE_MODEL_STRONG"),
        (SERVER | {"fast": "openai:"}, "PENSIEVE_MODEL_FAST"),
        ({"openai_base_url": "localhost:11434", "fast": SMALL}, "OPENAI_BASE_URL"),
        (CLAUDE | {"anthropic_base_url": "http://localhost:port"}, "ANTHROPIC_BASE_URL"),
        ({"anthropic_api_key": "secret\nmore"}, "ANTHROPIC_API_KEY"),
        ({"anthropic_api_key": "“secret”"}, "ANTHROPIC_API_KEY"),
    ],
)
def test_half_a_set_up_names_what_to_set(given, variable):
    settings = ModelSettings(**given)
    assert settings.configured
    with pytest.raises(BadInput, match=variable) as raised:
        settings.models()
    assert "secret" not in str(raised.value)


def test_nothing_set_is_not_configured():
    assert not ModelSettings().configured


def test_keys_are_not_printed():
    settings = ModelSettings(anthropic_api_key="secret", openai_api_key="secret")
    assert "secret" not in repr([settings, settings.service(SONNET)])
