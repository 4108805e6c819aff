"""API tokens."""

from django import forms
from django.contrib import admin
from django.db.models import F
from django.http import HttpResponse

from pipeline.actions import tokens
from pipeline.actions.roles import Role
from pipeline.actions.users import people
from pipeline.admin.base import DeskAdmin, Request, action, done, errors_on, page, paginate, posted, render
from pipeline.models.access import Token


class TokenForm(forms.Form):
    name = forms.CharField(label="What it is for", max_length=tokens.MAX_NAME)
    user = forms.ModelChoiceField(
        people().filter(is_active=True).order_by("username"),
        label="Acts as",
        help_text="The audit trail gives this name for all that the token does.",
    )
    role = forms.TypedChoiceField(
        choices=[(role.value, role.value.capitalize()) for role in Role],
        coerce=Role,
        help_text="Choose the lowest that will do. It can be no higher than that person’s own.",
    )


@admin.register(Token)
class TokenAdmin(DeskAdmin):
    @page("", "pipeline.view_token", post="pipeline.add_token")
    def changelist(self, request: Request) -> HttpResponse:
        """A new token is in the reply to its form, since a redirect would have to store it in the session."""
        form, secret = TokenForm(*posted(request), initial={"user": request.user}), ""
        if form.is_valid():
            with errors_on(form):
                given = form.cleaned_data
                secret = tokens.issue_token(
                    given["user"].username, given["role"], name=given["name"], by=request.user
                ).secret
                form = TokenForm(initial={"user": request.user})
        rows = paginate(request, tokens.all_tokens().order_by(F("revoked_at").desc(nulls_first=True), "-pk"))
        return render(
            request, "desk/tokens/list.html", title="API tokens", help="api", page=rows, form=form, secret=secret
        )

    @action("<int:pk>/revoke/", "pipeline.delete_token")
    def revoke(self, request: Request, pk: int) -> HttpResponse:
        token = tokens.revoke_token(pk, by=request.user)
        return done(request, f"The token {token} no longer works.", "admin:pipeline_token_changelist")
