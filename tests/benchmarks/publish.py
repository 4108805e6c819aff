"""Publishing one post into a blog of 10,000, and the blog's pages at that size."""

import json
import os
import statistics
import time
from datetime import date, timedelta
from unittest.mock import patch

POSTS = 10_000
TRIALS = 5
PARAGRAPH = "The fleet stored 3,000 megawatt hours during the evening peak, while gas plants stood idle [S1]. " * 6


def timed(work):
    wall, cpu = time.perf_counter(), time.process_time()
    work()
    return time.perf_counter() - wall, time.process_time() - cpu


def medians(trials):
    wall, cpu = zip(*trials, strict=True)
    return {"wall_s": round(statistics.median(wall), 3), "cpu_s": round(statistics.median(cpu), 3)}


def fill(article, site):
    """Copies of one saved post, each with its own files and entry."""
    from publishing.models import Publication
    from publishing.posts import save_post, write_posts

    first = save_post(article, site, key="first")
    shared = Publication.objects.values().get(pk=first.pk) | {"id": None, "status": "published", "released": True}
    for start in range(1, POSTS, 1000):
        Publication.objects.bulk_create(
            Publication(
                **shared | {"key": str(n), "slug": f"an-earlier-post-{n}", "date": date(2000, 1, 1) + timedelta(n // 2)}
            )
            for n in range(start, min(start + 1000, POSTS))
        )
    with patch("os.fsync"):  # Only while filling.
        write_posts([first], site)
    os.sync()


def main():
    os.environ.update(DJANGO_SETTINGS_MODULE="tests.settings", TEST_DATABASE_URL="")
    import django

    django.setup()
    from django.conf import settings
    from django.core.management import call_command
    from django.test import Client

    from pipeline.actions.overrides import publish_articles
    from pipeline.actions.permissions import operator
    from pipeline.actions.posts import withdraw_post
    from pipeline.actions.workspace import change_setting
    from publishing.article import Article, Reference

    call_command("migrate", verbosity=0)
    article = Article(
        title="Why storage pays at the peak",
        description="Batteries earn their keep in a few hours of the day, and the market has been slow to see it.",
        body="\n\n".join([PARAGRAPH] * 20),
        author="The Grid Desk",
        tags=("storage", "grid"),
        references={"S1": Reference(title="A storage report", url="https://example.com/report")},
    )
    by, slugs = operator(), []

    def publish():
        slugs.append(publish_articles([(f"new-{len(slugs)}", article)], by=by, reason="Timed")[0].slug)

    results = {"posts": POSTS, "empty_blog": medians([timed(publish) for _ in range(TRIALS)])}
    fill(article, settings.SITE)
    results["publish"] = medians([timed(publish) for _ in range(TRIALS)])
    results["withdraw"] = medians(
        [timed(lambda: withdraw_post(slugs.pop(), by=by, reason="Timed")) for _ in range(TRIALS)]
    )
    assert len(json.loads(settings.SITE.index_file.read_bytes())) == POSTS + TRIALS

    change_setting("blog.public", "true", by=by)
    client = Client(SERVER_NAME="localhost")
    pages = {"index": "", "last_page": "?page=500", "post": slugs[0], "feed": "feed.xml"}
    for name, address in {**{n: f"/research/notes/{a}" for n, a in pages.items()}, "sitemap": "/sitemap.xml"}.items():
        assert client.get(address).status_code == 200
        results[name] = medians([timed(lambda address=address: client.get(address)) for _ in range(TRIALS)])
    print(json.dumps(results))


if __name__ == "__main__":
    main()
