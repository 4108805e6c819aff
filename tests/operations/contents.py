"""Every row as the ORM reads it, by a way that shares no code with the backup."""

import json

from django.apps import apps

NOT_KEPT = ("django_q", "sessions", "axes")


def contents():
    rows = {
        model._meta.label_lower: list(model._base_manager.order_by("pk").values())
        for model in apps.get_models(include_auto_created=True)
        if model._meta.app_label not in NOT_KEPT
    }
    return json.loads(json.dumps(rows, default=str))
