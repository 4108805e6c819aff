"""`Idempotency-Key`: a request that is sent again makes nothing new."""

import hashlib
import json
from collections.abc import Callable
from typing import Annotated

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Model
from ninja import Header
from pydantic import BaseModel

from pensieve.api.paging import found
from pipeline.errors import BadInput
from pipeline.models.access import IdempotencyKey

Key = Annotated[
    str,
    Header(
        alias="Idempotency-Key",
        max_length=255,
        pattern=r"^[^\x00]*$",
        description="Any text of yours. A repeat with the same key and body returns what the first made.",
    ),
]


def once[Ready, Row: Model](
    by: User, key: str, body: BaseModel, model: type[Row], prepare: Callable[[], Ready], make: Callable[[Ready], Row]
) -> Row:
    """What was made, now or before. `prepare` may fetch pages, so it runs outside the transaction."""
    if not key:
        return make(prepare())
    request = json.dumps([type(body).__name__, body.model_dump(mode="json", exclude_defaults=True)], sort_keys=True)
    fingerprint = hashlib.sha256(request.encode()).hexdigest()
    if not (first := IdempotencyKey.objects.filter(user=by, key=key).first()):
        ready = prepare()
        with transaction.atomic():  # Of two at once, the second waits here on the unique index.
            first, is_new = IdempotencyKey.objects.get_or_create({"fingerprint": fingerprint}, user=by, key=key)
            if is_new:
                first.made = (made := make(ready)).pk
                first.save(update_fields=["made"])
                return made
    if first.fingerprint != fingerprint:
        raise BadInput("That Idempotency-Key was used for another request. Give each request a key of its own.")
    return found(model._default_manager.all(), first.made)
