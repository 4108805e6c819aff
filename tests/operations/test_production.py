import json
import logging
import runpy
from dataclasses import replace

import pytest
from django.core import checks
from django.core.mail import mailers
from django.db import OperationalError
from typer.testing import CliRunner

from pensieve.cli.commands import app
from pensieve.environment import Environment, read_environment
from pensieve.logs import BoundedFile, Lines
from pensieve.settings import core
from pipeline import logs
from pipeline.errors import BadInput
from pipeline.llm.settings import ModelSettings
from pipeline.models.workers import Worker
from pipeline.threads import in_background
from tests.support.loopback import Response
from tests.support.mail_server import MailServer


@pytest.fixture
def deployed(monkeypatch):
    def settings_from(**variables):
        monkeypatch.setattr(core, "environment", Environment(**variables))
        values = runpy.run_path(core.__file__.replace("core.py", "deployment.py"))
        return {name: value for name, value in values.items() if name.isupper() and name != "SILENCED_SYSTEM_CHECKS"}

    return settings_from


def doctor(*options):
    result = CliRunner().invoke(app, ["doctor", "--json", *options], catch_exceptions=False)
    report = json.loads(result.stdout)
    assert result.exit_code == (0 if report["ok"] else 1)
    return {each["check"]: f"{each['status']}: {each['message']}" for each in report["checks"]}


@pytest.mark.django_db
def test_the_deployment_checks_pass_with_an_https_address_and_not_without(deployed, settings):
    assert checks.run_checks(tags=["security"], include_deployment_checks=True)
    for name, value in deployed(pensieve_url="HTTPS://Desk.Example.com:443/").items():
        setattr(settings, name, value)

    assert [each for each in checks.run_checks(include_deployment_checks=True) if not each.is_silenced()] == []
    assert settings.CSRF_TRUSTED_ORIGINS == ["https://desk.example.com"]
    assert "trusted_proxy" not in settings.PROXY_OPTIONS


def test_one_address_sets_up_mail(deployed, settings):
    needed = {"pensieve_url": "http://desk", "pensieve_mail_from": "desk@example.com"}
    settings.MAILERS = deployed(pensieve_mail_url="smtp://me@example.com:a%2Fb@mail.example.com", **needed)["MAILERS"]

    wanted = {"host": "mail.example.com", "port": 587, "username": "me@example.com", "password": "a/b", "use_tls": True}
    assert {name: getattr(mailers.default, name) for name in wanted} == wanted
    with pytest.raises(BadInput, match="PENSIEVE_MAIL_FROM"):
        deployed(pensieve_mail_url="smtps://mail.example.com")


@pytest.mark.parametrize(
    "line",
    [
        "PENSIEVE_URL=desk.example.com",
        "PENSIEVE_URL=https://example.com/desk",
        "PENSIEVE_TIME_ZONE=Europe",
        "PENSIEVE_TRUSTED_PROXY=yes",
        "PENSIEVE_LOG_FORMAT=xml",
        "PENSIEVE_MAIL_URL=smtp://me:hunter2/x@example.com",
        "PENSIEVE_MAIL_URL=smtp://me:hunter2@example.com:99999",
        "PENSIEVE_MAIL_FROM=nobody",
    ],
)
def test_a_bad_variable_is_named_and_not_quoted(tmp_path, line):
    (tmp_path / ".env").write_text(f"﻿{line}\r\n")
    with pytest.raises(BadInput, match=f"^{line.partition('=')[0]} cannot be used") as refusal:
        read_environment(tmp_path)
    assert "hunter2" not in str(refusal.value)


def test_ready_needs_the_database_and_a_worker_and_live_needs_neither(db, client, settings, monkeypatch):
    def fail():
        raise OperationalError("gone")

    settings.SECURE_SSL_REDIRECT = True
    assert client.get("/health/ready").json() == {"ok": False, "database": True, "worker": False}
    Worker.objects.beat("here")
    assert client.get("/health/ready").status_code == 200
    monkeypatch.setattr(Worker.objects, "alive", fail)
    assert (client.get("/health/ready").status_code, client.get("/health/live").status_code) == (503, 200)


def test_log_lines_carry_the_run_hide_secrets_and_stay_bounded(tmp_path):
    environment = Environment(brave_api_key="plainkey", database_url="postgres://me:pass%20word@db/name")
    handler = BoundedFile(file := tmp_path / "pensieve.log", max_bytes=2000)
    handler.setFormatter(Lines(as_json=True, secrets=environment.secrets))
    (logger := logging.Logger("test")).addHandler(handler)
    leaks = "plainkey 'pass word' Authorization: Bearer hidden1 https://me:hidden2@host/?api_key=hidden3&q=tides"

    def work():
        logs.run_id.set(7)
        in_background(lambda: logger.error("Saw %s", leaks, exc_info=ValueError({"password": "hidden4"}))).result()

    for _ in range(40):
        in_background(work).result()
    handler.close()

    line = json.loads(file.read_text().splitlines()[-1])
    assert (line["run_id"], line["level"]) == (7, "ERROR")
    assert "q=tides" in line["message"] and "ValueError" in line["traceback"]
    assert not any(secret in file.read_text() for secret in ("plainkey", "pass word", "hidden"))
    assert [each.stat().st_size < 2500 for each in tmp_path.glob("pensieve.log*")] == [True, True]
    text = Lines(as_json=False, secrets=list).format(logging.makeLogRecord({"msg": "a\nb\x1b", "run_id": 3}))
    assert text.endswith("run=3 a\n  b")


def test_the_doctor_finds_a_sound_set_up_sound_and_then_each_fault(newsroom, settings):
    Worker.objects.beat("here")
    newsroom.search_with_searxng()
    with MailServer() as mail:
        mail.serve(settings, username="editor", password="editor")
        sound = doctor()

        Worker.objects.all().delete()
        newsroom.start()
        settings.MODELS = replace(settings.MODELS, anthropic_api_key="wrong-key")
        newsroom.web.results = lambda query: Response(status=403)
        settings.SITE.index_file.parent.mkdir(parents=True)
        settings.SITE.index_file.write_text("[")
        mail.replies["AUTH"] = "535 no"
        broken = doctor()

    assert [name for name, said in sound.items() if not said.startswith("ok")] == ["mail"]
    assert "no editor has an e-mail address" in sound["mail"] and mail.messages == []
    advice = {"worker": "pensieve worker", "model": "ANTHROPIC_API_KEY", "search": "SearXNG", "site": "Repair it"}
    for name, words in (advice | {"mail": "PENSIEVE_MAIL_URL"}).items():
        assert broken[name].startswith("fault") and words in broken[name]


def test_the_doctor_contacts_nothing_that_is_not_set_up_and_checks_deployment(newsroom, settings):
    settings.MODELS = ModelSettings()
    newsroom.change("SEARCH", services=())

    assert not any(said.startswith("fault") for said in doctor().values())
    Worker.objects.beat("another-machine:1")
    assert doctor("--only", "own-worker")["own-worker"].startswith("fault")
    Worker.objects.beat(Worker.name_for(1))
    assert doctor("--only", "own-worker")["own-worker"].startswith("ok")
    assert newsroom.server.received == newsroom.web.received == []
    newsroom.change("SITE", deploy_command="./no-such-program")
    assert "PENSIEVE_DEPLOY_COMMAND" in doctor("--only", "site")["site"]
    newsroom.change("SITE", deploy_git=True, root=newsroom.folder)
    assert "PENSIEVE_DEPLOY_GIT" in doctor("--only", "site")["site"]


def test_the_doctor_reports_a_database_that_cannot_be_opened(shell):
    (shell.home / "pensieve.sqlite3").write_text("Not a database. " * 100)

    statuses = {each["check"]: each["status"] for each in shell.json("doctor", exits=1)["checks"]}

    assert [statuses[name] for name in ("database", "worker", "site")] == ["fault", "skipped", "ok"]
