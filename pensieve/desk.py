"""The desk's addresses. Of the admin's own pages only those of registered models are kept."""

from django.contrib import admin
from django.urls import URLPattern, URLResolver, include, path, re_path
from django.views.generic import RedirectView

from pipeline.admin import home, refusals, sign_in

to_home = RedirectView.as_view(pattern_name="admin:index")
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
    re_path(
        r"^(?P<app_label>auth|pipeline|memory|publishing)/$", lambda request, **_: to_home(request), name="app_list"
    ),
    re_path(r"^(?:.*/)$", refusals.not_found),
]

urlpatterns = [path("admin/", include((desk, "admin")))]
