"""Keeps, for each live post, which of its claims rest on which web page."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime, time
from typing import Any, NamedTuple

from django.conf import settings
from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from pipeline.citations.addresses import comparable
from pipeline.citations.claims import read_article
from pipeline.citations.links import web_links
from pipeline.models import ClaimCheck, Run
from pipeline.models.rechecks import Finding, WatchedPage, WatchedPost
from pipeline.web.urls import canonical_url
from publishing.models import Publication

Claims = dict[str, list[dict[str, Any]]]  # From a claim to its evidence.


class Cited(NamedTuple):
    url: str
    title: str = ""
    cite_id: str = ""


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def changed_posts() -> QuerySet[Publication]:
    """Those that are new, or corrected since their watches were made."""
    current = WatchedPost.objects.filter(revision=F("post__revision"))
    return Publication.objects.standing().exclude(pk__in=current.values("post"))


@transaction.atomic
def watch_post(post_id: int) -> None:
    """It also closes the findings about claims that the post no longer makes."""
    post = Publication.objects.select_for_update(no_key=True).get(pk=post_id)
    published = datetime.combine(post.date, time(), UTC)
    held: dict[int, Claims] = {}
    post.watches.all().delete()
    for key, (cited, claims) in sorted(_pages_of(post).items()):
        page = WatchedPage.objects.get_or_create(key=key, defaults={"url": cited.url, "read_at": published})[0]
        post.watches.create(page=page, title=cited.title, claims=claims)
        held[page.pk] = claims
    for finding in Finding.objects.open().filter(post=post):
        if left := [claim for claim in finding.claims if claim in held.get(finding.page_id, {})]:
            finding.claims = left
        else:
            finding.status, finding.closed_at = Finding.Status.CORRECTED, timezone.now()
        finding.save()
    WatchedPost.objects.update_or_create(post=post, defaults={"revision": post.revision})


def _pages_of(post: Publication) -> dict[str, tuple[Cited, Claims]]:
    run = Run.objects.filter(publication=post).only("project").first()
    evidence = _evidence(post, run) if run else {}
    pages: dict[str, tuple[Cited, Claims]] = {}
    for text, cited in _citations(post, run):
        claims = pages.setdefault(digest(canonical_url(cited.url)), (cited, {}))[1]
        claims[text] = claims.get(text) or evidence.get((text, cited.cite_id), [])
    return pages


def _citations(post: Publication, run: Run | None) -> Iterator[tuple[str, Cited]]:
    """Of a run's post only its sources are fetched, since a model may have made up any other address."""
    pieces = read_article(post.markdown, math=settings.SITE.math)
    known = _sources(run) if run else {address: Cited(url) for address, url in web_links(pieces).items()}
    for piece in pieces:
        targets = piece.cites + piece.covered_by if piece.is_claim else ()
        yield from ((piece.text, known[name]) for name in map(comparable, targets) if name in known)


def _sources(run: Run) -> dict[str, Cited]:
    """Under their ids and their addresses."""
    rows = run.project.sources.exclude(url="").values_list("number", "url", "requested_url", "snapshot__title")
    return {
        comparable(name): Cited(url, title, f"S{number}")
        for number, url, requested_url, title in rows
        for name in filter(None, (f"S{number}", url, requested_url))
    }


def _evidence(post: Publication, run: Run) -> dict[tuple[str, str], list[dict[str, Any]]]:
    """By claim and source. The public record has only the beginning of it."""
    borne_out = ("supported", "partial")
    texts = {claim["text"] for claim in (post.record or {}).get("claims", ()) if claim["verdict"] in borne_out}
    found: dict[tuple[str, str], list[dict[str, Any]]] = {}
    checks = ClaimCheck.objects.filter(artifact__project=run.project_id, verdict__in=borne_out)
    for text, evidence in checks.values_list("text", "evidence"):
        by_source = defaultdict(list)
        for sentence in evidence if text in texts else ():
            by_source[text, sentence["source"]].append(sentence)
        found |= by_source
    return found
