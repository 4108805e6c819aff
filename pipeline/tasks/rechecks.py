"""Fetches the pages that live posts cite once more: a few a minute on the clock, or all of them when asked."""

import logging
import time
from collections import Counter
from concurrent.futures import Future, wait
from datetime import timedelta
from functools import partial
from urllib.parse import urlsplit

from django.conf import settings
from django.contrib.auth.models import User
from django.db.models import Q
from django.utils import timezone

from pipeline.actions.permissions import require_permission
from pipeline.actions.posts import CHANGE, find_post
from pipeline.actions.rechecks import record_failure, record_reading
from pipeline.citations.sources import NumberedText
from pipeline.errors import InvalidTransition
from pipeline.models import Configuration
from pipeline.models.rechecks import Watch, WatchedPage
from pipeline.steps.posts.watching import changed_posts, watch_post
from pipeline.threads import in_background
from pipeline.web.fetcher import Fetcher, Page, Unreachable

logger = logging.getLogger(__name__)

# A tick must end within Django-Q's 60 seconds. What it leaves is taken up when its claim runs out.
WATCHING_SECONDS, FETCHING_SECONDS, LAST_START_SECONDS = 5.0, 35.0, 50.0
CLAIM = timedelta(minutes=10)
PAGES_A_TICK, PAGES_A_HOST, LOOKED_AT = 12, 2, 500


def recheck_due() -> None:
    """Safe to call at any time, from any number of schedulers."""
    started = time.monotonic()
    if not (days := Configuration.current().rechecks.every_days):
        return
    for post_id in changed_posts().values_list("pk", flat=True)[:LOOKED_AT]:
        watch_post(post_id)
        if time.monotonic() > started + WATCHING_SECONDS:
            break
    if pages := _claim_due(timedelta(days)):
        for page, fetch in _fetched(pages, _fetcher(), FETCHING_SECONDS).items():
            if time.monotonic() < started + LAST_START_SECONDS:
                _record(page, fetch)


def recheck_now(slug: str = "", *, by: User) -> list[WatchedPage]:
    """Every page that one post or any live post cites, due or not. Returns them as they then stand."""
    require_permission(by, CHANGE)
    posts, watches = changed_posts(), Watch.objects.standing()
    if slug:
        if (post := find_post(slug)).is_withdrawn or not post.released:
            raise InvalidTransition(f"The post '{slug}' is not on the site, so its sources are not rechecked.")
        posts, watches = posts.filter(pk=post.pk), watches.filter(post=post)
    for post_id in posts.values_list("pk", flat=True):
        watch_post(post_id)
    cited, fetcher = WatchedPage.objects.filter(pk__in=watches.values("page")).order_by("key"), _fetcher()
    pages = list(cited)
    for start in range(0, len(pages), PAGES_A_TICK):
        for page, fetch in _fetched(pages[start : start + PAGES_A_TICK], fetcher, None).items():
            _record(page, fetch)
    return list(cited.all())


def _claim_due(interval: timedelta) -> list[WatchedPage]:
    now = timezone.now()
    is_free = Q(claimed_until=None) | Q(claimed_until__lt=now)
    due = WatchedPage.objects.filter(is_free, Q(read_at__lte=now - interval) | Q(retry_at__lte=now))
    hosts: Counter[str] = Counter()
    claimed: list[WatchedPage] = []
    for page in due.cited().order_by("read_at", "key")[:LOOKED_AT]:
        host = urlsplit(page.url.replace("[", "").replace("]", "")).netloc  # Stray brackets would raise.
        has_room = hosts[host] < PAGES_A_HOST and len(claimed) < PAGES_A_TICK
        if has_room and due.filter(pk=page.pk).update(claimed_until=now + CLAIM):
            hosts[host] += 1
            claimed.append(page)
    return claimed


def _fetcher() -> Fetcher:
    return Fetcher(settings.FETCH_ALLOW, settings.CONTACT)


def _fetched(pages: list[WatchedPage], fetcher: Fetcher, seconds: float | None) -> dict[WatchedPage, Future[Page]]:
    fetches = {page: in_background(partial(fetcher.fetch, page.url)) for page in pages}
    wait(fetches.values(), seconds)
    return fetches


def _record(page: WatchedPage, fetch: Future[Page]) -> None:
    try:
        document = fetch.result(timeout=0).document
    except TimeoutError:
        record_failure(page.pk, f"no answer within {FETCHING_SECONDS:g} seconds")
    except Unreachable as error:
        record_failure(page.pk, str(error))
    except Exception as error:  # One page must not stop the rest, tick after tick.
        logger.exception("%s could not be rechecked", page.url)
        record_failure(page.pk, f"Pensieve met a fault of its own ({type(error).__name__}). See the log")
    else:
        record_reading(page.pk, NumberedText(document.title, document.text, document.main_text))
