"""What a new reading of a cited page means for the posts that cite it, and what an editor may do about that."""

from collections.abc import Mapping
from datetime import timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from pipeline.actions.permissions import require_permission
from pipeline.actions.posts import CHANGE
from pipeline.actions.runs import run_of_post
from pipeline.actions.typed import require_words
from pipeline.citations.drift import drift_of
from pipeline.citations.sources import NumberedText
from pipeline.citations.verdicts import Evidence
from pipeline.engine.announcements import announce
from pipeline.errors import InvalidTransition, NotFound
from pipeline.models import Event
from pipeline.models.rechecks import Finding, Watch, WatchedPage
from pipeline.steps.posts.watching import digest
from pipeline.wording import counted
from publishing.models import Publication

RETRY = timedelta(days=1)
# How long a page must fail before anyone is told. A site that says that the page is gone is believed sooner.
PATIENCE = {Finding.Kind.LINK: timedelta(days=1), Finding.Kind.UNREADABLE: timedelta(days=3)}
GONE = ("HTTP 404", "HTTP 410")
LINK = ""  # The key of a finding about the link itself.


def open_findings() -> QuerySet[Finding]:
    """Of the posts on the site."""
    return Finding.objects.open().filter(post__in=Publication.objects.standing()).with_titles()


@transaction.atomic
def dismiss_finding(finding_id: int, *, by: User, reason: str) -> Finding:
    """It is not raised again unless the source changes further."""
    require_permission(by, CHANGE)
    reason = require_words(reason, "a reason for dismissing it")
    if not (finding := Finding.objects.select_for_update().filter(pk=finding_id).first()):
        raise NotFound(f"There is no finding {finding_id}.")
    if finding.status != Finding.Status.OPEN:
        raise InvalidTransition(f"Finding {finding_id} is closed already: {finding.status}.")

    finding.status, finding.closed_at = Finding.Status.DISMISSED, timezone.now()
    finding.closed_by, finding.reason = by, reason
    finding.save()
    subject = f"Dismissed for {finding.post.slug}: {finding}"
    Event.objects.create(
        run=run_of_post(finding.post_id), kind=Event.Kind.EDITED, actor=by, subject=subject, reason=reason
    )
    return finding


def record_reading(page_id: int, copy: NumberedText) -> None:
    """Compared before the transaction, which on SQLite would hold up every other writer."""
    watches = Watch.objects.standing().filter(page=page_id)
    found = {watch.pk: {LINK: None} | _drifts(watch, copy) for watch in watches}
    with transaction.atomic():
        _tried(page_id, problem="")
        for watch in watches.filter(pk__in=found):  # Without any that a correction has replaced meanwhile.
            _settle(watch, found[watch.pk])


@transaction.atomic
def record_failure(page_id: int, problem: str) -> None:
    page = _tried(page_id, problem=problem)
    for watch in Watch.objects.standing().filter(page=page) if page.retry_at is None else ():
        _settle(watch, {LINK: Finding(kind=_kind_of(problem), claims=list(watch.claims), problem=problem)})


def _tried(page_id: int, *, problem: str) -> WatchedPage:
    page, now = WatchedPage.objects.select_for_update(no_key=True).get(pk=page_id), timezone.now()
    page.read_at, page.claimed_until, page.problem = now, None, problem
    page.failing_since = (page.failing_since or now) if problem else None
    is_in_doubt = page.failing_since and now - page.failing_since < PATIENCE[_kind_of(problem)]
    page.retry_at = now + RETRY if is_in_doubt else None
    page.save()
    return page


def _kind_of(problem: str) -> Finding.Kind:
    return Finding.Kind.LINK if problem.startswith(GONE) else Finding.Kind.UNREADABLE


def _drifts(watch: Watch, copy: NumberedText) -> dict[str, Finding | None]:
    drifts = {text: drift_of(text, [Evidence(**each) for each in found], copy) for text, found in watch.claims.items()}
    return {
        digest(text): Finding(claims=[text], **drift._asdict()) if drift else None for text, drift in drifts.items()
    }


def _settle(watch: Watch, found: Mapping[str, Finding | None]) -> None:
    """None under a key says that all is well with that claim."""
    earlier = Finding.objects.filter(post=watch.post_id, page=watch.page_id)
    well = [key for key, finding in found.items() if finding is None]
    earlier.open().filter(key__in=well).update(status=Finding.Status.RESTORED, closed_at=timezone.now())
    new = []
    for key, finding in found.items():
        if finding is None:
            continue
        details = {name: getattr(finding, name) for name in ("kind", "claims", "was", "now", "problem")}
        dismissed = earlier.filter(key=key, status=Finding.Status.DISMISSED, kind=finding.kind, now=finding.now)
        if not earlier.open().filter(key=key).update(**details) and not dismissed.exists():
            new.append(
                earlier.create(post_id=watch.post_id, page_id=watch.page_id, key=key, title=watch.title, **details)
            )
    if new:
        claims = counted(sum(len(finding.claims) for finding in new), "claim")
        reason = f"{claims} citing {watch.page.url}: {new[0].get_kind_display().lower()}."
        about = {"run": run_of_post(watch.post_id), "subject": watch.post.path, "reason": reason}
        announce(Event.objects.create(kind=Event.Kind.SUPPORT_LOST, **about))
