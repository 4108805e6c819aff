"""A PostgreSQL of a test's own, which it may stop."""

import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.support.needs import missing

OWNER = "postgres" if os.getuid() == 0 else None  # It refuses to run as root.


class Postgres:
    def __init__(self, folder, programs):
        self.folder, self.programs = folder, programs
        with socket.socket() as free:
            free.bind(("127.0.0.1", 0))
            self.port = free.getsockname()[1]
        self.url = f"postgres://pensieve@127.0.0.1:{self.port}/postgres"
        self._run("initdb", "-U", "pensieve", "-A", "trust", "-E", "UTF8", "--locale=C", "--no-sync")

    def start(self):
        self._run("pg_ctl", "-l", "log", "-w", "-o", f"-h 127.0.0.1 -p {self.port} -k '' -c fsync=off", "start")

    def stop(self, check=True):
        self._run("pg_ctl", "-m", "fast", "-w", "stop", check=check)

    def _run(self, program, *arguments, check=True):
        command = [self.programs / program, "-D", "data", *arguments]
        subprocess.run(command, cwd=self.folder, user=OWNER, check=check, capture_output=True)


@contextmanager
def own_postgres():
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    programs = Path(found or missing("Needs PostgreSQL's initdb.")).resolve().parent
    with tempfile.TemporaryDirectory() as folder:
        if OWNER:
            shutil.chown(folder, OWNER)
        server = Postgres(folder, programs)
        try:
            server.start()
            yield server
        finally:
            server.stop(check=False)
