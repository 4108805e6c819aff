from datetime import timedelta
from urllib.parse import urlsplit

import pytest
from axes.models import AccessAttempt
from django.contrib.auth.models import User
from django.test import Client
from django.urls import URLResolver, reverse
from django.utils import timezone

from pensieve.desk import desk
from pipeline.actions.permissions import operator
from pipeline.actions.sign_in import issue_link, set_up_path
from tests.support.people import PASSWORD, person, signed_in

pytestmark = pytest.mark.django_db
NEW = {"password": "another fine password", "again": "another fine password"}


def sign_in(name, password=PASSWORD, **headers):
    return Client().post("/admin/login/", {"username": name, "password": password}, **headers)


def test_the_set_up_link_makes_one_admin_and_only_once(client):
    operator()
    link = set_up_path()
    assert "There is no admin yet" in client.get("/admin/login/").text
    assert client.post(link + "x", {"username": "admin", **NEW}).status_code == 403
    assert "too short" in client.post(link, {"username": "admin", "password": "short", "again": "short"}).text
    assert "passwords differ" in client.post(link, {"username": "admin", **NEW, "again": "other"}).text
    assert "built-in account" in client.post(link, {"username": "Operator", **NEW}).text

    assert "Welcome, admin" in client.post(link, {"username": "admin", **NEW}, follow=True).text

    assert Client().post(link, {"username": "second", **NEW}).status_code == 403
    assert sorted(User.objects.values_list("username", "is_superuser")) == [("admin", True), ("operator", True)]
    assert set_up_path() == ""


def test_set_up_takes_over_an_account_without_a_password_but_no_other(client):
    person("editor")
    User.objects.create_user("admin")

    assert "already a user" in client.post(set_up_path(), {"username": "editor", **NEW}).text
    assert client.post(set_up_path(), {"username": "admin", **NEW}).status_code == 302
    assert User.objects.get(username="admin").is_superuser


def test_links_expire(client, settings):
    links = [set_up_path(), issue_link(person("editor").pk, by=operator())]
    assert [client.get(link).status_code for link in links] == [200, 200]
    settings.PASSWORD_RESET_TIMEOUT = -1
    assert [client.get(link).status_code for link in links] == [403, 403]


def test_guesses_lock_one_account_from_any_address_for_a_while():
    person("editor"), person("admin")
    answers = [sign_in("editor", "a guess", REMOTE_ADDR=f"127.0.0.{n}").status_code for n in range(1, 6)]

    assert answers == [200, 200, 200, 200, 429]
    assert "locked for 15 minutes" in sign_in("editor").text
    assert sign_in("admin").status_code == 302
    assert "a guess" not in str(AccessAttempt.objects.values())
    AccessAttempt.objects.update(attempt_time=timezone.now() - timedelta(minutes=16))
    assert sign_in("editor").status_code == 302


def test_a_sign_in_link_lifts_the_lock_ends_old_sessions_and_works_once(as_editor):
    for _ in range(5):
        sign_in("editor", "a guess")
    link = issue_link(as_editor.user.pk, by=operator())
    person("admin")
    assert Client().post(link.replace("user=editor", "user=admin"), NEW).status_code == 403

    assert Client().post(link, NEW).status_code == 302

    assert sign_in("editor", NEW["password"]).status_code == 302
    assert Client().post(link, NEW).status_code == 403
    assert urlsplit(as_editor.get("/admin/").url).path == "/admin/login/"


def test_changing_a_password_takes_the_old_one(as_editor):
    assert "not your present password" in as_editor.post("/admin/password/", {"old": "a guess", **NEW}).text
    assert "is changed" in as_editor.post("/admin/password/", {"old": PASSWORD, **NEW}, follow=True).text
    assert sign_in("editor", NEW["password"]).status_code == 302


def test_a_built_in_account_cannot_sign_in_even_with_a_password():
    account = operator()
    account.set_password(PASSWORD)
    account.is_staff = True
    account.save()
    assert "do not match" in sign_in("operator").text


def test_every_declared_page_needs_sign_in_and_every_change_a_csrf_token(client):
    careless = signed_in("admin", enforce_csrf_checks=True)
    patterns = [each for pages in desk if isinstance(pages, URLResolver) for each in pages.url_patterns]
    assert len(patterns) > 20
    for pattern in patterns:
        address = reverse(f"admin:{pattern.name}", args=[1] * pattern.pattern.regex.groups)
        assert client.get(address).url.startswith("/admin/login/"), address
        assert "form has expired" in careless.post(address).text, address


def test_djangos_own_pages_are_gone(as_admin):
    for path in ("auth/group", "django_q/schedule", "axes/accessattempt", "auth/user/add", "auth/user/1/delete"):
        assert as_admin.get(f"/admin/{path}/").status_code == 404


def test_pages_allow_no_inline_script_and_nothing_remote(as_admin):
    def policy(path):
        return dict(rule.split(" ", 1) for rule in as_admin.get(path)["Content-Security-Policy"].split("; "))

    assert policy("/admin/")["script-src"] == "'self' 'unsafe-eval'"
    assert policy("/admin/")["img-src"] == "'self' data:"
    assert policy("/admin/")["default-src"] == policy("/health/live")["script-src"] == "'self'"
