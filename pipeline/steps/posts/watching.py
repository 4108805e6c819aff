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
from pipeline.citations.claims import read_pieces
from pipeline.citations.links import web_links
from pipeline.citations.typos import is_typo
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


def follow_corrections() -> None:
    """Only for posts with an open finding. The others can wait for the next recheck."""
    for post_id in changed_posts().filter(pk__in=Finding.objects.open().values("post")).values_list("pk", flat=True):
        watch_post(post_id)


@transaction.atomic
def watch_post(post_id: int) -> None:
    """It also closes the findings about claims that the post no longer makes."""
    post = Publication.objects.select_for_update(no_key=True).get(pk=post_id)
    published = datetime.combine(post.date, time(), UTC)
    earlier, held = dict(post.watches.values_list("page", "claims")), {}
    post.watches.all().delete()
    for key, (cited, claims) in sorted(_pages_of(post).items()):
        page = WatchedPage.objects.get_or_create(key=key, defaults={"url": cited.url, "read_at": published})[0]
        held[page.pk] = _with_earlier_evidence(claims, earlier.get(page.pk, {}))
        post.watches.create(page=page, title=cited.title, claims=held[page.pk])
    for finding in Finding.objects.open().filter(post=post).select_for_update():
        _follow(finding, held.get(finding.page_id, {}))
    WatchedPost.objects.update_or_create(post=post, defaults={"revision": post.revision})


def _with_earlier_evidence(claims: Claims, earlier: Claims) -> Claims:
    """Mending a typo takes a claim out of the record, but it rests on what it did before."""
    replaced = [text for text in earlier if text not in claims]

    def inherited(text: str) -> list[dict[str, Any]]:
        return earlier.get(text) or next((earlier[old] for old in replaced if is_typo(old, text)), [])

    return {text: evidence or inherited(text) for text, evidence in claims.items()}


def _follow(finding: Finding, claims: Claims) -> None:
    """A dead link stays a finding while anything cites it, and a changed source while the claim stands."""
    was = finding.claims[0]
    same = [was] if was in claims else [text for text in claims if is_typo(was, text)][:1]
    left = same if finding.key else list(claims)
    key = digest(left[0]) if finding.key and left else ""
    twins = Finding.objects.open().filter(post=finding.post_id, page=finding.page_id, key=key).exclude(pk=finding.pk)
    if left and not twins.exists():
        finding.claims, finding.key = left, key
    else:
        finding.status, finding.closed_at = Finding.Status.CORRECTED, timezone.now()
    finding.save()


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
    pieces = read_pieces(post.markdown, math=settings.SITE.math)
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
