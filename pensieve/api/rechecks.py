"""What rechecks found in the sources of live posts."""

from typing import Annotated

from django.contrib.auth.models import User
from ninja import Query

from pensieve.api.given import Id, Name, ReasonIn, one_of
from pensieve.api.paging import Page, Paging, paged
from pensieve.api.routes import route
from pensieve.findings import FindingOut
from pipeline.actions import rechecks
from pipeline.actions.posts import CHANGE
from pipeline.models.rechecks import Finding


class FindingFilter(Paging):
    LOOKUPS = {"slug": "post__slug"}

    status: Annotated[str, one_of(Finding.Status.values)] = Finding.Status.OPEN.value
    slug: Name | None = None


@route("GET /findings", "publishing.view_publication")
def list_findings(by: User, query: Query[FindingFilter]) -> Page[FindingOut]:
    """Published claims that have lost their support or their link, newest first."""
    waiting = rechecks.open_findings()
    return paged(waiting if query.status == Finding.Status.OPEN else Finding.objects.with_titles(), query, FindingOut)


@route("POST /findings/{finding_id}/dismiss", CHANGE)
def dismiss_finding(by: User, finding_id: Id, body: ReasonIn) -> FindingOut:
    """It is not raised again unless the source changes further."""
    return FindingOut.of(rechecks.dismiss_finding(finding_id, by=by, reason=body.reason))
