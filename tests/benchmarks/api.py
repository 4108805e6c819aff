"""The API with 10,000 runs: list calls, whether their queries grow with the rows, and a burst of 200 new runs.

TEST_DATABASE_URL chooses PostgreSQL. Times are of the whole Django request, without a network.
"""

import json
import time

from tests.benchmarks.desk import FEW, PROJECTS, STAGES_EACH, milliseconds, queries  # It sets Django up.

# isort: split
from django.db import connection

from pensieve.shapes import with_details
from pipeline.models import Run
from tests.api.callers import Caller
from tests.benchmarks.crowd import fill

TARGET_MS, BURST = 100, 200
LISTS = """
    runs runs?status=needs_editor runs?q=tidal runs?offset=9900 runs?flow=research-blog&since=2001-01-01T00:00Z
    runs?q=absent runs?status=completed&flow=research-blog&owner=editor
    projects topics artifacts artifacts?run_id=7 posts posts?offset=7000 events events?kind=started runs/7/events
    lab-log lab-log?verdict=FAIL lab-log?offset=99000 lab-log/steps flows
""".split()  # noqa: SIM905


def cpu_ms(work, times=1):
    started = time.process_time()
    for number in range(times):
        work(number)
    return round(1000 * (time.process_time() - started) / times, 1)


def measure():
    editor, results = Caller("editor"), {}
    fill(FEW, STAGES_EACH)
    editor("GET /me")
    with_few = {path: queries(editor.client, f"/api/v1/{path.partition('?offset')[0]}") for path in LISTS}
    fill(PROJECTS - FEW, STAGES_EACH, seed=2)
    for path in LISTS:
        results[path] = milliseconds(editor.client, f"/api/v1/{path}")
        results[path] |= {"queries": queries(editor.client, f"/api/v1/{path}"), "queries_with_few": with_few[path]}
        print(f"{path:52}", results[path])
    return {
        "slow": [path for path, result in results.items() if result["ms"] >= TARGET_MS],
        "growing": [path for path, result in results.items() if result["queries"] > result["queries_with_few"]],
        "runs_json_cpu_ms": cpu_ms(lambda _: [run.model_dump() for run in with_details(Run.objects.all())]),
        "get_run_cpu_ms": cpu_ms(lambda n: editor(f"GET /runs/{n + 1}"), BURST),
        "post_run_cpu_ms": cpu_ms(
            lambda n: editor("POST /runs", {"flow": "research-blog", "brief": f"No. {n}"}, 201), BURST
        ),
        "lists": results,
    }


def main():
    name = connection.settings_dict["NAME"]
    connection.creation.create_test_db(verbosity=0, autoclobber=True, serialize=False)
    try:
        print(json.dumps({"database": connection.vendor, **measure()}))
    finally:
        connection.creation.destroy_test_db(name, verbosity=0)


if __name__ == "__main__":
    main()
