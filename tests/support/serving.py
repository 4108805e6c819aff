"""A real `pensieve serve`, and a browser without the pictures."""

import re
import subprocess
from contextlib import contextmanager

import httpx2

from pipeline.threads import in_background

PASSWORD = "a long enough password"


class Served:
    def __init__(self, process, web):
        self.process, self.web = process, web

    def submit(self, page, to=None, **fields):
        token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', self.web.get(page).text)[1]
        return self.web.post(to or page, data=fields | {"csrfmiddlewaretoken": token})

    def next_line(self):
        return in_background(self.process.stderr.readline).result(timeout=60)

    def worker_is_alive(self):
        return self.web.get("/health/ready").status_code == 200

    def processes(self):
        table = subprocess.run(["ps", "-A", "-o", "pid=,ppid=,stat="], capture_output=True, text=True).stdout
        living = [(int(row[0]), int(row[1])) for row in map(str.split, table.splitlines()) if row[2][0] != "Z"]
        found = [self.process.pid]
        for known in found:
            found += [pid for pid, parent in living if parent == known]
        return found


@contextmanager
def served(shell):
    """On a free port, with the admin set up through the printed link and signed in."""
    with shell.background("serve", "--port", 0) as process:
        said = "".join(process.stderr.readline() for _ in range(3))
        link = re.search(r"(http://\S+)/admin/set-up/\S+", said)
        assert link, said
        with httpx2.Client(base_url=link[1], follow_redirects=True, trust_env=False, timeout=60) as web:
            desk = Served(process, web)
            assert "Welcome, admin" in desk.submit(link[0], username="admin", password=PASSWORD, again=PASSWORD).text
            yield desk
