"""The desk's pages with 10,000 projects and 100,000 stages: time, and whether their queries grow with the rows.

Arguments keep only the pages whose label holds one of them. TEST_DATABASE_URL chooses PostgreSQL, where the
benchmark makes and drops a database of its own. Times are of the whole Django request, without a network.
"""

import json
import os
import statistics
import sys
import time

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
django.setup()

from django.db import connection  # noqa: E402
from django.test.utils import CaptureQueriesContext  # noqa: E402
from django.urls import reverse  # noqa: E402

from pipeline.models import Run  # noqa: E402
from tests.benchmarks.crowd import fill  # noqa: E402
from tests.benchmarks.long_project import forget_rendered_texts, long_run  # noqa: E402
from tests.support.people import signed_in  # noqa: E402

FEW, PROJECTS, STAGES_EACH, TRIALS, TARGET_MS = 200, 10_000, 10, 5, 200


def at(name, *arguments, **query):
    return lambda: reverse(f"admin:{name}", args=arguments, query=query)


def of_the_long_run(name, more=lambda run: (), **query):
    return lambda: reverse(f"admin:pipeline_run_{name}", args=(long_run().pk, *more(long_run())), query=query)


def every_change_to_the_long_draft():
    return of_the_long_run("versions", against=long_run().project.artifacts.get(version=1).pk)()


# A label, and a function that gives the address once the data is there.
PAGES = {
    "home": at("index"),
    "home, live part": at("now"),
    "lab log": at("pipeline_stage_changelist"),
    "lab log, last page": at("pipeline_stage_changelist", page=10**6),
    "lab log, filtered": at("pipeline_stage_changelist", flow="research-blog", verdict="FAIL", since="2001-01-01"),
    "charts": at("pipeline_stage_charts"),
    "charts, one step": at("pipeline_stage_charts", step="drafting"),
    "charts, one flow": at("pipeline_stage_charts", flow="research-blog", offline="false"),
    "audit trail": at("pipeline_event_changelist"),
    "audit trail, filtered": at("pipeline_event_changelist", who="all", kind="stage_finished", page=10**6),
    "program": at("pipeline_program_changelist"),
    "settings": at("pipeline_configuration_changelist"),
    "people": at("auth_user_changelist"),
    "posts": at("publishing_publication_changelist"),
    "projects": at("pipeline_run_changelist"),
    "projects, searched": at("pipeline_run_changelist", q="tidal cost", show="completed", page=10**6),
    "projects, new": at("pipeline_run_add"),
    "topics": at("pipeline_topic_changelist"),
    "topics, backlog": at("pipeline_topic_changelist", show="backlog", page=10**6),
    "run, of usual size": lambda: reverse("admin:pipeline_run_change", args=[Run.objects.last().pk]),
    "run, usual draft": lambda: reverse("admin:pipeline_run_artifact", args=[Run.objects.last().pk]),
    "long run": of_the_long_run("change"),
    "long run, live part": of_the_long_run("live"),
    "long run, draft": of_the_long_run("artifact"),
    "long run, editor": of_the_long_run("edit"),
    "long run, last change": of_the_long_run("versions"),
    "long run, every change": every_change_to_the_long_draft,
    "long run, sources": of_the_long_run("sources"),
    "long run, stage": of_the_long_run("stage", lambda run: [run.stages.last().pk]),
    "long run, publish": of_the_long_run("publish"),
    "long run, manual publish": of_the_long_run("force_publish"),
    "long run, history": of_the_long_run("history"),
}


def queries(client, address):
    connection.queries_log.clear()
    with CaptureQueriesContext(connection) as captured:
        response = client.get(address)
    assert response.status_code == 200, (address, response.status_code)
    return len(captured)


def milliseconds(client, address):
    def trial():
        forget_rendered_texts()
        wall, cpu = time.perf_counter(), time.process_time()
        client.get(address)
        return time.perf_counter() - wall, time.process_time() - cpu

    wall, cpu = zip(*(trial() for _ in range(TRIALS)), strict=True)
    return {"ms": round(1000 * statistics.median(wall)), "cpu_ms": round(1000 * statistics.median(cpu))}


def measure(pages):
    client = signed_in("admin", SERVER_NAME="localhost")
    fill(FEW, STAGES_EACH)
    with_few = {label: queries(client, address()) for label, address in pages.items()}
    fill(PROJECTS - FEW, STAGES_EACH, seed=2)
    results = {}
    for label, address in pages.items():
        counts = {"queries": queries(client, address()), "queries_with_few": with_few[label]}
        results[label] = counts | milliseconds(client, address())
        print(f"{label:28}", results[label])
    return results


def main(words):
    pages = {label: page for label, page in PAGES.items() if not words or any(word in label for word in words)}
    name = connection.settings_dict["NAME"]
    connection.creation.create_test_db(verbosity=0, autoclobber=True, serialize=False)
    try:
        results = measure(pages)
    finally:
        connection.creation.destroy_test_db(name, verbosity=0)
    slow = [label for label, result in results.items() if result["ms"] >= TARGET_MS]
    growing = [label for label, result in results.items() if result["queries"] > result["queries_with_few"]]
    print(json.dumps({"database": connection.vendor, "slow": slow, "growing": growing, "pages": results}))


if __name__ == "__main__":
    main(sys.argv[1:])
