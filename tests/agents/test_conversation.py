import threading

import pytest

from pipeline.agents.conversation import ToolError, converse
from pipeline.agents.output import InvalidOutput
from pipeline.llm.errors import TooLarge, UnusableReply
from pipeline.llm.messages import Reply
from tests.llm.clients import LOOK_UP, each_provider, request, serving, streamed_or_not
from tests.support.model_server import Say

SCORE = {"type": "object", "properties": {"score": {"type": "integer", "maximum": 10}}, "required": ["score"]}
DEFINE = {"look_up": lambda arguments: f"{arguments['term']} is a licence."}


def looking_up(*terms, **fields):
    return Say(tool_calls=[("look_up", {"term": term}) for term in terms], **fields)


@each_provider
def test_invalid_output_is_repaired_once(model):
    with serving({"score": 11}, {"score": 9}) as (client, server):
        answer = converse(request(model, output_schema=SCORE), client.send)

    assert (answer.text, answer.data) == ('{"score": 9}', {"score": 9})
    assert "11 is greater than the maximum of 10" in server.asked[1].prompt


def test_a_check_shares_the_one_repair():
    def check(data):
        raise InvalidOutput(f"{data['score']} cites no source.")

    with serving("{}", {"score": 9}) as (client, server), pytest.raises(UnusableReply, match="9 cites no") as raised:
        converse(request(output_schema=SCORE), client.send, check=check)
    assert len(server.asked) == 2
    assert raised.value.text == '{"score": 9}'


def test_prose_is_checked_as_text():
    def check(text):
        if "[S9]" in text:
            raise InvalidOutput("There is no source S9.")

    with serving("True [S9].", "True [S1].") as (client, server):
        answer = converse(request(), client.send, check=check)
    assert (answer.text, answer.data) == ("True [S1].", None)
    assert "There is no source S9." in server.asked[1].prompt


@each_provider
def test_a_cut_off_reply_is_asked_for_again_with_more_room(model):
    with serving(looking_up("gpl", text="It beg", stop="max_tokens"), "It begins and ends.") as (client, server):
        answer = converse(request(model, tools=(LOOK_UP,)), client.send, tools={"look_up": pytest.fail})

    assert answer.text == "It begins and ends."
    assert [asked.body["max_tokens"] for asked in server.asked] == [8000, 16_000]
    assert server.asked[0].body["messages"] == server.asked[1].body["messages"]


@pytest.mark.parametrize(("room", "tried"), [(8000, [8000, 16_000, 32_000]), (40_000, [40_000, 64_000])])
def test_more_room_has_a_bound(room, tried):
    with serving(Say("It beg", stop="max_tokens")) as (client, server), pytest.raises(UnusableReply, match="cut off"):
        converse(request(max_tokens=room), client.send)
    assert [asked.body["max_tokens"] for asked in server.asked] == tried


@pytest.mark.parametrize(
    ("say", "error", "message", "calls"),
    [
        (Say("Part", stop="refusal", stop_details={"category": "cyber"}), UnusableReply, r"refused.*cyber", 1),
        (Say("Part", stop="model_context_window_exceeded"), TooLarge, "context", 1),
        (Say("Part", stop="schema_enforcement_failed"), UnusableReply, "schema", 2),
        (Say("Part", stop="something_new"), UnusableReply, "something_new", 1),
        (Say("Part", stop=None), UnusableReply, "unfinished", 1),
        (Say("Part", stop="tool_use"), UnusableReply, "unfinished", 1),
        (Say("Part", stop="pause_turn"), UnusableReply, "3 turns", 3),
        (looking_up("gpl"), UnusableReply, "3 turns", 3),
        (Say(" \n"), UnusableReply, "empty", 2),
    ],
)
def test_a_failure_never_looks_like_an_answer(say, error, message, calls):
    with serving(say) as (client, server), pytest.raises(error, match=message):
        converse(request(tools=(LOOK_UP,)), client.send, tools=DEFINE, max_turns=3)
    assert len(server.asked) == calls


@each_provider
def test_an_empty_reply_is_answered_with_a_new_message(model):
    with serving(Say(thinking="Hmm."), "Done.") as (client, server):
        assert converse(request(model), client.send).text == "Done."
    assert "empty" in server.asked[1].prompt


def test_a_paused_turn_goes_on_where_it_stopped():
    with serving(Say("It begins ", stop="pause_turn"), "and ends.") as (client, _):
        assert converse(request(), client.send).text == "It begins and ends."


@each_provider
@streamed_or_not
def test_a_turns_tools_run_side_by_side(model, on_text):
    both_running = threading.Barrier(2, timeout=10)

    def look_up(arguments):
        both_running.wait()
        return arguments["term"].upper()

    long_term = "a term long enough to arrive in several pieces"
    with serving(looking_up(long_term, "mpl", text="Looking.", thinking="Two."), {"score": 2}) as (client, server):
        asking = request(model, tools=(LOOK_UP,), output_schema=SCORE)
        answer = converse(asking, lambda request: client.send(request, on_text), tools={"look_up": look_up})

    assert answer.data == {"score": 2}
    assert server.asked[1].tool_results == [long_term.upper(), "MPL"]


@each_provider
def test_the_model_hears_of_its_mistakes_and_of_tool_errors(model):
    def look_up(arguments):
        raise ToolError("The index is down.")

    calls = [("shell", {}), ("look_up", {"term": "x"}), ("look_up", '{"term": "gp'), ("look_up", {"term": "gpl"})]
    sent = []

    def send(request):
        sent.append(request)
        return client.send(request, lambda text: None)

    with serving(Say(tool_calls=calls), "Done.") as (client, server):
        assert converse(request(model, tools=(LOOK_UP,)), send, tools={"look_up": look_up}).text == "Done."

    expected = ["no tool named 'shell'", "too short", "not a JSON object", "The index is down."]
    assert all(words in result for words, result in zip(expected, server.asked[1].tool_results, strict=True))
    assert all(result.is_error for result in sent[1].turns[-1].tool_results)


def test_a_fault_in_a_tool_is_not_hidden():
    with serving(looking_up("gpl")) as (client, _), pytest.raises(ZeroDivisionError):
        converse(request(tools=(LOOK_UP,)), client.send, tools={"look_up": lambda arguments: 1 / 0})


def test_a_long_conversation_uses_the_cache_and_replays_without_a_call():
    stored = {}

    def send(request):
        key = request.model_dump_json()
        if key not in stored:
            stored[key] = client.send(request).model_dump_json()
        return Reply.model_validate_json(stored[key])

    answers = [looking_up("gpl"), Say(stop="schema_enforcement_failed"), looking_up("mpl"), "", "{}", {"score": 3}]
    asking = request(text="A long brief. " * 300, tools=(LOOK_UP,), output_schema=SCORE)
    with serving(*answers) as (client, server):
        first, replayed = (converse(asking, send, tools=DEFINE) for _ in range(2))

    assert first.data == replayed.data == {"score": 3}
    assert len(server.asked) == len(answers)
    reads = [Reply.model_validate_json(reply).usage.cache_read_tokens for reply in stored.values()]
    assert reads[0] == 0 < min(reads[1:])
