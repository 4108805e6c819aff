"""Opt-in: a real model behind any OpenAI-compatible server. It proves the protocol, and nothing about quality."""

import json
import os

import pytest

from pipeline.llm.settings import ModelSettings
from pipeline.models import Run

pytestmark = pytest.mark.real_model


def test_a_real_model_completes_a_brew(newsroom):
    model = f"openai:{os.environ.get('TEST_MODEL_NAME', 'local')}"
    newsroom.settings.MODELS = ModelSettings(
        openai_base_url=os.environ["TEST_MODEL_URL"],
        openai_api_key=os.environ.get("TEST_MODEL_KEY", ""),
        **dict.fromkeys(["fast", "default", "strong"], model),
    )
    newsroom.change("SEARCH", services=())
    newsroom.configure("memory.enabled", "false")
    newsroom.patience = 3600

    run = newsroom.run("brew", brief="Should a small bakery open on Sundays?", parameters={"type": "strategy"})

    assert (run.status, run.offline) == (Run.Status.COMPLETED, False), run.message
    assert json.loads(run.deliverable().text)["recommendation"]
    print(run.deliverable().text, [(stage.step, stage.tokens, stage.calls.count()) for stage in run.stages.all()])
