"""How a page or an action is added to the desk. Django's generic writes are off: every change is a named action."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import wraps
from inspect import getmembers
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.core.exceptions import ObjectDoesNotExist, PermissionDenied
from django.core.paginator import Page, Paginator
from django.db.models import Model, QuerySet
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect
from django.http.response import HttpResponseBase
from django.urls import URLPattern, path, reverse
from django.views.decorators.http import require_http_methods
from unfold.admin import ModelAdmin

from pipeline.actions.permissions import require_permission
from pipeline.admin import refusals
from pipeline.admin.pages import Request, previous_page, render
from pipeline.admin.repeats import only_once
from pipeline.errors import NotFound, PensieveError
from publishing.errors import PublishingError

__all__ = ["DeskAdmin", "ReasonForm", "Request", "action", "done", "errors_on", "page", "paginate", "posted", "render"]

View = Callable[..., HttpResponseBase]

READ, WRITE = ("GET", "HEAD"), ("POST",)
ROWS_A_PAGE = 50


@dataclass(frozen=True)
class Route:
    path: str
    name: str
    permission: str
    post_permission: str
    methods: tuple[str, ...]

    def of(self, model: str) -> Route:
        """Pages that several admins share write `{model}` in their permissions."""
        needs, needs_to_post = (each.format(model=model) for each in (self.permission, self.post_permission))
        return replace(self, permission=needs, post_permission=needs_to_post)


class ReasonForm(forms.Form):
    reason = forms.CharField(
        max_length=2000, widget=forms.Textarea({"rows": 3}), help_text="It goes into the audit trail with your name."
    )


def page(route: str, permission: str, *, name: str = "", post: str = "") -> Callable[[View], View]:
    """Make a method the page `admin:<app>_<model>_<name>`. With `post`, a permission too, it also takes its form."""

    def mark(method: View) -> View:
        methods = READ + WRITE if post else READ
        vars(method)["route"] = Route(route, name or method.__name__, permission, post, methods)
        return method

    return mark


def action(
    route: str,
    permission: str,
    *,
    name: str = "",
    form: type[forms.Form] | None = None,
    label: str = "",
    warning: str = "",
) -> Callable[[View], View]:
    """Make a method a POST. With `form` it is given the cleaned data, and a refusal shows the form again.

    `warning` says what a destructive action will do.
    """

    def mark(method: View) -> View:
        view = _asking(method, form, label, warning) if form else _at_once(method)
        methods = READ + WRITE if form else WRITE
        vars(view)["route"] = Route(route, name or method.__name__, permission, permission, methods)
        return view

    return mark


def _at_once(method: View) -> View:
    @wraps(method)
    def view(self: DeskAdmin, request: Request, **arguments: Any) -> HttpResponseBase:
        try:
            return method(self, request, **arguments)
        except (PensieveError, PublishingError) as error:
            messages.error(request, str(error))
            return HttpResponseRedirect(previous_page(request))

    return view


def _asking(method: View, form_class: type[forms.Form], label: str, warning: str) -> View:
    @wraps(method)
    def view(self: DeskAdmin, request: Request, **arguments: Any) -> HttpResponseBase:
        form = form_class(*posted(request))
        if form.is_valid():
            with errors_on(form):
                return method(self, request, form.cleaned_data, **arguments)
        about = self.model.objects.filter(pk=arguments.get("pk")).first()
        shown: dict[str, Any] = {"title": label, "warning": warning, "about": about, "form": form}
        return render(request, "desk/confirm.html", back=previous_page(request), **shown)

    return view


def posted(request: HttpRequest) -> tuple[Any, Any]:
    """A form's first two arguments. They leave it unbound unless the request is a POST."""
    return (request.POST, request.FILES) if request.method == "POST" else (None, None)


@contextmanager
def errors_on(form: forms.BaseForm, field: str | None = None) -> Iterator[None]:
    """Put an action's refusal on the form, which is then shown again with all that was typed."""
    try:
        yield
    except (PensieveError, PublishingError) as error:
        form.add_error(field, str(error))


def done(request: HttpRequest, message: str, to: str = "", *arguments: object) -> HttpResponse:
    """Say what happened, and go to a named URL or else back."""
    messages.success(request, message)
    return HttpResponseRedirect(reverse(to, args=arguments) if to else previous_page(request))


def paginate[Row: Model](request: HttpRequest, rows: QuerySet[Row], size: int = ROWS_A_PAGE) -> Page[Row]:
    """Ids first, so that the rows before a late page are skipped without being joined or read."""
    found: Page[Any] = Paginator(rows.values_list("pk", flat=True), size).get_page(request.GET.get("page"))
    found.object_list = list(rows.filter(pk__in=list(found.object_list)))
    return found


def guarded(method: View, route: Route) -> View:
    """Sign-in, CSRF, the method and the permission are checked before `method` runs."""

    @require_http_methods(list(route.methods))
    def view(request: Request, **arguments: Any) -> HttpResponseBase:
        try:
            require_permission(request.user, route.permission)
            if request.method == "POST":
                require_permission(request.user, route.post_permission)
            return only_once(request, lambda: method(request, **arguments))
        except PermissionDenied:
            return refusals.forbidden(request)
        except Http404, NotFound, ObjectDoesNotExist:
            return refusals.not_found(request)

    protected: View = admin.site.admin_view(view)
    vars(protected)["route"] = route
    return protected


class DeskAdmin(ModelAdmin):
    """Has the pages that its methods declare. With `list_display` it also has Unfold's read-only list."""

    actions = None
    list_display: Any = ()
    list_display_links = None
    list_per_page = ROWS_A_PAGE
    show_full_result_count = False

    def has_add_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return False

    has_change_permission = has_delete_permission = has_add_permission

    def get_urls(self) -> list[URLPattern]:
        declared = getmembers(type(self), lambda member: isinstance(getattr(member, "route", None), Route))
        views = [(getattr(self, name), method.route.of(self.opts.model_name)) for name, method in declared]
        if self.list_display:
            viewing = f"{self.opts.app_label}.view_{self.opts.model_name}"
            views.append((self.changelist_view, Route("", "changelist", viewing, "", READ)))
        return [
            path(route.path, guarded(view, route), name=f"{self.opts.app_label}_{self.opts.model_name}_{route.name}")
            for view, route in views
        ]
