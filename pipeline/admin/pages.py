"""What every page of the desk is made with."""

from typing import Any

from django.contrib import admin
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.http import content_disposition_header, url_has_allowed_host_and_scheme


class Request(HttpRequest):
    """The request of someone who has signed in."""

    user: User


def render(request: HttpRequest, template: str, /, *, status: int = 200, **context: Any) -> HttpResponse:
    return HttpResponse(render_to_string(template, admin.site.each_context(request) | context, request), status=status)


def previous_page(request: HttpRequest) -> str:
    """Where a form says to go back to, else where the request came from. Never another site."""
    for address in (request.POST.get("next"), request.headers.get("Referer")):
        if address and url_has_allowed_host_and_scheme(address, {request.get_host()}):
            return address
    return reverse("admin:index")


def download(content: str | bytes, kind: str, name: str) -> HttpResponse:
    content_type = f"{kind}; charset=utf-8" if isinstance(content, str) else kind
    return HttpResponse(content, content_type, headers={"Content-Disposition": content_disposition_header(True, name)})
