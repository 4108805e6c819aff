"""A form that arrives twice acts once, however quickly the first was dealt with and whatever the browser did."""

import hashlib
import json
from collections.abc import Callable

from django.contrib import messages
from django.http import HttpResponseRedirect
from django.http.response import HttpResponseBase

from pipeline.admin.pages import Request, previous_page
from pipeline.models.access import IdempotencyKey


def only_once(request: Request, answer: Callable[[], HttpResponseBase]) -> HttpResponseBase:
    """Django masks its CSRF token anew for each page, so the same fields mean the same page's form."""
    if "csrfmiddlewaretoken" not in request.POST or request.headers.get("Sec-Fetch-Mode", "navigate") != "navigate":
        return answer()
    files = [(name, file.name, file.size) for name in request.FILES for file in request.FILES.getlist(name)]
    sent = json.dumps([request.get_full_path(), list(request.POST.lists()), files])
    digest = hashlib.sha256(sent.encode()).hexdigest()
    key, is_new = IdempotencyKey.objects.get_or_create({"fingerprint": digest}, user=request.user, key=f"desk:{digest}")
    if not is_new:
        messages.info(request, "That was sent twice, and counts once.")
        return HttpResponseRedirect(previous_page(request))
    response = None
    try:
        return (response := answer())
    finally:
        if not isinstance(response, HttpResponseRedirect):  # Refused, or a download: it may be sent again.
            key.delete()
