"""The content security policy: no inline script, and nothing from another host."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponse

View = Callable[[HttpRequest], HttpResponse]

REMOTE_IMAGES = "X-Remote-Images"  # A view sets this header to let its page load them. It is never sent.


def content_security_policy(respond: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponse:
        response = respond(request)
        at_the_desk = request.resolver_match is not None and request.resolver_match.app_name == "admin"
        policy = _policy(at_the_desk=at_the_desk, remote_images=response.has_header(REMOTE_IMAGES))
        del response[REMOTE_IMAGES]
        response.setdefault("Content-Security-Policy", policy)
        return response

    return middleware


def _policy(*, at_the_desk: bool, remote_images: bool) -> str:
    return "; ".join(
        [
            "default-src 'self'",
            # Unfold's Alpine compiles the expressions in its attributes.
            "script-src 'self'" + (" 'unsafe-eval'" if at_the_desk else ""),
            "style-src 'self' 'unsafe-inline'",
            "img-src 'self' data:" + (" https: http:" if remote_images else ""),
            "object-src 'none'",
            "base-uri 'none'",
            "form-action 'self'",
            "frame-ancestors 'self'",
        ]
    )
