"""The desk's addresses. Of the admin's own pages only those of registered models are kept."""

from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern, URLResolver, include, path, re_path

from pipeline.admin import home, refusals, sign_in


def to_home(request: HttpRequest, app_label: str) -> HttpResponse:
    """The admin's breadcrumbs link to a page for each app, which the desk does without."""
    return redirect("admin:index")


desk: list[URLPattern | URLResolver] = [
    path("", home.home, name="index"),
    path("login/", sign_in.SignIn.as_view(), name="login"),
    path("logout/", sign_in.sign_out, name="logout"),
    path("set-up/", sign_in.set_up, name="set_up"),
    path("welcome/", sign_in.choose_password, name="choose_password"),
    path("password/", sign_in.change_password, name="password_change"),
    path("now/", home.now, name="now"),
    path("jsi18n/", admin.site.admin_view(admin.site.i18n_javascript, cacheable=True), name="jsi18n"),
    *[pages for pages in admin.site.get_urls() if isinstance(pages, URLResolver)],
    re_path(r"^(?P<app_label>auth|pipeline|memory|publishing)/$", to_home, name="app_list"),
    re_path(r"^(?:.*/)$", refusals.not_found),
]

urlpatterns = [path("admin/", include((desk, "admin")))]
