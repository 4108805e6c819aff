import gzip
import io
import json
import shutil
import subprocess
import sys
from contextlib import nullcontext
from pathlib import Path

import pytest
from django.contrib.auth.models import User
from django.core.management import call_command
from django.db import connection, models
from typer.testing import CliRunner

from memory import cellar, notes
from pensieve.backup import archive
from pensieve.backup.restoring import restore
from pensieve.backup.saving import back_up
from pensieve.cli.commands import app
from pipeline.actions.permissions import operator
from pipeline.actions.publishing import publish_run
from pipeline.actions.webhooks import ping_webhook, save_webhook
from pipeline.errors import BadInput
from pipeline.models import Project, Topic
from pipeline.models.connections import in_transaction
from tests.operations.contents import contents
from tests.support.newsroom import memo
from tests.support.people import person
from tests.support.shell import Shell, empty_postgres_database

ROOT = Path(__file__).parents[2]
ONE_STEP = "name: one\ndeliverable: work.md\nsteps:\n  work:\n    prompt: work.md\n"
AWKWARD = '﻿ Tab\t, \\N, \\., CRLF\r\n, %s, "quotes",  , 日本語, 🦉 and a trailing space '

# A later release, whose one new migration needs the rows to be there already.
LATER_MIGRATION = """
from django.db import migrations

class Migration(migrations.Migration):
    dependencies = [("memory", {last!r})]
    operations = [
        migrations.RunSQL("CREATE TABLE memory_count (entries integer)", "DROP TABLE memory_count"),
        migrations.RunSQL("INSERT INTO memory_count SELECT count(*) FROM memory_entry", ""),
    ]
"""
RESTORE_IN_THE_LATER_RELEASE = """
import json, sys
from pensieve.workspace import load_settings, migrate
load_settings()
from django.conf import settings
from django.db import connection
from pensieve.backup.archive import Reader
from pensieve.backup.restoring import restore
from pipeline.models import Event
from tests.operations.contents import contents
settings.MIGRATION_MODULES = {"memory": "later"}
if connection.vendor == "postgresql":
    migrate()  # One database is new, and the other empty but already ahead of the archive.
restore(Reader(open("desk.backup", "rb"), "desk.backup"))
with connection.cursor() as cursor:
    cursor.execute("SELECT entries FROM memory_count")
    print(json.dumps([contents(), cursor.fetchall(), Event.objects.create(kind="edited").pk]))
"""


def pensieve(*arguments, exits=0):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == exits, result.stderr
    return result


def packed():
    back_up(file := io.BytesIO())
    return file.getvalue()


def unpack(data):
    return restore(archive.Reader(io.BytesIO(data), "The file"))


def empty_the_database():
    call_command("flush", interactive=False, verbosity=0)


def test_everything_is_restored_into_either_database_of_a_later_release(newsroom, tmp_path):
    run = newsroom.run(newsroom.flow(ONE_STEP), sources=[memo(0, public=True)], by=person("editor"))
    newsroom.drive(publish_run(run.pk, by=operator()))
    Topic.objects.create(
        title="Text", notes=AWKWARD, sources=[{"z": AWKWARD, "a": [0.1, None]}], proposed_by=operator()
    )
    Topic.objects.create(title="Null", sources=models.Value(None, models.JSONField()), proposed_by=operator())
    in_transaction(cellar.add)([cellar.new_entry("Tides follow the moon.", "fact")])
    in_transaction(notes.add)([notes.new_note("topic", "Tides", "They come twice a day.")], "Written")
    ping_webhook(save_webhook(name="Chat", url=newsroom.web.url, by=operator()).pk, by=operator())
    before = contents()
    pensieve("backup", tmp_path / "desk.backup")
    later = shutil.copytree(ROOT / "memory" / "migrations", tmp_path / "later")
    (later / "9999_count.py").write_text(LATER_MIGRATION.format(last=max(later.glob("0*.py")).stem))

    held = "pipeline.project pipeline.artifact pipeline.snapshot memory.entry memory.posting publishing.version"
    assert all(before[name] for name in held.split())
    assert (tmp_path / "desk.backup").stat().st_mode & 0o777 == 0o600
    for database in (lambda: nullcontext(""), empty_postgres_database):
        with database() as url:
            env = Shell(tmp_path, DATABASE_URL=url, PYTHONPATH=str(ROOT)).env
            command = [sys.executable, "-c", RESTORE_IN_THE_LATER_RELEASE]
            done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        after, counted, next_id = json.loads(done.stdout)
        assert after == before
        assert (counted, next_id) == ([[len(before["memory.entry"])]], before["pipeline.event"][-1]["id"] + 1)


@pytest.mark.django_db(transaction=True)
def test_a_bad_file_restores_nothing():
    Project.objects.create(owner=operator(), brief=AWKWARD)
    good = packed()
    text = gzip.decompress(good)
    bad = [
        ("not a Pensieve backup", b""),
        ("not a Pensieve backup", b"SQLite format 3\0"),
        ("not a Pensieve backup", gzip.compress(b"-- A dump")),
        ("cut short", good[: len(good) // 2]),
        ("cut short", good[:-3]),
        ("cut short", good[:-8] + bytes(8)),
        ("cut short", gzip.compress(text[: text.rindex(b'{"rows"')])),
        ("later release", gzip.compress(text.replace(b'"version":1', b'"version":2', 1))),
        ("later release", gzip.compress(text.replace(b'["pipeline","0001', b'["pipeline","9999', 1))),
        ("does not know", gzip.compress(text.replace(b'"brief"', b'"grief"', 1))),
        ("refuses a row of pipeline_project", gzip.compress(text.replace(json.dumps(AWKWARD).encode(), b"null"))),
    ]
    with pytest.raises(BadInput, match="not empty"):
        unpack(good)
    empty_the_database()

    for message, data in bad:
        with pytest.raises(BadInput, match=message):
            unpack(data)
        assert not User.objects.exists()

    unpack(good)
    assert Project.objects.get().brief == AWKWARD


@pytest.mark.django_db(transaction=True)
def test_a_backup_is_of_one_moment_and_holds_up_no_writer(newsroom, monkeypatch):
    write = archive.write

    def write_after_a_change(*arguments):
        in_transaction(operator)()  # On another connection.
        return write(*arguments)

    monkeypatch.setattr(archive, "write", write_after_a_change)

    assert back_up(io.BytesIO())["auth_user"] == 0
    assert User.objects.count() == 1 and not connection.in_atomic_block


@pytest.mark.django_db(transaction=True)
def test_the_commands_overwrite_nothing_unasked_and_work_in_a_pipe(tmp_path):
    operator()
    (file := tmp_path / "notes").write_text("Mine")
    assert "--force" in pensieve("backup", file, exits=2).stderr
    assert "Cannot write" in pensieve("backup", tmp_path / "no" / "folder", exits=1).stderr
    assert "Cannot read" in pensieve("restore", tmp_path, exits=2).stderr
    assert (list(tmp_path.iterdir()), file.read_text()) == ([file], "Mine")

    piped = pensieve("backup", "-").stdout_bytes
    empty_the_database()
    result = CliRunner().invoke(app, ["restore", "-", "--json"], input=piped)

    assert json.loads(result.stdout)["rows"]["auth_user"] == 1
