"""The evidence view with 500 claims over 300 sources, and a recheck of those sources. CPU time, with cold caches.

python -m tests.benchmarks.evidence [CLAIMS SOURCES]
"""

import json
import os
import random
import statistics
import sys
import time

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
django.setup()

from django.db import connection  # noqa: E402
from django.urls import reverse  # noqa: E402
from spellchecker import SpellChecker  # noqa: E402

from pipeline.actions.checking import start_check  # noqa: E402
from pipeline.actions.permissions import operator  # noqa: E402
from pipeline.agents.services import Services  # noqa: E402
from pipeline.citations import claims, mending, sources  # noqa: E402
from pipeline.citations.drift import drift_of  # noqa: E402
from pipeline.citations.verdicts import Evidence  # noqa: E402
from pipeline.engine.driver import Driver  # noqa: E402
from pipeline.engine.leases import claim  # noqa: E402
from pipeline.library.given import read_upload  # noqa: E402
from pipeline.models.connections import close_shared_connections  # noqa: E402
from tests.benchmarks.audit import SENTENCES_A_WEB_PAGE, sentences  # noqa: E402
from tests.benchmarks.long_project import forget_rendered_texts  # noqa: E402
from tests.support.people import signed_in  # noqa: E402


def milliseconds(work, *, cold=True, trials=3):
    def trial():
        if cold:
            forget_rendered_texts()
            for cached in (claims._pieces, mending._prose, sources._snapshot):
                cached.cache_clear()
        started = time.process_time()
        assert getattr(work(), "status_code", 200) < 400
        return time.process_time() - started

    return round(1000 * statistics.median(trial() for _ in range(trials)))


def checked(texts, told):
    given = [read_upload(f"report {at}.txt", "\n\n".join(each).encode()) for at, each in enumerate(texts)]
    article = "\n\n".join(" ".join(told[at : at + 4]) for at in range(0, len(told), 4))
    run = start_check(article, by=operator(), sources=given, offline=True)
    with Driver(Services.from_settings()) as driver:
        driver.start(run.pk, claim(run.pk)).result()
    return run


def recheck(texts):
    """Each page has lost the first words of its evidence, which is the slow case."""
    for each in texts:
        page = sources.NumberedText("Title", "\n".join([each[0].split(" ", 3)[3], *each[1:]]))
        drift_of(each[0], [Evidence(source="S1", number=1, text=each[0])], page)


def main(claims=500, count=300):
    draw, common = random.Random(1), SpellChecker().word_frequency.dictionary.most_common(20_000)
    vocabulary = tuple(zip(*((word, times) for word, times in common if word.isalpha()), strict=True))
    texts = [sentences(SENTENCES_A_WEB_PAGE, draw, vocabulary) for _ in range(count)]
    run = checked(texts, [f"{draw.choice(texts[at % count])[:-1]} [S{at % count + 1}]." for at in range(claims)])
    client, versions = signed_in("editor", SERVER_NAME="localhost"), iter(range(1, 99))

    def at(name, *more):
        return reverse(f"admin:pipeline_run_{name}", args=[run.pk, *more], query={"artifact": "article.md"})

    def cut():
        response = client.post(at("evidence"), {"remedy": "cut", "claim": 1, "version": next(versions)}, follow=True)
        assert response.redirect_chain
        return response

    client.get(at("evidence"))
    result = {
        "claims": run.stages.first().claims.count(),
        "page_ms": milliseconds(lambda: client.get(at("evidence"))),
        "page_again_ms": milliseconds(lambda: client.get(at("evidence")), cold=False),
        "claim_ms": milliseconds(lambda: client.get(at("evidence_claim", draw.randrange(claims))), cold=False),
        "other_sources_ms": milliseconds(
            lambda: client.get(at("evidence_sources", draw.randrange(claims))), cold=False
        ),
        "repair_and_page_ms": milliseconds(cut, cold=False),
        "recheck_all_sources_ms": milliseconds(lambda: recheck(texts), trials=1),
    }
    print(json.dumps(result))


if __name__ == "__main__":
    name = connection.creation.create_test_db(verbosity=0, autoclobber=True)
    try:
        main(*map(int, sys.argv[1:]))
    finally:
        close_shared_connections()
        connection.creation.destroy_test_db(name, verbosity=0)
