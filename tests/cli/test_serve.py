import os
import signal
import subprocess

import pytest

from tests.support.serving import served
from tests.support.shell import eventually


def have_ended(processes):
    listed = subprocess.run(["ps", "-o", "stat=", "-p", ",".join(map(str, processes))], capture_output=True, text=True)
    return all(state.startswith("Z") for state in listed.stdout.split())


def test_from_a_first_start_to_a_post_and_a_clean_stop(shell, stand_ins):
    _, server, _ = stand_ins
    shell.env |= {"ANTHROPIC_BASE_URL": server.url, "PENSIEVE_FETCH_ALLOW": "127.0.0.0/8"}
    shell.env["PENSIEVE_LEASE_SECONDS"] = "3"

    with served(shell) as desk:
        assert desk.web.get("/static/desk/desk.css").status_code == 200
        port = desk.web.base_url.port
        assert f"Port {port} is in use" in shell("serve", "--port", port, exits=2).stderr
        link = shell("sign-in-link", "admin", "--port", port).stdout.strip()
        assert "You will sign in as admin" in desk.web.get(link).text
        eventually(desk.worker_is_alive)

        saved = desk.submit("/admin/", "/admin/pipeline/configuration/model/", provider="anthropic", key=server.key)
        assert "The key works" in saved.text
        assert "keys or models changed" in desk.next_line()
        eventually(desk.worker_is_alive)
        os.kill(desk.processes()[-1], signal.SIGKILL)
        assert "Part of the worker died" in desk.next_line()

        desk.submit("/admin/pipeline/program/edit/", text="## Tier 1\n- Battery storage")
        desk.submit("/admin/", "/admin/pipeline/program/run-now/")
        eventually(lambda: "Lately finished" in desk.web.get("/admin/now/").text)
        assert "Citations checked" in desk.web.get("/admin/").text
        processes = desk.processes()
        desk.process.terminate()
        assert desk.process.wait(10) == 0

    assert len(processes) > 3
    eventually(lambda: have_ended(processes), 5)
    assert server.key not in (shell.home / "pensieve.log").read_text()


@pytest.mark.parametrize("victim", [0, 1], ids=["the supervisor", "the web server"])
def test_nothing_is_left_running_when_a_main_process_is_killed(shell, victim):
    with served(shell) as desk:
        eventually(desk.worker_is_alive)
        processes = desk.processes()
        os.kill(processes[victim], signal.SIGKILL)
        assert desk.process.wait(10) != 0
        eventually(lambda: have_ended(processes), 10)


def test_no_helper_of_multiprocessing_is_started(shell):
    with served(shell) as desk:
        eventually(desk.worker_is_alive)
        pids = ",".join(map(str, desk.processes()))
        commands = subprocess.check_output(["ps", "-ww", "-o", "args=", "-p", pids], text=True).splitlines()

    assert len(commands) > 2 and all("pensieve" in each and "resource_tracker" not in each for each in commands)
