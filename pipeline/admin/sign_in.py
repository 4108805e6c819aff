"""Signing in and out, and choosing a password."""

from collections.abc import Callable
from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.admin.forms import AdminAuthenticationForm
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth.forms import UsernameField
from django.contrib.auth.models import User
from django.contrib.auth.views import LoginView, LogoutView
from django.http import HttpRequest, HttpResponse
from django.views.decorators.cache import never_cache

from pipeline.actions import sign_in
from pipeline.actions.users import admins_who_can_sign_in
from pipeline.admin.base import Request, done, errors_on, posted, render
from pipeline.models.access import BUILT_IN

FORM_PAGE = "desk/sign_in/base.html"


class SignInForm(AdminAuthenticationForm):
    error_messages = {"invalid_login": "That name and password do not match. Both are case-sensitive."}

    def confirm_login_allowed(self, user: Any) -> None:
        if user.username in BUILT_IN or not user.is_staff:
            raise self.get_invalid_login_error()


class SignIn(LoginView):
    template_name = "desk/sign_in/sign_in.html"
    form_class = SignInForm

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        context |= {"title": "Sign in", "is_set_up": admins_who_can_sign_in().exists()}
        return admin.site.each_context(self.request) | super().get_context_data(**context)


sign_out = LogoutView.as_view(next_page="admin:login")


def _password(label: str, autocomplete: str, help_text: str = "") -> forms.CharField:
    widget = forms.PasswordInput({"autocomplete": autocomplete})
    return forms.CharField(label=label, help_text=help_text, strip=False, max_length=1000, widget=widget)


class PasswordForm(forms.Form):
    password = _password("New password", "new-password", "At least 10 characters, and not a common one.")
    again = _password("The same again", "new-password")

    def clean_again(self) -> None:
        if self.cleaned_data["again"] != self.data.get("password"):
            raise forms.ValidationError("The two passwords differ. Type both again.")


class SetUpForm(PasswordForm):
    username = UsernameField(max_length=150, initial="admin", widget=forms.TextInput({"autofocus": True}))
    field_order = ["username"]


class ChangeForm(PasswordForm):
    old = _password("Present password", "current-password")
    field_order = ["old"]


@never_cache
def set_up(request: HttpRequest) -> HttpResponse:
    token = request.GET.get("token", "")
    if not sign_in.may_set_up(token):
        return _spent(request, "Sign in, or start the server again if there is still no admin.")
    return _let_in(
        request,
        SetUpForm(*posted(request)),
        lambda data: sign_in.set_up_admin(token, data["username"], data["password"]),
        title="Set up the desk",
        intro="This first account is the admin’s. You can add editors and researchers afterwards.",
    )


@never_cache
def choose_password(request: HttpRequest) -> HttpResponse:
    name, token = request.GET.get("user", ""), request.GET.get("token", "")
    if not sign_in.holder_of(name, token):
        return _spent(request, "Sign in, or ask an admin for a new one.")
    return _let_in(
        request,
        PasswordForm(*posted(request)),
        lambda data: sign_in.use_link(name, token, data["password"]),
        title="Choose a password",
        intro=f"You will sign in as {name}.",
    )


@admin.site.admin_view
def change_password(request: Request) -> HttpResponse:
    form = ChangeForm(*posted(request))
    if form.is_valid():
        with errors_on(form):
            person = sign_in.change_password(form.cleaned_data["old"], form.cleaned_data["password"], by=request.user)
            update_session_auth_hash(request, person)
            return done(request, "Your password is changed, and other browsers are signed out.", "admin:index")
    return render(request, FORM_PAGE, title="Change your password", form=form)


def _let_in(request: HttpRequest, form: forms.Form, act: Callable[[Any], User], **context: str) -> HttpResponse:
    if form.is_valid():
        with errors_on(form):
            login(request, person := act(form.cleaned_data), "pipeline.actions.roles.RoleBackend")
            return done(request, f"Welcome, {person}.", "admin:index")
    return render(request, FORM_PAGE, status=200, form=form, **context)


def _spent(request: HttpRequest, advice: str) -> HttpResponse:
    advice = f"{sign_in.SPENT} {advice}"
    return render(request, "desk/refusal.html", status=403, title="Link not valid", symbol="link_off", advice=advice)
