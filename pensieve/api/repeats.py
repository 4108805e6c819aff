"""`Idempotency-Key`: a request that is sent again makes nothing new."""

import hashlib
import json
from collections.abc import Callable
from typing import Annotated, TypeVar

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Model
from ninja import Header
from pydantic import BaseModel

from pipeline.errors import BadInput
from pipeline.models.access import IdempotencyKey

Prepared = TypeVar("Prepared")

Key = Annotated[
    str,
    Header(  # type: ignore[type-arg]
        alias="Idempotency-Key",
        max_length=255,
        pattern=r"^[^\x00]*$",
        description="Any text of yours. A repeat with the same key and body returns what the first made.",
    ),
]


def once(
    by: User, key: str, body: BaseModel, prepare: Callable[[], Prepared], make: Callable[[Prepared], Model]
) -> int:
    """The id of what was made, now or before. `prepare` may fetch pages, so it runs outside the transaction."""
    if not key:
        return int(make(prepare()).pk)
    request = json.dumps([type(body).__name__, body.model_dump(mode="json", exclude_defaults=True)], sort_keys=True)
    fingerprint = hashlib.sha256(request.encode()).hexdigest()
    if not (first := IdempotencyKey.objects.filter(user=by, key=key).first()):
        prepared = prepare()
        with transaction.atomic():  # Of two at once, the second waits here on the unique index.
            first, is_new = IdempotencyKey.objects.get_or_create(
                user=by, key=key, defaults={"fingerprint": fingerprint}
            )
            if is_new:
                first.made = make(prepared).pk
                first.save(update_fields=["made"])
    if first.fingerprint != fingerprint:
        raise BadInput("That Idempotency-Key was used for another request. Give each request a key of its own.")
    return first.made
