"""For probes and monitors. They need no sign-in, so they say no more than yes or no."""

import logging

from django.db import Error
from django.http import HttpRequest, JsonResponse
from django.urls import path
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from pipeline.models.workers import Worker

logger = logging.getLogger(__name__)


@require_safe
@never_cache
def live(request: HttpRequest) -> JsonResponse:
    """Touches nothing, since restarting the web process would mend no other part."""
    return JsonResponse({"ok": True})


@require_safe
@never_cache
def ready(request: HttpRequest) -> JsonResponse:
    try:
        parts = {"database": True, "worker": Worker.objects.alive().exists()}
    except Error as error:
        logger.error("The database cannot be used: %s", error)
        parts = {"database": False, "worker": False}
    return JsonResponse({"ok": all(parts.values()), **parts}, status=200 if all(parts.values()) else 503)


urlpatterns = [path("health/live", live, name="live"), path("health/ready", ready, name="ready")]
