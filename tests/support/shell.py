"""The real `pensieve` command, in a process of its own."""

import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

import psycopg

from tests.support.needs import missing

COMMAND = str(Path(sys.executable).with_name("pensieve"))


class Shell:
    def __init__(self, folder, command=COMMAND, **variables):
        self.folder, self.command, self.home = folder, command, folder / "workspace"
        left_out = ("DJANGO_SETTINGS_MODULE", "PYTHONDONTWRITEBYTECODE")
        inherited = {name: value for name, value in os.environ.items() if name not in left_out}
        self.env = inherited | {"PENSIEVE_HOME": str(self.home), "DATABASE_URL": ""} | variables

    def use_claude(self, server):
        self.env |= {"ANTHROPIC_API_KEY": server.key, "ANTHROPIC_BASE_URL": server.url}
        self.env["PENSIEVE_FETCH_ALLOW"] = "127.0.0.0/8"

    def __call__(self, *arguments, exits=0):
        done = subprocess.run(
            [self.command, *map(str, arguments)],
            cwd=self.folder,
            env=self.env,
            capture_output=True,
            text=True,
            timeout=300,
        )
        assert "Traceback" not in done.stderr, done.stderr
        assert done.returncode == exits, done.stderr
        return done

    def json(self, *arguments, exits=0):
        return json.loads(self(*arguments, "--json", exits=exits).stdout)

    def python(self, code):
        """Runs code in the workspace, as an integrator's script would."""
        opening = "from pensieve.workspace import open_workspace; open_workspace()\n"
        done = subprocess.run([sys.executable, "-c", opening + code], env=self.env, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    @contextmanager
    def background(self, *arguments):
        pipes = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
        with subprocess.Popen([self.command, *map(str, arguments)], cwd=self.folder, env=self.env, **pipes) as process:
            try:
                yield process
            finally:
                process.terminate()


def eventually(check, seconds=90):
    deadline = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.1)
    return result


@contextmanager
def empty_postgres_database():
    server = os.environ.get("TEST_POSTGRES_URL") or missing("Needs TEST_POSTGRES_URL, the address of a PostgreSQL.")
    name = f"pensieve_{uuid4().hex}"
    with psycopg.connect(server, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
        try:
            yield f"{server.rpartition('/')[0]}/{name}"
        finally:
            connection.execute(f"DROP DATABASE {name} WITH (FORCE)")
