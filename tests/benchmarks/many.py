"""200 content-pipeline runs at once through the API of a real `pensieve serve`, against one alone. Linux only.

Every model call takes 5 s. The researcher writes 800 words, the writer 2,000, and the reviewer approves.
"""

import json
import os
import random
import re
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from pathlib import Path

import httpx2

from tests.benchmarks.world import Clock, SlowModel
from tests.benchmarks.writers import WORDS, prose, talk
from tests.support.serving import served
from tests.support.shell import Shell, eventually
from tests.support.staff import role_of

SECONDS_A_CALL, IDLE_SECONDS, LONE_RUNS = 5, 10, 5


def answer(asked):
    rng = random.Random(asked.prompt[:100])
    match role_of(asked):
        case "writer":
            return {"text": f"# Storage\n\n{prose(rng, WORDS['article'], [])}", "confidence": "high"}
        case "reviewer":
            return {"text": talk(rng, WORDS["passing review"]), "verdict": "approve"}
        case "Lessons":
            return {"topic": f"Storage {rng.random()}", "summary": talk(rng, WORDS["summary"]), "entries": []}
    return prose(rng, WORDS["notes"], [])


def megabytes(processes):
    rollups = [Path(f"/proc/{pid}/smaps_rollup").read_text() for pid in processes]
    return round(sum(int(text.partition("Pss:")[2].split()[0]) for text in rollups) / 1024)


def cpu_seconds(processes):
    fields = [Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split() for pid in processes]
    return sum(int(each[11]) + int(each[12]) for each in fields) / os.sysconf("SC_CLK_TCK")


def hand_off_ms(calls):
    """From the end of one stage's reply to the arrival of the next stage's request, as the model's server sees it."""
    by_run = defaultdict(list)
    for call in calls:
        by_run[re.search(r"<brief>\n(.*)", call["asked"].prompt)[1]].append(call)
    gaps = [
        after["start"] - before["start"] - before["seconds"]
        for each in by_run.values()
        for before, after in pairwise(each)
    ]
    return round(1000 * statistics.median(gaps))


def burst(api, model, processes, count, label, *, weigh=False):
    """Reading a process's memory stalls it, so it is read once only, except in a burst that is there to `weigh` it."""

    def start(number):
        api.post("runs", json={"flow": "content-pipeline", "brief": f"Storage, {label} {number}"}).raise_for_status()

    def completed():
        return api.get("runs", params={"status": "completed", "limit": 1}).json()["count"]

    wanted, peak, cpu = completed() + count, 0, cpu_seconds(processes)
    model.calls.clear()
    began = time.monotonic()
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(start, range(count)))
    while completed() < wanted:
        assert time.monotonic() - began < 600, api.get("runs", params={"limit": 1}).text
        if weigh or not peak:
            peak = max(peak, megabytes(processes))
        time.sleep(0.25)
    seconds, cpu = time.monotonic() - began, cpu_seconds(processes) - cpu
    return {
        "seconds": round(seconds, 1),
        "cpu_s": round(cpu, 1),
        "pss_mb": peak,
        "hand_off_ms": hand_off_ms(model.calls),
    }


def main(count=200):
    with tempfile.TemporaryDirectory() as folder, SlowModel(answer, Clock(), SECONDS_A_CALL) as model:
        shell = Shell(
            Path(folder), PENSIEVE_MAX_CALLS=str(count), DATABASE_URL=os.environ.get("BENCH_DATABASE_URL", "")
        )
        shell.use_claude(model)
        shell("config", "set", "budget.month", "1000")
        token = shell("token", "editor", "--role", "editor").stdout.strip()
        with served(shell) as desk:
            eventually(desk.worker_is_alive)
            processes = desk.processes()
            api = httpx2.Client(
                base_url=desk.web.base_url.join("/api/v1/"),
                headers={"Authorization": f"Bearer {token}"},
                timeout=120,
                trust_env=False,
            )
            first = burst(api, model, processes, 1, "first")
            before = cpu_seconds(processes)
            time.sleep(IDLE_SECONDS)
            idle = {
                "cpu_percent": round(100 * (cpu_seconds(processes) - before) / IDLE_SECONDS, 1),
                "pss_mb": megabytes(processes),
            }
            alone = [burst(api, model, processes, 1, f"alone {turn}") for turn in range(LONE_RUNS)]
            one = {name: statistics.median(each[name] for each in alone) for name in alone[0]}
            many = burst(api, model, processes, count, "among many")
            del many["pss_mb"]
            weighed = burst(api, model, processes, count, "weighed", weigh=True)
    ratio = round(many["seconds"] / one["seconds"], 2)
    print(json.dumps({"first": first, "idle": idle, "one": one, "many": many, "weighed": weighed, "ratio": ratio}))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
