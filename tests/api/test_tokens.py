import re

from django.contrib.auth.models import User
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from typer.testing import CliRunner

from pensieve.cli.commands import app
from pipeline.actions.roles import role_of
from pipeline.actions.tokens import authenticate
from pipeline.models import Event
from pipeline.models.access import Token
from tests.api.callers import Caller
from tests.support.people import person, signed_in


def command(*arguments, monkeypatch):
    monkeypatch.setattr("pensieve.workspace.open_workspace", lambda: None)
    return CliRunner().invoke(app, arguments)


def test_the_command_makes_and_promotes_users_but_never_their_other_tokens(db, monkeypatch):
    def token(role, name="robot"):
        return command("token", name, "--role", role, monkeypatch=monkeypatch)

    first = token("editor")
    assert re.fullmatch(r"pensieve_[\w-]{43}\n", first.stdout)
    assert "Added robot" in first.stderr
    lower = token("researcher")
    assert "stays editor" in lower.stderr
    assert not authenticate(lower.stdout).user.has_perm("pipeline.add_run")
    assert authenticate(first.stdout).user.has_perm("pipeline.add_run")

    person("researcher", "robot")
    assert authenticate(first.stdout).role == "researcher"
    higher = token("Admin")
    assert "now admin" in higher.stderr
    assert role_of(User.objects.get(username="robot")) == "admin"
    assert [authenticate(each.stdout).role for each in (first, lower, higher)] == ["researcher", "researcher", "admin"]
    assert not authenticate(first.stdout).user.has_perm("pipeline.override_run")

    assert [token(*given).exit_code for given in [("king",), ("admin", "operator"), ("admin", "a b")]] == [2, 2, 2]
    assert first.stdout.strip() not in str([*Token.objects.values(), *Event.objects.values()])
    listing = command("tokens", "--revoke", str(authenticate(first.stdout).pk), monkeypatch=monkeypatch)
    assert listing.stdout.count("revoked") == 1


def test_use_is_noted_once_and_a_user_who_is_switched_off_is_out(db, editor):
    editor("GET /me")
    with CaptureQueriesContext(connection) as captured:
        editor("GET /me")
    assert Token.objects.get().last_used_at
    assert all(query["sql"].startswith("SELECT") for query in captured)

    User.objects.filter(username="editor").update(is_active=False)
    editor("GET /me", gives=401)


def test_the_desk_shows_a_token_once_and_revokes_it(db):
    desk, page = signed_in("admin"), reverse("admin:pipeline_token_changelist")
    form = {"name": "<b>CI</b>", "user": person("editor").pk}
    assert "no higher" in desk.post(page, form | {"role": "admin"}).text
    assert not Token.objects.exists()

    secret = re.search(r"pensieve_[\w-]{43}", desk.post(page, form | {"role": "editor"}).text)[0]
    program, bearer = Caller("researcher"), {"Authorization": f"Bearer {secret}"}
    assert program("GET /me", **bearer) == {"username": "editor", "role": "editor"}
    assert secret not in (later := desk.get(page).text)
    assert "&lt;b&gt;CI" in later
    assert signed_in("editor").get(page).status_code == 403
    assert desk.get("/api/v1/me").status_code == 401  # A session is no token.

    desk.post(reverse("admin:pipeline_token_revoke", args=[authenticate(secret).pk]))
    program("GET /me", gives=401, **bearer)
