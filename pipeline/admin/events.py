"""The audit trail."""

from django import forms
from django.contrib import admin
from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.http import HttpResponse

from pipeline.admin.base import DeskAdmin, Request, page, paginate, render
from pipeline.models import Event

SHOWN = ("kind", "subject", "reason", "created_at", "actor__username", "run__project__title")


def _actors() -> list[tuple[object, str]]:
    accounts = User.objects.order_by("username").values_list("pk", "username")
    return [("", "Anyone but the engine"), ("all", "Anyone, and the engine"), *accounts]


class TrailForm(forms.Form):
    who = forms.ChoiceField(required=False, choices=_actors)
    kind = forms.ChoiceField(label="What", required=False, choices=[("", "Anything"), *Event.Kind.choices])
    run = forms.IntegerField(required=False, min_value=1, max_value=2**62)

    def events(self) -> QuerySet[Event]:
        if not self.is_valid():
            return Event.objects.none()
        who, kind, run = (self.cleaned_data[name] for name in ("who", "kind", "run"))
        events = Event.objects.filter(**{name: value for name, value in (("kind", kind), ("run", run)) if value})
        if who == "all":
            return events
        return events.filter(actor=who) if who else events.exclude(actor=None)


@admin.register(Event)
class EventAdmin(DeskAdmin):
    @page("", "pipeline.view_event")
    def changelist(self, request: Request) -> HttpResponse:
        form = TrailForm(request.GET)
        events = form.events().select_related("actor", "run__project").only(*SHOWN).order_by("-pk")
        shown = paginate(request, events)
        return render(request, "desk/events/list.html", title="Audit trail", help="desk", form=form, page=shown)
