"""Signing in and out."""

from typing import Any

from django.contrib import admin
from django.contrib.admin.forms import AdminAuthenticationForm
from django.contrib.auth.views import LoginView, LogoutView


class SignInForm(AdminAuthenticationForm):
    error_messages = {"invalid_login": "That name and password do not match. Both are case-sensitive."}


class SignIn(LoginView):
    template_name = "desk/sign_in/sign_in.html"
    form_class = SignInForm

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return admin.site.each_context(self.request) | super().get_context_data(title="Sign in", **context)


sign_out = LogoutView.as_view(next_page="admin:login")
