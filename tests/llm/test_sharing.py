"""What calls made side by side share: the limiter and the cache."""

import threading
import time
from types import SimpleNamespace

import pytest

from pipeline.llm import limiter, prefixes
from pipeline.llm.errors import ModelError
from pipeline.llm.messages import UserTurn
from pipeline.threads import in_background, side_by_side
from tests.llm.clients import LOOK_UP, request, serving
from tests.support.loopback import Response
from tests.support.model_server import api_error

SOURCES = "A source that every section draws on. " * 200


def meeting_of(parties):
    """Answers only when that many requests are in flight together."""
    barrier = threading.Barrier(parties, timeout=10)
    return lambda asked: f"Arrived {barrier.wait()}"


def test_calls_in_flight_are_bounded():
    meet, in_flight, counts = meeting_of(3), [], []

    def answer(asked):
        in_flight.append(asked)
        counts.append(len(in_flight))
        text = meet(asked)
        time.sleep(0.05)  # A fourth call that was let through must have time to arrive.
        in_flight.pop()
        return text

    with serving(answer, max_calls=3) as (client, _):
        side_by_side(client.send, [request()] * 6)
    assert max(counts) == 3


def test_one_429_holds_back_other_calls_too(monkeypatch):
    held, over = threading.Semaphore(0), threading.Event()

    def sleep(seconds):
        held.release()
        over.wait(10)

    monkeypatch.setattr(limiter, "time", SimpleNamespace(sleep=sleep, monotonic=lambda: 100 * over.is_set()))
    with serving(api_error(429, "rate_limit_error"), "Done.") as (client, server):
        calls = []
        for _ in range(2):
            calls.append(in_background(lambda: client.send(request())))
            assert held.acquire(timeout=30)
        assert len(server.asked) == 1
        over.set()
        assert [call.result().text for call in calls] == ["Done.", "Done."]


def test_sections_write_their_shared_prefix_once_and_then_read_it():
    meet = meeting_of(4)
    with serving(lambda asked: "First." if len(server.asked) == 1 else meet(asked)) as (client, server):
        replies = side_by_side(client.send, [request(text=f"Section {n}", shared=SOURCES) for n in range(5)])

    [writer] = [reply for reply in replies if reply.usage.cache_write_tokens]
    readers = [reply for reply in replies if reply.usage.cache_read_tokens == writer.usage.cache_write_tokens]
    assert len(readers) == 4
    assert all(reader.cost_usd < writer.cost_usd / 5 for reader in readers)


@pytest.mark.parametrize(
    ("first", "second", "is_read"),
    [
        ({"shared": "One draft."}, {"shared": "The next draft."}, True),
        ({"text": "One brief.", "tools": (LOOK_UP,)}, {"text": "Another.", "tools": (LOOK_UP,)}, True),
        ({"text": "One brief."}, {"text": "Another."}, False),
    ],
)
def test_a_system_prompt_that_was_cached_anyway_serves_a_call_on_other_material(first, second, is_read):
    with serving(lambda asked: "Done.") as (client, _):
        replies = [client.send(request(**each).model_copy(update={"system": SOURCES})) for each in (first, second)]

    assert bool(replies[0].usage.cache_write_tokens) == is_read
    assert bool(replies[1].usage.cache_read_tokens) == is_read


def test_the_others_go_as_soon_as_the_first_reply_begins(monkeypatch):
    monkeypatch.setattr(prefixes, "LONGEST_WAIT", 60)
    second_arrived = threading.Event()

    def slow_reply():
        yield b'event: message_start\ndata: {"type": "message_start", "message": {}}\n\n'
        stop = b"end_turn" if second_arrived.wait(10) else b"refusal"
        yield b'event: message_delta\ndata: {"type": "message_delta", "delta": {"stop_reason": "%s"}}\n\n' % stop

    def answer(asked):
        if len(server.asked) == 1:
            return Response(slow_reply(), headers={"content-type": "text/event-stream"})
        second_arrived.set()
        return "Done."

    with serving(answer) as (client, server):
        replies = side_by_side(client.send, [request(shared=SOURCES)] * 2)
    assert [reply.stop for reply in replies] == ["end", "end"]


@pytest.mark.parametrize(
    "requests",
    [
        [request(shared="Too short to cache.")] * 2,
        [request("anthropic:claude-haiku-4-5", shared=SOURCES)] * 2,
        [request(shared=SOURCES, effort="low"), request(shared=SOURCES, effort="high")],
    ],
)
def test_calls_that_cannot_hit_do_not_wait(requests, monkeypatch):
    monkeypatch.setattr(prefixes, "LONGEST_WAIT", 60)
    with serving(meeting_of(2)) as (client, server):
        side_by_side(client.send, requests)
    assert len(server.asked) == 2


def test_the_wait_for_a_slow_first_call_is_bounded(monkeypatch):
    monkeypatch.setattr(prefixes, "LONGEST_WAIT", 0.01)
    with serving(meeting_of(2)) as (client, _):
        replies = side_by_side(client.send, [request(shared=SOURCES)] * 2)
    assert [reply.usage.cache_read_tokens for reply in replies] == [0, 0]


def test_after_a_failed_first_call_another_goes_first():
    with serving(api_error(400, "invalid_request_error"), "Done.") as (client, _):
        with pytest.raises(ModelError):
            client.send(request(shared=SOURCES))
        replies = side_by_side(client.send, [request(shared=SOURCES)] * 3)
    assert sum(bool(reply.usage.cache_read_tokens) for reply in replies) == 2


def test_no_more_marks_are_sent_than_the_api_allows():
    turns = tuple(UserTurn(shared=f"Source {n}") for n in range(6))
    with serving("Done.") as (client, _):
        assert client.send(request().model_copy(update={"turns": turns})).text == "Done."
