"""One request and its whole reply: paced, bounded in size and time, and tried again while the trouble may pass."""

import time
from dataclasses import dataclass
from email.utils import mktime_tz, parsedate_tz

import httpx2
from tenacity import RetryCallState, Retrying, retry_if_exception_type, retry_if_result, stop_after_attempt

from pipeline.web.connections import Dropped, time_limit
from pipeline.web.pacing import Pace

FIRST_WAIT_SECONDS = 0.5
_PASSING = {429, 500, 502, 503, 504}


@dataclass(frozen=True)
class Limits:
    size: int
    seconds: float  # For one try.
    tries: int
    patience: float  # For all the waits between tries.


@dataclass(frozen=True)
class Reply:
    status: int
    headers: httpx2.Headers
    body: bytes
    cut_short: bool
    redirect: httpx2.URL | None

    @property
    def summary(self) -> str:
        return f"HTTP {self.status} {httpx2.codes.get_reason_phrase(self.status)}".strip()


def exchange(client: httpx2.Client, request: httpx2.Request, pace: Pace, limits: Limits) -> Reply:
    """The last reply, whatever its status. Raises NoAnswer if there was none."""
    retrying = Retrying(
        retry=retry_if_result(lambda reply: reply.status in _PASSING) | retry_if_exception_type(Dropped),
        wait=_wait,
        sleep=pace.hold,
        stop=lambda state: stop_after_attempt(limits.tries)(state) or _waits(state) > limits.patience,
        retry_error_callback=lambda state: state.outcome and state.outcome.result(),
    )
    return retrying(_try_once, client, request, pace, limits)


def _try_once(client: httpx2.Client, request: httpx2.Request, pace: Pace, limits: Limits) -> Reply:
    with pace.turn(), time_limit(limits.seconds):
        response = client.send(request, stream=True)
        try:
            body = _body(response, limits.size)
        finally:
            response.close()
    redirect = response.next_request.url if response.next_request else None
    return Reply(response.status_code, response.headers, body, len(body) > limits.size, redirect)


def _body(response: httpx2.Response, limit: int) -> bytes:
    body = bytearray()
    for chunk in response.iter_bytes():
        body += chunk
        if len(body) > limit:
            break
    return bytes(body)


def _waits(state: RetryCallState) -> float:
    return state.idle_for + state.upcoming_sleep


def _wait(state: RetryCallState) -> float:
    asked = state.outcome.result().headers.get("retry-after", "") if state.outcome and not state.outcome.failed else ""
    if asked.isdecimal():
        return float(asked)
    if date := parsedate_tz(asked):
        return max(0, mktime_tz(date) - time.time())
    return FIRST_WAIT_SECONDS * 2.0 ** (state.attempt_number - 1)
