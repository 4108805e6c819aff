"""Stores each finished call at once, so that a resumed stage replays it and does not pay twice."""

import hashlib
import json
import threading
import time
from collections import defaultdict, deque
from collections.abc import Callable, Iterable
from datetime import timedelta

from django.db import connection

from pipeline.llm.errors import ModelError
from pipeline.llm.messages import Json, Usage
from pipeline.models import Call, Stage
from pipeline.models.calls import TOKEN_FIELDS
from pipeline.models.connections import in_transaction
from pipeline.models.texts import keep_texts, packed
from pipeline.models.writing import insert


def finished_call(reply: Json, usage: Usage | None = None, cost_usd: float | None = 0, error: str = "") -> Call:
    tokens = {field: getattr(usage or Usage(), field) for field in TOKEN_FIELDS}
    return Call(reply=json.dumps(reply, ensure_ascii=False), cost_usd=cost_usd, error=error, **tokens)


class Journal:
    """The calls of one pass of one stage. `before_spending` may raise to stop a call that costs money."""

    def __init__(self, stage: Stage, before_spending: Callable[[], None]) -> None:
        self._place = {"stage_id": stage.pk, "iteration": stage.iterations}
        self._before_spending = before_spending
        self._lock = threading.Lock()
        self._replayable: dict[str, deque[Call]] = defaultdict(deque)
        stored = (
            stage.calls.filter(iteration=stage.iterations).exclude(pk__in=stage.discarded_calls)
            if stage.started_at
            else ()
        )
        for call in stored:
            self._replayable[call.key].append(call)

    def once(
        self,
        kind: Call.Kind,
        task: str,
        request: Json,
        work: Callable[[], Call],
        *,
        model: str = "",
        free: bool = False,
    ) -> Call:
        """The stored call for this request if one is left, or else the result of `work`, stored."""
        key = hashlib.sha256(f"{kind} {task} {json.dumps(request, ensure_ascii=False)}".encode()).hexdigest()
        with self._lock:
            if self._replayable[key]:
                return self._replayable[key].popleft()
        if not free:
            self._before_spending()
        details = {"kind": kind, "task": task, "model": model, **self._place}
        started = time.monotonic()
        try:
            return _store(work(), request, started, key=key, **details)
        except ModelError as error:
            if error.usage != Usage():  # Billed all the same. With no key, it is counted and never replayed.
                _store(finished_call({}, error.usage, error.cost_usd, str(error)), request, started, key="", **details)
            raise

    @in_transaction
    def discard(self, calls: Iterable[Call]) -> None:
        """These led to a failure, which replaying them would only repeat."""
        stage = Stage.objects.select_for_update(no_key=True).only("discarded_calls").get(pk=self._place["stage_id"])
        stage.discarded_calls += [call.pk for call in calls]
        stage.save(update_fields=["discarded_calls"])


def _store(call: Call, request: Json, started: float, **details: object) -> Call:
    call.duration = timedelta(seconds=time.monotonic() - started)
    for name, value in details.items():
        setattr(call, name, value)
    call.request, texts = packed(request)
    _save(call, texts)
    return call


@in_transaction
def _save(call: Call, texts: dict[str, str]) -> None:
    keep_texts(texts)
    insert(call)
    if call.tokens or call.cost_usd:
        with connection.cursor() as cursor:  # The ORM takes longer to write this than to store the call.
            cursor.execute(
                """UPDATE pipeline_stage
                SET tokens = tokens + %s, unpriced_tokens = unpriced_tokens + %s, cost_usd = cost_usd + %s
                WHERE id = %s""",
                [call.tokens, call.tokens if call.cost_usd is None else 0, call.cost_usd or 0.0, call.stage_id],
            )
