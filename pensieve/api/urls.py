from collections.abc import Callable
from typing import Any, cast

from django.http import Http404, HttpRequest, HttpResponse
from django.urls import URLPattern, include, path, re_path
from django.views.decorators.csrf import csrf_exempt

from pensieve.api import errors
from pensieve.api.catalog import api


def _in_one_shape(view: Callable[..., Any]) -> Callable[..., HttpResponse]:
    """For the refusals that come before any call is chosen."""

    @csrf_exempt  # No call reads a cookie.
    def shaped(request: HttpRequest, **arguments: Any) -> HttpResponse:
        try:
            response: HttpResponse = view(request, **arguments)
        except Http404 as error:
            response = errors.handle(request, error)
        if allowed := response.get("Allow"):
            response = errors.respond(errors.failure(405, f"This address takes only {allowed}."))
            response["Allow"] = allowed
        response["Cache-Control"] = "no-store"
        return response

    return shaped


def _nothing(request: HttpRequest) -> HttpResponse:
    raise Http404


_patterns, _app, _namespace = api.urls
for _pattern in cast(list[URLPattern], _patterns):
    _pattern.callback = _in_one_shape(_pattern.callback)

urlpatterns = [path("", include((_patterns, _app), _namespace)), re_path("", _in_one_shape(_nothing))]
