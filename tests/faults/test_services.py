"""Beyond tests/llm: the limits of structured output, stalls, and replies that no database could keep."""

import json
import threading

import pytest

from pipeline.citations import judging
from pipeline.flows.catalog import builtin_flow, builtin_paths
from pipeline.llm.schemas import enforceable
from pipeline.models import Run
from pipeline.steps import schemas
from pipeline.steps.remembering import questions
from tests.llm.api_rules import check_schema
from tests.llm.clients import each_provider, request, serving
from tests.support.loopback import Response
from tests.support.model_server import Say, api_error

# For one request to a model before 5.6, as the fast tier is.
MOST_OPTIONAL, MOST_UNIONS = 24, 16


def every_schema():
    shapes = [schemas.TopicProposal, schemas.Queries, schemas.ArticlePlan, schemas.Edits, schemas.SeamEdits]
    shapes += [questions.Lessons, questions.Preferences, questions.CondensedNote, judging._Verdicts]
    yield from ((shape.__name__, shape.model_json_schema()) for shape in shapes)
    yield "improvable text", schemas.improvable(None)
    for flow in map(builtin_flow, builtin_paths()):
        for name in (name for name in flow.files if name.endswith(".json")):
            yield name, (schema := json.loads(flow.files[name]))
            yield f"improvable {name}", schemas.improvable(schema)
            yield f"{name} with edits", schemas.with_edits(schema)


def parts(schema, root):
    """With each definition as often as it is used, as the service counts them."""
    yield (schema := root["$defs"][schema["$ref"].rpartition("/")[2]] if "$ref" in schema else schema)
    for part in [
        *schema.get("properties", {}).values(),
        *schema.get("anyOf", []),
        *filter(None, [schema.get("items")]),
    ]:
        yield from parts(part, root)


def test_every_schema_that_we_send_is_within_the_services_limits():
    for name, schema in every_schema():
        sent = enforceable(schema)
        check_schema(sent, sent)
        found = list(parts(sent, sent))
        optional = sum(len(part.get("properties", {}).keys() - set(part.get("required", []))) for part in found)
        unions = sum("anyOf" in part or isinstance(part.get("type"), list) for part in found)
        assert optional <= MOST_OPTIONAL and unions <= MOST_UNIONS, name


@each_provider
def test_a_stream_that_stalls_is_asked_for_again(model, monkeypatch):
    monkeypatch.setattr("anthropic._base_client.DEFAULT_STREAM_IDLE_TIMEOUT", 0.3)
    monkeypatch.setattr("pipeline.llm.chat.LONGEST_SILENCE", 0.3)
    over, let_go = threading.Event(), []

    def stall():
        yield b": hello\n\n"
        let_go.append(over.wait(30))

    with serving(Response(stall(), headers={"content-type": "text/event-stream"}), "Done.") as (client, _):
        assert client.send(request(model), lambda text: None).text == "Done."
        assert not let_go
        over.set()


def test_a_retired_model_stops_the_run_and_names_the_setting(newsroom):
    newsroom.model.usual["Queries"] = api_error(404, "not_found_error", "model: gone")

    run = newsroom.run()

    assert run.status == Run.Status.FAILED and "retired" in run.stages.last().message
    assert len(newsroom.server.asked) == 1


@pytest.mark.parametrize("odd", ["\\u0000", "\\ud83d"])
def test_characters_that_a_database_refuses_do_not_lose_a_paid_reply(newsroom, odd):
    flow = """
name: odd
deliverable: a.md
steps:
  a: {prompt: work.md}
  b: {prompt: work.md, reads: a.md, reviews: true, output: b.json}
"""
    schema = {"title": "B", "type": "object", "properties": {"summary": {"type": "string"}, "mood": {"type": "string"}}}
    event = '{"type": "%s", %s}'
    events = [
        event % ("message_start", '"message": {}'),
        event % ("content_block_start", f'"index": 0, "content_block": {{"type": "text", "text": "Odd{odd} words."}}'),
        event % ("message_delta", '"delta": {"stop_reason": "end_turn"}'),
    ]
    body = "".join(f"event: {each.split(chr(34))[3]}\ndata: {each}\n\n" for each in events)
    newsroom.model.script("text", [Response(body, headers={"content-type": "text/event-stream"})])
    newsroom.model.script("B", [Say(f'{{"summary": "Fine{odd}", "mood": "calm{odd}"}}')])

    run = newsroom.run(newsroom.flow(flow, b_json=schema))

    assert run.status == Run.Status.COMPLETED, run.message
    assert run.deliverable().text.startswith("Odd") and "\0" not in run.stages.get(step="b").message
