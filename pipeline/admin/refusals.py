"""The pages that say no, and what to do next."""

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render as render_plain

from pipeline.admin.pages import render


def forbidden(request: HttpRequest) -> HttpResponse:
    advice = "Your role does not allow this. Ask an admin for one that does."
    return render(request, "desk/refusal.html", status=403, title="Not allowed", symbol="lock", advice=advice)


def not_found(request: HttpRequest) -> HttpResponse:
    advice = "There is nothing at this address. It may have been removed."
    return render(request, "desk/refusal.html", status=404, title="Not found", symbol="search_off", advice=advice)


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    advice = (
        "Nothing was changed. Go back, copy what you typed, reload the page and send it again. "
        "If this keeps happening, allow cookies, and check that PENSIEVE_URL is the address in your browser."
    )
    return render_plain(request, "desk/plain.html", {"title": "That form has expired", "advice": advice}, status=403)


def locked_out(request: HttpRequest, *_: object) -> HttpResponse:
    minutes = settings.AXES_COOLOFF_TIME.seconds // 60
    advice = f"This account is locked for {minutes} minutes. Wait, or ask an admin for a sign-in link."
    return render(request, "desk/refusal.html", status=429, title="Too many attempts", symbol="timer", advice=advice)
