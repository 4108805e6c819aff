"""The citation audit: of an article written anywhere, and of a run's draft."""

from typing import Annotated, get_args

from django.contrib.auth.models import User
from ninja import Query
from pydantic import Field

from pensieve.api.controls import CONTROL
from pensieve.api.given import Given, Id, Name, ReasonIn, one_of
from pensieve.api.paging import Page, Paging, paged
from pensieve.api.projects import VIEW
from pensieve.api.repeats import Key, once
from pensieve.api.routes import Html, route
from pensieve.api.uploads import Sources, read_sources
from pensieve.shapes import Shape, without_folders
from pipeline.actions import checking, claims
from pipeline.actions.runs import find_run
from pipeline.citations.verdicts import Borrowing, Evidence, Verdict
from pipeline.errors import InvalidTransition
from pipeline.library.given import GivenSource
from pipeline.models import ClaimCheck, Run
from pipeline.reports.page import check_page
from pipeline.reports.result import CheckOut, latest_audit


class CheckIn(Given):
    text: str = Field(description="The article, in Markdown or MDX.")
    name: Name = Field(default="", description="For an article with no title.")
    sources: Sources = []
    find_sources: bool = Field(default=False, description="Search for claims that lack a source.")
    min_pass_rate: float | None = Field(default=None, ge=0, le=1)
    offline: bool = Field(default=False, description="Use no model. Only a source's own words then count as support.")
    budget_usd: float | None = None


class ClaimFilter(Paging):
    LOOKUPS = {"run_id": "stage__run"}

    run_id: Id | None = None
    stage_id: Id | None = None
    artifact_id: Id | None = None
    verdict: Annotated[str, one_of(get_args(Verdict))] | None = None


class AuditedClaimOut(Shape):
    id: int
    stage_id: int
    artifact_id: int = Field(description="The exact version that was audited.")
    text: str
    line: int
    paragraph: int
    verdict: str
    vouched: bool
    note: str
    source_ids: list[str] = Field(validation_alias="sources")
    evidence: list[Evidence]
    unconfirmed: list[str] = Field(description="Figures and quotations that code could not find.")
    borrowed: list[Borrowing]


@route("POST /checks", "pipeline.add_run", status=201)
def check_article(by: User, body: CheckIn, idempotency_key: Key = "") -> CheckOut:
    """Audit the citations of any article. It is a run, so the result comes later, under its `run_id`."""

    def start(sources: list[GivenSource]) -> Run:
        return checking.start_check(**body.but(sources=sources), by=by)

    return get_check(by, once(by, idempotency_key, body, Run, lambda: read_sources(body.sources, by), start).pk)


@route("GET /checks/{run_id}", VIEW)
def get_check(by: User, run_id: Id) -> CheckOut:
    """The latest citation audit of any run: each claim with its verdict and evidence."""
    check = CheckOut.of(find_run(run_id))
    return check.model_copy(update={"summary": without_folders(check.summary)})


@route("GET /checks/{run_id}/page", VIEW)
def get_check_page(by: User, run_id: Id) -> Html:
    """The same, as one self-contained HTML page."""
    if not latest_audit(run := find_run(run_id)):
        raise InvalidTransition(f"Run {run_id} has not been audited yet.")
    return Html(check_page(run))


@route("GET /claims", VIEW)
def list_claims(by: User, query: Query[ClaimFilter]) -> Page[AuditedClaimOut]:
    """Of every audit, earlier ones too."""
    return paged(ClaimCheck.objects.defer("asked", "answer"), query, AuditedClaimOut)


@route("GET /claims/{claim_id}", VIEW)
def get_claim(by: User, claim_id: Id) -> AuditedClaimOut:
    return AuditedClaimOut.of(claims.find_claim(claim_id))


@route("POST /claims/{claim_id}/vouch", CONTROL)
def vouch(by: User, claim_id: Id, body: ReasonIn) -> AuditedClaimOut:
    """Answer for a claim that the audit could not confirm."""
    return AuditedClaimOut.of(claims.vouch(claim_id, by=by, reason=body.reason))


@route("DELETE /claims/{claim_id}/vouch", CONTROL)
def withdraw_vouch(by: User, claim_id: Id) -> None:
    claims.withdraw_vouch(claim_id, by=by)
