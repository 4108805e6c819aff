"""People and their roles."""

from django import forms
from django.conf import settings
from django.contrib import admin
from django.contrib.auth.forms import UsernameField
from django.contrib.auth.models import User
from django.db.models.functions import Lower
from django.http import HttpResponse

from pipeline.actions.roles import Role, role_of
from pipeline.actions.sign_in import issue_link
from pipeline.actions.users import CHANGE, MAX_BYLINE, add_user, change_user, people
from pipeline.admin.base import DeskAdmin, Request, action, done, errors_on, page, paginate, posted, render

ROLES = {
    Role.RESEARCHER.value: "Researcher: injects topics and follows them",
    Role.EDITOR.value: "Editor: also runs, edits, approves and manages memory",
    Role.ADMIN.value: "Admin: also overrides gates, and manages settings and people",
}


class PersonForm(forms.Form):
    role = forms.TypedChoiceField(choices=list(ROLES.items()), coerce=Role, initial="editor", widget=forms.RadioSelect)
    email = forms.EmailField(label="E-mail address", required=False, help_text="Optional. For word of runs that wait.")


class NewPersonForm(PersonForm):
    name = UsernameField(label="Username", max_length=150, help_text="Letters, digits and @ . + - _")
    field_order = ["name"]


class KnownPersonForm(PersonForm):
    byline = forms.CharField(
        required=False, max_length=MAX_BYLINE, help_text="Their name on posts. Without one, the default byline is used."
    )
    active = forms.BooleanField(
        label="Account is on", required=False, help_text="Switching it off signs them out. Their work stays."
    )


@admin.register(User)
class PeopleAdmin(DeskAdmin):
    @page("", "auth.view_user", post="auth.add_user")
    def changelist(self, request: Request) -> HttpResponse:
        form = NewPersonForm(*posted(request))
        if form.is_valid():
            with errors_on(form):
                return _show_link(request, add_user(**form.cleaned_data, by=request.user))
        found = paginate(request, people().prefetch_related("groups").order_by("-is_active", Lower("username")))
        rows = [(person, role_of(person)) for person in found]
        return render(request, "desk/people/list.html", title="People", help="desk", page=found, rows=rows, form=form)

    @page("<int:pk>/", "auth.view_user", post=CHANGE)
    def change(self, request: Request, pk: int) -> HttpResponse:
        person = people().get(pk=pk)
        now = {"role": role_of(person), "email": person.email, "active": person.is_active}
        form = KnownPersonForm(*posted(request), initial=now | {"byline": person.get_full_name()})
        if form.is_valid():
            with errors_on(form):
                change_user(pk, **form.cleaned_data, by=request.user)
                to = "admin:index" if person == request.user else "admin:auth_user_changelist"
                return done(request, f"The account of {person} is saved.", to)
        return render(request, "desk/people/person.html", title=person.username, person=person, form=form)

    @action("<int:pk>/link/", CHANGE)
    def link(self, request: Request, pk: int) -> HttpResponse:
        return _show_link(request, people().get(pk=pk))


def _show_link(request: Request, person: User) -> HttpResponse:
    """In the reply itself: a redirect would have to store the link."""
    path = issue_link(person.pk, by=request.user)
    link = settings.DESK_URL + path if settings.DESK_URL else request.build_absolute_uri(path)
    return render(request, "desk/people/link.html", title=f"A sign-in link for {person}", link=link)
