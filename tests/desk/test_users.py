import html
import re

from django.contrib.auth.models import User
from django.test import Client
from django.urls import reverse

from pipeline.actions.permissions import operator
from pipeline.actions.roles import role_of
from pipeline.models import Event
from tests.support.people import PASSWORD, person

PEOPLE = "/admin/auth/user/"


def change(client, user, **fields):
    return client.post(reverse("admin:auth_user_change", args=[user.pk]), fields, follow=True)


def test_a_new_editor_gets_a_link_and_with_it_their_role(as_admin):
    page = as_admin.post(PEOPLE, {"name": "rédacteur", "role": "editor"}).text
    link = html.unescape(re.search(r'id="link" readonly value="([^"]+)"', page)[1])

    home = Client().post(link, {"password": PASSWORD, "again": PASSWORD}, follow=True).text

    assert "Lab log" in home
    assert PEOPLE not in home
    trail = as_admin.get(reverse("admin:pipeline_event_changelist"), {"who": as_admin.user.pk}).text
    assert "rédacteur: added as editor" in trail
    assert "password chosen" not in trail
    assert link.rpartition("=")[2] not in str(Event.objects.values())


def test_names_that_cannot_be_used_are_refused_and_kept_in_the_form(as_admin):
    for name, cause in {"ADMIN": "already a user", "scheduler": "built-in", "a b": "valid username"}.items():
        page = as_admin.post(PEOPLE, {"name": name, "role": "editor"}).text
        assert cause in page
        assert f'value="{name}"' in page
    assert User.objects.count() == 1


def test_the_last_admin_who_can_sign_in_stays(as_admin):
    operator()
    as_admin.post(PEOPLE, {"name": "invited", "role": "admin"})
    assert "last admin" in change(as_admin, as_admin.user, role="editor", active="on").text
    assert "last admin" in change(as_admin, as_admin.user, role="admin").text

    person("admin", "second")
    change(as_admin, as_admin.user, role="editor", active="on")

    assert role_of(User.objects.get(username="admin")) == "editor"
    assert as_admin.get(PEOPLE).status_code == 403


def test_switching_an_account_off_signs_it_out(as_admin, as_editor):
    change(as_admin, as_editor.user, role="editor")

    assert as_editor.get("/admin/").url.startswith("/admin/login/")
    assert Event.objects.get().subject == "editor: switched off"
    assert "switched off" in as_admin.post(f"{PEOPLE}{as_editor.user.pk}/link/", follow=True).text


def test_only_admins_manage_people_and_never_the_built_in_accounts(as_admin, as_editor):
    assert change(as_editor, as_editor.user, role="admin", active="on").status_code == 403
    assert as_editor.post(f"{PEOPLE}{as_admin.user.pk}/link/").status_code == 403
    assert change(as_admin, operator(), role="editor").status_code == 404
    assert as_admin.post(f"{PEOPLE}{operator().pk}/link/").status_code == 404
    assert not Event.objects.exists()
