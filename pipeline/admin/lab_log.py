"""The lab log, its charts and its export."""

from datetime import date, timedelta
from typing import Any

from django import forms
from django.contrib import admin
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db.models import Model, QuerySet
from django.http import HttpResponse, StreamingHttpResponse
from django.utils.choices import CallableChoiceIterator
from django.utils.formats import date_format
from django.utils.http import content_disposition_header

from pipeline.actions import lab_log
from pipeline.admin.base import DeskAdmin, Request, page, paginate, render
from pipeline.models import Run, Stage
from pipeline.templatetags.desk import words

VIEW = "pipeline.view_stage"
MOST_BARS = 20


def _day(label: str) -> forms.DateField:
    bounds = [MinValueValidator(date(2000, 1, 1)), MaxValueValidator(date(2999, 1, 1))]
    return forms.DateField(label=label, required=False, validators=bounds, widget=forms.DateInput({"type": "date"}))


def _choices(values: Any) -> list[tuple[str, str]]:
    return [("", "All"), *((value, words(value.lower())) for value in values)]


def _one_in_use(model: type[Model], field: str) -> forms.CharField:
    """The choices are read only when the list is drawn."""
    values = model._default_manager.order_by(field).values_list(field, flat=True).distinct()
    choices = CallableChoiceIterator(lambda: _choices(values.all()))
    return forms.CharField(required=False, widget=forms.Select(choices=choices))


class FilterForm(forms.Form):
    flow, step = _one_in_use(Run, "flow"), _one_in_use(Stage, "step")
    verdict = forms.ChoiceField(required=False, choices=_choices(Stage.Verdict.values))
    offline = forms.NullBooleanField(
        label="Model", widget=forms.Select(choices=[("", "All"), ("false", "Real"), ("true", "Offline")])
    )
    run = forms.IntegerField(required=False, min_value=1, max_value=2**62)
    since, until = _day("From"), _day("To")

    def stages(self) -> QuerySet[Stage]:
        return lab_log.LabFilter(**self.cleaned_data).stages() if self.is_valid() else Stage.objects.none()


@admin.register(Stage)
class LabLogAdmin(DeskAdmin):
    @page("", VIEW)
    def changelist(self, request: Request) -> HttpResponse:
        form = FilterForm(request.GET)
        return _tab(request, "log", form, page=paginate(request, lab_log.with_runs(form.stages())))

    @page("charts/", VIEW)
    def charts(self, request: Request) -> HttpResponse:
        form = FilterForm(request.GET)
        steps, (days, periods) = lab_log.by_step(form.stages()), lab_log.over_time(form.stages())
        series = {
            "steps": [_point(words(sums.label), sums) for sums in steps[:MOST_BARS]],
            "periods": [_point(date_format(date.fromisoformat(sums.label), "j M"), sums) for sums in periods],
        }
        tables = {"By stage": steps, "Over time": periods}
        return _tab(request, "charts", form, series=series, days=days, tables=tables, total=_total(steps))

    @page("export/", VIEW)
    def export(self, request: Request) -> HttpResponse | StreamingHttpResponse:
        form = FilterForm(request.GET)
        if not form.is_valid():
            return _tab(request, "log", form, status=400)
        headers = {"Content-Disposition": content_disposition_header(True, "lab-log.csv")}
        return StreamingHttpResponse(lab_log.export(form.stages()), "text/csv; charset=utf-8", headers=headers)


def _tab(request: Request, tab: str, form: FilterForm, **context: Any) -> HttpResponse:
    return render(request, f"desk/lab_log/{tab}.html", title="Lab log", help="desk", tab=tab, form=form, **context)


def _point(label: str, sums: lab_log.Sums) -> dict[str, object]:
    seconds = None if sums.mean_duration is None else sums.mean_duration.total_seconds()
    return {"label": label, "cost": sums.cost_usd, "seconds": seconds, "passed": sums.pass_percent}


def _total(steps: list[lab_log.Sums]) -> lab_log.Sums | None:
    if not steps:
        return None
    names = ("stages", "cost_usd", "unpriced_tokens", "judged", "passed")
    totals = {name: sum(getattr(sums, name) for sums in steps) for name in names}
    time = sum((sums.mean_duration * sums.stages for sums in steps if sums.mean_duration), timedelta())
    return lab_log.Sums("All", mean_duration=time / totals["stages"], **totals)
